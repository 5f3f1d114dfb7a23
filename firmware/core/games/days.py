"""Three days from two dice, as a game on the device."""

from dataclasses import dataclass, replace
from typing import Self

from firmware.core.day_rolls import DAYS_GAME, LEFT_PLAYS_BLUE, as_pair, days_for, roll_from_json
from firmware.core.game import Game, StoredState
from firmware.core.results import Result
from firmware.core.screen import Screen, ScreenKind
from procedure.days import Day
from vision.colour import pair_in_words
from vision.results import Outcome, Reading


@dataclass(frozen=True, kw_only=True)
class DaysGame(Game):
    name = DAYS_GAME
    dice_count = 2
    follows_auto = needs_colour = shows_plan = True

    def opening_screen(self) -> Screen:
        (first, second), pair = self.colours, pair_in_words(self.colours)
        return Screen(
            kind=ScreenKind.NEW_GAME,
            headline="Three days",
            lines=(f"Throw {pair} dice.", LEFT_PLAYS_BLUE) if first is second else (f"Throw {pair} die.",),
            lit=frozenset({Day.MONDAY, Day.TUESDAY}),  # One LED for each die.
        )

    def check(self, reading: Reading) -> Outcome:
        return as_pair(reading, self.colours)

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        blue, white = reading.dice
        roll = days_for(blue.value, white.value, self.colours, reading.dice)
        return replace(self, latest=roll), roll

    def restore(self, stored: StoredState) -> Self:
        roll = roll_from_json(last) if (last := stored.latest_roll()) else None
        return replace(self, latest=roll if roll and roll.colours == self.colours else None)
