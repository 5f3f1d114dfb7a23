"""Tells a die from its reflection in a glossy wall of the tray."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np

from vision.media.pixels import Array, Frame
from vision.stages.prediction import CROP_PX, FacePrediction, crop


@dataclass(frozen=True, kw_only=True)
class ReflectionLimits:
    """What passes for a reflection. Looser limits refuse more pairs of like dice that lie close together."""

    # The distance between the two centres, in edges of the die.
    farthest: float = 3.5
    # A wall mirrors only part of the light, so each channel is at most this share of the die's level.
    brightest: float = 0.72
    # The correlation between one top face and the mirror image of the other.
    least_likeness: float = 0.7


LIMITS = ReflectionLimits()
# The part of a crop that a top face fills, and the same with room for an aim that is a little off.
TOP, NEAR_TOP = np.s_[15:33, 15:33], np.s_[12:36, 12:36]


def find_reflection(frame: Frame, faces: Sequence[FacePrediction]) -> FacePrediction | None:
    """A face that looks like the dim mirror image of another, if there is one."""
    for image, die in permutations(faces, 2):
        if image.spot.distance_to(die.spot) < LIMITS.farthest * die.spot.size and _mirrors(frame, image, die):
            return image
    return None


def _mirrors(frame: Frame, image: FacePrediction, die: FacePrediction) -> bool:
    if (_mean_colour(frame, image) > LIMITS.brightest * _mean_colour(frame, die)).any():
        return False
    dim, bright = _top_face(frame, image, die), _top_face(frame, die, image)[::-1][TOP]
    likeness = cv2.matchTemplate(dim[NEAR_TOP], bright.copy(), cv2.TM_CCOEFF_NORMED)
    return bool(likeness.max() > LIMITS.least_likeness)


def _mean_colour(frame: Frame, face: FacePrediction) -> Array:
    x, y, half = round(face.spot.x), round(face.spot.y), round(face.spot.size * 0.35)
    return np.array(
        cv2.mean(frame[max(0, y - half) : max(1, y + half), max(0, x - half) : max(1, x + half)])[:3]
    )


def _top_face(frame: Frame, face: FacePrediction, other: FacePrediction) -> Array:
    """The crop round a top face, turned so that the other die lies to its right."""
    spot = face.spot
    x, y = (spot.x, spot.y) + face.slant * spot.size / 2
    bearing_deg = math.degrees(math.atan2(other.spot.y - spot.y, other.spot.x - spot.x))
    turn = cv2.getRotationMatrix2D(((CROP_PX - 1) / 2,) * 2, bearing_deg, 1)
    return cv2.warpAffine(crop(frame, x, y, spot.size), turn, (CROP_PX, CROP_PX))
