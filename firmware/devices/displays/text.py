"""What the small displays share: plain letters, and text in pages."""

import textwrap
import unicodedata
from collections.abc import Iterable

from firmware.core.screen import Screen, ScreenKind

PAGE_S = 2.5
MAX_DICE_DRAWN = 5  # More than this are given in words alone.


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


def page_number(shown_for_s: float) -> int:
    return int(shown_for_s / PAGE_S)
