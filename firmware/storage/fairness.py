"""What the history says about the dice, for the command and the panel alike."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from firmware.core.game import Pair
from firmware.core.results import Status
from firmware.storage.tally import tally
from procedure.fairness import LEVEL, DieTest, Fairness, assess


def fairness_report(path: Path, colours: Pair, since: datetime | None = None) -> dict[str, Any]:
    counted = tally(path, since)
    rolls = Counter(
        {(int(blue), int(white)): n for (blue, white), n in counted.under("pair", *colours).items()}
    )
    refusals = counted.counts["refused", *colours] + counted.refusals_since * (
        counted.last_pair in ((), colours)
    )
    fairness, others = assess(rolls), sum(counted.under("pair").values()) - rolls.total()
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
