"""What the history says about the dice, for the command and the panel alike."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from firmware.core.day_rolls import DAYS_GAME
from firmware.core.game import Pair
from firmware.core.results import ROLLS, Status
from firmware.storage import history
from procedure.dice import Colour
from procedure.fairness import LEVEL, DieTest, Fairness, assess

REAL_ORIGINS = ("camera", "recording")


def fairness_report(path: Path, colours: Pair, since: datetime | None = None) -> dict[str, Any]:
    rolls, refusals, others = _tally(path, colours, since)
    fairness = assess(rolls)
    dice = dict(zip(colours, (fairness.blue, fairness.white), strict=True))
    flagged = [str(colour) for colour, test in dice.items() if test.flagged]
    return {
        "status": Status.OK,
        "rolls": fairness.rolls,
        "rolls_needed": fairness.rolls_needed,
        "level": LEVEL,
        "dice": [_die(colour, test) for colour, test in dice.items()],
        "days": {day.short: count for day, count in fairness.days.items()},
        "start_overs": fairness.start_overs,
        "refusals": refusals,
        "verdict": _verdict(fairness, flagged) + _left_out(others),
    }


def _tally(path: Path, colours: Pair, since: datetime | None) -> tuple[Counter[tuple[int, int]], int, int]:
    """The real throws of this pair of dice, its refusals, and how many throws were of another pair.

    A refusal does not say which pair was in play, so it goes with the next roll, or else the last.
    """
    rolls: Counter[tuple[int, int]] = Counter()
    refusals = other_rolls = 0
    pair_in_play = next(map(_colours_of, history.recent(path, 1, game=DAYS_GAME)), colours)
    for row in history.rows(path, [*ROLLS, Status.REFUSED], game=DAYS_GAME, since=since, newest_first=True):
        if row.origin not in REAL_ORIGINS:
            continue
        if row.blue is None or row.white is None:
            refusals += pair_in_play == colours
        elif (pair_in_play := _colours_of(row)) == colours:
            rolls[row.blue, row.white] += 1
        else:
            other_rolls += 1
    return rolls, refusals, other_rolls


def _colours_of(row: history.Row) -> tuple[Colour, ...]:
    return tuple(die.get("colour") for die in json.loads(row.fields).get("dice", ()))


def _left_out(others: int) -> str:
    return f" Rolls of other dice are left out ({others:,}); --dice chooses the pair." if others else ""


def _die(colour: str, test: DieTest) -> dict[str, object]:
    return {
        "colour": colour,
        "counts": list(test.counts),
        "chi_square": test.chi_square,
        "p_value": test.p_value,
        "flagged": test.flagged,
    }


def _verdict(fairness: Fairness, flagged: list[str]) -> str:
    if fairness.rolls_needed:
        return (
            f"Too few rolls to judge: {fairness.rolls} so far. The test needs {fairness.rolls_needed} more."
        )
    if flagged:
        which = "Both dice look" if len(flagged) == 2 else f"The {flagged[0]} die looks"
        return (
            f"{which} uneven. Allowing for two dice tested, only 1 fair pair in {1 / LEVEL:.0f} "
            "would be flagged. To be surer, test again on new rolls alone."
        )
    return (
        f"No sign of bias in {fairness.rolls:,} rolls, allowing for two dice tested. "
        "That does not prove them fair: a slight bias takes thousands of rolls to show."
    )
