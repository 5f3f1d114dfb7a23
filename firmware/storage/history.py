"""The history of attempts. Rows are ordered by id, never by the clock."""

import json
import logging
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from firmware.core.day_rolls import Days
from firmware.core.results import ROLLS, JsonObject, Result, Status, in_words
from firmware.errors import InputError
from firmware.storage import database
from procedure.dice import FACES

log = logging.getLogger(__name__)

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
    week: str | None  # Version 1 has neither of these.
    withdrawn: int

    def as_json(self) -> JsonObject:
        """The object that `--json` printed, with the row's id, time, game and origin."""
        withdrawn = {"withdrawn": True} if self.withdrawn else {}
        return dict(zip(COLUMNS[:6], self, strict=False)) | dict(json.loads(self.fields)) | withdrawn


COLUMNS = Row._fields[:-3]  # Those that people see.
TEXTS = [name for name in Row._fields if name not in ("id", "blue", "white", "week", "withdrawn")]
FACE = f"IN ({', '.join(map(str, FACES))})"
SOUND = (
    " AND ".join(f"typeof({name}) = 'text'" for name in TEXTS)
    + f" AND (blue {FACE} AND white {FACE} OR blue IS NULL AND white IS NULL)"
    + " AND time GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(time)"
    + " AND json_valid(fields) AND fields GLOB '{*}' AND instr(fields, char(0)) = 0"
)


def rows(
    path: Path,
    statuses: Collection[Status] = ROLLS,
    *,
    game: str | None = None,
    since: datetime | None = None,
    newest_first: bool = False,
) -> Iterator[Row]:
    """The attempts with these statuses. A damaged one is named and left out."""
    after, order = ("<", "DESC") if newest_first else (">", "ASC")
    query = f"""
        SELECT {", ".join(Row._fields[:-2])}, <plan>, {SOUND} FROM attempts
        WHERE id {after} :last AND status IN ({", ".join(f"'{status}'" for status in statuses)})
        AND (:game IS NULL OR mode = :game) AND (:since IS NULL OR strftime('%s', time) + 0 >= :since)
        ORDER BY id {order} LIMIT :batch
    """
    values = {
        "game": game,
        "since": since and since.timestamp(),
        "batch": BATCH // 10 if newest_first else BATCH,
    }
    last = 2**63 - 1 if newest_first else -1
    with database.reading(path) as db:
        dated = db and db.execute("PRAGMA user_version").fetchone()[0] > 1
        query = query.replace("<plan>", "date(week), withdrawn" if dated else "NULL, 0")
        while db and (batch := db.execute(query, {**values, "last": last}).fetchall()):
            for *row, sound in batch:
                if sound:
                    yield Row._make(row)
                else:
                    log.warning("Row %s of %s is damaged, and is left out.", row[0], path)
            if batch[-1][0] >= last if newest_first else batch[-1][0] <= last:
                raise database.CorruptError(path)
            last = batch[-1][0]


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

    def add(self, game: str, result: Result, at: datetime) -> None:
        """Store an attempt. Once this returns, it is on the disk."""
        blue, white = result.pair() or (None, None)
        row = {
            **self._about,
            "time": at.isoformat(timespec="seconds"),
            "mode": game,
            "status": result.status,
            "blue": blue,
            "white": white,
            "dice": in_words(result.dice),
            "result": result.summary().encode(errors="replace").decode(),
            "week": result.week.isoformat() if isinstance(result, Days) and result.week else None,
            "fields": json.dumps(result.to_json()),
        }
        self.write(
            lambda db: db.execute(f"INSERT INTO attempts ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        )

    def write(self, change: Callable[[Connection], object]) -> None:
        try:
            with database.writing(self.path) as db:
                change(db)
        except database.CorruptError:
            database.set_aside(self.path)
            with database.writing(self.path) as db:
                change(db)
