"""The calibration's file."""

import json
import logging
import math
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from firmware.config_kinds import parse_area, parse_colours
from firmware.core.calibration import Calibration, Controls
from firmware.errors import InputError, cause
from firmware.storage.files import JSON_DAMAGE, read_text, save
from procedure.dice import Colour
from vision.results import Flat
from vision.stages.pair import KnownPair, Pair

VERSION = 3
log = logging.getLogger(__name__)


def load_calibration(path: Path) -> Calibration:
    if not path.exists():
        return Calibration()
    try:
        stored = json.loads(read_text(path))
        if stored["version"] not in range(1, VERSION + 1):
            raise ValueError("it is from a newer Bluesday")
        lock, share, tray = stored["lock"], stored["die_share"], stored["tray"]
        return Calibration(
            camera=stored["camera"],
            die_share=None if share is None else _number(share, 0.005, 1),
            lock=lock
            and Controls(
                **{k: v if (k, v) == ("lens_position", None) else _number(v) for k, v in lock.items()}
            ),
            flat=_flat(**stored["flat"]) if stored.get("flat") else None,
            pair=_pair(**stored["pair"]) if stored.get("pair") else None,
            tray=tray and parse_area(tray),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot use {path}: {cause(error)}. Run `bluesday calibrate` again.") from error


def calibration_or_none(path: Path) -> Calibration:
    """The stored calibration. The device works without one, so a bad file only earns a warning."""
    try:
        return load_calibration(path)
    except InputError as error:
        log.warning("%s", error)
        return Calibration()


def pair_chosen_in(path: Path, in_settings: Pair) -> Pair | None:
    """The pair in use, if the file names one. Release 4a899f7 kept a pair chosen on the device here."""
    with suppress(InputError, *JSON_DAMAGE):
        stored = json.loads(read_text(path))["pair"]
        holds = parse_colours(stored["in_place_of"]) == in_settings
        return parse_colours(stored["colours"]) if holds else in_settings
    return None


def save_calibration(path: Path, calibration: Calibration) -> None:
    save(path, json.dumps({"version": VERSION, **asdict(calibration)}, indent=2).encode() + b"\n")


def _flat(x: Any, y: Any, slant: Any, per_px: Any) -> Flat:
    right, down = (_number(part, -1, 1) for part in slant)
    return Flat(x=_number(x), y=_number(y), slant=(right, down), per_px=_number(per_px, -9, 9))


def _pair(colours: Any, contrast: Any, seen_as: Any = None, in_place_of: Any = None) -> KnownPair:
    blue, green, red = (_number(part, -9, 9) for part in contrast)
    first, second = map(Colour, seen_as or colours)  # Version 2 has neither of the last two.
    return KnownPair(colours=parse_colours(colours), contrast=(blue, green, red), seen_as=(first, second))


def _number(value: Any, low: float = 0, high: float = math.inf) -> Any:
    if not low <= value <= high:
        raise ValueError(f"{value} is out of range")
    return value
