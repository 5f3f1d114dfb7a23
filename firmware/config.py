"""The owner's settings. Each is declared once, here: the checks, the example and the panel's forms follow.

`python -m firmware.config` prints the example, deploy/settings.toml.
"""

import difflib
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from datetime import time
from typing import Any, NamedTuple

from firmware import config_kinds as kinds
from firmware.config_kinds import SWITCH, TEXT, Kind, as_toml, one_of, whole_number
from firmware.core.calibration import Area
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.core.games import GAMES
from procedure.days import Day

WHOLE: Area = (0.0, 0.0, 1.0, 1.0)
# No message repeats a value or a line that matches this, since it may hold the broker's password.
PRIVATE = re.compile(r"mqt|pass|pasw|pwd|user", re.IGNORECASE)
SPI_PINS = range(7, 12)
RESERVED_PINS = {0: "a HAT's EEPROM", 1: "a HAT's EEPROM", 2: "the I2C bus", 3: "the I2C bus"}
OLEDS = {"none": "None", "ssd1306": "SSD1306 (most 0.96 inch ones)", "sh1106": "SH1106 (most 1.3 inch ones)"}
EXAMPLE_HEAD = """# Bluesday's settings. Every one is optional, and the values shown are the defaults.
# The panel's Set up page changes most of them, and keeps your comments.
# After a change by hand, run `bluesday doctor` to check it, and `sudo systemctl restart bluesday`.
"""
# The panel's forms, each with its title and a hint. None has the pins, where a slip can short one, nor the
# panel's own address, where it would shut the owner out.
FORMS = {
    "displays": ("Displays", "After you first choose a stick, run Bluesday's installer again and reboot."),
    "camera": ("Camera", ""),
    "games": ("Dice and games", ""),
    "week": ("Week and calendar", "The events' title is under Weeks."),
    "mqtt": ("MQTT", ""),
}


class Row(NamedTuple):
    """A setting's place in one of FORMS."""

    form: str
    label: str
    needs: str = ""  # Keys, of which one must be on for it to be shown.


class Setting(NamedTuple):
    key: str
    kind: Kind
    comment: str  # For the example.
    row: Row | None
    name: str = ""  # That of its field.


def setting(key: str, default: object, kind: Kind, comment: str = "", row: Row | None = None) -> Any:
    declared = {"setting": Setting(key, kind, comment, row)}
    return field(default=default, metadata=declared, repr=kind is not kinds.PASSWORD)


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Settings:
    dice: Pair = setting(
        "dice", BLUE_AND_WHITE, kinds.TWO_COLOURS,
        "Your two dice; the first plays blue. Any two of white, blue, red, green, yellow and black. "
        'Of two alike, as in ["white", "white"], the one on the left of the picture plays blue.',
        Row("games", "Your dice"))
    games: tuple[str, ...] = setting(
        "games", tuple(GAMES), kinds.SOME_GAMES,
        "The games that holding the button goes through, in this order.",
        Row("games", "Holding the button goes through"))
    mode: str = setting(
        "mode", next(iter(GAMES)), kinds.GAME, "The game at start-up.", Row("games", "The game at start-up"))
    players: tuple[str, ...] = setting(
        "players", (), kinds.PLAYERS,
        'For the scorecard, up to six, as in ["Ann", "Bo"]. The panel can name them too.')
    auto: bool = setting(
        "auto", False, SWITCH, "true answers each throw as it comes to rest. Days and dice only.",
        Row("games", "Answer throws without a press"))
    first_day: Day = setting(
        "first_day", Day.SUNDAY, kinds.DAY, "Where the week begins, on the displays and in the calendar.",
        Row("week", "The week begins on"))
    time_zone: str = setting(
        "time_zone", "", kinds.TIME_ZONE,
        'Where the device is, as in "America/Chicago". "" is the system\'s zone, which Imager guesses.',
        Row("week", "Time zone (empty is the system's)"))

    camera: str = setting(
        "camera.source", "pi", kinds.CAMERA,
        '"pi", "usb:0" for the first webcam, or the path of a photo or a video.',
        Row("camera", "Which camera"))
    tray: Area = setting(
        "camera.tray", WHOLE, kinds.AREA,
        "The part of the picture to read: left, top, right and bottom, each from 0 to 1. "
        "An area dragged out on the panel takes the place of this one.")
    mains_hz: int = setting(
        "camera.mains_hz", 0, one_of({0: "They do not", 50: "50 Hz mains", 60: "60 Hz mains"}),
        "50 or 60, your mains frequency, if lamps make the picture flicker. 0 does nothing.",
        Row("camera", "If lamps make the picture flicker"))

    button_pin: int = setting(
        "pins.button", 17, whole_number(0, 27),
        "BCM (GPIO) numbers, not places on the header. The button goes between its pin and ground.")
    led_pins: tuple[int, ...] = setting(
        "pins.leds", (12, 13, 16, 19, 20, 21, 26), kinds.SEVEN_PINS,
        "Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, whatever first_day is.")

    leds: bool = setting(
        "display.leds", True, SWITCH, "false if you have no LEDs.", Row("displays", "Seven LEDs"))
    oled: str = setting(
        "display.oled", "none", one_of(OLEDS),
        'A 128x64 OLED on I2C: "ssd1306" (most 0.96 inch ones), "sh1106" (most 1.3 inch ones) or "none".',
        Row("displays", "OLED"))
    oled_address: int = setting(
        "display.oled_address", 0x3C, kinds.address(0x3C, 0x3D), "Some are at 0x3D.",
        Row("displays", "The OLED's address", "display.oled"))
    oled_upside_down: bool = setting(
        "display.oled_upside_down", False, SWITCH, "true if you mounted it that way.",
        Row("displays", "The OLED is upside down", "display.oled"))
    lcd: bool = setting(
        "display.lcd", False, SWITCH, "A 16x2 LCD (HD44780) on an I2C backpack.", Row("displays", "16x2 LCD"))
    lcd_address: int = setting(
        "display.lcd_address", 0x27, kinds.address(0x27, 0x3F), "Some are at 0x3F.",
        Row("displays", "The LCD's address", "display.lcd"))
    stick: bool = setting(
        "display.stick", False, SWITCH,
        "A stick of eight WS2812 pixels on GPIO 10. To use it, run the installer again and reboot.",
        Row("displays", "Stick of eight pixels"))
    stick_brightness: int = setting(
        "display.stick_brightness", 40, whole_number(1, 100),
        "1 to 100. 100 is a quarter of the pixels' full power, which is all that the Pi should be asked for.",
        Row("displays", "The stick's brightness (1 to 100)", "display.stick"))
    stick_reversed: bool = setting(
        "display.stick_reversed", False, SWITCH,
        "true if the week should begin at the end that is far from the wires.",
        Row("displays", "The week begins far from the wires", "display.stick"))
    blank_after_s: int = setting(
        "display.blank_after_s", 120, whole_number(1, 86400),
        "Seconds without news before the OLED and the LCD's light go dark, so that nothing burns in.",
        Row("displays", "Seconds until it goes dark", "display.oled display.lcd"))

    panel: bool = setting("panel.enabled", False, SWITCH, "true serves the web page, as `run --panel` does.")
    host: str = setting(
        "panel.host", "127.0.0.1", TEXT,
        '"127.0.0.1" is this machine alone. "0.0.0.0" opens the page, and so the camera, to everyone '
        "on your network who has the link that `bluesday doctor` prints.")
    port: int = setting("panel.port", 8035, whole_number(1, 65535))

    event_title: str = setting("calendar.title", "Bluesday", TEXT, "The events that each week's days become.")
    event_time: time | None = setting(
        "calendar.time", None, kinds.TIME_OF_DAY, '"18:30", say, in the device\'s time zone. "" is all day.',
        Row("week", "Events begin at (empty is all day)"))
    event_minutes: int = setting(
        "calendar.minutes", 60, whole_number(1, 24 * 60), "How long an event lasts, if it has a time.",
        Row("week", "Minutes that an event lasts", "calendar.time"))
    reminder_minutes: int | None = setting(
        "calendar.reminder_minutes", None, kinds.REMINDER,
        "A reminder this many minutes before each event begins, or false for none.", Row("week", "Reminder"))

    mqtt_host: str = setting(
        "mqtt.host", "", kinds.HOST,
        'Your broker\'s name or address. "" leaves MQTT off.',
        Row("mqtt", "The broker's name or address (empty is off)"))
    mqtt_port: int = setting(
        "mqtt.port", 0, whole_number(0, 65535), "0 is the usual one: 1883, or 8883 with TLS.",
        Row("mqtt", "Port (0 is the usual one)", "mqtt.host"))
    mqtt_username: str = setting(
        "mqtt.username", "", kinds.ANY_TEXT, "", Row("mqtt", "User name", "mqtt.host"))
    mqtt_password: str = setting(
        "mqtt.password", "", kinds.PASSWORD,
        "The panel never shows it, and leaves it out of its backups.",
        Row("mqtt", "Password", "mqtt.host"))
    mqtt_tls: bool = setting(
        "mqtt.tls", False, SWITCH,
        "true encrypts the connection, and checks the broker's certificate against the system's.",
        Row("mqtt", "Encrypt with TLS", "mqtt.host"))
    mqtt_topic: str = setting(
        "mqtt.topic", "bluesday", kinds.TOPIC,
        "Every topic begins with this. Give each of several devices its own.",
        Row("mqtt", "Topics begin with", "mqtt.host"))
    mqtt_discovery: bool = setting(
        "mqtt.discovery", True, SWITCH, "true announces the device to Home Assistant.",
        Row("mqtt", "Announce to Home Assistant", "mqtt.host"))

    def written(self, key: str) -> object:
        """A setting's value, as the file and the forms have it."""
        return KEYS[key].kind.written(getattr(self, KEYS[key].name))
# fmt: on


KEYS: dict[str, Setting] = {
    it.metadata["setting"].key: it.metadata["setting"]._replace(name=it.name) for it in fields(Settings)
}


def example() -> str:
    """A settings file with every setting, explained and at its default."""
    lines, last_section = [EXAMPLE_HEAD], ""
    for key, declared in KEYS.items():
        section, _, name = key.rpartition(".")
        lines += [f"[{section}]"] * (section != last_section)
        lines += textwrap.wrap(declared.comment, 108, initial_indent="# ", subsequent_indent="# ")
        value, last_section = Settings().written(key), section
        lines.append(f"{name} = {f'0x{value:02X}' if declared.kind.control.get('hex') else as_toml(value)}\n")
    return "\n".join(lines)


def parse_settings(text: str) -> Settings:
    """The settings in some TOML. A ValueError names the mistake and the fix."""
    settings = parse_each(text)
    check_pins(settings)
    return settings


def parse_each(text: str) -> Settings:
    """The settings in some TOML, each checked alone and not against the others."""
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_syntax_advice(text, str(error))) from error
    except RecursionError as error:
        raise ValueError("its brackets are nested too deeply.") from error
    return Settings(**dict(checked(key, value) for key, value in flattened(table)))


def checked(key: str, value: object) -> tuple[str, Any]:
    """The field of `Settings` that a key sets, and the value that it gets."""
    if key not in KEYS:
        raise ValueError(f"{key} is not a setting. {_suggestion(key)}")
    try:
        return KEYS[key].name, KEYS[key].kind.parse(value)
    except ValueError as wanted:
        said = "" if PRIVATE.search(key) else f" is {as_toml(value)}, but"
        raise ValueError(f"{key}{said} must be {wanted}.{_advice_on_quotes(key, value)}") from None


def _advice_on_quotes(key: str, value: object) -> str:
    default = Settings().written(key)
    if isinstance(default, str) and not isinstance(value, str):
        return " Write it in quotes."
    return " Write it without quotes." if isinstance(default, int) and isinstance(value, str) else ""


def flattened(table: Mapping[str, Any], section: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and section + key not in KEYS:
            yield from flattened(value, f"{section}{key}.")
        else:
            yield section + key, value


def nearest_key(key: str) -> str | None:
    """A setting of nearly that name, in any section."""
    name = key.lower().rpartition(".")[2]
    close = [
        known
        for known in KEYS
        if name in known.split(".")
        or difflib.SequenceMatcher(None, name, known.split(".")[-1]).ratio() >= 0.75
    ]
    return next(iter(difflib.get_close_matches(key.lower(), close, 1, 0)), None)


def _suggestion(key: str) -> str:
    section, _, name = (nearest_key(key) or key.lower()).rpartition(".")
    if nearest_key(key):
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


def check_pins(settings: Settings) -> None:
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


if __name__ == "__main__":
    print(example(), end="")
