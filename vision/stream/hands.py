"""Finds a hand under or over the dice, by comparing two thumbnails of one scene.

Colour alone cannot tell skin from wood. A hand is also new to the scene, and reaches in from its edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from vision.media.pixels import Frame
from vision.results import Spot

RING = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))


@dataclass(frozen=True, kw_only=True)
class Hands:
    """What passes for a hand. Differences of colour are on a log scale."""

    # Skin has at least this much more red than green. Lower takes grey shadows for hands.
    least_redness: float = 0.08
    # It differs this much in hue from the floor that it hides. Lower takes a shadow on wood for a
    # hand, and higher misses a hand over wood.
    least_difference: float = 0.16
    # Of the points round the dice, it lies at this share or more.
    least_share_of_ring: float = 0.5
    # And this share of the picture is just as it was, to within the second figure. Otherwise it is a
    # new floor, a new light or a camera that has moved.
    least_share_unchanged: float = 0.3
    unchanged_within: float = 0.05


HANDS = Hands()


def hand_at(spots: Sequence[Spot], scene: Frame, without: Frame, *, gloved: bool = False) -> bool:
    """Whether `scene` has a hand round these places that `without` lacks. If `gloved`, of any colour."""
    if not spots or scene.shape != without.shape:
        return False
    now, before = (np.log(frame + np.float32(12)) for frame in (scene, without))
    blue, green, red = cv2.split(now)
    shift = now - before
    most, least = (reduce(extreme, cv2.split(shift)) for extreme in (np.maximum, np.minimum))
    new = most - least > HANDS.least_difference
    skin = (
        new & (red - green > HANDS.least_redness) & (red - blue > HANDS.least_redness) & (red - green < 0.85)
    )
    exposure = np.median(usual) if (usual := shift[::3, ::3][~new[::3, ::3]]).size else 0
    change = np.maximum(most - exposure, exposure - least)
    if (change < HANDS.unchanged_within).mean() < HANDS.least_share_unchanged:
        return False
    if gloved:
        # A glove of a coloured floor's very hue is less likely than a shadow that has come.
        is_coloured = np.ptp(before, axis=2) > 2 * HANDS.least_difference
        skin = (change > HANDS.least_difference) & (new | ~is_coloured | (least < exposure))
    parts = cv2.connectedComponents(
        cv2.morphologyEx(skin.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3)))
    )[1]
    reaching_in = np.setdiff1d(np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]]), [0])
    points = np.concatenate([complex(spot.x, spot.y) + RING * spot.size * 0.95 for spot in spots])
    clear = np.all([np.abs(points - complex(spot.x, spot.y)) > 0.8 * spot.size for spot in spots], axis=0)
    rows = np.clip(points[clear].imag.astype(int), 0, scene.shape[0] - 1)
    columns = np.clip(points[clear].real.astype(int), 0, scene.shape[1] - 1)
    return bool(np.isin(parts[rows, columns], reaching_in).sum() > HANDS.least_share_of_ring * len(rows))
