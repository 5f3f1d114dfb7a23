"""Whether a pair of dice looks fair, by a chi-square test of each die."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from procedure.days import Day, choose_days
from procedure.dice import FACES

# How often a fair pair is flagged.
LEVEL = 0.05
# Two dice are two chances of a false alarm, so each is held to a stricter level (Sidak's).
LEVEL_EACH = 1 - math.sqrt(1 - LEVEL)
# The test's usual condition: five of each face expected.
LEAST_ROLLS = 30


@dataclass(frozen=True, kw_only=True)
class DieTest:
    counts: tuple[int, ...]
    # These are None with too few rolls.
    chi_square: float | None
    p_value: float | None

    @property
    def flagged(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL_EACH


@dataclass(frozen=True, kw_only=True)
class Fairness:
    rolls: int
    start_overs: int
    blue: DieTest
    white: DieTest
    days: Mapping[Day, int]

    @property
    def rolls_needed(self) -> int:
        return max(0, LEAST_ROLLS - self.rolls)


def chance_of_more(chi_square: float) -> float:
    """How often a fair die gives a larger statistic: the tail at five degrees of freedom."""
    x = chi_square
    return math.erfc(math.sqrt(x / 2)) + math.sqrt(2 * x / math.pi) * math.exp(-x / 2) * (1 + x / 3)


def examine_die(counts: Sequence[int]) -> DieTest:
    """The test of one die, from how often it showed each face."""
    if sum(counts) < LEAST_ROLLS:
        return DieTest(counts=tuple(counts), chi_square=None, p_value=None)
    expected = sum(counts) / len(FACES)
    statistic = sum((count - expected) ** 2 / expected for count in counts)
    return DieTest(counts=tuple(counts), chi_square=statistic, p_value=chance_of_more(statistic))


def assess(rolls: Mapping[tuple[int, int], int]) -> Fairness:
    """The fairness of a pair, from how often each blue and white came up together."""
    blues: Counter[int] = Counter()
    whites: Counter[int] = Counter()
    days, start_overs = dict.fromkeys(Day, 0), 0
    for (blue, white), count in rolls.items():
        blues[blue] += count
        whites[white] += count
        if choice := choose_days(blue, white):
            for day in choice.days:
                days[day] += count
        else:
            start_overs += count
    return Fairness(
        rolls=blues.total(),
        start_overs=start_overs,
        blue=examine_die([blues[face] for face in FACES]),
        white=examine_die([whites[face] for face in FACES]),
        days=days,
    )


def chances_of_totals(dice: int) -> dict[int, Fraction]:
    """The chance of each total of this many fair dice.

    >>> chances_of_totals(2)[7]
    Fraction(1, 6)
    """
    ways = {0: 1}
    for _ in range(dice):
        totals = range(min(ways) + min(FACES), max(ways) + max(FACES) + 1)
        ways = {total: sum(ways.get(total - face, 0) for face in FACES) for total in totals}
    return {total: Fraction(count, len(FACES) ** dice) for total, count in ways.items()}
