"""Reads the frames of one fixed camera, with what has been learnt of its tray."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.media.pixels import Array, Frame, within
from vision.results import Appearance, Doubt, Flat, Outcome, Reading, Reason, Refusal, Spot
from vision.stages.advice import for_no_dice, place_in_words
from vision.stream.changes import is_at_one_of, leans, spots_of
from vision.stream.stillness import THUMBNAIL_PX
from vision.tray.comparison import Comparison
from vision.tray.floor import Floor, as_jpeg, floor_from
from vision.tray.learning import Box, Landing, Learnt, Snapshot, Survey, flat_from

WHOLE_PICTURE: Box = (0, 0, 1, 1)
LOST = "Part of the picture is missing, and a die could be there. Check the camera's cable and try again."
TOO_STEEP = "The camera has moved, and sees a die from the side. Straighten it and try again."
# A die that has left the tray area is looked for this far beyond it, in its own edges.
JUST_OUTSIDE = 2


@dataclass(frozen=True, kw_only=True)
class Tilt:
    """When dice that all seem to lean mean that the camera has been tilted."""

    # Each is this far from flat. Lower takes an error in what flat looks like for a knock.
    least_deg: float = 14
    # And each is within this share of that of their mean. A die that leans beside a flat one is at 1.
    most_spread: float = 0.55
    # One die alone may well lean. If the floor is too plain to tell, only this range is taken for a tilt.
    lone_deg: tuple[float, float] = (17, 28)


TILT = Tilt()


class TrayReader:
    """It takes whole frames, and answers in their pixels. `area` is in shares of their width and height."""

    def __init__(self, read: Callable[..., Outcome], learnt: Learnt, area: Box = WHOLE_PICTURE) -> None:
        """`read` is a Reader's."""
        self._read_with, self._learnt, self._area = read, learnt, area
        self._floor = floor_from(learnt)
        self._latest: tuple[Frame, Frame] | None = None

    def part_of(self, frame: Frame) -> tuple[Frame, int, int]:
        """The tray area's part of a frame, and its left and top."""
        height, width = frame.shape[:2]
        left, top, right, bottom = (
            round(share * side) for share, side in zip(self._area, (width, height) * 2, strict=True)
        )
        return frame[top : max(bottom, top + 1), left : max(right, left + 1)], left, top

    def die_px(self, frame: Frame) -> float | None:
        return self._learnt.die_share and self._learnt.die_share * frame.shape[1]

    def read(self, frame: Frame, still_s: float) -> Outcome:
        """The dice in the tray area. A moved camera makes none lean, and the tray's own parts are no dice."""
        flat = self._learnt.flat and self._learnt.flat.moved(frame.shape[1])
        outcome = self._read(frame, flat, still_s)
        if still_s == 0 or not (spots := spots_of(outcome)):
            return outcome
        compared, doubts = self._compare(frame, spots), spots[len(outcome.dice) :]
        if flat and any(map(leans, doubts)) and self._has_moved(frame, compared, spots):
            return self._read_after_knock(frame, flat, spots, still_s)
        if not compared or (isinstance(outcome, Refusal) and not doubts):
            return outcome
        if not all(isinstance(it, Doubt) and compared.is_floor(it) for it in doubts):
            return outcome
        dice = tuple(die for die in outcome.dice if not compared.is_unchanged(die))
        return Reading(dice) if dice else for_no_dice(self.part_of(frame)[0])

    def survey(self, frame: Frame, reading: Reading) -> Survey:
        """What a frame that has been read says of the tray."""
        small, dice = self._thumbnail(frame), reading.dice
        survey = Survey(snapshot=Snapshot(as_jpeg(small), _landings(dice, frame.shape[1])))
        compared = self._compare(frame, dice)
        if self._has_moved(frame, compared, dice):
            return replace(survey, moved=True)
        if not (compared and self._floor):
            return survey
        in_area = self._area_mask(self._floor, 0)
        if things := compared.things_in(self._floor.in_tray & in_area):
            lost, burnt = bool(compared.lost.any()), any(map(compared.is_burnt, things))
            what, remedy = ("Glare", "Shade it") if burnt else ("Something", "Clear it away")
            place = place_in_words(frame, things[0])
            message = LOST if lost else f"{what} {place} could hide a die. {remedy} and try again."
            obstacle = Refusal(Reason.COVERED, message, dice, tuple(things))
            return replace(survey, obstacle=obstacle, blind=lost or burnt)
        if not in_area.all() and (strays := self._dice_just_outside(frame, compared, self._floor, dice)):
            place = place_in_words(frame, strays[0])
            message = f"A die lies outside the tray area, {place}. Slide it in and try again."
            return replace(survey, obstacle=Refusal(Reason.CUT_OFF, message, dice, strays))
        return survey

    def _read(self, frame: Frame, flat: Flat | None, still_s: float) -> Outcome:
        part, left, top = self.part_of(frame)
        flat = flat and flat.moved(1, -left, -top)
        return self._read_with(part, self.die_px(frame), flat=flat, still_s=still_s).moved(1, left, top)

    def _read_after_knock(self, frame: Frame, old: Flat, spots: Sequence[Spot], still_s: float) -> Outcome:
        """Dice that lean alike lie flat, and show what flat is now. Otherwise there is no telling."""
        dice, width = [spot for spot in spots if isinstance(spot, Appearance)], frame.shape[1]
        if len(dice) < 2 or not _common_lean_deg(dice, old):
            return self._read(frame, None, still_s)
        outcome = self._read(frame, flat_from(_landings(dice, width)).moved(width), still_s)
        if isinstance(outcome, Refusal) and outcome.reason is Reason.LEANING:
            doubts = (replace(it, reason=Reason.UNCLEAR) if leans(it) else it for it in outcome.doubts)
            return Refusal(Reason.UNCLEAR, TOO_STEEP, outcome.dice, tuple(doubts))
        return outcome

    def _thumbnail(self, frame: Frame) -> Frame:
        """A frame that was just read is usually surveyed next."""
        if self._latest is None or self._latest[0] is not frame:
            self._latest = frame, within(frame, THUMBNAIL_PX)
        return self._latest[1]

    def _compare(self, frame: Frame, dice: Sequence[Spot]) -> Comparison | None:
        return Comparison(self._floor, self._thumbnail(frame), frame.shape[1], dice) if self._floor else None

    def _has_moved(self, frame: Frame, compared: Comparison | None, spots: Sequence[Spot]) -> bool:
        flat, dice = self._learnt.flat, [spot for spot in spots if isinstance(spot, Appearance)]
        if compared and compared.moved:
            return True
        lean_deg = _common_lean_deg(dice, flat.moved(frame.shape[1])) if flat and dice else 0
        if len(dice) > 1 or (compared and compared.may_have_moved):
            return lean_deg > TILT.least_deg
        floor_has_stayed = self._floor and self._floor.detail is not None
        return not floor_has_stayed and TILT.lone_deg[0] < lean_deg < TILT.lone_deg[1]

    def _area_mask(self, floor: Floor, margin_px: int) -> Array:
        mask = np.zeros(floor.in_tray.shape, bool)
        part, left, top = self.part_of(mask)
        bottom, right = top + part.shape[0] + margin_px, left + part.shape[1] + margin_px
        mask[max(0, top - margin_px) : bottom, max(0, left - margin_px) : right] = True
        return mask

    def _dice_just_outside(
        self, frame: Frame, compared: Comparison, floor: Floor, dice: Sequence[Spot]
    ) -> tuple[Spot, ...]:
        """Dice that are new beside the tray area. Anything else there, such as a person, is no matter."""
        die_px = dice[0].size
        margin_px = math.ceil(JUST_OUTSIDE * die_px * floor.in_tray.shape[1] / frame.shape[1])
        if not (things := compared.things_in(self._area_mask(floor, margin_px))):
            return ()
        in_view = self._read_with(frame, die_px, still_s=math.inf).dice
        return tuple(
            Spot(x=die.x, y=die.y, size=die.size)
            for die in in_view
            if not is_at_one_of(dice, die) and any(die.distance_to(it) < it.size for it in things)
        )


def _landings(dice: Sequence[Appearance], width_px: int) -> tuple[Landing, ...]:
    return tuple(Landing(x=it.x, y=it.y, size=it.size, slant=it.slant).moved(1 / width_px) for it in dice)


def _common_lean_deg(dice: Sequence[Appearance], flat: Flat) -> float:
    """How far the flattest die is off flat, if all lean one way, as under a tilted camera. Else 0."""
    expected = (complex(*flat.slant) + flat.per_px * complex(it.x - flat.x, it.y - flat.y) for it in dice)
    angles = [_as_angle(complex(*die.slant)) - _as_angle(it) for die, it in zip(dice, expected, strict=True)]
    common = sum(angles) / len(angles)
    are_alike = max(abs(it - common) for it in angles) < TILT.most_spread * abs(common)
    return min(map(abs, angles)) if are_alike else 0


def _as_angle(slant: complex) -> complex:
    return cmath.rect(math.degrees(math.asin(min(1, abs(slant)))), cmath.phase(slant))
