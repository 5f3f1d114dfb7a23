"""Compares a frame with the floor: has the picture moved, and what in it is neither floor nor light?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from vision.media.pixels import Array, Frame, resized
from vision.results import Spot
from vision.stream.knocks import KNOCKS, clear_of, correlation, grey_detail
from vision.stream.stillness import LOG_LEVELS, LOG_OFFSET
from vision.tray.floor import FLOOR, Floor, brightness, hue_gap, log_planes, roughness


@dataclass(frozen=True, kw_only=True)
class Tolerances:
    """How far a frame may be from the floor. Colours are on a log scale, and lengths in edges of a die."""

    # Light may change a place's hue this much, and by this share of its change in brightness.
    hue: float = 0.15
    hue_per_brightness: float = 0.25
    # It may make a place this much brighter than the lit floor, or this much darker. Wider limits let a
    # white or a black card on a grey floor pass for light.
    brighter: float = 0.22
    darker: float = 0.95
    # Something of the floor's own colour shows by hiding its grain. Less than the first share is left
    # there, while most of the floor shows the second.
    grain_left: float = 0.35
    grain_if_seen: float = 0.6
    # A thing that is narrower than this is a crumb: it is no die, and cannot hide one.
    narrowest: float = 0.66
    # A die that was read explains this much around its middle. More hides a die that touches it.
    die_reach: float = 0.8
    burnt_level: int = 245
    burnt_lift: float = 0.07  # On a white floor, glare need only be this much brighter.
    # A doubt is dropped if less than this share of its place has changed noticeably: by the second figure,
    # and by the third as a share of the floor's own contrast there. Higher drops a white die on white.
    crumb_share: float = 0.2
    noticeable: float = 0.05
    of_own_contrast: float = 0.6
    least_contrast: float = 0.06  # A mark on the floor must have this much to pass for a die.
    fainter_than_pips: float = 0.15  # Around such a mark, a neighbour's shadow may change this much.
    # The picture has moved if it correlates with the floor's edges less than the first figure. Below the
    # second, it may have moved a little, or be partly covered, and is searched for the floor.
    edges_if_moved: float = 0.6
    edges_if_unmoved: float = 0.88
    small_turns_deg: Sequence[float] = (0, -3, 3, -6, 6)


TOLERANCES = Tolerances()
MEAN = np.full((1, 3), 1 / 3, np.float32)


class Comparison:
    """One frame beside the floor. Spots are in the pixels of the frame, which is `frame_px` wide."""

    def __init__(self, floor: Floor, small: Frame, frame_px: int, dice: Sequence[Spot]) -> None:
        height, width = floor.in_tray.shape
        self._floor, self._scale = floor, width / frame_px
        self._fits = math.isclose(small.shape[0] / small.shape[1], height / width, rel_tol=0.05)
        self._picture = resized(small, width, height)
        self._levels = log_planes(self._picture)
        self._dice = [die.moved(self._scale) for die in dice]

    @cached_property
    def moved(self) -> bool:
        """Whether the camera or the tray has surely moved, or this is another scene altogether."""
        if not self._fits:
            return True
        return self.may_have_moved and (
            self._edges_in_place < TOLERANCES.edges_if_moved or _fits_better_elsewhere(*self._details)
        )

    @property
    def may_have_moved(self) -> bool:
        """Whether some of the floor's edges are not in place. They may only be covered."""
        return self._floor.detail is not None and self._edges_in_place < TOLERANCES.edges_if_unmoved

    @cached_property
    def _details(self) -> tuple[Array, Array]:
        """The floor's and the frame's."""
        clear, most = self._clear_of(self._dice, FLOOR.die_reach) & ~self.lost, KNOCKS.plain_edge
        assert self._floor.detail is not None
        was, now = (
            np.clip(it, -most, most) * clear for it in (self._floor.detail, grey_detail(self._picture))
        )
        return was, now

    @cached_property
    def _edges_in_place(self) -> float:
        was, now = self._details
        return correlation(was, now, edges) if (edges := np.abs(was) > KNOCKS.edge_height).any() else 1

    @cached_property
    def lost(self) -> Array:
        """A column that marks each row of one colour, where the floor has several: its data never came."""
        pixels = self._picture
        rows = pixels.reshape(len(pixels), -1)
        blank = (rows[:, 3:] == rows[:, :-3]).all(1)
        if blank.any():
            blank &= np.ptp(self._floor.levels, axis=2).max(0) > TOLERANCES.noticeable
            blank &= (pixels[:, 0].min(1) < TOLERANCES.burnt_level) & (pixels[:, 0] == pixels[-1, 0]).all(1)
        return np.asarray(blank[:, None])

    def is_unchanged(self, spot: Spot) -> bool:
        """Whether this very thing has always been here, as a screw has. A die would at least bring pips."""
        spot, was, share = spot.moved(self._scale), self._floor.levels, TOLERANCES.of_own_contrast
        middle = self._own_place(spot, 0.35)
        if middle is None or (contrast := _span(was[:, middle])) < TOLERANCES.least_contrast:
            return False
        if _span(self._levels[:, middle] - was[:, middle]) > share * contrast:
            return False
        if (whole := self._own_place(spot, 0.6)) is None:
            return False
        most = max(share * _span(was[:, whole]), TOLERANCES.fainter_than_pips)
        return _span(self._levels[:, whole] - was[:, whole]) < most

    def is_floor(self, spot: Spot) -> bool:
        """Whether nothing is new here but a crumb, at most."""
        spot = replace(spot := spot.moved(self._scale), size=max(spot.size, FLOOR.die_px))
        if (near := self._own_place(spot, 0.6)) is None or self.is_burnt(spot.moved(1 / self._scale)):
            return False
        was, change = self._floor.levels[:, near], (self._levels - self._floor.levels)[:, near]
        noticeable = max(TOLERANCES.noticeable, TOLERANCES.of_own_contrast * float(was.std(1).max()))
        changed = np.abs(change - np.median(change, 1, keepdims=True)).max(0) > noticeable
        return bool(changed.mean() < TOLERANCES.crumb_share)

    def _own_place(self, spot: Spot, reach: float) -> Array | None:
        """A mask of a thing's place, without the dice beside it. None if they leave too little."""
        others = [die for die in self._dice if die.distance_to(spot) > spot.size / 2]
        place = ~self._clear_of([spot], reach)
        near = place & self._clear_of(others, TOLERANCES.die_reach)
        return near if self._fits and 2 * near.sum() > place.sum() else None

    def things_in(self, region: Array) -> list[Spot]:
        """Whatever is in this part of the floor's picture that could be a die, or hide one."""
        side = max(2, round(TOLERANCES.narrowest * median(die.size for die in self._dice)))
        wide = cv2.erode(self._unexplained * region, np.ones((side, side), np.uint8), borderValue=(0,))
        if not wide.any():
            return []
        boxes = cv2.connectedComponentsWithStats(wide)[2][1:].tolist()
        return [
            Spot(x=left + across / 2, y=top + down / 2, size=min(across, down) + side).moved(1 / self._scale)
            for left, top, across, down, _ in sorted(boxes, key=lambda box: -box[4])
        ]

    def is_burnt(self, spot: Spot) -> bool:
        """Whether glare has left nothing to see in the middle of a thing."""
        near = ~self._clear_of([spot.moved(self._scale)], 0.4)
        return bool((self._picture[near].min(1) >= TOLERANCES.burnt_level).mean() > 0.5)

    @cached_property
    def _unexplained(self) -> Array:
        """A mask of what is not the floor, in any light or shadow, nor a die that was read."""
        floor, clear = self._floor, self._clear_of(self._dice, TOLERANCES.die_reach)
        sample = np.flatnonzero(floor.in_tray & clear & ~self.lost)[::7]
        if not len(sample):
            return np.asarray(clear & self.lost, np.uint8)
        was, now = (levels.reshape(3, -1)[:, sample] for levels in (floor.levels, self._levels))
        # The light and its tint are those of the lit part, in case a shadow falls on the rest.
        lifts = brightness(now - was)
        light = _quantile(lifts, 0.8)
        tint = _quantile((now - was - lifts)[:, lifts >= _quantile(lifts, 0.4)], 0.5)
        expected = np.minimum(floor.levels + (tint + light)[:, None, None], LOG_LEVELS[-1])
        bright = brightness(self._levels)
        lift, hue = (
            bright - brightness(expected),
            hue_gap(self._levels - _as_bright_as(expected, self._picture)),
        )
        # Where a shadow has gone since the floor was learnt, it is brighter, but no brighter than the rest.
        above_floor = np.minimum(lift, bright - (light + _quantile(brightness(was), 0.9)))
        odd = (
            (hue > TOLERANCES.hue + TOLERANCES.hue_per_brightness * np.abs(lift))
            | (above_floor > TOLERANCES.brighter)
            | (lift < -TOLERANCES.darker)
            | self._is_glare(expected, sample)
            | self._has_lost_its_grain(bright, sample)
            | self.lost
        )
        # Pips may be of the floor's colour.
        return cv2.morphologyEx((odd & clear).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))

    def _is_glare(self, expected: Array, sample: Array) -> Array:
        """A mask of what is burnt out. A pale floor shows that best in its dimmest colour."""
        burnt: Array = (now := self._levels.min(0)) > LOG_LEVELS[TOLERANCES.burnt_level]
        if burnt.any():
            was = expected.min(0)
            burnt &= now - np.maximum(was, _quantile(was.flat[sample], 0.9)) > TOLERANCES.burnt_lift
        return burnt

    def _has_lost_its_grain(self, bright: Array, sample: Array) -> Array:
        """A mask of what has become smooth. It is empty if the grain is blurred, or was only noise."""
        if self._floor.grain is not None:
            planes = brightness(self._floor.levels), bright
            was, now = (cv2.Laplacian(plane, cv2.CV_32F).flat[sample] for plane in planes)
            if _quantile(now * was - TOLERANCES.grain_if_seen * was * was, 0.5) > 0:
                return np.asarray(roughness(bright) < TOLERANCES.grain_left * self._floor.grain)
        return np.zeros(bright.shape, bool)

    def _clear_of(self, spots: Sequence[Spot], reach: float) -> Array:
        return clear_of(spots, self._picture.shape, reach).view(bool)


def _span(levels: Array) -> float:
    return float(np.ptp(levels, axis=1).max())


def _as_bright_as(levels: Array, picture: Frame) -> Array:
    """These log levels, in a light that makes each pixel as bright as the picture's."""
    colours = np.exp(levels)
    colours -= LOG_OFFSET
    wanted = cv2.transform(picture, MEAN)
    colours *= wanted / np.maximum(brightness(colours), 1)
    return np.asarray(np.log(np.maximum(colours + LOG_OFFSET, 1)))


def _quantile(values: Array, share: float) -> Array:
    """Along the last axis. For so few values, sorting is several times quicker than numpy's own."""
    return np.asarray(np.sort(values)[..., int(share * values.shape[-1])])


def _fits_better_elsewhere(was: Array, now: Array) -> bool:
    height, width = was.shape
    reach = width // 4
    around = cv2.copyMakeBorder(now, *(reach,) * 4, cv2.BORDER_CONSTANT)
    turned = (
        cv2.warpAffine(was, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height))
        for degrees in TOLERANCES.small_turns_deg
    )
    best = max(float(cv2.matchTemplate(around, floor, cv2.TM_CCORR).max()) for floor in turned)
    return bool(best - np.vdot(was, now) > KNOCKS.least_gain * np.vdot(was, was))
