"""Reads every die in a frame, or refuses."""

import hashlib
import math
from pathlib import Path

from vision import advice
from vision.faces import Face, examine, sighting
from vision.locate import locate
from vision.network import MODELS, Network
from vision.pixels import Frame
from vision.results import Outcome, Reading, Reason, Refusal, Spot

# Higher misreads fewer dice and refuses more. docs/reader.md says how this was set.
SURE = 0.8
# And it must be at least this likely to be a die at all: a playing card has a very clear value.
SURELY_A_DIE = 0.9
# A find at least this likely to be a die must be read, or the frame is refused.
MIGHT_BE_A_DIE = 0.5
# Dice on one table are mostly within this factor of one size. Being so multiplies a find's odds of
# being a die, and being unlike every sure die divides them: that sinks weak finds only.
ALIKE, ODDS_IF_ALIKE, ODDS_IF_UNLIKE = 1.4, 3.0, 0.1
# A find of an unlike size that scores less than this is not worth a closer look.
WORTH_A_LOOK = 0.35
# Dice further than this factor from the size expected mean that the calibration is stale.
SIZE_SLACK = 1.25
# Known dice are searched for this much smaller than usual. More is quicker, but misses a stray
# die that is much smaller than the others.
COARSER = 1.18
# Two levels then find stray dice up to four times their size.
LEVELS_IF_KNOWN = 2
SMALLEST_FRAME_PX = 16


class Reader:
    """The two networks. Not to be shared between threads."""

    def __init__(self, models: Path = MODELS) -> None:
        paths = models / "locator.onnx", models / "faces.onnx"
        self._locator, self._faces = (Network(path) for path in paths)
        self.version = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]

    def read(self, frame: Frame, die_px: float | None = None) -> Outcome:
        """Every die in the frame. `die_px`, the expected length of an edge, only saves time."""
        if die_px is not None:
            outcome = judge(frame, self.find(frame, die_px * COARSER))
            if isinstance(outcome, Reading) and all(
                1 / SIZE_SLACK < die.size / die_px < SIZE_SLACK for die in outcome.dice
            ):
                return outcome
        return judge(frame, self.find(frame))

    def find(self, frame: Frame, die_px: float | None = None) -> list[Face]:
        """Everything that might be a die, from left to right."""
        if min(frame.shape[:2]) < SMALLEST_FRAME_PX:
            return []
        examined: list[Face] = []
        for score, spot in locate(self._locator, frame, die_px, LEVELS_IF_KNOWN if die_px else None):
            if _worth_a_look(score, spot, examined):
                examined.append(examine(self._faces, frame, spot, score))
        kept: list[Face] = []
        for face in sorted(examined, key=lambda face: -face.confidence - face.presence):
            face = face.given(_odds_from_size(face.spot, kept))
            if face.presence >= MIGHT_BE_A_DIE and not any(_clash(face.spot, other) for other in kept):
                kept.append(face)
        return sorted(kept, key=lambda face: face.spot.x)


def _sure(face: Face) -> bool:
    return face.confidence >= SURE and face.presence >= SURELY_A_DIE


def _worth_a_look(score: float, spot: Spot, others: list[Face]) -> bool:
    if score < 0.5 and any(_sure(other) and _clash(spot, other) for other in others):
        return False
    return score >= WORTH_A_LOOK or _odds_from_size(spot, others) >= 1


def _odds_from_size(spot: Spot, others: list[Face]) -> float:
    ratios = [spot.size / other.spot.size for other in others if _sure(other)]
    if not ratios:
        return 1
    return ODDS_IF_ALIKE if any(1 / ALIKE < ratio < ALIKE for ratio in ratios) else ODDS_IF_UNLIKE


def _clash(spot: Spot, die: Face) -> bool:
    """Whether a find is too close to a die to be another: it is the die, its pip or its tray.

    Touching dice look closer together the more the view is tilted.
    """
    small, large = sorted((spot.size, die.spot.size))
    upright = math.sqrt(max(0.0, 1 - float(die.slant @ die.slant)))
    closest = 0.6 * large if large > 1.7 * small else max(0.5, 0.72 * upright) * small
    return spot.distance_to(die.spot) < closest


def judge(frame: Frame, faces: list[Face]) -> Outcome:
    """A reading if every find is a die that lies flat and can be read."""
    if not faces:
        return advice.for_nothing(frame)
    dice = tuple(sighting(frame, face) for face in faces if _sure(face))
    if faint := advice.for_faintness(frame, faces):
        return Refusal(Reason.UNCLEAR, faint, dice, tuple(face.spot for face in faces))
    leaning = advice.leaning(frame, faces)
    if doubtful := [face for face in faces if not _sure(face)]:
        likeliest = max(doubtful, key=lambda face: face.presence)
        reason, message = advice.for_doubt(frame, likeliest, leans=likeliest is leaning)
        return Refusal(reason, message, dice, tuple(face.spot for face in doubtful))
    if leaning:
        return Refusal(Reason.LEANING, advice.LEANING, dice, (leaning.spot,))
    return Reading(dice)
