"""Reads a face by comparing it with pictures of faces whose values a person gave.

The pictures are of pixels, not of a network's features, so they outlast a change of model.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from procedure.dice import Colour
from vision.media.pixels import Array, Frame
from vision.results import Appearance
from vision.stages.prediction import CROP_WIDTHS, NO_DIE, UNFAMILIAR, FacePrediction, appearance, crop
from vision.stages.verdict import CERTAINTY, is_sure


@dataclass(frozen=True, kw_only=True)
class MatchLimits:
    """How alike two faces must be. A difference is the worst place's, as a share of the contrast."""

    # Higher reads more throws of a taught die, but begins to give its values to other faces.
    most_difference: float = 0.21
    # This much will do for what is surely a die, if the networks' best guess agrees or all six faces of
    # that colour are known.
    most_with_support: float = 0.28
    # Every picture of another value must differ this much more.
    least_margin: float = 0.08
    # The classifier must give the die this chance of being of the picture's colour.
    least_colour_odds: float = 0.05
    # Pips that the networks are this sure of are compared only if they were once wrong about that value.
    beyond_doubt: float = 0.99


LIMITS = MatchLimits()
# A picture is this many pixels, and this many edges, wide. The disc of this radius in it is compared.
PICTURE_PX, PICTURE_EDGES, DISC_PX = 48, 1.2, 16.5
MIDDLE = (PICTURE_PX - 1) / 2
_DOWN, _ACROSS = np.indices((PICTURE_PX,) * 2) - MIDDLE
DISC = np.hypot(_DOWN, _ACROSS) < DISC_PX
# Glints lie along a face's edges, so the rim of the disc counts for less.
WEIGHTS = np.interp(np.hypot(_DOWN, _ACROSS)[DISC], (12, DISC_PX), (1, 0.45))
# The first, rough search tries every turn and shift here, at every other pixel of the disc.
POINTS = np.stack([_ACROSS, _DOWN], -1)[::2, ::2][DISC[::2, ::2]]
POSES = np.array(
    [
        [[math.cos(turn), -math.sin(turn), right], [math.sin(turn), math.cos(turn), down]]
        for turn in np.radians(np.arange(0, 360, 8))
        for right in (-2, 0, 2)
        for down in (-2, 0, 2)
    ]
)
MOST_REFINED = 4


@dataclass(frozen=True, eq=False)
class TaughtFace:
    picture: Frame = field(repr=False)
    value: int  # 0 is a thing that is no die.
    colour: Colour
    misread_as: int | None = None  # What the networks were sure that it showed.
    # False for a lesson against plain pips that nobody was asked about. It only puts a die in doubt.
    confirmed: bool = True

    def __hash__(self) -> int:
        return hash((self.picture.tobytes(), self.value, self.confirmed))

    def __eq__(self, other: object) -> bool:
        """A face that was saved and loaded again is the same one."""
        return isinstance(other, TaughtFace) and hash(self) == hash(other)

    @cached_property
    def levels(self) -> Array:
        return _levels(self.picture)

    @cached_property
    def samples(self) -> Array:
        return _standardised(cv2.GaussianBlur(self.levels, (0, 0), 1)[::2, ::2][DISC[::2, ::2]])


def top_picture(frame: Frame, die: Appearance) -> Frame:
    """A die's top face as if seen from straight above, at a fixed size."""
    slant = np.array(die.slant)
    x, y = (die.x, die.y) + slant * die.size / 2
    around = crop(frame, x, y, die.size * PICTURE_EDGES / CROP_WIDTHS, PICTURE_PX)
    foreshortened = np.eye(2) - np.outer(slant, slant) / (1 + math.sqrt(max(0.1, 1 - slant @ slant)))
    return _warped(around, _about_the_middle(np.column_stack([foreshortened, (0, 0)])))


def match_taught_face(taught: Sequence[TaughtFace], frame: Frame, face: FacePrediction) -> FacePrediction:
    """The prediction with a taught value, if a picture clearly matches. Otherwise it is returned as it is."""
    if face.confidence > LIMITS.beyond_doubt and all(known.misread_as != face.value for known in taught):
        return face
    die = appearance(frame, face)
    alike = [known for known in taught if die.colour_odds[known.colour] >= LIMITS.least_colour_odds]
    ranked = differences(top_picture(frame, die), alike)
    if not ranked:
        return face
    difference, best = ranked[0]
    if is_sure(face) and best.value == face.value:
        return face
    rival = min((other for other, known in ranked if known.value != best.value), default=math.inf)
    all_six = len({known.value for known in alike if known.colour is best.colour} - {0}) == 6
    agrees = face.value == best.value and face.confidence >= face.certainty
    only_its_value_in_doubt = face.presence >= CERTAINTY.surely_a_die and not is_sure(face)
    supported = best.value and (agrees or all_six) and only_its_value_in_doubt
    limit = LIMITS.most_with_support if supported else LIMITS.most_difference
    if difference > limit or rival - difference < LIMITS.least_margin:
        return face
    certain = np.eye(len(face.kinds))
    if not best.confirmed:
        return replace(face, kinds=0.6 * certain[face.value] + 0.4 * certain[UNFAMILIAR], taught=True)
    return replace(face, kinds=certain[best.value or NO_DIE], spins=0, taught=True)


def differences(picture: Frame, taught: Sequence[TaughtFace]) -> list[tuple[float, TaughtFace]]:
    """The few taught faces that are most like a picture, each with its difference, the least first."""
    if not taught:
        return []
    levels = _levels(picture)
    x, y = (POSES[:, :, :2] @ POINTS.T + POSES[:, :, 2:] + MIDDLE).astype(np.float32).transpose(1, 0, 2)
    turned = _standardised(cv2.remap(cv2.GaussianBlur(levels, (0, 0), 1), x, y, cv2.INTER_LINEAR))
    likeness = np.array([known.samples for known in taught]) @ turned.T
    order = np.argsort(-likeness.max(1)).tolist()
    rivals = [index for index in order if taught[index].value != taught[order[0]].value]
    chosen = {*order[: MOST_REFINED - 1], *rivals[:1]}
    found = [(_difference(taught[i].levels, levels, POSES[likeness[i].argmax()]), taught[i]) for i in chosen]
    return sorted(found, key=lambda pair: pair[0])


def _difference(known: Array, seen: Array, pose: Array) -> float:
    """The largest local difference between two faces, once they are aligned as well as they can be."""
    warp = _about_the_middle(pose)
    with suppress(cv2.error):  # Faces that are unlike may not align at all.
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
        inside = (np.hypot(_DOWN, _ACROSS) < DISC_PX + 1).astype(np.uint8)
        fitted = cv2.findTransformECC(known, seen, warp.copy(), cv2.MOTION_AFFINE, stop, inside, 3)[1]
        stretches = np.linalg.svd(fitted[:, :2], compute_uv=False)
        warp = fitted if stretches.min() > 0.8 and stretches.max() < 1.25 else warp
    ours, theirs = (cv2.GaussianBlur(levels, (0, 0), 1.2)[DISC] for levels in (known, _warped(seen, warp)))
    ours, theirs = _standardised(ours), _standardised(theirs)
    return float((np.abs(ours - theirs) * WEIGHTS).max() / (max(np.ptp(ours), np.ptp(theirs)) + 1e-9))


def _levels(picture: Frame) -> Array:
    """One channel: the colours along the axis in which the face varies most, with brighter as more."""
    colours = picture.astype(np.float32)
    axis = np.linalg.eigh(np.cov(colours[DISC].T))[1][:, -1]
    return np.asarray(colours @ (axis * math.copysign(1, axis.sum())), np.float32)


def _standardised(rows: Array) -> Array:
    centred = rows - rows.mean(-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-6))


def _about_the_middle(pose: Array) -> Array:
    shift = pose[:, 2] + MIDDLE - pose[:, :2] @ (MIDDLE, MIDDLE)
    return np.column_stack([pose[:, :2], shift]).astype(np.float32)


def _warped(picture: Array, warp: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, (PICTURE_PX,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def look_alikes(face: TaughtFace, others: Sequence[TaughtFace]) -> list[TaughtFace]:
    """Those of the other faces that the reader could take this one for."""
    same_colour = [other for other in others if other.colour is face.colour and other is not face]
    return [
        other for apart, other in differences(face.picture, same_colour) if apart < LIMITS.most_difference
    ]
