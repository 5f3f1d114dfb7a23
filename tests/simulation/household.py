"""What a household does with the device. Each action tells the model, and checks what it alone can know."""

import os
import random
from dataclasses import replace
from datetime import timedelta

from firmware.config import KEYS
from firmware.core import commands, events
from firmware.core.learning import MOVED
from firmware.panel.views import state_view
from firmware.storage import history
from firmware.storage.files import stamp_of
from firmware.storage.settings import change_settings
from tests.samples import DAYS, die
from tests.simulation.bench import EMPTY, FRAME
from tests.simulation.model import Model, Paper, Slip
from vision.results import Doubt, Reading, Reason, Refusal
from vision.stream.observations import AtRest

ACTIONS = {}  # Each with how often it is done.
PAIRS = [["blue", "white"], ["red", "yellow"], ["white", "white"], ["green", "white"]]
ON_OR_OFF = [True, False]
SETTINGS = {
    "dice": PAIRS, "games": [["days"], ["dice", "days"], ["scorecard", "yahtzee", "days", "dice"]],
    "mode": ["days", "scorecard"], "players": [[], ["Ann"], ["Ann", "Bo"]], "auto": ON_OR_OFF,
    "first_day": ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"],
    "time_zone": ["", "Europe/Paris", "America/New_York"],
    "camera.source": ["pi", "usb:0"], "camera.tray": [[0, 0, 1, 1], [0.1, 0.1, 0.9, 0.9]],
    "camera.mains_hz": [0, 50], "pins.button": [17, 5],
    "pins.leds": [[12, 13, 16, 19, 20, 21, 26], [22, 23, 24, 25, 26, 27, 4]],
    "display.leds": ON_OR_OFF, "display.oled": ["none", "sh1106"], "display.oled_address": [0x3C, 0x3D],
    "display.oled_upside_down": ON_OR_OFF, "display.lcd": ON_OR_OFF, "display.lcd_address": [0x27, 0x3F],
    "display.stick": ON_OR_OFF, "display.stick_brightness": [1, 100], "display.stick_reversed": ON_OR_OFF,
    "display.blank_after_s": [1, 120], "panel.enabled": ON_OR_OFF, "panel.host": ["127.0.0.1", "0.0.0.0"],
    "panel.port": [8035, 80], "calendar.title": ["Bluesday", "Gym"], "calendar.time": ["", "18:30", "01:30"],
    "calendar.minutes": [30, 60], "calendar.reminder_minutes": [False, 15],
    "mqtt.host": ["broker", "other", ""],
    "mqtt.port": [0, 1884], "mqtt.username": ["", "me"], "mqtt.password": ["", "secret"],
    "mqtt.tls": ON_OR_OFF,
    "mqtt.topic": ["bluesday", "home/dice"], "mqtt.discovery": ON_OR_OFF,
}  # fmt: skip
# These bear most on the rest, so they are changed more often.
OFTEN_CHANGED = ["first_day"] * 12 + ["calendar.time", "dice", "auto", "players"] * 3


def action(weight):
    def register(function):
        ACTIONS[function.__name__] = function, weight
        return function

    return register


class Household:
    def __init__(self, bench):
        self.bench, self.model, self.rng = bench, Model(bench.now().date()), random.Random()
        self.rolls = 0
        self.on_the_tray = None  # The number of the slip whose dice the days game last read.
        self.thrown_at = {}  # The true time of each roll that was thrown before the clock was set.
        self.was_cut = self.has_idled = False  # In this step.
        self.may_change = set()  # What this step is meant to change, of what the laws would have stay.
        self.asked_s = None  # When a person asked that the next throw be for this week.
        self._settled_for, self._lessons = None, (None, [])

    @property
    def paper(self):
        return self.model.paper

    @property
    def game(self):
        return self.bench.state.game.name

    @property
    def clock_is_set(self):
        return self.bench.stale_by is None

    def page(self):
        return state_view(self.bench.device)

    def everything(self):
        """All that a person would mind losing."""
        state = self.bench.state
        card = next(game for game in state.games if game.name == "scorecard")
        return {
            "plans": sorted(plan.dates for plan in state.plans.current if not state.plans.is_over(plan)),
            "card": (card.match, card.earlier),
            "lessons": self.lessons(),
        }

    def lessons(self):
        store = self.bench.device.store
        made_from = (
            stamp_of(self.bench.home.taught),
            [it for it in store.waiting if isinstance(it, events.ChangeLessons)],
        )
        if made_from != self._lessons[0]:
            self._lessons = (
                made_from,
                sorted((it.value, it.picture[0].tobytes()) for it in store.taught_faces()),
            )
        return self._lessons[1]

    def settle(self):
        """Do on paper what the device does by itself: follow the clock and the first day."""
        paper, now = self.paper, self.bench.now()
        paper.today, paper.first_day = now.date(), self.bench.device.settings.first_day.short
        situation = (
            paper.today,
            paper.first_day,
            self.clock_is_set,
            id(paper),
            self.bench.device.loop.snapshot.changes,
        )
        if self.clock_is_set and situation != self._settled_for:
            self.model.do(Paper.realign)
            for slip in [slip for slip in paper.slips.values() if not slip.start]:
                thrown = self.thrown_at.get(slip.number, now).astimezone(now.tzinfo)
                start = max(paper.next_whole_week(thrown.date()), paper.week("this"))
                self.model.do(
                    Paper.change, slip.number, start=start, time=thrown.isoformat(timespec="seconds")
                )
        self._settled_for = situation

    def wait(self, seconds):
        self.bench.pass_time(seconds)
        self.bench.send(events.Tick())
        self.settle()

    def dice(self, values=None, colours=None):
        """Dice for the game in play, each in a place of its own."""
        count = {"days": 2, "dice": self.rng.randint(1, 4)}.get(self.game, 5)
        values = values or [self.rng.randint(1, 6) for _ in range(count)]
        colours = colours or (
            self.bench.state.game.colours if self.game == "days" else ["white"] * len(values)
        )
        columns = sorted(self.rng.sample(range(30, 770, 60), len(values)))
        # A die that fell where one with its value lay would be no new throw.
        self.rolls += 1
        dice = tuple(
            replace(die(value, colour, x + place), y=30 + self.rolls * (37 + place * 11) % 540, size=4)
            for place, (value, colour, x) in enumerate(zip(values, colours, columns, strict=True))
        )
        latest = self.bench.state.game.latest  # After a restore, it may be of any age.
        taken = {(it.x, it.y) for it in latest.dice} if latest else set()
        return self.dice(values, colours) if taken & {(it.x, it.y) for it in dice} else dice

    def press(self, tray):
        """Lay this in the tray and press, by whatever is at hand. It gives the result, if there is one."""
        bench, heard = self.bench, len(self.bench.watcher.results)
        bench.tray, attempt = tray, bench.state.attempt
        ways = [lambda: bench.post("press")] + [bench.mqtt and bench.mqtt.press] * bool(bench.mqtt)
        ways += [lambda: bench.send(commands.Tap())] * 4 * (not bench.state.question)
        self.rng.choice(ways)()
        assert bench.state.attempt == attempt + 1, "a press must raise `attempt`"
        return next(iter(bench.watcher.results[heard:]), None)

    def expect_roll(self, dice, answer):
        """Note a new throw of the game in play, and check its answer."""
        values = [it.value for it in dice]
        if self.game != "days":
            assert answer.get("values") == sorted(values) or answer["reason"] == "turn_over", answer
            return
        now, paper = self.bench.now(), self.paper
        start = paper.next_whole_week(paper.today) if self.asked_s is None else paper.week("this")
        slip = self.new_slip(tuple(values), start if self.clock_is_set else None)
        replaced = [day for it in paper.rivals(slip) for day in DAYS[it.dice]] if DAYS[slip.dice] else []
        self.model.do(Paper.add, slip)
        self.asked_s = None if DAYS[slip.dice] else self.asked_s
        self.on_the_tray, self.thrown_at[slip.number] = slip.number, self.bench.time.astimezone(now.tzinfo)
        assert (answer["days"], answer.get("replaces", [])) == (DAYS[slip.dice], replaced), answer
        assert answer.get("dates", []) == [when.isoformat() for when in slip.dates], answer

    def new_slip(self, dice, start):
        self.rolls += 1
        return Slip(self.rolls, dice, self.bench.now().isoformat(timespec="seconds"), start)

    def throw(self, dice):
        teaching = self.bench.state.teaching
        answer = self.press(Reading(dice))
        if teaching and not teaching.face:
            assert self.bench.state.teaching == teaching, "a press does not answer a sitting's question"
        elif self.bench.state.fault:
            assert answer["status"] == "error"
        elif not teaching:
            self.expect_roll(dice, answer)
        return answer

    def correct_on_paper(self, slip, dice):
        if slip.start == self.paper.week("this") and bool(DAYS[dice]) != bool(DAYS[slip.dice]):
            self.asked_s = None if DAYS[dice] else self.bench.up_s
        self.model.do(Paper.correct, slip.number, dice)

    def choose(self, *labels):
        """Work the menu with the button. It gives whether it had those choices."""
        self.bench.send(commands.Teach(on=False))
        is_idle = not self.bench.state.question
        self.bench.send(*[commands.Hold()] * is_idle, commands.LongHold(after_hold=is_idle))
        return all(map(self.answer, labels))

    def answer(self, label):
        for _ in self.bench.state.question.choices:
            if self.bench.screen.lines[0].startswith(label):
                self.bench.send(commands.Hold())
                return True
            self.bench.send(commands.Tap())
        return False

    def play(self, game):
        """Have this game in play, with a camera that works and nothing else going on."""
        if self.game != game:
            self.bench.send(commands.SwitchGame(game))
        self.bench.send(events.CameraRecovered(), commands.Teach(on=False))

    def move(self, **what):
        return self.bench.post("move", seen=self.bench.state.game.revision, **what)

    def id_of(self, slip):
        """The device's id of a roll that is not replaced, by its place among those that are like it."""
        looks = slip.time, slip.dice, slip.start
        slips = [it for it in self.paper.slips.values() if not it.covered_by]
        rolls = [it for it in self.bench.state.plans.rolls.values() if not it.replaced_by]
        twins = [it for it in slips if (it.time, it.dice, it.start) == looks]
        return [it.id for it in rolls if (it.time, (it.blue, it.white), it.week) == looks][twins.index(slip)]

    def is_fixed(self, slip):
        return self.paper.is_over(slip) or bool(slip.start and not self.clock_is_set)

    def post_asking(self, route, rivals, **body):
        """Post a command that may replace a plan. It must ask first, and only then."""
        status, answer = self.bench.post(route, **body)
        assert (status, answer.get("confirm")) == ((409, True) if rivals else (202, None)), answer
        if rivals and self.rng.random() < 0.8:
            status, _ = self.bench.post(route, **body, replace=True)
            assert status == 202
        return status == 202

    def cut_the_power(self):
        self.bench.up_s, self.bench.camera_answers = 0.0, True
        self.model.lose_the_unsaved()
        self.thrown_at, self.was_cut, self.asked_s = {}, True, None
        self.bench.open()
        self.on_the_tray = None
        self.settle()


@action(22)
def throw(house):
    house.throw(house.dice([1, 6] if house.game == "days" and house.rng.random() < 0.1 else None))


@action(9)
def throw_for_the_days(house):
    house.play("days")
    throw(house)


@action(3)
def throw_with_no_press(house):
    state, bench = house.bench.state, house.bench
    if state.answers_throws and not state.question and not state.fault:
        bench.tray = Reading(dice := house.dice())
        bench.send(
            events.Observed(AtRest(EMPTY, lasting=True)),
            events.Observed(AtRest(bench.tray), FRAME, bench.survey()),
        )
        house.expect_roll(dice, bench.watcher.results[-1])


@action(5)
def press_again(house):
    """The same dice count nothing. Days that were taken back return, unless newer ones stand."""
    slip, tray, state = house.paper.slips.get(house.on_the_tray), house.bench.tray, house.bench.state
    latest = state.game.latest
    if not (latest and isinstance(tray, Reading)) or state.fault or state.teaching:
        return
    if [(it.x, it.y) for it in tray.dice] != [(it.x, it.y) for it in latest.dice] or (
        house.game == "days" and not slip
    ):
        return
    assert house.press(tray)["repeat"]
    if house.game == "days" and slip.mark == "withdrawn" and not house.is_fixed(slip):
        order = list(house.paper.slips)
        if all(order.index(it.number) < order.index(slip.number) for it in house.paper.rivals(slip)):
            house.model.do(Paper.change, slip.number, taken_back=0)


@action(6)
def be_refused(house):
    leaning = Refusal(Reason.LEANING, "A die is leaning.", house.dice()[:1])
    if (answer := house.press(house.rng.choice([EMPTY, leaning]))) is not None:
        assert answer["status"] in ("refused", "error", "turn_ended")


def in_doubt(house):
    """Refuse a throw for its first die, and give the dice."""
    first, *others = dice = house.dice()
    looks = {name: getattr(first, name) for name in ("x", "y", "size", "colour", "colour_odds", "body")}
    doubt = Doubt(**looks, reason=Reason.UNCLEAR, guess=house.rng.randint(1, 6))
    assert house.press(Refusal(Reason.UNCLEAR, "Unsure.", tuple(others), (doubt,)))["status"] == "refused"
    return dice


@action(3)
def tell_a_die(house):
    house.play(house.game)
    dice = in_doubt(house)
    if house.rng.random() < 0.5:
        assert house.bench.post("tell", values=[dice[0].value])[0] == 202
    else:
        house.bench.send(commands.Hold(), commands.LongHold())
        assert house.answer("Tell me") and house.answer(f"It shows {dice[0].value}")
    house.expect_roll(dice, house.bench.watcher.results[-1])
    if house.rng.random() < 0.5 and house.page()["undo"] == "Undo the lesson":
        assert house.bench.post("undo-told")[0] == 202
        assert house.lessons() == house.before["lessons"], "law 4: a lesson that is undone must go"


@action(2)
def tell_and_undo_the_throw(house):
    house.play(house.rng.choice(["days", "scorecard"]))
    card = house.bench.state.game.to_panel()
    if card and (card["over"] or not card["throws_left"]):
        return
    dice = in_doubt(house)
    house.bench.post("tell", values=[dice[0].value])
    house.expect_roll(dice, house.bench.watcher.results[-1])
    if card:
        assert house.move(undo=True)[0] == 202
    elif DAYS[(slip := house.paper.slips[house.on_the_tray]).dice]:
        assert house.bench.post("undo", id=house.id_of(slip))[0] == 202
        house.model.do(Paper.take_back, slip.number)
    else:
        return
    now = house.everything()
    assert (now["lessons"], now["card"]) == (house.before["lessons"], house.before["card"]), "law 4"


@action(8)
def correct(house):
    """Correct a die, perhaps make that a lesson, and perhaps undo it all."""
    bench, rng, read = house.bench, house.rng, house.page()["last_read"]
    slip = house.paper.slips.get(house.on_the_tray) if house.game == "days" else None
    if not (read and read["can_correct"]) or (house.game == "days" and not slip):
        return
    assert not slip or (slip.mark in ("plan", "undated", "start over") and not house.is_fixed(slip))
    values = [it["value"] for it in read["dice"] if it["value"]]
    index, was_in_a_turn = rng.randrange(len(values)), bench.state.game.in_mid_turn
    right = [
        *values[:index],
        rng.choice([n for n in range(1, 7) if n != values[index]]),
        *values[index + 1 :],
    ]
    right = [1, 6] if slip and values[1 - index] == (6, 1)[index] and values != [1, 6] else right
    if (answer := bench.post("correct", die=index, value=right[index]))[0] != 202:
        assert house.game == "scorecard" and not was_in_a_turn and "box" in answer[1]["message"], answer
        return
    assert house.game != "scorecard" or bench.state.game.in_mid_turn == was_in_a_turn, "a box stays filled"
    assert sorted(it["value"] for it in bench.watcher.results[-1]["dice"]) == sorted(right)
    if "totals" in (shown := bench.watcher.results[-1]) and not bench.state.not_saved:
        stored = next(history.rows(bench.home.history, ["turn_ended"], game="scorecard", newest_first=True))
        assert stored.as_json()["totals"] == shown["totals"], "law 1: the history has the box's new points"
    assert set(house.lessons()) <= set(house.before["lessons"]), "law 3: a correction teaches nothing"
    if slip:
        house.correct_on_paper(slip, tuple(right))
    undos = 1
    if house.page()["can_remember"] and rng.random() < 0.4:
        assert bench.post("remember")[1]["confirm"]
        bench.post("remember", confirmed=True)
        undos += house.page()["undo"] == "Undo the lesson"
    if rng.random() < 0.5:
        if house.game == "scorecard":
            assert house.move(undo=True)[0] == 202
        else:
            assert [bench.post("undo-told")[0] for _ in range(undos)] == [202] * undos
        if slip:
            house.correct_on_paper(slip, tuple(values))
        assert house.everything() | {"plans": 0} == house.before | {"plans": 0}, "law 4: undo undoes all"


@action(2)
def correct_a_plan(house):
    """From any game. The same dice in the tray are still no new throw."""
    slip, dice = house.paper.plan(house.rng.choice(["this", "next"])), house.rng.choice([*DAYS])
    if slip is None:
        return
    game, is_allowed = house.game, bool(DAYS[dice]) and not house.is_fixed(slip)
    status, _ = house.bench.post("correct-plan", id=house.id_of(slip), blue=dice[0], white=dice[1])
    assert (status, house.game) == (202 if is_allowed else 400, game)
    if is_allowed:
        house.model.do(Paper.correct, slip.number, dice)
        days = next(it for it in house.bench.state.games if it.name == "days")
        assert slip.number != house.on_the_tray or days.latest.pair() == dice, "law 1: the last roll"


@action(2)
def keep_the_way_to_correct(house):
    """Only another throw, or undoing this one, ends it. When it has ended, the page says why."""
    house.play(game := house.rng.choice(["days", "yahtzee", "scorecard", "dice"]))
    if house.throw(house.dice())["status"] != "ok":
        assert house.page()["last_read"]["can_correct"] != bool(house.page()["why_no_correction"])
        return
    house.rng.choice([
        lambda: house.press(EMPTY),
        lambda: house.bench.post("restart"),
        lambda: (house.play("dice" if game == "days" else "days"), house.play(game)),
        lambda: game == "scorecard" and house.move(hidden=False),
    ])()  # fmt: skip
    is_over = game == "scorecard" and house.bench.state.game.match.over
    assert is_over or house.page()["why_no_correction"] is None, f"law 7: {house.page()['why_no_correction']}"


@action(2)
def call_back_what_was_no_die(house):
    """In a game that needs the die, that gave no roll, so it is told again. In the other it is corrected."""
    house.play(house.rng.choice(["days", "dice"]))
    bench, dice = house.bench, in_doubt(house)
    assert bench.post("tell", values=[0])[0] == 202
    if (read := house.page()["last_read"])["can_tell"]:
        assert [it["value"] for it in read["doubts"]] == [0], "law 7: what was told is shown"
        if house.rng.random() < 0.5:  # The reader now overlooks it.
            house.press(Reading(dice[1:]) if dice[1:] else EMPTY)
        assert bench.post("tell", values=[dice[0].value])[0] == 202
    else:
        assert read["dice"][-1]["value"] == 0, "law 7: what was told is shown"
        assert bench.post("correct", die=len(dice) - 1, value=dice[0].value)[0] == 202
    house.expect_roll(dice, bench.watcher.results[-1])
    no_dice = [[it for it in lessons if it[0] == 0] for lessons in (house.lessons(), house.before["lessons"])]
    assert no_dice[0] == no_dice[1], "law 4: the lesson of the slip must go"


@action(3)
def throw_for_this_week(house):
    house.play("days")
    if house.rng.random() < 0.5 or not isinstance(house.bench.tray, Refusal):
        assert house.bench.post("throw-for-this-week")[0] == (202 if house.clock_is_set else 400)
    else:
        assert house.choose("For this week") == house.clock_is_set
    house.asked_s = house.bench.up_s if house.clock_is_set else None
    if house.rng.random() < 0.6:
        house.throw(house.dice([1, 6] if house.rng.random() < 0.3 else None))


@action(7)
def take_back(house):
    paper, bench = house.paper, house.bench
    latest = next(reversed(paper.marked("undated") or paper.marked("plan")), None)
    slip = house.rng.choice([latest, latest, paper.plan("this"), paper.plan("next")])
    if slip is None:
        return
    if slip is latest and house.rng.random() < 0.3 and not house.is_fixed(slip):
        house.play("days")
        assert house.choose("Take days back")
    elif slip is latest:
        assert bench.post("undo")[0] == (400 if house.is_fixed(slip) else 202)
    else:
        twice = [bench.post("undo", id=roll_id)[0] for roll_id in [house.id_of(slip)] * 2]
        assert twice == ([400, 400] if house.is_fixed(slip) else [202, 409])
    if not house.is_fixed(slip):
        house.model.do(Paper.take_back, slip.number)


@action(4)
def bring_back(house):
    paper, name = house.paper, house.rng.choice(["this", "next"])
    taken_back = (slip for slip in paper.marked("withdrawn") if paper.counts_for(slip, paper.week(name)))
    if (slip := max(taken_back, key=lambda slip: slip.taken_back, default=None)) and house.clock_is_set:
        assert house.page()["weeks"][name]["taken_back"]["id"] == house.id_of(slip)
        if house.rng.random() < 0.3:
            house.play("days")
            assert house.choose(f"Restore {name}")
            assert (house.bench.state.question is not None) == bool(paper.rivals(slip)), "law 3: it must ask"
            assert not paper.rivals(slip) or house.answer("Yes")
        elif not house.post_asking("restore", paper.rivals(slip), id=house.id_of(slip)):
            return
        house.model.do(Paper.change, slip.number, taken_back=0)


@action(5)
def move_a_plan(house):
    source, target = house.rng.sample(["this", "next"], 2)
    if (slip := house.paper.plan(source)) and house.clock_is_set:
        start = house.paper.week(target)
        if house.post_asking("week", house.paper.plan(target), id=house.id_of(slip), week=target):
            house.model.do(Paper.change, slip.number, start=start)


@action(3)
def type_a_plan(house):
    name, (blue, white) = (
        house.rng.choice(["this", "next"]),
        house.rng.choice([it for it in DAYS if DAYS[it]]),
    )
    if not house.clock_is_set:
        assert house.bench.post("plan", blue=blue, white=white, week=name)[0] == 400
    elif house.post_asking("plan", house.paper.plan(name), blue=blue, white=white, week=name):
        house.model.do(Paper.add, house.new_slip((blue, white), house.paper.week(name)))


@action(2)
def use_a_second_program(house):
    name, dice = house.rng.choice(["this", "next"]), house.rng.choice([it for it in DAYS if DAYS[it]])
    status, _ = house.bench.command("days", *dice, "--plan", name)
    assert status == (0 if house.clock_is_set and not house.bench.disk_is_full else 2)
    if status == 0:
        slip = house.new_slip(dice, house.paper.week(name))
        house.model.from_another_program(lambda paper: (paper.realign(), paper.add(slip)))
    house.bench.send(events.Tick())


@action(0.5)
def meddle_with_the_past(house):
    past = filter(house.paper.is_over, house.paper.marked("plan"))
    if slip := max(past, key=lambda slip: slip.start, default=None):
        assert house.bench.post("undo", id=house.id_of(slip))[0] == 400
        assert house.bench.post("week", id=house.id_of(slip), week="this", replace=True)[0] == 400


@action(1)
def set_the_title(house):
    assert house.bench.post("title", title=(title := house.rng.choice(["Run", "Swim"])))[0] == 202
    assert house.page()["title"] == title


@action(30)
def hold(house):
    if not house.bench.state.question:
        house.bench.send(commands.Hold())


@action(3)
def choose_a_game(house):
    assert (
        house.bench.post("mode", mode=(game := house.rng.choice(["days", "yahtzee", "scorecard", "dice"])))[0]
        == 202
    )
    assert (house.game, house.bench.state.teaching) == (game, None)


@action(50)
def browse_the_menu(house):
    """Open it or step through it, and leave it open."""
    house.bench.send(commands.Tap() if house.bench.state.question else commands.LongHold(after_hold=False))


@action(2)
def dismiss_a_question(house):
    if question := house.page()["question"]:
        assert house.bench.post("answer", id=question["id"], choice=len(question["choices"]) - 1)[0] == 202


@action(2)
def teach(house):
    """Show faces, some of them twice, and take any option, by the panel or by the button."""
    bench, rng, shown = house.bench, house.rng, {}
    bench.send(events.CameraRecovered())
    assert bench.post("teach", on=True)[0] == 202
    for _ in range(rng.choice([0, 2, 9, 20])):
        if not (sitting := bench.state.teaching):
            break
        assert house.lessons() == house.before["lessons"], "law 7: no face is used before it is checked"
        if sitting.face and rng.random() < 0.75:
            slip = rng.choice([*shown.values()]) if shown and rng.random() < 0.2 else None
            (seen,) = shown[sitting.face] = slip or house.dice([sitting.face], ["white"])
            house.press(Reading((replace(seen, confidence=0.9),)))
            continue
        page = house.page()["teaching"]
        place = 0 if not sitting.face and rng.random() < 0.5 else rng.randrange(len(page["choices"]))
        if rng.random() < 0.5:
            assert bench.post("answer", id=page["id"], choice=place)[0] == 202
        else:
            bench.send(*[commands.Hold()] * (not bench.state.question))
            assert house.answer(page["choices"][place]["label"])
        if (label := page["choices"][place]["label"]) == "Back":
            assert bench.state.teaching == sitting.before, "law 4: Back undoes the last step"
        elif label == "Use these faces":
            faces = bench.device.store.taught_faces()
            values = {(it.picture.tobytes(), it.value) for it in faces if it.colour == "white"}
            checked = {(it.picture.tobytes(), it.value) for it in sitting.pictures}
            known = {(it.picture.tobytes(), it.value) for it in faces}  # Perhaps under another colour.
            assert checked <= known or "limit" in " ".join(bench.state.news), (
                "law 7: what was checked is used"
            )
            assert len(dict(values)) == len(values), "law 7: no face has two values"
            return
    assert house.lessons() == house.before["lessons"], "law 7: no face is used before it is checked"


@action(1)
def forget_what_was_taught(house):
    house.may_change.add("lessons")
    house.bench.post("taught/forget", all=True)
    assert house.lessons() == [], "all must be forgotten"


@action(3)
def make_a_move(house):
    house.play("scorecard")
    card = house.bench.state.game.to_panel()
    if card["options"] and house.rng.random() < 0.7:
        box = house.rng.choice(list(card["options"]))
        assert house.move(box=box)[0] == 202
        assert (
            house.bench.state.game.to_panel()["players"][card["seat"]]["filled"][box] == card["options"][box]
        )
    else:
        assert house.move(undo=True)[0] == (202 if card["can_undo"] else 400)


@action(2)
def score_by_the_button(house):
    house.play("scorecard")
    if not house.bench.state.game.match.hands:
        house.press(Reading(house.dice()))
    turns = len(house.bench.state.game.match.turns)
    assert house.choose("Choose a box")
    house.bench.send(commands.Hold())
    assert len(house.bench.state.game.match.turns) == turns + 1


@action(1.5)
def name_the_players(house):
    house.play("scorecard")
    names, is_new = house.rng.choice(["Ann", "Cy", "Ann, Bo"]), house.rng.random() < 0.5
    if house.move(players=names, new=is_new)[0] == 202 and is_new and house.before["card"][0].begun:
        assert house.move(undo=True)[0] == 202
        assert house.everything()["card"] == house.before["card"], "law 4: the game must come back"
        house.move(players=names, new=True)


@action(0.1)
def play_a_whole_game(house):
    house.play("scorecard")
    house.move(players="Di", new=True)
    for _ in range(13):
        house.press(Reading(house.dice()))
        house.move(box=next(iter(house.bench.state.game.to_panel()["options"])))
    assert house.bench.state.game.match.over
    house.play("days")  # The finished game then lies there for a while.


@action(1)
def use_other_dice(house):
    """Have a pair refused, perhaps swap it for the usual one, and ask for it to be used."""
    house.play("days")
    house.may_change.add("pair")
    bench, usual = house.bench, house.bench.state.game.colours
    others = house.rng.choice(
        [pair for pair in PAIRS[:2] if not set(pair) & set(usual)] or [["red", "black"]]
    )
    dice = house.dice(colours=others)
    if house.press(Reading(dice)).get("reason") != "colours":
        raise AssertionError("other colours must be refused")
    if swapped := house.rng.random() < 0.5:
        bench.tray = Reading(dice := house.dice())
    assert bench.post("use-colours")[0] == 202
    if swapped or not bench.disk_is_full:
        assert set(bench.state.game.colours) == set(usual if swapped else others), (
            "an offer ends with its dice"
        )
        in_order = dice if swapped else sorted(dice, key=lambda it: bench.state.game.colours.index(it.colour))
        house.expect_roll(in_order, bench.watcher.results[-1])


@action(1)
def set_the_camera_up(house):
    bench, before = house.bench, house.bench.state.calibration
    house.may_change.add("calibration")
    route, body = house.rng.choice([("calibrate", {}), ("forget", {}), ("tray", {"area": [0, 0, 0.5, 1]})])
    bench.tray = Reading(house.dice([1, 2, 3, 4, 5], ["white"] * 5))
    status, _ = bench.post(route, **body)
    if status != 200:
        assert (bench.disk_is_full or bench.state.fault) and bench.state.calibration == before
    elif route == "calibrate":
        assert (bench.state.calibration.pair, bench.state.calibration.tray) == (before.pair, before.tray)


@action(0.5)
def forget_the_calibration_from_a_terminal(house):
    bench, before = house.bench, house.bench.state.calibration
    house.may_change.add("calibration")
    was_stored = bench.home.calibration.exists() or bench.home.learnt.exists()
    status, _ = bench.command("calibrate", "--forget")
    house.wait(0)
    assert bench.state.calibration == (before.forgotten() if was_stored and not status else before), "law 6"


@action(1.5)
def knock_the_camera(house):
    """It costs no answer, is said if the tray was known, and the learning begins again."""
    house.play(house.rng.choice(["days", "dice"]))
    bench, known = house.bench, house.bench.state.calibration.learnt
    bench.noticed = {"moved": True}
    house.throw(house.dice())
    bench.noticed, learnt = {}, bench.state.calibration.learnt
    assert (MOVED in bench.screen.lines) == bool(known.flat), "law 6: a knock is said once"
    assert (learnt.count, learnt.flat, learnt.pair) == (1, None, known.pair), "law 6: it begins again"


@action(1.5)
def leave_something_in_the_tray(house):
    """Only a total is refused for it."""
    house.play(house.rng.choice(["days", "dice"]))
    bench, dice, count = house.bench, house.dice(), house.bench.state.calibration.learnt.count
    bench.noticed = {"obstacle": Refusal(Reason.COVERED, "Something could hide a die.", dice)}
    if house.game == "dice":
        assert house.press(Reading(dice))["reason"] == "covered", "law 6: a total never lacks a die"
        bench.noticed = {}
    house.throw(dice)
    bench.noticed = {}
    assert bench.state.calibration.learnt.count == count + 1, "law 6: each sure throw is learnt once"


@action(0.3)
def damage_what_was_learnt(house):
    if house.bench.home.learnt.exists():
        os.truncate(house.bench.home.learnt, 9)
        house.may_change.add("calibration")
        before = house.bench.state.calibration
        house.wait(0)
        assert replace(house.bench.state.calibration, learnt=before.learnt) == before, "law 6"


@action(1)
def show_something(house):
    house.bench.post("hello") if house.rng.random() < 0.5 else house.choose("Panel's address")


@action(2.5)
def change_a_setting(house):
    bench, key = house.bench, house.rng.choice([*SETTINGS, *OFTEN_CHANGED])
    value, before = house.rng.choice(SETTINGS[key]), bench.state
    if KEYS[key].row:
        again = {"mqtt.password": bench.device.settings.mqtt_password} if key.startswith("mqtt.") else {}
        status, answer = bench.post("settings", **again | {key: value})
        assert status == (400 if bench.disk_is_full else 202), answer
    elif not bench.disk_is_full:
        change_settings(bench.home, {key: value})
        bench.post("restart")
    if not bench.disk_is_full:
        assert bench.device.settings.written(key) == value
    _check_play_goes_on(house, before, new_players=key == "players")


@action(0.7)
def restart(house):
    before = house.bench.state
    assert house.bench.post("restart")[0] == 202
    _check_play_goes_on(house, before, new_players=False)


def _check_play_goes_on(house, before, *, new_players):
    state = house.bench.state
    assert (state.attempt, state.game.name) == (before.attempt, before.game.name), "play must go on"
    turns = [[(game.in_mid_turn, game.position) for game in it.games] for it in (before, state)]
    assert new_players or turns[0] == turns[1], "a turn must go on"
    house.on_the_tray = house.on_the_tray if state.game.colours == before.game.colours else None
    house.settle()


@action(70)
def wait_a_moment(house):
    house.wait(seconds := house.rng.choice([0.05, 0.5, 1, 1, 3, 12, 50, 400, 3600]))
    if seconds >= 3 and not house.bench.disk_is_full:
        assert not house.bench.state.not_saved, "law 2: it is saved once there is room"
        house.has_idled = True


@action(4)
def wait_some_days(house):
    house.wait(3)
    house.wait(timedelta(hours=house.rng.choice([7, 24, 50, 100, 220])).total_seconds())


@action(0.3)
def change_the_time_zone(house):
    house.wait(3)
    house.bench.post("settings", time_zone=house.rng.choice(SETTINGS["time_zone"]))
    house.wait(3)


@action(1)
def fill_the_disk(house):
    house.bench.disk_is_full = True


@action(4)
def free_the_disk(house):
    house.bench.disk_is_full = False


@action(0.8)
def cut_the_power(house):
    """The clock may then start from the moment of the cut."""
    bench, off_for = house.bench, timedelta(hours=house.rng.choice([0, 1, 30, 300]))
    bench.time += off_for
    if house.rng.random() < 0.4 or not house.clock_is_set:
        bench.stale_by = (bench.stale_by or timedelta()) + off_for
    house.cut_the_power()


@action(0.2)
def switch_off(house):
    if not house.bench.state.not_saved:
        house.wait(3)
    status, answer = house.bench.post("switch-off")
    assert answer.get("confirm", False) == bool(house.bench.state.not_saved), "law 2: it must ask"
    if status == 202:
        house.model.all_is_saved()
        house.cut_the_power()


@action(4)
def set_the_clock(house):
    house.bench.stale_by = None
    house.wait(0)


@action(1)
def lose_the_camera(house):
    """It fails outright, or else answers a press too late."""
    bench = house.bench
    if house.rng.random() < 0.5 or bench.state.fault or (bench.state.teaching and bench.state.question):
        bench.send(events.CameraFailed("The camera is unplugged."))
        return
    bench.camera_answers, for_a_lesson = False, bench.state.teaching  # A hold then gives no result.
    bench.post("press")
    assert bench.post("restart")[0] == 400
    can_switch = bench.state.setup.cycle != (house.game,)
    bench.send(commands.Hold()) if house.rng.random() < 0.5 and can_switch else house.wait(30)
    bench.camera_answers = True
    bench.send(events.DiceRead(bench.state.attempt, Reading(house.dice())))
    assert not bench.state.waits_for_camera
    assert for_a_lesson or bench.watcher.results[-1]["status"] == "error", "every press must get its answer"


@action(5)
def find_the_camera(house):
    house.bench.send(events.CameraRecovered())
