"""Works out why a frame cannot be read, in words that a player can act on.

The advice is to press again, not to throw again, so that refusals cannot bias the throw. Only a
leaning die, which has no top face, is thrown again.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from vision.media.pixels import Frame, resized, within
from vision.results import Reason, Refusal, Spot
from vision.stages.leaning import may_lean
from vision.stages.prediction import CROP_PX, UNFAMILIAR, UNREADABLE, FacePrediction, top_of, window


class Problem(NamedTuple):
    """Why one die cannot be read, and what to do about it."""

    reason: Reason
    message: str
    is_die: bool = True


LEANING = Problem(Reason.LEANING, "A die is leaning, so no face is on top. Throw it again.")
SPINNING = Problem(Reason.MOVING, "A die is still spinning. Let it stop and try again.")
DARK = "It is too dark to be sure. Add light and try again."
GLARE = "The glare may hide a die. Soften the light and try again."
BLURRED = "The picture is too blurred to be sure. Check the focus and try again."


@dataclass(frozen=True, kw_only=True)
class QualityLimits:
    """How good a picture must be. Levels are those of its brightest part, out of 255."""

    # Below these a whole die can fade unseen, so the frame is refused however sure the networks are.
    least_focus: float = 24
    least_level: float = 36
    # The rest only choose the words for a refusal.
    soft_focus: float = 30
    dark_level: float = 60
    burnt_level: float = 248
    burnt_share_of_frame: float = 0.6
    burnt_share_of_face: float = 0.3
    cut_off_within_sizes: float = 0.45  # From the middle of a top face to the frame's edge.
    surely_leans: float = 0.9  # For a die that has no other, and no calibration, to be compared with.
    likely: float = 0.5


QUALITY = QualityLimits()


def is_burnt_out(frame: Frame) -> bool:
    return bool((within(frame, 160).max(2) > QUALITY.burnt_level).mean() > QUALITY.burnt_share_of_frame)


def for_no_dice(frame: Frame) -> Refusal:
    if _highlight(within(frame, 160)) < QUALITY.least_level:
        return Refusal(Reason.UNCLEAR, DARK)
    if is_burnt_out(frame):
        return Refusal(
            Reason.UNCLEAR, "I see no dice, but the glare may hide them. Soften the light and try again."
        )
    return Refusal(Reason.NO_DICE, "I see no dice. Put them in view and try again.")


def for_doubt(frame: Frame, face: FacePrediction, *, leans: bool) -> Problem:
    """Why something that is surely a die cannot be read. `leans` says that its slant is not the table's."""
    die = f"The die {place_in_words(frame, face.spot)}"
    if _is_cut_off(frame, face):
        if face.kinds[UNFAMILIAR] > QUALITY.likely:  # With no pips in sight, it may well be a plug or a foot.
            return for_clutter(frame, face)
        return Problem(
            Reason.CUT_OFF, f"{die} is cut off by the edge of the picture. Slide it in and try again."
        )
    if (leans and may_lean(face)) or face.leans > QUALITY.surely_leans:
        return LEANING
    if poor := _for_poor_picture(frame, face):
        return poor
    if face.kinds[UNFAMILIAR] > QUALITY.likely:
        return Problem(Reason.UNFAMILIAR, f"{die} shows no pips. I can read it once I am taught.")
    if (top_of(frame, face).min(2) > QUALITY.burnt_level).mean() > QUALITY.burnt_share_of_face:
        return Problem(Reason.UNCLEAR, "There is glare on a die. Move or soften the light and try again.")
    if face.kinds[UNREADABLE] > QUALITY.likely:
        return Problem(Reason.COVERED, f"{die} may be partly covered. Clear the view and try again.")
    return Problem(Reason.UNCLEAR, f"{die} is hard to read. Slide it to a clear spot and try again.")


def for_clutter(frame: Frame, face: FacePrediction) -> Problem:
    """What to do about something that may or may not be a die."""
    if is_burnt_out(frame):
        return Problem(Reason.UNCLEAR, GLARE, is_die=False)
    advice = "Remove it, or if it is a die, slide it clear."
    return Problem(
        Reason.UNCLEAR,
        f"Something else is in view {place_in_words(frame, face.spot)}. {advice}",
        is_die=False,
    )


def for_speck(frame: Frame, face: FacePrediction) -> Problem:
    advice = "Wipe it, or move the light, and try again."
    return Problem(
        Reason.COVERED, f"The die {place_in_words(frame, face.spot)} has a speck or a glint on it. {advice}"
    )


def for_line(frame: Frame, face: FacePrediction) -> Problem:
    advice = "Clear the view and try again."
    return Problem(
        Reason.COVERED, f"Something lies across the die {place_in_words(frame, face.spot)}. {advice}"
    )


def for_reflection(frame: Frame, face: FacePrediction) -> Problem:
    advice = "Slide the dice apart, and off the wall."
    return Problem(
        Reason.UNCLEAR, f"I may see a reflection {place_in_words(frame, face.spot)}. {advice}", is_die=False
    )


def place_in_words(frame: Frame, spot: Spot) -> str:
    """Which ninth of the picture it is in, such as "at the top left"."""
    row, column = (
        min(2, max(0, int(3 * at / side))) for at, side in zip((spot.y, spot.x), frame.shape, strict=False)
    )
    place = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip()
    return f"at the {place}" if place else "in the middle"


def _is_cut_off(frame: Frame, face: FacePrediction) -> bool:
    """Whether the top face reaches beyond the frame."""
    spot, (height, width) = face.spot, frame.shape[:2]
    x, y = (spot.x, spot.y) + face.slant * spot.size / 2
    return bool(min(x, y, width - x, height - y) < QUALITY.cut_off_within_sizes * spot.size)


def _for_poor_picture(frame: Frame, face: FacePrediction) -> Problem | None:
    around = _around(frame, face)
    if _highlight(around) < QUALITY.dark_level:
        return Problem(Reason.UNCLEAR, DARK)
    return Problem(Reason.UNCLEAR, BLURRED) if focus_score(around) < QUALITY.soft_focus else None


def for_faintness(frame: Frame, faces: list[FacePrediction]) -> str | None:
    """What to do if every die is so dark or blurred that another could have gone unseen."""
    for face in faces:
        around = _around(frame, face)
        if _highlight(around) >= QUALITY.least_level and focus_score(around) >= QUALITY.least_focus:
            return None
    return DARK if _highlight(frame) < QUALITY.dark_level else BLURRED


def focus_score(frame: Frame) -> float:
    """How steep the strongest edges are, from 0 to about 100, whatever the brightness."""
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, coarse = (
        cv2.morphologyEx(cv2.blur(grey, (2, 2)), cv2.MORPH_GRADIENT, np.ones((n, n), np.uint8))
        for n in (2, 9)
    )
    strong = max(20, grey.size // 2000)
    steepest, deepest = (np.partition(edges.ravel(), -strong)[-strong:].mean() for edges in (fine, coarse))
    return float(100 * steepest / (deepest + 8))


def _around(frame: Frame, face: FacePrediction) -> Frame:
    """The square around a die, slid into the frame: padding would pass for light and a sharp edge."""
    left, top, side = window(face.spot.x, face.spot.y, face.spot.size)
    top, left = max(0, min(top, frame.shape[0] - side)), max(0, min(left, frame.shape[1] - side))
    return resized(frame[top : top + side, left : left + side], CROP_PX, CROP_PX)


def _highlight(frame: Frame) -> float:
    """The level that a hundredth of the pixels reach, in any channel."""
    levels = np.maximum(np.maximum(frame[..., 0], frame[..., 1]), frame[..., 2]).ravel()
    rank = -1 - len(levels) // 100
    return float(np.partition(levels, rank)[rank])
