"""Any number of dice, as a game on the device: their values and their total."""

from dataclasses import dataclass, replace
from typing import Self

from firmware.core.game import Game
from firmware.core.results import JsonObject, Result, dice_from_json
from firmware.core.screen import Screen, ScreenKind, ShownDie
from procedure.days import Day
from vision.results import Reading, values_of


@dataclass(frozen=True, kw_only=True)
class Total(Result):
    def _own_json(self) -> JsonObject:
        return {"values": values_of(self.dice), "total": sum(values_of(self.dice))}

    def _screen(self) -> Screen:
        values = values_of(self.dice)
        return Screen(
            kind=ScreenKind.RESULT,
            headline=f"Total {sum(values)}",
            lines=((" + " if len(values) <= 5 else " ").join(map(str, values)),) * (len(values) > 1),
            dice=tuple(
                ShownDie(die.value, die.colour) for die in sorted(self.dice, key=lambda die: die.value)
            ),
            lit_in_turn=tuple(map(Day, values)),
        )

    def summary(self) -> str:
        return f"total {sum(values_of(self.dice))}"


@dataclass(frozen=True, kw_only=True)
class DiceGame(Game):
    name = "dice"
    follows_auto = True

    def opening_screen(self) -> Screen:
        lit = frozenset({Day.MONDAY, Day.WEDNESDAY, Day.FRIDAY})
        return Screen(
            kind=ScreenKind.NEW_GAME, headline="Just dice", lines=("Throw any number of dice.",), lit=lit
        )

    def idle_screen(self) -> Screen | None:
        return replace(self.latest.screen(), kind=ScreenKind.EARLIER) if self.latest else None

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        return replace(self, latest=(roll := Total(dice=reading.dice))), roll

    def restore(self, stored: JsonObject) -> Self:
        return replace(self, latest=Total(dice=dice_from_json(stored["dice"])))
