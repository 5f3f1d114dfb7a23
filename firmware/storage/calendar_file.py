"""Days as events in an iCalendar file."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Self

from icalendar import Alarm, Event, vText

from firmware.config import Settings
from firmware.errors import InputError, cause
from firmware.storage.files import save

MAKER = "-//Bluesday//Three days//EN"
HEAD = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:{MAKER}\nX-PUBLISHED-TTL:PT1H\nX-WR-CALNAME:Bluesday\n"
# A calendar must have a component. This one shows nothing.
PLACEHOLDER = (
    "BEGIN:VTIMEZONE\nTZID:UTC\nBEGIN:STANDARD\nDTSTART:19700101T000000\n"
    "TZOFFSETFROM:+0000\nTZOFFSETTO:+0000\nEND:STANDARD\nEND:VTIMEZONE\n"
)
ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\;", ",": "\\,", "\n": "\\n"})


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
    sequence = max(0, int((now - datetime(2020, 1, 1, tzinfo=UTC)).total_seconds()))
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
