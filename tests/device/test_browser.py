"""The panel's Play page in real headless Chromium."""

import re
import shutil

import pytest

from firmware.core import machine
from firmware.core.screen import ScreenKind
from tests.device.browser import (
    DESKTOP,
    SMALL_PHONE,
    button,
    dice_in,
    expect,
    go_to,
    in_words,
    state_of,
    throw_and_read,
    wait_for_redraw,
    wait_until,
)
from tests.samples import DAYS, fixture, picture

# On every frame, notes where each control is that lasts from one answer to the next.
WATCH_CONTROLS = """() => {
  const lasting = "nav a, #games button, #dock button, #tray, #answer, #open-players, #card-scroller";
  const controls = [...document.querySelectorAll(lasting)].filter((e) => e.checkVisibility());
  window.layouts = new Set();
  const note = () => {
    layouts.add(JSON.stringify(controls.map((e) => e.getBoundingClientRect())));
    requestAnimationFrame(note);
  };
  note();
}"""


@pytest.mark.slow
def test_one_tap_gives_a_newcomer_an_answer_on_a_small_phone(visit, demo_link):
    page = visit(demo_link, SMALL_PHONE)
    expect(page.locator("#result")).to_contain_text("reads real dice")
    days = DAYS[tuple(throw_and_read(page))]
    expect(page.locator("#result .headline")).to_have_text(in_words(days))
    expect(page.locator("#announcer")).to_contain_text(in_words(days))
    dates = [str(int(when[-2:])) for when in state_of(page)["dates"]]
    expect(page.locator("#result .chosen .date")).to_have_text(dates)
    expect(page.locator("#outlines circle")).to_have_count(2)
    for part in ("#tray", "#result", "#result .strip", "#press", "nav"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator("main").evaluate("(e) => [e.scrollWidth, e.scrollHeight - e.clientHeight]") == [
        320,
        0,
    ]

    expect(page.get_by_text("An extra die")).to_be_hidden()
    button(page, "Simulator").click()
    expect(page.locator("#leds .lit")).to_have_text(days)
    expect(page.get_by_role("listitem", name=re.compile(", lit$"))).to_have_text(days)
    go_to(page, "Weeks")
    for part in ("#rolls", ":is(#this-week, #next-week)"):
        expect(page.locator(f"{part} .chosen .date")).to_have_text(dates)
    fetched = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert fetched and all(url.startswith(demo_link) for url in fetched)


@pytest.mark.slow
def test_each_trouble_is_a_switch_and_none_follows_into_another_game(visit, demo_link):
    page, other = visit(demo_link, SMALL_PHONE), visit(demo_link, DESKTOP)
    for _ in range(2):
        days = DAYS[tuple(throw_and_read(page))]
        expect(page.locator("#result .headline")).to_have_text(in_words(days))
    troubles = {"An extra die": "3 dice", "Two white dice": "white", "Dim light": "dark"}
    for trouble, advice in troubles.items():
        for on, words in ((True, advice), (False, in_words(days))):  # The dice stay as they lie.
            other.get_by_role("switch", name=trouble).click()
            expect(page.locator("#trouble").get_by_text(trouble)).to_be_checked(checked=on)
            button(other, "Its button").click()
            expect(page.locator("#result")).to_contain_text(words)
            expect(page.locator("#result")).to_be_in_viewport(ratio=0.95)
    button(other, "Only throw").click()
    button(page, "Read them").click()
    expect(page.locator("#result .die")).to_have_count(2)
    other.get_by_role("switch", name="Dim light").click()
    expect(other.locator("#trouble [aria-checked=true]")).to_have_count(1)
    button(page, "Yahtzee").click()
    expect(other.locator("#trouble [aria-checked=true]")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "address", "roll"), [("days", "", "roll-3-5"), ("scorecard", "scorecard", "hand-44666")]
)
def test_no_control_moves_through_answers_refusals_and_errors(visit, serve, mode, address, roll):
    rig = serve(mode=mode)
    page = visit(rig.link + address, SMALL_PHONE)
    page.evaluate(WATCH_CONTROLS)
    for scene, look in ((roll, "result"), ("three-dice", "refusal")):
        rig.camera.scene = picture(scene)
        page.click("#press")
        expect(page.locator("#result")).to_have_attribute("data-look", look)
    page.route("**/api/*", lambda route: route.abort())
    page.click("#press")
    expect(page.locator("#message")).to_contain_text("did not answer")
    expect(page.locator("#lost")).to_contain_text("Connection lost")
    assert page.evaluate("new Promise(requestAnimationFrame).then(() => layouts.size)") == 1


@pytest.mark.slow
def test_an_answer_goes_when_the_dice_move_and_a_refusal_stays_until_they_do(visit, serve, monkeypatch):
    rig = serve()
    page = visit(rig.link)
    headline = page.locator("#result .headline")
    rig.press("roll-3-5")
    expect(headline).to_have_text(in_words(DAYS[3, 5]))
    rig.camera.scene = picture("three-dice")
    expect(headline).to_have_text("The dice have moved")
    assert dice_in(page.locator("#play")) == []

    monkeypatch.setitem(machine.SHOWN_FOR_S, ScreenKind.REFUSAL, 3600)
    page.click("#press")
    expect(headline).to_have_text("No reading")
    monkeypatch.setitem(machine.SHOWN_FOR_S, ScreenKind.REFUSAL, 0)
    rig.shows("earlier")
    wait_for_redraw(page)
    assert (headline.inner_text(), "3 dice" in page.locator("#result").inner_text()) == ("No reading", True)
    rig.camera.scene = picture("roll-2-2")
    expect(headline).to_have_text("The dice have moved")


@pytest.mark.slow
def test_a_turn_of_yahtzee_in_the_demo_has_one_row_of_dice_and_a_tap_for_each_throw(visit, demo_link):
    page = visit(demo_link, SMALL_PHONE)
    button(page, "Yahtzee").click()
    expect(page.locator("#result .headline")).to_have_text("Yahtzee")
    values = throw_and_read(page)
    for left in ("2 throws left", "1 throw left"):
        expect(page.locator("#result")).to_contain_text(left)
        assert [int(name[-1]) for name in dice_in(page.locator("#play"))] == sorted(values)
        kept = [int(name[-1]) for name in dice_in(page.locator("#result [aria-pressed=true]"))]
        assert kept == [die["value"] for die in state_of(page)["dice"] if die["kept"]] != []
        values = throw_and_read(page)
        assert values[: len(kept)] == kept


@pytest.mark.slow
def test_only_the_latest_photo_is_answered_under_its_name(visit, serve, tmp_path):
    page, held = visit(serve().link), []
    page.route("**/api/photo*", lambda route: held.append(route))
    with page.expect_file_chooser() as chooser:
        button(page, "Photo").click()
    chooser.value.set_files(fixture("roll-1-1"))
    wait_until(page, lambda: held)
    page.set_input_files("#photo", shutil.copy(fixture("roll-3-5"), tmp_path / "<img src=x>.jpg"))
    held[0].continue_()
    wait_until(page, lambda: len(held) == 2)
    expect(page.locator("#photo-result .headline")).to_have_text("Reading...")
    held[1].continue_()
    expect(page.locator("#photo-result .headline")).to_have_text(in_words(DAYS[3, 5]))
    expect(page.locator("#photo-name")).to_have_text("<img src=x>.jpg")


@pytest.mark.slow
def test_a_misread_die_is_corrected_in_the_game_of_any_dice(visit, serve):
    rig = serve()
    page = visit(rig.link)
    page.get_by_role("button", name="Dice", exact=True).click()
    expect(page.locator("#result .headline")).to_have_text("Just dice")
    rig.press("roll-3-5")
    button(page, "Correct blue 3").click()
    button(page.locator("#tell-faces"), "2").click()
    expect(page.locator("#result .headline")).to_have_text("Total 7")
    go_to(page, "Weeks")
    expect(page.locator("#rolls > li").first).to_contain_text(re.compile("Told.*Total 7"))
