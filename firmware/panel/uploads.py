"""Reads photos from the phone, apart from the device, so that they never delay a press."""

import io
import threading

from firmware.core.days_game import Pair, read_days
from firmware.core.game import Answer
from firmware.core.yahtzee_game import read_hand
from firmware.photos import decode_photo
from procedure.yahtzee import THROWS
from vision.reader import Reader
from vision.results import Refusal

MOST_BYTES = 8_000_000
# The page shrinks photos first. A small file can hide more pixels than a Pi Zero has memory for.
MOST_PIXELS = 16_000_000


class BusyError(Exception):
    pass


class Uploads:
    def __init__(self, colours: Pair) -> None:
        self._colours, self._lock = colours, threading.Lock()
        self._reader: Reader | None = None

    def read(self, content: bytes, name: str, mode: str) -> Answer | Refusal:
        """The answer for a photo. It is not stored, and a hand counts as a first throw."""
        if not self._lock.acquire(blocking=False):
            raise BusyError
        try:
            self._reader = self._reader or Reader()
            photo = decode_photo(io.BytesIO(content), name, MOST_PIXELS)
            outcome = photo.read(self._reader, needs_colour=mode == "days")
        finally:
            self._lock.release()
        if isinstance(outcome, Refusal):
            return outcome
        return read_days(outcome, self._colours) if mode == "days" else read_hand(outcome, THROWS - 1)
