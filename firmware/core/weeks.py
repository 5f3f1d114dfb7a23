"""Which dates a set of days falls on. A week is named by the date of its first day."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import lru_cache

from firmware.errors import InputError
from procedure.days import Day

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day_of(when: date) -> Day:
    return Day(when.isoweekday() % 7)


def week_holding(when: date, first_day: Day) -> date:
    if not 1 < when.year < date.max.year:
        raise InputError(f"The week of {when} is outside the calendar.")
    return when - timedelta(days=(day_of(when) - first_day) % 7)


def week_for_a_throw(thrown: date, first_day: Day) -> date:
    """The next whole week. On its first day, a week is still whole."""
    this_week = week_holding(thrown, first_day)
    return this_week if this_week == thrown else this_week + timedelta(weeks=1)


@lru_cache(maxsize=1000)
def dates_in(week: date, days: tuple[Day, ...]) -> tuple[date, ...]:
    return tuple(sorted(week + timedelta(days=(day - day_of(week)) % 7) for day in days))


def dates_in_words(dates: Iterable[date]) -> str:
    return ", ".join(f"{day_of(when).short} {when.day} {MONTHS[when.month - 1]}" for when in dates)


def short_dates(dates: Sequence[date]) -> str:
    """At most 11 letters, as in "5,7,8 Jan". The month is that of the last."""
    if not dates:
        return ""
    numbers = ",".join(str(when.day) for when in dates)
    return f"{numbers}{' ' * (len(numbers) < 8)}{MONTHS[dates[-1].month - 1]}"


def past_in_words(past: Sequence[date]) -> str:
    return f"{dates_in_words(past)} {'is' if len(past) == 1 else 'are'} past already." if past else ""
