"""Puts a backup's files in the place of the device's, and keeps those in a folder."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from firmware.errors import InputError, cause
from firmware.storage.backup import HISTORY, SETTINGS, stored_files, unpack
from firmware.storage.files import Home, make_folder, save, sync

KEPT = "before-restore-"


def kept_folders(home: Home) -> list[Path]:
    """What earlier restores replaced, the latest last."""
    return sorted(filter(is_kept_folder, home.data.glob(f"{KEPT}*")), key=_number)


def is_kept_folder(path: Path) -> bool:
    return bool(re.fullmatch(f"{KEPT}[0-9]+", path.name)) and path.is_dir()


@contextmanager
def staged(source: IO[bytes] | Path, name: str, home: Home) -> Iterator[Home]:
    """The files of a backup, or of a kept folder, ready on the device's own disk. Nothing has changed yet."""
    with ExitStack() as stack:
        try:
            make_folder(home.data)
            folder = Path(stack.enter_context(TemporaryDirectory(dir=home.data, prefix=".restoring-")))
            if isinstance(source, Path):
                shutil.copytree(source, folder, dirs_exist_ok=True)
            else:
                unpack(source, Home(folder, folder))
            for path in _with_journals(Home(folder, folder)).values():
                path.chmod(0o600)
                sync(path)
        except (InputError, OSError) as error:
            why = error if isinstance(error, InputError) else f"{cause(error)}."
            raise InputError(f"{name} cannot be restored, so nothing has changed: {why}") from error
        yield Home(folder, folder)


def put_in_place(new: Home, home: Home) -> Path:
    """Swap the staged files for the device's, and return the folder that keeps those. A failure undoes it."""
    kept = home.data / f"{KEPT}{max(map(_number, kept_folders(home)), default=0) + 1}"
    old_files, new_files = _with_journals(home), _with_journals(new)
    try:
        with ExitStack() as undo:

            def move(path: Path, to: Path) -> None:
                if not to.parent.exists():
                    make_folder(to.parent)
                    undo.callback(to.parent.rmdir)
                path.rename(to)
                undo.callback(to.rename, path)

            kept.mkdir(mode=0o700)
            undo.callback(kept.rmdir)
            if old_files.pop(SETTINGS, None):  # They may be on another disk, so they are copied.
                save(kept / SETTINGS, home.settings.read_bytes(), mode=0o600)
                undo.callback((kept / SETTINGS).unlink)
            for name, path in old_files.items():
                move(path, kept / name)
            for name in new_files.keys() - {SETTINGS}:
                move(new_files[name], home.data / name)
            if SETTINGS in new_files:
                save(home.settings, new.settings.read_bytes(), mode=0o600)
            else:
                home.settings.unlink(missing_ok=True)
            undo.pop_all()
    except (InputError, OSError) as error:
        why = error if isinstance(error, InputError) else f"{cause(error)}."
        raise InputError(f"The files could not be put in place, so nothing has changed: {why}") from error
    for folder in (kept, home.data):
        sync(folder)
    return kept


def _with_journals(home: Home) -> dict[str, Path]:
    """A journal must stay with its history. Beside another, it would damage that."""
    journals = (home.data / f"{HISTORY}-{ending}" for ending in ("journal", "wal", "shm"))
    return stored_files(home) | {path.name: path for path in journals if path.exists()}


def _number(kept: Path) -> int:
    return int(kept.name.removeprefix(KEPT))
