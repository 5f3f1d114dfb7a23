"""`bluesday yahtzee` and `bluesday odds`"""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from firmware.cli.console import Console
from firmware.core.games.scorecard import advise
from firmware.core.games.yahtzee import Hand, YahtzeeGame, in_words, one_in, percent
from firmware.core.results import Result
from firmware.devices.terminal import as_text
from firmware.errors import InputError
from procedure.days import Day
from procedure.dice import FACES
from procedure.scorecard import Box, Card, card_with
from procedure.yahtzee import DICE, by_throw, cases, chance_keeping, next_groups

EXPLANATION = (
    "Each factor is one throw: the ways that the dice thrown can give that largest group, over all the ways\n"
    "that they can fall. The group is kept for the next throw."
)


def yahtzee(args: Namespace, console: Console) -> None:
    keep = None if args.keep is None else parse_values("" if args.keep.lower() == "none" else args.keep)
    if keep is not None and args.rolls_left == 0:
        raise InputError("With no throws left there is nothing to keep. Leave out --keep.")
    if args.filled is not None and args.aim != "score":
        raise InputError("--filled goes with --for score.")
    card = parse_card(args.filled or "")

    def say(thrown: Result, source: Path | None = None) -> None:
        assert isinstance(thrown, Hand)
        hand = replace(thrown, rolls_left=args.rolls_left)
        if keep and Counter(keep) - Counter(hand.values):
            raise InputError(f"You cannot keep {_spaced(keep)} from {_spaced(hand.values)}.")
        if args.aim == "score":
            _for_score(hand, card, keep, console, source)
        else:
            _for_a_yahtzee(hand, keep, console, source)

    typed = " ".join(args.hand)
    if any(re.search(r"[^\W\d]|/", word) for word in args.hand) and not any(
        word.isdigit() for word in args.hand
    ):
        from firmware.cli.photos import play_photos  # It loads OpenCV, which typed values do not need.

        play_photos([Path(word) for word in args.hand], YahtzeeGame(), console, say)
    elif len(values := parse_values(typed)) == DICE:
        say(Hand(values=tuple(sorted(values)), rolls_left=args.rolls_left))
    else:
        raise InputError(f"A hand is five dice, and {typed!r} has {len(values)}. Type it as in 44216.")


def parse_card(text: str) -> Card:
    """The card in "ones=3, Full house=25"."""
    filled: dict[Box, int] = {}
    for entry in filter(str.strip, re.split(r"[,;]", text)):
        if not (parts := re.fullmatch(r"\s*(.+?)\s*[=:]\s*([0-9]{1,4})\s*", entry)):
            raise InputError(f"{entry.strip()!r} is not a box and its points, as in ones=3.")
        if (name := re.sub(r"[\s-]+", "_", parts[1].lower())) not in list(Box):
            raise InputError(f"There is no box called {parts[1]!r}. The boxes are {', '.join(Box)}.")
        if name in filled:
            raise InputError(f"{name} is given twice.")
        filled[Box(name)] = int(parts[2])
    if len(filled) == len(Box):
        raise InputError("Every box is filled, so the game is over.")
    try:
        return card_with(filled)
    except ValueError as why:
        raise InputError(f"There can be no such card: {why}.") from None


def parse_values(text: str) -> list[int]:
    """The faces in "4 4 2", "4,4,2" or "442"."""
    words = re.findall(r"[^\s,;]+", text)
    values = list(words[0]) if len(words) == 1 and words[0].isdigit() else words
    for value in values:
        if value not in map(str, FACES):
            raise InputError(f"A die shows 1 to 6, not {value!r}.")
    return [int(value) for value in values]


def _for_score(hand: Hand, card: Card, keep: list[int] | None, console: Console, source: Path | None) -> None:
    from procedure.solver import keep_values

    result = replace(advise(card, hand.values, hand.rolls_left), dice=hand.dice)
    text, fields = as_text(result.screen(), Day.SUNDAY), {}
    if keep is not None:
        own = keep_values(card, hand.rolls_left)[tuple(sorted(keep))]
        own = result.fallback.expected if len(keep) == DICE else own
        fields = {"your_keep": sorted(keep), "your_expected": round(own, 4)}
        loss = max(0, result.play.expected - own)
        text += f"\n  Keeping {_spaced(keep) or 'nothing'}: {own:.1f}, which is {loss:.1f} less"
    console.answer(result, text, source, **fields)


def _for_a_yahtzee(
    result: Hand, keep: list[int] | None, console: Console, source: Path | None = None
) -> None:
    best, screen = result.chance, result.screen()
    fields: dict[str, object] = {}
    if 0 < best < 1:
        screen = replace(screen, lines=(screen.lines[0], f"Chance of a Yahtzee: {in_words(best)}"))
    text = as_text(screen, Day.SUNDAY)
    if keep is not None:
        own = chance_keeping(keep, result.rolls_left)
        fields |= {"your_keep": sorted(keep), "your_chance": str(own)}
        verdict = (
            "as good as the best"
            if own == best
            else f"the best is {float(best / own):.2f} times as likely"
            if own
            else "no chance"
        )
        text += f"\n  Keeping {_spaced(keep) or 'nothing'}: {in_words(own)} ({verdict})"
    console.answer(result, text, source, **fields)


def _spaced(values: Sequence[int]) -> str:
    return " ".join(map(str, sorted(values)))


def odds(args: Namespace, console: Console) -> None:
    ways, throws = cases(), by_throw()
    turn = sum(throws, Fraction())
    lines = [f"{'Largest group after each throw':32}{'Exact':>15}{'Percent':>10}"]
    for number, (name, subtotal) in enumerate(zip(("first", "second", "third"), throws, strict=True), 1):
        for way in (way for way in ways if len(way) == number):
            lines.append(_row("  " + ", ".join(map(str, way)), ways[way]))
            lines += [f"      = {' x '.join(_steps(way))}"] * args.explain
        lines += [_row(f"On the {name} throw", subtotal), ""]
    lines += [_row("In a turn", turn), "", f"With best play, {percent(turn)} of turns end in a Yahtzee."]
    lines += [EXPLANATION] * args.explain
    fields = {
        "turn": str(turn),
        "by_roll": [str(odds) for odds in throws],
        "cases": [
            {"groups": list(way), "chance": str(odds), **({"steps": _steps(way)} if args.explain else {})}
            for way, odds in ways.items()
        ],
    }
    console.say(fields, "\n".join(lines))


def _steps(way: Sequence[int]) -> list[str]:
    """The chance of each throw of a case: the ways that its dice can fall so, over all the ways."""
    kept = [0, *way[:-1]]
    ways = [6 ** (DICE - size) for size in kept]
    return [f"{next_groups(a)[b] * total}/{total}" for a, b, total in zip(kept, way, ways, strict=True)]


def _row(name: str, odds: Fraction) -> str:
    return f"{name:32}{odds!s:>15}{float(odds):>10.4%}   {one_in(odds)}"
