"""The checks that every request must pass, and the headers on every response."""

import hmac

from flask import Flask, Response, abort, request

from firmware.panel.access import FEED, is_own_host

COOKIE = "bluesday_token"
PAGES = "pages"  # The blueprint of the addresses that a person opens.
YEAR_S = 365 * 24 * 3600
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _matches(offered: str | None, secret: str | None) -> bool:
    return bool(secret and offered and hmac.compare_digest(offered.encode(errors="replace"), secret.encode()))


def guard(app: Flask, host: str, token: str | None, feed_key: str | None) -> None:
    @app.before_request
    def admit() -> None:
        if not is_own_host(request.headers.get("Host", ""), host):
            abort(403, "That is not this device's name. Use the link that `bluesday doctor --link` prints.")
        if _from_another_site():
            abort(403, "Requests from other sites are refused.")
        if request.path == FEED and _matches(request.args.get("key"), feed_key):
            return
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = request.args.get("token"), request.cookies.get(COOKIE), bearer
        if token and not any(_matches(secret, token) for secret in offered):
            abort(401, "This page needs its token. Use the link that `bluesday doctor --link` prints.")

    @app.after_request
    def seal(response: Response) -> Response:
        response.headers.update(HEADERS)
        if token and _matches(request.args.get("token"), token):
            response.set_cookie(COOKIE, token, max_age=YEAR_S, httponly=True, samesite="Lax")
        return response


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
