"""Turns the mistakes in a settings file into comments, so that the rest of it can be used."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from firmware.config import KEYS, nearest_key, parse_each, parse_settings

MARK = "# Left out: "
# Each statement is tried with all those before it, so these bound the time. The example has 115 lines.
MAX_LINES, MAX_LINES_IN_A_VALUE, MAX_MISTAKES = 500, 30, 20
MAX_LETTERS = 1000  # A message quotes its line, and the displays and the panel draw it again and again.
MQTT_OFF = "MQTT is off because of that."
PINS_OFF = "The LEDs and the stick are off because of that."
NO_OUTPUT_PINS = {"display.leds": False, "display.stick": False}
FIX_FIRST = "the settings file has a mistake. Fix it or leave it out first."


class Usable(NamedTuple):
    text: str
    mistakes: tuple[str, ...] = ()


def without_mistakes(text: str) -> Usable:
    """Settings that parse, and what was wrong with those that were left out.

    >>> without_mistakes("auto = yes\\nmode = 'dice'").text
    "# Left out: auto = yes\\nmode = 'dice'"
    """
    usable, mistakes, left_out = _leave_out(text, parse_each)
    concerns_mqtt, clash = _mqtt_lines(usable) != _mqtt_lines(text), _mistake_in(usable, parse_settings)
    # A default pin may be wired to the button, and a press would then short it to ground.
    if "GPIO" in clash or any(map(_may_concern_pins, left_out)):
        usable, mistakes = with_changes(usable, NO_OUTPUT_PINS), (*mistakes, *filter(None, [clash]), PINS_OFF)
    usable, clashes, _ = _leave_out(usable, parse_settings)
    mistakes = tuple(dict.fromkeys([*mistakes, *clashes]))
    # With a mistake in `tls` or `topic`, the defaults would send the password bare, or to the wrong place.
    if concerns_mqtt and _mistake_in(usable, _check_mqtt_is_off):
        return Usable(_leave_out(usable, _check_mqtt_is_off)[0], (*mistakes, MQTT_OFF))
    return Usable(usable, mistakes)


def with_changes(text: str, changes: Mapping[str, Any]) -> str:
    """The text with new values for these keys, and its comments kept."""
    import tomlkit

    try:
        document: Any = tomlkit.parse(text)
        for key, value in changes.items():
            section, _, name = key.rpartition(".")
            if section and section not in document:
                document[section] = tomlkit.table()
            written = tomlkit.value(f"0x{value:02X}") if KEYS[key].kind.control.get("hex") else value
            (document[section] if section else document)[name] = written
    except (tomlkit.exceptions.TOMLKitError, TypeError) as error:  # Its message may quote the password.
        raise ValueError(FIX_FIRST) from error
    return tomlkit.dumps(document)


def key_meant_by(statement: str) -> str | None:
    """The setting that a statement or a heading seems to be about, whatever mistake it has."""
    return nearest_key(re.split(r"[=:\]]|\b\s", statement.strip().lstrip("["), maxsplit=1)[0].strip(" \"'"))


def has_lost_first_day(usable: str) -> bool:
    """Whether that setting was left out for a mistake, and is not set on another line."""
    left_out = (line.removeprefix(MARK) for line in usable.split("\n")[:MAX_LINES] if line.startswith(MARK))
    return "first_day" not in tomllib.loads(usable) and "first_day" in map(key_meant_by, left_out)


def _may_concern_pins(statement: str) -> bool:
    """Whether it is not plainly about something else."""
    key = key_meant_by(statement)
    return key is None or key.startswith("pins.") or key in NO_OUTPUT_PINS


def _leave_out(text: str, check: Callable[[str], object]) -> tuple[str, tuple[str, ...], list[str]]:
    """The text that passes a check, the mistakes, and the statements that were turned into comments."""
    if not _mistake_in(text, check):
        return text, (), []
    lines, kept, mistakes, left_out = text.split("\n"), list[str](), list[str](), list[str]()
    in_lost_section = False  # What follows a heading that is left out must not join the section before.
    while (at := len(kept)) < len(lines):
        line = lines[at]
        if re.fullmatch(r"[ \t]*(#[^\x00-\x08\x0a-\x1f\x7f]*)?", line):
            kept.append(line)
            continue
        is_heading, statement = line.lstrip().startswith("["), [line]
        if at < MAX_LINES and len(mistakes) < MAX_MISTAKES and (is_heading or not in_lost_section):
            statement = first_statement(lines[at : at + MAX_LINES_IN_A_VALUE])
            mistake = _mistake_in("\n".join([*kept, *statement, ""]), check)
            in_lost_section = is_heading and bool(mistake)
            if not mistake:
                kept += statement
                continue
            mistakes.append(mistake)
        kept += [MARK + re.sub(r"[\x00-\x1f\x7f]", " ", part) for part in statement]
        left_out.append(statement[0])
    return "\n".join(kept), tuple(mistakes) or (_mistake_in(text, check),), left_out


def first_statement(lines: list[str]) -> list[str]:
    """As many of the lines as it takes to make whole TOML, or else the first."""
    starts = (lines[:count] for count in range(1, len(lines) + 1))
    return next((start for start in starts if not _mistake_in("\n".join(start), tomllib.loads)), lines[:1])


def _mistake_in(text: str, check: Callable[[str], object]) -> str:
    try:
        check(text)
    except (ValueError, RecursionError) as mistake:
        return str(mistake)[:MAX_LETTERS]
    return ""


def _mqtt_lines(text: str) -> list[str]:
    sections = re.findall(r"(?ims)^[ \t]*\[\W*mqtt.*?(?=^[ \t]*\[|\Z)", text)
    return [*sections, *re.findall(r"(?im)^[ \t]*mqtt.*", text)]


def _check_mqtt_is_off(text: str) -> None:
    if parse_each(text).mqtt_host:
        raise ValueError(MQTT_OFF)
