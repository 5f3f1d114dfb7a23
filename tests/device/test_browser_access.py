"""The panel can be used by anyone, and from another machine."""

import re
import socket

import pytest

from firmware.devices import network
from firmware.storage.backup import make_backup
from firmware.storage.files import Home
from firmware.storage.keys import load_token
from tests.device.browser import (
    BROKEN_WORDS,
    DESKTOP,
    ON_ITS_SIDE,
    PAGES,
    SMALL_PHONE,
    button,
    expect,
    go_to,
    holding_the_button,
    in_words,
    name_players,
    state_of,
    throw_and_read,
    wait_until,
)
from tests.samples import DAYS, fixture, picture
from tests.service import service

pytestmark = pytest.mark.slow

VISIBLE = """const visible = (selector) => [...document.querySelectorAll(selector)]
  .filter((e) => e.checkVisibility() && !e.closest(".unseen"));"""
SMALLEST_TEXT = f"""() => {{ {VISIBLE} return Math.min(...visible("body *")
  .filter((e) => [...e.childNodes].some((n) => n.data?.trim()))
  .map((e) => parseFloat(getComputedStyle(e).fontSize))) }}"""
SMALL_TARGETS = f"""() => {{ {VISIBLE} return visible("a, button, input, select, summary")
  .filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML) }}"""
# The scorecard is a table, and may scroll in both directions.
TOO_WIDE = f"""() => {{ {VISIBLE}
  return visible("html, body, main, dialog, aside, nav, .screen, .card, button")
  .filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.outerHTML.slice(0, 80)) }}"""
TOPS_IN_TAB_ORDER = f"""() => {{ {VISIBLE} return visible("main :is(button, input, a)")
  .map((e) => e.closest(".card, .segments, .turn, #card-scroller, [data-slot], #guide, #guide-buttons"))
  .map((e) => e.getBoundingClientRect().top) }}"""


def tour(page):
    """Brings up every page and dialog of the demo in turn, with something in it, and yields its name."""

    def dialog(opener):
        opener()
        expect(page.locator("dialog[open]")).to_be_visible()
        yield page.locator("dialog[open] h2").inner_text()
        page.keyboard.press("Escape")

    yield "a first visit"
    throw_and_read(page)
    expect(page.locator("#result .chosen")).to_have_count(3)
    yield "an answer"
    for opener in ("#open-steps", "#correct"):
        yield from dialog(page.locator(opener).click)
    if page.locator("#open-simulator").is_visible():
        button(page, "Simulator").click()
        yield "the simulator"
        page.keyboard.press("Escape")
    page.set_input_files("#photo", fixture("roll-3-5"))
    yield from dialog(lambda: expect(page.locator("#photo-result .chosen")).to_have_count(3))
    page.request.post(f"{page.url}api/make", data={"make": "numerals"})
    throw_and_read(page)
    expect(button(page, "Tell it")).to_be_visible()
    yield "a refusal"
    yield from dialog(button(page, "Tell it").click)
    doubts = state_of(page)["last_read"]["doubts"]
    page.request.post(f"{page.url}api/tell", data={"values": [3] * len(doubts)})
    page.request.post(f"{page.url}api/make", data={"make": "pips"})
    go_to(page, "Weeks")
    expect(page.locator("#rolls time")).to_have_count(2)
    yield "Weeks"
    yield from dialog(button(page, "Type a roll").click)
    yield from dialog(page.locator("#weeks .tool:not([data-why])", has_text="Correct").click)
    go_to(page, "Set up")
    expect(page.locator("#taught li").first).to_be_visible()
    button(page, "Run the checks").click()
    expect(page.locator("#findings li").first).to_be_visible()
    yield "Set up"
    yield from dialog(button(page, "Forget all").click)
    yield from dialog(button(page, "Set tray area").click)
    for group in ("Choose displays", "Choose the camera", "Dice and games", "Week and calendar", "MQTT"):
        yield from dialog(button(page, group).click)
    for name in ("First steps", *["Next"] * 4):
        button(page, name).click()
        yield page.inner_text("#guide-title")
    button(page, "Skip").click()
    go_to(page, "Scorecard")
    yield "no game"
    button(page, "Open the scorecard").click()
    yield from dialog(button(page, "Players").click)
    name_players(page, ["Ann", "Bo", "Christopher", "Dee", "Eve", "Flo"])
    throw_and_read(page)
    expect(page.locator("#card button")).to_have_count(13)
    yield "Scorecard"
    page.route("**/api/*", lambda route: route.abort())
    button(page, "Undo").click()
    expect(page.locator("#message")).to_contain_text("did not answer")
    yield "no connection"


def violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return [(rule["id"], [node["html"] for node in rule["nodes"]]) for rule in found]


@pytest.mark.parametrize(("size", "scheme"), [(SMALL_PHONE, "light"), (DESKTOP, "dark")])
def test_every_page_passes_axe_and_has_room_for_a_finger(visit, demo_link, size, scheme):
    page = visit(demo_link, size)
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    for stop in tour(page):
        assert violations(page) == [], stop
        assert page.evaluate(SMALL_TARGETS) == [], stop
        assert page.evaluate(SMALLEST_TEXT) >= 11.9, stop
        assert page.evaluate(TOO_WIDE) + page.evaluate(BROKEN_WORDS) == [], stop
        if size == SMALL_PHONE:
            assert (tops := page.evaluate(TOPS_IN_TAB_ORDER)) == sorted(tops), stop


def test_the_fairness_charts_and_a_question_pass_axe(visit, serve):
    rig = serve()
    for scene in ("roll-3-5", "roll-3-2", "roll-1-6"):
        rig.press(scene)
    page = visit(f"{rig.link}weeks", SMALL_PHONE)
    expect(page.get_by_role("img", name=re.compile("^The blue die: 1, 1 times.* 3, 2 times"))).to_be_visible()
    assert (violations(page), page.evaluate(TOO_WIDE)) == ([], [])
    go_to(page, "Scorecard")
    button(page, "Open the scorecard").click()
    expect(page.locator("#game")).to_be_visible()
    for _ in range(2):
        rig.press("hand-44666")
    expect(button(page, "Never mind")).to_be_visible()
    assert (violations(page), page.evaluate(TOO_WIDE), page.evaluate(SMALL_TARGETS)) == ([], [], [])


def test_text_at_twice_the_size_needs_no_sideways_scroll_and_breaks_no_word(visit, demo_link):
    page = visit(demo_link, SMALL_PHONE)
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    for stop in tour(page):
        for width, height in (ON_ITS_SIDE, SMALL_PHONE):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(TOO_WIDE) + page.evaluate(BROKEN_WORDS) == [], (stop, width)


def test_a_turn_can_be_played_with_the_keyboard_alone(visit, serve):
    rig = serve()
    page = visit(rig.link)

    def use(control):
        expect(control).to_be_enabled()
        wait_until(page, lambda: page.keyboard.press("Tab") or control.evaluate("(e) => e.matches(':focus')"))
        page.keyboard.press("Enter")

    use(page.get_by_role("link", name="Scorecard"))
    expect(page.get_by_role("heading", name="Scorecard")).to_be_focused()
    use(button(page, "Open the scorecard"))
    rig.camera.scene = picture("hand-44666")
    use(button(page, "Read the dice"))
    use(button(page.locator("#card"), "Chance: 26"))
    expect(page.locator("#announcer")).to_contain_text("Chance gave Player 1 26")
    expect(button(page, "Read the dice")).to_be_focused()


def test_another_machine_gets_in_by_the_token_and_keeps_it(visit, serve, home, monkeypatch):
    monkeypatch.setattr(network, "is_loopback", lambda host: False)
    rig = serve()
    link, token = rig.link.replace("127.0.0.1", network.local_name()), load_token(home.token)
    page = visit(f"{link}?token={token}")
    assert (page.url, page.evaluate("isSecureContext")) == (link, False)
    rig.camera.scene = picture("roll-3-5")
    button(page, "Read the dice").click()
    expect(page.locator("#result .headline")).to_have_text(in_words(DAYS[3, 5]))
    expect(page.locator("#preview")).to_be_visible()
    expect(page.locator(".simulated:visible")).to_have_count(0)
    for name in PAGES:
        go_to(page, name)
        page.reload()
        expect(page).to_have_title(f"{name} · Bluesday")
    page.go_back()
    expect(page.get_by_role("heading", name="A whole game of Yahtzee")).to_be_visible()
    go_to(page, "Weeks")
    expect(page.locator("#feed")).to_have_text(re.compile(rf"^{link}calendar\.ics\?key="))
    with page.expect_download():
        button(page, "Get the file").click()
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], f'"/?token={token}"' in manifest["data"]) == ([], True)

    page.context.clear_cookies()
    expect(page.get_by_role("heading", name="Let this phone in")).to_be_visible()


def test_a_phone_that_is_shut_out_is_led_to_pairing_and_another_lets_it_in(visit, serve, home, monkeypatch):
    monkeypatch.setattr(network, "is_loopback", lambda host: False)
    link = serve().link.replace("127.0.0.1", network.local_name())
    owner, page = (visit(f"{link}setup?token={load_token(home.token)}", SMALL_PHONE) for _ in "12")
    button(owner, "Shut every phone out").click()
    button(owner.locator("#confirm"), "Shut out").click()
    for each in (owner, page):
        expect(each.locator("#number")).to_be_visible()
    number = page.inner_text("#number")
    page.reload()
    expect(page.locator("#number")).to_have_text(number)
    assert (violations(page), page.evaluate(TOO_WIDE), page.evaluate(SMALL_TARGETS)) == ([], [], [])
    owner.goto(f"{link}setup?token={load_token(home.token)}")
    owner.get_by_label("The other phone's number").fill(number)
    assert (violations(owner), owner.evaluate(TOO_WIDE), owner.evaluate(SMALL_TARGETS)) == ([], [], [])
    button(owner, "Let it in").click()
    expect(owner.locator("#message")).to_contain_text("A phone was let in")
    expect(page.get_by_role("heading", name="Set up")).to_be_visible()


def test_the_simulators_button_lets_a_new_phone_in(visit, demo_link):
    page = visit(demo_link, DESKTOP)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Be a new phone").click()
    expect((phone := opened.value).locator("#number")).to_be_visible()
    selected = page.locator("#result .choices .primary")
    with holding_the_button(page):
        expect(selected).to_have_text("Teach my dice")
    for wanted in ("Let a phone in", *(f"It is {digit}" for digit in phone.inner_text("#number"))):
        expect(selected).to_have_text("Teach my dice" if wanted == "Let a phone in" else "Never mind")
        while (label := selected.inner_text()) != wanted:
            button(page, "Its button").click()
            expect(selected).not_to_have_text(label)
        with holding_the_button(page):
            expect(selected.filter(has_text=wanted)).to_have_count(0)
    expect(page.locator("#message")).to_contain_text("A phone was let in")
    expect(phone).to_have_title("Play · Bluesday")


def test_a_new_card_offers_a_restore_first_and_then_asks_for_the_password(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as broker, service("--camera", fixture("empty")) as device:
        old, port = Home(tmp_path, tmp_path), broker.getsockname()[1]
        old.settings.write_text(f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\npassword = "old"')
        (file := tmp_path / "backup.zip").write_bytes(make_backup(old, with_password=False).content)
        page = visit(device.link, SMALL_PHONE, guided=True)
        expect(button(page, "Restore one")).to_be_in_viewport()
        with page.expect_file_chooser() as chooser:
            button(page, "Restore one").click()
        chooser.value.set_files(file)
        button(page.locator("#confirm"), "Restore").click()
        expect(button(page, "Type the password")).to_be_in_viewport()
        expect(page.locator("#guide")).to_be_hidden()
        assert (violations(page), page.evaluate(TOO_WIDE), page.evaluate(SMALL_TARGETS)) == ([], [], [])
        button(page, "Type the password").click()
        page.get_by_label("Password", exact=True).fill("new")
        button(page, "Save settings").click()
        expect(page.locator("#lacks-password")).to_be_hidden()
