"""Finds the places in a frame that may hold a die."""

import math
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from vision.network import Network
from vision.pixels import Array, Frame, resized
from vision.results import Spot

CELL_PX = 4
# The network finds dice whose edge is between these lengths.
SMALLEST_PX, LARGEST_PX = 11, 28
USUAL_PX = 17
STEP = 2.3
# The full search begins with the frame's area shrunk to this, which finds dice down to about 3%
# of a photo's longer side. Time grows in proportion.
FIRST_AREA_PX = 400 * 300
# Lower finds fainter dice, but gives the classifier more to dismiss.
LEAST_SCORE = 0.2
MOST_FINDS = 80


def scales(frame: Frame, die_px: float | None) -> Iterator[float]:
    """The sizes at which to search. Knowing the dice skips the fine ones, which cost most."""
    height, width = frame.shape[:2]
    scale = USUAL_PX / die_px if die_px else math.sqrt(FIRST_AREA_PX / (width * height))
    scale = min(scale, 1)
    yield scale
    while min(width, height) * scale > LARGEST_PX * 1.5:
        scale /= STEP
        yield scale


def locate(
    network: Network, frame: Frame, die_px: float | None = None, most_levels: int | None = None
) -> list[tuple[float, Spot]]:
    """Likely dice with their scores, the likeliest first."""
    height, width = frame.shape[:2]
    finds, level = [], frame
    for scale in islice(scales(frame, die_px), most_levels):
        level = resized(level, round(width * scale), round(height * scale))
        across, down = width / level.shape[1], height / level.shape[0]
        for score, x, y, size in _peaks(network(level)):
            finds.append((score, Spot(x=x * across, y=y * down, size=size * across)))
    kept: list[tuple[float, Spot]] = []
    for score, spot in sorted(finds, key=lambda find: -find[0])[: 2 * MOST_FINDS]:
        if not any(same_die(spot, other) for _, other in kept):
            kept.append((score, spot))
    return kept[:MOST_FINDS]


def same_die(a: Spot, b: Spot) -> bool:
    small, large = sorted((a.size, b.size))
    return large < 1.7 * small and a.distance_to(b) < 0.5 * small


def _peaks(outputs: Array) -> Iterator[tuple[float, float, float, float]]:
    rows, columns = outputs.shape[1:]
    planes = outputs.reshape(4, 2, 2, rows, columns).transpose(0, 3, 1, 4, 2)
    heat, dx, dy, log_size = planes.reshape(4, 2 * rows, 2 * columns)
    least = math.log(LEAST_SCORE / (1 - LEAST_SCORE))
    tops = (heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    for cell in zip(*np.nonzero(tops), strict=True):
        yield (
            1 / (1 + math.exp(-heat[cell])),
            float((cell[1] + 0.5) * CELL_PX + dx[cell] * USUAL_PX),
            float((cell[0] + 0.5) * CELL_PX + dy[cell] * USUAL_PX),
            USUAL_PX * math.exp(log_size[cell]),
        )
