"""Which days stand for which week. Every display, output and command shows this one value.

A roll that is placed in a week replaces that week's plan, and gives it back when it leaves.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from firmware.core.commands import BringBack, CorrectPlan, Move, TakeBack
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.core.games.days import Days, StartOver, days_for
from firmware.core.results import JsonObject
from firmware.core.screen import Screen, ScreenKind
from firmware.core.weeks import (
    dates_in,
    dates_in_words,
    day_of,
    past_in_words,
    week_for_a_throw,
    week_holding,
)
from firmware.errors import ConfirmError, ConflictError, InputError
from procedure.days import Day, choose_days

WEEK_NAMES = ("this", "next")
WEEK = timedelta(weeks=1)
NO_CLOCK = "The clock is not set yet, so I cannot tell which week that is. Try again once there is a network."
DAYS = {(b, w): it.days for b in range(1, 7) for w in range(1, 7) if (it := choose_days(b, w))}


class RollStatus(StrEnum):
    CURRENT = "current"
    REPLACED = "replaced"
    TAKEN_BACK = "withdrawn"
    UNDATED = "undated"
    NO_DAYS = "no days"


class Roll(NamedTuple):
    """A throw for the days, and what has become of it. A start-over is one too, since it may be corrected."""

    id: int
    blue: int
    white: int
    colours: Pair = BLUE_AND_WHITE
    time: str = ""  # When it was thrown.
    origin: str = ""
    week: date | None = None  # The first of the seven dates that it is for. None until the clock is set.
    taken_back: int = 0  # The numbers rise, so the highest was taken back last.
    replaced_by: int | None = None

    @property
    def status(self) -> RollStatus:
        if not self.days:
            return RollStatus.NO_DAYS
        if self.taken_back:
            return RollStatus.TAKEN_BACK
        if self.week is None:
            return RollStatus.UNDATED
        return RollStatus.CURRENT if self.replaced_by is None else RollStatus.REPLACED

    @property
    def days(self) -> tuple[Day, ...]:
        return DAYS.get((self.blue, self.white), ())

    @property
    def dates(self) -> tuple[date, ...]:
        return dates_in(self.week, self.days) if self.week else ()

    @property
    def result(self) -> Days | StartOver:
        return days_for(self.blue, self.white, self.colours)


@dataclass(frozen=True)
class Place:
    roll: Roll

    @property
    def id(self) -> int:
        return self.roll.id


@dataclass(frozen=True)
class SetTime:
    """The clock has been set, and this undated roll was thrown then."""

    id: int
    time: datetime


@dataclass(frozen=True)
class NewFirstDay:
    """Put each roll in the week that overlaps its own most, unless that would change a past date."""


PlanChange = Place | TakeBack | BringBack | Move | CorrectPlan | SetTime | NewFirstDay


@dataclass(frozen=True, kw_only=True)
class Week:
    start: date
    plan: Roll | None = None
    taken_back: Roll | None = None  # The last one that was.
    # Chosen dates to come, before this week's or after next week's. Only a new first day leaves any.
    other_dates: tuple[date, ...] = ()

    @property
    def dates(self) -> tuple[date, ...]:
        return self.plan.dates if self.plan else ()

    def to_json(self) -> JsonObject:
        others = {"other_dates": [when.isoformat() for when in self.other_dates]} if self.other_dates else {}
        return {
            "week": self.start.isoformat(),
            "days": [day.short for day in self.plan.days] if self.plan else [],
            "dates": [when.isoformat() for when in self.dates],
            **others,
        }


@dataclass(frozen=True, kw_only=True)
class Plans:
    today: date
    first_day: Day = Day.SUNDAY
    clock_is_set: bool = True  # If not, `today` is only the day on which the device last ran.
    rolls: Mapping[int, Roll] = field(default_factory=dict)  # Those of the latest weeks, the oldest first.

    def after(self, change: PlanChange) -> "Plans":
        """The plans once a change is made. It never refuses, since a change may have waited to be saved."""
        if isinstance(change, Place):
            return self._placed(change.roll)
        if isinstance(change, NewFirstDay):
            return self._with(*filter(None, map(self._in_a_new_week, self.rolls.values())))
        if (roll := self.rolls.get(change.id or 0)) is None:  # The history has been moved away.
            return self
        match change:
            case TakeBack():
                changed = roll._replace(taken_back=1 + max(it.taken_back for it in self.rolls.values()))
            case BringBack():
                changed = roll._replace(taken_back=0)
            case Move(week=name):
                changed = roll._replace(week=self.start_of(name))
            case CorrectPlan(blue=blue, white=white):
                changed = roll._replace(blue=blue, white=white)
                changed = self._in_a_new_week(changed) or changed  # Its other days may have held it back.
                if roll.days and changed.days:
                    return self._with(changed)
            case SetTime(time=time):
                week = max(week_for_a_throw(time.date(), self.first_day), self.start_of("this"))
                changed = roll._replace(time=time.isoformat(timespec="seconds"), week=week)
        return self._without(roll)._placed(changed)

    def check(self, change: TakeBack | CorrectPlan | BringBack | Move) -> None:
        """Raise InputError unless a person may make this change now."""
        allowed = {
            TakeBack: (RollStatus.CURRENT, RollStatus.UNDATED),
            CorrectPlan: (RollStatus.CURRENT, RollStatus.UNDATED),
            BringBack: (RollStatus.TAKEN_BACK,),
            Move: (RollStatus.CURRENT,),
        }
        if (roll := self.rolls.get(change.id or 0)) is None or roll.status not in allowed[type(change)]:
            raise ConflictError("Those days have been changed already. Look again.")
        if why_not := self.why_fixed(roll):
            raise InputError(why_not)
        if isinstance(change, BringBack | Move) and not change.confirmed:
            self.check_free(change)

    def check_free(self, change: Place | BringBack | Move) -> None:
        if replaced := self.replaced_by(self.after(change), change.id):
            days = " ".join(day.short for day in replaced)
            raise ConfirmError(f"That week's plan is {days} already. Replace it?", f"Replace {days}?")

    def why_fixed(self, roll: Roll) -> str | None:
        """Why a roll can no longer be changed, or not yet."""
        if self.is_over(roll):
            return "That week is over, so its plan stays as it was."
        return NO_CLOCK if roll.week and not self.clock_is_set else None

    def replaced_by(self, after: "Plans", roll_id: int) -> tuple[Day, ...]:
        """The days of these plans that a roll has replaced in some later ones."""
        replaced = (plan for plan in self.current if after.rolls[plan.id].replaced_by == roll_id)
        return tuple(day for plan in replaced for day in plan.days)

    def start_of(self, name: str) -> date:
        return week_holding(self.today, self.first_day) + WEEK * WEEK_NAMES.index(name)

    def is_over(self, roll: Roll) -> bool:
        return roll.week is not None and roll.week + WEEK <= self.today

    @cached_property
    def current(self) -> tuple[Roll, ...]:
        return tuple(roll for roll in self.rolls.values() if roll.status is RollStatus.CURRENT)

    @cached_property
    def undated(self) -> Roll | None:
        return next((it for it in reversed([*self.rolls.values()]) if it.status is RollStatus.UNDATED), None)

    @property
    def latest(self) -> Roll | None:
        """The plan that was thrown last, for whichever week."""
        return self.undated or next(reversed(self.current), None)

    @cached_property
    def weeks(self) -> dict[str, Week]:
        plans = {name: next(iter(self._plans_of(self.start_of(name))), None) for name in WEEK_NAMES}
        shown = {when for plan in plans.values() if plan for when in plan.dates}
        chosen = {when for plan in self.current for when in plan.dates if when >= self.today}
        others = sorted(chosen - shown)
        weeks = {}
        for name, plan in plans.items():
            start = self.start_of(name)
            taken_back = (it for it in self.rolls.values() if it.taken_back and self._week_of(it) == start)
            weeks[name] = Week(
                start=(plan and plan.week) or start,
                plan=plan,
                taken_back=max(taken_back, key=lambda roll: roll.taken_back, default=None),
                other_dates=tuple(it for it in others if (it < self.start_of("next")) == (name == "this")),
            )
        return weeks

    @property
    def next_date(self) -> date | None:
        """The first chosen date from today on, if today is known."""
        to_come = (when for plan in self.current for when in plan.dates if when >= self.today)
        return min(to_come, default=None) if self.clock_is_set else None

    def is_today(self, when: date) -> bool:
        return self.clock_is_set and when == self.today

    def dated(self, days: Days, roll: Roll) -> Days:
        """A roll's result, with its week and whatever has become of it."""
        return replace(
            days,
            week=roll.week,
            time=roll.time,
            undated=roll.week is None,
            superseded=roll.status in (RollStatus.REPLACED, RollStatus.TAKEN_BACK),
            past=tuple(when for when in roll.dates if when < self.today),
        )

    @property
    def coming(self) -> Roll | None:
        """The first plan that has days to come."""
        to_come = (plan for plan in self.current if plan.dates[-1] >= self.today)
        return self.undated or min(to_come, key=lambda plan: plan.dates, default=None)

    def screen(self) -> Screen | None:
        plan = self.coming
        if not (plan and isinstance(days := plan.result, Days)):
            return None
        screen = replace(replace(self.dated(days, plan), past=()).screen(), kind=ScreenKind.EARLIER)
        if not self.clock_is_set:
            return replace(screen, note="no clock")
        note = next((f"{name} week" for name, week in self.weeks.items() if week.plan == plan), "your plan")
        if self.today not in plan.dates:
            return replace(screen, note=note)
        return replace(
            screen, note=note, lines=(*screen.lines, "Today is one of them."), today=day_of(self.today)
        )

    def news_since(self, before: "Plans") -> Iterator[str]:
        """A sentence for each plan that has come, gone or moved. What has gone comes first."""
        for gone in before.current:
            if gone.id not in self.rolls and not self.is_over(gone):
                yield f"{dates_in_words(gone.dates)} are no longer in the history."
        for roll in sorted(self.rolls.values(), key=lambda roll: roll.status is RollStatus.CURRENT):
            old = before.rolls.get(roll.id)
            if old == roll or self.is_over(roll):
                continue
            was, now = (
                dates_in_words(old.dates if old and old in before.current else ()),
                dates_in_words(roll.dates),
            )
            if roll.status is RollStatus.CURRENT and was != now:
                yield f"{was} moved to {now}." if was else f"{now} are now planned."
                yield from filter(None, [past_in_words([when for when in roll.dates if when < self.today])])
            elif roll.status is RollStatus.REPLACED and (was or not old):
                yield f"{was or now} were replaced. Take the new days back to have them again."
            elif roll.status is RollStatus.TAKEN_BACK and old and not old.taken_back:
                yield f"{now or roll.result.summary()} were taken back."

    def _week_of(self, roll: Roll) -> date | None:
        """The week that a roll counts for. After a new first day, that is the one holding most of its own."""
        if roll.week is None or self.is_over(roll):
            return None
        return week_holding(roll.week + timedelta(days=3), self.first_day)

    def _plans_of(self, week: date | None) -> list[Roll]:
        """A week's plan. Only several changes of the first day can give it two, the newest first."""
        return [plan for plan in reversed(self.current) if week and self._week_of(plan) == week]

    def _with(self, *rolls: Roll) -> "Plans":
        return replace(self, rolls={**self.rolls, **{roll.id: roll for roll in rolls}})

    def _placed(self, roll: Roll) -> "Plans":
        roll = roll._replace(replaced_by=None)
        others = self._plans_of(self._week_of(roll)) if roll.status is RollStatus.CURRENT else []
        return self._with(*(plan._replace(replaced_by=roll.id) for plan in others), roll)

    def _without(self, roll: Roll) -> "Plans":
        """The plans once a roll has left its week. What it replaced takes its place."""
        plans = self._with(roll._replace(week=None))
        for old in self.rolls.values():
            if old.replaced_by == roll.id and not self.is_over(old):
                beneath = old._replace(replaced_by=roll.replaced_by)
                plans = plans._with(beneath) if roll.replaced_by else plans._placed(beneath)
        return plans

    def _in_a_new_week(self, roll: Roll) -> Roll | None:
        week = self._week_of(roll)
        if week in (None, roll.week):
            return None
        moved = roll._replace(week=week)
        changed_dates = set(roll.dates) ^ set(moved.dates)
        return None if self.is_over(moved) or any(when < self.today for when in changed_dates) else moved
