"""`bluesday yahtzee`"""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firmware.cli.output import Output
from firmware.core.game import Answer
from firmware.core.yahtzee_game import in_words, read_hand, yahtzee_answer
from firmware.devices.terminal import as_text
from firmware.errors import InputError
from procedure.days import Day
from procedure.dice import FACES
from procedure.yahtzee import DICE, chance, chance_keeping
from vision.results import Refusal

if TYPE_CHECKING:
    from vision.reader import Reader


def main(args: Namespace, output: Output) -> None:
    keep = None if args.keep is None else parse_values("" if args.keep.lower() == "none" else args.keep)
    if keep is not None and args.rolls_left == 0:
        raise InputError("With no throws left there is nothing to keep. Leave out --keep.")
    typed = " ".join(args.hand)
    if any(re.search(r"[^\W\d]|/", word) for word in args.hand) and not any(
        word.isdigit() for word in args.hand
    ):
        _from_photos([Path(word) for word in args.hand], args.rolls_left, keep, output)
    elif len(values := parse_values(typed)) == DICE:
        _say(yahtzee_answer(values, args.rolls_left), args.rolls_left, keep, output)
    else:
        raise InputError(f"A hand is five dice, and {typed!r} has {len(values)}. Type it as in 44216.")


def parse_values(text: str) -> list[int]:
    """The faces in "4 4 2", "4,4,2" or "442"."""
    words = re.findall(r"[^\s,;]+", text)
    values = list(words[0]) if len(words) == 1 and words[0].isdigit() else words
    for value in values:
        if value not in map(str, FACES):
            raise InputError(f"A die shows 1 to 6, not {value!r}.")
    return [int(value) for value in values]


def _from_photos(paths: list[Path], rolls_left: int, keep: list[int] | None, output: Output) -> None:
    from firmware.cli.batch import for_each  # These load OpenCV, which typed values do not need.
    from firmware.photos import open_photo

    def read(path: Path, reader: "Reader") -> None:
        outcome = open_photo(path).read(reader)
        answer = outcome if isinstance(outcome, Refusal) else read_hand(outcome, rolls_left)
        if isinstance(answer, Refusal):
            output.refuse(answer, path)
        else:
            _say(answer, rolls_left, keep, output, path)

    for_each(paths, output, read)


def _say(
    answer: Answer, rolls_left: int, keep: list[int] | None, output: Output, source: Path | None = None
) -> None:
    hand = [die.value for die in answer.screen.dice]
    best, fields = chance(hand, rolls_left), dict(answer.fields)
    screen = answer.screen
    if 0 < best < 1:
        screen = replace(screen, lines=(screen.lines[0], f"Chance of a Yahtzee: {in_words(best)}"))
    text = as_text(screen, Day.SUNDAY)
    if keep is not None:
        if Counter(keep) - Counter(hand):
            raise InputError(f"You cannot keep {_spaced(keep)} from {_spaced(hand)}.")
        own = chance_keeping(keep, rolls_left)
        fields |= {"your_keep": sorted(keep), "your_chance": str(own)}
        verdict = (
            "as good as the best"
            if own == best
            else f"the best is {float(best / own):.2f} times as likely"
            if own
            else "no chance"
        )
        text += f"\n  Keeping {_spaced(keep) or 'nothing'}: {in_words(own)} ({verdict})"
    output.say(fields, text, source)


def _spaced(values: Sequence[int]) -> str:
    return " ".join(map(str, sorted(values)))
