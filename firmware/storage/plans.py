"""Each week's plan in the history: the roll for that week that is neither replaced nor taken back.

Every function takes a connection, so that a change and the checks before it are one transaction.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection

from firmware.core.day_rolls import Days, roll_from_json, with_week
from firmware.core.plans import Plan, Plans, Week
from firmware.core.results import Result
from firmware.core.weeks import week_for_a_throw, week_holding
from firmware.errors import InputError
from firmware.storage import database, history
from firmware.storage.schema import ROUGH_WEEK_START, STANDING, TAKEN_BACK, UNDATED
from procedure.days import Day

log = logging.getLogger(__name__)

# After a change of the first day, an old week counts as the new one that holds most of it.
IN_WEEK = f"{ROUGH_WEEK_START} BETWEEN date(:week, '-3 days') AND date(:week, '+3 days')"
# `replaced_by` is the roll that took a plan's place, or this once that roll has moved to another week.
REPLACED_PERMANENTLY = 0


class ConflictError(InputError):
    """The plan that was meant is no longer as the caller saw it."""


class WeekTakenError(ConflictError):
    """The week has a plan already, and the caller has not said to replace it."""


def load_plans(path: Path, today: date, first_day: Day) -> Plans:
    starts = [week_holding(today, first_day) + timedelta(weeks=ahead) for ahead in (-1, 0, 1)]
    with database.reading(path) as db:
        if db is None:
            return Plans(today=today, this=Week(start=starts[1]), next=Week(start=starts[2]))
        last, this, following = (_week(db, start, first_day) for start in starts)
        latest, undated = (
            _newest(db, first_day, STANDING),
            _newest(db, first_day, f"{UNDATED} AND NOT withdrawn"),
        )
    return Plans(
        today=today, this=this, next=following, earlier_dates=last.dates, latest=latest, undated=undated
    )


def every_plan(db: Connection, first_day: Day, since: date | None = None) -> dict[date, Plan]:
    """The plan of each week that has one, by the week's first date."""
    wanted = f"{STANDING} AND {ROUGH_WEEK_START} >= coalesce(date(:week, '-3 days'), '')"
    newest = f"id IN (SELECT max(id) FROM attempts WHERE {wanted} GROUP BY {ROUGH_WEEK_START}) ORDER BY id"
    found = {}
    for plan in _plans(db, first_day, newest, since):
        with suppress(InputError):  # Its date is outside the calendar.
            found[start_of(plan, first_day)] = plan
    return found


def start_of(plan: Plan, first_day: Day) -> date:
    assert plan.days.week
    return week_holding(plan.days.week + timedelta(days=3), first_day)


def plan_in(row: history.Row, first_day: Day) -> Plan | None:
    """The days that a row holds, whether or not they stand."""
    if row.blue is None:
        return None
    try:
        days = replace(roll_from_json(row.as_json()), told=row.told)
        if not isinstance(days, Days):
            return None
        days = replace(days, undated=True) if row.undated else replace(days, week=week_of(row, first_day))
    except (InputError, ValueError):
        log.warning("Row %s of the history is damaged, and gives no days.", row.id)
        return None
    return Plan(id=row.id, days=days, time=row.time, origin=row.origin, source=row.source)


def week_of(row: history.Row, first_day: Day) -> date:
    """The week that a roll is for. Version 1 stored none, so there it follows from the day of the throw."""
    if row.week and "1" < row.week < "9":
        return date.fromisoformat(row.week)
    return week_for_a_throw(date.fromisoformat(row.time[:10]), first_day)


def add_roll(
    db: Connection, rolls: history.History, game: str, result: Result, at: datetime, first_day: Day
) -> Result:
    """Store any result. Days become their week's plan, and are returned with the days that they replace."""
    row_id = rolls.insert(db, game, result, at)
    if isinstance(result, Days) and result.week and (old := _make_plan(db, row_id, result.week, first_day)):
        return replace(result, replaces=old.days.choice.days)
    return result


def check_free(db: Connection, week: date, first_day: Day) -> None:
    if plan := _newest(db, first_day, f"{STANDING} AND {IN_WEEK}", week):
        raise WeekTakenError(f"That week's plan is {plan.days.summary()} already. Replace it?")


def take_back(db: Connection, row_id: int, today: date, first_day: Day) -> None:
    """Withdraw a plan. The one that it replaced stands again."""
    _changeable(db, row_id, f"({STANDING} OR {UNDATED} AND NOT withdrawn)", today, first_day)
    withdraw(db, row_id)


def withdraw(db: Connection, row_id: int) -> None:
    db.execute("UPDATE attempts SET replaced_by = NULL WHERE replaced_by = ?", [row_id])
    # The numbers rise, so the highest in a week is the last that was taken back.
    last = f"SELECT coalesce(max(withdrawn), 0) FROM attempts WHERE {TAKEN_BACK}"
    db.execute(f"UPDATE attempts SET withdrawn = ({last}) + 1 WHERE id = ?", [row_id])


def restore(db: Connection, row_id: int, today: date, first_day: Day) -> None:
    """Undo `take_back`."""
    plan = _changeable(db, row_id, TAKEN_BACK, today, first_day)
    db.execute("UPDATE attempts SET withdrawn = 0 WHERE id = ?", [row_id])
    if plan.days.week:
        _make_plan(db, row_id, start_of(plan, first_day), first_day)


def move(db: Connection, row_id: int, week: date, today: date, first_day: Day, *, replacing: bool) -> None:
    """Make a plan that of another week. Its old week is left with none."""
    plan = _changeable(db, row_id, STANDING, today, first_day)
    if (old_week := start_of(plan, first_day)) == week:
        return
    if not replacing:
        check_free(db, week, first_day)
    _make_plan(db, row_id, old_week, first_day)
    db.execute("UPDATE attempts SET replaced_by = ? WHERE replaced_by = ?", [REPLACED_PERMANENTLY, row_id])
    _set_week(db, plan, replace(plan.days, week=week), plan.time, first_day)


def date_undated(db: Connection, thrown_at: dict[int, datetime], now: datetime, first_day: Day) -> None:
    """Give each undated roll its time and week. One whose time is not known counts as thrown now."""
    for plan in list(_plans(db, first_day, f"{UNDATED} ORDER BY id")):
        at = thrown_at.get(plan.id or 0, now)
        days = with_week(replace(plan.days, undated=False), at.date(), first_day)
        assert isinstance(days, Days)
        _set_week(db, plan, days, at.isoformat(timespec="seconds"), first_day)


def _set_week(db: Connection, plan: Plan, days: Days, time: str, first_day: Day) -> None:
    assert plan.id and days.week
    values = days.week.isoformat(), json.dumps(days.to_json()), time, plan.id
    db.execute("UPDATE attempts SET week = ?, fields = ?, time = ?, undated = 0 WHERE id = ?", values)
    if db.execute("SELECT NOT withdrawn FROM attempts WHERE id = ?", [plan.id]).fetchone()[0]:
        _make_plan(db, plan.id, days.week, first_day)


def _make_plan(db: Connection, row_id: int, week: date, first_day: Day) -> Plan | None:
    """Make this roll the only one that stands in its week, and return the plan that it replaces."""
    others = f"{STANDING} AND {IN_WEEK} AND id != {row_id:d}"
    old = _newest(db, first_day, others, week)
    values = {"by": row_id, "week": week.isoformat()}
    db.execute(f"UPDATE attempts SET replaced_by = :by WHERE {others}", values)
    return old


def _changeable(db: Connection, row_id: int, condition: str, today: date, first_day: Day) -> Plan:
    plan = next(_plans(db, first_day, f"id = {row_id:d} AND {condition}"), None)
    if plan is None:
        raise ConflictError("Those days have been changed already. Look again.")
    if plan.days.week and start_of(plan, first_day) < week_holding(today, first_day):
        raise InputError("That week is over, so its plan stays as it was.")
    return plan


def _week(db: Connection, start: date, first_day: Day) -> Week:
    plan = _newest(db, first_day, f"{STANDING} AND {IN_WEEK}", start)
    last_taken = f"{TAKEN_BACK} AND {IN_WEEK} ORDER BY withdrawn DESC, id DESC LIMIT 1"
    return Week(start=start, plan=plan, taken_back=next(_plans(db, first_day, last_taken, start), None))


def _newest(db: Connection, first_day: Day, condition: str, week: date | None = None) -> Plan | None:
    # The plus sign makes SQLite use the index of plans. Without it, it could walk back through every row.
    return next(_plans(db, first_day, f"id = (SELECT max(+id) FROM attempts WHERE {condition})", week), None)


def _plans(db: Connection, first_day: Day, condition: str, week: date | None = None) -> Iterator[Plan]:
    rows = history.select(db, condition, {"week": week and week.isoformat()})
    return filter(None, (plan_in(row, first_day) for row in rows))
