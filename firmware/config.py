"""The owner's settings. deploy/settings.toml explains each one."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import time
from typing import Any, TypeVar

from firmware.core.games import GAMES, game_named
from firmware.core.games.match import parse_players
from procedure.days import Day
from procedure.dice import Colour

T = TypeVar("T")
Area = tuple[float, float, float, float]
WHOLE: Area = (0.0, 0.0, 1.0, 1.0)
HOST = r"(?a:[\w-]{1,63}(\.[\w-]{1,63})*\.?)|[0-9a-fA-F]*(:[0-9a-fA-F.]*){2,7}|"
TOPIC = r"(?!\$)[^+#/\x00-\x1f]{1,100}(/[^+#/\x00-\x1f]{1,100}){0,9}"
# No message repeats a value or a line that matches this, since it may hold the broker's password.
PRIVATE = re.compile(r"mqtt|pass|pwd|user", re.IGNORECASE)
SPI_PINS = range(7, 12)
RESERVED_PINS = {0: "a HAT's EEPROM", 1: "a HAT's EEPROM", 2: "the I2C bus", 3: "the I2C bus"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    mode: str = next(iter(GAMES))
    games: tuple[str, ...] = tuple(GAMES)
    auto: bool = False
    players: tuple[str, ...] = ()
    dice: tuple[Colour, Colour] = (Colour.BLUE, Colour.WHITE)
    first_day: Day = Day.SUNDAY
    camera: str = "pi"
    tray: Area = WHOLE
    mains_hz: int = 0
    button_pin: int = 17
    led_pins: tuple[int, ...] = (12, 13, 16, 19, 20, 21, 26)
    leds: bool = True
    oled: str = "none"
    oled_address: int = 0x3C
    oled_upside_down: bool = False
    lcd: bool = False
    lcd_address: int = 0x27
    stick: bool = False
    stick_brightness: int = 40
    stick_reversed: bool = False
    blank_after_s: int = 120
    panel: bool = False
    host: str = "127.0.0.1"
    port: int = 8035
    event_title: str = "Bluesday"
    event_time: time | None = None  # None is all day.
    event_minutes: int = 60
    reminder_minutes: int | None = None
    mqtt_host: str = ""  # Empty is off.
    mqtt_port: int = 0  # 0 is the usual one.
    mqtt_username: str = ""
    mqtt_password: str = field(default="", repr=False)
    mqtt_tls: bool = False
    mqtt_topic: str = "bluesday"
    mqtt_discovery: bool = True


# Each of these gives a setting's value, or raises ValueError with what it should have been.


def _one_of(choices: Mapping[Any, T]) -> Callable[[object], T]:
    def check(value: object) -> T:
        for written, meant in choices.items():
            if type(value) is type(written) and str(value).strip().lower() == str(written).lower():
                return meant
        raise ValueError("written as one of " + ", ".join(_as_toml(choice) for choice in choices))

    return check


def _named(*choices: T) -> Callable[[object], T]:
    return _one_of({choice: choice for choice in choices})


def _whole_number(low: int, high: int) -> Callable[[object], int]:
    def check(value: object) -> int:
        if type(value) is not int or not low <= value <= high:
            raise ValueError(f"a whole number from {low} to {high}, without quotes")
        return value

    return check


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false, without quotes")
    return value


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("some text in quotes")
    return value.strip()


def _matching(pattern: str, wanted: str) -> Callable[[object], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or not re.fullmatch(pattern, value.strip()):
            raise ValueError(wanted)
        return value.strip()

    return check


def _secret(value: object) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise ValueError("some text in quotes")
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
    raise ValueError('a time of day in quotes, such as "18:30", or "" for all day')


def _reminder(value: object) -> int | None:
    return None if value is False else _whole_number(0, 7 * 24 * 60)(value)


def _seven_pins(value: object) -> tuple[int, ...]:
    if (
        not isinstance(value, list)
        or len(value) != 7
        or not all(type(p) is int and 0 <= p <= 27 for p in value)
    ):
        raise ValueError("a list of seven BCM pin numbers up to 27, Sunday first")
    return tuple(value)


def _games(value: object) -> tuple[str, ...]:
    try:
        if isinstance(value, list) and value:
            return tuple(dict.fromkeys(map(game_named, value)))
    except ValueError as wanted:
        raise ValueError(f"a list of games, each {wanted}") from None
    raise ValueError('a list of at least one game, such as ["days", "dice"]')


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
    known = [colour for colour in Colour if colour is not Colour.OTHER]
    names = value.split(",") if isinstance(value, str) else value
    names = [str(name).strip().lower() for name in names] if isinstance(names, list) else []
    if len(names) != 2 or not set(names) <= set(known):
        raise ValueError(f"two colours out of {', '.join(known)}")
    return Colour(names[0]), Colour(names[1])


KEYS: dict[str, tuple[str, Callable[[object], Any]]] = {
    "mode": ("mode", game_named),
    "games": ("games", _games),
    "auto": ("auto", _switch),
    "players": ("players", lambda typed: parse_players(typed) if typed != [] else ()),
    "dice": ("dice", parse_colours),
    "first_day": ("first_day", _one_of({name: day for day in Day for name in (day.full, day.short)})),
    "camera.source": ("camera", _text),
    "camera.tray": ("tray", parse_area),
    "camera.mains_hz": ("mains_hz", _named(0, 50, 60)),
    "pins.button": ("button_pin", _whole_number(0, 27)),
    "pins.leds": ("led_pins", _seven_pins),
    "display.leds": ("leds", _switch),
    "display.oled": ("oled", _named("none", "ssd1306", "sh1106")),
    "display.oled_address": ("oled_address", _whole_number(0x03, 0x77)),
    "display.oled_upside_down": ("oled_upside_down", _switch),
    "display.lcd": ("lcd", _switch),
    "display.lcd_address": ("lcd_address", _whole_number(0x03, 0x77)),
    "display.stick": ("stick", _switch),
    "display.stick_brightness": ("stick_brightness", _whole_number(1, 100)),
    "display.stick_reversed": ("stick_reversed", _switch),
    "display.blank_after_s": ("blank_after_s", _whole_number(1, 86400)),
    "panel.enabled": ("panel", _switch),
    "panel.host": ("host", _text),
    "panel.port": ("port", _whole_number(1, 65535)),
    "calendar.title": ("event_title", _text),
    "calendar.time": ("event_time", _time_of_day),
    "calendar.minutes": ("event_minutes", _whole_number(1, 24 * 60)),
    "calendar.reminder_minutes": ("reminder_minutes", _reminder),
    "mqtt.host": (
        "mqtt_host",
        _matching(HOST, "a name or an address in quotes, with no mqtt:// and no port"),
    ),
    "mqtt.port": ("mqtt_port", _whole_number(0, 65535)),
    "mqtt.username": ("mqtt_username", _secret),
    "mqtt.password": ("mqtt_password", _secret),
    "mqtt.tls": ("mqtt_tls", _switch),
    "mqtt.topic": ("mqtt_topic", _matching(TOPIC, 'a topic such as "home/dice", without + or #')),
    "mqtt.discovery": ("mqtt_discovery", _switch),
}


def parse_settings(text: str) -> Settings:
    """The settings in some TOML. A ValueError names the mistake and the fix."""
    settings = parse_each(text)
    _check_pins(settings)
    return settings


def parse_each(text: str) -> Settings:
    """The settings in some TOML, each checked alone and not against the others."""
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_syntax_advice(text, str(error))) from error
    except RecursionError as error:
        raise ValueError("its brackets are nested too deeply.") from error
    return Settings(**dict(checked(key, value) for key, value in _flattened(table)))


def checked(key: str, value: object) -> tuple[str, Any]:
    """The field of `Settings` that a key sets, and the value that it gets."""
    if key not in KEYS:
        raise ValueError(f"{key} is not a setting. {_suggestion(key)}")
    name, check = KEYS[key]
    try:
        return name, check(value)
    except ValueError as wanted:
        said = "" if PRIVATE.search(key) else f" is {_as_toml(value)}, but"
        raise ValueError(f"{key}{said} must be {wanted}.") from None


def _flattened(table: Mapping[str, Any], section: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and section + key not in KEYS:
            yield from _flattened(value, f"{section}{key}.")
        else:
            yield section + key, value


def _suggestion(key: str) -> str:
    """A setting of nearly that name, in any section, or else the names that the section has."""
    section, _, name = key.lower().rpartition(".")
    close = [
        known
        for known in KEYS
        if name in known.split(".")
        or difflib.SequenceMatcher(None, name, known.split(".")[-1]).ratio() >= 0.75
    ]
    if best := difflib.get_close_matches(key.lower(), close, 1, 0):
        section, _, name = best[0].rpartition(".")
        return f"Did you mean {name}, {f'under [{section}]' if section else 'above the first [section]'}?"
    if beside := [known.split(".")[1] for known in KEYS if known.startswith(f"{section}.")]:
        return f"Those under [{section}] are {', '.join(beside)}."
    return f"The settings are {', '.join(KEYS)}."


def _syntax_advice(text: str, error: str) -> str:
    number = error.rpartition("at line ")[2].partition(",")[0]
    lines = text.split("\n")
    line = lines[int(number) - 1] if number.isdigit() else text.strip().rpartition("\n")[2]
    fix = 'Write each setting once, as name = value, with text in "straight quotes" and / in paths.'
    before = "\n".join(lines[: int(number)]) if number.isdigit() else text
    section = "".join(re.findall(r"^\s*\[.*", before, re.MULTILINE)[-1:])
    if PRIVATE.search(f"{section} {line}"):
        return f"cannot understand {f'line {number}' if number.isdigit() else 'the last line'}. {fix}"
    return f"cannot understand `{line.strip()}`: {error}. {fix}"


def _check_pins(settings: Settings) -> None:
    users = [("pins.button", settings.button_pin)]
    if settings.leds:
        users += [(f"pins.leds ({day.full})", settings.led_pins[day]) for day in Day]
    if settings.lcd and settings.oled != "none" and settings.lcd_address == settings.oled_address:
        raise ValueError("display.lcd_address and display.oled_address must differ.")
    taken = RESERVED_PINS | dict.fromkeys(SPI_PINS if settings.stick else (), "the stick's SPI bus")
    for key, pin in users:
        if pin in taken:
            free = next(p for p in (5, 6, 22, 23, 27, *range(4, 28)) if p not in dict(users).values())
            raise ValueError(
                f"{key} is GPIO {pin}, which {taken[pin]} uses. Choose a free pin, such as {free}."
            )
        taken[pin] = key


def _as_toml(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else repr(value).replace("'", '"')
