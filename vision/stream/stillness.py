"""Tells from pixels alone how long a scene has been still, even if the camera sways."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.media.pixels import Array, Frame, within
from vision.results import Spot
from vision.stages.prediction import crop

THUMBNAIL_PX = 160
# Added to each level before its log is taken, so that noise in the dark counts for little.
LOG_OFFSET = 30
LOG_LEVELS = np.log(np.arange(256) + LOG_OFFSET).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Motion:
    """What counts as movement."""

    # The largest change in fine detail, on a log scale, that is none. Noise reaches about 0.1 and a
    # rolling die 0.6. Higher misses faint dice.
    most_change: float = 0.28
    # In an empty tray a false alarm delays no answer, and a white die on a pale floor changes little.
    most_change_if_empty: float = 0.13
    # How fast the whole picture may drift, in lengths of its longer side a second. Faster would let
    # dice that slide over a bare floor pass for a camera that sways.
    fastest_sway: float = 0.25
    # After drifting this share of its longer side, the picture is compared with a newer frame.
    longest_drift: float = 0.015
    # The mean change in a close-up of a die that is none: this many levels, and this many times the
    # frame's noise. A die that spins changes by 4 levels or more. Higher reads a fast one as a 1.
    close_up_levels: float = 0.8
    close_up_noises: float = 0.7


MOTION = Motion()


def thumbnail(frame: Frame) -> Frame:
    return cv2.GaussianBlur(within(frame, THUMBNAIL_PX), (3, 3), 0)


def detail_of(small: Frame) -> Array:
    """A small picture's fine detail. Soft shadows and a change of exposure hardly alter it."""
    levels = cv2.LUT(small, LOG_LEVELS)
    return np.asarray(levels - cv2.blur(levels, (7, 7)))


class CloseUps:
    """Tells how long some dice have looked just the same. A spin is too fine for a thumbnail to show."""

    def __init__(self, spots: Sequence[Spot], frame: Frame, at_s: float) -> None:
        self.spots, self._anchor, self.since_s = spots, frame, at_s

    def feed(self, frame: Frame, at_s: float) -> None:
        noise = float(np.median(cv2.absdiff(frame[::8, ::8], self._anchor[::8, ::8])))
        limit = MOTION.close_up_levels + MOTION.close_up_noises * noise
        for spot in self.spots:
            change = _close_up(frame, spot) - _close_up(self._anchor, spot)
            if np.abs(change - change.mean()).mean() > limit:
                self._anchor, self.since_s = frame, at_s


def _close_up(frame: Frame, spot: Spot) -> Array:
    pixels = crop(frame, spot.x, spot.y, spot.size * 0.7, 24)
    return cv2.GaussianBlur(pixels.astype(np.float32), (3, 3), 0)


class Stillness:
    def __init__(self) -> None:
        self._anchor: Array | None = None
        self._drift, self._last_s = (0.0, 0.0), 0.0
        self.since_s = 0.0

    def feed(self, small: Frame, at_s: float, *, is_empty: bool = False) -> bool:
        """Take a frame's thumbnail, and say whether anything has moved."""
        detail = detail_of(small)
        anchor, elapsed_s, self._last_s = self._anchor, at_s - self._last_s, at_s
        if anchor is not None and anchor.shape == detail.shape:
            most_change = MOTION.most_change_if_empty if is_empty else MOTION.most_change
            if cv2.norm(detail, anchor, cv2.NORM_INF) <= most_change:
                self._drift = (0, 0)
                return False
            if self._swayed(anchor, detail, elapsed_s, most_change):
                return False
        self._anchor, self._drift, self.since_s = detail, (0, 0), at_s
        return True

    def _swayed(self, anchor: Array, detail: Array, elapsed_s: float, most_change: float) -> bool:
        """Whether one slow shift of the whole picture explains the change."""
        height, width = detail.shape[:2]
        if min(height, width) < 24:
            return False
        window = cv2.createHanningWindow((width, height), cv2.CV_32F)
        grey = np.ones((1, 3))
        (right, down), _ = cv2.phaseCorrelate(
            cv2.transform(anchor, grey), cv2.transform(detail, grey), window
        )
        step_px, drift_px = math.dist((right, down), self._drift), math.hypot(right, down)
        if drift_px < 0.1 or step_px > MOTION.fastest_sway * THUMBNAIL_PX * min(elapsed_s, 0.1):
            return False
        shifted = cv2.warpAffine(anchor, np.array([[1, 0, right], [0, 1, down]]), (width, height))
        inside = (slice(margin := math.ceil(drift_px) + 3, -margin),) * 2
        come, gone = (_beyond(a, b)[inside].max(initial=0) for a, b in ((detail, shifted), (shifted, detail)))
        # Blur takes some detail away, but only from a picture that has really shifted.
        has_shifted = np.abs(detail - shifted)[inside].sum() < np.abs(detail - anchor)[inside].sum()
        if come > most_change * 0.7 or gone > most_change * (1 if has_shifted else 0.7):
            return False
        self._drift = (right, down)
        if drift_px > MOTION.longest_drift * THUMBNAIL_PX:
            self._anchor, self._drift = detail, (0, 0)
        return True


def _beyond(detail: Array, other: Array) -> Array:
    """How far each pixel is from all its neighbours in the other. A swaying camera also turns a little."""
    near = np.ones((3, 3), np.uint8)
    return np.asarray(np.maximum(detail - cv2.dilate(other, near), cv2.erode(other, near) - detail))
