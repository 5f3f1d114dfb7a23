"""The owner's own two dice, as calibration saw them under the device's light."""

import math
from dataclasses import dataclass, replace

from procedure.dice import Colour
from vision.colour import tell_apart
from vision.results import Outcome, Reading, Reason, Refusal, Sighting


@dataclass(frozen=True, kw_only=True)
class Likeness:
    """How far two dice may be from the pair that was learnt."""

    # They may differ from each other as that pair did, give or take this share of that difference.
    # More forgives a shadow, but takes other dice for the pair.
    slack: float = 0.45
    # Neither die may be this likely to be of its partner's colour, so two white dice never pass.
    most_odds_of_the_other: float = 0.5


LIKENESS = Likeness()


@dataclass(frozen=True, kw_only=True)
class KnownPair:
    colours: tuple[Colour, Colour]  # The parts that they play.
    # The log of the first one's blue, green and red over the second's. Light that tints both cancels out.
    contrast: tuple[float, ...]


def learn(a: Sighting, b: Sighting, colours: tuple[Colour, Colour]) -> tuple[KnownPair, Sighting] | Refusal:
    """The pair, and the die that will play the first colour."""
    for first, second in ((a, b), (b, a)):
        named = _named(first, colours[0]), _named(second, colours[1])
        if _could_play(first, second, colours) and not isinstance(tell_apart(*named, colours), Refusal):
            return KnownPair(colours=colours, contrast=_contrast(first, second)), first
    message = (
        f"I cannot tell these two dice apart as {colours[0]} and {colours[1]}. Use two that differ more."
    )
    return Refusal(Reason.COLOURS, message, (a, b))


def recognised(outcome: Outcome, known: KnownPair | None) -> Outcome:
    """The outcome, with two dice that look like the known pair named for their parts."""
    if known is None or not isinstance(outcome, Reading) or len(outcome.dice) != 2:
        return outcome
    for order in (1, -1):
        first, second = outcome.dice[::order]
        off = math.dist(_contrast(first, second), known.contrast)
        if off < LIKENESS.slack * math.hypot(*known.contrast) and _could_play(first, second, known.colours):
            return Reading((_named(first, known.colours[0]), _named(second, known.colours[1]))[::order])
    return outcome


def _could_play(first: Sighting, second: Sighting, colours: tuple[Colour, Colour]) -> bool:
    return (
        max(first.colour_odds[colours[1]], second.colour_odds[colours[0]]) < LIKENESS.most_odds_of_the_other
    )


def _named(die: Sighting, colour: Colour) -> Sighting:
    return replace(die, colour=colour, colour_odds={other: float(other is colour) for other in Colour})


def _contrast(first: Sighting, second: Sighting) -> tuple[float, ...]:
    return tuple(round(math.log((x + 8) / (y + 8)), 3) for x, y in zip(first.body, second.body, strict=True))
