"""Debian's Chromium, WebKitGTK and Firefox, behind the same few WebDriver commands.

Playwright drives only its own builds of WebKit and Firefox, and Debian has no geckodriver for Selenium. So
this sends the commands itself: over HTTP to two drivers, and over Marionette, its own protocol, to Firefox.
"""

import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager

from tests.device.browser import CHROMIUM, QUIET

WAIT_S = 40
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # The standard's key for an element's id.
# Each command's name in Marionette, and its path over HTTP.
PATHS = {
    "Navigate": "url",
    "Back": "back",
    "ExecuteScript": "execute/sync",
    "ElementClick": "element/{id}/click",
    "ElementClear": "element/{id}/clear",
    "ElementSendKeys": "element/{id}/value",
    "SetWindowRect": "window/rect",
}
# It talks only to the test's own server: it looks up no name, and has no errands of its own.
FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # Nor over HTTPS.
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
}
FIND = """const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].find((e) => e.getClientRects().length
  && e.textContent.includes(text) && !e.matches(":disabled, [aria-disabled]"))"""


class DriverError(Exception):
    pass


def patiently(attempt, what):
    """Try until it gives something. A page that is being drawn may refuse a command meanwhile."""
    until_s, why = time.monotonic() + WAIT_S, None
    while time.monotonic() < until_s:
        try:
            if found := attempt():
                return found
        except (DriverError, OSError) as error:
            why = error
        time.sleep(0.1)
    raise AssertionError(f"waited in vain for {what}") from why


class Browser:
    def __init__(self, send):
        self.send = send

    def script(self, source, *arguments):
        return self.send("ExecuteScript", script=source, args=arguments)

    def sees(self, selector, text=""):
        """Waits for an element that is drawn and not disabled, and has this text in it."""
        return patiently(lambda: self.script(FIND, selector, text), f"{selector} with {text!r}")

    def click(self, selector, text=""):
        def attempt():
            element = self.sees(selector, text)
            self.script("arguments[0].scrollIntoView({ block: 'center' })", element)
            self.send("ElementClick", id=element[ELEMENT])
            return True

        patiently(attempt, f"a click on {selector}")

    def type(self, selector, text):
        field = self.sees(selector)[ELEMENT]
        self.send("ElementClear", id=field)
        self.send("ElementSendKeys", id=field, text=text)

    def choose_file(self, selector, path):
        element = self.script("return document.querySelector(arguments[0])", selector)
        self.send("ElementSendKeys", id=element[ELEMENT], text=str(path))


@contextmanager
def _running(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet | options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def _over_http(driver, capabilities, environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(method, path, body=None):
        content = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{port}/{path}", content, method=method)
        try:
            with opener.open(request, timeout=2 * WAIT_S) as answer:
                return json.load(answer)["value"]
        except urllib.error.HTTPError as refusal:
            raise DriverError(refusal.read().decode()) from None

    with _running(driver, f"--port={port}", env=environment):
        patiently(lambda: ask("GET", "status"), driver)
        session = (
            "session/" + ask("POST", "session", {"capabilities": {"alwaysMatch": capabilities}})["sessionId"]
        )
        try:
            yield Browser(lambda name, **body: ask("POST", f"{session}/{PATHS[name].format(**body)}", body))
        finally:
            ask("DELETE", session)


def _at_home_in(folder):
    """An environment in which a browser keeps its files in this folder, and has no proxy or desktop."""
    return {"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}


def chromium(folder):
    flags = ["--headless", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0)]
    options = {"goog:chromeOptions": {"binary": CHROMIUM, "args": flags}}
    return _over_http("chromedriver", options, _at_home_in(folder))


@contextmanager
def webkit(folder):
    """It has no headless mode, so it gets a virtual screen."""
    with _running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, text=True) as screen:
        environment = _at_home_in(folder) | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        environment |= {"GDK_BACKEND": "x11", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with _over_http("WebKitWebDriver", {}, environment) as browser:
            yield browser


@contextmanager
def firefox(folder):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_PREFERENCES.items())
    (folder / "user.js").write_text("".join(lines))
    with ExitStack() as stack:
        flags = ("--headless", "--marionette", "--no-remote", "--profile", folder)
        stack.enter_context(_running("firefox-esr", *flags, env=_at_home_in(folder)))
        port = int(patiently((folder / "MarionetteActivePort").read_text, "Firefox"))
        link = stack.enter_context(socket.create_connection(("127.0.0.1", port), 2 * WAIT_S))
        replies = stack.enter_context(link.makefile("rb"))

        def receive():
            """Each message is its length, a colon, and JSON."""
            length = b""
            while (digit := replies.read(1)).isdigit():
                length += digit
            return json.loads(replies.read(int(length)))

        def send(name, **body):
            message = json.dumps([0, 0, f"WebDriver:{name}", body])
            link.sendall(f"{len(message)}:{message}".encode())
            *_, error, result = receive()
            if error:
                raise DriverError(error["message"])
            return (result or {}).get("value")

        receive()  # Its greeting.
        send("NewSession")
        yield Browser(send)


# How each is started, and the programs that takes.
ENGINES = {
    "Chromium": (chromium, (CHROMIUM or "chromium", "chromedriver")),
    "WebKit": (webkit, ("WebKitWebDriver", "Xvfb")),
    "Firefox": (firefox, ("firefox-esr",)),
}
