"""On the panel, a command either happens or says that it did not."""

from urllib.parse import urlsplit

import pytest

from tests.device.browser import button, demo, expect, go_to, throw_and_read, type_roll, wait_until
from tests.samples import fixture

pytestmark = pytest.mark.slow


def test_with_the_connection_cut_the_page_says_nothing_that_is_not_so(visit):
    with demo("--port", 0, "--seed", 1) as (device, link):
        page = visit(link)
        page.route("**/api/history", lambda route: route.abort(), times=2)
        throw_and_read(page)
        go_to(page, "Weeks")
        expect(page.locator("#rolls time")).to_have_count(1)
        expect(page.locator("#history-error")).to_be_empty()
    device.wait()
    expect(page.locator("#lost")).to_contain_text("Connection lost")
    message = page.locator("#message-text")
    for name, command in (
        ("Play", button(page, "Yahtzee").click),
        ("Play", page.locator("#press").click),
        ("Play", lambda: page.set_input_files("#photo", fixture("roll-3-5"))),
        ("Weeks", button(page, "Get the file").click),
        ("Weeks", button(page, "Add to calendar").and_(page.locator(":not([data-why])")).click),
    ):
        if message.text_content():
            button(page, "Dismiss").click()
        expect(message).to_be_empty()
        go_to(page, name)
        command()
        expect(message).to_contain_text("did not answer")
    assert page.url == f"{link}weeks"
    expect(page.locator("#games [aria-pressed=true]")).to_have_text("Days")
    expect(page.locator("#rolls time")).to_have_count(1)

    with demo("--port", urlsplit(link).port):
        for error in (message, page.locator("#lost")):
            expect(error).to_be_empty()
        expect(page.locator("#games [aria-pressed=true]")).to_have_text("Days")
        expect(page.locator("#rolls")).to_have_text("No rolls yet.")


def test_a_command_that_went_unanswered_does_not_happen_when_it_arrives_late(visit, serve):
    rig = serve()
    page, held = visit(rig.link), []
    page.route("**/api/mode", lambda route: held.append(route.request))
    button(page, "Yahtzee").click()
    expect(page.locator("#message")).to_contain_text("did not answer")
    [late] = held
    assert page.request.post(late.url, headers=late.headers, data=late.post_data).status == 408
    assert rig.device.loop.snapshot.state.game.name == "days"


def test_two_phones_that_act_at_once_each_hear_of_their_own_command(visit, serve):
    rig = serve()
    rig.press("roll-3-5")
    first, second, held = visit(f"{rig.link}weeks"), visit(f"{rig.link}weeks"), []
    for page in (first, second):
        page.route("**/api/undo", lambda route: held.append(route))
        button(page, "Take back").and_(page.locator(":not([data-why])")).click()
    wait_until(first, lambda: len(held) == 2)
    held[0].continue_()
    expect(first.locator("#next-week").get_by_text("were taken back")).to_be_visible()
    held[1].continue_()
    expect(second.locator("#message.error")).to_contain_text("already")
    expect(first.locator("#message-text")).to_be_empty()


def test_a_double_tap_counts_once_and_does_not_hit_what_it_uncovers(visit, serve):
    page, sent = visit(f"{serve().link}weeks"), []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url.split("/")[-1]))
    type_roll(page, 3, 5, "next")
    expect(page.locator("#next-week .chosen")).to_have_count(3)
    type_roll(page, 2, 2, "next")
    button(page, "Cancel").dblclick(delay=60)  # "Use this week" lies under it.
    button(page, "Use next week").click()
    button(page, "Replace").click()
    expect(page.locator("#next-week .chosen .day")).to_have_text(["Sun", "Tue", "Thu"])
    button(page, "Take back next").dblclick()
    expect(button(page, "Bring back next")).to_be_enabled()
    expect(page.locator("button[aria-disabled]:not([data-why])")).to_have_count(0)
    assert sent == ["plan"] * 4 + ["undo"]  # The second and third were answered with the question.
