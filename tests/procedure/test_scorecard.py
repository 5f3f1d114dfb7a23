import random
import statistics
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from procedure import solver
from procedure.dice import FACES
from procedure.scorecard import LOWER, UPPER, Box, Card, card_with, points
from procedure.solver import best_play, expected_score


def dice(text):
    return tuple(map(int, text))


@pytest.mark.parametrize(
    ("hand", "lower"),
    [
        ("22333", [13, 0, 25, 0, 0, 0, 13]),
        ("25555", [22, 22, 0, 0, 0, 0, 22]),
        ("12344", [0, 0, 0, 30, 0, 0, 14]),
        ("13456", [0, 0, 0, 30, 0, 0, 19]),
        ("12456", [0, 0, 0, 0, 0, 0, 18]),
        ("23456", [0, 0, 0, 30, 40, 0, 20]),
        ("44444", [20, 20, 0, 0, 0, 50, 20]),
    ],
)
def test_the_lower_boxes(hand, lower):
    assert [points(box, dice(hand)) for box in LOWER] == lower


@pytest.mark.parametrize(("yahtzee", "bonus"), [(50, 100), (0, 0)])
def test_a_joker_is_forced_and_earns_the_bonus_only_after_a_50(yahtzee, bonus):
    fours, filled = dice("44444"), {Box.YAHTZEE: yahtzee}
    assert Card(filled).fill(Box.FOURS, fours).total == yahtzee + 20 + bonus
    with pytest.raises(ValueError, match="Large straight is closed"):
        Card(filled).fill(Box.LARGE_STRAIGHT, fours)
    assert list(Card(filled | {Box.FOURS: 0}).options(fours).values()) == [20, 20, 25, 30, 40, 20]
    last = Card(dict.fromkeys([*LOWER, Box.FOURS], 0) | filled)
    assert last.options(fours) == {box: 0 for box in UPPER if box is not Box.FOURS}


def test_the_upper_bonus_comes_at_63():
    threes = {box: 3 * face for face, box in enumerate(UPPER, 1)}
    assert (Card(threes).total, Card(threes | {Box.ONES: 2}).total) == (98, 62)


@pytest.mark.parametrize(
    "entry", [(Box.FOURS, 10), (Box.FULL_HOUSE, 24), (Box.CHANCE, 0), (Box.THREE_OF_A_KIND, 31)]
)
def test_a_card_that_cannot_exist_names_the_box(entry):
    with pytest.raises(ValueError, match=f"{entry[0]} cannot hold {entry[1]}"):
        card_with(dict([entry]))


def test_an_empty_card_is_worth_the_published_value_and_the_table_is_small():
    assert round(expected_score(Card()), 4) == 254.5877
    assert solver.TABLE.stat().st_size <= 2_000_000


@pytest.mark.parametrize(
    ("hand", "left", "keep", "box", "expected"),
    [
        ("12345", 2, "12345", Box.LARGE_STRAIGHT, 261.5314),
        ("22333", 2, "333", None, 259.6460),
        ("22333", 1, "22333", Box.FULL_HOUSE, 253.9092),
        ("12446", 2, "44", None, 252.2439),
        ("12446", 0, "12446", Box.ONES, 239.6289),
    ],
)
def test_the_best_play_on_an_empty_card(hand, left, keep, box, expected):
    play = best_play(Card(), dice(hand), left)
    assert (play.keep, play.box, round(play.expected, 4)) == (dice(keep), box, expected)


def afresh(card):
    """The expected final score by plain recursion over the rules, one die at a time, with no table."""

    @cache
    def between_turns(filled):
        return turn(Card(dict(filled))) if len(filled) < len(Box) else Card(dict(filled)).total

    def turn(card):
        @cache
        def throwing(kept, left):
            if len(kept) < 5:
                return statistics.fmean(throwing(tuple(sorted((*kept, face))), left) for face in FACES)
            return choosing(kept, left)

        @cache
        def choosing(hand, left):
            cards = (card.fill(box, hand) for box in card.options(hand))
            stand = max(100 * c.extra_yahtzees + between_turns(frozenset(c.filled.items())) for c in cards)
            keeps = {keep for count in range(5 * bool(left)) for keep in combinations(hand, count)}
            return max([stand, *(throwing(keep, left - 1) for keep in keeps)])

        return throwing((), 2)

    return between_turns(frozenset(card.filled.items()))


@pytest.mark.slow
@pytest.mark.parametrize(
    "open_boxes",
    [[Box.CHANCE], [Box.SIXES, Box.LARGE_STRAIGHT], [Box.YAHTZEE, Box.FULL_HOUSE], [Box.ONES, Box.TWOS]],
    ids="+".join,
)
def test_late_positions_agree_with_the_table(open_boxes):
    usual = {box: 3 * face for face, box in enumerate(UPPER, 1)} | dict.fromkeys(LOWER, 0)
    card = Card({box: held for box, held in (usual | {Box.YAHTZEE: 50}).items() if box not in open_boxes})
    assert expected_score(card) == pytest.approx(afresh(card), abs=1e-4)


def play_out(rng):
    card = Card()
    while card.open_boxes:
        keep = ()
        for left in (2, 1, 0):
            play = best_play(card, hand := (*keep, *rng.choices(FACES, k=5 - len(keep))), left)
            if play.box:
                break
            keep = play.keep
        card = card.fill(play.box, hand)
    return card.total


@pytest.mark.slow
def test_seeded_games_have_the_mean_that_the_table_promises():
    rng = random.Random(1)
    scores = [play_out(rng) for _ in range(200)]
    assert abs(statistics.fmean(scores) - 254.5877) < 3 * statistics.stdev(scores) / len(scores) ** 0.5


hands = st.lists(st.sampled_from(FACES), min_size=5, max_size=5)


@given(st.lists(st.tuples(hands, st.integers(0, 12)), max_size=12), hands)
@pytest.mark.slow
def test_on_any_card_the_advice_is_legal_and_another_throw_never_hurts(turns, hand):
    card = Card()
    for thrown, choice in turns:
        card = card.fill((options := list(card.options(thrown)))[choice % len(options)], thrown)
    plays = [best_play(card_with(card.filled), hand, left) for left in (0, 1, 2)]
    assert plays[0].box in card.options(hand)
    assert all(all(play.keep.count(face) <= hand.count(face) for face in FACES) for play in plays)
    assert plays[0].expected - 1e-4 <= plays[1].expected <= plays[2].expected + 1e-4
