"""Checks the middle of a face, where a speck can add a pip and something thin can hide some.

A speck anywhere else, or a line that misses the middle, leaves a pattern that no face has.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.media.pixels import Array, Frame
from vision.stages.prediction import CROP_PX, CROP_WIDTHS, FacePrediction, crop


@dataclass(frozen=True, kw_only=True)
class BlemishLimits:
    """What passes for a speck or a line. Contrasts are in levels of 255."""

    # A middle pip with less than this share of the others' ink is a speck. Higher refuses pips under a glint.
    least_ink: float = 0.72
    # One that is burnt out, and brighter than the others by so much, is a lamp's reflection.
    burnt_level: float = 250
    most_brighter: float = 20
    # Pips and lines that are fainter than this are not judged, since noise would decide.
    least_contrast: float = 15
    # A line's colour changes along it by at most this share of its contrast with the table.
    most_change: float = 1.0


LIMITS = BlemishLimits()
# The side of a crop for the line, in edges of the die.
LINE_CROP_EDGES = 2.5
MIDDLE = (CROP_PX - 1) / 2
# Wider than any pip of a 3 or a 5, in a crop of the usual size.
WIDER_THAN_A_PIP = np.ones((11, 11), np.uint8)


def _lines(turns: int, aside: Array, along: Array, edge_px: float) -> tuple[Array, Array]:
    """The x and y in a crop of points on straight lines, with a row for each place along them."""
    along, aside, angle = np.meshgrid(along, aside, np.arange(turns) * np.pi / turns, indexing="ij")
    x, y = along * np.cos(angle) - aside * np.sin(angle), along * np.sin(angle) + aside * np.cos(angle)
    x, y = ((MIDDLE + edge_px * at).reshape(len(along), -1).astype(np.float32) for at in (x, y))
    return x, y


TURNS = 36
# The first and last three places lie beyond the die.
ALONG = np.array([-1.1, -0.95, -0.8, -0.5, -0.25, 0, 0.25, 0.5, 0.8, 0.95, 1.1])
# Four lines through the middle, between their flanks on either side.
ASIDE = np.add.outer([-0.28, 0, 0.28], [-0.1, -0.03, 0.03, 0.1]).ravel()
LINES = _lines(TURNS, ASIDE, ALONG, CROP_PX / LINE_CROP_EDGES)
OUTER_PIPS = _lines(18, np.zeros(1), np.outer([-1, 1], np.linspace(0.18, 0.44, 6)), CROP_PX / CROP_WIDTHS)
# Those of its rows that are clear of a reflection in the middle.
CLEAR_OF_THE_MIDDLE = [2, 3, 4, 5, 8, 9, 10, 11]


def has_speck(frame: Frame, face: FacePrediction) -> bool:
    """Whether the middle pip of a 3 or a 5 differs in size or contrast from those on either side of it."""
    if face.value not in (3, 5) or face.confidence < 0.5:
        return False
    grey = cv2.cvtColor(_around_top(frame, face, CROP_WIDTHS), cv2.COLOR_BGR2GRAY)
    top = np.sort(grey[15:33, 15:33], axis=None)
    darkest, body, palest = top[[10, len(top) // 2, -10]].tolist()
    spots = cv2.MORPH_TOPHAT if palest - body > body - darkest else cv2.MORPH_BLACKHAT
    ink = cv2.GaussianBlur(cv2.morphologyEx(grey, spots, WIDER_THAN_A_PIP), (0, 0), 1.6)
    _, middle_ink, _, (x, y) = cv2.minMaxLoc(ink[21:27, 21:27])
    places = OUTER_PIPS[0] + (x - 2.5), OUTER_PIPS[1] + (y - 2.5)
    outer_ink = float(np.minimum(*np.split(cv2.remap(ink, *places, cv2.INTER_LINEAR), 2)).max())
    if grey[21 + y, 21 + x] > LIMITS.burnt_level:
        soft = cv2.GaussianBlur(grey, (0, 0), 1)  # A pip may have a small glint of its own.
        outer_level = float(cv2.remap(soft, *places, cv2.INTER_LINEAR)[CLEAR_OF_THE_MIDDLE].max())
        if soft[21 + y, 21 + x] > outer_level + LIMITS.most_brighter:
            return True
    return outer_ink > LIMITS.least_contrast and middle_ink < LIMITS.least_ink * outer_ink


def has_line(frame: Frame, face: FacePrediction) -> bool:
    """Whether a band of one colour crosses the middle of a 2 or a 4, and goes on past both edges."""
    if face.value not in (2, 4) or face.confidence < 0.5:
        return False
    points = cv2.remap(_around_top(frame, face, LINE_CROP_EDGES), *LINES, cv2.INTER_LINEAR)
    left, line, right = np.split(np.array(cv2.split(points), np.int16), 3, axis=2)
    stands_out = np.minimum(np.abs(line - left).max(0), np.abs(line - right).max(0))
    contrast = np.minimum(stands_out[:3], stands_out[-3:]).min(0)
    is_even = np.ptp(line, axis=1).max(0) < LIMITS.most_change * contrast
    return bool((is_even & (contrast > LIMITS.least_contrast)).any())


def _around_top(frame: Frame, face: FacePrediction, edges: float) -> Frame:
    x, y = (face.spot.x, face.spot.y) + face.slant * face.spot.size / 2
    return crop(frame, x, y, face.spot.size * edges / CROP_WIDTHS)
