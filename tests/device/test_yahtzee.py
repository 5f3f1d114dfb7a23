import pytest

from firmware.core.screen import ScreenKind
from tests.rig import running
from tests.samples import eventually


@pytest.fixture
def rig(home):
    with running(home, mode="yahtzee", auto=True) as device:
        yield device


@pytest.mark.parametrize("throws", [["66666"], ["44666", "66666"], ["12446", "66662", "66666"]])
def test_a_yahtzee_on_any_throw_is_celebrated_and_ends_the_turn(rig, throws):
    answers = [rig.press(f"hand-{values}") for values in throws]
    assert [answer["rolls_left"] for answer in answers] == [2, 1, 0][: len(throws)]
    assert (answers[-1]["chance"], rig.screen.kind) == ("1", ScreenKind.CELEBRATION)
    assert rig.press("hand-12446")["rolls_left"] == 2


def test_the_leds_follow_a_change_of_face_and_mark_the_last_throw(rig):
    assert (rig.press("hand-12446")["keep"], rig.lit()) == ([4, 4], ["Thu"])
    assert (rig.press("hand-44666")["keep"], rig.lit()) == ([6, 6, 6], ["Sun", "Sat"])
    assert (rig.press("hand-66662")["chance"], rig.lit()) == ("0", ["Sun"])
    assert rig.press("hand-44255")["rolls_left"] == 2


def test_a_missing_die_a_refusal_and_unmoved_dice_use_up_no_throw(rig):
    rig.press("hand-12446")
    assert "put any kept dice back" in rig.press("hand-6661")["message"]
    assert rig.press("dark")["status"] == "refused"
    assert rig.press("hand-12446")["repeat"]
    answer = rig.press("hand-44255")
    assert (answer["rolls_left"], answer["keep"], answer["chance"]) == (1, [4, 4], "1/216")


def test_a_press_on_an_empty_tray_ends_the_turn(rig):
    rig.press("hand-12446")
    assert rig.press("empty")["status"] == "turn_ended"
    assert rig.press("hand-44666")["rolls_left"] == 2


def test_holding_the_button_switches_games_and_reads_nothing(rig):
    rig.button.drive_low()
    eventually(lambda: (rig.screen.headline, rig.lit()) == ("Scorecard", ["Mon", "Tue", "Wed", "Thu", "Fri"]))
    rig.button.drive_high()
    assert rig.device.loop.wait_until_shown() and not rig.reports
