"""The weeks' plans as they stand today. The displays, `plan`, the panel and MQTT all show this one value."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from firmware.core.day_rolls import Days
from firmware.core.results import JsonObject
from firmware.core.screen import Screen, ScreenKind
from firmware.core.weeks import day_of

WEEK_NAMES = ("this", "next")


@dataclass(frozen=True, kw_only=True)
class Plan:
    id: int | None  # Its row in the history, unless it could not be stored.
    days: Days
    time: str  # When it was thrown.
    origin: str = ""
    source: str = ""


@dataclass(frozen=True, kw_only=True)
class Week:
    start: date
    plan: Plan | None = None
    taken_back: Plan | None = None  # The roll that was last taken back from this week.

    @property
    def dates(self) -> tuple[date, ...]:
        return self.plan.days.dates if self.plan else ()

    def to_json(self) -> JsonObject:
        days = [day.short for day in self.plan.days.choice.days] if self.plan else []
        return {
            "week": self.start.isoformat(),
            "days": days,
            "dates": [when.isoformat() for when in self.dates],
        }


@dataclass(frozen=True, kw_only=True)
class Plans:
    today: date
    this: Week
    next: Week
    # After a change of the first day, a plan for last week can still have days to come.
    earlier_dates: tuple[date, ...] = ()
    latest: Plan | None = None  # The last one thrown that stands, for whichever week.
    undated: Plan | None = None  # Thrown while the clock was not set.

    @property
    def by_name(self) -> dict[str, Week]:
        return dict(zip(WEEK_NAMES, (self.this, self.next), strict=True))

    @property
    def next_date(self) -> date | None:
        """The first chosen date from today on."""
        chosen = (*self.earlier_dates, *self.this.dates, *self.next.dates)
        return min((when for when in chosen if when >= self.today), default=None)

    def include(self, screen: Screen) -> bool:
        """Whether a screen shows the days and dates of one of these plans."""
        standing = (plan.days for plan in (self.this.plan, self.next.plan, self.undated) if plan)
        return any(
            (days.dates, set(days.choice.days)) == (screen.dates, set(screen.week)) for days in standing
        )

    def screen(self) -> Screen | None:
        """This week's plan while it has days to come, or else next week's, or None."""
        if self.undated:
            return replace(self.undated.days.screen(), kind=ScreenKind.EARLIER)
        for name, week in self.by_name.items():
            if week.plan and max(week.dates) >= self.today:
                screen = week.plan.days.screen()
                today = day_of(self.today) if self.today in week.dates else None
                lines = (*screen.lines, "Today is one of them.") if today is not None else screen.lines
                return replace(screen, kind=ScreenKind.EARLIER, note=f"{name} week", lines=lines, today=today)
        return None


def week_named(name: str, this_week: date) -> date:
    return this_week + timedelta(weeks=WEEK_NAMES.index(name))
