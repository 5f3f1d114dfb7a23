"""Says what a restore will do, in rolls and dates."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date

from firmware.core.weeks import MONTHS, dates_in_words
from firmware.errors import InputError
from firmware.storage import history
from firmware.storage.files import Home
from firmware.storage.keys import changes_the_token
from firmware.storage.plans import load_plans
from firmware.storage.settings import usable_settings

RollKey = tuple[str, int]  # Its time and its id.


def preview(new: Home, home: Home, *, keep_keys: bool = False) -> str:
    """What changes if these staged files take the place of the device's."""
    now, then = _rolls(home), _rolls(new)
    said = [
        f"{_in_words(rolls)} will {verb} the history."
        for verb, rolls in (("leave", now - then), ("join", then - now))
        if rolls
    ] or ["The history's rolls stay as they are."]
    planned_now, planned_then = _planned(home), _planned(new)
    if planned_now != planned_then:
        said.append(f"The days to come will be {planned_then}, in place of {planned_now}.")
    said.append("The settings, the scorecard and all that was taught will be replaced.")
    if not keep_keys and changes_the_token(new, home):
        said.append("The phones and calendars from then will get in, and others must be let in again.")
    return "\n".join(said)


def _rolls(home: Home) -> set[RollKey]:
    with suppress(InputError):  # A damaged history has none to show.
        return {(row.time, row.roll) for row in history.rows(home.history)}
    return set()


def _planned(home: Home) -> str:
    dates: list[date] = []
    with suppress(InputError):
        plans = load_plans(home.history, usable_settings(home)[0].first_day)
        dates = sorted(when for plan in plans.current for when in plan.dates if when >= plans.today)
    return dates_in_words(dates) or "none"


def _in_words(rolls: Collection[RollKey]) -> str:
    first, last = (_day_of(time) for time, _ in (min(rolls), max(rolls)))
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return f"{len(rolls):,} roll{'s' * (len(rolls) > 1)}, thrown {when},"


def _day_of(time: str) -> str:
    return f"{int(time[8:10])} {MONTHS[int(time[5:7]) - 1]} {time[:4]}"
