"""Swaps all of the device's files for others, or none, whatever step a kill or a power cut comes at.

The old files move to a folder whose name says how far the swap has got, and then the new ones move in. Only
the last renaming of that folder makes the swap count. Until then, `undo_unfinished` takes it back.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from firmware.errors import InputError, cause
from firmware.storage.backup import HISTORY, SETTINGS, stored_files
from firmware.storage.files import OWNER_ONLY, RESTORING, Home, make_folder, save, sync

STAGED = f"{RESTORING}new"  # The new files, while they are made ready.
MOVING_OUT = f"{RESTORING}moving-out"  # Some of the old files. The rest are still in their places.
MOVING_IN = f"{RESTORING}moving-in"  # All of the old files. Any in their places are new.


@contextmanager
def staging(home: Home) -> Iterator[Home]:
    """An empty folder on the device's own disk, for the new files. No other swap runs meanwhile."""
    make_folder(home.data)
    with _alone(home):
        _take_back(home)
        (folder := home.data / STAGED).mkdir(mode=0o700)
        try:
            yield Home(folder, folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def swap(new: Home, home: Home, kept: Path, notes: tuple[str, ...] = ()) -> None:
    """Put the staged files in place, and the old ones in `kept`, beside an empty file for each note."""
    old = home.data / MOVING_OUT
    try:
        for path in all_files(new).values():
            path.chmod(OWNER_ONLY)
            sync(path)
        old.mkdir(mode=0o700)
        for note in notes:
            (old / note).touch()
        if home.settings.exists():  # They may be on another disk, so they are copied.
            save(old / SETTINGS, home.settings.read_bytes(), mode=OWNER_ONLY)
        _move_data(home, Home(old, old))
        old = _rename(old, home.data / MOVING_IN)
        _move_data(new, home)
        _copy_settings(new, home)
        _rename(old, kept)
    except (InputError, OSError) as error:
        undo = "so nothing has changed"
        try:
            _take_back(home)
        except (InputError, OSError):
            undo = "and the old ones will be put back at the next start"
        why = error if isinstance(error, InputError) else f"{cause(error)}."
        raise InputError(f"The files could not be put in place, {undo}: {why}") from error


def undo_unfinished(home: Home) -> None:
    """Bring back the old files of a swap that was cut short. One that is still running is waited for."""
    try:
        with _alone(home):
            _take_back(home)
    except OSError as error:
        raise InputError(
            f"A restore was cut short, and cannot be taken back in {home.data}: {cause(error)}."
        ) from error


def all_files(home: Home) -> dict[str, Path]:
    """A journal must stay with its history. Beside another, it would damage that."""
    journals = (home.data / f"{HISTORY}-{ending}" for ending in ("journal", "wal", "shm"))
    return stored_files(home) | {path.name: path for path in journals if path.exists()}


def _take_back(home: Home) -> None:
    """Each step may be cut short too, and is then simply done again."""
    if (old := home.data / MOVING_IN).exists():
        _copy_settings(Home(old, old), home)
        for name, path in all_files(home).items():
            if name != SETTINGS:
                path.unlink()
        sync(home.refused)
        _rename(old, home.data / MOVING_OUT)
    if (old := home.data / MOVING_OUT).exists():
        _move_data(Home(old, old), home)
    for leftover in home.data.glob(f"{RESTORING}*"):
        shutil.rmtree(leftover)


def _move_data(source: Home, to: Home) -> None:
    for name, path in all_files(source).items():
        if name != SETTINGS:
            make_folder((to.data / name).parent)
            path.rename(to.data / name)
    for folder in (to.refused, to.data, source.refused, source.data):
        sync(folder)


def _copy_settings(source: Home, to: Home) -> None:
    if not source.settings.exists():
        to.settings.unlink(missing_ok=True)
        sync(to.config)
    elif not to.settings.exists() or to.settings.read_bytes() != source.settings.read_bytes():
        save(to.settings, source.settings.read_bytes(), mode=OWNER_ONLY)


def _rename(folder: Path, to: Path) -> Path:
    """All that was done before is on the disk first."""
    sync(folder.parent)
    folder.rename(to)
    sync(to.parent)
    return to


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(ImportError):
            import fcntl

            stack.callback(os.close, folder := os.open(home.data, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
