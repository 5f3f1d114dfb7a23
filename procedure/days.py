"""Three days of the week from a blue and a white die, with all 35 sets equally likely.

The procedure is "Choosing Three Days of the Week Using Two Six-sided Dice" (2009),
bumblebeagle.org/dice_and_coins/2d6_7c3.html.
"""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from procedure.dice import bottom_face, check_face


class Day(IntEnum):
    """Monday to Saturday are numbered as a die is. No die can point at Sunday."""

    SUNDAY = 0
    MONDAY = 1
    TUESDAY = 2
    WEDNESDAY = 3
    THURSDAY = 4
    FRIDAY = 5
    SATURDAY = 6

    @property
    def full(self) -> str:
        return self.name.title()

    @property
    def short(self) -> str:
        return self.full[:3]


class Case(StrEnum):
    SUNDAY = "sunday"
    SATURDAY = "saturday"
    WEEKDAYS = "weekdays"


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Three days, and how the dice led to them."""

    case: Case
    turned_over: bool
    bluesday: Day
    sum_day: Day | None  # The weekdays case has none.
    days: tuple[Day, ...]


def choose_days(blue: int, white: int) -> Choice | None:
    """The three days for a roll, or None for the one roll that means start over.

    >>> [day.short for day in choose_days(blue=3, white=5).days]
    ['Tue', 'Thu', 'Fri']
    """
    if (check_face(blue), check_face(white)) == (1, 6):
        return None
    if blue + white <= 6:
        return _with_sum_day(Case.SUNDAY, Day.SUNDAY, blue, white)
    blue, white = bottom_face(blue), bottom_face(white)
    if blue + white <= 5:
        return _with_sum_day(Case.SATURDAY, Day.SATURDAY, blue, white)
    bluesday = Day(blue)
    last = weekday_after(bluesday, 2 if (blue + white) % 2 else 3)
    days = tuple(sorted([bluesday, weekday_after(bluesday, 1), last]))
    return Choice(case=Case.WEEKDAYS, turned_over=True, bluesday=bluesday, sum_day=None, days=days)


def _with_sum_day(case: Case, weekend: Day, blue: int, white: int) -> Choice:
    bluesday, sum_day = Day(blue), Day(blue + white)
    days = tuple(sorted([weekend, bluesday, sum_day]))
    return Choice(case=case, turned_over=case is Case.SATURDAY, bluesday=bluesday, sum_day=sum_day, days=days)


def weekday_after(day: Day, steps: int) -> Day:
    """The day reached by walking round Monday to Friday as a ring."""
    return Day((day - 1 + steps) % 5 + 1)


def week_from(first: Day) -> tuple[Day, ...]:
    return tuple(Day((first + offset) % 7) for offset in range(7))


def explain(blue: int, white: int, names: tuple[str, str] = ("blue", "white")) -> list[str]:
    """The steps that a person would follow, a sentence or two each."""
    choice = choose_days(blue, white)
    if choice is None:
        return [
            "There are 36 rolls and only 35 sets of three days.",
            "This is the roll left over: throw again.",
        ]
    steps = [f"The sum is {blue + white}, which is at most 6: mark Sunday."]
    if choice.turned_over:
        steps = [f"The sum is {blue + white}, which is more than 6, so use the bottom faces: "]
        blue, white = bottom_face(blue), bottom_face(white)
        steps[0] += f"{names[0]} {blue}, {names[1]} {white}."
        then = (
            "at most 5: mark Saturday" if choice.case is Case.SATURDAY else "over 5: all three are weekdays"
        )
        steps.append(f"The new sum is {blue + white}, which is {then}.")
    steps.append(f"The {names[0]} die gives day {blue}: mark {choice.bluesday.full}, the bluesday.")
    if choice.sum_day is not None:
        return [*steps, f"The sum gives day {blue + white}: mark {choice.sum_day.full}, the sum day."]
    following = weekday_after(choice.bluesday, 1)
    (last,) = set(choice.days) - {choice.bluesday, following}
    walk = "odd, so mark the very next" if (blue + white) % 2 else "even, so leave one out and mark the next"
    return [*steps, f"Mark the weekday after it, {following.full}.", f"The sum is {walk}, {last.full}."]
