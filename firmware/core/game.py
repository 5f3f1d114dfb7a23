"""The small interface between the machine and a game."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

from firmware.core.screen import Screen
from vision.results import Reading, Refusal, Sighting, unmoved

Fields = Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A roll that a game has accepted."""

    dice: tuple[Sighting, ...]
    fields: Fields  # As `--json` prints them.
    screen: Screen

    def repeats(self, earlier: "Answer") -> bool:
        """Whether this is the same throw: the same values in the same places, to the same effect."""
        return unmoved(self.dice, earlier.dice) and self.screen.week == earlier.screen.week

    def warned(self, warning: str) -> "Answer":
        return replace(
            self, fields={**self.fields, "warning": warning}, screen=replace(self.screen, warning=warning)
        )


class Game(Protocol):
    """A game at some point in its play. It is a value: playing gives a new one."""

    name: ClassVar[str]
    dice_count: ClassVar[int]
    follows_auto: ClassVar[bool]

    @property
    def latest(self) -> Answer | None:
        """The last answer, to repeat if the dice have not moved."""

    def opening(self) -> Screen:
        """What to show on coming to this game."""

    def resting(self) -> Screen:
        """What to show when there is no news."""

    def throw(self, reading: Reading) -> "tuple[Game, Answer] | Refusal":
        """Play a new throw."""

    def remember(self, answer: Answer) -> "Game":
        """The game with this as its latest answer."""

    def empty_tray(self) -> "tuple[Game, Fields, Screen] | None":
        """Play a press on an empty tray, if that means something now."""


def die_fields(die: Sighting) -> Fields:
    return {
        "value": die.value,
        "colour": die.colour,
        "x": round(die.x),
        "y": round(die.y),
        "size": round(die.size),
        "confidence": round(die.confidence, 3),
    }


def reading_fields(reading: Reading) -> Fields:
    return {"status": "ok", "dice": [die_fields(die) for die in reading.dice]}


def refusal_fields(refusal: Refusal) -> Fields:
    return {"status": "refused", "reason": refusal.reason, "message": refusal.message}


def i_see(count: int) -> str:
    return f"I see {count} {'die' if count == 1 else 'dice'}."
