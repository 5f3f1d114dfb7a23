"""The pages' addresses, and what a phone needs to put the panel on its home screen."""

import io
import json
from functools import cache
from html import escape
from urllib.parse import urlencode

from flask import Blueprint, Flask, Response, render_template, request
from PIL import Image, ImageDraw
from werkzeug.exceptions import HTTPException

from firmware.panel.guard import COOKIE, PAGES

ADDRESSES = ("/", "/weeks", "/scorecard", "/setup")
BLUE, PAGE_COLOUR = "#2158d0", "#f3f5fb"
ICON_PX = 512
WRONG_LINK = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Bluesday</title>
<h1>This link does not open Bluesday</h1>
<p>{why}</p>
<p>Type the Pi's name with <b>.local:{port}</b> after it, or its address from your router's list with
<b>:{port}</b>. A device with a screen shows both: hold its button for three seconds, and choose
<b>Panel's address</b>.</p>
"""


def add_pages(app: Flask) -> None:
    pages = Blueprint(PAGES, __name__)

    def page() -> str:
        """One document holds every page, and shows the one that its address names."""
        return render_template("index.html")

    for address in ADDRESSES:
        pages.get(address)(page)

    @pages.get("/pair")
    def pairing_page() -> str:
        """A browser without the token gets this at every address. The simulator links to it."""
        return render_template("pair.html")

    @pages.errorhandler(HTTPException)
    def wrong_link(error: HTTPException) -> tuple[str, int]:
        if error.code == 401:
            return pairing_page(), 401
        why, port = escape(error.description or ""), request.environ["SERVER_PORT"]
        return WRONG_LINK.format(why=why, port=port), error.code or 500

    app.register_blueprint(pages)

    @app.get("/manifest.webmanifest")
    def manifest() -> Response:
        return Response(
            json.dumps(_manifest(request.cookies.get(COOKIE))), mimetype="application/manifest+json"
        )

    @app.get("/icon.png")
    def icon() -> Response:
        return Response(_icon(), mimetype="image/png")


def _manifest(token: str | None) -> dict[str, object]:
    """An app on the home screen may not share the browser's cookies, so its link carries the token."""
    query = f"?{urlencode({'token': token})}" if token else ""
    icon = {"src": "/icon.png", "sizes": f"{ICON_PX}x{ICON_PX}", "type": "image/png"}
    return {
        "name": "Bluesday",
        "short_name": "Bluesday",
        "description": "Dice that pick your days",
        "id": "/",
        "start_url": f"/{query}",
        "display": "standalone",
        "background_color": PAGE_COLOUR,
        "theme_color": PAGE_COLOUR,
        "icons": [{**icon, "purpose": "any maskable"}],
    }


@cache
def _icon() -> bytes:
    """A blue die's three. The phone rounds the corners, and may crop to the middle four fifths."""
    side = 2 * ICON_PX  # Pillow draws no soft edges, so they come from shrinking.
    picture = Image.new("RGB", (side, side), BLUE)
    radius = 0.09 * side
    for share in (0.3, 0.5, 0.7):
        x, y = share * side, (1 - share) * side
        ImageDraw.Draw(picture).ellipse((x - radius, y - radius, x + radius, y + radius), "white")
    picture.reduce(2).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
