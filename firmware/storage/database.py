"""The history's SQLite file: its format, how it is opened, and what counts as damage.

It keeps a rollback journal, not a write-ahead log, and nobody keeps it open. So between two throws it
is one whole file that can be moved, copied, or read on a full disk.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from firmware.errors import InputError, cause
from firmware.storage.files import make_folder, unused_path

log = logging.getLogger(__name__)

# Each takes a file from the version before to the next.
MIGRATIONS = (
    """CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,    -- Local time with its offset, in ISO 8601.
    mode TEXT NOT NULL,    -- The game.
    origin TEXT NOT NULL,  -- camera, recording or simulated
    source TEXT NOT NULL,  -- pi, usb:N or a file
    model TEXT NOT NULL,
    status TEXT NOT NULL,  -- ok, start_over, turn_ended, refused or error
    blue INTEGER,
    white INTEGER,
    dice TEXT NOT NULL,    -- For people: "blue 3, white 5".
    result TEXT NOT NULL,  -- For people: "Tue Thu Fri".
    fields TEXT NOT NULL   -- The object that --json printed.
    )""",
    # The first day of the week that a roll's days are for, and whether they were taken back.
    "ALTER TABLE attempts ADD week TEXT; ALTER TABLE attempts ADD withdrawn INTEGER NOT NULL DEFAULT 0",
)
VERSION = len(MIGRATIONS)
# A higher version than this is a damaged header, not a later release.
MOST_VERSION = 100
# Longer rides out another program's use of the file, but delays the answer.
LOCKED_FOR_S = 1.0
# SQLite's failures that are the fault of the file's surroundings. Any other is the fault of its bytes.
OUTSIDE_FAULTS = (
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PERM, sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)  # fmt: skip
# The header's bytes for the kind of journal: rollback, or the write-ahead log that the first release kept.
JOURNAL, ROLLBACK, WRITE_AHEAD = slice(18, 20), b"\1\1", b"\2\2"


class CorruptError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is corrupt. `bluesday run` sets it aside and starts a new one.")


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        if isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in OUTSIDE_FAULTS:
            raise InputError(f"Cannot use {path}: {cause(error)}.") from error
        raise CorruptError(path) from error


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """A connection that cannot change the rows, or None if nothing is stored yet."""
    with _as_input_error(path):
        if not path.exists():
            yield None
            return
        # With no log beside it nobody has it open, and making the log's index would need room on the disk.
        sealed = _journal(path) == WRITE_AHEAD and not Path(f"{path}-wal").exists()
        # Not read-only, which could not roll back a write that a power cut left half done.
        with closing(_connect(path, "immutable=1" if sealed else "mode=rw")) as db:
            db.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")
            yield db if _version(db, path) else None


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction in the latest format. Once it ends, it is on the disk."""
    with _as_input_error(path):
        make_folder(path.parent)
        with reading(path):  # A file that is damaged or too new must stay as it is.
            pass
        with closing(_connect(path, "mode=rwc")) as db:
            db.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")
            if (version := _version(db, path)) < VERSION:
                for statement in [
                    *";".join(MIGRATIONS[version:]).split(";"),
                    f"PRAGMA user_version = {VERSION}",
                ]:
                    db.execute(statement)
            yield db
            db.execute("COMMIT")


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?{mode}", uri=True, timeout=LOCKED_FOR_S, isolation_level=None
    )
    db.text_factory = lambda text: text.decode(errors="replace")
    return db


def _journal(path: Path) -> bytes:
    with path.open("rb") as file:
        journal = file.read(JOURNAL.stop)[JOURNAL]
    if journal not in (b"", ROLLBACK, WRITE_AHEAD):
        raise CorruptError(path)
    return journal


def _version(db: sqlite3.Connection, path: Path) -> int:
    """The file's version, if its tables are what that version's should be."""
    version = int(db.execute("PRAGMA user_version").fetchone()[0])
    if VERSION < version <= MOST_VERSION:
        raise InputError(f"{path} is from a newer Bluesday (format {version}). Upgrade to use it.")
    if (
        not 0 <= version <= VERSION
        or not _columns_of(version) <= _columns(db)
        or (_columns(db) and not version)
    ):
        raise CorruptError(path)
    return version


def _columns(db: sqlite3.Connection) -> set[Any]:
    each = "sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
    return set(db.execute(f'SELECT t.name, c.name, c.type, c."notnull", c.pk FROM {each}'))


@cache
def _columns_of(version: int) -> set[Any]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(";".join(MIGRATIONS[:version]))
        return _columns(db)


def verify(path: Path) -> None:
    """Read the whole file, and raise InputError if it cannot be used."""
    with reading(path) as db:
        if db and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise CorruptError(path)


def set_aside(path: Path) -> None:
    aside = unused_path(lambda number: Path(f"{path}.corrupt-{number}"))
    with _as_input_error(path):
        for ending in ("-journal", "-wal", "-shm", ""):
            if (part := Path(f"{path}{ending}")).exists():
                part.rename(f"{aside}{ending}")
    log.warning("The history was corrupt. It is kept as %s, and a new one begins.", aside)


def files_set_aside(path: Path) -> list[str]:
    return sorted(aside.name for aside in path.parent.glob(f"{path.name}.corrupt-*[0-9]"))
