import io
import json
import shutil
import subprocess
import sys

import pytest

from firmware.core.events import MoveMade, SwitchGame
from firmware.core.game import StoredState
from firmware.core.games.match import Match, parse_players
from firmware.core.games.scorecard import ScorecardGame
from firmware.core.games.yahtzee import YahtzeeGame
from firmware.devices.terminal import Terminal
from firmware.errors import InputError
from firmware.panel.routes import create_app
from procedure.scorecard import Box, Card
from procedure.solver import best_play, expected_score
from tests.firmware.test_machine import EMPTY, Machine
from tests.rig import running
from tests.samples import FIXTURES, die, fixture, hand, pair
from vision.results import Reading


def table(*players):
    machine = Machine()
    game = ScorecardGame(match=Match(players=players))
    machine.state = type(machine.state)(games=(game, *machine.state.games))
    return machine


def move(machine, **what):
    machine.send(MoveMade({"seen": machine.state.game.moves, **what}))


def test_with_only_the_button_an_empty_tray_fills_the_advised_box_and_passes_the_turn(home):
    with running(
        home, mode="scorecard", players=("Ann", "Bo"), outputs=[Terminal(said := io.StringIO(), 0)]
    ) as rig:
        got = rig.press("hand-12446")
        assert (got["player"], got["hand"], got["keep"], got["expected"]) == (
            "Ann",
            "A pair",
            [4, 4],
            252.2439,
        )
        assert (rig.lit(), rig.screen.lines[-1]) == (["Thu"], "To fill Ones, empty the tray and press.")
        assert (rig.press("empty")["totals"], rig.screen.headline) == ({"Ann": 1, "Bo": 0}, "Bo to throw")
        assert "Bo to throw: Ones gave Ann 1" in said.getvalue()
        photo = (
            create_app(rig.device, None)
            .test_client()
            .post("/api/photo", data=fixture("hand-12446").read_bytes())
        )
        assert (photo.json["headline"], "tray" in str(photo.json["lines"])) == ("Keep 4 4", False)
        assert rig.press("empty")["reason"] == "no_dice"
        assert (rig.press("hand-66666")["box"], rig.reports[-1]["rolls_left"]) == ("yahtzee", 2)


def test_a_game_survives_a_restart_in_mid_turn_and_the_dice_count_once(home):
    with running(home, mode="scorecard", players=("Ann", "Bo")) as rig:
        for scene in ("hand-66666", "empty", "hand-12446"):
            rig.press(scene)
    with running(home) as rig:
        rig.device.loop.post(SwitchGame())
        assert (rig.press("hand-12446")["repeat"], rig.reports[-1]["player"]) == (True, "Bo")
        assert rig.press("hand-44666")["rolls_left"] == 1
        assert (
            create_app(rig.device, None).test_client().get("/api/state").json["game"]["players"][0]["total"]
            == 50
        )


def test_a_version_1_game_opens_and_other_players_begin_afresh():
    saved = json.loads((FIXTURES / "formats/scorecard-v1.json").read_text())
    for players, totals in {(): [25, 0], ("ann", "BO"): [25, 0], ("Cy",): [0]}.items():
        game = ScorecardGame().restore(StoredState(latest_roll=None, saved=saved, players=players))
        assert [card.total for card in game.match.cards] == totals


@pytest.mark.parametrize("spoil", [("full_house", "full"), ('"version": 1', '"version": 9'), ("{", "")])
def test_a_saved_game_that_cannot_be_used_is_set_aside(home, spoil):
    path = shutil.copy(FIXTURES / "formats/scorecard-v1.json", home.data / "scorecard.json")
    path.write_text(text := path.read_text().replace(*spoil))
    with running(home, mode="scorecard") as rig:
        assert rig.press("hand-12446")["player"] == "Player 1"
    assert (home.data / "scorecard.unreadable-1.json").read_text() == text


def test_an_unfinished_game_is_kept_when_other_players_begin(home):
    shutil.copy(sample := FIXTURES / "formats/scorecard-v1.json", home.data / "scorecard.json")
    with running(home, mode="scorecard", players=("Cy",)) as rig:
        assert rig.press("hand-12446")["player"] == "Cy"
    assert (home.data / "scorecard.unfinished.json").read_bytes() == sample.read_bytes()


def test_the_button_moves_between_a_game_under_way_and_the_days():
    machine = table("Ann")
    machine.press(hand("12446"))
    machine.send(SwitchGame("yahtzee"))
    visited = []
    for _ in range(4):
        machine.send(SwitchGame())
        visited.append(machine.state.game.name)
        machine.press(pair(3, 5))
    assert visited == ["days", "scorecard"] * 2
    assert machine.press(hand("44666"))["rolls_left"] == 1


def test_with_no_game_under_way_the_button_moves_between_days_and_yahtzee(home):
    with running(home) as rig:
        for name in ("yahtzee", "days", "yahtzee"):
            rig.device.loop.post(SwitchGame())
            rig.device.loop.wait_until_shown()
            assert rig.device.loop.snapshot.state.game.name == name


def test_a_fourth_throw_is_refused_but_the_third_can_be_seen_again():
    machine = table("Ann")
    for values in ("12446", "44666", "26666"):
        machine.press(hand(values))
    assert machine.press(hand("66666"))["reason"] == "turn_over"
    assert machine.press(hand("26666"))["repeat"]


def test_undo_correction_and_hidden_advice():
    machine = table("Ann", "Bo")
    machine.press(hand("12346"))
    move(machine, die=4, value=5)
    assert (machine.screen.headline, machine.press(hand("12346"))["values"]) == (
        "Large straight: 40",
        [1, 2, 3, 4, 5],
    )
    assert machine.press(hand("12345"))["repeat"]  # Now it reads them as they were said to be.
    move(machine, box="Chance")
    assert machine.press(Reading((*hand("1234").dice, die(5, x=900))))["repeat"]  # A slide is no first throw.
    assert machine.stored[-1]["points"] == 15
    move(machine, undo=True)
    move(machine, hidden=True)
    assert (machine.screen.headline, machine.screen.lit) == ("Keep or score", set())
    assert "straight: 40" not in str(machine.screen) and "Expected" not in str(machine.screen)
    move(machine, undo=True)
    assert "repeat" not in machine.press(hand("12346"))


@pytest.mark.parametrize(
    ("what", "why"),
    [
        ({"box": "ones", "seen": 0}, "moved on"),
        ({"box": "sevens"}, "sevens"),
        ({"die": 0, "value": 7}, "1 to 6"),
        ({"die": -1, "value": 1}, "no move"),
        ({"players": "A, B, C", "new": False}, "only a new game"),
        ({"players": "A, a", "new": True}, "different names"),
    ],
)
def test_a_move_that_cannot_be_made_says_why(what, why):
    machine = table("Ann", "Bo")
    machine.press(hand("12446"))
    with pytest.raises(InputError, match=why):
        move(machine, **what)
    with pytest.raises(InputError, match="no moves"):
        YahtzeeGame().play_move(what)


def test_the_end_names_the_winner_and_what_choices_cost():
    machine, card, cost = table("Ann", "Bo"), Card(), 0
    for _ in Box:
        machine.press(hand("12446"))  # Ann takes the advised box.
        machine.press(EMPTY)
        machine.press(hand("23456"))  # Bo stands, and fills the boxes from the top.
        cost += best_play(card, (2, 3, 4, 5, 6), 2).expected
        move(machine, box=card.open_boxes[0])
        card = card.fill(card.open_boxes[0], (2, 3, 4, 5, 6))
        cost -= expected_score(card)
    end = machine.stored[-1]
    assert (end["totals"]["Bo"], end["winners"], machine.screen.headline) == (110, ["Bo"], "Bo wins")
    assert end["costs"]["Bo"] == round(cost, 1) > 0
    assert machine.press(hand("11223"))["player"] == "Ann"


def test_following_the_advice_costs_nothing_and_a_bad_keep_does():
    def cost_of(*hands):
        match = Match()
        for values in hands:
            match = match.thrown(tuple(map(int, values)))
        return match.scored(best_play(Card(), match.hands[-1], 0).box).costs()[0]

    assert cost_of("12446", "14446", "44444") < 1e-3
    assert cost_of("12446", "33333") > 1


def test_names_stay_text():
    assert parse_players(" <b>Zoë</b> ,=1+1,\x1b[0m\tx,") == ("<b>Zoë</b>", "=1+1", "[0m x")


@pytest.mark.slow
def test_the_solver_is_loaded_only_if_this_game_is_played():
    code = "import sys, firmware.cli as c; c.main(sys.argv[1:]); print('procedure.solver' in sys.modules)"
    for mode, loaded in (("yahtzee", "False"), ("scorecard", "True")):
        assert (
            subprocess.check_output([sys.executable, "-c", code, "demo", "--mode", mode], text=True).split()[
                -1
            ]
            == loaded
        )


def test_the_command_plays_for_score(bluesday):
    (keep,), (box,) = (
        bluesday("yahtzee", 22333, "--for", "score", "--rolls-left", n, "--json").json for n in (2, 1)
    )
    assert (keep["keep"], keep["expected"], "box" in keep) == ([3, 3, 3], 259.646, False)
    assert (box["keep"], box["box"], box["points"]) == ([2, 2, 3, 3, 3], "full_house", 25)
    (joker,) = bluesday(
        "yahtzee", 44444, "--for", "score", "--filled", "Yahtzee=50, full house=0", "--json"
    ).json
    assert (joker["box"], joker["points"], joker["expected"] > 170) == ("fours", 20, True)
    for filled, why in {
        "fours=10": "fours cannot hold 10",
        "sevens=7": "'sevens'",
        "ones=1,ones=2": "twice",
    }.items():
        assert why in bluesday("yahtzee", 44444, "--for", "score", "--filled", filled).err


def test_the_plain_advice_names_the_hand_and_the_odds_show_their_working(bluesday):
    assert all(words in bluesday("yahtzee", 12345).out for words in ("Large straight", "Chance of a Yahtzee"))
    assert "= 5400/7776 x 15/216 x 1/6" in bluesday("odds", "--explain").out
