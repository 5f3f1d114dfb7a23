"""The calibration's file, and beside it that of what is learnt from play, which may be lost at no cost."""

import base64
import json
import logging
import math
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from firmware.config_kinds import parse_area, parse_colours
from firmware.core.calibration import Calibration, Controls
from firmware.errors import InputError, cause
from firmware.storage.files import JSON_DAMAGE, LEARNT, read_text, save
from procedure.dice import Colour
from vision.results import Flat
from vision.stages.pair import KnownPair, Pair
from vision.tray.learning import MEMORY, Landing, Learnt, Snapshot, SureThrow

VERSION, LEARNT_VERSION = 3, 1
DIE_SHARES = 0.005, 1
log = logging.getLogger(__name__)


def load_calibration(path: Path) -> Calibration:
    return replace(_as_measured(path), learnt=load_learnt(path.with_name(LEARNT)))


def _as_measured(path: Path) -> Calibration:
    if not path.exists():
        return Calibration()
    try:
        stored = json.loads(read_text(path))
        if stored["version"] not in range(1, VERSION + 1):
            raise ValueError("it is from a newer Bluesday")
        lock, share, tray = stored["lock"], stored["die_share"], stored["tray"]
        return Calibration(
            camera=stored["camera"],
            die_share=None if share is None else _number(share, *DIE_SHARES),
            lock=lock
            and Controls(
                **{k: v if (k, v) == ("lens_position", None) else _number(v) for k, v in lock.items()}
            ),
            flat=_flat(**stored["flat"]) if stored.get("flat") else None,
            pair=_pair(**stored["pair"]) if stored.get("pair") else None,
            tray=tray and parse_area(tray),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot use {path}: {cause(error)}. Calibrate again. `bluesday calibrate` does that."
        ) from error


def calibration_or_none(path: Path) -> Calibration:
    """The stored calibration. The device works without one, so a bad file only earns a warning."""
    try:
        return load_calibration(path)
    except InputError as error:
        log.warning("%s", error)
        return Calibration(learnt=load_learnt(path.with_name(LEARNT)))


def pair_chosen_in(path: Path, in_settings: Pair) -> Pair | None:
    """The pair in use, if the file names one. Release 4a899f7 kept a pair chosen on the device here."""
    with suppress(InputError, *JSON_DAMAGE):
        stored = json.loads(read_text(path))["pair"]
        holds = parse_colours(stored["in_place_of"]) == in_settings
        return parse_colours(stored["colours"]) if holds else in_settings
    return None


def save_calibration(path: Path, calibration: Calibration) -> None:
    measured = {name: value for name, value in asdict(calibration).items() if name != "learnt"}
    save(path, json.dumps({"version": VERSION, **measured}, indent=2).encode() + b"\n")
    save_learnt(path.with_name(LEARNT), calibration.learnt)


def load_learnt(path: Path) -> Learnt:
    """What has been learnt. Since it can be learnt again, a bad file only earns a warning."""
    if not path.exists():
        return Learnt()
    try:
        stored = json.loads(read_text(path))
        if stored["version"] != LEARNT_VERSION:
            raise ValueError("it is from a newer Bluesday")
        return Learnt(
            camera=str(stored["camera"]),
            die_share=None if stored["die_share"] is None else _number(stored["die_share"], *DIE_SHARES),
            flat=_flat(**stored["flat"]) if stored["flat"] else None,
            pair=_pair(**stored["pair"]) if stored["pair"] else None,
            throws=tuple(
                SureThrow(_landings(throw["dice"]), _pair(**throw["pair"]) if throw["pair"] else None)
                for throw in stored["throws"][-MEMORY.throws_kept :]
            ),
            snapshots=tuple(
                Snapshot(base64.b64decode(shot["jpeg"]), _landings(shot["dice"]))
                for shot in stored["snapshots"][-MEMORY.pictures_kept :]
            ),
            count=int(_number(stored["count"], 0, 1e12)),
        )
    except (InputError, *JSON_DAMAGE) as error:
        log.warning("Cannot use %s: %s. The tray will be learnt again.", path, cause(error))
        return Learnt()


def save_learnt(path: Path, learnt: Learnt) -> None:
    try:
        if learnt == Learnt():
            path.unlink(missing_ok=True)
        else:
            stored = {"version": LEARNT_VERSION, **asdict(learnt)}
            save(
                path,
                json.dumps(stored, default=lambda jpeg: base64.b64encode(jpeg).decode()).encode() + b"\n",
            )
    except (InputError, OSError) as error:
        log.warning("What was learnt of the tray was not saved. %s", error)


def _landings(dice: Any) -> tuple[Landing, ...]:
    if not dice:
        raise ValueError("a throw has no dice")
    return tuple(
        Landing(
            x=_number(die["x"], -1, 9),
            y=_number(die["y"], -1, 9),
            size=_number(die["size"], *DIE_SHARES),
            slant=_slant(die["slant"]),
        )
        for die in dice
    )


def _slant(slant: Any) -> tuple[float, float]:
    right, down = (_number(part, -2, 2) for part in slant)
    return right, down


def _flat(x: Any, y: Any, slant: Any, per_px: Any) -> Flat:
    return Flat(x=_number(x, -1, 9), y=_number(y, -1, 9), slant=_slant(slant), per_px=_number(per_px, -9, 9))


def _pair(colours: Any, contrast: Any, seen_as: Any = None, in_place_of: Any = None) -> KnownPair:
    blue, green, red = (_number(part, -9, 9) for part in contrast)
    first, second = map(Colour, seen_as or colours)  # Version 2 has neither of the last two.
    return KnownPair(colours=parse_colours(colours), contrast=(blue, green, red), seen_as=(first, second))


def _number(value: Any, low: float = 0, high: float = math.inf) -> Any:
    if not low <= value <= high:
        raise ValueError(f"{value} is out of range")
    return value
