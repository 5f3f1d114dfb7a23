"""A turn at Yahtzee, as a game on the device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from firmware.core.game import Game, wrong_count
from firmware.core.results import JsonObject, Result, Status
from firmware.core.screen import Screen, ScreenKind, ShownDie
from procedure.days import Day
from procedure.dice import Colour
from procedure.scorecard import hand_name
from procedure.yahtzee import DICE, THROWS, Values, best_keep, chance
from vision.results import Outcome, Reading, Reason, Refusal, Sighting, values_of

NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four"}
FIVE_LEDS = frozenset(map(Day, range(1, DICE + 1)))  # One for each die.


def in_words(odds: Fraction) -> str:
    """A chance as a fraction, a percentage and "1 in N"."""
    return f"{odds} = {percent(odds)}, {one_in(odds)}" if 0 < odds < 1 else percent(odds)


def percent(odds: Fraction) -> str:
    return f"{float(odds):.{2 if 0 < odds < 1 else 0}%}"


def one_in(odds: Fraction) -> str:
    inverse = 1 / odds
    return f"1 in {float(inverse):,.{0 if inverse >= 100 or inverse.denominator == 1 else 1}f}"


def throws_left(count: int) -> str:
    return f"{count} throw{'s' * (count > 1)} left" if count else "That was the last throw."


def check_five_dice(reading: Reading) -> Outcome:
    if len(reading.dice) == DICE:
        return reading
    return wrong_count(reading, DICE, "I need all five: put any kept dice back in view.", "Leave five.")


def shown_hand(values: Values, dice: Sequence[Sighting], keep: Values) -> tuple[ShownDie, ...]:
    """A hand in rising order, in the colours of the dice that it was read from."""
    colours = {face: [die.colour for die in dice if die.value == face] for face in values}
    return tuple(
        ShownDie(
            face, (colours[face] or [Colour.WHITE]).pop(), kept=values[:place].count(face) < keep.count(face)
        )
        for place, face in enumerate(values)
    )


@dataclass(frozen=True, kw_only=True)
class Hand(Result):
    """Five dice, and the best way from them to a Yahtzee."""

    values: Values  # In rising order.
    rolls_left: int
    kept_face: int | None = None  # From the throw before. It settles a tie.

    @property
    def keep(self) -> Values:
        return best_keep(self.values, self.kept_face)

    @property
    def chance(self) -> Fraction:
        return chance(self.values, self.rolls_left)

    @property
    def won(self) -> bool:
        return len(self.keep) == DICE

    def _own_json(self) -> JsonObject:
        return {
            "values": list(self.values),
            "keep": list(self.keep),
            "rolls_left": self.rolls_left,
            "chance": str(self.chance),
        }

    def _screen(self) -> Screen:
        face, count, left = self.keep[0], len(self.keep), self.rolls_left
        name, dice = (
            hand_name(self.values),
            shown_hand(self.values, self.dice, self.keep if self.won or left else ()),
        )
        if self.won:
            return Screen(
                kind=ScreenKind.CELEBRATION, headline="Yahtzee!", lines=(f"Five {face}s.",), dice=dice
            )
        if left == 0:
            lines, lit = (name, throws_left(0)), frozenset({Day.SUNDAY})
            return Screen(kind=ScreenKind.RESULT, headline="No Yahtzee", lines=lines, dice=dice, lit=lit)
        return Screen(
            kind=ScreenKind.RESULT,
            headline=f"Keep {NUMBERS[count]} {face}{'s' * (count > 1)}",
            lines=(
                f"{name}, {throws_left(left)}",
                f"Chance of a Yahtzee: {percent(self.chance)}, {one_in(self.chance)}",
            ),
            dice=dice,
            steps=(f"With best play, the chance of a Yahtzee is exactly {self.chance}.",),
            lit=frozenset({Day(face), Day.SUNDAY} if left == 1 else {Day(face)}),
        )

    def summary(self) -> str:
        if self.won or not self.rolls_left:
            return "Yahtzee" if self.won else "no Yahtzee"
        return f"keep {' '.join(map(str, self.keep))}; {self.rolls_left} left; chance {self.chance}"


@dataclass(frozen=True, kw_only=True)
class TurnEnded(Result):
    status = Status.TURN_ENDED

    def _own_json(self) -> JsonObject:
        return {}

    def _screen(self) -> Screen:
        return replace(YahtzeeGame().opening_screen(), headline="Turn ended")

    def summary(self) -> str:
        return "turn ended"


@dataclass(frozen=True, kw_only=True)
class YahtzeeGame(Game):
    """Dice come to rest while a player sorts them, so only a press can use up a throw."""

    name = "yahtzee"
    dice_count = DICE
    keeps_dice = True

    def opening_screen(self) -> Screen:
        return Screen(
            kind=ScreenKind.NEW_GAME,
            headline="Yahtzee",
            lines=("Your turn goes on." if self.in_mid_turn else "Throw five dice, then press.",),
            lit=FIVE_LEDS,
        )

    def idle_screen(self) -> Screen | None:
        return (
            replace(self.latest.screen(), kind=ScreenKind.EARLIER)
            if self.latest and self.in_mid_turn
            else None
        )

    def check(self, reading: Reading) -> Outcome:
        return check_five_dice(reading)

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        before = self.latest if self.in_mid_turn and isinstance(self.latest, Hand) else None
        hand = Hand(
            values=tuple(values_of(reading.dice)),
            rolls_left=(before.rolls_left if before else THROWS) - 1,
            kept_face=before.keep[0] if before else None,
            dice=reading.dice,
        )
        return self._with(hand)

    def throw_again(self, reading: Reading) -> tuple[Self, Result]:
        """If an empty tray has ended the turn, it goes on from the corrected hand."""
        assert isinstance(self.latest, Hand)
        return self._with(replace(self.latest, values=tuple(values_of(reading.dice)), dice=reading.dice))

    def _with(self, hand: Hand) -> tuple[Self, Result]:
        return replace(self, latest=hand, in_mid_turn=hand.rolls_left > 0 and not hand.won), hand

    def refuse(self, refusal: Refusal) -> tuple[Self, Result]:
        if refusal.reason is Reason.NO_DICE and self.in_mid_turn:
            return replace(self, in_mid_turn=False), TurnEnded()
        return super().refuse(refusal)
