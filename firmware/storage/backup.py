"""A backup: one zip of the settings and all that the device has stored."""

import io
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from firmware.core.games import GAMES
from firmware.errors import InputError, cause
from firmware.storage import clock, database
from firmware.storage.calibration import load_calibration
from firmware.storage.files import JSON_DAMAGE, Home, stamp_of
from firmware.storage.saved_games import read_game
from firmware.storage.settings import load_settings
from firmware.storage.taught import read_taught

VERSION = 1
CONTENTS = "backup.json"
SETTINGS, HISTORY = "settings.toml", "history.sqlite3"
NAMES = (
    SETTINGS, HISTORY, "calibration.json", "learnt.json", "taught.json",
    *(f"{name}.json" for name, game in GAMES.items() if game.has_a_file),
    "panel-token", "calendar-key", "identity",
)  # fmt: skip
REFUSED_FRAME = r"refused/[0-9]{8}-[a-z_]{1,30}\.jpg"
SECRETS = (
    "It holds secrets: the panel's token, the calendar's key and any MQTT password. Keep it to yourself."
)
MAX_BYTES, MAX_FILES = 100_000_000, 50
MAX_HISTORY_BYTES, MAX_OTHER_BYTES = 500_000_000, 4_000_000
TRIES = 5
# What zipfile raises for an archive that is damaged, encrypted or of a kind that it does not know.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def stored_files(home: Home) -> dict[str, Path]:
    """The files that belong in a backup, by their names in it."""
    frames = {f"refused/{path.name}": path for path in sorted(home.refused.glob("*.jpg"))}
    paths = {name: home.settings if name == SETTINGS else home.data / name for name in NAMES} | frames
    return {name: path for name, path in paths.items() if _belongs(name) and path.is_file()}


def make_backup(home: Home) -> bytes:
    """A backup that can be restored, or else InputError. The device may be running."""
    content = io.BytesIO()
    try:
        with TemporaryDirectory(prefix="bluesday-") as scratch:
            copy = _copy_at_one_moment(home, Path(scratch))
            _check(copy)
            files = stored_files(copy)
            made = clock.now().isoformat(timespec="seconds")
            about = {"version": VERSION, "made": made, "warning": SECRETS, "files": list(files)}
            with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(CONTENTS, json.dumps(about, indent=2))
                for name, path in files.items():
                    archive.write(path, name)
                _listed(archive)
        _check_size(content)
    except (InputError, OSError) as error:
        why = error if isinstance(error, InputError) else f"{cause(error)}."
        raise InputError(f"No backup was made: {why}") from error
    return content.getvalue()


def unpack(file: IO[bytes], into: Home) -> None:
    """Put a backup's files in an empty folder, and raise InputError unless the device can use them all."""
    _check_size(file)
    try:
        with zipfile.ZipFile(file) as archive:
            for entry in _listed(archive):
                (path := into.data / entry.filename).parent.mkdir(exist_ok=True)
                with archive.open(entry) as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (*ZIP_DAMAGE, *JSON_DAMAGE) as error:
        raise InputError("it is damaged, or is not a Bluesday backup.") from error
    _check(into)


def is_backup(path: Path) -> bool:
    """Whether a file is meant as a backup, sound or not."""
    try:
        with zipfile.ZipFile(path) as archive:
            return CONTENTS in archive.namelist()
    except (*ZIP_DAMAGE, ValueError):
        return False


def _belongs(name: str) -> bool:
    return name in NAMES or bool(re.fullmatch(REFUSED_FRAME, name))


def _copy_at_one_moment(home: Home, scratch: Path) -> Home:
    """A copy whose files agree with each other. If one changes while they are copied, it begins again."""

    def stamps() -> list[tuple[int, ...]]:
        return [stamp_of(path) for path in stored_files(home).values()]

    for number in range(TRIES):
        before, folder = stamps(), scratch / str(number)
        (folder / "refused").mkdir(parents=True)
        try:
            for name, path in stored_files(home).items():
                (database.copy if name == HISTORY else shutil.copyfile)(path, folder / name)
        except FileNotFoundError:  # An old refused frame has made way for a new one.
            continue
        if stamps() == before:
            return Home(folder, folder)
        shutil.rmtree(folder)
    raise InputError("the device's files keep changing. Try again between two throws.")


def _check_size(file: IO[bytes]) -> None:
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB.")


def _listed(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The entries that the list of contents names. zipfile reads none past its stated size."""

    def entry(name: str) -> zipfile.ZipInfo:
        found, most = archive.getinfo(name), MAX_HISTORY_BYTES if name == HISTORY else MAX_OTHER_BYTES
        if found.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or found.header_offset < 0:
            raise ValueError(name)
        if found.file_size > most:
            raise InputError(f"{name} is over the limit of {most // 10**6} MB.")
        return found

    with archive.open(entry(CONTENTS)) as file:
        about = json.loads(file.read(MAX_OTHER_BYTES))
    if about["version"] > VERSION:
        raise InputError("it is from a newer Bluesday. Upgrade to use it.")
    names = about["files"]
    if not (about["version"] > 0 and isinstance(names, list) and len(names) <= MAX_FILES):
        raise ValueError(CONTENTS)
    if not all(map(_belongs, names)):
        raise ValueError(CONTENTS)
    return [entry(name) for name in dict.fromkeys(names)]


def _check(home: Home) -> None:
    """Open each file as the device would. They are all in one folder."""
    readers: dict[str, Callable[[Path], object]] = {
        SETTINGS: lambda _: load_settings(home),
        HISTORY: database.verify,
        "calibration.json": load_calibration,
        "taught.json": read_taught,
        **{f"{name}.json": partial(read_game, game()) for name, game in GAMES.items()},
    }
    for name, path in stored_files(home).items():
        try:
            readers.get(name, Path.stat)(path)
        except (InputError, *JSON_DAMAGE) as error:
            if name == SETTINGS:
                raise InputError(str(error).replace(str(path), f"there is a mistake in {name}")) from error
            if "newer Bluesday" in str(error):
                raise InputError(f"{name} is from a newer Bluesday. Upgrade to use it.") from error
            raise InputError(f"{name} is damaged.") from error
