"""Reads photos from the phone, apart from the device, so that they never delay a press."""

import io
import threading
from functools import cache

from flask import Flask, abort, request

from firmware.app import Device
from firmware.core.games.days import DAYS_GAME, DaysGame
from firmware.panel.json_api import Json, one_at_a_time
from firmware.panel.views import screen_view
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


def add_uploads(app: Flask, device: Device) -> None:
    reading = threading.Lock()

    @cache
    def reader() -> OwnersReader:
        return OwnersReader(device.home, device.settings.dice, device.store.unsaved_lessons)

    @app.post("/api/photo")
    def photo() -> Json:
        """Reads the photo for the game in play, or with `?mode=days` for the days. Nothing is stored."""
        if (request.content_length or 0) > MAX_BYTES:
            abort(413, TOO_LARGE)
        name, state = request.args.get("name", "The photo")[:200], device.loop.snapshot.state
        game = DaysGame(colours=state.game.colours) if request.args.get("mode") == DAYS_GAME else state.game
        with one_at_a_time(reading, "Another photo is being read."):
            try:
                decoded = decode_photo(io.BytesIO(request.get_data()), name, MAX_DECODED_BYTES)
            except HeicError:
                abort(400, HEIC.format(name=name))
            reader().colours = game.colours
            result = play_photo(game.for_a_photo(), decoded, reader())
        return screen_view(result.screen(), state.plans)
