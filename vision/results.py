"""What the reader can say about a frame. Importing this does not load OpenCV."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from procedure.dice import Colour
from vision.errors import InputError

# A die that has moved less than this share of its width lies in the same place.
SAME_PLACE = 0.2


@dataclass(frozen=True, kw_only=True)
class Spot:
    """The centre of a die and the length of its edge, in pixels."""

    x: float
    y: float
    size: float

    def distance_to(self, other: "Spot") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        """The same thing in another picture's pixels: scaled, and then shifted."""
        return replace(self, x=self.x * scale + left, y=self.y * scale + top, size=self.size * scale)


@dataclass(frozen=True, kw_only=True)
class Appearance(Spot):
    """How a die looks, whatever it shows."""

    colour: Colour
    seen_as: Colour | None = field(default=None, compare=False)  # Its own colour, if it plays another.
    colour_odds: Mapping[Colour, float] = field(default_factory=dict, compare=False)
    body: tuple[float, ...] = field(default=(), compare=False)  # Blue, green and red, as seen.
    slant: tuple[float, float] = field(default=(0, 0), compare=False)  # The top face's normal: right, down.
    taught: bool = field(default=False, compare=False)  # A taught picture gave its value, or put it in doubt.


@dataclass(frozen=True, kw_only=True)
class Sighting(Appearance):
    """One die in a frame."""

    value: int
    confidence: float


class Reason(StrEnum):
    NO_DICE = "no_dice"
    DICE_COUNT = "dice_count"
    COLOURS = "colours"
    UNCLEAR = "unclear"
    UNFAMILIAR = "unfamiliar"
    MOVING = "moving"
    LEANING = "leaning"
    CUT_OFF = "cut_off"
    COVERED = "covered"
    TURN_OVER = "turn_over"
    NOT_THROWN = "not_thrown"


@dataclass(frozen=True, kw_only=True)
class Doubt(Appearance):
    """Something that may be a die, and was not read."""

    reason: Reason
    is_die: bool = True  # False if it may as well be something else.
    guess: int | None = None  # Its likeliest number of pips, to offer to a person.


@dataclass(frozen=True, kw_only=True)
class Flat:
    """The slant of a flat die under a fixed camera: at one pixel, and its change per pixel."""

    x: float
    y: float
    slant: tuple[float, float]
    per_px: float

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        return replace(self, x=self.x * scale + left, y=self.y * scale + top, per_px=self.per_px / scale)


@dataclass(frozen=True)
class Reading:
    """Every die in a frame, from left to right. There is at least one."""

    dice: tuple[Sighting, ...]

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        return replace(self, dice=tuple(die.moved(scale, left, top) for die in self.dice))


@dataclass(frozen=True)
class Refusal:
    """Why no dice were accepted. `dice` and `doubts` are for drawing, never for answering."""

    reason: Reason
    message: str
    dice: tuple[Sighting, ...] = ()
    doubts: tuple[Spot, ...] = ()

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        return replace(
            self,
            dice=tuple(die.moved(scale, left, top) for die in self.dice),
            doubts=tuple(spot.moved(scale, left, top) for spot in self.doubts),
        )


Outcome = Reading | Refusal


class ModelError(InputError):
    """A model file is missing or damaged."""


def values_of(dice: Sequence[Sighting]) -> list[int]:
    return sorted(die.value for die in dice)
