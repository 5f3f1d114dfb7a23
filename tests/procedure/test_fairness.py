import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from procedure.fairness import LEVEL, assess, examine_die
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
