"""Reads the owner's settings file, and changes it with their comments kept."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from firmware.config import Settings, checked, example, parse_settings
from firmware.core.calibration import Calibration
from firmware.errors import InputError, SettingError
from firmware.storage import password
from firmware.storage.calibration import pair_chosen_in, save_calibration, usable_calibration
from firmware.storage.files import OWNER_ONLY, Home, read_text, save
from firmware.storage.mistakes import FIX_FIRST, PINS_OFF, has_lost_first_day, with_changes, without_mistakes
from firmware.storage.plans import planned_first_day


def load_settings(home: Home) -> Settings:
    try:
        return _parsed(home, _text(home))
    except (ValueError, OSError) as error:
        raise InputError(f"{home.settings}: {error}") from error


def usable_settings(home: Home) -> tuple[Settings, tuple[str, ...]]:
    """The settings with a safe value in place of each mistake, and those mistakes."""
    try:
        text, mistakes = without_mistakes(_text(home))
    except (InputError, OSError, ValueError) as error:
        return Settings(leds=False, first_day=planned_first_day(home.history)), (str(error), PINS_OFF)
    settings = _parsed(home, text)
    if mistakes and has_lost_first_day(text):  # The default would move the plans.
        settings = replace(settings, first_day=planned_first_day(home.history))
    return settings, mistakes


def lacks_password(home: Home) -> bool:
    """Whether the settings came from a backup without the broker's password, and still need it."""
    with suppress(InputError):
        if password.LEFT_OUT in _text(home):
            settings = usable_settings(home)[0]
            return bool(settings.mqtt_host and not settings.mqtt_password)
    return False


def leave_out_mistakes(home: Home) -> None:
    """Turn each line that has a mistake into a comment."""
    if home.settings.exists():
        save(home.settings, without_mistakes(_text(home)).text.encode(), mode=OWNER_ONLY)


def change_settings(home: Home, changes: Mapping[str, Any], calibration: Calibration | None = None) -> None:
    """Give these keys new values, and save the calibration if there is one. A failure raises InputError.

    A pair that an earlier release kept in the calibration moves to the settings here.
    """
    settings = usable_settings(home)[0]
    if pair_chosen_in(home.calibration, settings.dice):
        changes = {"dice": settings.written("dice"), **changes}
        calibration = calibration or usable_calibration(home.calibration)
    if changes:
        _write_changes(home, changes)
    if calibration:
        save_calibration(home.calibration, calibration)


def _write_changes(home: Home, changes: Mapping[str, Any]) -> None:
    text = _text(home) if home.settings.exists() else example()
    if password.KEY in changes:
        text = text.replace(password.LEFT_OUT, "")
    try:
        wanted = dict(checked(key, value) for key, value in changes.items())
        before, after = without_mistakes(text), without_mistakes(changed := with_changes(text, changes))
        if new := [mistake for mistake in after.mistakes if mistake not in before.mistakes]:
            raise SettingError(f"Nothing was saved: {new[0]}", _key_that_causes(new[0], text, changes))
        if (settings := parse_settings(after.text)) != replace(settings, **wanted):
            raise ValueError(FIX_FIRST)
        goes_elsewhere = settings.mqtt_host and not password.is_same_broker(
            settings, parse_settings(before.text)
        )
        if goes_elsewhere and settings.mqtt_password and password.KEY not in changes:
            raise SettingError(f"Nothing was saved: {password.AGAIN}", password.KEY)
        save(home.settings, changed.encode(), mode=OWNER_ONLY)
    except ValueError as mistake:
        raise InputError(f"Nothing was saved: {mistake}") from mistake


def _key_that_causes(mistake: str, text: str, changes: Mapping[str, Any]) -> str | None:
    """The first change without which there would be no such mistake."""
    for key in changes:
        others = {other: value for other, value in changes.items() if other != key}
        if mistake not in without_mistakes(with_changes(text, others)).mistakes:
            return key
    return None


def _text(home: Home) -> str:
    return read_text(home.settings) if home.settings.exists() else ""


def _parsed(home: Home, text: str) -> Settings:
    settings = parse_settings(text)
    return replace(settings, dice=pair_chosen_in(home.calibration, settings.dice) or settings.dice)
