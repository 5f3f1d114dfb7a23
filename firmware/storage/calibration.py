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
from firmware.errors import DamagedError, InputError
from firmware.storage.files import (
    JSON_DAMAGE,
    LEARNT,
    Home,
    load_json,
    read_text,
    save_json,
    set_aside,
    stamp_of,
)
from procedure.dice import Colour
from vision.results import Flat
from vision.stages.pair import KnownPair, Pair
from vision.tray.learning import MEMORY, Landing, Learnt, Snapshot, SureThrow

VERSION, LEARNT_VERSION = 3, 1
DIE_SHARES = 0.005, 1
log = logging.getLogger(__name__)


def load_calibration(path: Path) -> Calibration:
    try:
        measured = load_json(path, VERSION, _measured) if path.exists() else Calibration()
    except DamagedError as error:
        raise InputError(f"{error} Calibrate again. `bluesday calibrate` does that.") from error
    return replace(measured, learnt=load_learnt(path.with_name(LEARNT)))


def usable_calibration(path: Path) -> Calibration:
    """The stored calibration. The device works without one, so a bad file only earns a warning."""
    try:
        return load_calibration(path)
    except InputError as error:
        log.warning("%s", error)
        return Calibration(learnt=load_learnt(path.with_name(LEARNT)))


def calibration_stamps(home: Home) -> object:
    """A value that changes when either file does."""
    return stamp_of(home.calibration), stamp_of(home.learnt)


def pair_chosen_in(path: Path, in_settings: Pair) -> Pair | None:
    """The pair in use, if the file names one. Release 4a899f7 kept a pair chosen on the device here."""
    with suppress(InputError, *JSON_DAMAGE):
        stored = json.loads(read_text(path))["pair"]
        holds = parse_colours(stored["in_place_of"]) == in_settings
        return parse_colours(stored["colours"]) if holds else in_settings
    return None


def save_calibration(path: Path, calibration: Calibration) -> None:
    """A file that cannot be used is set aside first."""
    if path.is_file():
        try:
            load_json(path, VERSION, _measured)
        except InputError as error:
            set_aside(path, error)
    measured = {name: value for name, value in asdict(calibration).items() if name != "learnt"}
    save_json(path, VERSION, measured, indent=2)
    save_learnt(path.with_name(LEARNT), calibration.learnt)


def load_learnt(path: Path) -> Learnt:
    """What has been learnt. Since it can be learnt again, a bad file only earns a warning."""
    try:
        return load_json(path, LEARNT_VERSION, _learnt) if path.exists() else Learnt()
    except InputError as error:
        log.warning("%s The tray will be learnt again.", error)
        return Learnt()


def save_learnt(path: Path, learnt: Learnt) -> None:
    try:
        if learnt == Learnt():
            path.unlink(missing_ok=True)
        else:
            save_json(path, LEARNT_VERSION, asdict(learnt))
    except (InputError, OSError) as error:
        log.warning("What was learnt of the tray was not saved. %s", error)


def _measured(stored: Any) -> Calibration:
    lock, tray = stored["lock"], stored["tray"]
    return Calibration(
        camera=stored["camera"],
        lock=_controls(**lock) if lock else None,
        tray=tray and parse_area(tray),
        **_known_of_the_dice(stored),
    )


def _learnt(stored: Any) -> Learnt:
    return Learnt(
        camera=str(stored["camera"]),
        throws=tuple(
            SureThrow(_landings(throw["dice"]), _pair(**throw["pair"]) if throw["pair"] else None)
            for throw in stored["throws"][-MEMORY.throws_kept :]
        ),
        snapshots=tuple(
            Snapshot(base64.b64decode(shot["jpeg"]), _landings(shot["dice"]))
            for shot in stored["snapshots"][-MEMORY.pictures_kept :]
        ),
        count=int(_number(stored["count"], 0, 1e12)),
        **_known_of_the_dice(stored),
    )


def _known_of_the_dice(stored: Any) -> dict[str, Any]:
    """The fields that both files have. A version 1 calibration has only the first."""
    return {
        "die_share": None if stored["die_share"] is None else _number(stored["die_share"], *DIE_SHARES),
        "flat": _flat(**stored["flat"]) if stored.get("flat") else None,
        "pair": _pair(**stored["pair"]) if stored.get("pair") else None,
    }


def _controls(lens_position: Any = None, **others: Any) -> Controls:
    focus = None if lens_position is None else _number(lens_position)
    return Controls(lens_position=focus, **{name: _number(value) for name, value in others.items()})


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
