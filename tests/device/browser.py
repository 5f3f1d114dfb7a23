"""What the browser tests share: headless Chromium, a device to point it at, and the commonest taps."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from procedure.days import Day

CHROMIUM = os.environ.get("BLUESDAY_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
# It talks only to the test's own server. Every `.local` name is this machine, and no other name is looked up.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.local 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
SMALL_PHONE, PHONE, DESKTOP = (320, 568), (390, 844), (1280, 800)
ON_ITS_SIDE = SMALL_PHONE[::-1]
PAGES = ("Play", "Weeks", "Scorecard", "Set up")
# Whether a finger would hit it near its top and its bottom. A bar or a scrolling box may hide either.
IS_IN_VIEW = """(e) => {
  const { x, width, top, bottom } = e.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => e.contains(document.elementFromPoint(x + width / 2, y)));
}"""
# The words that are split between two lines. An address or a player's name may have to be.
BROKEN_WORDS = r"""() => [...document.querySelectorAll("body :not(.address, .name, .unseen)")]
  .filter((e) => e.checkVisibility()).flatMap((e) => [...e.childNodes])
  .flatMap((node) => [...(node.data ?? "").matchAll(/(?<=^| )[a-z']+(?=[.,?]?( |$))/gi)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
  })).map((word) => word[0])"""


@contextmanager
def demo(*flags):
    command = [sys.executable, "-m", "firmware", "demo", "--panel", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as device:
        try:
            yield device, next(found[0] for line in device.stdout if (found := re.search(r"http\S+", line)))
        finally:
            device.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def expect(thing):
    from playwright.sync_api import expect

    return expect(thing)


def wait_until(page, condition):
    """Like `eventually`, but Playwright handles its events meanwhile."""
    for _ in range(1500):
        if found := condition():
            return found
        page.wait_for_timeout(20)
    raise AssertionError("it never happened")


def button(where, name):
    return where.get_by_role("button", name=name)


def go_to(page, name):
    page.get_by_role("link", name=name).click()


def state_of(page):
    return page.evaluate("fetch('/api/state').then((response) => response.json())")


def wait_for_redraw(page):
    """Wait until the page has drawn a state that it asked for after now."""
    for _ in range(2):
        with page.expect_request("**/api/state"):
            pass


def throw_and_read(page):
    """Taps the demo's main button, and gives the values thrown."""
    with page.expect_response("**/api/press"), page.expect_response("**/api/throw") as thrown:
        page.click("#press")
    return thrown.value.json()["thrown"]


@contextmanager
def holding_the_button(page):
    """Keeps the simulator's button down with the mouse."""
    page.hover("#push")
    page.mouse.down()
    yield
    page.mouse.up()


def in_words(days):
    return ", ".join(day.full for day in Day if day.short in days) or "Start over"


def dice_in(part):
    return part.locator(".die").evaluate_all("(dice) => dice.map((die) => die.ariaLabel)")


def type_roll(page, blue, white, week):
    button(page, "Type a roll").click()
    for name in (f"blue {blue}", f"white {white}"):
        page.get_by_role("radio", name=name).check()
    button(page, f"Use {week} week").click()


def name_players(page, names):
    button(page, "Players").click()
    page.get_by_label("Up to six names").fill(", ".join(names))
    button(page, "Save names").click()
    expect(page.locator("#card .name")).to_have_text(names)
