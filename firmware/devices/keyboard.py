"""The keyboard as the button: Enter presses it, m and Enter holds it, and q and Enter quits."""

import os
from collections.abc import Iterator

HELP = "Press Enter to read the dice, m and Enter to switch games, q and Enter to quit."


def typed_lines(descriptor: int = 0) -> Iterator[str]:
    """Lines of input. A thread that waited in sys.stdin would hold its lock while Python exits."""
    pending = b""
    try:
        while chunk := os.read(descriptor, 1024):
            *lines, pending = (pending + chunk).split(b"\n")
            yield from (line.decode(errors="replace").strip().lower() for line in lines)
    except OSError:
        return
