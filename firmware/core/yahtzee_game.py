"""A turn at Yahtzee, as a game on the device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

from firmware.core.game import Answer, Fields, Game, die_fields, i_see
from firmware.core.screen import Look, Screen, ShownDie
from procedure.days import Day
from procedure.dice import Colour
from procedure.yahtzee import DICE, THROWS, best_keep, chance
from vision.results import Reading, Reason, Refusal, Sighting

NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four"}


def in_words(odds: Fraction) -> str:
    """A chance as a fraction, a percentage and "1 in N"."""
    return f"{odds} = {percent(odds)}, {one_in(odds)}" if 0 < odds < 1 else percent(odds)


def percent(odds: Fraction) -> str:
    return f"{float(odds):.{2 if 0 < odds < 1 else 0}%}"


def one_in(odds: Fraction) -> str:
    inverse = 1 / odds
    return f"1 in {float(inverse):,.{0 if inverse >= 100 or inverse.denominator == 1 else 1}f}"


def yahtzee_answer(
    values: Sequence[int], rolls_left: int, kept_face: int | None = None, dice: tuple[Sighting, ...] = ()
) -> Answer:
    keep, odds = best_keep(values, kept_face), chance(values, rolls_left)
    fields: dict[str, object] = {
        "status": "ok",
        "values": sorted(values),
        "keep": list(keep),
        "rolls_left": rolls_left,
        "chance": str(odds),
    }
    if dice:
        fields["dice"] = [die_fields(die) for die in dice]
    face, won = keep[0], len(keep) == DICE
    hand = sorted((die.value, die.colour) for die in dice) or [(v, Colour.WHITE) for v in sorted(values)]
    shown = tuple(ShownDie(v, colour, kept=v == face and (won or rolls_left > 0)) for v, colour in hand)
    if won:
        screen = Screen(look=Look.CELEBRATION, headline="Yahtzee!", lines=(f"Five {face}s.",))
    elif rolls_left == 0:
        lines = ("That was the last throw.",)
        screen = Screen(look=Look.RESULT, headline="No Yahtzee", lines=lines, lit=frozenset({Day.SUNDAY}))
    else:
        screen = Screen(
            look=Look.RESULT,
            headline=f"Keep {NUMBERS[len(keep)]} {face}{'s' * (len(keep) > 1)}",
            lines=(f"{rolls_left} throw{'s' * (rolls_left > 1)} left", f"{percent(odds)}, {one_in(odds)}"),
            steps=(f"With best play, the chance of a Yahtzee is exactly {odds}.",),
            lit=frozenset({Day(face), Day.SUNDAY} if rolls_left == 1 else {Day(face)}),
        )
    return Answer(dice=dice, fields=fields, screen=replace(screen, dice=shown))


def read_hand(reading: Reading, rolls_left: int, kept_face: int | None = None) -> Answer | Refusal:
    if (count := len(reading.dice)) != DICE:
        advice = "Leave five." if count > DICE else "I need all five: put any kept dice back in view."
        return Refusal(Reason.DICE_COUNT, f"{i_see(count)} {advice}", reading.dice)
    return yahtzee_answer([die.value for die in reading.dice], rolls_left, kept_face, reading.dice)


@dataclass(frozen=True, kw_only=True)
class YahtzeeGame:
    name: ClassVar[str] = "yahtzee"
    dice_count: ClassVar[int] = DICE
    # Dice come to rest while a player sorts them, so only a press can use up a throw.
    follows_auto: ClassVar[bool] = False

    latest: Answer | None = None
    throws_used: int = 0
    kept_face: int | None = None

    def opening(self) -> Screen:
        return Screen(
            look=Look.NEW_GAME,
            headline="Yahtzee",
            lines=("Your turn goes on." if self.throws_used else "Throw five dice, then press.",),
            lit=frozenset(map(Day, range(1, DICE + 1))),  # One LED for each die.
        )

    def resting(self) -> Screen:
        if self.latest is None or not self.throws_used:
            return replace(self.opening(), look=Look.READY)
        return replace(self.latest.screen, look=Look.EARLIER)

    def throw(self, reading: Reading) -> tuple[Game, Answer] | Refusal:
        rolls_left = THROWS - 1 - self.throws_used
        answer = read_hand(reading, rolls_left, self.kept_face)
        if isinstance(answer, Refusal):
            return answer
        keep = best_keep([die.value for die in reading.dice], self.kept_face)
        if len(keep) == DICE or rolls_left == 0:
            return YahtzeeGame(latest=answer), answer
        return YahtzeeGame(latest=answer, throws_used=self.throws_used + 1, kept_face=keep[0]), answer

    def remember(self, answer: Answer) -> Game:
        return replace(self, latest=answer)

    def empty_tray(self) -> tuple[Game, Fields, Screen] | None:
        if not self.throws_used:
            return None
        return (
            YahtzeeGame(),
            {"status": "turn_ended"},
            replace(YahtzeeGame().opening(), headline="Turn ended"),
        )
