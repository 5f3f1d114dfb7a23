"""Each week's plan: the latest days in the history that are for that week and were not taken back."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from firmware.core.day_rolls import DAYS_GAME, Days, roll_from_json
from firmware.core.results import Status
from firmware.core.weeks import week_for_a_throw, week_holding
from firmware.errors import InputError
from firmware.storage import history
from procedure.days import Day

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Plan:
    id: int | None  # Its row in the history, unless it could not be stored.
    days: Days
    week: date
    time: str  # When it was thrown.
    source: str = ""


def plan_in(row: history.Row, first_day: Day) -> Plan | None:
    if row.mode != DAYS_GAME or row.status != Status.OK:
        return None
    try:
        days = roll_from_json(row.as_json())
        week = week_of(row, first_day)
    except (InputError, ValueError):
        log.warning("Row %s of the history is damaged, and gives no days.", row.id)
        return None
    if not isinstance(days, Days):
        return None
    return Plan(id=row.id, days=replace(days, week=week), week=week, time=row.time, source=row.source)


def week_of(row: history.Row, first_day: Day) -> date:
    """The week that a roll is for. Version 1 stored none, so there it follows from the day of the throw."""
    if row.week and "1" < row.week < "9":
        return date.fromisoformat(row.week)
    return week_for_a_throw(date.fromisoformat(row.time[:10]), first_day)


def plans(path: Path, first_day: Day, most_rows: int | None = None) -> Iterator[Plan]:
    """One for each week, the most lately thrown first.

    After a change of the first day, an old week counts as the new one that holds most of it.
    """
    weeks = set()
    for row in islice(history.rows(path, [Status.OK], game=DAYS_GAME, newest_first=True), most_rows):
        with suppress(InputError, ValueError):  # Its date is outside the calendar.
            week = week_holding(week_of(row, first_day) + timedelta(days=3), first_day)
            if not row.withdrawn and week not in weeks and (plan := plan_in(row, first_day)):
                weeks.add(week)
                yield plan


# If the file was moved away meanwhile, the same id may be another attempt's.
THAT_ROLL = f"id = ? AND time = ? AND status = '{Status.OK}'"


def set_withdrawn(rolls: history.History, plan: Plan, withdrawn: bool) -> None:
    values = withdrawn, plan.id, plan.time
    rolls.write(lambda db: db.execute(f"UPDATE attempts SET withdrawn = ? WHERE {THAT_ROLL}", values))


def move(rolls: history.History, plan: Plan, week: date) -> None:
    values = week.isoformat(), json.dumps(replace(plan.days, week=week).to_json()), plan.id, plan.time
    rolls.write(lambda db: db.execute(f"UPDATE attempts SET week = ?, fields = ? WHERE {THAT_ROLL}", values))
