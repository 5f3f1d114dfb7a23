"""Reads photos from the phone, apart from the device, so that they never delay a press."""

import io
import threading

from firmware.core.game import Game
from firmware.core.results import Result
from firmware.storage.photo_results import play_photo
from vision.media.photos import decode_photo
from vision.reader import Reader

MOST_BYTES = 8_000_000
# The page shrinks photos first. A small file can hide more pixels than a Pi Zero has memory for. With the
# file itself and a second reader, this keeps an upload under 100 MB.
MOST_DECODED_BYTES = 70_000_000


class BusyError(Exception):
    pass


class Uploads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reader: Reader | None = None

    def read(self, content: bytes, name: str, game: Game) -> Result:
        """The result of a photo, as the first throw of a new game like this one. It is not stored."""
        if not self._lock.acquire(blocking=False):
            raise BusyError
        try:
            self._reader = self._reader or Reader()
            photo = decode_photo(io.BytesIO(content), name, MOST_DECODED_BYTES)
            return play_photo(game.for_a_photo(), photo, self._reader)
        finally:
            self._lock.release()
