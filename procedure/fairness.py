"""Whether dice look fair, by a chi-square test of each, and how large a bias that test could miss."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from statistics import NormalDist

from procedure.days import Day, choose_days
from procedure.dice import FACES

# How often fair dice are flagged, however many are tested together.
LEVEL = 0.05
# The test's usual condition: five of each face expected.
LEAST_ROLLS = 30
# How often an interval holds the true share.
CONFIDENCE = 0.95
# The bias that "could be missed" is the one that goes unflagged once in this many tests.
MISSED_ONE_IN = 5
FAIR_SHARE = 1 / len(FACES)


@dataclass(frozen=True, kw_only=True)
class DieTest:
    counts: tuple[int, ...]
    level: float  # The die is flagged at a p-value under this.
    # These are None with too few rolls.
    chi_square: float | None
    p_value: float | None

    @property
    def flagged(self) -> bool:
        return self.p_value is not None and self.p_value < self.level

    @property
    def intervals(self) -> list[tuple[float, float]]:
        return [share_interval(count, sum(self.counts)) for count in self.counts]

    @property
    def could_miss(self) -> float | None:
        return None if self.p_value is None else share_that_could_be_missed(sum(self.counts), self.level)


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


def level_for_each(dice: int) -> float:
    """Each die that is tested is one more chance of a false alarm, so each gets a stricter level (Sidak's).

    >>> round(level_for_each(2), 4)
    0.0253
    """
    return 1 - math.pow(1 - LEVEL, 1 / max(1, dice))


def examine_die(counts: Sequence[int], level: float = LEVEL) -> DieTest:
    """The test of one die, from how often it showed each face."""
    if sum(counts) < LEAST_ROLLS:
        return DieTest(counts=tuple(counts), level=level, chi_square=None, p_value=None)
    expected = sum(counts) / len(FACES)
    statistic = sum((count - expected) ** 2 / expected for count in counts)
    return DieTest(counts=tuple(counts), level=level, chi_square=statistic, p_value=chance_of_more(statistic))


def share_interval(count: int, rolls: int) -> tuple[float, float]:
    """The low and the high end of a face's true share, by Wilson's method.

    >>> [round(end, 3) for end in share_interval(count=10, rolls=60)]
    [0.093, 0.28]
    """
    if not rolls:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = (count + z**2 / 2) / (rolls + z**2)
    reach = z * math.sqrt(count * (rolls - count) / rolls + z**2 / 4) / (rolls + z**2)
    return 0.0 if count == 0 else middle - reach, 1.0 if count == rolls else middle + reach


@lru_cache(maxsize=16)  # The panel asks again and again.
def share_that_could_be_missed(rolls: int, level: float) -> float:
    """The share of one favoured face that the test misses once in `MISSED_ONE_IN` times.

    >>> round(share_that_could_be_missed(rolls=600, level=0.05), 2)
    0.22
    """
    steps = 10_000

    def is_caught(step: int) -> bool:
        return _chance_of_missing(step / steps, rolls, level) <= 1 / MISSED_ONE_IN

    return bisect_left(range(steps), True, lo=math.ceil(steps * FAIR_SHARE), key=is_caught) / steps


def _chance_of_missing(share: float, rolls: int, level: float) -> float:
    """How often a die goes unflagged if one face has this share, and the others are alike.

    The statistic has two parts: that face against the rest, and the other five among themselves.
    The second is a chi-square with four degrees of freedom, scaled by how often they came up.
    """
    limit, expected = _flagged_above(level), rolls * FAIR_SHARE
    variance = expected * (1 - FAIR_SHARE)
    reach = math.sqrt(limit * variance)  # A count that is farther off is flagged by its own part.
    chance = 0.0
    for count in range(max(0, math.ceil(expected - reach)), math.floor(expected + reach) + 1):
        own_part = (count - expected) ** 2 / variance
        room = (limit - own_part) * (rolls - expected) / (rolls - count)
        others_fit = 1 - math.exp(-room / 2) * (1 + room / 2)
        chance += _chance_of_count(count, rolls, share) * others_fit
    return chance


@cache
def _flagged_above(level: float) -> float:
    """The statistic whose p-value is this level, to a hundredth."""
    return bisect_left(range(10_000), True, key=lambda it: chance_of_more(it / 100) < level) / 100


def _chance_of_count(count: int, rolls: int, share: float) -> float:
    """The binomial chance, through logarithms, since the number of ways can be too large for a float."""
    log_ways = math.lgamma(rolls + 1) - math.lgamma(count + 1) - math.lgamma(rolls - count + 1)
    return math.exp(log_ways + count * math.log(share) + (rolls - count) * math.log(1 - share))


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
        blue=examine_die([blues[face] for face in FACES], level_for_each(2)),
        white=examine_die([whites[face] for face in FACES], level_for_each(2)),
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
