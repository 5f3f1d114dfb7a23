"""The panel in real headless Chromium, against `bluesday demo --panel`."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from icalendar import Calendar

from procedure.days import Day
from tests.samples import DAYS, fixture

CHROMIUM = os.environ.get("BLUESDAY_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def demo_in_browser(seed=1):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    command = [sys.executable, "-m", "firmware", "demo", "--panel", "--port", "0", "--seed", str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo, sync_playwright() as driver:
        try:
            link = next(found[0] for line in demo.stdout if (found := re.search(r"http\S+", line)))
            yield demo, driver.chromium.launch(executable_path=CHROMIUM, args=QUIET), link
        finally:
            demo.terminate()


@pytest.fixture
def panel(need):
    need(CHROMIUM and importlib.util.find_spec("playwright"), "needs Chromium on PATH, and the dev extra")
    with demo_in_browser() as opened:
        yield opened


def test_a_whole_visit(panel, tmp_path):
    from playwright.sync_api import expect

    demo, browser, link = panel
    page, other = (browser.new_page(viewport={"width": width, "height": 700}) for width in (320, 1200))
    problems, requests = [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(link)
    expect(page.get_by_text("Simulated", exact=True)).to_be_visible()

    with page.expect_response("**/api/throw") as thrown:
        page.get_by_role("button", name="Throw").press("Enter")
    days = DAYS[tuple(thrown.value.json()["thrown"])]
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    names = ", ".join(day.full for day in Day if day.short in days)
    expect(page.locator("#result .headline")).to_have_text(names)
    expect(page.locator("#announcer")).to_contain_text(names)
    expect(page.locator("#leds .lit")).to_have_text(days)
    expect(page.locator("#outlines rect")).to_have_count(2)
    expect(page.locator("#rolls")).to_contain_text(" ".join(days))
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.get_by_label("Title of the events").fill("Run, <b>fast</b>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Add to calendar").click()
    events = Calendar.from_ical(download.value.path().read_bytes()).walk("VEVENT")
    assert [(e["dtstart"].dt.strftime("%a"), e["summary"]) for e in events] == [
        (d, "Run, <b>fast</b>") for d in days
    ]

    page.set_input_files("#photo", shutil.copy(fixture("roll-3-5"), tmp_path / "<img src=x>.jpg"))
    expect(page.locator("#photo-result .headline")).to_have_text("Tuesday, Thursday, Friday")
    expect(page.locator("#photo-name")).to_have_text("<img src=x>.jpg")

    other.goto(link)
    for trouble, advice in {
        "An extra die": "3 dice",
        "Two white dice": "look white",
        "Dim light": "dark",
    }.items():
        other.get_by_role("button", name=trouble).click()
        expect(page.locator("#result")).to_contain_text(advice)

    other.get_by_role("button", name="Set tray area").click()
    other.locator("#view").scroll_into_view_if_needed()
    box = other.locator("#view").bounding_box()
    other.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + box["height"] * 0.25)
    other.mouse.down()
    other.mouse.move(box["x"] + box["width"] * 0.75, box["y"] + box["height"] * 0.75)
    other.mouse.up()
    other.get_by_role("button", name="Save area").click()
    expect(page.locator("#outlines path")).to_have_attribute("d", re.compile("M160 120H480V360"))

    other.get_by_text("Yahtzee", exact=True).click()
    expect(page.get_by_role("radio", name="Yahtzee")).to_be_checked()

    demo.terminate()
    expect(page.get_by_role("alert")).to_contain_text("Connection lost")
    assert not problems
    assert all(url.removeprefix("blob:").startswith(link) for url in requests)
