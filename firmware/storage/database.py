"""The history's SQLite file: how it is opened, and what counts as damage.

It keeps a rollback journal, not a write-ahead log, and nobody keeps it open. So between two throws it
is one whole file that can be moved, copied, or read on a full disk.

Only SQLite may open it. On POSIX, closing it anywhere else drops the locks that other threads hold.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from firmware.errors import InputError, NewerError, cause
from firmware.storage.files import make_folder, unused_path
from firmware.storage.schema import MIGRATIONS, VERSION
from procedure.days import Day

log = logging.getLogger(__name__)
T = TypeVar("T")

# A higher version than this is a damaged header, not a later release.
MAX_VERSION = 100
# Longer rides out another program's use of the file, but delays the answer.
LOCKED_FOR_S = 1.0
# SQLite's failures that are the fault of the file's surroundings. Any other may be the fault of its bytes.
OUTSIDE_FAULTS = (
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PERM, sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)  # fmt: skip
NO_ROOM = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
EVERY_COLUMN = """SELECT t.name AS owner, c.name, c.type, c."notnull", c.pk
    FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"""


class CorruptError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is corrupt. `bluesday run` sets it aside and starts a new one.")


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        # A damaged header can mark a file as read-only, though its owner may write to it.
        marked = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY and os.access(path, os.W_OK)
        is_outside = isinstance(error, OSError) or _code(error) in OUTSIDE_FAULTS
        if marked or not (is_outside or _is_sound(path)):
            raise CorruptError(path) from error
        raise InputError(f"Cannot use {path}: {cause(error)}.") from error


def _is_sound(path: Path) -> bool:
    """Whether SQLite finds nothing wrong with the file, so that a failure was the statement's own."""
    try:
        with closing(_open_to_read(path)) as db:
            return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        return _code(error) in OUTSIDE_FAULTS


@contextmanager
def reading(path: Path, first_day: Day = Day.SUNDAY) -> Iterator[sqlite3.Connection | None]:
    """A connection in the latest format that cannot change the rows, or None if nothing is stored yet.

    `first_day` gives their weeks to the rolls of a version 1 file.
    """
    with _as_input_error(path), ExitStack() as stack:
        db = stack.enter_context(closing(_open_to_read(path))) if path.exists() else None
        version = _version(db, path) if db else 0
        if db and 0 < version < VERSION:  # Reading leaves the file as it is, so a private copy is migrated.
            db.backup(private := stack.enter_context(closing(_connect("", "mode=rwc"))))
            _migrate(db := private, version, first_day)
        if db:
            db.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")
        yield db if version else None


@contextmanager
def writing(path: Path, first_day: Day) -> Iterator[sqlite3.Connection]:
    """One transaction in the latest format. Once it ends, it is on the disk."""
    with _as_input_error(path):
        make_folder(path.parent)
        with closing(_connect(path.absolute().as_uri(), "mode=rwc")) as db:
            version = _version(db, path)  # A file that is damaged or too new must stay as it is.
            db.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")
            if version < VERSION:  # Another program may have migrated it meanwhile.
                _migrate(db, _version(db, path), first_day)
            yield db
            db.execute("COMMIT")


def write(path: Path, first_day: Day, change: Callable[[sqlite3.Connection], T]) -> T:
    """Make a change in one transaction. A corrupt file is set aside, and the change begins a new one."""
    try:
        with writing(path, first_day) as db:
            return change(db)
    except CorruptError:
        set_aside(path)
        with writing(path, first_day) as db:
            return change(db)


def upgrade(path: Path, first_day: Day) -> None:
    """Set the file aside if it is corrupt, or else bring it up to the latest format."""
    try:
        verify(path)
    except CorruptError:
        set_aside(path)
    if path.exists():
        write(path, first_day, lambda _: None)


def _migrate(db: sqlite3.Connection, version: int, first_day: Day) -> None:
    if version < VERSION:
        for statement in [*";".join(MIGRATIONS[version:]).split(";"), f"PRAGMA user_version = {VERSION}"]:
            db.execute(statement, {"first_day": first_day.value})


def _open_to_read(path: Path) -> sqlite3.Connection:
    """It is not read-only, which could not roll back a write that a power cut left half done."""
    db = _connect(path.absolute().as_uri(), "mode=rw")
    try:
        db.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        db.close()
        # Version 1 kept a write-ahead log, whose index needs room on the disk. An empty log can be ignored.
        logs = (Path(f"{path}-{ending}") for ending in ("wal", "journal"))
        if _code(error) not in NO_ROOM or any(log.exists() and log.stat().st_size for log in logs):
            raise
        return _connect(path.absolute().as_uri(), "immutable=1")
    return db


def _connect(uri: str, mode: str) -> sqlite3.Connection:
    db = sqlite3.connect(f"{uri or 'file:'}?{mode}", uri=True, timeout=LOCKED_FOR_S, isolation_level=None)
    db.text_factory = lambda text: text.decode(errors="replace")
    return db


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _version(db: sqlite3.Connection, path: Path) -> int:
    """The file's version, if its tables are what that version's should be."""
    # One statement, since another program may be migrating the file.
    found = db.execute(
        f"SELECT user_version, t.* FROM pragma_user_version LEFT JOIN ({EVERY_COLUMN}) AS t"
    ).fetchall()
    version, columns = int(found[0][0]), {row[1:] for row in found if row[1]}
    if VERSION < version <= MAX_VERSION:
        raise NewerError(path)
    if not 0 <= version <= VERSION or not _columns_of(version) <= columns or (columns and not version):
        raise CorruptError(path)
    return version


@cache
def _columns_of(version: int) -> set[Any]:
    with closing(sqlite3.connect(":memory:")) as db:
        for statement in ";".join(MIGRATIONS[:version]).split(";"):
            db.execute(statement, {"first_day": 0})
        return set(db.execute(EVERY_COLUMN))


def verify(path: Path) -> None:
    """Read the whole file, and raise InputError if it cannot be used."""
    with reading(path) as db:
        if db and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise CorruptError(path)


def copy(path: Path, to: Path) -> None:
    """Copy the history as it stands at one moment. It goes in short steps, so that no roll has to wait."""
    with reading(path) as db:
        if db:
            with closing(_connect(to.absolute().as_uri(), "mode=rwc")) as other:
                db.backup(other, pages=256)


def set_aside(path: Path) -> None:
    aside = unused_path(lambda number: Path(f"{path}.corrupt-{number}"))
    with _as_input_error(path):
        for ending in ("-journal", "-wal", "-shm", ""):
            if (part := Path(f"{path}{ending}")).exists():
                part.rename(f"{aside}{ending}")
    log.warning("The history was corrupt. It is kept as %s, and a new one begins.", aside)


def files_set_aside(path: Path) -> list[str]:
    return sorted(aside.name for aside in path.parent.glob(f"{path.name}.corrupt-*[0-9]"))
