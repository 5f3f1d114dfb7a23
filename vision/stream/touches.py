"""Tells a die that was left alone from one that fell on the same spot with the same face up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from vision.media.pixels import Frame
from vision.results import Sighting
from vision.stages.prediction import crop
from vision.stream.changes import Change, change_between, mean_shift, same_die_among

# The side of a close-up, and how far off its middle the reader may have placed the die.
CLOSE_UP_PX, SLACK_PX = 40, 5


@dataclass(frozen=True, kw_only=True)
class Touches:
    """When a die has been touched. Lower limits take a jolt under a passing arm for a throw."""

    # It has turned, if its picture matches the old one this much better at another angle.
    least_gain: float = 0.04
    # Beside dice that were thrown, a shift of this share of its width is enough.
    most_shift: float = 0.08


TOUCHES = Touches()


def touched_dice(
    before: Sequence[Sighting], old_frame: Frame, now: Sequence[Sighting], frame: Frame
) -> tuple[Sighting, ...]:
    """Those that seem to have stayed, or to have been bumped along, and yet do not lie as they did."""
    change = change_between(before, now)
    right, down = mean_shift(before, now) if change is Change.BUMPED else (0, 0)
    pairs = [
        (was, die)
        for die in now
        if (was := same_die_among(before, die.moved(1, -right, -down), may_slide=change is Change.BUMPED))
    ]

    def has_turned(was: Sighting, die: Sighting) -> bool:
        return _has_turned(_top_face(old_frame, was, was.size), _top_face(frame, die, was.size))

    if change is Change.BUMPED and not any(has_turned(*pair) for pair in pairs):
        return ()
    most_shift = math.inf if change is Change.NONE else TOUCHES.most_shift
    return tuple(
        die for was, die in pairs if die.distance_to(was) > most_shift * die.size or has_turned(was, die)
    )


def _top_face(frame: Frame, die: Sighting, size: float) -> Frame:
    x, y = (at + slant * size / 2 for at, slant in zip((die.x, die.y), die.slant, strict=True))
    return cv2.cvtColor(crop(frame, x, y, size * 0.85, CLOSE_UP_PX), cv2.COLOR_BGR2GRAY)


def _has_turned(before: Frame, now: Frame) -> bool:
    def match(degrees: float) -> float:
        turn = cv2.getRotationMatrix2D(((CLOSE_UP_PX - 1) / 2,) * 2, degrees, 1)
        turned = cv2.warpAffine(before, turn, before.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        middle = turned[SLACK_PX:-SLACK_PX, SLACK_PX:-SLACK_PX]
        return float(cv2.matchTemplate(now, middle, cv2.TM_CCOEFF_NORMED).max())

    needed = match(0) + TOUCHES.least_gain
    return needed < 1 and any(match(degrees) > needed for degrees in range(8, 360, 8))
