"""Reads the owner's settings file, and changes it with their comments kept."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from firmware.config import Settings, checked, parse_settings
from firmware.errors import InputError
from firmware.storage.files import read_text, save
from firmware.storage.mending import mend

EXAMPLE = Path(__file__).parents[1] / "deploy/settings.toml"
MEND_FIRST = "the file has a mistake. Mend it or leave it out first."


def load_settings(path: Path) -> Settings:
    try:
        return parse_settings(read_text(path)) if path.exists() else Settings()
    except (ValueError, OSError) as error:
        raise InputError(f"{path}: {error}") from error


def usable_settings(path: Path) -> tuple[Settings, tuple[str, ...]]:
    """The settings with the default in place of each mistake, and those mistakes."""
    try:
        text, mistakes = mend(read_text(path) if path.exists() else "")
    except (InputError, OSError) as error:
        return Settings(), (str(error),)
    return parse_settings(text), mistakes


def leave_out_mistakes(path: Path) -> None:
    """Turn each line that has a mistake into a comment."""
    if path.exists():
        _save(path, mend(read_text(path)).text)


def change_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Give these keys new values, or else raise InputError and leave the file as it is."""
    text = read_text(path if path.exists() else EXAMPLE)
    try:
        wanted = dict(checked(key, value) for key, value in changes.items())
        before, after = mend(text), mend(changed := _with_changes(text, changes))
        if new := [mistake for mistake in after.mistakes if mistake not in before.mistakes]:
            raise ValueError(new[0])
        if (settings := parse_settings(after.text)) != replace(settings, **wanted):
            raise ValueError(MEND_FIRST)
        _save(path, changed)
    except ValueError as mistake:
        raise InputError(f"Nothing was saved: {mistake}") from mistake


def _with_changes(text: str, changes: Mapping[str, Any]) -> str:
    import tomlkit

    try:
        document: Any = tomlkit.parse(text)
        for key, value in changes.items():
            section, _, name = key.rpartition(".")
            if section and section not in document:
                document[section] = tomlkit.table()
            written = tomlkit.value(f"0x{value:02X}") if name.endswith("_address") else value
            (document[section] if section else document)[name] = written
    except (tomlkit.exceptions.TOMLKitError, TypeError) as error:  # Its message may quote the password.
        raise ValueError(MEND_FIRST) from error
    return tomlkit.dumps(document)


def _save(path: Path, text: str) -> None:
    """Only the owner may read it afterwards, since it may hold the broker's password."""
    save(path, text.encode(), mode=0o600)
