"""The panel's Weeks page."""

import re
from datetime import date

import pytest
from icalendar import Calendar

from tests.device.browser import button, dice_in, expect, go_to, state_of, type_roll
from tests.samples import DAYS, fixture

pytestmark = pytest.mark.slow


def chosen(page, week):
    return page.locator(f"#{week}-week .chosen .day")


def events_from(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    events = Calendar.from_ical(download.value.path().read_bytes()).walk("VEVENT")
    return [(event["dtstart"].dt.strftime("%a"), event["summary"]) for event in events]


def test_each_week_has_its_own_plan_and_controls_on_every_phone(visit, serve):
    rig = serve()
    page, other = visit(f"{rig.link}weeks"), visit(f"{rig.link}weeks")
    expect(page.locator("#this-week [aria-current=date] .date")).to_have_text(str(date.today().day))
    type_roll(page, 3, 5, "next")
    expect(chosen(other, "next")).to_have_text(DAYS[3, 5])
    button(page, "Move to this week").click()
    expect(chosen(other, "this")).to_have_text(DAYS[3, 5])
    expect(chosen(other, "next")).to_have_count(0)

    type_roll(page, 2, 2, "next")
    for answer, days in (("Cancel", DAYS[3, 5]), ("Replace", DAYS[2, 2])):
        button(page, "Move to this week").click()
        button(page, answer).click()
        expect(page.locator("button[aria-disabled]:not([data-why])")).to_have_count(0)
        expect(chosen(page, "this")).to_have_text(days)
    expect(other.locator("#rolls > li", has_text="Replaced").locator(".chosen .day")).to_have_text(DAYS[3, 5])

    button(page, "Take back this").click()
    gone = other.locator("#rolls > li", has_text="Taken back")
    expect(gone.locator(".chosen .day")).to_have_text(DAYS[2, 2])
    assert dice_in(gone) == ["blue 2", "white 2"]
    button(other, "Bring back this").click()
    expect(other.locator("#confirm")).to_contain_text("Tue Thu Fri already")
    button(other.locator("#confirm"), "Replace").click()
    expect(chosen(page, "this")).to_have_text(DAYS[2, 2])


def test_a_moved_plan_is_shown_as_the_plan_with_its_new_dates(visit, serve):
    rig = serve()
    rig.press("roll-3-6")  # It has a Saturday, so this week still has a day to come.
    page = visit(f"{rig.link}weeks")
    button(page, "Move to").and_(page.locator(":not([data-why])")).click()
    go_to(page, "Play")
    expect(page.locator("#result .label")).to_contain_text("Your plan for")
    [plan] = [week["plan"] for week in state_of(page)["weeks"].values() if week["plan"]]
    expect(page.locator("#result .chosen .date")).to_have_text(
        [str(int(when[-2:])) for when in plan["dates"]]
    )


def test_a_typed_title_reaches_the_weeks_file_and_the_feed(visit, serve):
    page, title = visit(f"{serve().link}weeks"), "Run, <b>fast</b>"
    type_roll(page, 3, 5, "next")
    expect(page.locator("#roll")).to_be_hidden()
    page.get_by_label("Title of the events").fill(title)  # And Save is not tapped.
    for name in ("Add to calendar: next week", "Get the file"):
        assert events_from(page, name) == [(day, title) for day in DAYS[3, 5]]
    expect(page.get_by_text("Outlook.com cannot reach a home network")).to_be_visible()


def test_a_photo_becomes_a_plan_even_during_another_game(visit, serve):
    page = visit(f"{serve(mode='yahtzee').link}weeks")
    page.set_input_files("#photo", fixture("roll-3-5"))
    assert [day for day, _ in events_from(page, re.compile("^Add to calendar$"))] == DAYS[3, 5]
    button(page, "Use next week").click()
    expect(chosen(page, "next")).to_have_text(DAYS[3, 5])
    expect(page.locator("#next-week")).to_contain_text("From a photo")
