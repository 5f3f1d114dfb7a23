"""The owner's own two dice, as calibration saw them under the device's light."""

import math
from dataclasses import dataclass, replace

from procedure.dice import Colour
from vision.colour import TYPICAL, tell_apart
from vision.results import Outcome, Reading, Reason, Refusal, Sighting

Pair = tuple[Colour, Colour]


@dataclass(frozen=True, kw_only=True)
class Likeness:
    """How far two dice may be from the pair that was learnt. Contrasts are on a log scale."""

    # They may differ from each other as that pair did, give or take this share of that difference.
    # More forgives a shadow, but takes other dice for the pair.
    slack: float = 0.6
    # Two dice that differ less than this cannot be learnt as two colours.
    least_contrast: float = 0.4
    # Neither die may be this likely to be of its partner's colour, so two white dice never pass.
    most_odds_of_the_other: float = 0.5


LIKENESS = Likeness()


@dataclass(frozen=True, kw_only=True)
class KnownPair:
    colours: Pair  # The parts that they play.
    # The log of the first one's blue, green and red over the second's. Light that tints both cancels out.
    contrast: tuple[float, ...]
    seen_as: Pair | None = None  # What the classifier called them.

    def is_for(self, colours: Pair) -> bool:
        return set(self.colours) == set(colours)


def learn(a: Sighting, b: Sighting, colours: Pair) -> tuple[KnownPair, Sighting] | Refusal:
    """The pair, and the die that will play the first colour. They need only look unlike each other."""
    if colours[0] is not colours[1] and _look_alike(a, b):
        advice = f"Use two that differ more, or set dice to {a.colour},{a.colour} for two alike."
        return Refusal(Reason.COLOURS, f"I cannot tell these two dice apart. {advice}", (a, b))
    told = tell_apart(a, b, colours)
    first, second = (
        max((a, b), (b, a), key=lambda dice: _fit(dice, colours)) if isinstance(told, Refusal) else told
    )
    seen_as = first.colour, second.colour
    return KnownPair(colours=colours, contrast=_contrast(first, second), seen_as=seen_as), first


def colours_for(a: Sighting, b: Sighting, usual: Pair) -> Pair:
    """What to call two dice that the owner has chosen. One with no name takes one of the usual ones.

    A die of a usual colour keeps its part. Otherwise the darker one plays blue.
    """
    first, second = sorted(
        (a, b), key=lambda die: (die.colour is usual[1], die.colour is not usual[0], sum(die.body))
    )
    names = [
        die.colour if die.colour in TYPICAL else part
        for die, part in zip((first, second), usual, strict=True)
    ]
    if _look_alike(a, b):
        return names[0], names[0]
    return (names[0], names[1]) if names[0] is not names[1] else usual


def apply_known_pair(outcome: Outcome, known: KnownPair) -> Outcome:
    """The outcome, with two dice that look like the known pair named for their parts.

    Dice that can be told apart without it are left as they are, so it only ever adds to what is read.
    """
    if not isinstance(outcome, Reading) or len(outcome.dice) != 2:
        return outcome
    a, b = outcome.dice
    if not isinstance(tell_apart(a, b, known.colours), Refusal):
        return outcome
    if (colour := known.colours[0]) is known.colours[1]:
        as_learnt = known.seen_as and {a.colour, b.colour} <= set(known.seen_as) and _look_alike(a, b)
        return Reading((_named(a, colour), _named(b, colour))) if as_learnt else outcome
    for order in (1, -1):
        first, second = outcome.dice[::order]
        off = math.dist(_contrast(first, second), known.contrast)
        if off < LIKENESS.slack * math.hypot(*known.contrast) and _could_be(first, second, known):
            return Reading((_named(first, known.colours[0]), _named(second, known.colours[1]))[::order])
    return outcome


def _look_alike(a: Sighting, b: Sighting) -> bool:
    contrast = _contrast(a, b)
    in_hue = math.hypot(*(level - sum(contrast) / 3 for level in contrast))
    return (in_hue if a.colour is b.colour else math.hypot(*contrast)) < LIKENESS.least_contrast


def _fit(dice: tuple[Sighting, Sighting], colours: Pair) -> float:
    """How well two dice suit these parts: by the classifier's names, and else by how they differ."""
    first, second = dice
    typical = [
        math.log(x / y) for x, y in zip(*(TYPICAL.get(colour, (1, 1, 1)) for colour in colours), strict=True)
    ]
    along = sum(ours * theirs for ours, theirs in zip(_contrast(first, second), typical, strict=True))
    return first.colour_odds[colours[0]] + second.colour_odds[colours[1]] + math.tanh(along) / 4


def _could_be(first: Sighting, second: Sighting, known: KnownPair) -> bool:
    ours, theirs = known.seen_as or known.colours
    return (
        ours is theirs
        or max(first.colour_odds[theirs], second.colour_odds[ours]) < LIKENESS.most_odds_of_the_other
    )


def _named(die: Sighting, colour: Colour) -> Sighting:
    """The die as a typical one of this colour, which is how `tell_apart` will then see it."""
    odds = {other: float(other is colour) for other in Colour}
    return replace(die, colour=colour, seen_as=die.colour, colour_odds=odds, body=TYPICAL[colour])


def _contrast(first: Sighting, second: Sighting) -> tuple[float, ...]:
    return tuple(round(math.log((x + 8) / (y + 8)), 3) for x, y in zip(first.body, second.body, strict=True))
