"""The history of attempts. Rows are ordered by id, never by the clock."""

import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple, TypeVar

from firmware.core.day_rolls import Days
from firmware.core.results import ROLLS, JsonObject, Result, Status, in_words
from firmware.errors import InputError
from firmware.storage import database
from procedure.dice import FACES

log = logging.getLogger(__name__)
T = TypeVar("T")

# The device cannot write while a query runs, so each takes only so many rows.
BATCH = 1000


class Row(NamedTuple):
    id: int
    time: str
    mode: str
    origin: str
    source: str
    model: str
    status: str
    blue: int | None
    white: int | None
    dice: str
    result: str
    fields: str
    week: str | None
    withdrawn: int
    replaced_by: int | None
    undated: int

    @property
    def told(self) -> bool:
        return '"told": true' in self.fields

    def as_json(self) -> JsonObject:
        """The object that `--json` printed, with the row's id, time, game and origin."""
        withdrawn = {"withdrawn": True} if self.withdrawn else {}
        return dict(zip(COLUMNS[:6], self, strict=False)) | dict(json.loads(self.fields)) | withdrawn


COLUMNS = Row._fields[: Row._fields.index("fields")]  # Those that people see.
TEXTS = [name for name in (*COLUMNS, "fields") if name not in ("id", "blue", "white")]
SELECTED = ", ".join("date(week)" if name == "week" else name for name in Row._fields)
FACE = f"IN ({', '.join(map(str, FACES))})"
SOUND = (
    " AND ".join(f"typeof({name}) = 'text'" for name in TEXTS)
    + f" AND (blue {FACE} AND white {FACE} OR blue IS NULL AND white IS NULL)"
    + " AND time GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(time)"
    + " AND json_valid(fields) AND fields GLOB '{*}' AND instr(fields, char(0)) = 0"
)


def select(db: Connection, condition: str, values: Mapping[str, object]) -> list[Row]:
    """The rows that meet a condition. A damaged one is named and left out."""
    return [row for _, row in _select(db, condition, values) if row]


def _select(db: Connection, condition: str, values: Mapping[str, object]) -> list[tuple[int, Row | None]]:
    found = db.execute(f"SELECT {SELECTED}, {SOUND} FROM attempts WHERE {condition}", values).fetchall()
    for row_id, *_, sound in found:
        if not sound:
            log.warning("Row %s of the history is damaged, and is left out.", row_id)
    return [(row[0], Row._make(row) if sound else None) for *row, sound in found]


def rows(
    path: Path,
    statuses: Collection[Status] = ROLLS,
    *,
    game: str | None = None,
    since: datetime | None = None,
    after_id: int = -1,
    newest_first: bool = False,
) -> Iterator[Row]:
    """The attempts with these statuses, a batch at a time."""
    beyond, order, batch = ("<", "DESC", BATCH // 10) if newest_first else (">", "ASC", BATCH)
    condition = f"""
        id {beyond} :last AND status IN ({", ".join(f"'{status}'" for status in statuses)})
        AND (:game IS NULL OR mode = :game) AND (:since IS NULL OR strftime('%s', time) + 0 >= :since)
        ORDER BY id {order} LIMIT {batch}
    """
    values, last = (
        {"game": game, "since": since and since.timestamp()},
        2**63 - 1 if newest_first else after_id,
    )
    with database.reading(path) as db:
        while db and (found := _select(db, condition, {**values, "last": last})):
            yield from (row for _, row in found if row)
            if found[-1][0] >= last if newest_first else found[-1][0] <= last:
                raise database.CorruptError(path)
            last = found[-1][0]


def note(db: Connection, name: str) -> str:
    return str((db.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone() or [""])[0])


def json_note(db: Connection, name: str) -> Any:
    """The note's value, or None if it is missing or damaged."""
    with suppress(ValueError):
        return json.loads(note(db, name))
    return None


def set_note(db: Connection, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, value])


def recent(path: Path, most: int, statuses: Collection[Status] = ROLLS, game: str | None = None) -> list[Row]:
    """The latest attempts, newest first."""
    return list(islice(rows(path, statuses, game=game, newest_first=True), most))


class History:
    """Adds rows to the file, and sets it aside if it is corrupt."""

    def __init__(self, path: Path, *, origin: str, source: str, model: str) -> None:
        self.path = path
        self._about = {"origin": origin, "source": source.encode(errors="replace").decode(), "model": model}

    def check(self) -> None:
        """Set the file aside if it is corrupt, or else bring it up to the latest format."""
        try:
            try:
                database.verify(self.path)
            except database.CorruptError:
                database.set_aside(self.path)
            if self.path.exists():
                self.write(lambda _: None)
        except InputError as error:  # The device can go on without.
            log.warning("%s", error)

    def insert(self, db: Connection, game: str, result: Result, at: datetime) -> int:
        """Add an attempt's row within `write`, and return its id."""
        blue, white = result.pair() or (None, None)
        row = {
            **self._about,
            "time": at.isoformat(timespec="seconds"),
            "mode": game,
            "status": result.status,
            "blue": blue,
            "white": white,
            "dice": in_words(result.dice or result.screen().dice * bool(result.pair())),
            "result": result.summary().encode(errors="replace").decode(),
            "week": result.week.isoformat() if isinstance(result, Days) and result.week else None,
            "undated": isinstance(result, Days) and result.undated,
            "fields": json.dumps(result.to_json()),
        }
        query = f"INSERT INTO attempts ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        return db.execute(query, row).lastrowid or 0

    def write(self, change: Callable[[Connection], T]) -> T:
        """Make a change in one transaction. Once this returns, it is on the disk."""
        try:
            with database.writing(self.path) as db:
                return change(db)
        except database.CorruptError:
            database.set_aside(self.path)
            with database.writing(self.path) as db:
                return change(db)
