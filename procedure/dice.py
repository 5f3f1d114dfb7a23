"""The words that the rules and the reader share."""

from enum import StrEnum

FACES = range(1, 7)


class Colour(StrEnum):
    """The colour of a die's body."""

    WHITE = "white"
    BLUE = "blue"
    RED = "red"
    GREEN = "green"
    YELLOW = "yellow"
    BLACK = "black"
    OTHER = "other"


def check_face(value: int) -> int:
    """The value itself, if a die can show it."""
    if isinstance(value, bool) or value not in FACES:
        raise ValueError(f"a die shows 1 to 6, not {value!r}")
    return value


def bottom_face(value: int) -> int:
    """The face opposite `value`.

    >>> bottom_face(2)
    5
    """
    return 7 - value


def pip_places(value: int) -> list[tuple[int, int]]:
    """Where a face's pips sit, on a grid that runs from -1 to 1 each way.

    >>> pip_places(3)
    [(0, 0), (-1, 1), (1, -1)]
    """
    pairs = [(-1, 1), (1, -1), (-1, -1), (1, 1), (-1, 0), (1, 0)]
    return [(0, 0)] * (value % 2) + pairs[: value - value % 2]
