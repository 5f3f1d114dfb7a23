"""Where Bluesday keeps things, and how it writes them safely."""

import base64
import json
import logging
import os
import re
import secrets
import stat
import tempfile
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from firmware.errors import DamagedError, InputError, NewerError, cause

log = logging.getLogger(__name__)
T = TypeVar("T")

# What taking values out of JSON can raise, when it is not of the form expected.
JSON_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
QUOTED = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
BOARD = Path("/proc/device-tree/model")
LEARNT = "learnt.json"
OWNER_ONLY = 0o600
RESTORING = ".restoring-"  # How the names of the folders of a restore that is under way begin.


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path

    @classmethod
    def find(cls) -> Self:
        if home := os.environ.get("BLUESDAY_HOME"):
            folder = Path(os.path.expanduser(home)).absolute()
            return cls(folder, folder)
        return cls(_xdg("XDG_CONFIG_HOME", ".config"), _xdg("XDG_DATA_HOME", ".local/share"))

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def calibration(self) -> Path:
        return self.data / "calibration.json"

    @property
    def learnt(self) -> Path:
        return self.data / LEARNT

    @property
    def taught(self) -> Path:
        return self.data / "taught.json"

    @property
    def history(self) -> Path:
        return self.data / "history.sqlite3"

    @property
    def refused(self) -> Path:
        return self.data / "refused"

    @property
    def token(self) -> Path:
        return self.data / "panel-token"

    @property
    def feed_key(self) -> Path:
        return self.data / "calendar-key"

    @property
    def past_keys(self) -> Path:
        return self.data / "past-keys.json"

    @property
    def identity(self) -> Path:
        return self.data / "identity"

    @property
    def running(self) -> Path:
        return self.data / "running.lock"

    @property
    def camera_lock(self) -> Path:
        return self.data / "camera.lock"


def _xdg(variable: str, default: str) -> Path:
    named = Path(os.environ.get(variable, ""))
    return (named if named.is_absolute() else Path.home() / default) / "bluesday"


def save(path: Path, content: bytes, *, mode: int = 0o644) -> None:
    """Write a file so that a power cut leaves the old one or the new one, whole."""
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(content)
            return
        make_folder(path.parent)
        _replace(path.resolve(), content, mode)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {cause(error)}.") from error


def unused_path(numbered: Callable[[int], Path], taken: Container[str] = ()) -> Path:
    """The first of `numbered(1)`, `numbered(2)`, ... that no file has, and whose name is not taken."""
    return next(
        path for path in map(numbered, count(1)) if not os.path.lexists(path) and path.name not in taken
    )


def load_json(path: Path, version: int, parse: Callable[[Any], T]) -> T:
    """What `parse` makes of a stored file of this version, or an earlier one. The file stays as it is."""
    try:
        stored = json.loads(read_text(path))
        if stored["version"] > version:
            raise NewerError(path)
        if stored["version"] not in range(1, version + 1):
            raise ValueError("it has no version")
        return parse(stored)
    except JSON_DAMAGE as error:
        raise DamagedError(f"{path} is damaged: {cause(error)}.") from error


def save_json(
    path: Path, version: int, fields: Mapping[str, object], *, indent: int | None = None, mode: int = 0o644
) -> None:
    def as_text(raw: bytes) -> str:
        return base64.b64encode(raw).decode()

    text = json.dumps({"version": version, **fields}, indent=indent, default=as_text)
    save(path, f"{text}\n".encode(), mode=mode)


def set_aside(path: Path, why: InputError) -> Path:
    """Give a JSON file that cannot be used a new name, so that it is not written over, and return that."""
    try:
        aside = path.rename(unused_path(lambda number: path.with_suffix(f".unreadable-{number}.json")))
    except OSError as error:
        raise InputError(f"{why} It cannot be set aside: {cause(error)}.") from error
    log.warning("%s It has been renamed to %s.", why, aside)
    return aside


def stamp_of(path: Path) -> tuple[int, ...]:
    """A value that changes when any program changes the file."""
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_mtime_ns, found.st_size
    return ()


def copy_number(path: Path, number: int) -> Path:
    """a.jpg, a-2.jpg, a-3.jpg and so on."""
    return path if number == 1 else path.with_stem(f"{path.stem}-{number}")


def make_folder(folder: Path) -> None:
    """Make a folder, and those above it, so that they outlast a power cut. Bluesday's own are private."""
    home = Home.find()
    for missing in reversed([part for part in (folder, *folder.parents) if not part.exists()]):
        missing.mkdir(0o700 if missing in (home.config, home.data) else 0o777, exist_ok=True)
        sync(missing.parent)


def make_private(home: Home) -> None:
    """Close both folders to other users, unless one is somebody else's, or is shared as /tmp is."""
    for folder in (home.config, home.data):
        with suppress(OSError, AttributeError):  # Windows has no user ids.
            found = folder.stat()
            is_shared = found.st_mode & stat.S_ISVTX or folder == folder.parent
            if found.st_mode & 0o077 and found.st_uid == os.geteuid() and not is_shared:
                folder.chmod(found.st_mode & 0o700)


def sync(path: Path) -> None:
    """Flush a file to the disk, or a folder, so that new names in it last. Some systems cannot."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _replace(path: Path, content: bytes, mode: int) -> None:
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".bluesday-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        os.chmod(draft, mode)
        os.replace(draft, path)
        sync(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """A file that a person typed, in any encoding that Windows Notepad offers."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause(error)}.") from error
    try:
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Text pasted from a web page has no-break spaces. Within quotes they may be meant, as in a password.
    return re.sub(rf"({QUOTED})|\xa0", lambda found: found[1] or " ", text) if "\xa0" in text else text


def board_name() -> str:
    """The model of this Pi. It is empty on a machine without a device tree."""
    return BOARD.read_text().strip("\0") if BOARD.exists() else ""


def device_identity(home: Home) -> str:
    """A name that no other device has. It is made once and kept, or on a full disk lasts for this run."""
    path = home.identity
    with suppress(InputError):
        if (stored := read_text(path).strip()).isalnum():
            return stored[:12]
    identity = secrets.token_hex(6)
    with suppress(InputError):
        save(path, f"{identity}\n".encode())
    return identity
