"""The keyboard as the button: Enter taps it, m holds it, ? opens the menu, and q quits."""

import os
from collections.abc import Iterator

HELP = "Enter is a tap of the button. Type m for a hold, ? for the menu or q to quit, and then Enter."


def typed_lines(descriptor: int = 0) -> Iterator[str]:
    """Lines of input. A thread that waited in sys.stdin would hold its lock while Python exits."""
    pending = b""
    try:
        while chunk := os.read(descriptor, 1024):
            *lines, pending = (pending + chunk).split(b"\n")
            yield from (line.decode(errors="replace").strip().lower() for line in lines)
    except OSError:
        return
