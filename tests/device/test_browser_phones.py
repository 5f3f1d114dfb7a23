"""What an iPhone or an old browser does differently, acted out without one."""

import socket
import ssl

import pytest

from firmware.panel.server import open_panel
from tests.device.browser import button, expect, type_roll
from tests.rig import running

# A tap as iOS reports it: always with a click count of 1.
DOUBLE_TAP = """async (e) => {
  const { x, y, width, height } = e.getBoundingClientRect();
  const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true };
  for (const _ of [1, 2]) {
    const under = document.elementFromPoint(at.clientX, at.clientY);
    under.dispatchEvent(new PointerEvent("pointerdown", { ...at, pointerType: "touch" }));
    under.dispatchEvent(new MouseEvent("click", { ...at, detail: 1 }));
    window.hit = under.textContent;
  }
}"""


@pytest.mark.slow
def test_a_fingers_double_tap_does_not_hit_what_it_uncovers(visit, serve):
    page = visit(f"{serve().link}weeks")
    type_roll(page, 3, 5, "next")
    expect(page.locator("#next-week .chosen")).to_have_count(3)
    type_roll(page, 2, 2, "next")
    button(page, "Cancel").evaluate(DOUBLE_TAP)
    assert page.evaluate("hit") == "Use this week"
    expect(button(page, "Use next week")).to_be_enabled()
    button(page, "Use next week").click()
    button(page, "Replace").click()
    expect(page.locator("#next-week .chosen .day")).to_have_text(["Sun", "Tue", "Thu"])
    expect(page.locator("#this-week .chosen")).to_have_count(0)


@pytest.mark.slow
def test_a_browser_that_lacks_what_the_panel_needs_is_told_so_even_if_no_script_runs(visit, serve):
    page = visit(link := serve().link)
    expect(page.locator("#too-old")).to_be_hidden()

    def without_has(route):
        route.fulfill(response=(sheet := route.fetch()), body=sheet.text().replace(":has(", ":unknown("))

    page.route("**/*.css", without_has)
    page.route("**/*.js", lambda route: route.abort())
    for address in (link, f"{link}pair"):
        page.goto(address)
        expect(page.get_by_text("This browser is too old")).to_be_in_viewport(ratio=1)


def test_a_calendar_that_tries_tls_first_is_hung_up_on(home):
    """Left waiting, the handshake would end in a TimeoutError."""
    with (
        running(home, port=0) as rig,
        open_panel(rig.device) as port,
        socket.create_connection(("127.0.0.1", port), timeout=10) as link,
        pytest.raises((ssl.SSLEOFError, ssl.SSLZeroReturnError, ConnectionError)),
    ):
        ssl.create_default_context().wrap_socket(link, server_hostname="localhost")
