"""Tells a picture that has shifted or turned, dice and all, from a new throw of the same values."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from vision.media.pixels import Array, Frame
from vision.results import Reading, Sighting, Spot
from vision.stream.changes import Change, change_between
from vision.stream.stillness import detail_of
from vision.stream.touches import touched_dice


@dataclass(frozen=True, kw_only=True)
class Knocks:
    """What a knock can do to the picture. Wider limits cost time, when a throw repeats its values."""

    turns_deg: Sequence[float] = range(-45, 46, 2)
    zooms: Sequence[float] = (0.88, 0.94, 1, 1.06, 1.13)
    # Each die must come to within this share of its width of where the picture's movement takes it.
    slack: float = 0.3
    # The detail of the two pictures must then correlate this well, and this much better than if the
    # floor had stayed. Lower takes a throw of the same values for a knock.
    least_match: float = 0.5
    least_gain: float = 0.15
    # A floor has detail to go by if this share of it has an edge of this height, on a log scale.
    least_detailed_share: float = 0.03
    edge_height: float = 0.035
    # Dice are followed through this many knocks.
    most_remembered: int = 4


KNOCKS = Knocks()


@dataclass(frozen=True)
class Scene:
    """Dice at rest, with their frame and its thumbnail."""

    frame: Frame
    small: Frame
    reading: Reading
    earlier: tuple[Reading, ...] = ()  # The same dice, before each knock.
    touched: tuple[Sighting, ...] = ()

    @property
    def spots(self) -> list[Spot]:
        return [die.moved(self.small.shape[1] / self.frame.shape[1]) for die in self.reading.dice]


def with_history(now: Scene, before: Scene | None) -> Scene:
    """The scene, with what the one before it tells of its dice."""
    if before is None or before.small.shape != now.small.shape:
        return now
    change = change_between(before.reading.dice, now.reading.dice)
    touched = touched_dice(before.reading.dice, before.frame, now.reading.dice, now.frame)
    if change is Change.NONE and not touched:
        return replace(now, earlier=before.earlier)
    if change in (Change.NONE, Change.BUMPED, Change.SLID, Change.SCATTERED) and _moved_as_a_whole(
        before, now
    ):
        return replace(now, earlier=(*before.earlier, before.reading)[-KNOCKS.most_remembered :])
    return replace(now, touched=touched)


def grey_detail(small: Frame) -> Array:
    return cv2.transform(detail_of(small), np.full((1, 3), 1 / 3, np.float32))


def has_detail(detail: Array) -> bool:
    return bool((np.abs(detail) > KNOCKS.edge_height).mean() > KNOCKS.least_detailed_share)


def clear_of(spots: Sequence[Spot], shape: Sequence[int], reach: float) -> Array:
    """A mask that is 0 within `reach` widths of each spot, and 1 elsewhere."""
    mask = np.ones(shape[:2], np.uint8)
    for spot in spots:
        cv2.circle(mask, (round(spot.x), round(spot.y)), math.ceil(spot.size * reach), (0,), -1)
    return mask


def _moved_as_a_whole(before: Scene, now: Scene) -> bool:
    was, detail = (grey_detail(scene.small) for scene in (before, now))
    clear = clear_of([*before.spots, *now.spots], detail.shape, 1.6)
    by_the_floor = has_detail(was * clear) or len(now.spots) == 1
    was, detail = cv2.blur(was, (3, 3)), cv2.blur(detail, (3, 3))
    if by_the_floor:
        needed = max(KNOCKS.least_match, correlation(was, detail, clear) + KNOCKS.least_gain)
    else:  # Only the dice can tell. Thrown ones would not lie turned alike.
        clear, needed = 1 - clear_of(now.spots, detail.shape, 0.8), 1 - KNOCKS.least_gain
    for matrix in _movements(before.spots, now.spots) if needed < 1 else ():
        moved, in_view = (cv2.warpAffine(it, matrix, detail.shape[::-1]) for it in (was, np.ones_like(clear)))
        if correlation(moved, detail, clear * in_view) > needed:
            return True
    return False


def _movements(before: Sequence[Spot], now: Sequence[Spot]) -> Iterator[Array]:
    """Each shift, turn and zoom that takes these dice to those, as an affine matrix."""
    starts, ends = (np.array([complex(spot.x, spot.y) for spot in spots]) for spots in (before, now))
    for degrees, zoom in product(KNOCKS.turns_deg, KNOCKS.zooms):
        turn = cmath.rect(zoom, math.radians(degrees))
        shift = ends.mean() - starts.mean() * turn
        if np.abs((starts * turn + shift)[:, None] - ends).min(1).max() < KNOCKS.slack * now[0].size:
            yield np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def correlation(a: Array, b: Array, mask: Array) -> float:
    a, b = a * mask, b * mask
    return float(np.vdot(a, b) / math.sqrt(np.vdot(a, a) * np.vdot(b, b) + 1e-9))
