"""Keeps the broker's password out of a copy of the settings, and from any broker but its own."""

import re
import tomllib
from collections.abc import Iterator

from firmware.config import KEYS, PRIVATE, Settings, checked, example, flattened, parse_settings
from firmware.storage.mistakes import (
    MARK,
    MAX_LINES_IN_A_VALUE,
    first_statement,
    key_meant_by,
    without_mistakes,
)

KEY = "mqtt.password"
# It stands in the password's place until that is set again.
LEFT_OUT = "# The backup did not hold the password. Type it on the panel, under Set up."
HEADING = re.compile(r"""\s*\[[\s"']*([\w.]*)[\s"']*\]?""")
AGAIN = "the broker's address, port or TLS has changed, so type its password again, or remove it."


def is_same_broker(one: Settings, other: Settings) -> bool:
    return all(one.written(key) == other.written(key) for key in ("mqtt.host", "mqtt.port", "mqtt.tls"))


def without_password(text: str) -> str:
    """The settings without the password, even where it is misspelt, misplaced or in a comment.

    >>> print(without_password('[mqtt]\\nhost = "hub"  # or "old one"\\npasword = "x"\\ntls = yes'))
    [mqtt]
    host = "hub"
    password = ?  # A mistake, whose line may have held the password.
    tls = ?  # A mistake, whose line may have held the password.
    """
    password, usual = parse_settings(without_mistakes(text).text).mqtt_password, example().splitlines()
    lines, kept, section = text.split("\n"), list[str](), ""
    while lines:
        statement = "\n".join(part := first_statement(lines[:MAX_LINES_IN_A_VALUE]))
        del lines[: len(part)]
        heading = HEADING.match(statement)
        section = f"{heading[1]}." if heading else section
        is_comment, meant = (
            statement.lstrip().startswith("#"),
            key_meant_by(statement.split(MARK)[-1].lstrip("# ")),
        )
        is_plain = _is_elsewhere(section) and (heading or is_comment or meant) and meant != KEY
        may_hold_it = PRIVATE.search(statement) or (password and password in statement)
        if (is_plain and not may_hold_it) or not statement.strip() or statement in (*usual, LEFT_OUT):
            kept.append(statement)
        elif heading:
            kept.append(heading[0])
        elif not is_comment:
            kept += _written_again(statement, section)
    return "\n".join(kept)


def _is_elsewhere(section: str) -> bool:
    return section != "mqtt." and any(key.startswith(section) for key in KEYS)


def _written_again(statement: str, section: str) -> Iterator[str]:
    """Its sound settings alone. A mistake stays one, so that what it switched off stays off."""
    import tomlkit

    try:
        values = dict(flattened(tomllib.loads(statement)))
    except (ValueError, RecursionError):
        values = {statement.partition("=")[0].strip(): None}
    for name, value in values.items():
        try:
            checked(section + name, value)
        except ValueError:
            meant = (key_meant_by(name) or "unknown").removeprefix(section)
            yield f"{meant} = ?  # A mistake, whose line may have held the password."
        else:
            if section + name != KEY:
                yield f"{name} = {tomlkit.item(value).as_string()}"
            elif value:
                yield LEFT_OUT
