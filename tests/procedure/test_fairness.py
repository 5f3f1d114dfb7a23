import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from procedure.fairness import (
    CONFIDENCE,
    LEVEL,
    MISSED_ONE_IN,
    assess,
    examine_die,
    level_for_each,
    share_interval,
    share_that_could_be_missed,
)
from tests.samples import DAYS

FAIR, LOADED = [1 / 6] * 6, [0.15] * 5 + [0.25]


@given(st.lists(st.integers(0, 500), min_size=6, max_size=6).filter(lambda counts: sum(counts) >= 30))
def test_the_statistic_and_its_p_value_match_scipy(counts):
    ours, theirs = examine_die(counts), stats.chisquare(counts)
    assert ours.chi_square == pytest.approx(theirs.statistic)
    assert ours.p_value == pytest.approx(theirs.pvalue, rel=1e-8, abs=1e-250)


def simulated(blue, rolls, runs):
    tables = np.random.default_rng(rolls).multinomial(rolls, np.outer(blue, FAIR).ravel(), runs)
    return [assess(dict(zip(DAYS, table.tolist(), strict=True))) for table in tables]


@pytest.mark.parametrize("rolls", [30, 600])
@pytest.mark.slow
def test_fair_pairs_are_flagged_about_as_often_as_the_stated_level(rolls):
    flagged = [run.blue.flagged or run.white.flagged for run in simulated(FAIR, rolls, 4000)]
    assert np.mean(flagged) == pytest.approx(LEVEL, abs=0.012)


def test_a_die_that_shows_six_a_quarter_of_the_time_is_caught_within_600_rolls():
    assert np.mean([run.blue.flagged for run in simulated(LOADED, 600, 1000)]) >= 0.95


def test_one_of_each_roll_chooses_each_day_15_times():
    fairness = assess(dict.fromkeys(DAYS, 1))
    assert (set(fairness.days.values()), fairness.start_overs, fairness.blue.p_value) == ({15}, 1, 1)


def test_too_few_rolls_give_no_verdict():
    fairness = assess({(6, 6): 29})
    assert (fairness.rolls_needed, fairness.blue.flagged, fairness.blue.p_value) == (1, False, None)


@given(st.integers(1, 10_000).flatmap(lambda rolls: st.tuples(st.integers(0, rolls), st.just(rolls))))
def test_the_intervals_match_scipys(seen):
    theirs = stats.binomtest(*seen).proportion_ci(CONFIDENCE, method="wilson")
    assert share_interval(*seen) == pytest.approx(tuple(theirs), abs=1e-12)


@pytest.mark.parametrize("shares", [FAIR, LOADED], ids=["fair", "loaded"])
@pytest.mark.parametrize("rolls", [10, 30, 60, 600, 6000])
def test_about_95_intervals_in_100_hold_the_true_share(rolls, shares):
    runs = np.random.default_rng(rolls).multinomial(rolls, shares, 2000).tolist()
    low, high = np.array([examine_die(counts).intervals for counts in runs]).transpose(2, 0, 1)
    slack = 0.03 if rolls < 600 else 0.01  # Counts are whole numbers, so with few rolls it cannot be exact.
    assert np.mean((low <= shares) & (shares <= high)) == pytest.approx(CONFIDENCE, abs=slack)


@pytest.mark.parametrize("dice", [1, 2, 7])
@pytest.mark.parametrize("rolls", [30, 60, 600, 6000])
def test_the_bias_that_could_be_missed_is_missed_one_time_in_five(rolls, dice):
    share = share_that_could_be_missed(rolls, level := level_for_each(dice))
    runs = np.random.default_rng(rolls).multinomial(rolls, [(1 - share) / 5] * 5 + [share], 4000).tolist()
    missed = np.mean([not examine_die(counts, level).flagged for counts in runs])
    assert missed == pytest.approx(1 / MISSED_ONE_IN, abs=0.03)


def test_with_no_rolls_any_share_is_possible():
    test = examine_die([0] * 6)
    assert (test.intervals, test.could_miss) == ([(0, 1)] * 6, None)
