"""On the panel, every slip has a way back, and the simulator behaves as the device does."""

import csv
import json
import re
from contextlib import contextmanager

import pytest

from firmware.core.games.match import Match, Turn
from firmware.core.games.scorecard import ScorecardGame
from firmware.storage.saved_games import save_game
from procedure.scorecard import Box
from tests.benchmarks.taught import MAKES, Owner
from tests.device.browser import (
    DESKTOP,
    ON_ITS_SIDE,
    PAGES,
    SMALL_PHONE,
    button,
    dice_in,
    expect,
    go_to,
    holding_the_button,
    in_words,
    name_players,
    state_of,
    throw_and_read,
    type_roll,
    wait_for_redraw,
    wait_until,
)
from tests.device.test_browser_access import SMALL_TARGETS, TOO_WIDE, violations
from tests.samples import DAYS

pytestmark = pytest.mark.slow


def is_accessible(page):
    return (violations(page), page.evaluate(TOO_WIDE), page.evaluate(SMALL_TARGETS)) == ([], [], [])


def why_disabled(page, control):
    expect(control).to_be_disabled()
    control.click(force=True)
    return page.inner_text("#message-text")


@contextmanager
def holding_a_key(page):
    page.focus("#push")
    page.keyboard.down("Space")
    yield
    page.keyboard.up("Space")


@contextmanager
def holding_a_finger(page):
    box, session = page.locator("#push").bounding_box(), page.context.new_cdp_session(page)
    finger = {"x": box["x"] + 30, "y": box["y"] + 20}
    session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    yield
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_the_simulators_button_taps_and_holds_by_mouse_keyboard_and_touch(visit, demo_link):
    page = visit(demo_link, DESKTOP)
    selected = page.locator("#result .choices .primary")
    page.dispatch_event("#push", "click")  # As a screen reader gives it.
    expect(page.locator("#result")).to_contain_text("no dice")
    for holding in (holding_the_button, holding_a_key, holding_a_finger):
        with holding(page):
            expect(selected).to_have_text("Teach my dice")
        assert state_of(page)["mode"] == "days", "the hold on the way to the menu changes no game"
        for label in ("Calibrate", "Panel's address"):
            with holding(page):
                pass
            expect(selected).to_have_text(label)
        with holding(page):
            expect(page.locator("#result .headline")).to_have_text("The panel is at")


@pytest.mark.parametrize("size", [SMALL_PHONE, ON_ITS_SIDE])
def test_the_scorecard_leads_to_the_simulator_whose_display_and_button_fit_together(visit, demo_link, size):
    page = visit(f"{demo_link}scorecard", size)
    button(page, "Open the scorecard").click()
    throw_and_read(page)
    expect(page.locator("#card button")).to_have_count(13)
    button(page, "Simulator").click()
    for text_size in ("100%", "200%"):
        page.evaluate("(size) => (document.documentElement.style.fontSize = size)", text_size)
        for part in ("#oled", "#leds", "#push"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.click("#push")
    expect(page.locator("#result .headline")).to_contain_text("box?")


def test_the_simulated_tray_knows_which_dice_are_kept(visit, demo_link):
    page, other = visit(f"{demo_link}scorecard", DESKTOP), visit(f"{demo_link}scorecard")
    button(page, "Open the scorecard").click()
    first = sorted(throw_and_read(page))
    keepers = page.locator("#result .dice button[aria-pressed]")
    expect(keepers).to_have_count(5)

    def marks(where):
        dice = where.locator("#result .dice button[aria-pressed]")
        return dice.evaluate_all("(dice) => dice.map((die) => die.ariaPressed === 'true')")

    def expect_the_choice(where):
        wait_until(where, lambda: marks(where) == chosen)

    def throw(control):
        with page.expect_response("**/api/throw") as thrown:
            control.click()
        return thrown.value.json()["thrown"]

    advised, chosen = marks(page), [True, True, False, False, False]
    assert advised != chosen
    for place in (place for place in range(5) if advised[place] != chosen[place]):
        keepers.nth(place).click()
    expect_the_choice(other)
    page.reload()
    expect_the_choice(page)
    name_players(page, ["Ann"])
    expect_the_choice(page)
    place = max(enumerate(state_of(page)["last_read"]["dice"]), key=lambda it: it[1]["value"])[0]
    page.request.post(f"{demo_link}api/correct", data={"die": place, "value": 5 + (first[-1] < 6)})
    expect(button(page, "Undo correction")).to_be_visible()
    expect_the_choice(page)

    assert sorted(throw(button(page, "Only throw"))[:2]) == first[:2]
    for words in ("6 dice", "1 throw left"):
        page.get_by_role("switch", name="An extra die").click()
        assert sorted(throw(page.locator("#press"))[:2]) == first[:2]
        expect(page.locator("#result")).to_contain_text(words)

    page.click("#undo-move")
    expect(page.locator("#result")).to_contain_text("2 throws left")
    expect_the_choice(page)
    wait_until(page, lambda: sorted(die["value"] for die in state_of(page)["view"]["dice"]) == first)
    page.click("#push")  # They are the same throw as before, so it asks for a box.
    button(page, "Never mind").click()
    expect(page.locator("#result")).to_contain_text("2 throws left")
    page.click("#undo-move")
    expect(page.locator("#outlines circle")).to_have_count(0)


def test_a_slip_in_teaching_is_put_right_before_any_face_is_used(visit, serve, home):
    rig, numerals = serve(), Owner(3, MAKES["numerals"])
    page = visit(f"{rig.link}setup", SMALL_PHONE)
    headline = page.locator("#result .headline")

    def show(face, *, asked):
        expect(headline).to_have_text(f"Show me {asked}")
        rig.camera.scene = numerals.throw([face, face])[0]
        button(page, "Take this face").click()

    button(page, "Teach my dice").click()
    assert "first face" in why_disabled(page, button(page, "Back"))
    show(4, asked=1)
    for name, asked in (("Skip", 2), ("Back", 3), ("Skip", 2), ("Skip", 3)):
        expect(headline).to_have_text(f"Show me {asked}")
        button(page, name).click()
    show(4, asked=4)
    expect(headline).to_contain_text("Which is right?")
    for name in ("It is the 4", "It is the 1"):
        picture = button(page, name).locator("img")
        wait_until(page, lambda picture=picture: picture.evaluate("(e) => e.naturalWidth"))
        expect(picture).to_be_in_viewport()
    assert is_accessible(page)
    button(page, "It is the 4").click()
    show(1, asked=1)
    expect(headline).to_have_text("Show me 5")
    button(page, "Stop").click()
    button(page, "Show 2 again").click()
    show(2, asked=2)
    expect(page.locator("#result img")).to_have_count(6)
    assert is_accessible(page) and not home.taught.exists()
    button(page, "Use these faces").click()
    expect(page.locator("#result")).to_contain_text("Learnt 6 faces.")
    assert rig.press(numerals.throw([1, 4])[0])["days"] == DAYS[1, 4]

    page.request.post(f"{rig.link}api/teach", data={"on": True})
    show(1, asked=1)
    expect(headline).to_have_text("Show me 2")
    button(page, "Yahtzee").click()
    expect(page.locator("#result")).to_contain_text("Teaching has ended, and nothing was learnt.")
    expect(button(page, "Skip")).to_be_hidden()


def test_teaching_skips_and_goes_back_by_the_button_alone(visit, demo_link):
    page = visit(f"{demo_link}setup", DESKTOP)
    answer = page.locator("#result")
    button(page, "Teach my dice").click()
    expect(answer).to_contain_text("Show me 1")
    for choice, then in (("Skip", "Show me 2"), ("Back", "Show me 1")):
        with holding_the_button(page):
            expect(answer.locator(".lines")).to_contain_text([choice])
        with holding_the_button(page):
            expect(answer.locator(".lines")).to_contain_text([f"Turn each die to its {then[-1]}"])
        expect(answer.locator(".headline")).to_have_text(then)


@pytest.mark.parametrize(
    ("mode", "way_back", "answer"),
    [("days", "Change what you told it", in_words(DAYS[3, 5])), ("dice", "It is a die", "Total 8")],
)
def test_a_thing_that_was_called_no_die_can_be_called_back(visit, serve, home, mode, way_back, answer):
    rig = serve(mode=mode)
    page = visit(rig.link, SMALL_PHONE)
    doubts = rig.press(Owner(3, MAKES["numerals"]).throw([3, 5])[0])["doubts"]
    values = [{"blue": 0, "white": 5}[doubt["colour"]] for doubt in doubts]
    page.request.post(f"{rig.link}api/tell", data={"values": values})
    rig.press()  # The reader now overlooks it.
    wait_for_redraw(page)  # The answer to the telling has the same words.
    expect(page.locator("#result")).to_contain_text("one thing is not a die")
    button(page, way_back).click()
    expect(page.locator("#tell-dice [aria-pressed=true]")).to_have_text("No die")
    button(page.locator("#tell-faces"), "3").click()
    expect(page.locator("#result .headline")).to_have_text(answer)
    assert 0 not in [face["value"] for face in json.loads(home.taught.read_text())["faces"]]


@pytest.mark.parametrize(
    ("mode", "scene"), [("days", "roll-3-5"), ("yahtzee", "hand-12446"), ("scorecard", "hand-12446")]
)
def test_correct_outlasts_an_empty_tray_and_another_game(visit, serve, mode, scene):
    rig = serve(mode=mode)
    page = visit(rig.link)
    assert "no throw" in why_disabled(page, page.locator("#correct"))
    rig.press(scene)
    rig.press("empty")  # At the scorecard, that is a move as well.
    for other in ("dice", mode):
        page.request.post(f"{rig.link}api/mode", data={"mode": other})
    wait_for_redraw(page)  # Correct is enabled from the first press on, so the tap would not wait.
    page.click("#correct")
    drawn = dice_in(page.locator("#tell-dice"))  # The camera's picture would show only the floor.
    assert "".join(sorted(name[-1] for name in drawn)) == "".join(filter(str.isdigit, scene))
    button(page.locator("#tell-faces"), "5" if mode != "days" else "2").click()
    expect(page.locator("#result")).to_contain_text("Only this roll is corrected.")


def test_a_plan_is_corrected_from_weeks_after_a_setting_and_a_move(visit, demo_link):
    page = visit(demo_link)
    blue, white = throw_and_read(page)
    expect(page.locator("#result .chosen")).to_have_count(3)
    run = state_of(page)["run"]
    page.request.post(f"{demo_link}api/settings", data={"calendar.minutes": 30})
    run_on_show = "import('/static/device.js').then(({ state }) => state.run)"
    wait_until(page, lambda: page.evaluate(run_on_show) != run)
    go_to(page, "Weeks")
    page.locator("#weeks .tool:not([data-why])", has_text="Move").click()
    go_to(page, "Play")
    expect(page.locator("#correct")).to_be_enabled()
    button(page, "Yahtzee").click()
    go_to(page, "Weeks")
    page.locator("#weeks .tool:not([data-why])", has_text="Correct").click()
    assert dice_in(page.locator("#roll label:has(:checked)")) == [f"blue {blue}", f"white {white}"]
    for names, said in ((("blue 1", "white 6"), "means start over"), (("blue 2", "white 2"), "")):
        for name in names:
            page.get_by_role("radio", name=name).check()
        button(page, "Correct the plan").click()
        expect(page.locator("#message-text")).to_contain_text(said)
    expect(page.locator(":is(#this-week, #next-week) .chosen .day")).to_have_text(DAYS[2, 2])
    expect(page.locator("#rolls > li")).to_contain_text(["Told"])
    assert (dice_in(page.locator("#rolls")), state_of(page)["mode"]) == (["blue 2", "white 2"], "yahtzee")


def test_every_disabled_button_says_why(visit, demo_link):
    page, reasons = visit(demo_link, DESKTOP), set()
    button(page, "Scorecard").click()
    for name in PAGES:
        go_to(page, name)
        expect(page.locator("#forget-taught" if name == "Set up" else "#correct")).to_be_disabled()
        assert page.locator("button:disabled").count() == 0
        for control in page.locator("[data-why]:visible").element_handles():
            control.focus()
            page.keyboard.press("Enter")
            reasons.add(page.inner_text("#message-text"))
    assert {
        "There is nothing to undo yet.",
        "This week has no days yet.",
        "Nothing has been taught yet.",
    } <= reasons


def test_past_rolls_has_pages_and_the_commands_csv(visit, serve, bluesday):
    rolls = [roll for roll in DAYS if DAYS[roll]][:17]
    for roll in rolls[:-1]:
        bluesday("days", *roll, "--plan", "next")
    page = visit(f"{serve().link}weeks")
    type_roll(page, *rolls[-1], "this")
    expect(page.locator("#rolls > li").first).not_to_contain_text("Replaced")
    wait_until(
        page, lambda: dice_in(page.locator("#rolls"))[:2] == [f"blue {rolls[-1][0]}", f"white {rolls[-1][1]}"]
    )
    assert "latest" in why_disabled(page, button(page, "Newer"))
    seen = []
    for number in (1, 2, 3):
        expect(page.locator("#rolls-page")).to_have_text(f"Page {number}")
        seen += [int(name[-1]) for name in dice_in(page.locator("#rolls"))]
        if number < 3:
            button(page, "Older").click()
    assert seen == [value for roll in reversed(rolls) for value in roll]
    assert "no older" in why_disabled(page, button(page, "Older"))
    button(page, "Newer").click()
    expect(page.locator("#rolls-page")).to_have_text("Page 2")
    with page.expect_download() as download:
        button(page, "Get the CSV").click()
    saved, printed = download.value.path().read_text(), bluesday("history", "--csv").out
    assert (len(rows := list(csv.reader(saved.splitlines()))), rows) == (
        18,
        list(csv.reader(printed.splitlines())),
    )


def test_no_word_under_a_week_is_broken_on_a_small_phone(visit, serve):
    page = visit(f"{serve().link}weeks", SMALL_PHONE)
    expect(page.locator("#rolls")).to_have_text("No rolls yet.")
    expect(page.locator("#roll-pages")).to_be_hidden()
    lines = page.locator("#weeks .tool", has_text="Add to calendar").first.evaluate(
        """(tool) => {
          const range = new Range();
          range.selectNodeContents(tool.lastChild);
          return range.getClientRects().length;
        }"""
    )
    assert lines in (1, 2) and is_accessible(page)


def finished_game(players, hand):
    return Match(players=players, turns=tuple(Turn((hand,), box) for box in Box for _ in players))


def test_a_past_game_opens_to_its_card(visit, serve, home):
    games = finished_game(("Ann", "Bo"), (2, 2, 3, 3, 3)), finished_game(("<b>Cy</b>",), (1, 2, 3, 4, 5))
    home.data.mkdir(parents=True, exist_ok=True)
    save_game(home.data, ScorecardGame(earlier=games))
    page = visit(f"{serve(mode='scorecard').link}scorecard", SMALL_PHONE)
    for number, game in enumerate(games, 1):
        button(page, re.compile(f"^Game {number}")).click()
        expect(page.locator("#past-card .name")).to_have_text(list(game.players))
        points = page.locator("#past-card tr", has_text="Chance").locator("td")
        expect(points).to_have_text([str(card.filled[Box.CHANCE]) for card in game.cards])
        assert is_accessible(page)
        page.keyboard.press("Escape")
