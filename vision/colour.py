"""Tells which of two dice is which colour."""

import math
from dataclasses import dataclass

from procedure.dice import Colour
from vision.results import Reason, Refusal, Sighting

# Typical blue, green and red levels. Only their ratios matter.
TYPICAL = {
    Colour.WHITE: (225, 230, 230),
    Colour.BLUE: (140, 70, 35),
    Colour.RED: (40, 35, 180),
    Colour.GREEN: (70, 130, 35),
    Colour.YELLOW: (50, 190, 220),
    Colour.BLACK: (30, 30, 30),
}
GREYSCALE = "This photo is greyscale, so I cannot tell the colours. Use a colour photo."


@dataclass(frozen=True, kw_only=True)
class _Contrast:
    """How unlike two dice must look. Gaps are on a log scale, in the direction that their colours differ."""

    # The classifier must give each die at least this chance of its colour. It is low because colours
    # have no sharp borders: an indigo die is often named purple.
    least_odds: float = 0.2
    least_gap: float = 0.45
    # A gap of this much in hue alone will do, as between a bright blue and an ivory.
    clear_hue_gap: float = 0.35
    # Below these odds the hue must also differ a little. Asking that of every pair would refuse
    # sixes most, since blur spreads their pips over the body's colour.
    sure_odds: float = 0.8
    least_hue_gap: float = 0.04


_CONTRAST = _Contrast()


def tell_apart(
    a: Sighting, b: Sighting, colours: tuple[Colour, Colour]
) -> tuple[Sighting, Sighting] | Refusal:
    """The two dice in the order of `colours`. Of two alike, the left one comes first.

    Light tints both dice alike, so comparing them exposes two white dice that look blue.
    """
    if (
        colours[0] is colours[1]
        and min(die.colour_odds[colours[0]] for die in (a, b)) >= _CONTRAST.least_odds
    ):
        return (a, b) if a.x <= b.x else (b, a)
    for first, second in ((a, b), (b, a)):
        odds = min(first.colour_odds[colours[0]], second.colour_odds[colours[1]])
        if odds >= _CONTRAST.least_odds and _differ_as(
            first, second, colours, sure=odds >= _CONTRAST.sure_odds
        ):
            return first, second
    wanted = pair_in_words(colours)
    if {a.colour, b.colour} == set(colours):
        message = f"I cannot tell {a.colour} from {b.colour} here. Use {wanted}, in whiter light."
    elif a.colour is b.colour:
        message = f"Both dice look {_named(a)}. Use {wanted}."
    else:
        message = f"One die looks {_named(a)} and one {_named(b)}. Use {wanted}."
    return Refusal(Reason.COLOURS, message, (a, b))


def pair_in_words(colours: tuple[Colour, Colour]) -> str:
    return f"two {colours[0]}" if colours[0] is colours[1] else f"one {colours[0]} and one {colours[1]}"


def _named(die: Sighting) -> str:
    return "another colour" if die.colour is Colour.OTHER else die.colour


def _differ_as(first: Sighting, second: Sighting, colours: tuple[Colour, Colour], *, sure: bool) -> bool:
    seen = _log_ratio(first.body, second.body)
    expected = _log_ratio(TYPICAL[colours[0]], TYPICAL[colours[1]])
    differ = _along(seen, expected) >= _CONTRAST.least_gap
    hue = [level - sum(expected) / 3 for level in expected]
    if math.hypot(*hue) < 0.1:  # Black and white.
        return differ
    hue_gap = _along(seen, hue)
    return hue_gap >= _CONTRAST.clear_hue_gap or (differ and (sure or hue_gap >= _CONTRAST.least_hue_gap))


def _log_ratio(a: tuple[float, ...], b: tuple[float, ...]) -> list[float]:
    return [math.log((x + 8) / (y + 8)) for x, y in zip(a, b, strict=True)]


def _along(vector: list[float], direction: list[float]) -> float:
    return sum(v * d for v, d in zip(vector, direction, strict=True)) / math.hypot(*direction)
