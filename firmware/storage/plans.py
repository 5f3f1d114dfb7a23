"""Reads and writes the plans in the history. `Plans` has the rule, and this only keeps what it says."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from sqlite3 import Connection

from firmware.core.events import ChangePlans
from firmware.core.plans import NewFirstDay, Plans, Roll
from firmware.core.weeks import day_of
from firmware.errors import InputError
from firmware.storage import clock, database, history
from firmware.storage.schema import STANDING
from procedure.days import Day

# The weeks that are not over, and the last two that were planned before them, which hold the latest plan.
# In a week that is over, a replaced roll can never come back.
RECENT = f"""id IN (
    SELECT id FROM attempts WHERE undated = 1 UNION ALL SELECT id FROM attempts WHERE week >= coalesce((
        SELECT week FROM attempts WHERE {STANDING} AND week <= :over ORDER BY week DESC LIMIT 1 OFFSET 1
    ), '') AND (week > :over OR replaced_by IS NULL)
) ORDER BY id"""


def recent_rolls(db: Connection | None, today: date) -> dict[int, Roll]:
    """The rolls that `Plans` needs."""
    rows = history.select(db, RECENT, {"over": (today - timedelta(weeks=1)).isoformat()}) if db else []
    return {roll.id: roll for row in rows if (roll := row.as_roll())}


def load_plans(path: Path, first_day: Day) -> Plans:
    """The plans as a device would show them now."""
    today, is_set = clock.now().date(), clock.is_set()
    with database.reading(path, first_day) as db:
        plans = Plans(today=today, first_day=first_day, clock_is_set=is_set, rolls=recent_rolls(db, today))
    return plans.after(NewFirstDay()) if is_set else plans


def planned_first_day(path: Path) -> Day:
    """The day on which the last planned week begins, or else Sunday."""
    with suppress(InputError, TypeError, ValueError), database.reading(path) as db:
        if db:
            (week,) = db.execute(f"SELECT max(week) FROM attempts WHERE {STANDING}").fetchone()
            return day_of(date.fromisoformat(week))
    return Day.SUNDAY


def stored_plans(db: Connection) -> list[Roll]:
    """The plan of every week, however long ago."""
    rows = history.select(db, f"id IN (SELECT id FROM attempts WHERE {STANDING})", {})
    return [roll for row in rows if (roll := row.as_roll())]


def change_plans(db: Connection, save: ChangePlans) -> tuple[Plans, Plans]:
    """Make a change to the plans as they are stored now, and return them before and after it."""
    before = Plans(today=save.today, first_day=save.first_day, rolls=recent_rolls(db, save.today))
    after = before.after(save.change)
    db.executemany(
        "UPDATE attempts SET time = ?, week = ?, undated = ?, withdrawn = ?, replaced_by = ? WHERE roll = ?",
        [
            (it.time, it.week and it.week.isoformat(), not it.week, it.taken_back, it.replaced_by, it.id)
            for it in after.rolls.values()
            if it != before.rolls.get(it.id)
        ],
    )
    return before, after
