"""On the smallest phone, either way up and with large text, the answer and the main button stay together."""

import pytest

from tests.device.browser import (
    BROKEN_WORDS,
    IS_IN_VIEW,
    ON_ITS_SIDE,
    SMALL_PHONE,
    button,
    expect,
    go_to,
    throw_and_read,
)

pytestmark = pytest.mark.slow


def small_screens(page):
    for width, height in (ON_ITS_SIDE, (844, 390), SMALL_PHONE):
        for text in ("200%", "100%"):
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("(size) => (document.documentElement.style.fontSize = size)", text)
            page.evaluate("document.querySelector('main').scrollTo(0, 0)")
            yield width, height, text


def out_of_view(page, *parts):
    return [part for part in parts if not page.locator(part).first.evaluate(IS_IN_VIEW)]


def test_the_answer_and_the_main_button_are_in_view_together(visit, demo_link):
    page, answer = visit(demo_link), ("#result .die", "#result .headline", "#press", "#open-simulator")
    throw_and_read(page)
    expect(page.locator("#result .chosen")).to_have_count(3)
    for screen in small_screens(page):
        assert out_of_view(page, *answer, "#result .strip", "#games", "#tray") == [], screen
        assert page.evaluate(BROKEN_WORDS) == [], screen
    go_to(page, "Scorecard")
    for screen in small_screens(page):
        assert out_of_view(page, "#open-game") == [], screen
    button(page, "Open the scorecard").click()
    throw_and_read(page)
    expect(page.locator("#card button")).to_have_count(13)
    for screen in small_screens(page):
        page.locator("#card button").last.evaluate("(e) => e.scrollIntoView({ block: 'nearest' })")
        assert out_of_view(page, *answer, "#result .die >> nth=4", "#card button >> nth=-1") == [], screen
        assert page.evaluate(BROKEN_WORDS) == [], screen


def test_each_first_step_and_form_opens_with_its_buttons_in_view(visit, serve):
    page = visit(serve().link, guided=True)
    first = ("#restore-first", "[data-settings=displays]")
    own_buttons = (first, ["[data-settings=camera]"], ["#set-area"], ["#calibrate"], ["#guide-skip"])
    for number, own in enumerate(own_buttons, 1):
        expect(page.locator("#guide-title")).to_contain_text(f"{number} of 5")
        for screen in small_screens(page):
            assert out_of_view(page, "#guide-title", "#guide-next", *own) == [], screen
        page.click("#guide-next")
    for where, opener, parts in (
        ("Set up", "Choose displays", ("#save-settings",)),
        ("Set up", "Set tray area", ("#save-area", "#tray")),
        ("Weeks", "Type a roll", ("#roll .primary", "#roll label", "#roll label >> nth=-1")),
    ):
        go_to(page, where)
        button(page, opener).click()
        expect(page.locator(parts[0]).first).to_be_visible()
        for screen in small_screens(page):
            assert out_of_view(page, *parts) == [], screen
        page.keyboard.press("Escape")
