"""The panel's main paths in Chromium, WebKitGTK and Firefox. None of them is a real phone."""

import shutil

import pytest

from firmware.core.commands import LetIn
from firmware.devices import network
from firmware.panel.server import open_panel
from tests.device.browser import BROKEN_WORDS, IS_IN_VIEW, demo, in_words
from tests.device.engines import ENGINES, patiently
from tests.rig import SceneCamera, running
from tests.samples import DAYS, fixture, picture

pytestmark = pytest.mark.slow

NOTE_PROBLEMS = """window.problems = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(kind, (e) => problems.push(`${kind}: ${e.message ?? e.reason ?? e.blockedURI}`));
}"""


@pytest.fixture(params=ENGINES)
def browser(request, need, tmp_path):
    start, programs = ENGINES[request.param]
    need(all(map(shutil.which, programs)), f"needs {' and '.join(programs)} on PATH")
    with start(tmp_path) as started:
        started.send("SetWindowRect", width=500, height=700)
        yield started


def test_the_main_paths(browser, home, monkeypatch):
    """They are one test, since starting a browser takes as long as they do."""
    monkeypatch.setattr(network, "is_loopback", lambda host: False)  # So that it asks for its token.
    with running(home, SceneCamera(pause_s=0.1), port=0) as rig, open_panel(rig.device) as port:
        browser.send("Navigate", url=f"http://127.0.0.1:{port}/")
        be_let_in(browser, rig)
        browser.script(NOTE_PROBLEMS)
        for path in (take_the_first_steps, read_and_correct, plan_by_hand_and_by_photo, score_a_turn):
            path(browser, rig)
            assert browser.script(f"return ({BROKEN_WORDS})()") == [], path.__name__
        assert browser.script("return problems") == []
    with demo("--port", 0, "--seed", 1) as (_, link):
        browser.send("Navigate", url=link)
        browser.script(NOTE_PROBLEMS)
        for path in (throw_in_the_simulator, change_a_setting):
            path(browser)
        assert browser.script("return problems") == []


def in_view(browser, *parts):
    return all(browser.script(f"return ({IS_IN_VIEW})(arguments[0])", browser.sees(part)) for part in parts)


def be_let_in(browser, rig):
    number = browser.script("return arguments[0].textContent", browser.sees("#number"))
    assert browser.script("return document.getElementById('too-old').offsetHeight") == 0
    rig.device.loop.post(LetIn(int(number)))
    browser.sees("#guide-title", "1 of 5")


def take_the_first_steps(browser, rig):
    rig.camera.scene = picture("roll-3-5")
    browser.click("#guide-next")
    browser.sees("#focus", "Sharp")
    browser.sees("#preview")
    browser.send("Back")
    browser.sees("#guide-title", "1 of 5")
    for _ in range(2):
        browser.click("#guide-next")
    browser.click("#set-area")
    browser.type("#area input", "2")
    browser.click("#save-area")
    browser.sees("#area-state", "Part of it")
    browser.click("#guide-next")
    browser.click("#calibrate")
    browser.sees("#calibrated", "Calibrated")
    browser.click("#guide-next", "Next")
    browser.click("#guide-next", "Go and throw")


def read_and_correct(browser, rig):
    browser.click("#press")
    browser.sees("#result .headline", in_words(DAYS[3, 5]))
    assert in_view(browser, "#tray", "#result .headline", "#result .strip", "#press")
    browser.click("#result [aria-label='Correct blue 3']")
    browser.click("#tell-faces button:nth-child(2)")
    browser.sees("#result .headline", in_words(DAYS[2, 5]))


def plan_by_hand_and_by_photo(browser, rig):
    browser.click("nav a", "Weeks")
    browser.click("#open-roll")
    for die, face in ((1, 3), (2, 5)):
        browser.click(f"#roll fieldset:nth-of-type({die}) input[value='{face}']")
    browser.click("#roll button[value=this]")
    browser.sees("#this-week .chosen")
    browser.choose_file("#photo", fixture("roll-3-2"))
    browser.sees("#photo-result .headline", in_words(DAYS[3, 2]))
    browser.click("#photo-dialog .close")


def score_a_turn(browser, rig):
    browser.click("nav a", "Scorecard")
    browser.click("#open-game")
    browser.click("#open-players")
    browser.type("#names", "Ann, Bo")
    browser.click("#save-names")
    browser.sees("#turn", "Ann's turn")
    rig.camera.scene = picture("hand-44666")
    browser.click("#press")
    browser.sees("#card button")
    assert in_view(browser, "#result .headline", "#press")
    browser.click("#card [aria-label^='Full house: 25']")
    browser.sees("#turn", "Bo's turn")


def throw_in_the_simulator(browser):
    browser.click("#press", "Throw the dice")
    browser.sees("#result .chosen")
    browser.click("#open-simulator")
    browser.sees("#leds .lit")
    patiently(lambda: browser.script("return document.getElementById('oled').naturalWidth"), "the display")
    browser.click("#simulator .round")


def change_a_setting(browser):
    browser.click("nav a", "Set up")
    browser.click("[data-settings=week]")
    browser.type("#settings [type=text]", "Paris")
    browser.click("#save-settings")
    browser.sees("#field-error", "“Time zone” needs the name of a time zone")
    browser.type("#settings [aria-invalid]", "Europe/Paris")
    browser.click("#save-settings")
    browser.sees("#message", "Saved, and in use.")
    browser.sees("#zone", "Europe/Paris")
