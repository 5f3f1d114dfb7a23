"""Generated evenings at a tray, played through the machine under --auto. The script knows the truth."""

import random
from dataclasses import replace

import pytest

from firmware.core.events import Observed, Tick, WatchingRestarted
from firmware.core.screen import ScreenKind
from procedure.days import choose_days
from tests.firmware.test_machine import EMPTY, Machine
from tests.samples import DAYS, die, pair
from vision.results import Reading, Reason, Refusal, Spot
from vision.stream.observations import AtRest, InMotion


def doubted(dice, reason=Reason.UNCLEAR, sure=()):
    return Refusal(reason, "", tuple(sure), tuple(Spot(x=d.x, y=d.y, size=d.size) for d in dice))


class Evening:
    def __init__(self, seed):
        self.rng, self.machine, self.expected, self.dice = random.Random(seed), Machine(auto=True), [], ()
        self.answered = self.fair = False

    def glimpse(self, *outcomes):
        for outcome in outcomes:
            self.machine.send(Observed(InMotion(outcome)), 0.12)

    def rest(self, outcome=None, lasting=True, **marks):
        """The reader's places waver by a pixel or two."""
        seen = [d.moved(1, self.rng.uniform(-2, 2), self.rng.uniform(-2, 2)) for d in self.dice]
        outcome = outcome or (Reading(tuple(seen)) if seen else EMPTY)
        for long in (False, True)[: 1 + lasting]:
            self.machine.send(Observed(AtRest(outcome, lasting=long, **marks)), 0.6)

    def scattered(self, values, colours=("blue", "white")):
        """Dice in new places, which no single shift leads to."""
        while True:
            dice = [
                replace(die(value, colour), x=self.rng.uniform(0, 900), y=self.rng.uniform(0, 700))
                for value, colour in zip(values, colours, strict=True)
            ]
            spans = [complex(a.x - b.x, a.y - b.y) for a, b in self.places]
            span = complex(dice[0].x - dice[1].x, dice[0].y - dice[1].y)
            clear = all(new.distance_to(old) > 60 for new in dice for olds in self.places for old in olds)
            if clear and abs(span) > 60 and all(min(abs(span - s), abs(span + s)) > 80 for s in spans):
                return tuple(dice)

    @property
    def places(self):
        return [dice for dice in (self.dice, self.answered) if dice]

    def tumble(self):
        if self.rng.random() < 0.5 or not self.dice:
            self.glimpse(EMPTY, EMPTY)
        else:
            self.glimpse(Reading(tuple(replace(d, value=d.value % 6 + 1) for d in self.dice)))
            self.glimpse(Reading(tuple(replace(d, value=(d.value + 1) % 6 + 1) for d in self.dice)))

    def throw(self):
        old = [d.value for d in self.dice] or [1, 1]
        values = self.rng.choice([old, old[::-1], [self.rng.randint(1, 6) for _ in range(2)]])
        self.tumble()
        self.dice = self.scattered(values)
        if self.rng.random() < 0.3:  # One die spins on the spot for a while.
            self.rest(doubted(self.dice[1:], Reason.MOVING, self.dice[:1]))
        self.rest(lasting=self.rng.random() < 0.5)
        self.expected.append(tuple(values))
        self.answered, self.fair = self.dice, True

    def refused_throw(self):
        self.tumble()
        self.dice = self.scattered([self.rng.randint(1, 2) for _ in range(2)], ("blue", "blue"))
        self.rest()
        self.expected.append("refused")
        self.fair = False

    def bump(self):
        right, down = (self.rng.uniform(-90, 90) for _ in range(2))
        self.glimpse(*[doubted(self.dice)] * 3, EMPTY, doubted(self.dice))
        self.moved([d.moved(1, right, down) for d in self.dice])

    def slide(self):
        self.glimpse(*[Reading(self.dice[:1])] * 3)
        self.moved([self.dice[0], self.scattered([1, self.dice[1].value], [d.colour for d in self.dice])[1]])

    def moved(self, dice):
        self.answered = tuple(dice) if self.answered == self.dice else self.answered
        self.dice = tuple(dice)
        self.rest()

    def hand(self):
        """It passes over, or rests on one die or both."""
        hidden = self.rng.choice(
            [EMPTY, Reading(self.dice[:1]), doubted(self.dice[1:], Reason.COVERED, self.dice[:1])]
        )
        self.glimpse(hidden, hidden)
        if self.rng.random() < 0.5:
            self.rest(hidden)
        self.rest()

    def palm(self):
        self.rest(doubted(self.scattered([6, 2]), Reason.MOVING))
        self.throw()

    def press(self):
        if self.fair:
            assert self.machine.press(Reading(self.dice))["repeat"]

    def start(self):
        way = self.rng.choice(["empty", "dice", "dice in the dark", "dice under a hand"])
        self.machine.send(WatchingRestarted())
        if way != "dice":
            self.rest(Refusal(Reason.UNCLEAR, "dark") if "dark" in way else EMPTY)
        if way == "empty":
            self.throw()
        else:
            self.dice = self.scattered([3, 5])
            self.rest(uncovered="hand" in way)


@pytest.mark.parametrize(
    "seed", [*range(50), *(pytest.param(n, marks=pytest.mark.slow) for n in range(50, 200))]
)
def test_each_throw_is_answered_exactly_once_and_the_days_on_show_are_those_of_the_dice(seed):
    evening = Evening(seed)
    evening.start()
    for _ in range(25):
        move = evening.rng.choice(
            ["throw", "throw", "refused_throw", "bump", "slide", "hand", "palm", "press"]
        )
        getattr(evening, move)()
        stored = [
            (got["blue"], got["white"]) if "blue" in got else got["status"] for got in evening.machine.stored
        ]
        assert stored == evening.expected, move
        if (screen := evening.machine.screen).kind is ScreenKind.RESULT:
            assert evening.fair and screen.lit == set(choose_days(*(d.value for d in evening.dice)).days)


def after(first, *sights):
    machine = Machine(auto=True)
    for sight in (AtRest(EMPTY), AtRest(first), *sights):
        machine.send(Observed(sight))
    return machine


def test_the_same_values_in_new_places_need_a_press_if_they_were_only_blurred():
    again = pair(3, 5, x=400, apart=250)
    assert len(after(pair(3, 5), *[InMotion(doubted(again.dice))] * 9, AtRest(again)).stored) == 1
    assert "repeat" not in after(pair(3, 5)).press(again)


def test_values_that_swap_in_place_are_a_new_throw():
    assert [got["blue"] for got in after(pair(3, 5), AtRest(pair(5, 3))).stored] == [3, 5]


def test_a_stray_die_is_refused_once_and_taking_it_away_counts_nothing_twice():
    three = AtRest(Reading((*pair(3, 5).dice, die(2, "red", 600))), lasting=True)
    stored = after(pair(3, 5), three, three, AtRest(pair(3, 5))).stored
    assert [got["status"] for got in stored] == ["ok", "refused"]


def test_a_doubt_is_refused_only_if_it_lasts():
    doubt = doubted(pair(1, 1, x=500).dice)
    sights = InMotion(EMPTY), InMotion(EMPTY), AtRest(doubt)
    assert len(after(pair(3, 5), *sights).stored) == 1
    assert (
        len(after(pair(3, 5), *sights, AtRest(doubt, lasting=True), AtRest(doubt, lasting=True)).stored) == 2
    )


def test_dice_thrown_from_a_hand_that_was_in_view_at_start_up_count():
    machine = after(EMPTY, InMotion(pair(1, 2, x=600)), AtRest(pair(3, 5), uncovered=True))
    assert len(machine.stored) == 1


def test_a_press_answers_the_dice_that_lay_there_at_start_up():
    machine = Machine(auto=True)
    machine.send(Observed(AtRest(pair(3, 5))))
    assert not machine.stored and "repeat" not in machine.press(pair(3, 5))


def test_dice_thrown_one_at_a_time_make_one_roll_and_the_old_days_go_meanwhile():
    half, whole = (
        Reading((die(6, "blue", 400), white)) for white in (die(5, "white", 200), die(2, "white", 700))
    )
    machine = after(pair(3, 5), AtRest(half, lasting=True), AtRest(Reading(half.dice[:1]), lasting=True))
    assert (len(machine.stored), machine.screen.headline, machine.screen.lit) == (1, "One more die", set())
    machine.send(Observed(AtRest(whole)))
    assert [(got["blue"], got["white"]) for got in machine.stored] == [(3, 5), (6, 2)]
    assert after(pair(3, 5), AtRest(half)).press(half)["days"] == DAYS[6, 5]


def test_a_die_that_was_thrown_alone_counts_even_if_it_fell_the_same():
    half, whole = (
        Reading((die(3, "blue", 400), white)) for white in (die(5, "white", 200), die(2, "white", 700))
    )
    tumble = InMotion(Reading((die(1, "blue", 300), half.dice[1])))
    assert len(after(pair(3, 5), tumble, AtRest(half), AtRest(whole)).stored) == 2


@pytest.mark.parametrize("at_first", [Reading(pair(3, 5).dice[:1]), doubted([die(1, x=150)]), EMPTY])
def test_dice_that_lay_partly_or_wholly_under_a_hand_at_start_up_are_no_throw(at_first):
    machine = Machine(auto=True)
    for rest in (AtRest(at_first), AtRest(pair(3, 5), uncovered=True), AtRest(pair(3, 5), lasting=True)):
        machine.send(Observed(rest))
    assert not machine.stored


@pytest.mark.parametrize("event", [Observed(AtRest(EMPTY, lasting=True)), Tick()], ids=["put away", "left"])
def test_the_plan_returns_when_the_other_die_is_never_thrown(event):
    machine = after(pair(3, 5), AtRest(Reading((die(6, "blue", 400), die(5, "white", 200)))))
    machine.send(event, after_s=600)
    assert machine.screen.note == "next week"
