"""Turns the mistakes in a settings file into comments, so that the rest of it can be used."""

import re
import tomllib
from collections.abc import Callable
from typing import NamedTuple

from firmware.config import parse_each, parse_settings

MARK = "# Left out: "
# Each statement is tried with all those before it, so these bound the time. The example has 112 lines.
MOST_LINES, MOST_LINES_IN_A_VALUE, MOST_MISTAKES = 500, 30, 20
MOST_LETTERS = 1000  # A message quotes its line, and the displays and the panel draw it again and again.
MQTT_OFF = "MQTT is off because of that."


class Mended(NamedTuple):
    text: str
    mistakes: tuple[str, ...] = ()


def mend(text: str) -> Mended:
    """Settings that parse, and what was wrong with those that were left out.

    >>> mend("auto = yes\\nmode = 'dice'").text
    "# Left out: auto = yes\\nmode = 'dice'"
    """
    mistakes: tuple[str, ...] = ()
    mended = text
    for check in (parse_each, parse_settings):  # Two pins may clash only until a later line moves one.
        if _mistake_in(mended, check):
            mended, found = _without_mistakes(mended, check)
            mistakes += found
    # With a mistake in `tls` or `topic`, the defaults would send the password bare, or to the wrong place.
    if _mqtt_lines(mended) != _mqtt_lines(text) and _mistake_in(mended, _check_mqtt_is_off):
        return Mended(_without_mistakes(mended, _check_mqtt_is_off).text, (*mistakes, MQTT_OFF))
    return Mended(mended, mistakes)


def _without_mistakes(text: str, check: Callable[[str], object]) -> Mended:
    lines, kept, mistakes = text.split("\n"), list[str](), list[str]()
    in_lost_section = False  # What follows a heading that is left out must not join the section before.
    while (at := len(kept)) < len(lines):
        line = lines[at]
        if re.fullmatch(r"[ \t]*(#[^\x00-\x08\x0a-\x1f\x7f]*)?", line):
            kept.append(line)
            continue
        is_heading, statement = line.lstrip().startswith("["), [line]
        if at < MOST_LINES and len(mistakes) < MOST_MISTAKES and (is_heading or not in_lost_section):
            statement = _first_statement(lines[at : at + MOST_LINES_IN_A_VALUE])
            mistake = _mistake_in("\n".join([*kept, *statement, ""]), check)
            in_lost_section = is_heading and bool(mistake)
            if not mistake:
                kept += statement
                continue
            mistakes.append(mistake)
        kept += [MARK + re.sub(r"[\x00-\x1f\x7f]", " ", part) for part in statement]
    return Mended("\n".join(kept), tuple(mistakes) or (_mistake_in(text, check),))


def _first_statement(lines: list[str]) -> list[str]:
    """As many of the lines as it takes to make whole TOML, or else the first."""
    starts = (lines[:count] for count in range(1, len(lines) + 1))
    return next((start for start in starts if not _mistake_in("\n".join(start), tomllib.loads)), lines[:1])


def _mistake_in(text: str, check: Callable[[str], object]) -> str:
    try:
        check(text)
    except (ValueError, RecursionError) as mistake:
        return str(mistake)[:MOST_LETTERS]
    return ""


def _mqtt_lines(text: str) -> list[str]:
    sections = re.findall(r"(?ims)^[ \t]*\[\W*mqtt.*?(?=^[ \t]*\[|\Z)", text)
    return [*sections, *re.findall(r"(?im)^[ \t]*mqtt.*", text)]


def _check_mqtt_is_off(text: str) -> None:
    if parse_each(text).mqtt_host:
        raise ValueError(MQTT_OFF)
