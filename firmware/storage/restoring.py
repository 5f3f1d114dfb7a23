"""Puts a backup in the place of the device's files, all but what must outlast a restore."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from firmware.config import KEYS, Settings
from firmware.errors import InputError, cause
from firmware.storage import calendar_feed, clock, password
from firmware.storage.backup import unpack
from firmware.storage.files import Home
from firmware.storage.keys import settle_keys
from firmware.storage.settings import change_settings, lacks_password, leave_out_mistakes, usable_settings
from firmware.storage.swapping import all_files, staging, swap

KEPT = "before-restore-"
UNDONE = "undone"  # An empty file, in a kept folder that holds a restore which was undone.
THE_WAY_IN = [key for key in KEYS if key.startswith("panel.")]


@dataclass(frozen=True)
class Staged:
    """Files that are ready to take the place of the device's."""

    files: Home
    undoes_a_restore: bool = False


def kept_folders(home: Home) -> list[Path]:
    """What earlier restores replaced, the latest last."""
    return sorted(filter(is_kept_folder, home.data.glob(f"{KEPT}*")), key=_number)


def is_kept_folder(path: Path) -> bool:
    return bool(re.fullmatch(f"{KEPT}[0-9]+", path.name)) and path.is_dir()


def was_undone(kept: Path) -> bool:
    """Whether restoring this folder would redo a restore, rather than undo one."""
    return (kept / UNDONE).exists()


@contextmanager
def staged(source: IO[bytes] | Path, name: str, home: Home) -> Iterator[Staged]:
    """The files of a backup, zipped or not, or of a kept folder. Nothing has changed yet."""
    with ExitStack() as stack:
        try:
            new = Staged(stack.enter_context(staging(home)))
            if isinstance(source, Path) and is_kept_folder(source):
                new = Staged(new.files, undoes_a_restore=not was_undone(source))
                for stored, path in all_files(Home(source, source)).items():
                    (new.files.data / stored).parent.mkdir(exist_ok=True)
                    shutil.copyfile(path, new.files.data / stored)
            else:
                unpack(source, new.files)
        except (InputError, OSError) as error:
            why = error if isinstance(error, InputError) else f"{cause(error)}."
            raise InputError(f"{name} cannot be restored, so nothing has changed: {why}") from error
        yield new


def put_in_place(new: Staged, home: Home, *, keep_panel: bool = False, keep_keys: bool = False) -> Path:
    """Swap the staged files for the device's, and return the folder that keeps those."""
    earlier = kept_folders(home)
    kept = home.data / f"{KEPT}{_number(earlier[-1]) + 1 if earlier else 1}"
    try:
        _carry_settings_over(new.files, usable_settings(home)[0], keep_panel=keep_panel)
        settle_keys(new.files, home, may_change=not keep_keys)
        histories = [home.history, *(Home(folder, folder).history for folder in earlier)]
        calendar_feed.outdate(histories, new.files.history, usable_settings(new.files)[0], clock.now())
    except InputError as error:
        raise InputError(f"Nothing has changed. {error}") from error
    swap(new.files, home, kept, notes=(UNDONE,) if new.undoes_a_restore else ())
    return kept


def _carry_settings_over(new: Home, ours: Settings, *, keep_panel: bool) -> None:
    theirs = usable_settings(new)[0]
    changes: dict[str, Any] = {
        key: ours.written(key)
        for key in THE_WAY_IN
        if keep_panel and ours.written(key) != theirs.written(key)
    }
    if lacks_password(new) and ours.mqtt_password and password.is_same_broker(ours, theirs):
        changes[password.KEY] = ours.mqtt_password
    if not changes:
        return
    try:
        change_settings(new, changes)
    except InputError:  # A file that is not TOML cannot be changed until its mistakes are left out.
        leave_out_mistakes(new)
        change_settings(new, changes)


def _number(kept: Path) -> int:
    return int(kept.name.removeprefix(KEPT))
