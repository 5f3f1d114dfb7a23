import random
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import pytest

from procedure.yahtzee import best_keep, by_throw, cases, chance, chance_keeping

HANDS = list(combinations_with_replacement(range(1, 7), 5))
TURN = Fraction(347897, 7558272)  # OEIS A096256.
CASES = """
5:1/1296 45:25/7776 35:125/23328 25:25/7776 15:5/69984 445:125/46656 345:625/69984 335:3125/839808
245:125/15552 235:125/17496 225:125/69984 145:125/419904 135:625/1259712 125:125/419904 115:25/3779136
"""


@pytest.mark.parametrize(
    ("hand", "one_left", "two_left"),
    [
        ((1, 2, 3, 4, 6), "1/1296", "221/17496"),
        ((1, 2, 4, 4, 6), "1/216", "113/3888"),
        ((3, 3, 3, 5, 5), "1/36", "121/1296"),
        ((2, 2, 2, 2, 5), "1/6", "11/36"),
        ((6, 6, 6, 6, 6), "1", "1"),
    ],
)
def test_chances_match_the_known_values(hand, one_left, two_left):
    assert [str(chance(hand, left)) for left in (0, 1, 2)] == [str(int(one_left == "1")), one_left, two_left]


def test_a_turn_splits_into_the_known_cases():
    assert [f"{''.join(map(str, groups))}:{odds}" for groups, odds in cases().items()] == CASES.split()
    assert list(map(str, by_throw())) == ["1/1296", "415/34992", "252425/7558272"]
    assert sum(by_throw()) == chance_keeping((), 3) == TURN


def keeps(hand):
    return {keep for size in range(6) for keep in combinations(hand, size)}


@cache
def searched(hand, rolls_left):
    """The best chance over every keep, with no idea of strategy."""
    if rolls_left == 0:
        return Fraction(len(set(hand)) == 1)
    return max(searched_keeping(keep, rolls_left) for keep in keeps(hand))


@cache
def searched_keeping(keep, rolls_left):
    throws = list(product(range(1, 7), repeat=5 - len(keep)))
    return sum(searched(tuple(sorted(keep + throw)), rolls_left - 1) for throw in throws) / len(throws)


@pytest.mark.parametrize("rolls_left", [1, 2])
def test_a_search_of_every_keep_of_all_252_hands_agrees(rolls_left):
    assert len(HANDS) == 252
    for hand in HANDS:
        assert (
            chance(hand, rolls_left)
            == searched(hand, rolls_left)
            == searched_keeping(best_keep(hand), rolls_left)
        )
        assert all(
            chance_keeping(keep, rolls_left) == searched_keeping(keep, rolls_left) for keep in keeps(hand)
        )


@pytest.mark.slow
def test_simulated_turns_agree():
    rng, turns, won = random.Random(1), 100_000, 0
    for _ in range(turns):
        keep = ()
        for _ in range(3):
            keep = best_keep([*keep, *rng.choices(range(1, 7), k=5 - len(keep))])
        won += len(keep) == 5
    assert won / turns == pytest.approx(float(TURN), abs=0.002)  # Three standard errors.


@pytest.mark.parametrize(
    ("hand", "kept", "keep"),
    [
        ((2, 2, 5, 5, 1), None, (5, 5)),
        ((2, 2, 5, 5, 1), 2, (2, 2)),
        ((2, 2, 5, 5, 5), 2, (5, 5, 5)),
        ((1, 2, 3, 4, 5), None, (5,)),
    ],
)
def test_a_tie_goes_to_the_face_already_kept_else_the_higher(hand, kept, keep):
    assert best_keep(hand, kept) == keep


@pytest.mark.parametrize(("hand", "left"), [((1, 2, 3, 4), 2), ((1, 2, 3, 4, 7), 2), ((1, 2, 3, 4, 5), -1)])
def test_an_impossible_position_is_an_error(hand, left):
    with pytest.raises(ValueError, match="not"):
        chance(hand, left)
