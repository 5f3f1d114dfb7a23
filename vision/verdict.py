"""The last stage: decides which finds are dice, and whether to answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vision import advice
from vision.faces import Face, sighting
from vision.leaning import leaning_die
from vision.locate import SAME_SIZE
from vision.pixels import Frame
from vision.results import Flat, Outcome, Reading, Reason, Refusal, Spot


@dataclass(frozen=True, kw_only=True)
class Certainty:
    """How sure the reader must be. Each is a chance, or multiplies odds."""

    # To be read, a find must be this likely to be a die, and then, if it is one, to show its value.
    # Higher misreads fewer dice and refuses more.
    surely_a_die: float = 0.95
    sure_of_value: float = 0.7
    # A find at least this likely to be a die must be read, or the frame is refused. Higher drops dice.
    might_be_a_die: float = 0.7
    # A find at least this likely, and not sure, calls for a second view. Lower costs time.
    worth_a_second_view: float = 0.3
    # Dice on one table are mostly within this factor of one size. Being so multiplies a find's odds
    # of being a die, and being unlike every sure die divides them: that sinks weak finds only.
    alike: float = 1.4
    odds_if_alike: float = 3.0
    odds_if_unlike: float = 0.1
    # Each die takes a look, so this bounds the time.
    most_dice: int = 80


CERTAINTY = Certainty()
TOO_MANY = Refusal(
    Reason.DICE_COUNT, f"I see more than {CERTAINTY.most_dice} dice, which is my limit. Take some away."
)


def is_sure(face: Face) -> bool:
    return (
        face.presence >= CERTAINTY.surely_a_die and face.confidence >= CERTAINTY.sure_of_value * face.presence
    )


def odds_from_size(spot: Spot, others: Sequence[Face]) -> float:
    ratios = [spot.size / other.spot.size for other in others if is_sure(other)]
    if not ratios:
        return 1
    alike = any(1 / CERTAINTY.alike < ratio < CERTAINTY.alike for ratio in ratios)
    return CERTAINTY.odds_if_alike if alike else CERTAINTY.odds_if_unlike


def clash(spot: Spot, die: Face) -> bool:
    """Whether a find is too close to a die to be another: it is the die, its pip or its tray.

    Touching dice look closer together the more the view is tilted.
    """
    small, large = sorted((spot.size, die.spot.size))
    if (distance := spot.distance_to(die.spot)) > large:
        return False
    upright = math.sqrt(max(0.0, 1 - float(die.slant @ die.slant)))
    return distance < (0.6 * large if large > SAME_SIZE * small else max(0.5, 0.72 * upright) * small)


def possible_dice(examined: Sequence[Face], least_presence: float) -> list[Face]:
    """One face for each thing that is this likely to be a die, given the others, from left to right."""
    kept: list[Face] = []
    for face in sorted(examined, key=lambda face: -face.confidence - face.presence):
        face = face.given(odds_from_size(face.spot, kept))
        if face.presence >= least_presence and not any(clash(face.spot, other) for other in kept):
            kept.append(face)
    return sorted(kept, key=lambda face: face.spot.x)


def judge(frame: Frame, faces: list[Face], flat: Flat | None = None) -> Outcome:
    """A reading if every face is a die that lies flat and can be read."""
    if not faces:
        return advice.for_nothing(frame)
    if len(faces) > CERTAINTY.most_dice:
        return TOO_MANY
    dice = tuple(sighting(frame, face) for face in faces if is_sure(face))
    if faint := advice.for_faintness(frame, faces):
        return Refusal(Reason.UNCLEAR, faint, dice, tuple(face.spot for face in faces))
    leaning = leaning_die(faces, math.hypot(*frame.shape[:2]), flat)
    if doubtful := [face for face in faces if not is_sure(face)]:
        likeliest = max(doubtful, key=lambda face: face.presence)
        reason, message = advice.for_doubt(frame, likeliest, leans=likeliest is leaning)
        return Refusal(reason, message, dice, tuple(face.spot for face in doubtful))
    if leaning:
        return Refusal(Reason.LEANING, advice.LEANING, dice, (leaning.spot,))
    return Reading(dice)
