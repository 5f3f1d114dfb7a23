"""A new game is one entry in one list, and an output can do no harm."""

import threading
from dataclasses import dataclass, replace

import pytest

from firmware.core.game import Game
from firmware.core.games import GAMES
from firmware.core.results import Result
from firmware.core.screen import Screen, ScreenKind
from firmware.devices.interfaces import Output
from firmware.panel.routes import create_app
from tests.rig import running
from tests.samples import eventually, fixture


@dataclass(frozen=True, kw_only=True)
class Total(Result):
    total: int

    def _own_json(self):
        return {"total": self.total}

    def _screen(self):
        return Screen(kind=ScreenKind.RESULT, headline=self.summary())

    def summary(self):
        return f"{self.total} in all"


class Adding(Game):
    name, dice_count = "adding", 3

    def opening_screen(self):
        return Screen(kind=ScreenKind.NEW_GAME, headline="Adding")

    def throw(self, reading):
        roll = Total(total=sum(die.value for die in reading.dice), dice=reading.dice)
        return replace(self, latest=roll), roll


class Failing(Output):
    def publish(self, result):
        raise RuntimeError("no luck")


@pytest.fixture(autouse=True)
def toy_game(monkeypatch):
    monkeypatch.setitem(GAMES, Adding.name, Adding)


def test_a_new_game_is_played_stored_and_shown_beside_an_output_that_fails(home, bluesday):
    with running(home, outputs=[Failing()], games=tuple(GAMES)) as rig:
        panel = create_app(rig.device, None).test_client()
        assert panel.get("/api/state").json["modes"] == ["days", "yahtzee", "scorecard", "dice", "adding"]
        panel.post("/api/mode", json={"mode": "Adding"})
        assert rig.press("roll-3-5")["message"] == "I see 2 dice. I need 3."
        assert (rig.press("three-dice")["total"], rig.press()["repeat"]) == (12, True)
        assert (
            panel.post("/api/photo", data=fixture("three-dice").read_bytes()).json["headline"] == "12 in all"
        )
        eventually(lambda: "no luck" in "".join(panel.get("/api/state").json["troubles"]))
    assert [(got["mode"], got["total"]) for got in bluesday("history", "--json").json] == [("adding", 12)]
    assert "12 in all" in bluesday("history").out
    assert bluesday("fairness", "--json").json[0]["rolls"] == 0


@pytest.mark.slow
def test_a_new_game_can_be_named_in_the_settings_and_the_flags(home, bluesday):
    home.settings.write_text('mode = "adding"')
    assert bluesday("doctor", "--json").json[0]["status"] == "ok"
    assert ["total" in got for got in bluesday("demo", "--json", "--mode", "adding", "--seed", 1).json] == [
        True
    ] * 3


def test_an_output_that_stalls_delays_nothing_and_misses_nothing(home):
    freed, heard = threading.Event(), []

    class Stalling(Output):
        def publish(self, result):
            freed.wait()
            heard.append(result.pair())

    with running(home, outputs=[Stalling()]) as rig:
        assert [rig.press(f"roll-{n}-{n}")["blue"] for n in (1, 2, 3)] == [1, 2, 3]
        assert not heard
        freed.set()
        eventually(lambda: heard == [(1, 1), (2, 2), (3, 3)])
