"""Puts a backup in the place of the device's files, all but what must outlast a restore."""

import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from firmware.config import KEYS, Settings
from firmware.core.weeks import MONTHS, dates_in_words
from firmware.errors import InputError, cause
from firmware.storage import calendars, clock, history, password
from firmware.storage.backup import unpack
from firmware.storage.files import Home
from firmware.storage.keys import changes_the_token, settle_keys
from firmware.storage.plans import load_plans
from firmware.storage.settings import change_settings, lacks_password, leave_out_mistakes, usable_settings
from firmware.storage.swapping import all_files, staging, swap

KEPT = "before-restore-"
UNDONE = "undone"  # An empty file, in a kept folder that holds a restore which was undone.
THE_WAY_IN = [key for key in KEYS if key.startswith("panel.")]
RollKey = tuple[str, int]  # Its time and its id.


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
        calendars.outdate(histories, new.files.history, usable_settings(new.files)[0], clock.now())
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


def preview(new: Home, home: Home, *, keep_keys: bool = False) -> str:
    """What changes if these staged files take the place of the device's."""
    now, then = _rolls(home), _rolls(new)
    said = [
        f"{_in_words(rolls)} will {verb} the history."
        for verb, rolls in (("leave", now - then), ("join", then - now))
        if rolls
    ] or ["The history's rolls stay as they are."]
    planned_now, planned_then = _planned(home), _planned(new)
    if planned_now != planned_then:
        said.append(f"The days to come will be {planned_then}, in place of {planned_now}.")
    said.append("The settings, the scorecard and all that was taught will be replaced.")
    if not keep_keys and changes_the_token(new, home):
        said.append("The phones and calendars from then will get in, and others must be let in again.")
    return "\n".join(said)


def _rolls(home: Home) -> set[RollKey]:
    with suppress(InputError):  # A damaged history has none to show.
        return {(row.time, row.roll) for row in history.rows(home.history)}
    return set()


def _planned(home: Home) -> str:
    with suppress(InputError):
        plans = load_plans(home.history, usable_settings(home)[0].first_day)
        dates = sorted(when for plan in plans.current for when in plan.dates if when >= plans.today)
        undated = f"{plans.undated.result.summary()} (no week yet)" if plans.undated else ""
        return " and ".join(filter(None, (dates_in_words(dates), undated))) or "none"
    return "none"


def _in_words(rolls: Collection[RollKey]) -> str:
    first, last = (_day_of(time) for time, _ in (min(rolls), max(rolls)))
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return f"{len(rolls):,} roll{'s' * (len(rolls) > 1)}, thrown {when},"


def _day_of(time: str) -> str:
    return f"{int(time[8:10])} {MONTHS[int(time[5:7]) - 1]} {time[:4]}"
