"""Days as iCalendar events. Every week's plan is in one calendar, whose events keep their identity.

The history keeps each as it was last given out. Its SEQUENCE and DTSTAMP (RFC 5545) rise only if it differs.
"""

import hashlib
import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple, Self

from icalendar import Alarm, Event, vText

from firmware.config import Settings
from firmware.core.plans import WEEK, NewFirstDay, Plans, Roll
from firmware.errors import InputError, cause
from firmware.storage import clock, database, history
from firmware.storage.files import JSON_DAMAGE, save
from firmware.storage.plans import stored_plans

log = logging.getLogger(__name__)

MAKER = "-//Bluesday//Three days//EN"
HEAD = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:{MAKER}\nX-PUBLISHED-TTL:PT1H\nX-WR-CALNAME:Bluesday\n"
# A calendar must have a component. This one shows nothing.
PLACEHOLDER = (
    "BEGIN:VTIMEZONE\nTZID:UTC\nBEGIN:STANDARD\nDTSTART:19700101T000000\n"
    "TZOFFSETFROM:+0000\nTZOFFSETTO:+0000\nEND:STANDARD\nEND:VTIMEZONE\n"
)
ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\;", ",": "\\,", "\n": "\\n"})

# An event's SEQUENCE counts the seconds from this to its DTSTAMP, as it did in earlier releases.
SEQUENCE_FROM = datetime(2020, 1, 1, tzinfo=UTC)


class _Text(vText):
    r"""Text as RFC 5545 escapes it. icalendar's own class turns the two characters \N into a new line."""

    def to_ical(self) -> bytes:
        return str(self).translate(ESCAPES).encode()


@dataclass(frozen=True)
class EventStyle:
    title: str
    time_of_day: str | None  # None is all day.
    minutes: int
    reminder_minutes: int | None

    @classmethod
    def of(cls, settings: Settings, title: str) -> Self:
        at = settings.event_time.isoformat() if settings.event_time is not None else None
        return cls(clean_title(title), at, settings.event_minutes if at else 0, settings.reminder_minutes)

    def start(self, when: date) -> date:
        """The date, or the moment. As in RFC 5545, a skipped time keeps the offset from before the change."""
        if self.time_of_day is None:
            return when
        return datetime.fromtimestamp(
            datetime.combine(when, time.fromisoformat(self.time_of_day)).timestamp(), UTC
        )


def one_roll(dates: Iterable[date], settings: Settings, title: str | None = None) -> bytes:
    """A calendar of one roll. Each UID is made of the date and title, so a second import adds nothing."""
    style, now = EventStyle.of(settings, settings.event_title if title is None else title), datetime.now(UTC)
    mark = hashlib.sha256(style.title.encode()).hexdigest()[:16]
    sequence = max(0, _sequence_at(now))
    return calendar(event(f"{when:%Y%m%d}-{mark}", style.start(when), style, now, sequence) for when in dates)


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


def clean_title(title: str) -> str:
    """The title without the control characters that a calendar cannot hold."""
    lines = title.encode(errors="replace").decode().splitlines()
    title = "\n".join("".join(c for c in line if c == "\t" or (c >= " " and c != "\x7f")) for line in lines)
    if not title.strip():
        raise InputError("The title is empty. Give the events a name.")
    return title


def calendar(events: Iterable[str]) -> bytes:
    head, placeholder, end = (text.replace("\n", "\r\n") for text in (HEAD, PLACEHOLDER, "END:VCALENDAR\n"))
    return (head + ("".join(events) or placeholder) + end).encode()


def event(name: str, start: date, style: EventStyle, stamp: datetime, sequence: int) -> str:
    """The text of one VEVENT."""
    component = Event()
    component["summary"] = _Text(style.title)
    component.add("uid", f"{name}@bluesday")
    component.add("dtstamp", stamp)
    component.add("sequence", sequence)
    component.add("dtstart", start)
    component.add(
        "dtend", start + (timedelta(minutes=style.minutes) if style.time_of_day else timedelta(days=1))
    )
    if style.time_of_day is None:
        component.add("transp", "TRANSPARENT")
    if style.reminder_minutes is not None:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm["description"] = _Text(style.title)
        alarm.add("trigger", -timedelta(minutes=style.reminder_minutes))
        component.add_component(alarm)
    return str(component.to_ical().decode())


class StoredEvent(NamedTuple):
    name: str
    content: str  # A JSON list of its start, its own style and the title that it was given out with.
    sequence: int
    ics: str  # Empty while its week has no plan.
    day: str | None  # Its local date.


def every_week(path: Path, settings: Settings, now: datetime, plans: Plans, title: str) -> bytes:
    """The calendar of every plan. `plans` and `title` are the latest, which may not be saved yet."""
    return calendar(it.ics for it in _latest_events(path, settings, now, plans, title))


def one_week(
    path: Path, settings: Settings, now: datetime, plans: Plans, dates: Sequence[date], title: str
) -> bytes:
    """A calendar of three dates. A plan's are the feed's own events, so that nobody has them twice."""
    if all(plan.dates != dates for plan in plans.current):
        return one_roll(dates, settings, title)
    days = [when.isoformat() for when in dates]
    return calendar(it.ics for it in _latest_events(path, settings, now, plans, title) if it.day in days)


def _latest_events(
    path: Path, settings: Settings, now: datetime, plans: Plans, title: str
) -> list[StoredEvent]:
    with database.reading(path, settings.first_day) as db:
        earlier = [plan for plan in stored_plans(db) if plan.id not in plans.rolls] if db else []
        return _events(db, [*earlier, *plans.current], settings, now, title)


def record_events(
    path: Path, settings: Settings, now: datetime, title: str | None = None, *, for_a_command: bool = False
) -> bytes:
    """Store the events that have changed, and return the calendar. `title` names them all, past ones too.

    A command gets its calendar even if that cannot be stored, or no device has seen a new first day yet.
    """

    def compare(db: Connection) -> tuple[list[StoredEvent], list[StoredEvent]]:
        stored, rolls = _stored_events(db), {plan.id: plan for plan in stored_plans(db)}
        plans = Plans(today=now.date(), first_day=settings.first_day, rolls=rolls)
        plans = plans.after(NewFirstDay()) if for_a_command and clock.is_set() else plans
        events = _events(db, list(plans.current), settings, now, stored_title(db, settings), title)
        wanted = {name: old._replace(ics="") for name, old in stored.items()} | {it.name: it for it in events}
        return events, [it for it in wanted.values() if it != stored.get(it.name)]

    with database.reading(path, settings.first_day) as db:
        events, changed = compare(db) if db else ([], [])
    if changed:
        try:
            with database.writing(path, settings.first_day) as db:
                events, changed = compare(db)  # Another program may have been here meanwhile.
                db.executemany("INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?, ?)", changed)
        except InputError as error:
            if not for_a_command:
                raise
            log.warning("The calendar's changes were not saved. %s", error)
    return calendar(it.ics for it in events)


def outdate(earlier: Sequence[Path], restored: Path, settings: Settings, now: datetime) -> None:
    """Have a restored history give its events out anew, with a SEQUENCE above any given so far."""
    highest = _sequence_at(now)  # Another card may have given out any up to this.
    for path in [*earlier, restored]:
        with suppress(InputError), database.reading(path, settings.first_day) as db:
            sequences = [it.sequence for it in _stored_events(db).values()] if db else []
            highest = max(highest, _lowest_sequence(db), *sequences)
    try:
        database.verify(restored)
    except InputError:  # It gives out no events, and must stay as it is.
        return
    if restored.exists():
        with database.writing(restored, settings.first_day) as db:
            history.set_note(db, "lowest_sequence", str(highest + 1))


def set_title(db: Connection, settings: Settings, title: str) -> None:
    """Use this title until the one in the settings is changed."""
    history.set_note(db, "title", json.dumps([settings.event_title, title]))


def stored_title(db: Connection | None, settings: Settings) -> str:
    match history.json_note(db, "title") if db else None:
        case [settings.event_title, str(title)]:
            return title
    return settings.event_title


def _sequence_at(now: datetime) -> int:
    return int((now - SEQUENCE_FROM).total_seconds())


def _lowest_sequence(db: Connection | None) -> int:
    return int(lowest) if db and (lowest := history.note(db, "lowest_sequence")).isdecimal() else 0


def _stored_events(db: Connection) -> dict[str, StoredEvent]:
    """A damaged one is left out, and so is made anew."""
    sound = "typeof(name) = 'text' AND typeof(ics) = 'text' AND sequence BETWEEN 0 AND 2147483646"
    rows = db.execute(f"SELECT * FROM events WHERE {sound} AND typeof(sequence) = 'integer'")
    return {row[0]: StoredEvent._make(row) for row in rows}


def _events(
    db: Connection | None,
    plans: list[Roll],
    settings: Settings,
    now: datetime,
    title: str,
    override: str | None = None,
) -> list[StoredEvent]:
    """These plans' events as they should be now. A date that a new first day has left in two plans is one."""
    stored, usual = _stored_events(db) if db else {}, EventStyle.of(settings, title)
    given_out = {it.day: it for it in stored.values() if it.ics}
    events: dict[date, StoredEvent] = {}
    old_weeks = {near for (near,) in db.execute("SELECT near FROM old_weeks")} if db else set()
    first_of_week = {plan.week: plan for plan in sorted(plans, key=lambda plan: plan.time, reverse=True)}
    identity, lowest = history.note(db, "identity") if db else "", _lowest_sequence(db)
    today = now.date() if clock.is_set() else date.max  # Without a clock, any event may be past.
    earliest = max(now, SEQUENCE_FROM + timedelta(seconds=lowest))
    for plan in sorted(plans, key=lambda plan: plan.dates):
        assert plan.week
        is_old = any((plan.week + timedelta(days)).isoformat() in old_weeks for days in range(-3, 4))
        for number, when in enumerate(plan.dates, 1):
            name = f"week-{plan.week:%Y%m%d}-{number}" + ("" if is_old else f"-{identity}")
            if plan is not first_of_week[plan.week]:  # Changes of the first day have given the week two.
                name += f"-{plan.id}"
            before = stored.get(name)
            if before and before.sequence < lowest:
                before = before._replace(ics="")
            start, style = usual.start(when), usual
            day = when.isoformat()  # A correction can give a date another number in its week.
            same_date = before if before and before.day in (None, day) else given_out.get(day)
            if when <= today and same_date:
                with suppress(*JSON_DAMAGE):
                    began, had = _as_it_was(same_date, usual, week_is_over=plan.week + WEEK <= today)
                    if when < today or (isinstance(began, datetime) and began <= now):
                        start, style = began, had
            events.setdefault(when, _event(name, when, start, style, override, before, earliest))
    return list(events.values())


def _as_it_was(before: StoredEvent, usual: EventStyle, *, week_is_over: bool) -> tuple[date, EventStyle]:
    """A past event's start and style. Only its title can still change, and only until its week is over."""
    start, fields, _ = json.loads(before.content)
    style = EventStyle(*fields) if week_is_over else replace(EventStyle(*fields), title=usual.title)
    return datetime.fromisoformat(start) if style.time_of_day else date.fromisoformat(start), style


def _event(
    name: str,
    when: date,
    start: date,
    style: EventStyle,
    title: str | None,
    before: StoredEvent | None,
    now: datetime,
) -> StoredEvent:
    shown = style if title is None else replace(style, title=clean_title(title))
    content = json.dumps([start.isoformat(), list(vars(style).values()), shown.title])
    if before and before.ics and before.content == content:
        return before._replace(day=when.isoformat())
    sequence = max(_sequence_at(now), before.sequence + 1 if before else 0)
    stamp = SEQUENCE_FROM + timedelta(seconds=sequence)
    return StoredEvent(name, content, sequence, event(name, start, shown, stamp, sequence), when.isoformat())
