"""The game of any number of dice, and the public function that yields each throw."""

from datetime import UTC, datetime

import pytest

from firmware.core.commands import Hold
from firmware.core.events import Observed
from firmware.core.games.dice import DiceGame, Total
from firmware.devices.displays import lcd
from firmware.devices.displays.leds import pattern
from procedure.days import Day
from tests.firmware.test_machine import EMPTY, Machine
from tests.rig import running
from tests.samples import FIXTURES, die, fixture, hand, picture, store_attempts
from vision.errors import InputError
from vision.results import values_of
from vision.stream.observations import AtRest
from vision.throws import throws_in


def test_any_number_of_dice_give_their_values_and_total(home, bluesday):
    with running(home, mode="dice") as rig:
        answers = [rig.press(scene) for scene in ("one-die", "two-white", "hand-12446")]
        assert [(got["values"], got["total"]) for got in answers] == [
            ([4], 4),
            ([2, 5], 7),
            ([1, 2, 4, 4, 6], 17),
        ]
        assert [day for lit, _ in pattern(rig.screen, list(Day)) for day in lit] == [1, 2, 4, 4, 6]
    with running(home, mode="dice") as rig:
        assert (rig.screen.headline, rig.press("hand-12446")["repeat"]) == ("Total 17", True)
    assert [got["total"] for got in bluesday("history", "--json").json] == [4, 7, 17]
    assert bluesday("read", "--json", fixture("roll-3-5")).json[0]["total"] == 8


def test_it_follows_auto():
    machine = Machine(auto=True, games=[DiceGame()])
    for outcome in (EMPTY, hand("123"), hand("123"), hand("126")):
        machine.send(Observed(AtRest(outcome)))
    assert [got["total"] for got in machine.stored] == [6, 9]


def test_every_value_of_many_dice_reaches_the_lcd():
    screen = Total(dice=hand("123456" * 4).dice).screen()
    rows = [row for page in range(4) for row in lcd.draw(screen, Day.SUNDAY, page)]
    assert rows[0].strip() == "Total 84"
    assert "".join(filter(str.isdigit, "".join(rows[1:]))).startswith("".join(sorted("123456" * 4)))


def test_holding_the_button_goes_through_the_games_of_the_setting(home):
    with running(home, games=("dice", "scorecard")) as rig:
        visited = []
        for _ in range(3):
            rig.device.loop.post(Hold())
            rig.device.loop.wait_until_shown()
            visited.append(rig.device.loop.snapshot.state.game.name)
    assert visited == ["dice", "scorecard", "dice"]


def test_fairness_pools_dice_of_one_colour_and_sets_the_totals_beside_the_expected_ones(home, bluesday):
    for n in range(36):
        dice = die(n % 6 + 1), die(n // 6 + 1), die(6, "red")
        store_attempts(home.history, "dice", [Total(dice=dice)], datetime(2027, 1, 1, tzinfo=UTC))
    (report,) = bluesday("fairness", "--mode", "dice", "--json").json
    assert [(got["colour"], got["counts"], got["flagged"]) for got in report["dice"]] == [
        ("red", [0, 0, 0, 0, 0, 36], True),
        ("white", [12] * 6, False),
    ]
    (totals,) = report["totals"]
    assert (totals["counts"]["13"], totals["expected"]["13"]) == (6, 3.5)
    assert "13      6       3.5" in bluesday("fairness", "--mode", "dice").out


def test_each_throw_of_a_video_or_of_timed_frames_is_yielded_once(reader):
    frames = [(picture(name), n / 10) for n, name in enumerate(["roll-3-5"] * 9 + ["hand-12446"] * 9)]
    for source, values in ((frames, [[3, 5], [1, 2, 4, 4, 6]]), (FIXTURES / "clips/bump.mp4", [[3, 5]])):
        assert [values_of(throw.outcome.dice) for throw in throws_in(source, reader)] == values


def test_a_webcam_that_is_not_there_is_named(reader):
    with pytest.raises(InputError, match="Webcam 99"):
        next(throws_in(99, reader))
