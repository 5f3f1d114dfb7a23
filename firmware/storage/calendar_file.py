"""Days as events in an iCalendar file."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from icalendar import Alarm, Calendar, Event

from firmware.config import Settings
from firmware.errors import InputError, cause
from firmware.storage.files import save
from firmware.storage.plans import plans

MAKER = "-//Bluesday//Three days//EN"
SEQUENCE_FROM = datetime(2020, 1, 1, tzinfo=UTC)


def one_roll(dates: Iterable[date], settings: Settings, title: str | None = None) -> bytes:
    """A calendar of one roll. Each UID is made of the date and title, so a second import adds nothing."""
    title = _plain(settings.event_title if title is None else title)
    mark = hashlib.sha256(title.encode()).hexdigest()[:16]
    return _calendar({f"{when:%Y%m%d}-{mark}": when for when in dates}, settings, title, datetime.now(UTC))


def every_week(history: Path, settings: Settings, title: str | None = None) -> bytes:
    """A calendar of every plan. Each UID is made of the week, so a new throw replaces that week's events."""
    events = {
        f"week-{plan.week:%Y%m%d}-{number}": when
        for plan in sorted(plans(history, settings.first_day), key=lambda plan: plan.week)
        for number, when in enumerate(plan.days.dates, 1)
    }
    changed = datetime.fromtimestamp(history.stat().st_mtime, UTC) if events else SEQUENCE_FROM
    return _calendar(events, settings, _plain(settings.event_title if title is None else title), changed)


def save_calendar(path: Path, content: bytes) -> None:
    """Write the file, unless that would replace one that Bluesday did not write."""
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if MAKER.encode() not in file.read(200):
                    raise InputError(f"{path} exists, and Bluesday did not write it. Choose another name.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {cause(error)}.") from error
    save(path, content)


def _plain(title: str) -> str:
    lines = title.encode(errors="replace").decode().splitlines()
    title = "\n".join("".join(c for c in line if c == "\t" or (c >= " " and c != "\x7f")) for line in lines)
    if not title.strip():
        raise InputError("The title is empty. Give the events a name.")
    return title


def _calendar(events: Mapping[str, date], settings: Settings, title: str, changed: datetime) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", MAKER)
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Bluesday")
    calendar.add("x-published-ttl", "PT1H")
    for name, when in events.items():
        event = _event(when, settings, title)
        event.add("uid", f"{name}@bluesday")
        event.add("dtstamp", changed)
        # Calendars take an event that they already have only if this has risen.
        event.add("sequence", max(0, int((changed - SEQUENCE_FROM).total_seconds())))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _event(when: date, settings: Settings, title: str) -> Event:
    event = Event()
    event.add("summary", title)
    if settings.event_time is None:
        event.add("dtstart", when)
        event.add("dtend", when + timedelta(days=1))
        event.add("transp", "TRANSPARENT")
    else:
        start = datetime.combine(when, settings.event_time).astimezone(UTC)
        event.add("dtstart", start)
        event.add("dtend", start + timedelta(minutes=settings.event_minutes))
    if settings.reminder_minutes is not None:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", title)
        alarm.add("trigger", -timedelta(minutes=settings.reminder_minutes))
        event.add_component(alarm)
    return event
