from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.core.commands import Hold, Press, SwitchGame
from firmware.core.events import (
    CameraFailed,
    CameraRecovered,
    DiceRead,
    Now,
    Observed,
    Publish,
    ReadDice,
    SavingChanged,
    Tick,
)
from firmware.core.machine import step, view
from firmware.core.screen import Screen, ScreenKind
from firmware.devices.displays.leds import pattern
from procedure.days import Day
from tests.samples import DAYS, NOON, die, hand, new_state, pair
from vision.results import Reading, Reason, Refusal
from vision.stream.observations import AtRest

EMPTY, UNCLEAR = Refusal(Reason.NO_DICE, "none"), Refusal(Reason.UNCLEAR, "unsure")


def results_in(effects):
    return [effect.result for effect in effects if isinstance(effect, Publish)]


class Machine:
    def __init__(self, auto=False, games=()):
        self.state, self.now_s, self.stored, self.time = new_state(*games, auto=auto), 0, [], NOON

    def send(self, event, after_s=0):
        self.now_s += after_s
        self.state, effects = step(self.state, event, Now(self.now_s, self.time))
        self.stored += [result.to_json() for result in results_in(effects) if not result.repeat]
        return list(effects)

    def press(self, outcome):
        read = self.send(Press())[0]
        return results_in(self.send(DiceRead(read.attempt, outcome)))[0].to_json()

    @property
    def screen(self):
        return view(self.state)


def test_a_press_puts_the_old_days_out_at_once():
    machine = Machine()
    machine.press(pair(3, 5))
    assert machine.send(Press()) == [ReadDice(2, 0)]
    assert (machine.screen.kind, machine.screen.lit) == (ScreenKind.READING, set())


def test_days_show_for_some_minutes_and_then_as_the_plan_to_which_other_screens_give_way():
    machine = Machine()
    machine.press(pair(3, 5))
    days = machine.screen.lit
    machine.send(Tick(), after_s=120)
    assert machine.screen.kind is ScreenKind.RESULT
    machine.send(Tick(), after_s=300)
    assert (machine.screen.kind, machine.screen.note) == (ScreenKind.EARLIER, "next week")
    for outcome, look in ((UNCLEAR, ScreenKind.REFUSAL), (pair(1, 6), ScreenKind.START_OVER)):
        machine.press(outcome)
        assert machine.screen.kind is look
        machine.send(Tick(), after_s=60)
        assert (machine.screen.kind, machine.screen.lit) == (ScreenKind.EARLIER, days)


def test_unmoved_dice_are_the_same_throw_but_the_same_values_elsewhere_are_new():
    machine = Machine()
    machine.press(pair(3, 5))
    assert machine.press(pair(3, 5, x=103))["repeat"]
    assert "repeat" not in machine.press(pair(3, 5, x=300, apart=200))
    assert len(machine.stored) == 2


def test_other_colours_in_the_same_places_are_no_repeat():
    machine = Machine()
    machine.press(pair(3, 5))
    assert machine.press(hand("35"))["reason"] == "colours"
    assert machine.press(Reading((die(3, "white", 100), die(5, "blue", 200))))["days"] == DAYS[5, 3]


def test_a_result_that_comes_late_is_dropped():
    machine = Machine()
    machine.send(Press())
    machine.send(Tick(), after_s=60)
    assert machine.screen.kind is ScreenKind.FAULT
    machine.send(CameraRecovered())
    machine.send(Press())
    assert machine.send(DiceRead(1, pair(3, 5))) == []
    assert machine.screen.kind is ScreenKind.READING


def test_a_warning_shows_with_every_answer_until_all_is_saved():
    machine = Machine()
    machine.press(pair(3, 5))
    machine.send(SavingChanged("disk full"))
    machine.press(UNCLEAR)
    machine.press(pair(3, 5))
    assert machine.screen.warning == "disk full"
    machine.send(Hold())
    machine.press(hand("12446"))
    machine.send(Hold())
    machine.press(pair(1, 6))
    machine.send(Tick(), after_s=60)
    assert (machine.screen.kind, machine.screen.warning) == (ScreenKind.EARLIER, "disk full")
    machine.send(SavingChanged(None))
    assert machine.screen.warning is None


def test_a_press_is_one_step_for_its_result():
    machine = Machine()
    machine.send(Press())
    effects = machine.send(DiceRead(1, pair(3, 5)))
    assert [type(it).__name__ for it in effects] == ["AddAttempt", "ChangePlans", "Publish"]
    assert (effects[0].id, machine.screen.dates) == (effects[1].change.id, machine.state.plans.latest.dates)


def test_auto_applies_to_days_alone():
    machine = Machine(auto=True)
    machine.send(Observed(AtRest(EMPTY)))
    assert machine.send(Observed(AtRest(pair(3, 5))))[-1].result.to_json()["days"] == DAYS[3, 5]
    machine.send(Hold())
    assert machine.send(Observed(AtRest(hand("12446")))) == []


def test_a_yahtzee_tie_stays_with_the_face_already_kept():
    machine = Machine()
    machine.send(SwitchGame("yahtzee"))
    machine.press(hand("22135"))
    assert machine.press(hand("22551"))["keep"] == [2, 2]


def test_at_yahtzee_one_die_that_falls_the_same_again_is_a_throw_but_a_bump_is_not():
    machine = Machine()
    machine.send(SwitchGame("yahtzee"))
    machine.press(hand("44446"))
    assert machine.press(hand("44446", x=140))["repeat"]
    assert machine.press(Reading((*hand("4444", x=140).dice, die(6, x=800))))["rolls_left"] == 1


def test_every_look_has_its_own_led_pattern_and_only_a_result_is_steady():
    lit = frozenset({Day.TUESDAY, Day.THURSDAY, Day.FRIDAY})
    patterns = {look: pattern(Screen(kind=look, headline="", lit=lit), list(Day)) for look in ScreenKind}
    assert [look for look, beats in patterns.items() if len(beats) == 1] == [ScreenKind.RESULT]
    assert all(a != b for a, b in combinations(patterns.values(), 2))
    outcomes = (
        ScreenKind.READING,
        ScreenKind.RESULT,
        ScreenKind.START_OVER,
        ScreenKind.REFUSAL,
        ScreenKind.FAULT,
    )
    shapes = [frozenset(lit for lit, _ in patterns[look]) for look in outcomes]
    assert len(set(shapes)) == len(outcomes)
    assert (
        pattern(Screen(kind=ScreenKind.RESULT, headline="", lit=lit, warning="!"), list(Day))
        != patterns[ScreenKind.RESULT]
    )


faces, places = st.integers(1, 6), st.sampled_from([100, 700])
outcomes = st.one_of(
    st.builds(pair, faces, faces, places),
    st.builds(hand, st.lists(faces, min_size=4, max_size=6), places),
    st.sampled_from([EMPTY, UNCLEAR]),
)
moves = st.one_of(
    st.sampled_from(
        [
            Press(),
            Press(),
            Hold(),
            SwitchGame("days"),
            Tick(),
            CameraFailed("gone"),
            CameraRecovered(),
        ]
    ),
    st.tuples(st.sampled_from([0, 0, 0, 1, None]), outcomes),
)


@settings(max_examples=300)
@given(st.booleans(), st.lists(st.tuples(moves, st.sampled_from([0, 1, 30])), max_size=40))
def test_whatever_happens_only_fresh_dice_give_a_new_answer(auto, script):
    machine = Machine(auto)
    for move, pause_s in script:
        before, shown = machine.state, machine.screen
        if isinstance(move, tuple):
            late, outcome = move
            move = (
                Observed(AtRest(outcome, lasting=True))
                if late is None
                else DiceRead(before.attempt - late, outcome)
            )
        effects = machine.send(move, pause_s)
        reports = [result.to_json() for result in results_in(effects)]
        answers = (ScreenKind.RESULT, ScreenKind.CELEBRATION, ScreenKind.START_OVER)
        if machine.screen.kind in answers and machine.screen != shown:
            assert isinstance(move, DiceRead | Observed)
            assert (
                before.watching
                if late is None
                else (before.waits_for_camera and move.attempt == before.attempt)
            )
            assert sorted(d.value for d in machine.screen.dice) == sorted(d.value for d in outcome.dice)
            assert reports[0].get("repeat") or machine.stored[-1] == reports[0]
        assert len(reports) <= 1
        assert not (machine.state.fault and machine.screen.kind in answers)
        assert all(game.latest.rolls_left > 0 for game in machine.state.games if game.in_mid_turn)
        assert sorted(game.name for game in machine.state.games) == ["days", "yahtzee"]
