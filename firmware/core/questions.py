"""A prompt and a few choices: the one way that anything is chosen on the device.

A tap steps to the next choice, and a hold takes it. On the panel, every choice is a button.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from firmware.core.screen import Screen, ScreenKind
from procedure.days import Day

if TYPE_CHECKING:
    from firmware.core.events import Event

HINT, UNINVITED_HINT = "tap: next, hold: OK", "tap: no, hold: OK"


@dataclass(frozen=True)
class Choice:
    label: str  # At most 16 letters fit the LCD.
    event: "Event | None" = None  # What taking it does.
    number: int | None = None  # What the LEDs show for it, if not its place in the list.
    ends_turn: bool = False  # A tap that finds no throw to play takes this choice of a game's menu.


NEVER_MIND = Choice("Never mind")


@dataclass(frozen=True)
class Question:
    prompt: str
    choices: tuple[Choice, ...]  # The likeliest first.
    selected: int = 0
    uninvited: bool = False  # Nobody at the table asked for it. Only a hold answers it, and play closes it.

    def stepped(self) -> "Question":
        return replace(self, selected=(self.selected + 1) % len(self.choices))

    def screen(self) -> Screen:
        choice = self.choices[self.selected]
        number = self.selected + 1 if choice.number is None else choice.number
        lit = frozenset(Day) if choice is NEVER_MIND else leds_for(number)
        hint = UNINVITED_HINT if self.uninvited else HINT
        return Screen(kind=ScreenKind.QUESTION, headline=self.prompt, lines=(choice.label, hint), lit=lit)


def question(prompt: str, choices: Iterable[Choice]) -> Question:
    return Question(prompt, (*choices, NEVER_MIND))


def leds_for(number: int) -> frozenset[Day]:
    """Monday to Saturday are 1 to 6, and Sunday adds 6. The lit ones add up to the number; Sunday alone is 0.

    >>> [sorted(day.short for day in leds_for(number)) for number in (0, 3, 8, 13)]
    [['Sun'], ['Wed'], ['Sun', 'Tue'], ['Mon', 'Sat', 'Sun']]
    """
    parts = [number] if number <= 6 else [0, number - 6] if number <= 12 else [0, 6, number - 12]
    return frozenset(map(Day, parts))
