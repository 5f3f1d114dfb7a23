"""Compares the dice of two readings: which are the same, and how they have moved."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from statistics import fmean
from typing import TypeGuard

from vision.results import SAME_PLACE, Doubt, Outcome, Reason, Refusal, Sighting, Spot

Dice = Sequence[Sighting]
# A knock turns a tray a little as it shifts it. So much of the shift may differ from die to die.
UNEVEN_SHIFT = 0.15
# A colour near the border of two may get either name. Two dice are alike if their odds share this much.
SHARED_ODDS = 0.25


class Change(Enum):
    NONE = auto()
    BUMPED = auto()  # All moved by one shift.
    SLID = auto()  # Some moved, and some did not.
    SCATTERED = auto()  # All moved, each its own way.
    FEWER = auto()  # Some are missing, and the rest have not moved.
    FEWER_SLID = auto()  # Some are missing. Of the rest, some moved and some did not.
    FEWER_SCATTERED = auto()  # Some are missing, and the rest have all moved.
    OTHER_DICE = auto()


def change_between(before: Dice, now: Dice, touched: Dice = ()) -> Change:
    """`touched` are dice that have moved, wherever they lie now."""
    if unmatched(now, before):
        return Change.OTHER_DICE
    stayed = [_lies_among(before, die) and not is_at_one_of(touched, die) for die in now]
    if len(now) < len(before):
        return Change.FEWER if all(stayed) else Change.FEWER_SLID if any(stayed) else Change.FEWER_SCATTERED
    if all(stayed):
        return Change.NONE
    right, down = mean_shift(before, now)
    slack_px = UNEVEN_SHIFT * math.hypot(right, down)
    by_one_shift = all(_lies_among(before, die.moved(1, -right, -down), slack_px) for die in now)
    if by_one_shift and len(now) > 1 and not touched:  # One die alone always moves by one shift.
        return Change.BUMPED
    return Change.SLID if any(stayed) else Change.SCATTERED


def mean_shift(before: Dice, now: Dice) -> tuple[float, float]:
    """How far the dice have moved on the whole, right and down."""
    right = fmean(die.x for die in now) - fmean(die.x for die in before)
    return right, fmean(die.y for die in now) - fmean(die.y for die in before)


def unmatched(dice: Dice, others: Dice) -> list[Sighting]:
    """The dice that are left once each has been paired off with another of its value and colour."""
    unused, left_over = list(others), []
    for die in dice:
        if matches := [other for other in unused if _alike(die, other)]:
            unused.remove(min(matches, key=lambda other: other.colour is not die.colour))
        else:
            left_over.append(die)
    return left_over


def with_places_of(dice: Dice, seen: Dice) -> tuple[Sighting, ...]:
    """The dice, with those of them that have been seen again in their new places."""
    missing = list(dice)
    for die in sorted(seen, key=lambda die: not _lies_among(dice, die)):  # Those that stayed, first.
        if was := same_die_among(missing, die, may_slide=True):
            missing.remove(was)
    return *seen, *missing


def same_die_among(dice: Dice, die: Sighting, *, may_slide: bool) -> Sighting | None:
    """This die among the others, if it has not been thrown: alike, and in place unless it may slide."""
    same = (other for other in dice if _alike(die, other) and (may_slide or _lies_among([other], die)))
    return min(same, key=die.distance_to, default=None)


def spots_of(outcome: Outcome) -> tuple[Spot, ...]:
    return (*outcome.dice, *outcome.doubts) if isinstance(outcome, Refusal) else outcome.dice


def is_at_one_of(spots: Sequence[Spot], spot: Spot) -> bool:
    return any(spot.distance_to(other) < other.size / 2 for other in spots)


def leans(spot: Spot) -> TypeGuard[Doubt]:
    return isinstance(spot, Doubt) and spot.reason is Reason.LEANING


def _alike(a: Sighting, b: Sighting) -> bool:
    shared = sum(min(odds, b.colour_odds.get(colour, 0)) for colour, odds in a.colour_odds.items())
    return a.value == b.value and (a.colour is b.colour or shared > SHARED_ODDS)


def _lies_among(dice: Dice, die: Sighting, slack_px: float = 0) -> bool:
    reach_px = SAME_PLACE * die.size + min(slack_px, die.size / 2)
    return any(_alike(die, other) and die.distance_to(other) < reach_px for other in dice)
