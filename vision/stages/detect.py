"""The first stage: finds the places in a frame that may hold a die."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vision.media.pixels import BEYOND, Array, Frame, resized
from vision.results import Spot
from vision.stages.network import Network, prepared

# What the network was trained for: its grid, and the shortest, usual and longest edge of a die.
CELL_PX = 4
SMALLEST_PX, USUAL_PX, LARGEST_PX = 10, 17, 28
# One of its outputs stands for a square of this side, and depends on pixels up to this far beyond it.
STRIDE_PX, REACH_PX = 2 * CELL_PX, 48
# Its memory grows with the area that it is given, by about 100 bytes a pixel.
STRIP_AREA_PX = 130_000
# From one level of the search to the next, so that their ranges of size just overlap.
STEP = 2.3
# Two detections of one die are within this factor of one size.
SAME_SIZE = 1.7


@dataclass(frozen=True, kw_only=True)
class Search:
    """One way of viewing a frame."""

    # The finest level has this area. 400 x 300 finds dice down to about 3% of a photo's longer
    # side. Time grows in proportion.
    finest_area_px: int = 400 * 300
    # Dice of a known size are searched for at this edge. Less is quicker, but misses a stray die
    # that is much smaller than the others.
    known_die_px: float = 14.4
    # Lower finds fainter dice, but gives the classifier more to dismiss.
    least_score: float = 0.3
    mirrored: bool = False
    # A grey border round each level, which helps with a die that touches the edge or fills the frame.
    border_px: int = 0


@dataclass(frozen=True)
class Detection:
    """A place where the detector saw a die, and how sure it was."""

    spot: Spot
    score: float

    @property
    def likely(self) -> bool:
        return self.score > 0.5


class Detector:
    """Two copies of the network in locator.onnx, one for each level of a calibrated search.

    OpenCV sets a network up afresh whenever the size of its picture changes, which is slow.
    """

    def __init__(self, path: Path) -> None:
        self.finest, self.coarser = Network(path), Network(path)


def finest_scale(frame: Frame, search: Search, die_px: float | None = None) -> float:
    """The scale of the search's largest level. A known size of die makes it smaller and quicker."""
    area_px = frame.shape[0] * frame.shape[1]
    return min(1, search.known_die_px / die_px if die_px else math.sqrt(search.finest_area_px / area_px))


def detect(detector: Detector, frame: Frame, search: Search, die_px: float | None = None) -> list[Detection]:
    """Likely dice, the likeliest first. Given `die_px`, only those up to four times that size."""
    height, width = frame.shape[:2]
    scales = [finest_scale(frame, search, die_px)]
    while min(width, height) * scales[-1] > LARGEST_PX * 1.2 and not (die_px and len(scales) == 2):
        scales.append(scales[-1] / STEP)
    detections, level = [], frame
    for scale in scales:
        network = detector.finest if level is frame else detector.coarser
        level = resized(level, round(width * scale), round(height * scale))
        across, down = width / level.shape[1], height / level.shape[0]
        for score, x, y, size in _view(network, level, search):
            detections.append(Detection(Spot(x=x * across, y=y * down, size=size * across), score))
    return distinct(detections)


def distinct(detections: Sequence[Detection]) -> list[Detection]:
    """The likeliest detection of each die, the likeliest first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda detection: -detection.score):
        if not any(same_die(detection.spot, other.spot) for other in kept):
            kept.append(detection)
    return kept


def same_die(a: Spot, b: Spot) -> bool:
    small, large = (a.size, b.size) if a.size < b.size else (b.size, a.size)
    return large < SAME_SIZE * small and a.distance_to(b) < 0.5 * small


def _view(network: Network, level: Frame, search: Search) -> Iterator[tuple[float, float, float, float]]:
    """The score, x, y and size of each peak, in the level's own pixels."""
    (height, width), border = level.shape[:2], search.border_px
    shown = cv2.flip(level, 1) if search.mirrored else level
    if border:
        shown = cv2.copyMakeBorder(shown, *(border,) * 4, cv2.BORDER_CONSTANT, value=(BEYOND,) * 3)
    for score, x, y, size in _peaks(in_strips(network, shown), shown, search.least_score):
        x, y = x - border, y - border
        if -size / 4 < x < width + size / 4 and -size / 4 < y < height + size / 4:
            yield score, width - x if search.mirrored else x, y, size


def in_strips(network: Network, shown: Frame) -> Array:
    """The network's outputs. A large picture goes through in overlapping strips, to save memory."""
    planes, (height, width) = prepared(shown), shown.shape[:2]
    rows = STRIDE_PX * math.ceil(height / math.ceil(height * width / STRIP_AREA_PX) / STRIDE_PX)
    parts = []
    for top in range(0, height, rows):
        above = min(top, REACH_PX)
        outputs = network.run(planes[:, top - above : top + rows + REACH_PX])
        parts.append(outputs[:, above // STRIDE_PX : (above + rows) // STRIDE_PX])
    return np.concatenate(parts, 1)


def _peaks(outputs: Array, shown: Frame, least_score: float) -> Iterator[tuple[float, float, float, float]]:
    rows, columns = outputs.shape[1:]
    planes = outputs.reshape(4, 2, 2, rows, columns).transpose(0, 3, 1, 4, 2)
    # The network's grid can overhang the picture by a cell, where it sees dice that are not there.
    down, across = (math.ceil(side / CELL_PX) for side in shown.shape[:2])
    heat, dx, dy, log_size = planes.reshape(4, 2 * rows, 2 * columns)[:, :down, :across]
    least = math.log(least_score / (1 - least_score))
    tops = (heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    for cell in zip(*np.nonzero(tops), strict=True):
        yield (
            1 / (1 + math.exp(-heat[cell])),
            float((cell[1] + 0.5) * CELL_PX + dx[cell] * USUAL_PX),
            float((cell[0] + 0.5) * CELL_PX + dy[cell] * USUAL_PX),
            USUAL_PX * math.exp(log_size[cell]),
        )
