"""Three days from two dice, as a game on the device."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from firmware.core.game import Answer, Fields, Game, die_fields, i_see
from firmware.core.screen import Look, Marker, Screen, ShownDie
from procedure.days import Day, choose_days, explain
from procedure.dice import Colour
from vision.colour import tell_apart
from vision.results import Reading, Reason, Refusal, Sighting

Pair = tuple[Colour, Colour]
BLUE_AND_WHITE = (Colour.BLUE, Colour.WHITE)


def days_answer(blue: int, white: int, colours: Pair, dice: tuple[Sighting, ...] = ()) -> Answer:
    choice = choose_days(blue, white)
    fields: dict[str, object] = {"status": "ok" if choice else "start_over", "blue": blue, "white": white}
    screen = Screen(
        look=Look.START_OVER,
        headline="Start over",
        lines=("Throw both dice again.",),
        dice=(ShownDie(blue, colours[0]), ShownDie(white, colours[1])),
        steps=tuple(explain(blue, white, colours)),
    )
    if choice:
        fields["case"] = choice.case
        special = {choice.bluesday: Marker.BLUESDAY, choice.sum_day: Marker.SUM_DAY}
        screen = replace(
            screen,
            look=Look.RESULT,
            headline=", ".join(day.full for day in choice.days),
            lines=(),
            week={day: special.get(day, Marker.CHOSEN) for day in choice.days},
            lit=frozenset(choice.days),
        )
    fields["days"] = [day.short for day in screen.week]
    if dice:
        fields["dice"] = [die_fields(die) for die in dice]
    return Answer(dice=dice, fields=fields, screen=screen)


def stored_answer(fields: Mapping[str, Any]) -> Answer:
    """An answer again, from the fields that it gave."""
    blue, white = (Sighting(**{**die, "colour": Colour(die["colour"])}) for die in fields["dice"])
    return days_answer(blue.value, white.value, (blue.colour, white.colour), (blue, white))


def read_days(reading: Reading, colours: Pair) -> Answer | Refusal:
    if (count := len(reading.dice)) != 2:
        advice = f"{'Leave' if count > 2 else 'I need'} one {colours[0]} and one {colours[1]}."
        return Refusal(Reason.DICE_COUNT, f"{i_see(count)} {advice}", reading.dice)
    pair = tell_apart(reading.dice[0], reading.dice[1], colours)
    if isinstance(pair, Refusal):
        return pair
    dice = tuple(replace(die, colour=colour) for die, colour in zip(pair, colours, strict=True))
    return days_answer(pair[0].value, pair[1].value, colours, dice)


@dataclass(frozen=True, kw_only=True)
class DaysGame:
    name: ClassVar[str] = "days"
    dice_count: ClassVar[int] = 2
    follows_auto: ClassVar[bool] = True

    colours: Pair = BLUE_AND_WHITE
    latest: Answer | None = None
    chosen: Answer | None = None  # The last answer that was not a start-over.

    def opening(self) -> Screen:
        return Screen(
            look=Look.NEW_GAME,
            headline="Three days",
            lines=(f"Throw one {self.colours[0]} and one {self.colours[1]} die.",),
            lit=frozenset({Day.MONDAY, Day.TUESDAY}),  # One LED for each die.
        )

    def resting(self) -> Screen:
        if self.chosen is None:
            return replace(self.opening(), look=Look.READY)
        return replace(self.chosen.screen, look=Look.EARLIER)

    def throw(self, reading: Reading) -> tuple[Game, Answer] | Refusal:
        answer = read_days(reading, self.colours)
        return answer if isinstance(answer, Refusal) else (self.remember(answer), answer)

    def remember(self, answer: Answer) -> Game:
        return replace(self, latest=answer, chosen=answer if answer.screen.week else self.chosen)

    def empty_tray(self) -> tuple[Game, Fields, Screen] | None:
        return None
