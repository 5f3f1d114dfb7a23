"""What the history says about the dice, for the command and the panel alike."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from firmware.core.game import Pair
from firmware.core.results import Status
from firmware.storage.tally import Tally, tally
from procedure.dice import FACES
from procedure.fairness import LEAST_ROLLS, LEVEL, DieTest, Fairness, assess, chances_of_totals, examine_die


def fairness_report(path: Path, colours: Pair, since: datetime | None = None) -> dict[str, Any]:
    counted = tally(path, since)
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
        "rolls": fairness.rolls,
        "rolls_needed": fairness.rolls_needed,
        "level": LEVEL,
        "dice": [_die(colour, test) for colour, test in dice.items()],
        "days": {day.short: count for day, count in fairness.days.items()},
        "start_overs": fairness.start_overs,
        "refusals": refusals,
        "verdict": _verdict(fairness, flagged) + _left_out(others),
    }


def any_dice_report(path: Path, since: datetime | None = None) -> dict[str, Any]:
    """The dice game's throws. Dice of one colour cannot be told apart, so they are tested as one."""
    counted = tally(path, since)
    faces, totals = counted.under("face"), counted.under("total")
    colours = sorted({str(colour) for colour, _ in faces})
    tests = {colour: examine_die([faces.get((colour, face), 0) for face in FACES]) for colour in colours}
    tested = {colour: test.p_value for colour, test in tests.items() if test.p_value is not None}
    level = 1 - (1 - LEVEL) ** (1 / max(1, len(tested)))  # Sidak's, for this many chances of a false alarm.
    flagged = [colour for colour, p_value in tested.items() if p_value < level]
    if flagged:
        verdict = f"The {' and '.join(flagged)} dice look uneven. To be surer, test again on new rolls alone."
    elif tested:
        verdict = "No sign of bias. Dice of one colour are pooled, so one bad die among many may not show."
    else:
        verdict = f"Too few rolls to judge. The test needs {LEAST_ROLLS} dice of one colour."
    return {
        "status": Status.OK,
        "rolls": sum(totals.values()),
        "level": LEVEL,
        "dice": [{**_die(colour, test), "flagged": colour in flagged} for colour, test in tests.items()],
        "totals": [_totals(count, counted) for count in sorted({int(count) for count, _ in totals})],
        "verdict": verdict,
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
