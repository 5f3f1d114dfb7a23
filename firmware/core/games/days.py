"""Three days from two dice, as a game on the device, and the results that plans are made from."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from firmware.core.game import BLUE_AND_WHITE, Game, Pair, wrong_count
from firmware.core.results import JsonObject, Result, Status, dice_from_json
from firmware.core.screen import Marker, Screen, ScreenKind, ShownDie
from firmware.core.weeks import dates_in, dates_in_words, past_in_words, week_for_a_throw
from procedure.days import Choice, Day, choose_days, explain
from vision.colour import pair_in_words, tell_apart
from vision.results import Outcome, Reading, Refusal, Sighting

DAYS_GAME = "days"  # The name that these rolls are stored under.
LEFT_PLAYS_BLUE = "The left die plays blue."


@dataclass(frozen=True, kw_only=True)
class StartOver(Result):
    status = Status.START_OVER

    blue: int
    white: int
    colours: Pair

    def _own_json(self) -> JsonObject:
        return {"blue": self.blue, "white": self.white, "days": []}

    def _screen(self) -> Screen:
        return Screen(
            kind=ScreenKind.START_OVER,
            headline="Start over",
            lines=("Throw both dice again.",),
            dice=_shown(self),
            steps=tuple(explain(self.blue, self.white, self.colours)),
        )

    def summary(self) -> str:
        return "start over"

    def pair(self) -> tuple[int, int]:
        return self.blue, self.white


@dataclass(frozen=True, kw_only=True)
class Days(Result):
    blue: int
    white: int
    colours: Pair
    choice: Choice
    week: date | None = None  # The week that they are for, once that is known.
    undated: bool = False  # The clock was not set, so the week is left open.
    superseded: bool = False  # It is given again, but has been replaced or taken back.
    replaces: tuple[Day, ...] = ()  # The days that were that week's plan until this roll.
    past: tuple[date, ...] = ()  # Those of its dates that have gone by.
    time: str | None = None  # When it was thrown.

    @property
    def dates(self) -> tuple[date, ...]:
        return dates_in(self.week, self.choice.days) if self.week else ()

    def _own_json(self) -> JsonObject:
        days = [day.short for day in self.choice.days]
        dates = {"dates": [when.isoformat() for when in self.dates]} if self.week else {}
        replaces = {"replaces": [day.short for day in self.replaces]} if self.replaces else {}
        return {
            "blue": self.blue,
            "white": self.white,
            "case": self.choice.case,
            "days": days,
            **dates,
            **replaces,
        }

    def _screen(self) -> Screen:
        choice = self.choice
        special = {choice.bluesday: Marker.BLUESDAY, choice.sum_day: Marker.SUM_DAY}
        lines = (
            "They get their dates once the clock is set." if self.undated else dates_in_words(self.dates),
            past_in_words(self.past),
            f"This replaces {' '.join(day.short for day in self.replaces)}." if self.replaces else "",
            "These days are no longer the plan." if self.superseded else "",
            LEFT_PLAYS_BLUE if self.colours[0] is self.colours[1] else "",
        )
        notes = {
            "not planned": self.superseded,
            "new plan": self.replaces,
            "no clock": self.undated,
            "left=blue": LEFT_PLAYS_BLUE in lines,
        }
        return Screen(
            kind=ScreenKind.RESULT,
            headline=", ".join(day.full for day in choice.days),
            lines=tuple(filter(None, lines)),
            note=next((note for note, applies in notes.items() if applies), ""),
            dates=self.dates,
            first_date=self.week,
            time=self.time,
            dice=_shown(self),
            week={day: special.get(day, Marker.CHOSEN) for day in choice.days},
            steps=tuple(explain(self.blue, self.white, self.colours)),
            lit=frozenset(choice.days),
        )

    def summary(self) -> str:
        return " ".join(day.short for day in self.choice.days)

    def pair(self) -> tuple[int, int]:
        return self.blue, self.white


def _shown(roll: Days | StartOver) -> tuple[ShownDie, ...]:
    return ShownDie(roll.blue, roll.colours[0]), ShownDie(roll.white, roll.colours[1])


def days_for(
    blue: int, white: int, colours: Pair = BLUE_AND_WHITE, dice: tuple[Sighting, ...] = ()
) -> Days | StartOver:
    if choice := choose_days(blue, white):
        return Days(blue=blue, white=white, colours=colours, dice=dice, choice=choice)
    return StartOver(blue=blue, white=white, colours=colours, dice=dice)


def with_week(result: Result, thrown: date, first_day: Day) -> Result:
    """Days that have no week yet get the one for a throw on this date. Other results stay as they are."""
    if isinstance(result, Days) and result.week is None and not result.undated:
        return replace(result, week=week_for_a_throw(thrown, first_day))
    return result


def as_pair(reading: Reading, colours: Pair) -> Outcome:
    """The two dice in the order of `colours`, and named by them, or the reason why they are not that pair."""
    if len(reading.dice) != 2:
        wanted = f"{pair_in_words(colours)}."
        return wrong_count(reading, 2, f"I need {wanted}", f"Leave {wanted}")
    pair = tell_apart(reading.dice[0], reading.dice[1], colours)
    if isinstance(pair, Refusal):
        return pair
    return Reading(
        tuple(
            replace(die, colour=colour, seen_as=die.seen_as or die.colour)
            for die, colour in zip(pair, colours, strict=True)
        )
    )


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

    def restore(self, stored: JsonObject) -> Self:
        blue, white = dice_from_json(stored["dice"])
        is_this_pair = (blue.colour, white.colour) == self.colours
        return self.throw(Reading((blue, white)))[0] if is_this_pair else self
