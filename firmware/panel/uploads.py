"""Reads photos from the phone, apart from the device, so that they never delay a press."""

import io
import threading
from collections.abc import Callable

from flask import Flask, abort, request

from firmware.app import Device
from firmware.core.events import ChangeLessons
from firmware.core.game import Game
from firmware.core.games.days import DAYS_GAME, DaysGame
from firmware.core.results import Result
from firmware.panel.json_api import Json
from firmware.panel.views import screen_view
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader, play_photo
from vision.media.photos import HeicError, decode_photo

MAX_BYTES = 8_000_000
# The page shrinks photos first. A small file can hide more pixels than a Pi Zero has memory for. With the
# file itself and a second reader, this keeps an upload under 100 MB.
MAX_DECODED_BYTES = 70_000_000
TOO_LARGE = f"That photo is over {MAX_BYTES // 10**6} MB. Send a smaller one, or a JPEG."
HEIC = (
    "{name} is a HEIC photo, which this device cannot open. Take a new photo from this page, "
    "or send a screenshot of that one."
)


class BusyError(Exception):
    pass


class Uploads:
    def __init__(self, home: Home, unsaved: Callable[[], list[ChangeLessons]] = list) -> None:
        self._home, self._unsaved = home, unsaved
        self._lock = threading.Lock()
        self._reader: OwnersReader | None = None

    def read(self, content: bytes, name: str, game: Game) -> Result:
        """The result of a photo, as the first throw of a new game like this one. It is not stored."""
        if not self._lock.acquire(blocking=False):
            raise BusyError
        try:
            self._reader = self._reader or OwnersReader(self._home, game.colours, self._unsaved)
            self._reader.colours = game.colours
            photo = decode_photo(io.BytesIO(content), name, MAX_DECODED_BYTES)
            return play_photo(game.for_a_photo(), photo, self._reader)
        finally:
            self._lock.release()


def add_uploads(app: Flask, device: Device) -> None:
    uploads = Uploads(device.home, device.store.unsaved_lessons)

    @app.post("/api/photo")
    def photo() -> Json:
        """Reads the photo for the game in play, or with `?mode=days` for the days."""
        if (request.content_length or 0) > MAX_BYTES:
            abort(413, TOO_LARGE)
        name, game = request.args.get("name", "The photo")[:200], device.loop.snapshot.state.game
        if request.args.get("mode") == DAYS_GAME:
            game = DaysGame(colours=game.colours)
        try:
            result = uploads.read(request.get_data(), name, game)
        except BusyError:
            abort(429, "Another photo is being read. Try again in a moment.")
        except HeicError:
            abort(400, HEIC.format(name=name))
        return screen_view(
            result.screen(), device.loop.snapshot.state.plans
        )  # Days get dates once they get a week.
