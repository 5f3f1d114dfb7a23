"""The kinds of value that a setting can have: how each is checked, written and shown in a form."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import time
from typing import Any
from zoneinfo import ZoneInfo

from firmware.core.calibration import Area
from firmware.core.games import GAMES, game_named
from firmware.core.games.match import parse_players
from procedure.days import Day
from procedure.dice import Colour

COLOURS = [colour for colour in Colour if colour is not Colour.OTHER]


@dataclass(frozen=True)
class Kind:
    parse: Callable[[Any], Any]  # Gives the value, or raises ValueError with what it should have been.
    control: Mapping[str, object] = field(default_factory=dict)  # static/fields.js draws it.
    written: Callable[[Any], object] = lambda value: value  # The value as the file and the form have it.


def as_toml(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else repr(value).replace("'", '"')


def offering(options: Mapping[Any, str], control: str = "choice", **more: object) -> dict[str, object]:
    """A control with these values, each with its words."""
    return {"type": control, "options": list(options.items()), **more}


def one_of(options: Mapping[Any, str]) -> Kind:
    return Kind(_named({option: option for option in options}), offering(options))


def whole_number(low: int, high: int) -> Kind:
    def check(value: object) -> int:
        if type(value) is not int or not low <= value <= high:
            raise ValueError(f"a whole number from {low} to {high}")
        return value

    return Kind(check, {"type": "number", "min": low, "max": high})


def address(*usual: int) -> Kind:
    return Kind(whole_number(0x03, 0x77).parse, offering({it: f"0x{it:02X}" for it in usual}, hex=True))


def text(rules: Mapping[str, str]) -> Kind:
    """Each rule is a pattern that all of the text must match, and what to ask for if it does not."""

    def check(value: object) -> str:
        if not isinstance(value, str):
            raise ValueError("some text")
        for pattern, wanted in rules.items():
            if not re.fullmatch(pattern, value.strip(), re.DOTALL):
                raise ValueError(wanted)
        return value.strip()

    return Kind(check, {"type": "text"})


def _named(choices: Mapping[Any, Any]) -> Callable[[object], Any]:
    def check(value: object) -> Any:
        for written, meant in choices.items():
            if type(value) is type(written) and str(value).strip().lower() == str(written).lower():
                return meant
        raise ValueError("written as one of " + ", ".join(map(as_toml, choices)))

    return check


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _secret(value: object) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise ValueError("some text of at most 1000 characters")
    return value


def _time_of_day(value: object) -> time | None:
    if isinstance(value, time):
        return value
    if value == "":
        return None
    typed = re.fullmatch(r"(\d{1,2})(?:[:.h](\d\d))?(?::00)? ?(am|pm)?", str(value).strip().lower())
    if isinstance(value, str) and typed and (typed[2] or typed[3]):
        hour, minute = int(typed[1]), int(typed[2] or 0)
        if minute < 60 and hour in (range(1, 13) if typed[3] else range(24)):
            return time(hour % 12 + 12 * (typed[3] == "pm") if typed[3] else hour, minute)
    raise ValueError('a time of day, such as "18:30", or empty for all day')


def _reminder(value: object) -> int | None:
    return None if value is False else whole_number(0, 7 * 24 * 60).parse(value)


def _seven_pins(value: object) -> tuple[int, ...]:
    if (
        not isinstance(value, list)
        or len(value) != 7
        or not all(type(p) is int and 0 <= p <= 27 for p in value)
    ):
        raise ValueError("a list of seven BCM pin numbers up to 27, Sunday first")
    return tuple(value)


def _time_zone(value: object) -> str:
    with suppress(ValueError, KeyError, OSError):
        if isinstance(value, str) and (not value.strip() or ZoneInfo(value.strip())):
            return value.strip()
    raise ValueError('the name of a time zone, spelt like "Europe/Paris", or empty for the system\'s')


def _games(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError('a list of games, such as ["days", "dice"]')
    if not value:
        raise ValueError(f"at least one game out of {', '.join(GAMES)}")
    try:
        return tuple(dict.fromkeys(map(game_named, value)))
    except ValueError as wanted:
        raise ValueError(f"a list of games, each {wanted}") from None


def parse_area(value: object) -> Area:
    if (
        isinstance(value, list)
        and len(value) == 4
        and all(type(n) in (int, float) and 0 <= n <= 1 for n in value)
    ):
        left, top, right, bottom = map(float, value)
        if round(min(right - left, bottom - top), 6) >= 0.1:
            return left, top, right, bottom
    raise ValueError("[left, top, right, bottom], each from 0 to 1, at least 0.1 wide and tall")


def parse_colours(value: object) -> tuple[Colour, Colour]:
    names = value.split(",") if isinstance(value, str) else value
    names = [str(name).strip().lower() for name in names] if isinstance(names, list) else []
    if len(names) != 2 or not set(names) <= set(COLOURS):
        raise ValueError(f"two colours out of {', '.join(COLOURS)}")
    return Colour(names[0]), Colour(names[1])


GAME_NAMES = {name: name.capitalize() for name in GAMES}
REMINDERS = [
    (False, "None"),
    (0, "As it begins"),
    (15, "15 minutes before"),
    (60, "An hour before"),
    (1440, "A day before"),
]
CAMERAS = {"pi": "The Pi's camera module", "usb:0": "The first webcam", "usb:1": "The second webcam"}

SWITCH = Kind(_switch, {"type": "toggle"})
TEXT = text({r".+": "some text"})
NAME, IPV6 = r"(?a:[\w-]{1,63}(\.[\w-]{1,63})*\.?)", r"[0-9a-fA-F]*(:[0-9a-fA-F.]*){2,7}"
HOST = text(
    {
        r"(?!.*://).*": "a name or an address alone, with no mqtt:// or the like before it",
        r"(?![^:]*:[0-9]*$).*": "a name or an address with no port, which has a setting of its own",
        f"{NAME}|{IPV6}|": "a name or an address, made of letters, digits, dots and hyphens",
    }
)
TOPIC = text(
    {
        r".+": 'a topic, such as "home/dice"',
        r"[^+#]*": "a topic without + or #",
        r"(?!\$).*": "a topic that does not begin with $",
        r"(?!/).*": "a topic that does not begin with a slash",
        r".*(?<!/)": "a topic that does not end in a slash",
        r"(?!.*//).*": "a topic without two slashes in a row",
        r"[^\x00-\x1f]*": "a topic without tabs or other control characters",
        r"[^/]{1,100}(/[^/]{1,100}){0,9}": "a topic of at most 10 parts, each of at most 100 characters",
    }
)
ANY_TEXT, PASSWORD = Kind(_secret, {"type": "text"}), Kind(_secret, {"type": "password"})
GAME = Kind(game_named, offering(GAME_NAMES))
SOME_GAMES = Kind(_games, offering(GAME_NAMES, "someOf"), list)
PLAYERS = Kind(lambda typed: parse_players(typed) if typed != [] else (), written=list)
TWO_COLOURS = Kind(
    parse_colours,
    offering({it: it.capitalize() for it in COLOURS}, "pair", labels=["Plays blue", "Plays white"]),
    lambda pair: [colour.value for colour in pair],
)
DAY = Kind(
    _named({name: day for day in Day for name in (day.full, day.short)}),
    offering({day.full: day.full for day in Day}),
    lambda day: day.full,
)
TIME_ZONE = Kind(_time_zone, {"type": "text"})
CAMERA = Kind(TEXT.parse, offering(CAMERAS))
AREA, SEVEN_PINS = Kind(parse_area, written=list), Kind(_seven_pins, written=list)
TIME_OF_DAY = Kind(_time_of_day, {"type": "time"}, lambda at: "" if at is None else at.isoformat("minutes"))
REMINDER = Kind(
    _reminder,
    {"type": "choice", "options": REMINDERS, "unit": " minutes before"},
    lambda minutes: False if minutes is None else minutes,
)
