"""What the OLED and the LCD share: text in pages, blanking, and coming back after being unplugged."""

import math
import textwrap
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from firmware.core.screen import Screen, ScreenKind
from firmware.errors import HardwareError, cause

Content = TypeVar("Content")
CHECK_EVERY_S = 1.0
# One that was unplugged and plugged in again between two checks gives no sign of it.
REDRAW_EVERY_S = 30.0
PAGE_S = 2.5
MAX_DICE_DRAWN = 5  # More than this are given in words alone.


class Link:
    """Stands between luma's driver and the bus. A new driver for each bus would leak an exit hook."""

    def __init__(self) -> None:
        self.serial: Any = None
        self.unsent: list[tuple[int, ...]] = []  # The commands that the driver gave as it was made.

    def command(self, *codes: int) -> None:
        if self.serial is not None:
            self.serial.command(*codes)
        else:
            self.unsent.append(codes)

    def data(self, values: list[int]) -> None:
        if self.serial is not None:
            self.serial.data(values)

    def cleanup(self) -> None:
        serial, self.serial = self.serial, None
        if serial is not None:
            serial.cleanup()


class I2cDisplay(ABC, Generic[Content]):
    def __init__(self, name: str, connect: Callable[[], Any], blank_after_s: float) -> None:
        from luma.core.error import Error

        self._name, self._connect, self._blank_after_s = name, connect, blank_after_s
        self._failures, self._link = (Error, OSError), Link()
        self._screen: Screen | None = None
        self._drawn: Content | None = None
        self._changed_s = self._checked_s = self._drawn_s = -math.inf
        self._page, self._trouble = 0, ""

    @abstractmethod
    def _content(self, screen: Screen, page: int) -> Content: ...

    @abstractmethod
    def _draw(self, content: Content) -> None:
        """Set the display up from any state, without a flicker, and send it everything."""

    @abstractmethod
    def _light(self, on: bool) -> None:
        """It must send something even if nothing changes, to notice a display that has gone."""

    def show(self, screen: Screen, now_s: float) -> None:
        if changed := screen != self._screen:
            self._screen, self._changed_s = screen, now_s
        shown_for_s = now_s - self._changed_s
        lit, page = shown_for_s < self._blank_after_s, int(shown_for_s / PAGE_S)
        if changed or (lit and page != self._page) or now_s - self._checked_s >= CHECK_EVERY_S:
            self._checked_s, self._page = now_s, page
            try:
                self._refresh(self._content(screen, page if lit else 0), now_s, changed)
                self._light(lit)
                self._trouble = ""
            except self._failures as error:
                self._trouble = cause(error)
                with suppress(*self._failures):
                    self._link.cleanup()
        if self._trouble:
            raise HardwareError(
                f"The {self._name} does not answer ({self._trouble}). Check its wires and "
                f"display.{self._name.lower()}_address, and that I2C is switched on."
            )

    def _refresh(self, content: Content, now_s: float, changed: bool) -> None:
        if fresh := self._link.serial is None:
            self._link.serial = self._connect()
        if fresh or changed or content != self._drawn or now_s - self._drawn_s > REDRAW_EVERY_S:
            self._draw(content)
            self._drawn, self._drawn_s = content, now_s

    def close(self) -> None:
        with suppress(*self._failures):
            if self._link.serial is not None:
                self._light(False)
        with suppress(*self._failures):
            self._link.cleanup()


def plain(text: str) -> str:
    """The text in the letters that both displays have. Accents are dropped, and anything else is a ?."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return letters.encode("ascii", "replace").decode().replace("`", "")


def note_for(screen: Screen) -> str:
    """The few letters that go beside an answer."""
    return "NOT SAVED" if screen.warning else screen.note or "earlier" * (screen.kind is ScreenKind.EARLIER)


def pages(lines: Iterable[str], letters: int, rows: int) -> list[list[str]]:
    """A line that could fit on one page is not split over two."""
    filled: list[list[str]] = [[]]
    for line in lines:
        wrapped = textwrap.wrap(plain(line), letters)
        if rows - len(filled[-1]) < len(wrapped) <= rows:
            filled.append([])
        for row in wrapped:
            if len(filled[-1]) == rows:
                filled.append([])
            filled[-1].append(row)
    return filled
