"""Keeps the weeks' plans while the device runs. Only the loop's thread may use it."""

import logging
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice

from firmware.core.day_rolls import DAYS_GAME, Days, with_week
from firmware.core.results import Result, Status
from firmware.core.weeks import week_holding
from firmware.devices.interfaces import Week
from firmware.errors import InputError
from firmware.storage import history, plans
from firmware.storage.plans import Plan
from procedure.days import Day

log = logging.getLogger(__name__)

# A roll is for this week or the next, so today's plan is among the latest few.
WEEKS_KEPT = 4
# This bounds the time that a press spends looking for them.
MOST_ROWS = 300


class Planner:
    def __init__(self, rolls: history.History, first_day: Day) -> None:
        self._rolls, self._first_day = rolls, first_day
        self._plans: list[Plan] = []
        self._load()

    @property
    def latest(self) -> Plan | None:
        return self._plans[0] if self._plans else None

    def week(self, today: date) -> Week:
        chosen = any(today in plan.days.dates for plan in self._plans)
        return Week(days=self.latest.days if self.latest else None, today_is_chosen=chosen)

    def store(self, game: str, result: Result, now: datetime) -> Result:
        """The result as it was stored: days get their week, and anything a warning if that failed."""
        if not result.repeat:
            result = with_week(result, now.date(), self._first_day)
        try:
            if not result.repeat:
                self._rolls.add(game, result, now)
            elif isinstance(result, Days) and not result.warning:
                result = self._restored(result)
        except InputError as error:
            log.warning("%s", warning := f"Not saved. {error}")
            result = replace(result, warning=warning)
        if isinstance(result, Days) and result.week:
            self._load()
            if result.warning:
                unsaved = Plan(id=None, days=result, week=result.week, time=now.isoformat(timespec="seconds"))
                self._plans = [unsaved, *(plan for plan in self._plans if plan.week != unsaved.week)]
        return result

    def _restored(self, repeat: Days) -> Days:
        """The repeated roll, with its week. If its days were taken back, they now stand again."""
        for row in history.recent(self._rolls.path, 1, [Status.OK], DAYS_GAME):
            if (plan := plans.plan_in(row, self._first_day)) and plan.days.pair() == repeat.pair():
                if row.withdrawn:
                    plans.set_withdrawn(self._rolls, plan, False)
                return replace(repeat, week=plan.week)
        return repeat

    def replan(self, today: date, weeks_ahead: int | None) -> None:
        """Move the latest days to this week (0) or the next (1), or with None take them back."""
        if (plan := self.latest) is None:
            raise InputError("No days are chosen.")
        if weeks_ahead is not None:
            if plan.id is None:
                raise InputError("These days were not saved, so they cannot be moved.")
            plans.move(self._rolls, plan, week_holding(today, self._first_day) + timedelta(weeks=weeks_ahead))
        elif plan.id is not None:
            plans.set_withdrawn(self._rolls, plan, True)
        self._load()

    def _load(self) -> None:
        try:
            self._plans = list(islice(plans.plans(self._rolls.path, self._first_day, MOST_ROWS), WEEKS_KEPT))
        except InputError as error:
            log.warning("%s", error)
            self._plans = [plan for plan in self._plans if plan.id]
