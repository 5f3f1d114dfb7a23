"""The panel's forms speak in their own words, and keep what was typed."""

import re

import pytest

from firmware.core.commands import LongHold
from firmware.devices import network
from firmware.storage.keys import load_token
from tests.device.browser import IS_IN_VIEW, SMALL_PHONE, button, expect, go_to
from tests.samples import fixture
from tests.service import service

pytestmark = pytest.mark.slow


def is_refused(page, control, words):
    """The error is under the control, which is marked, and both are in view."""
    expect(control).to_have_accessible_description(re.compile(words))
    expect(control).to_have_attribute("aria-invalid", "true")
    expect(control).to_be_focused()
    assert (control.evaluate(IS_IN_VIEW), page.locator("#field-error").evaluate(IS_IN_VIEW)) == (True, True)


def test_an_error_names_its_field_marks_it_and_scrolls_to_it(visit, serve):
    page = visit(f"{serve().link}setup", SMALL_PHONE)
    button(page, "MQTT").click()
    page.get_by_label("The broker's name").fill("localhost")
    for label, wrong, right, words in (
        ("Topics begin with", "dice/", "dice", "^“Topics begin with” needs .* not end in a slash"),
        ("Port", "", "0", "^“Port” needs a whole number from 0 to 65535.$"),
        ("The broker's name", "localhost:1883", "localhost", "no port"),
    ):
        (field := page.get_by_label(label)).fill(wrong)
        page.locator("#settings").evaluate(
            "(e, end) => e.scrollTo(0, end * 9999)", label != "Topics begin with"
        )
        button(page, "Save settings").click()
        is_refused(page, field, words)
        field.fill(right)
        expect(page.locator("#field-error, [aria-invalid]")).to_have_count(0)
    page.keyboard.press("Escape")

    button(page, "Dice and games").click()
    for game in ("Days", "Yahtzee", "Scorecard", "Dice"):
        page.get_by_role("switch", name=game).click()
    button(page, "Save settings").click()
    is_refused(
        page, page.get_by_role("switch", name="Days"), "“Holding the button goes through” needs at least"
    )
    page.keyboard.press("Escape")

    button(page, "Week and calendar").click()
    (time := page.get_by_label("Events begin at")).press("6")  # Its minutes are left empty.
    button(page, "Save settings").click()
    is_refused(page, time, "needs a time of day")
    page.keyboard.press("Escape")

    go_to(page, "Weeks")
    (title := page.get_by_label("Title of the events")).fill("")
    title.press("Enter")
    is_refused(page, title, "The title is empty")
    go_to(page, "Scorecard")
    button(page, "Open the scorecard").click()
    button(page, "Players").click()
    (names := page.get_by_label("Up to six names")).fill("Ann, Ann")
    button(page, "Save names").click()
    is_refused(page, names, "twice")


def test_a_display_that_is_not_wired_is_not_said_to_work(visit):
    with service("--camera", fixture("empty")) as device:
        page = visit(f"{device.link}setup")
        button(page, "Choose displays").click()
        page.get_by_label("OLED").first.select_option(index=1)
        button(page, "Save settings").click()
        error = page.locator("#message.error")
        expect(error).to_contain_text("Saved, but not working yet. The OLED does not answer")
        expect(error).to_contain_text("Check its wires and “The OLED's address”")
        button(page, "Light them").click()
        expect(error).to_contain_text(re.compile(r"^\s*The OLED does not answer"))
        assert "works" not in str(device.state()["answer"])


def test_a_tap_outside_closes_a_dialog_unless_it_is_a_form(visit, serve):
    page = visit(f"{serve().link}setup")
    button(page, "MQTT").click()
    page.get_by_label("The broker's name").fill("hub")
    page.mouse.click(200, 20)
    expect(page.get_by_label("The broker's name")).to_be_visible()
    expect(page.get_by_label("The broker's name")).to_have_value("hub")
    button(page.locator("#settings"), "Close").click()
    button(page, "Restart").click()
    page.click("#confirm", position={"x": 8, "y": 60})
    expect(page.locator("#confirm")).to_be_visible()
    page.mouse.click(200, 20)
    expect(page.locator("#confirm")).to_be_hidden()


def test_an_old_error_goes_when_the_page_or_the_device_asks_a_question(visit, serve):
    rig = serve()
    page = visit(f"{rig.link}setup")
    for ask in (lambda: rig.device.loop.post(LongHold(after_hold=False)), lambda: page.click("#set-area")):
        page.set_input_files("#backup-file", fixture("empty"))
        expect(page.locator("#message.error")).to_contain_text("not a Bluesday backup")
        ask()
        expect(page.locator("#message-text")).to_be_empty(timeout=10_000)


def test_phones_shows_the_address_to_open_without_the_token(visit, serve, home, monkeypatch):
    monkeypatch.setattr(network, "is_loopback", lambda host: False)
    link = serve().link
    page = visit(f"{link}setup?token={load_token(home.token)}", SMALL_PHONE)
    expect(page.locator("#addresses li")).to_have_text([link])
    for typed, words in (("7", "two digits"), ("11", "number")):
        (number := page.get_by_label("The other phone's number")).fill(typed)
        button(page, "Let it in").click()
        is_refused(page, number, words)


def test_the_browsers_back_goes_back_one_of_the_first_steps(visit, serve):
    link = serve().link
    page = visit(link, guided=True)
    title = page.locator("#guide-title")

    def goes(move, step):
        move()
        expect(title).to_contain_text(f"{step} of 5")
        expect(title).to_be_visible()

    for step in (2, 3, 4):
        goes(button(page, "Next").click, step)
    goes(page.go_back, 3)
    goes(page.go_forward, 4)
    goes(page.reload, 4)
    goes(page.locator("#guide-back").click, 3)
    goes(page.go_back, 2)
    go_to(page, "Weeks")
    goes(lambda: go_to(page, "Set up"), 2)
    goes(page.locator("#guide-back").click, 1)
    goes(button(page, "Next").click, 2)
    goes(lambda: page.goto(link), 2)  # A later visit.
    goes(page.go_back, 1)
    button(page, "Skip").click()
    go_to(page, "Set up")
    goes(button(page, "First steps").click, 1)
    page.go_back()
    expect(button(page, "Run the checks")).to_be_visible()
