"""Tells a picture that has shifted, turned or tilted, dice and all, from a new throw of the same values."""

import cmath
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product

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

    turns_deg: Sequence[float] = range(-45, 46, 3)
    zooms: Sequence[float] = (0.9, 1, 1.1)
    # Each die must come to within this share of its width of where the picture's movement takes it.
    slack: float = 0.7
    # The detail of the two pictures must then correlate this well, and this much better than if the
    # floor had stayed. Lower takes a throw of the same values for a knock.
    least_match: float = 0.6
    least_gain: float = 0.15
    least_match_of_dice: float = 0.85  # On a floor that has no detail.
    # If the floors correlate less than this as they are, several dice need only have kept their layout.
    surely_moved: float = 0.5
    tries: int = 4  # So many of the likeliest movements are tried with a tilt too.
    # A floor has detail to go by if this share of it has an edge of this height, on a log scale.
    least_detailed_share: float = 0.03
    edge_height: float = 0.035
    plain_edge: float = 0.1  # No edge counts for more than this, be it ever so bold.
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

    @cached_property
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
    clear, is_lone = clear_of([*before.spots, *now.spots], detail.shape, 1.6), len(now.spots) == 1
    by_the_floor = has_detail(was * clear) or is_lone
    was, detail = (
        cv2.blur(np.clip(it, -KNOCKS.plain_edge, KNOCKS.plain_edge), (3, 3)) for it in (was, detail)
    )
    if not by_the_floor:  # Only the dice can tell. Thrown ones would not lie turned alike.
        clear = 1 - clear_of(now.spots, detail.shape, 0.8)
    in_place = correlation(was, detail, clear) if by_the_floor else 0
    needed = max(
        KNOCKS.least_match if by_the_floor else KNOCKS.least_match_of_dice, in_place + KNOCKS.least_gain
    )
    if needed >= 1:
        return False
    possible = [it for it in _movements(before, now) if _takes_the_dice(it, before, now)]
    if by_the_floor and not is_lone and in_place < KNOCKS.surely_moved:
        return bool(possible)  # A throw at that very moment would seldom keep both the values and the layout.

    def match(movement: Array) -> float:
        moved, seen = (
            cv2.warpPerspective(it, movement, was.shape[::-1]) for it in (was, np.ones_like(clear))
        )
        return correlation(moved, detail, clear * seen)

    best = sorted(possible, key=match, reverse=True)[: KNOCKS.tries]
    tilted = (_with_tilt(movement, was, detail) for movement in best)
    return any(_takes_the_dice(it, before, now) and match(it) > needed for it in chain(best[:1], tilted))


def _movements(before: Scene, now: Scene) -> Iterator[Array]:
    """Each turn and zoom, with the shift that takes the middle of the dice to where that is now."""
    start, end = (np.mean([complex(spot.x, spot.y) for spot in scene.spots]) for scene in (before, now))
    for degrees, zoom in product(KNOCKS.turns_deg, KNOCKS.zooms):
        turn = cmath.rect(zoom, math.radians(degrees))
        shift = end - start * turn
        yield np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])


def _takes_the_dice(movement: Array, before: Scene, now: Scene) -> bool:
    starts, ends = (np.array([[(spot.x, spot.y) for spot in scene.spots]]) for scene in (before, now))
    gaps = np.linalg.norm(cv2.perspectiveTransform(starts, movement).swapaxes(0, 1) - ends, axis=2)
    return bool(gaps.min(1).max() < KNOCKS.slack * now.spots[0].size)


def _with_tilt(movement: Array, was: Array, detail: Array) -> Array:
    """The movement, with whatever change of perspective makes the edges of two pictures match best."""
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)
    everywhere = np.ones(was.shape, np.uint8)
    fitted: Array = movement.astype(np.float32)
    with suppress(cv2.error):  # They have nothing in common.
        for a, b, blur_px in ((abs(was), abs(detail), 41), (abs(was), abs(detail), 15), (was, detail, 3)):
            fitted = cv2.findTransformECC(a, b, fitted, cv2.MOTION_HOMOGRAPHY, until, everywhere, blur_px)[1]
    return fitted


def correlation(a: Array, b: Array, mask: Array) -> float:
    a, b = a * mask, b * mask
    return float(np.vdot(a, b) / math.sqrt(np.vdot(a, a) * np.vdot(b, b) + 1e-9))
