"""Tells a die that leans from a flat one that is seen at a slant.

A slant is the top face's normal as the camera sees it, right and down: the sine of an angle.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from vision.media.pixels import Array
from vision.results import Flat
from vision.stages.prediction import FacePrediction


@dataclass(frozen=True, kw_only=True)
class Leaning:
    """How far a die's slant may be from a flat die's."""

    # Where the camera is calibrated. Lower refuses flat dice, whose slant is read to about 4 degrees.
    most_deg: float = 21
    # Elsewhere dice are compared with each other. This much of a difference may go unexplained,
    # less a part for a die that by itself looks sure to be leaning.
    most_difference: float = 0.6
    less_if_suspect: float = 0.65
    # A die that by itself looks this likely to lean is suspected of it. Lower suspects covered dice too.
    suspect: float = 0.2
    # The slant that a lens adds from one corner of a frame to the opposite one, at most.
    widest_lens: float = 1.3


LEANING = Leaning()


def may_lean(face: FacePrediction) -> bool:
    return face.leans > LEANING.suspect


def lean_deg(face: FacePrediction, flat: Flat) -> float:
    """The angle between a die's top face and the table."""
    right, down = face.spot.x - flat.x, face.spot.y - flat.y
    expected = (flat.slant[0] + flat.per_px * right, flat.slant[1] + flat.per_px * down)
    chord = math.dist(_normal(face.slant.tolist()), _normal(expected))
    return math.degrees(2 * math.asin(min(1, chord / 2)))


def _normal(slant: Sequence[float]) -> tuple[float, float, float]:
    return slant[0], slant[1], math.sqrt(max(0, 1 - slant[0] ** 2 - slant[1] ** 2))


def leaning_die(
    faces: Sequence[FacePrediction], diagonal_px: float, flat: Flat | None = None
) -> FacePrediction | None:
    """The die whose slant does not fit the table, or without `flat`, that no camera explains."""
    odd = [f for f in faces if flat and lean_deg(f, flat) > LEANING.most_deg]
    # If every die seems to lean, the camera has more likely been knocked since it was calibrated.
    if flat is None or len(odd) == len(faces) > 1:
        odd = [a for a, b in permutations(faces, 2) if _is_odd(a, b, diagonal_px)]
    return max(odd, key=lambda face: face.leans, default=None)


def _is_odd(face: FacePrediction, other: FacePrediction, diagonal_px: float) -> bool:
    apart: Array = np.array([face.spot.x - other.spot.x, face.spot.y - other.spot.y]) / diagonal_px
    differ = face.slant - other.slant
    lens = min(max(0, differ @ apart / (apart @ apart + 1e-9)), LEANING.widest_lens)
    suspicion = math.sqrt(face.leans)  # Flat dice get almost none, so even a small chance tells.
    unexplained = math.hypot(*(differ - lens * apart))
    return unexplained > LEANING.most_difference - LEANING.less_if_suspect * suspicion
