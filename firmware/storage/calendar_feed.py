"""Every week's plan as one calendar, whose events keep their identity as they change (RFC 5545).

The history keeps each event as it was last given out. Its SEQUENCE and DTSTAMP rise only when it differs.
"""

import json
import logging
from dataclasses import astuple, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from firmware.config import Settings
from firmware.core.weeks import week_holding
from firmware.errors import InputError
from firmware.storage import database, history
from firmware.storage.calendar_file import EventStyle, calendar, clean_title, event
from firmware.storage.plans import every_plan

log = logging.getLogger(__name__)

# An event's SEQUENCE counts the seconds from this to its DTSTAMP, as it did in earlier releases.
SEQUENCE_FROM = datetime(2020, 1, 1, tzinfo=UTC)


class StoredEvent(NamedTuple):
    name: str
    content: str  # A JSON list of its start, its own style and the title that it was given out with.
    sequence: int
    ics: str  # Empty while its week has no plan.


def every_week(path: Path, settings: Settings, now: datetime, title: str | None = None) -> bytes:
    """The calendar of every plan. `title` names every event, past ones too, in place of the usual one."""
    return calendar(stored.ics for stored in update_events(path, settings, now, title))


def update_events(
    path: Path, settings: Settings, now: datetime, title: str | None = None, since: date | None = None
) -> list[StoredEvent]:
    """Bring the stored events up to date, from the week `since` on, and return them."""
    with database.reading(path) as db:
        events, changed = _events(db, settings, now, title, since) if db else ([], [])
    if changed:
        try:
            with database.writing(path) as db:  # Another thread or program may have been here meanwhile.
                events, changed = _events(db, settings, now, title, since)
                db.executemany("INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?)", changed)
        except InputError as error:
            log.warning("The calendar's changes were not saved. %s", error)
    return events


def set_title(db: Connection, settings: Settings, title: str) -> None:
    """Use this title until the one in the settings is changed."""
    history.set_note(db, "title", json.dumps([settings.event_title, clean_title(title)]))


def current_title(db: Connection | None, settings: Settings) -> str:
    match history.json_note(db, "title") if db else None:
        case [settings.event_title, str(title)]:
            return title
    return settings.event_title


def _events(
    db: Connection, settings: Settings, now: datetime, title: str | None, since: date | None
) -> tuple[list[StoredEvent], list[StoredEvent]]:
    """Every event as it should be now, and those of them that differ from what is stored."""
    stored = {row[0]: StoredEvent._make(row) for row in db.execute("SELECT * FROM events")}
    style = EventStyle.of(settings, current_title(db, settings))
    this_week, identity = week_holding(now.date(), settings.first_day), history.note(db, "identity")
    old_weeks = {near for (near,) in db.execute("SELECT near FROM old_weeks")}
    events = []
    for week, plan in sorted(every_plan(db, settings.first_day, since).items()):
        is_old = any((week + timedelta(days)).isoformat() in old_weeks for days in range(-3, 4))
        for number, when in enumerate(plan.days.dates, 1):
            name = f"week-{plan.days.week:%Y%m%d}-{number}" + ("" if is_old else f"-{identity}")
            before = stored.get(name)
            own = _stored_style(before, style) if before and week < this_week else style
            events.append(_event(name, when, own, title, before, now))
    names = {current.name for current in events}
    gone = [old._replace(ics="") for old in stored.values() if old.name not in names and not since]
    return events, [current for current in events + gone if current != stored.get(current.name)]


def _stored_style(before: StoredEvent, fallback: EventStyle) -> EventStyle:
    try:
        return EventStyle(*json.loads(before.content)[1])
    except (ValueError, TypeError, LookupError):
        return fallback


def _event(
    name: str, when: date, style: EventStyle, title: str | None, before: StoredEvent | None, now: datetime
) -> StoredEvent:
    shown = style if title is None else replace(style, title=clean_title(title))
    content = json.dumps([shown.start(when).isoformat(), astuple(style), shown.title])
    if before and before.ics and before.content == content:
        return before
    sequence = max(int((now - SEQUENCE_FROM).total_seconds()), before.sequence + 1 if before else 0)
    stamp = SEQUENCE_FROM + timedelta(seconds=sequence)
    return StoredEvent(name, content, sequence, event(name, when, shown, stamp, sequence))
