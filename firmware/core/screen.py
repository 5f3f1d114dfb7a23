"""What to tell the player. The LEDs, OLED, terminal and panel each decide how."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

from procedure.days import Day
from procedure.dice import Colour

if TYPE_CHECKING:  # Typed values need no OpenCV.
    from vision.stages.taught import TaughtFace


class ScreenKind(StrEnum):
    READY = "ready"
    NEW_GAME = "new_game"
    READING = "reading"
    RESULT = "result"
    CELEBRATION = "celebration"
    EARLIER = "earlier"
    START_OVER = "start_over"
    REFUSAL = "refusal"
    FAULT = "fault"
    QUESTION = "question"
    TEACHING = "teaching"
    NOTICE = "notice"


class Marker(StrEnum):
    BLUESDAY = "bluesday"
    SUM_DAY = "sum day"
    CHOSEN = "chosen"


class ButtonHint(str):
    """A line on how to do something with the one button. The panel, which has its own, leaves it out."""


@dataclass(frozen=True)
class ShownDie:
    value: int
    colour: Colour
    kept: bool = False


@dataclass(frozen=True, kw_only=True)
class Screen:
    kind: ScreenKind
    headline: str
    lines: tuple[str, ...] = ()
    dice: tuple[ShownDie, ...] = ()
    pictures: "tuple[TaughtFace, ...]" = ()  # The faces that a question is about.
    week: Mapping[Day, Marker] = field(default_factory=dict)
    dates: tuple[date, ...] = ()  # Those of the chosen days.
    first_date: date | None = None  # That of their week.
    time: str | None = None  # When those were thrown.
    told: bool = False  # A person said what one of the dice shows.
    steps: tuple[str, ...] = ()
    lit: frozenset[Day] = frozenset()  # The answer for those who have only LEDs.
    lit_in_turn: tuple[Day, ...] = ()  # Or else the LEDs show these, one after another.
    next_step: str = ""  # What to do now, in at most 16 letters. The LCD shows it first.
    today: Day | None = None  # Marked, if it is one of the chosen days.
    note: str = ""  # Two short words beside the answer, such as "this week".
    warning: str | None = None
    attempt: int = 0  # Makes a repeated answer a new screen.


def leds_for(number: int) -> frozenset[Day]:
    """Monday to Saturday are 1 to 6, and Sunday adds 6. The lit ones add up to the number; Sunday alone is 0.

    >>> [sorted(day.short for day in leds_for(number)) for number in (0, 3, 8, 13)]
    [['Sun'], ['Wed'], ['Sun', 'Tue'], ['Mon', 'Sat', 'Sun']]
    """
    parts = [number] if number <= 6 else [0, number - 6] if number <= 12 else [0, 6, number - 12]
    return frozenset(map(Day, parts))
