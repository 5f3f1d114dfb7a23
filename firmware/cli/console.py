"""Prints for people or for scripts, and keeps the exit status."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO, TypeVar

from firmware.core.results import Fault, JsonObject, Refused, Result, Status, in_words
from firmware.errors import BluesdayError
from vision.results import Outcome, Refusal

T = TypeVar("T")
LONG_BATCH = 10


def _print(text: str, file: TextIO) -> None:
    print(text, file=file, flush=True)


def _ignore(text: str) -> None:
    pass


def describe(outcome: Outcome) -> str:
    return f"No reading: {outcome.message}" if isinstance(outcome, Refusal) else in_words(outcome.dice)


class Console:
    def __init__(self, *, as_json: bool) -> None:
        self.as_json = as_json
        self.status = 0
        self._write: Callable[[str, TextIO], None] = _print
        self.note_progress: Callable[[str], None] = _ignore  # Puts words beside the bar, while there is one.

    def at_least(self, status: int) -> None:
        self.status = max(self.status, status)

    def say(self, fields: JsonObject, text: str, source: object = None) -> None:
        """One answer, as JSON or in words."""
        if source is not None:
            fields, text = {"source": str(source), **fields}, f"{source}: {text}"
        self._write(json.dumps(fields) if self.as_json else text, sys.stdout)

    def answer(self, result: Result, text: str, source: object = None, **extras: object) -> None:
        """Print a result. A refusal or a start-over makes the exit status at least 1."""
        self.at_least(int(result.status in (Status.REFUSED, Status.START_OVER)))
        self.say({**result.to_json(), **extras}, text, source)

    def refuse(self, refusal: Refusal, source: object = None) -> None:
        self.answer(Refused(refusal), describe(refusal), source)

    def error(self, error: BluesdayError, source: object = None) -> None:
        if self.as_json:
            self.answer(Fault(str(error)), "", source)
        self.warn(error)

    def warn(self, error: BluesdayError) -> None:
        """Print a failure on standard error alone, with no line of JSON."""
        self.at_least(error.exit_status)
        self._write(f"bluesday: {error}", sys.stderr)

    @property
    def aside(self) -> TextIO:
        """Where words for people go: standard output, unless a script is reading that."""
        return sys.stderr if self.as_json else sys.stdout

    def tell(self, text: str) -> None:
        self._write(text, self.aside)

    def progress(self, items: Sequence[T], at_least: int = LONG_BATCH) -> Iterator[T]:
        """The items, with a bar on the terminal if there are many."""
        if len(items) < at_least or not sys.stderr.isatty():
            yield from items
            return
        from tqdm import tqdm

        bar = tqdm(items, unit="file", leave=False)
        self._write, self.note_progress = tqdm.write, bar.set_postfix_str
        try:
            yield from bar
        finally:
            self._write, self.note_progress = _print, _ignore

    def show_qr(self, links: Sequence[str]) -> None:
        """On a terminal, draw a link as a QR code, in black and white whatever the theme."""
        if self.aside.isatty() and "utf" in self.aside.encoding.lower():
            import qrcode

            code = qrcode.QRCode(error_correction=qrcode.ERROR_CORRECT_L)
            code.add_data(links[:2][-1])  # An address if there is one: not every phone finds a .local name.
            code.print_ascii(self.aside, tty=True)
