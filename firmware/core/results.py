"""How an attempt ends. The screen, the JSON and the stored row are all made from one of these values.

Each game adds its own kinds. These are the ones that all games share.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, ClassVar

from firmware.core.screen import Screen, ScreenKind, ShownDie
from procedure.dice import Colour, check_face
from vision.results import Doubt, Outcome, Reading, Refusal, Sighting, Spot

JsonObject = Mapping[str, Any]


class Status(StrEnum):
    OK = "ok"
    START_OVER = "start_over"
    TURN_ENDED = "turn_ended"
    REFUSED = "refused"
    ERROR = "error"


# The statuses of dice that a game accepted.
ROLLS = (Status.OK, Status.START_OVER)


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    status: ClassVar[Status] = Status.OK

    dice: tuple[Sighting, ...] = ()  # The roll, if it came from a picture.
    repeat: bool = False  # It is an earlier answer again, since there was no new throw.
    corrected: bool = False  # It takes the place of the last roll's answer, and is no new throw either.
    told: bool = False  # A person said what one of its dice shows.
    warning: str | None = None  # Why it is not saved yet.

    @abstractmethod
    def _own_json(self) -> JsonObject:
        """The JSON fields that belong to this kind of result."""

    @abstractmethod
    def _screen(self) -> Screen:
        """This kind of result's screen."""

    @abstractmethod
    def summary(self) -> str:
        """A few words for the history's list."""

    def pair(self) -> tuple[int, int] | None:
        """The blue and white values, if this throw counts towards their fairness."""
        return None

    def outcome(self) -> Outcome:
        """What the reader saw, as the game judged it."""
        return Reading(self.dice)

    def to_json(self) -> JsonObject:
        """The object that `--json` prints."""
        extras = {
            "dice": [die_json(die) for die in self.dice],
            "warning": self.warning,
            "repeat": self.repeat,
            "corrected": self.corrected,
            "told": self.told,
        }
        return {"status": self.status, **self._own_json(), **{name: it for name, it in extras.items() if it}}

    def screen(self) -> Screen:
        return replace(self._screen(), told=self.told and self.status in ROLLS)


@dataclass(frozen=True)
class Refused(Result):
    status = Status.REFUSED

    refusal: Refusal

    def _own_json(self) -> JsonObject:
        refusal = self.refusal
        return {
            "reason": refusal.reason,
            "message": refusal.message,
            "dice": [die_json(die) for die in refusal.dice],
            "doubts": [spot_json(spot) for spot in refusal.doubts],
        }

    def _screen(self) -> Screen:
        return Screen(kind=ScreenKind.REFUSAL, headline="No reading", lines=(self.refusal.message,))

    def summary(self) -> str:
        return self.refusal.message

    def outcome(self) -> Outcome:
        return self.refusal


@dataclass(frozen=True)
class Fault(Result):
    status = Status.ERROR

    message: str

    def _own_json(self) -> JsonObject:
        return {"message": self.message}

    def _screen(self) -> Screen:
        return Screen(kind=ScreenKind.FAULT, headline="Fault", lines=(self.message,))

    def summary(self) -> str:
        return self.message


def in_words(dice: Iterable[Sighting | ShownDie]) -> str:
    return ", ".join(f"{die.colour} {die.value}" for die in dice)


def spot_json(spot: Spot) -> JsonObject:
    place = {"x": round(spot.x), "y": round(spot.y), "size": round(spot.size)}
    return {**place, "colour": spot.colour, "reason": spot.reason} if isinstance(spot, Doubt) else place


def die_json(die: Sighting) -> JsonObject:
    return {
        "value": die.value,
        "colour": die.colour,
        **spot_json(die),
        "confidence": round(die.confidence, 3),
        **({"taught": True} if die.taught else {}),
    }


def dice_from_json(dice: Iterable[JsonObject]) -> tuple[Sighting, ...]:
    """The dice that a list of `die_json` objects describes."""
    return tuple(
        Sighting(
            value=check_face(die["value"]),
            colour=Colour(die["colour"]),
            x=float(die["x"]),
            y=float(die["y"]),
            size=float(die["size"]),
            confidence=float(die["confidence"]),
        )
        for die in dice
    )
