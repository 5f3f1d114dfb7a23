"""Counts throws, and reports on their fairness, for the command and the panel alike.

The history keeps a running count of all but its last rows, so a report need not read them all.
"""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from firmware.core.events import Origin
from firmware.core.game import Pair
from firmware.core.games.days import DAYS_GAME
from firmware.core.games.dice import DiceGame
from firmware.core.results import ROLLS, Status, dice_from_json
from firmware.storage import database, history
from procedure.days import Day
from procedure.dice import FACES, Colour
from procedure.fairness import (
    LEAST_ROLLS,
    LEVEL,
    MISSED_ONE_IN,
    DieTest,
    Fairness,
    assess,
    chances_of_totals,
    examine_die,
    level_for_each,
)
from vision.results import Sighting

REAL_ORIGINS = (Origin.CAMERA, Origin.RECORDING)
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
        if row.replayed:
            return
        if row.origin in REAL_ORIGINS and (row.mode, row.status) == ("dice", Status.OK):
            with suppress(KeyError, TypeError, ValueError):
                self.add_dice(dice_from_json(json.loads(row.fields)["dice"]))
        if row.origin not in REAL_ORIGINS or row.mode != DAYS_GAME:
            return
        if row.blue is None or row.white is None:
            self.refusals_since += 1
            return
        with suppress(KeyError, TypeError):  # Its JSON is damaged.
            self.add_pair([die["colour"] for die in json.loads(row.fields)["dice"]], row.blue, row.white)

    def add_dice(self, dice: Sequence[Sighting]) -> None:
        self.counts.update(("face", str(die.colour), die.value) for die in dice)
        self.counts["total", len(dice), sum(die.value for die in dice)] += 1

    def add_pair(self, colours: Sequence[str], blue: int, white: int) -> None:
        self.last_pair = tuple(map(str, colours))
        self.counts["pair", *self.last_pair, blue, white] += 1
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


def update_running_count(path: Path, first_day: Day) -> None:
    latest = history.recent(path, 1, list(Status))
    if latest and latest[0].id - _running_count(path).last_id > 2 * ROWS_BEHIND:
        counted = tally(path, up_to_id=latest[0].id - ROWS_BEHIND)
        saved = json.dumps(
            [counted.last_id, list(counted.counts.items()), counted.last_pair, counted.refusals_since]
        )
        database.write(path, first_day, lambda db: history.set_note(db, "tally", saved))


def _running_count(path: Path) -> Tally:
    with database.reading(path) as db, suppress(ValueError, TypeError):
        last_id, counts, pair, refusals = history.json_note(db, "tally") if db else []
        return Tally(
            int(last_id), Counter({tuple(key): int(n) for key, n in counts}), tuple(pair), int(refusals)
        )
    return Tally()


def fairness_report(path: Path, colours: Pair) -> dict[str, Any]:
    """The report on all of this pair's throws in the history."""
    return pair_report(tally(path), colours)


def pair_report(counted: Tally, colours: Pair) -> dict[str, Any]:
    rolls = Counter(
        {(int(blue), int(white)): n for (blue, white), n in counted.under("pair", *colours).items()}
    )
    refusals = counted.counts["refused", *colours] + counted.refusals_since * (
        counted.last_pair in ((), colours)
    )
    fairness, others = assess(rolls), sum(counted.under("pair").values()) - rolls.total()
    dice = dict(
        zip(
            ("left", "right") if colours[0] is colours[1] else colours,
            (fairness.blue, fairness.white),
            strict=True,
        )
    )
    flagged = [str(colour) for colour, test in dice.items() if test.flagged]
    return {
        "status": Status.OK,
        "mode": DAYS_GAME,
        "rolls": fairness.rolls,
        "rolls_needed": fairness.rolls_needed,
        "level": LEVEL,
        "dice": [_die(colour, test) for colour, test in dice.items()],
        "days": {day.short: count for day, count in fairness.days.items()},
        "start_overs": fairness.start_overs,
        "refusals": refusals,
        "verdict": _verdict(fairness, flagged) + _left_out(others),
    }


def any_dice_report(counted: Tally) -> dict[str, Any]:
    """Throws of any dice. Dice of one colour cannot be told apart, so they are tested as one."""
    faces, totals = counted.under("face"), counted.under("total")
    colours = sorted({str(colour) for colour, _ in faces})
    counts = {colour: [faces.get((colour, face), 0) for face in FACES] for colour in colours}
    level = level_for_each(sum(sum(seen) >= LEAST_ROLLS for seen in counts.values()))
    tests = {colour: examine_die(seen, level) for colour, seen in counts.items()}
    return {
        "status": Status.OK,
        "mode": DiceGame.name,
        "rolls": sum(totals.values()),
        "level": LEVEL,
        "dice": [_die(colour, test) for colour, test in tests.items()],
        "totals": [_totals(count, counted) for count in sorted({int(count) for count, _ in totals})],
        "verdict": _any_dice_verdict(tests),
    }


def _totals(dice: int, counted: Tally) -> dict[str, object]:
    seen, chances = counted.under("total", dice), chances_of_totals(dice)
    rolls = sum(seen.values())
    return {
        "dice": dice,
        "rolls": rolls,
        "counts": {total: seen.get((total,), 0) for total in chances},
        "expected": {total: round(float(rolls * chance), 2) for total, chance in chances.items()},
    }


def _left_out(others: int) -> str:
    return f" Rolls of other dice are left out ({others:,})." if others else ""


def _die(colour: str, test: DieTest) -> dict[str, object]:
    return {
        "colour": colour,
        "counts": list(test.counts),
        "intervals": [[round(end, 5) for end in ends] for ends in test.intervals],
        "could_miss": test.could_miss,
        "chi_square": test.chi_square,
        "p_value": test.p_value,
        "flagged": test.flagged,
    }


def _verdict(fairness: Fairness, flagged: list[str]) -> str:
    if fairness.rolls_needed:
        return (
            f"Too few rolls to judge: {fairness.rolls} so far. The test needs {fairness.rolls_needed} more, "
            "and until then any bias could be missed."
        )
    limit = _could_miss(fairness.blue, "a die")
    if flagged:
        which = "Both dice look" if len(flagged) == 2 else f"The {flagged[0]} die looks"
        return (
            f"{which} uneven. Allowing for two dice tested, only 1 fair pair in {1 / LEVEL:.0f} "
            f"would be flagged. To be surer, test again on new rolls alone. {limit}"
        )
    return (
        f"No sign of bias in {fairness.rolls:,} rolls, allowing for two dice tested. "
        f"That does not prove them fair. {limit}"
    )


def colour_in_words(colour: str) -> str:
    return "other-coloured" if colour == Colour.OTHER else colour


def _any_dice_verdict(tests: dict[str, DieTest]) -> str:
    tested = {colour_in_words(colour): test for colour, test in tests.items() if test.p_value is not None}
    if not tested:
        return (
            f"Too few rolls to judge. The test needs {LEAST_ROLLS} dice of one colour, "
            "and until then any bias could be missed."
        )
    if flagged := [colour for colour, test in tested.items() if test.flagged]:
        finding = f"The {' and '.join(flagged)} dice look uneven. To be surer, test again on new rolls alone."
    else:
        finding = "No sign of bias. Dice of one colour are pooled, so one bad die among many may not show."
    limits = (_could_miss(test, f"the {colour} dice") for colour, test in tested.items())
    return " ".join([finding, *limits])


def _could_miss(test: DieTest, die: str) -> str:
    return (
        f"In {sum(test.counts):,} throws of {die}, a face that comes up {test.could_miss:.1%} of the time, "
        f"in place of 16.7%, would be missed about 1 time in {MISSED_ONE_IN}, "
        "and a smaller bias more often."
    )
