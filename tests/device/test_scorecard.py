import io
import json
import shutil
import subprocess
import sys

import pytest

from firmware.core.commands import CorrectDie, Hold, MakeMove, Press, SwitchGame
from firmware.core.games.days import DaysGame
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
from tests.samples import FIXTURES, die, eventually, fixture, hand, pair
from vision.results import Reading


def table(*players):
    return Machine(games=[ScorecardGame(match=Match(players=players)), DaysGame(), YahtzeeGame()])


def move(machine, **what):
    machine.send(MakeMove({"seen": machine.state.game.revision, **what}))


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


@pytest.mark.slow
def test_a_game_survives_a_restart_in_mid_turn_and_the_dice_count_once(home):
    with running(home, mode="scorecard", players=("Ann", "Bo")) as rig:
        for scene in ("hand-66666", "empty", "hand-12446"):
            rig.press(scene)
    with running(home) as rig:
        rig.device.loop.post(SwitchGame("scorecard"))
        assert (rig.press("hand-12446")["repeat"], rig.reports[-1]["player"]) == (True, "Bo")
        assert rig.press("hand-44666")["rolls_left"] == 1
        assert (
            create_app(rig.device, None).test_client().get("/api/state").json["game"]["players"][0]["total"]
            == 50
        )


def test_a_version_1_game_opens_and_other_players_begin_afresh():
    saved = json.loads((FIXTURES / "formats/scorecard-v1.json").read_text())
    for players, totals in {(): [25, 0], ("ann", "BO"): [25, 0], ("Cy",): [0]}.items():
        game = ScorecardGame().restore(saved).invite(players)
        assert [card.total for card in game.match.cards] == totals


@pytest.mark.parametrize(
    "spoil",
    [
        ("full_house", "full"),
        ('"version": 1', '"version": 9'),
        ("{", ""),
        ('"invited": [', '"invited": [7, '),
        ("[[2,", "[[2.0,"),
    ],
)
def test_a_saved_game_that_cannot_be_used_is_set_aside(home, spoil):
    path = shutil.copy(FIXTURES / "formats/scorecard-v1.json", home.data / "scorecard.json")
    path.write_text(text := path.read_text().replace(*spoil))
    with running(home, mode="scorecard") as rig:
        assert rig.press("hand-12446")["player"] == "Player 1"
    assert (home.data / "scorecard.unreadable-1.json").read_text() == text


def test_unfinished_games_outlast_two_changes_of_players(home):
    shutil.copy(FIXTURES / "formats/scorecard-v1.json", home.data / "scorecard.json")
    for name, scene in (("Cy", "hand-12446"), ("Di", "hand-44666")):
        with running(home, mode="scorecard", players=(name,)) as rig:
            assert rig.press(scene)["player"] == name
    with running(home, mode="scorecard") as rig:
        panel = create_app(rig.device, None).test_client()
        for _ in range(4):  # Di's throw and game, then Cy's.
            panel.post("/api/move", json={"undo": True, "seen": panel.get("/api/state").json["game"]["seen"]})
        assert [card["total"] for card in panel.get("/api/state").json["game"]["players"]] == [25, 0]


def test_a_version_2_game_opens_with_its_earlier_games():
    saved = json.loads((FIXTURES / "formats/scorecard-v2.json").read_text())
    game = ScorecardGame().restore(saved)
    assert [match.players for match in (*game.earlier, game.match)] == [("Ann", "Bo"), ("Cy",)]


@pytest.mark.parametrize("when", ["there is room", "it stops"])
def test_a_game_that_could_not_be_saved_is_saved_later(home, monkeypatch, when):
    monkeypatch.setattr("firmware.runtime.loop.CHORES_EVERY_S", 0 if when == "there is room" else 1e9)
    with running(home, mode="scorecard") as rig:
        (path := home.data / "scorecard.json").mkdir()
        rig.press("hand-12446")
        assert "Not saved" in rig.screen.warning
        path.rmdir()
        eventually(lambda: when == "it stops" or not rig.screen.warning)
    assert json.loads(path.read_text())["hands"] == [[1, 2, 4, 4, 6]]


def test_a_game_goes_on_after_a_visit_to_the_days():
    machine = table("Ann")
    machine.press(hand("12446"))
    machine.send(Hold())
    machine.press(pair(3, 5))
    machine.send(SwitchGame("scorecard"))
    assert machine.press(hand("44666"))["rolls_left"] == 1


def test_dice_that_never_moved_cost_no_throw_after_an_undo_or_another_game():
    machine = table("Ann", "Bo")
    machine.send(SwitchGame("yahtzee"))
    machine.press(hand("12446"))
    machine.send(SwitchGame("scorecard"))
    assert [machine.press(hand("12446"))["reason"] for _ in range(2)] == ["not_thrown"] * 2
    machine.press(hand("44666"))
    move(machine, box="sixes")
    machine.press(hand("11223"))
    move(machine, undo=True)
    assert (machine.press(hand("11223"))["repeat"], machine.state.game.match.hands) == (True, ())


def test_a_hand_that_is_put_back_after_an_undo_costs_no_throw_until_a_die_is_thrown_again():
    machine = table("Ann", "Bo")
    for values in ("12446", "44666"):
        machine.press(hand(values))
    move(machine, box="sixes")
    machine.press(hand("11223"))
    for undos, values, throws_left in ((2, "44666", 1), (1, "12446", 2)):
        for _ in range(undos):
            move(machine, undo=True)
        answer = machine.press(hand(values))
        assert (answer["repeat"], answer["rolls_left"]) == (True, throws_left)
    assert machine.press(Reading((*hand("1244").dice, die(6, x=900))))["rolls_left"] == 1


def test_a_box_cannot_be_tapped_during_a_read():
    machine = table("Ann")
    machine.press(hand("12446"))
    machine.send(Press())
    with pytest.raises(InputError, match="being read"):
        move(machine, box="chance")


def test_a_jokers_bonus_is_announced():
    machine = table("Ann")
    assert "bonus" not in machine.press(hand("66666"))
    move(machine, box="yahtzee")
    assert (machine.press(hand("44444"))["bonus"], "100 bonus" in str(machine.screen.lines)) == (100, True)


def test_a_fourth_throw_is_refused_but_the_third_can_be_seen_again():
    machine = table("Ann")
    for values in ("12446", "44666", "26666"):
        machine.press(hand(values))
    assert machine.press(hand("66666"))["reason"] == "turn_over"
    assert machine.press(hand("26666"))["repeat"]


def test_undo_correction_and_hidden_advice():
    machine = table("Ann", "Bo")
    machine.press(hand("12346"))
    machine.send(CorrectDie(4, 5))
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
    assert machine.state.game.match.hands == ((1, 2, 3, 4, 6),)
    move(machine, undo=True)
    assert machine.press(Reading((*hand("1234").dice, die(6, x=900))))["reason"] == "not_thrown"
    assert machine.press(hand("12366"))["rolls_left"] == 2


@pytest.mark.parametrize(
    ("what", "why"),
    [
        ({"box": "ones", "seen": 0}, "moved on"),
        ({"box": "sevens"}, "sevens"),
        ({"jump": True}, "no move"),
        ({"players": "Bo, Ann", "new": False}, "another order"),
        ({"players": "A" * 21, "new": True}, "at most 20 letters"),
        ({"players": "a,b,c,d,e,f,g", "new": True}, "that is 7"),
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
    assert machine.state.game.to_panel()["past"][0]["winners"] == ("Bo",)
    for _ in range(2):
        move(machine, undo=True)
    assert machine.screen.headline == "Bo wins"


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
    persian, family = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627", "\U0001f469\u200d\U0001f467"
    assert parse_players(f"{persian}\uff0c{family},\u200d") == (persian, family)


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
