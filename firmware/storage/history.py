"""The history of attempts. Rows are ordered by id, never by the clock."""

import json
import logging
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from firmware.core.events import AddAttempt, AddCorrection
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.core.plans import Roll, RollStatus
from firmware.core.results import ROLLS, JsonObject, Result, Status, dice_from_json, in_words
from firmware.storage import database
from firmware.storage.files import JSON_DAMAGE
from procedure.days import Day
from procedure.dice import FACES, Colour
from vision.results import Sighting
from vision.stream.changes import Change, change_between

log = logging.getLogger(__name__)

# The device cannot write while a query runs, so each takes only so many rows.
BATCH = 1000
NO_ID = 2**63 - 1  # It is above any row's.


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
    roll: int
    replayed: int

    @property
    def told(self) -> bool:
        return '"told": true' in self.fields

    def as_roll(self) -> Roll | None:
        """The roll for the days that it holds, if any."""
        if not (self.blue and self.white and (self.week or self.undated)):
            return None
        week = date.fromisoformat(self.week) if self.week else None
        about = _colours_in(self.dice), self.time, self.origin
        return Roll(self.roll, self.blue, self.white, *about, week, self.withdrawn, self.replaced_by)

    def as_json(self) -> JsonObject:
        """The object that `--json` printed, with the row's id, time, game and origin, and today's dates."""
        fields = dict(zip(COLUMNS[:6], self, strict=False)) | dict(json.loads(self.fields))
        if (roll := self.as_roll()) and roll.dates:
            fields["dates"] = [when.isoformat() for when in roll.dates]
        if roll and roll.status in (RollStatus.REPLACED, RollStatus.TAKEN_BACK):
            fields[roll.status] = True
        return fields


@lru_cache(maxsize=2000)
def _colours_in(dice: str) -> Pair:
    """The pair in words such as "red 3, yellow 5"."""
    with suppress(ValueError):
        first, second = map(Colour, dice.split()[::2])
        return first, second
    return BLUE_AND_WHITE


COLUMNS = Row._fields[: Row._fields.index("fields")]  # Those that people see.
TEXTS = [name for name in (*COLUMNS, "fields") if name not in ("id", "blue", "white")]
SELECTED = ", ".join("date(week, '+0 days')" if name == "week" else name for name in Row._fields)
FACE = f"IN ({', '.join(map(str, FACES))})"
SOUND = (
    " AND ".join(f"typeof({name}) = 'text'" for name in TEXTS)
    + f" AND (blue {FACE} AND white {FACE} OR blue IS NULL AND white IS NULL)"
    + " AND time GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(time)"
    + " AND (week IS NULL OR date(week, '+0 days') BETWEEN '1' AND '9')"
    + " AND typeof(roll) = 'integer' AND typeof(withdrawn) = 'integer'"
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
    before_id: int = NO_ID,
    first_day: Day = Day.SUNDAY,
) -> Iterator[Row]:
    """The attempts with these statuses, a batch at a time. They begin beyond `after_id`, or `before_id`."""
    beyond, order, batch = ("<", "DESC", BATCH // 10) if newest_first else (">", "ASC", BATCH)
    condition = f"""
        id {beyond} :last AND status IN ({", ".join(f"'{status}'" for status in statuses)})
        AND (:game IS NULL OR mode = :game) AND (:since IS NULL OR strftime('%s', time) + 0 >= :since)
        ORDER BY id {order} LIMIT {batch}
    """
    values, last = (
        {"game": game, "since": since and since.timestamp()},
        before_id if newest_first else after_id,
    )
    with database.reading(path, first_day) as db:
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


def recent(
    path: Path, most: int, statuses: Collection[Status] = ROLLS, *, before_id: int = NO_ID
) -> list[Row]:
    """The latest attempts, newest first."""
    return list(islice(rows(path, statuses, newest_first=True, before_id=before_id), most))


def new_roll_id() -> int:
    """A random id to count on from. It is above any row's number, and small enough for JavaScript."""
    return 2**51 + secrets.randbits(51)


def roll_id(path: Path, number: int) -> int:
    """The id of the roll that `history` lists under this number. Any other number is taken as an id."""
    with database.reading(path) as db:
        found = db and db.execute("SELECT roll FROM attempts WHERE id = ?", [number]).fetchone()
    return int(found[0]) if found else number


def add_attempt(db: Connection, attempt: AddAttempt) -> None:
    source = attempt.source
    row = {
        "roll": attempt.id,
        "time": attempt.time.isoformat(timespec="seconds"),
        "mode": attempt.game,
        "origin": source.origin,
        "source": source.name.encode(errors="replace").decode(),
        "model": source.model,
        "recording": source.recording,
        **_columns_of(attempt.result),
    }
    row["replayed"] = bool(source.recording) and _was_replayed(db, attempt, row)
    names = f"({', '.join(row)}) VALUES (:{', :'.join(row)})"
    db.execute(f"INSERT INTO attempts {names} ON CONFLICT (roll) DO NOTHING", row)


def add_correction(db: Connection, correction: AddCorrection) -> None:
    """Give a row its roll's right dice. It keeps its time, and lists each reading that it had before."""
    for row in select(db, "roll = :roll", {"roll": correction.id}):
        before = json.loads(row.fields)
        typed = [{"value": value} for value in (row.blue, row.white) if value]
        fact = {
            "time": correction.time.isoformat(timespec="seconds"),
            "dice_before": before.get("dice", typed),
        }
        earlier = before["corrections"] if isinstance(before.get("corrections"), list) else []
        _update(db, row, _columns_of(_with_places(correction.result, before), corrections=[*earlier, fact]))
        if correction.scored:  # Any boxes that it went into before the last were undone.
            last_box = "id > :id AND mode = :mode AND status = 'turn_ended' ORDER BY id DESC LIMIT 1"
            for box in select(db, last_box, row._asdict()):
                _update(db, box, _columns_of(correction.scored))
        match json_note(db, "tally"):
            case [int(counted_to), *_] if counted_to >= row.id:  # The running count has the old values.
                set_note(db, "tally", "")


def _update(db: Connection, row: Row, columns: Mapping[str, object]) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in columns)
    db.execute(f"UPDATE attempts SET {changes} WHERE id = {row.id:d}", columns)


def _with_places(result: Result, before: JsonObject) -> Result:
    """A plan that is corrected later has only its values. Its dice still lay where they did."""
    with suppress(*JSON_DAMAGE):
        if not result.dice and (pair := result.pair()):
            dice = zip(before["dice"], pair, strict=True)
            return replace(result, dice=dice_from_json({**die, "value": value} for die, value in dice))
    return result


def _columns_of(result: Result, **more_fields: object) -> dict[str, object]:
    blue, white = result.pair() or (None, None)
    return {
        "status": result.status,
        "blue": blue,
        "white": white,
        "dice": in_words(result.dice or result.screen().dice * bool(result.pair())),
        "result": result.summary().encode(errors="replace").decode(),
        "fields": json.dumps({**result.to_json(), **more_fields}),
    }


def _was_replayed(db: Connection, attempt: AddAttempt, row: Mapping[str, object]) -> bool:
    """Whether an earlier replay of the same file gave these dice, in the same places."""
    earlier = """recording = :recording AND mode = :mode AND NOT replayed
        AND roll NOT BETWEEN :first AND :roll AND (dice = :dice OR instr(fields, '"corrections"'))"""
    for other in select(db, earlier, {**row, "first": attempt.source.first_id}):
        with suppress(*JSON_DAMAGE):
            is_same_kind = (other.status in ROLLS) == (attempt.result.status in ROLLS)
            same_dice = (
                change_between(dice_as_read(other.as_json()), attempt.result.outcome().dice) is Change.NONE
            )
            if is_same_kind and same_dice:
                return True
    return False


def dice_as_read(fields: JsonObject) -> tuple[Sighting, ...]:
    """A stored roll's dice as the reader gave them, before any correction."""
    corrections = fields.get("corrections")
    return dice_from_json(corrections[0]["dice_before"] if corrections else fields["dice"])
