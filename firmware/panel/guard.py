"""Who may use the panel, which shows a camera in someone's home. Every request passes through here."""

import hmac
import threading

from flask import Flask, Response, abort, request

from firmware.devices.network import FEED, is_own_host
from firmware.storage.files import Home
from firmware.storage.keys import load_token, revoke_keys

COOKIE = "bluesday_token"
PAGES = "pages"  # The blueprint of the addresses that a person opens.
# All that a browser without the token may have: what it takes to ask to be let in, and the home screen's
# icon, which an iPhone fetches without cookies.
OPEN = ("/api/pair", "/api/pair/answer", "/static/pair.js", "/static/api.js", "/static/dom.js",
        "/static/icon.svg", "/icon.png", "/static/styles/base.css", "/static/styles/pair.css")  # fmt: skip
# Only a script sees this. A browser gets the page that asks to be let in.
NO_TOKEN = "This needs the panel's token, which is in the link that `bluesday doctor --link` prints."
YEAR_S = 365 * 24 * 3600
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Keys:
    """The panel's token and the feed's key. A panel that only this machine can reach has neither."""

    def __init__(self, home: Home, token: str | None) -> None:
        self._home, self.token = home, token
        self.feed = load_token(home.feed_key) if token else None
        self.lock = threading.Lock()  # Held while they are changed or given out.

    def replace(self) -> None:
        try:
            revoke_keys(self._home)
        finally:
            self.load()

    def load(self) -> None:
        """Take up the files' keys, which may have changed."""
        if self.token:
            self.token, self.feed = load_token(self._home.token), load_token(self._home.feed_key)


def matches(offered: str | None, secret: str | None) -> bool:
    return bool(secret and offered and hmac.compare_digest(offered.encode(errors="replace"), secret.encode()))


def guard(app: Flask, host: str, keys: Keys) -> None:
    @app.before_request
    def admit() -> None:
        if not is_own_host(request.headers.get("Host", ""), host):
            abort(403, "That is not this device's name.")
        if _from_another_site():
            abort(403, "Requests from other sites are refused.")
        if request.path in OPEN or (request.path == FEED and matches(request.args.get("key"), keys.feed)):
            return
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = request.args.get("token"), request.cookies.get(COOKIE), bearer
        if keys.token and not any(matches(secret, keys.token) for secret in offered):
            abort(401, NO_TOKEN)

    @app.after_request
    def seal(response: Response) -> Response:
        response.headers.update(HEADERS)
        if keys.token and matches(request.args.get("token"), keys.token):
            give_token(response, keys.token)
        return response


def give_token(response: Response, token: str) -> None:
    response.set_cookie(COOKIE, token, max_age=YEAR_S, httponly=True, samesite="Lax")


def _from_another_site() -> bool:
    """Following a link to a page is the one thing that another site may ask for."""
    own, headers = f"http://{request.headers['Host']}".lower(), request.headers
    if headers.get("Origin", own).lower() != own:
        return True
    if (
        request.method == "GET"
        and request.blueprint == PAGES
        and headers.get("Sec-Fetch-Dest", "document") == "document"
    ):
        return False
    # Over plain HTTP on a network, browsers send no Sec-Fetch headers, but do name the referring page.
    referred = (headers.get("Referer", own).lower() + "/").startswith(own + "/")
    return not referred or headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
