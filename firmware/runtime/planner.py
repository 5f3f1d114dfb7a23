"""Stores results and keeps the weeks' plans while the device runs. Only the loop's thread may use it."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from sqlite3 import Connection

from firmware.config import Settings
from firmware.core.day_rolls import DAYS_GAME, Days, with_week
from firmware.core.events import Restore, TakeBack
from firmware.core.plans import Plan, Plans, Week, week_named
from firmware.core.results import Fault, Result, Status, die_json
from firmware.core.weeks import week_holding
from firmware.errors import InputError
from firmware.runtime import messages
from firmware.storage import calendar_feed, clock, database, history, plans
from firmware.storage.files import stamp_of
from firmware.storage.tally import update_running_count

log = logging.getLogger(__name__)

RETRY_AFTER_S = 10


class Planner:
    def __init__(self, rolls: history.History, settings: Settings) -> None:
        self._rolls, self._settings, self._first_day = rolls, settings, settings.first_day
        self._unsaved: Plan | None = None  # Days that could not be stored stand until a restart.
        self._undated_s: dict[int, float] = {}  # When each undated roll was thrown, on the monotonic clock.
        self._last_stored: Result | None = None
        self._loaded_for: object = None
        self._retry_s = 0.0  # After a failure to read the file, when to try again.
        start = week_holding(today := clock.now().date(), self._first_day)
        self._plans = Plans(today=today, this=Week(start=start), next=Week(start=start + timedelta(weeks=1)))
        self.title = settings.event_title
        self.changes = 0  # It rises whenever the history may have changed.

    def plans(self) -> Plans:
        """The plans now. They are read again if the date or the file has changed, by whichever program."""
        today = clock.now().date()
        situation = today, stamp_of(self._rolls.path), clock.is_set()
        if self._loaded_for != situation or 0 < self._retry_s < time.monotonic():
            self._loaded_for = situation
            self._load(today)
        if not (unsaved := self._unsaved):
            return self._plans
        weeks = {
            name: replace(week, plan=unsaved)
            for name, week in self._plans.by_name.items()
            if week.start == unsaved.days.week
        }
        this, following = weeks.get("this", self._plans.this), weeks.get("next", self._plans.next)
        undated = unsaved if unsaved.days.undated else self._plans.undated
        return replace(self._plans, this=this, next=following, latest=unsaved, undated=undated)

    def store(self, game: str, result: Result, in_place_of: Result | None = None) -> Result:
        """The result as it was stored: days get their week, and anything a warning if that failed.

        `in_place_of` is the roll that it corrects. A fault that has just been stored is not stored again.
        """
        if isinstance(result, Fault) and result == self._last_stored:
            return result
        now, self._last_stored, self._loaded_for = clock.now(), result, None
        try:
            if result.repeat:
                return self._repeated(result) if isinstance(result, Days) and not result.warning else result
            if isinstance(result, Days):
                result = (
                    with_week(result, now.date(), self._first_day)
                    if clock.is_set()
                    else replace(result, undated=True)
                )
            result = self._rolls.write(partial(self._add, game, result, in_place_of, now))
        except InputError as error:
            log.warning("%s", warning := f"Not saved. {error}")
            result = replace(result, warning=warning)
        if isinstance(result, Days) and not result.repeat:
            unsaved = Plan(id=None, days=result, time=now.isoformat(timespec="seconds"))
            self._unsaved = unsaved if result.warning else None
        return result

    def change(self, change: messages.PlanChange) -> None:
        """Carry out a request from the panel, or raise InputError."""
        today, latest = clock.now().date(), self.plans().undated or self.plans().latest
        if isinstance(change, messages.MovePlan | messages.AddPlan) and not clock.is_set():
            raise InputError(clock.NOT_SET)
        if isinstance(change, TakeBack) and change.id is None:
            if latest is None:
                raise InputError("No days are chosen.")
            if latest is self._unsaved:
                self._unsaved = None
                return
            change = TakeBack(latest.id)
        self._loaded_for = None
        self._rolls.write(partial(self._apply, change, today))
        if isinstance(change, messages.MovePlan | messages.AddPlan) and self._unsaved:
            filled = self._plans.by_name[change.week].start
            self._unsaved = None if self._unsaved.days.week == filled else self._unsaved

    def _apply(self, change: messages.PlanChange, today: date, db: Connection) -> None:
        first_day, this_week = self._first_day, week_holding(today, self._first_day)
        match change:
            case TakeBack(int(row_id)):
                plans.take_back(db, row_id, today, first_day)
            case Restore(row_id):
                plans.restore(db, row_id, today, first_day)
            case messages.MovePlan(row_id, name, replacing):
                plans.move(db, row_id, week_named(name, this_week), today, first_day, replacing=replacing)
            case messages.AddPlan(days, name, replacing, origin):
                if not replacing:
                    plans.check_free(db, week_named(name, this_week), first_day)
                rolls = history.History(self._rolls.path, origin=origin, source="panel", model="")
                plans.add_roll(
                    db,
                    rolls,
                    DAYS_GAME,
                    replace(days, week=week_named(name, this_week)),
                    clock.now(),
                    first_day,
                )
            case messages.SetTitle(title):
                calendar_feed.set_title(db, self._settings, title)

    def _add(
        self, game: str, result: Result, in_place_of: Result | None, now: datetime, db: Connection
    ) -> Result:
        if in_place_of and (row := _row_of(db, game, in_place_of)):
            if isinstance(result, Days) and row.week:
                result = replace(result, week=date.fromisoformat(row.week), undated=False)
            plans.withdraw(db, row.id)
            db.execute("DELETE FROM attempts WHERE id = ?", [row.id])
        result = plans.add_roll(db, self._rolls, game, result, now, self._first_day)
        if isinstance(result, Days) and result.undated:
            self._undated_s[db.execute("SELECT max(id) FROM attempts").fetchone()[0]] = time.monotonic()
        return result

    def _repeated(self, repeat: Days) -> Days:
        """The repeated roll, with its week. If taken back, it stands again, unless a newer roll does."""
        rows = history.recent(self._rolls.path, 20, [Status.OK], DAYS_GAME)
        row = next((row for row in rows if _has_dice_of(row, repeat)), None)
        if row is None or (plan := plans.plan_in(row, self._first_day)) is None:
            return repeat
        repeat = replace(
            repeat, week=plan.days.week, undated=plan.days.undated, replaces=(), superseded=False
        )
        week = next((it for it in self.plans().by_name.values() if it.start == plan.days.week), None)
        standing = week.plan if week else None
        if row.withdrawn and not (standing and (standing.id or 0) > row.id):
            with suppress(InputError):  # Its week is over.
                self.change(Restore(row.id))
                return replace(repeat, replaces=standing.days.choice.days if standing else ())
        return replace(repeat, superseded=bool(row.withdrawn) or row.replaced_by is not None)

    def _load(self, today: date) -> None:
        now, path = clock.now(), self._rolls.path
        try:
            self._plans = plans.load_plans(path, today, self._first_day)
            if self._plans.undated and clock.is_set():
                ago_s = {row_id: time.monotonic() - at_s for row_id, at_s in self._undated_s.items()}
                thrown_at = {row_id: now - timedelta(seconds=seconds) for row_id, seconds in ago_s.items()}
                self._rolls.write(lambda db: plans.date_undated(db, thrown_at, now, self._first_day))
                self._plans = plans.load_plans(path, today, self._first_day)
            with database.reading(path) as db:
                self.title = calendar_feed.current_title(db, self._settings)
            update_running_count(self._rolls)
            if self._plans.latest:  # This fixes the title that each week has, before it is past.
                since = self._plans.this.start if self.changes else None
                calendar_feed.update_events(path, self._settings, now, since=since)
        except InputError as error:
            if not self._retry_s:
                log.warning("%s", error)
            self._retry_s = time.monotonic() + RETRY_AFTER_S
        else:
            self._retry_s = 0
        self.changes += 1


def _row_of(db: Connection, game: str, roll: Result) -> history.Row | None:
    """The row of a roll that was stored lately."""
    lately = history.select(
        db, "mode = :game AND id > (SELECT max(id) - 50 FROM attempts) ORDER BY id DESC", {"game": game}
    )
    return next((row for row in lately if row.status == roll.status and _has_dice_of(row, roll)), None)


def _has_dice_of(row: history.Row, roll: Result) -> bool:
    return bool(row.as_json().get("dice") == [die_json(die) for die in roll.dice])
