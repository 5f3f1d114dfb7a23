"""A backup: one zip of the settings and all that the device has stored."""

import errno
import io
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from firmware.core.games import GAMES
from firmware.errors import InputError, NewerError, cause
from firmware.storage import clock, database
from firmware.storage.calibration import load_calibration
from firmware.storage.files import JSON_DAMAGE, Home, read_text, stamp_of
from firmware.storage.keys import read_past_keys
from firmware.storage.password import without_password
from firmware.storage.saved_games import read_game
from firmware.storage.settings import load_settings
from firmware.storage.taught import read_taught

VERSION = 2  # Version 1 has no `faults`, and no past keys.
CONTENTS = "backup.json"
SETTINGS, HISTORY = "settings.toml", "history.sqlite3"
KEYS = ("panel-token", "calendar-key")
NAMES = (
    SETTINGS, HISTORY, "calibration.json", "learnt.json", "taught.json",
    *(f"{name}.json" for name, game in GAMES.items() if game.file_version),
    *KEYS, "past-keys.json", "identity",
)  # fmt: skip
REFUSED_FRAME = r"refused/[0-9]{8}-[a-z_]{1,30}\.jpg"
SECRETS = (
    "It holds secrets: the panel's token, the calendar's key and any MQTT password. Keep it to yourself."
)
MAX_BYTES, MAX_FILES = 100_000_000, 50
# A game on the scorecard takes about 1.5 kB, and every one is kept.
MAX_BYTES_OF = {HISTORY: 500_000_000, "scorecard.json": 30_000_000}
MAX_OTHER_BYTES = 4_000_000
TRIES = 5
# What zipfile raises for an archive that is damaged, encrypted or of a kind that it does not know.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
NOT_A_BACKUP = "it is damaged, or is not a Bluesday backup. Choose the whole zip, not a file from within it."


class Backup(NamedTuple):
    content: bytes
    faults: dict[str, str]  # What was wrong with each file that was not sound.


class Entry(NamedTuple):
    """A file in a backup, whether that is a zip or has been unpacked."""

    size: int
    open: Callable[[], IO[bytes]]


def stored_files(home: Home) -> dict[str, Path]:
    """The files that belong in a backup, by their names in it."""
    frames = {f"refused/{path.name}": path for path in sorted(home.refused.glob("*.jpg"))}
    paths = {name: home.settings if name == SETTINGS else home.data / name for name in NAMES} | frames
    return {name: path for name, path in paths.items() if _belongs(name) and path.is_file()}


def make_backup(home: Home, *, with_password: bool = True, with_keys: bool = True) -> Backup:
    """A backup of all that can be read, damaged or not. The device may be running."""
    content = io.BytesIO()
    try:
        with TemporaryDirectory(prefix="bluesday-") as scratch:
            copy, left_out = _copy_at_one_moment(home, Path(scratch))
            faults = {name: f"{why} It is in the backup all the same." for name, why in _faults(copy).items()}
            faults |= {name: f"{why} It is not in the backup." for name, why in left_out.items()}
            if not with_password and copy.settings.exists():
                copy.settings.write_bytes(without_password(read_text(copy.settings)).encode())
            files = {name: path for name, path in stored_files(copy).items() if with_keys or name not in KEYS}
            made = clock.now().isoformat(timespec="seconds")
            about = {
                "version": VERSION,
                "made": made,
                "warning": SECRETS,
                "files": list(files),
                "faults": faults,
            }
            with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(CONTENTS, json.dumps(about, indent=2))
                for name, path in files.items():
                    archive.write(path, name)
        _check_size(content)
    except (InputError, OSError) as error:
        why = error if isinstance(error, InputError) else f"{cause(error)}."
        raise InputError(f"No backup was made: {why}") from error
    return Backup(content.getvalue(), faults)


def unpack(source: IO[bytes] | Path, into: Home) -> None:
    """Put the files of a zip or a folder in an empty one. Damage since they were saved is refused."""
    try:
        with ExitStack() as stack:
            entries = _entries(source, stack)
            about = _contents(entries)
            for name in about["files"]:
                (path := into.data / name).parent.mkdir(exist_ok=True)
                with _opened(entries, name) as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (*ZIP_DAMAGE, *JSON_DAMAGE) as error:
        raise InputError(NOT_A_BACKUP) from error
    for name, why in _faults(into).items():
        if name not in about["faults"]:
            raise InputError(why)


def faults_in(path: Path) -> list[str] | None:
    """The files that were not sound when a backup was made, or None if this file is not meant as one."""
    with suppress(*ZIP_DAMAGE, ValueError), zipfile.ZipFile(path) as archive:
        entries = _beside_the_contents(_zipped(archive))
        with suppress(InputError, *ZIP_DAMAGE, *JSON_DAMAGE):
            return list(_contents(entries)["faults"])
        return []
    return None


def _belongs(name: str) -> bool:
    return name in NAMES or bool(re.fullmatch(REFUSED_FRAME, name))


def _copy_at_one_moment(home: Home, scratch: Path) -> tuple[Home, dict[str, str]]:
    """A copy whose files agree with each other, and why any is missing. If one changes, it begins again."""

    def stamps() -> list[tuple[int, ...]]:
        return [stamp_of(path) for path in stored_files(home).values()]

    for number in range(TRIES):
        before, folder = stamps(), scratch / str(number)
        (folder / "refused").mkdir(parents=True)
        copied = {name: _copy(name, path, folder / name) for name, path in stored_files(home).items()}
        if stamps() == before:
            return Home(folder, folder), {name: why_not for name, why_not in copied.items() if why_not}
        shutil.rmtree(folder)
    raise InputError("the device's files keep changing. Try again between two throws.")


def _copy(name: str, path: Path, to: Path) -> str | None:
    """Copy a file, or else say what is wrong with it."""
    try:
        if too_large := _over_the_limit(name, path.stat().st_size):
            return too_large
        if name == HISTORY and _copied_by_sqlite(path, to):
            return None
        shutil.copyfile(path, to)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # The fault is the copy's.
            raise
        to.unlink(missing_ok=True)
        return f"{name} cannot be read: {cause(error)}."
    return None


def _copied_by_sqlite(path: Path, to: Path) -> bool:
    try:
        database.copy(path, to)
    except InputError as error:
        if not isinstance(error, database.CorruptError) and Path(f"{path}-journal").exists():
            raise  # It is being written to, so its bytes are no copy of it.
        return False
    return True


def _check_size(file: IO[bytes]) -> None:
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB.")


def _over_the_limit(name: str, size: int) -> str | None:
    most = MAX_BYTES_OF.get(name, MAX_OTHER_BYTES)
    return f"{name} is over the limit of {most // 10**6} MB." if size > most else None


def _entries(source: IO[bytes] | Path, stack: ExitStack) -> dict[str, Entry]:
    if not isinstance(source, Path):
        _check_size(source)
        return _beside_the_contents(_zipped(stack.enter_context(zipfile.ZipFile(source))))
    paths = (path for depth in ("*", "*/*", "*/refused/*") for path in source.glob(depth) if path.is_file())
    return _beside_the_contents(
        {it.relative_to(source).as_posix(): Entry(it.stat().st_size, partial(io.FileIO, it)) for it in paths}
    )


def _zipped(archive: zipfile.ZipFile) -> dict[str, Entry]:
    """zipfile reads none of these past its stated size. Some of Windows's tools write \\ in names."""
    return {
        it.filename.replace("\\", "/"): Entry(it.file_size, partial(archive.open, it))
        for it in archive.infolist()
        if it.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and it.header_offset >= 0
    }


def _beside_the_contents(entries: dict[str, Entry]) -> dict[str, Entry]:
    """A backup that was unpacked and zipped again lies in a folder, among the system's own files."""
    found = [name for name in entries if name.rpartition("/")[2] == CONTENTS]
    (place,) = [CONTENTS] if CONTENTS in found else found  # Of several backups, none is guessed at.
    folder = place.removesuffix(CONTENTS)
    return {name.removeprefix(folder): it for name, it in entries.items() if name.startswith(folder)}


def _opened(entries: dict[str, Entry], name: str) -> IO[bytes]:
    if too_large := _over_the_limit(name, entries[name].size):
        raise InputError(too_large)
    return entries[name].open()


def _contents(entries: dict[str, Entry]) -> dict[str, Any]:
    with _opened(entries, CONTENTS) as file:
        about = json.load(file)
    if about["version"] > VERSION:
        raise InputError("it is from a newer Bluesday. Upgrade to use it.")
    names = about["files"]
    if not (about["version"] > 0 and isinstance(names, list) and len(names) <= MAX_FILES):
        raise ValueError(CONTENTS)
    if not all(map(_belongs, names)):
        raise ValueError(CONTENTS)
    return {"files": list(dict.fromkeys(names)), "faults": dict(about.get("faults", {}))}


def _faults(home: Home) -> dict[str, str]:
    """What goes wrong when each file is opened as the device would. They are all in one folder."""
    readers: dict[str, Callable[[Path], object]] = {
        SETTINGS: lambda _: load_settings(home),
        HISTORY: database.verify,
        "calibration.json": load_calibration,
        "taught.json": read_taught,
        "past-keys.json": read_past_keys,
        **{f"{name}.json": partial(read_game, game()) for name, game in GAMES.items()},
    }
    faults = {}
    for name, path in stored_files(home).items():
        try:
            readers.get(name, Path.stat)(path)
        except InputError as error:
            if name == SETTINGS:
                faults[name] = str(error).replace(str(path), f"There is a mistake in {name}")
            elif isinstance(error, NewerError):
                faults[name] = str(NewerError(Path(name)))
            else:
                faults[name] = f"{name} is damaged."
    return faults
