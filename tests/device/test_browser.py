"""The panel in real headless Chromium, against `bluesday demo --panel`."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from icalendar import Calendar

from procedure.days import Day
from procedure.scorecard import Card
from procedure.solver import best_box
from tests.samples import DAYS, fixture

CHROMIUM = os.environ.get("BLUESDAY_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def demo(*flags):
    command = [sys.executable, "-m", "firmware", "demo", "--panel", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as device:
        try:
            yield device, next(found[0] for line in device.stdout if (found := re.search(r"http\S+", line)))
        finally:
            device.terminate()


@contextmanager
def demo_in_browser(seed=1):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with demo("--port", 0, "--seed", seed) as (device, link), sync_playwright() as driver:
        yield device, driver.chromium.launch(executable_path=CHROMIUM, args=QUIET), link


@pytest.fixture
def panel(need):
    need(CHROMIUM and importlib.util.find_spec("playwright"), "needs Chromium on PATH, and the dev extra")
    with demo_in_browser() as opened:
        yield opened


def expect(thing):
    from playwright.sync_api import expect

    return expect(thing)


def visit(panel, width=1200, height=700):
    _, browser, link = panel
    page = browser.new_page(viewport={"width": width, "height": height})
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.goto(link)
    expect(page.get_by_text("Simulated", exact=True)).to_be_visible()
    return page


def throw_and_read(page):
    """Read is tapped without waiting for the throw. Gives the values thrown."""
    with page.expect_response("**/api/throw") as thrown:
        page.evaluate("['throw', 'press'].forEach((id) => document.getElementById(id).click())")
    return thrown.value.json()["thrown"]


def in_words(days):
    return ", ".join(day.full for day in Day if day.short in days) or "Start over"


SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("body *")]
  .filter((e) => e.checkVisibility() && !e.closest(".unseen"))
  .filter((e) => [...e.childNodes].some((n) => n.data?.trim()))
  .map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))"""
TOPS_IN_TAB_ORDER = """[...document.querySelectorAll("main :is(button, input, summary, a)")]
  .filter((e) => e.checkVisibility()).map((e) => e.closest(".card").getBoundingClientRect().top)"""


def test_a_whole_visit_on_a_small_phone(panel, tmp_path):
    page, other, requests = visit(panel, 320, 568), visit(panel), []
    page.on("request", lambda request: requests.append(request.url))
    for _ in range(2):
        days = DAYS[tuple(throw_and_read(page))]
        expect(page.locator("#result .headline")).to_have_text(in_words(days))
    expect(page.locator("#announcer")).to_contain_text(in_words(days))
    expect(page.locator("#leds .lit")).to_have_text(days)
    expect(page.get_by_role("listitem", name=re.compile(", lit$"))).to_have_text(days)
    expect(page.locator("#outlines rect")).to_have_count(2)
    expect(page.locator("#rolls")).to_contain_text(page.locator("#plan-dates").inner_text())
    for part in ("#view", "#result", "#throw"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(SMALLEST_TEXT) >= 11.9
    assert (tops := page.evaluate(TOPS_IN_TAB_ORDER)) == sorted(tops)

    page.get_by_label("Title of the events").fill("Run, <b>fast</b>")
    for trouble, advice in {
        "An extra die": "3 dice",
        "Two white dice": "look white",
        "Dim light": "dark",
    }.items():
        for words in (advice, in_words(days)):  # Each is a switch, and the dice stay as they lie.
            before = other.get_by_label(trouble).is_checked()
            other.get_by_text(trouble).click()
            expect(page.get_by_label(trouble)).to_be_checked(checked=not before)
            page.click("#press")
            expect(page.locator("#result")).to_contain_text(words)
            expect(page.locator("#result")).to_be_in_viewport(ratio=0.95)
    with page.expect_download() as download:
        page.get_by_role("button", name="Add to calendar").click()
    events = Calendar.from_ical(download.value.path().read_bytes()).walk("VEVENT")
    assert [(e["dtstart"].dt.strftime("%a"), e["summary"]) for e in events] == [
        (d, "Run, <b>fast</b>") for d in days
    ]
    page.get_by_text("This week").click()
    expect(other.get_by_label("This week")).to_be_checked()
    page.get_by_role("button", name="Take back").click()
    expect(other.locator("#rolls s")).to_have_count(1)
    assert not page.problems
    assert all(url.removeprefix("blob:").startswith(panel[2]) for url in requests)


@pytest.mark.slow
def test_only_the_latest_photo_is_answered_under_its_name(panel, tmp_path):
    page, held = visit(panel), []
    page.route("**/api/photo*", lambda route: held.append(route))
    page.set_input_files("#photo", fixture("roll-1-1"))
    while not held:
        page.wait_for_timeout(20)
    page.set_input_files("#photo", shutil.copy(fixture("roll-3-5"), tmp_path / "<img src=x>.jpg"))
    held[0].continue_()
    while len(held) < 2:
        page.wait_for_timeout(20)
    expect(page.locator("#photo-result .headline")).to_have_text("Reading...")
    held[1].continue_()
    expect(page.locator("#photo-result .headline")).to_have_text(in_words(DAYS[3, 5]))
    expect(page.locator("#photo-name")).to_have_text("<img src=x>.jpg")


@pytest.mark.slow
def test_a_tray_area_is_a_draft_until_it_is_saved(panel):
    page = visit(panel)
    saved, draft = page.locator("#outlines path:not(.draft)"), page.locator("#outlines .draft")
    expect(saved).to_have_count(1)
    for button, area in (("Cancel", "M0 0H640V480H0Z$"), ("Save area", "M160 120H480V360")):
        page.get_by_role("button", name="Set tray area").click()
        page.get_by_label("Right").fill("5")
        page.get_by_role("button", name="Save area").click()
        expect(page.locator("#area-error")).to_contain_text("10%")
        page.locator("#view").scroll_into_view_if_needed()
        box = page.locator("#view").bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + box["height"] * 0.25)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.75, box["y"] + box["height"] * 0.75)
        page.mouse.up()
        expect(page.locator("#area-error")).to_be_empty()
        expect(draft).to_have_attribute("d", re.compile("M160 120"))
        expect(saved).to_have_attribute("d", re.compile("M0 0H640V480H0Z$"))
        page.get_by_role("button", name=button).click()
        expect(draft).to_have_count(0)
        expect(saved).to_have_attribute("d", re.compile(area))


@pytest.mark.slow
def test_with_the_connection_cut_the_page_says_nothing_that_is_not_so(panel):
    device, _, link = panel
    page = visit(panel)
    page.route("**/api/history", lambda route: route.abort(), times=2)
    throw_and_read(page)
    expect(page.locator("#rolls strong")).to_have_count(1)
    expect(page.locator("#history-error")).to_be_empty()

    device.terminate()
    device.wait()
    expect(page.locator("#lost")).to_contain_text("Connection lost")
    page.get_by_text("Yahtzee", exact=True).click()
    page.click("#press")
    page.set_input_files("#photo", fixture("roll-3-5"))
    errors = [page.locator(f"#{part}-error") for part in ("mode", "play", "photo")]
    for error in errors:
        expect(error).to_contain_text("did not answer")
    expect(page.get_by_role("radio", name="Days")).to_be_checked()
    expect(page.locator("#rolls strong")).to_have_count(1)

    with demo("--port", urlsplit(link).port):
        for error in (*errors, page.locator("#lost")):
            expect(error).to_be_empty()
        expect(page.get_by_role("radio", name="Days")).to_be_checked()
        expect(page.locator("#rolls")).to_have_text("No rolls yet.")
    assert not page.problems


@pytest.mark.slow
def test_two_players_play_a_whole_game(panel):
    page, names = visit(panel), ["Ann", "<i>Bo</i>"]
    page.get_by_text("Scorecard", exact=True).click()
    page.get_by_text("Players, and a new game").click()
    page.get_by_label("Up to six names").fill(", ".join(names))
    page.get_by_role("button", name="Save names").click()
    expect(page.locator("#card th[scope=col]")).to_have_text(names)
    cards = [Card(), Card()]

    def thrown(seat, left):
        values = throw_and_read(page)
        expect(page.locator("#result")).to_contain_text(re.compile(f"{names[seat]}:.*{left} throws? left"))
        return values

    for turn in range(26):
        values = thrown(seat := turn % 2, 2)
        if turn == 0:  # She keeps two, visits the days, and throws again.
            for place in (0, 1):
                page.locator("#keeping label").nth(place).click()
            for game in ("Days", "Scorecard"):
                page.get_by_text(game, exact=True).click()
                expect(page.get_by_role("radio", name=game)).to_be_checked()
            expect(page.locator("#keeping :checked")).to_have_count(2)
            kept, values = values[:2], thrown(seat, 1)
            assert values[:2] == kept
        box = next(iter(cards[seat].options(values))) if seat else best_box(cards[seat], values).box
        if turn == 2:
            page.click("#empty")
            page.click("#press")
        else:
            page.get_by_role("button", name=f"{box.words}: {cards[seat].options(values)[box]}").click()
        cards[seat] = cards[seat].fill(box, values)
        expect(page.locator("#card button")).to_have_count(0)
    expect(page.locator("#card .total td")).to_have_text([str(card.total) for card in cards])
    winner = names[cards[1].total > cards[0].total]
    expect(page.locator("#result")).to_contain_text(re.compile(f"{winner} wins.*Choices cost"))
    assert not page.problems
