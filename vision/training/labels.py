"""What the networks should learn about a small picture, rendered or real."""

from collections.abc import Sequence

import numpy as np

from vision.media.pixels import Array

SIDE_PX = 208
MOST_DICE = 14
MOST_DECOYS = 8
# A die is still to be found if this share of it shows.
LEAST_VISIBLE = 0.28
# A die that is neither clearly readable nor clearly not. It teaches only that a die is there.
BORDERLINE = -1
# A die with no pips on top that is hard to see. It may be called unreadable or unfamiliar.
NO_VALUE = -2
UNKNOWN_COLOUR = -1

DIE = np.dtype(
    [
        ("x", "f4"), ("y", "f4"), ("size", "f4"), ("kind", "i1"), ("colour", "i1"),
        ("visible", "f4"), ("slant", "f4", 2), ("pips", "f4", (6, 2)),
        ("lean", "f4"), ("rivals", "f4", (3, 2)), ("spins", "?"),
        ("real", "?"),  # Nothing after `visible` is known of a real die, and its place is rough.
    ]
)  # fmt: skip
# Unused rows of dice and decoys have size 0. A decoy is the x, y and size of a thing that is no die.
# A sample that is `partial` may hold dice that nobody labelled.
SAMPLE = np.dtype(
    [
        ("frame", "u1", (SIDE_PX, SIDE_PX, 3)), ("dice", DIE, MOST_DICE),
        ("decoys", "f4", (MOST_DECOYS, 3)), ("partial", "?"),
    ]
)  # fmt: skip
Sample = tuple[Array, Array, Array, bool]


def sample(frame: Array, dice: Sequence[tuple[object, ...]], decoys: Sequence[tuple[float, ...]]) -> Sample:
    """A rendered scene as a row of SAMPLE, in which every die is labelled."""
    rows, places = np.zeros(MOST_DICE, DIE), [*decoys, *[(0, 0, 0)] * MOST_DECOYS]
    rows[: len(dice)] = np.array(dice, DIE)
    return frame, rows, np.array(places[:MOST_DECOYS], np.float32), False


def is_blank(spots: Array, dice: Array) -> Array:
    """For each x, y and size: whether it is a poor match for every one of a scene's dice."""
    x, y, size = (spots[..., i, None] for i in range(3))
    away = np.hypot(x - dice["x"], y - dice["y"])
    on_a_seam = (away < 0.75 * dice["size"]).sum(-1, keepdims=True) > 1
    close = away < np.where(on_a_seam, 0.43, 0.6) * dice["size"]
    alike = (size > 0.52 * dice["size"]) & (size < 1.85 * dice["size"])
    return np.asarray(~(close & alike).any(-1) & (spots[..., 2] > 8))
