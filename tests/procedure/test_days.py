from itertools import combinations

import pytest

from procedure.days import Case, Day, choose_days, explain
from tests.samples import DAYS

CHOSEN = {roll: choose_days(*roll) for roll in DAYS if roll != (1, 6)}


@pytest.mark.parametrize("roll", DAYS)
def test_each_roll_gives_the_published_days(roll):
    choice = choose_days(*roll)
    assert ([day.short for day in choice.days] if choice else []) == DAYS[roll]


def test_each_of_the_35_sets_comes_exactly_once():
    assert sorted(choice.days for choice in CHOSEN.values()) == list(combinations(Day, 3))


def test_the_cases_take_15_10_and_10_rolls():
    assert [[choice.case for choice in CHOSEN.values()].count(case) for case in Case] == [15, 10, 10]


def test_a_result_remembers_its_steps():
    choice = choose_days(5, 4)
    assert (choice.case, choice.turned_over) == (Case.SATURDAY, True)
    assert (choice.bluesday, choice.sum_day) == (Day.TUESDAY, Day.FRIDAY)


@pytest.mark.parametrize("roll", CHOSEN)
def test_the_explanation_names_the_chosen_days_and_no_others(roll):
    text = " ".join(explain(*roll))
    assert [day.short for day in Day if day.full in text] == DAYS[roll]
    assert ("bottom faces" in text) == (sum(roll) > 6)


@pytest.mark.parametrize("roll", [(0, 1), (1, 7), (True, 2), (2.5, 1)])
def test_a_value_that_no_die_shows_is_an_error(roll):
    with pytest.raises(ValueError, match="1 to 6"):
        choose_days(*roll)
