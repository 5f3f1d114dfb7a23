"""The last stage: decides which detections are dice, and whether to answer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from procedure.dice import FACES
from vision.media.pixels import Frame
from vision.results import Doubt, Flat, Outcome, Reading, Reason, Refusal, Spot
from vision.stages import advice
from vision.stages.advice import Problem
from vision.stages.blemishes import has_line, has_speck
from vision.stages.detect import SAME_SIZE
from vision.stages.leaning import leaning_die, may_lean
from vision.stages.prediction import UNREADABLE, FacePrediction, appearance, sighting
from vision.stages.reflections import find_reflection


@dataclass(frozen=True, kw_only=True)
class Certainty:
    """How sure the reader must be. Each is a chance, or multiplies odds."""

    # A detection that is this likely to be a die is spoken of as one.
    surely_a_die: float = 0.95
    # To be read, it must be this likely to be a die, and then to show its value.
    # Higher misreads fewer dice and refuses more.
    sure_enough_to_read: float = 0.985
    sure_of_value: float = 0.8
    # One that is this likely to be a die must be read, or the frame is refused. Higher drops dice.
    might_be_a_die: float = 0.9
    # For that test, a thing that seems to show pips has its odds multiplied by this.
    odds_if_pips: float = 1.5
    # One that is this likely is compared with the taught faces. Lower lets a match make a die of clutter.
    worth_matching: float = 0.7
    # One that is this likely, and not sure, calls for a second view. Higher misses half-hidden dice.
    worth_a_second_view: float = 0.18
    # Dice on one table are mostly of one size. Being within `alike` times a sure die multiplies the odds
    # of being a die, and being beyond `unlike` from them all divides them: that sinks only weak detections.
    alike: float = 1.25
    unlike: float = 1.4
    odds_if_alike: float = 3.0
    odds_if_unlike: float = 0.1
    # What shows of a covered die can be this many times smaller than the others, and is not unlike.
    smaller_if_covered: float = 2.3
    # A die that spins fast looks like a coin, and one that touches another has lost an edge. They get more.
    odds_if_alike_and_hard: float = 60.0
    # Touching raises a 1 to these odds at most. They lie between `might_be_a_die` and `surely_a_die`.
    odds_of_a_doubtful_one: float = 15.0
    # A die with no clear face is taken to spin at the first chance. A rounded one at rest looks much the same
    # as one that spins, and shows the same value, so a clear face needs the second. Lower refuses ones.
    spinning: float = 0.4
    spinning_if_sure: float = 0.8
    # A camera waits for such a die until it has looked the same for so long.
    longest_spin_s: float = 3.0
    # Each die has to be classified, so this bounds the time.
    most_dice: int = 80


CERTAINTY = Certainty()
Faces = list[FacePrediction]
TOO_MANY = Refusal(
    Reason.DICE_COUNT, f"I see more than {CERTAINTY.most_dice} dice, which is my limit. Take some away."
)
# A refusal gives one reason. A die that spins or leans has yet to fall, so the rest can wait.
MOST_URGENT_FIRST = (
    Reason.MOVING, Reason.LEANING, Reason.CUT_OFF, Reason.COVERED, Reason.UNFAMILIAR, Reason.UNCLEAR,
)  # fmt: skip


def is_sure(face: FacePrediction) -> bool:
    # A spin is judged apart, so a rounded one must not be doubted for it here as well.
    spinning = float(face.kinds[UNREADABLE]) * face.spins if face.confidence > 0.5 else 0
    return face.presence >= CERTAINTY.sure_enough_to_read and face.confidence >= CERTAINTY.sure_of_value * (
        face.presence - spinning
    )


def _must_be_read(face: FacePrediction) -> bool:
    """Clutter looks a little like every kind of die at once, so that lowers the odds."""
    shares = face.kinds[1:] / (face.kinds[1:].sum() + 1e-30)
    with_pips, without = np.split(shares**2, [len(FACES)])
    presence = face.with_odds_times(CERTAINTY.odds_if_pips * with_pips.sum() + without.sum()).presence
    return face.presence >= CERTAINTY.surely_a_die or presence >= CERTAINTY.might_be_a_die


def odds_from_size(face: FacePrediction, others: Sequence[FacePrediction]) -> float:
    dice = [other.spot for other in others if is_sure(other)]
    if not dice:
        return 1
    spot = face.spot
    factor = min(max(die.size / spot.size, spot.size / die.size) for die in dice)
    if factor > CERTAINTY.alike:
        looks_covered = face.kinds[UNREADABLE] > face.presence / 2
        if looks_covered and 1 < min(die.size for die in dice) / spot.size < CERTAINTY.smaller_if_covered:
            return 1
        return CERTAINTY.odds_if_unlike if factor > CERTAINTY.unlike else 1
    touches = any(0.85 < spot.distance_to(die) / die.size < 1.15 for die in dice)
    shows_pips = face.confidence > CERTAINTY.sure_of_value * face.presence
    if face.spins > CERTAINTY.spinning_if_sure or (touches and shows_pips and face.value > 1):
        return CERTAINTY.odds_if_alike_and_hard
    if touches and shows_pips:
        # A crumb in a die's shadow looks like a 1 beside it. So touching only keeps a 1 from being left out.
        up_to_a_doubt = CERTAINTY.odds_of_a_doubtful_one / face.odds
        return max(CERTAINTY.odds_if_alike, min(CERTAINTY.odds_if_alike_and_hard, up_to_a_doubt))
    return CERTAINTY.odds_if_alike


def is_worth_matching(face: FacePrediction, others: Sequence[FacePrediction]) -> bool:
    return face.with_odds_times(odds_from_size(face, others)).presence >= CERTAINTY.worth_matching


def overlaps_die(spot: Spot, die: FacePrediction) -> bool:
    """Whether a detection is too close to a die to be another: it is the die, its pip or its tray.

    Touching dice look closer together the more the view is tilted.
    """
    small, large = sorted((spot.size, die.spot.size))
    if (distance := spot.distance_to(die.spot)) > large:
        return False
    upright = math.sqrt(max(0.0, 1 - float(die.slant @ die.slant)))
    return distance < (0.6 * large if large > SAME_SIZE * small else max(0.5, 0.72 * upright) * small)


def _precedence(face: FacePrediction) -> tuple[bool, float]:
    """Which of two overlapping things is kept. A tray that may be a 1 must not hide a leaning die."""
    return face.presence >= CERTAINTY.surely_a_die, face.certainty + face.presence


def distinct_things(classified: Sequence[FacePrediction], keep: Callable[[FacePrediction], bool]) -> Faces:
    """One face for each thing to keep, with the odds that the others give it, from left to right."""
    kept: Faces = []
    for face in sorted(classified, key=_precedence, reverse=True):
        face = face.with_odds_times(odds_from_size(face, kept))
        if keep(face) and not any(overlaps_die(face.spot, other) for other in kept):
            kept.append(face)
    if kept:  # The likeliest had no other to be compared with, and may itself be the odd one out.
        kept[0] = kept[0].with_odds_times(min(1, odds_from_size(kept[0], kept[1:])))
    return sorted(kept, key=lambda face: face.spot.x)


def possible_dice(classified: Sequence[FacePrediction]) -> Faces:
    """The things that must be read, or the frame is refused."""
    return distinct_things(classified, _must_be_read)


def judge(
    frame: Frame, faces: list[FacePrediction], flat: Flat | None = None, still_s: float | None = None
) -> Outcome:
    """A reading if every face is a die that lies flat and at rest, and can be read.

    `still_s` is how long the scene has looked like this, or None for a photo.
    """
    if not faces:
        return advice.for_no_dice(frame)
    if len(faces) > CERTAINTY.most_dice:
        return TOO_MANY
    if faint := advice.for_faintness(frame, faces):
        dice = tuple(sighting(frame, face) for face in faces if is_sure(face))
        return Refusal(Reason.UNCLEAR, faint, dice, tuple(face.spot for face in faces))
    problems = _problems(frame, faces, flat, still_s)
    dice = tuple(sighting(frame, face) for face in faces if face not in problems)
    if not problems:
        return Reading(dice)
    reason, message, _ = min(problems.values(), key=lambda problem: MOST_URGENT_FIRST.index(problem.reason))
    doubts = (_doubt(frame, face, problem) for face, problem in problems.items())
    return Refusal(reason, message, dice, tuple(doubts))


def _doubt(frame: Frame, face: FacePrediction, problem: Problem) -> Doubt:
    guess = None if problem.reason is Reason.UNFAMILIAR else face.value
    return Doubt(**vars(appearance(frame, face)), reason=problem.reason, is_die=problem.is_die, guess=guess)


def _problems(
    frame: Frame, faces: list[FacePrediction], flat: Flat | None, still_s: float | None
) -> dict[FacePrediction, Problem]:
    """What is wrong with each face that cannot be read."""
    certain_dice = [face for face in faces if face.presence >= CERTAINTY.surely_a_die]
    # The slant of a die with no clear top means little, and must not get a flat one thrown again.
    with_a_slant = [face for face in certain_dice if is_sure(face) or may_lean(face)]
    leaning = leaning_die(with_a_slant, math.hypot(*frame.shape[:2]), flat)
    reflection = find_reflection(frame, faces)
    problems = {}
    for face in faces:
        if face is reflection:
            problems[face] = advice.for_reflection(frame, face)
        elif _may_be_spinning(face, still_s):
            problems[face] = advice.SPINNING
        elif face not in certain_dice:
            problems[face] = advice.for_clutter(frame, face)
        elif not face.taught and has_speck(frame, face):
            problems[face] = advice.for_speck(frame, face)
        elif not face.taught and has_line(frame, face):
            problems[face] = advice.for_line(frame, face)
        elif not is_sure(face):
            problems[face] = advice.for_doubt(frame, face, leans=face is leaning)
        elif face is leaning:
            problems[face] = advice.LEANING
    return problems


def _may_be_spinning(face: FacePrediction, still_s: float | None) -> bool:
    """A rounded one at rest looks much like a die that spins. Only time tells them apart for sure."""
    if still_s is None and face.presence < CERTAINTY.surely_a_die:
        return False  # It is as likely a coin.
    limit = CERTAINTY.spinning_if_sure if is_sure(face) else CERTAINTY.spinning
    return face.spins > limit and (still_s or 0) < CERTAINTY.longest_spin_s
