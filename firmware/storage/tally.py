"""Counts of the real throws in the history, for the fairness test.

The history keeps a running count of all but its last rows, so a report need not read them all.
"""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from firmware.core.day_rolls import DAYS_GAME
from firmware.core.results import ROLLS, Status, dice_from_json
from firmware.storage import database, history

REAL_ORIGINS = ("camera", "recording")
# The last rolls may yet be corrected, so the running count stays this many rows behind.
ROWS_BEHIND = 100
Key = tuple[str | int, ...]


@dataclass
class Tally:
    """Keys for the days are ("pair", colour, colour, blue, white) and ("refused", colour, colour).

    For the dice game they are ("face", colour, value) and ("total", number of dice, total).
    """

    last_id: int = 0
    counts: Counter[Key] = field(default_factory=Counter)
    # A refusal does not say which pair was in play, so it goes with the next roll, or else the last.
    last_pair: tuple[str, ...] = ()
    refusals_since: int = 0

    def add(self, row: history.Row) -> None:
        self.last_id = row.id
        if row.origin in REAL_ORIGINS and (row.mode, row.status) == ("dice", Status.OK):
            with suppress(KeyError, TypeError, ValueError):
                dice = dice_from_json(json.loads(row.fields)["dice"])
                self.counts.update(("face", str(die.colour), die.value) for die in dice)
                self.counts["total", len(dice), sum(die.value for die in dice)] += 1
        if row.origin not in REAL_ORIGINS or row.mode != DAYS_GAME:
            return
        if row.blue is None or row.white is None:
            self.refusals_since += 1
            return
        with suppress(KeyError, TypeError):  # Its JSON is damaged.
            self.last_pair = tuple(str(die["colour"]) for die in json.loads(row.fields)["dice"])
            self.counts["pair", *self.last_pair, row.blue, row.white] += 1
            self.counts["refused", *self.last_pair] += self.refusals_since
            self.refusals_since = 0

    def under(self, *prefix: str | int) -> dict[Key, int]:
        """The counts whose keys begin so, by the rest of their keys."""
        return {key[len(prefix) :]: n for key, n in self.counts.items() if key[: len(prefix)] == prefix}


def tally(path: Path, since: datetime | None = None, up_to_id: int | None = None) -> Tally:
    counted = Tally() if since else _running_count(path)
    for row in history.rows(path, [*ROLLS, Status.REFUSED], since=since, after_id=counted.last_id):
        if up_to_id is not None and row.id > up_to_id:
            break
        counted.add(row)
    return counted


def update_running_count(rolls: history.History) -> None:
    latest = history.recent(rolls.path, 1, list(Status))
    if latest and latest[0].id - _running_count(rolls.path).last_id > 2 * ROWS_BEHIND:
        counted = tally(rolls.path, up_to_id=latest[0].id - ROWS_BEHIND)
        saved = json.dumps(
            [counted.last_id, list(counted.counts.items()), counted.last_pair, counted.refusals_since]
        )
        rolls.write(lambda db: history.set_note(db, "tally", saved))


def _running_count(path: Path) -> Tally:
    with database.reading(path) as db, suppress(ValueError, TypeError):
        last_id, counts, pair, refusals = history.json_note(db, "tally") if db else []
        return Tally(
            int(last_id), Counter({tuple(key): int(n) for key, n in counts}), tuple(pair), int(refusals)
        )
    return Tally()
