"""Scores a folder of labelled pictures by what the device would do with each."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest
from pathlib import Path

from firmware.config import WHOLE
from firmware.core.calibration import Calibration
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.core.games import GAMES
from firmware.core.games.days import DAYS_GAME
from firmware.storage.labels import Label, LabelledDie, load_labels
from firmware.storage.owners_reader import check_photo_dice
from vision.colour import TYPICAL
from vision.media.photos import Photo, open_photo
from vision.reader import Reader
from vision.results import Outcome, Reading, Reason, Refusal, Sighting, values_of

__all__ = ["Checked", "Verdict", "check", "load_labels", "score_folder"]

PLAUSIBLE = 0.2


class Verdict(StrEnum):
    WRONG = "wrong"
    REFUSED = "refused"
    RIGHT = "right"


@dataclass(frozen=True, kw_only=True)
class Checked:
    label: Label
    outcome: Outcome  # As the game checked it.
    verdict: Verdict
    why: str  # What differs from the label. Empty if nothing does.
    read_s: float


def score_folder(folder: str | os.PathLike[str], colours: Pair = BLUE_AND_WHITE) -> list[Checked]:
    reader = Reader()
    return [check(Path(folder), label, reader, colours) for label in load_labels(Path(folder))]


def check(folder: Path, label: Label, reader: Reader, colours: Pair = BLUE_AND_WHITE) -> Checked:
    """One picture, for a device whose pair of dice has these colours."""
    return check_photo(open_photo(folder / label.file), label, reader, colours, Calibration())


def check_photo(
    photo: Photo, label: Label, reader: Reader, colours: Pair, calibration: Calibration
) -> Checked:
    """Check one picture. The calibration counts only if the picture was recorded from its camera."""
    known = calibration if label.notes.get("source") == calibration.camera else Calibration()
    left, top, right, bottom = known.tray or WHOLE
    width, height = photo.frame.shape[1] / (right - left), photo.frame.shape[0] / (bottom - top)
    die_px, flat = (
        known.die_share and known.die_share * width,
        known.flat and known.flat.moved(width, -left * width, -top * height),
    )
    began_s = time.perf_counter()
    outcome = reader.read(photo.frame, die_px, flat=flat).moved(photo.scale)
    read_s = time.perf_counter() - began_s
    outcome, as_a_pair = _as_the_device_would(label, outcome, photo, colours)
    verdict, why = _judge(label, outcome, as_a_pair)
    return Checked(label=label, outcome=outcome, verdict=verdict, why=why, read_s=read_s)


def _as_the_device_would(label: Label, outcome: Outcome, photo: Photo, colours: Pair) -> tuple[Outcome, bool]:
    """The outcome after the game that suits the label has checked it, and whether that game named a pair."""
    if isinstance(outcome, Refusal):
        return outcome, False
    if label.refuse:  # It is right if no game would take these dice.
        suits = (kind for kind in GAMES.values() if kind.dice_count == len(outcome.dice))
        return check_photo_dice(next(suits, GAMES[DAYS_GAME])(colours=colours), outcome, photo), False
    labelled = [die.colour for die in label.dice if die.colour]
    if len(outcome.dice) != 2 or not labelled:
        return outcome, False
    pair = check_photo_dice(GAMES[DAYS_GAME](colours=colours), outcome, photo)
    if isinstance(pair, Reading) or set(labelled) == set(colours):
        return pair, True
    if len(labelled) == len(set(labelled) & set(TYPICAL)) == 2:  # Someone else's pair.
        return check_photo_dice(GAMES[DAYS_GAME](colours=(labelled[0], labelled[1])), outcome, photo), True
    return outcome, False


def _judge(label: Label, outcome: Outcome, as_a_pair: bool) -> tuple[Verdict, str]:
    if isinstance(outcome, Refusal):
        expected = label.refuse or (not label.dice and outcome.reason is Reason.NO_DICE)
        return (Verdict.RIGHT, "") if expected else (Verdict.REFUSED, outcome.message)
    if label.refuse:
        return Verdict.WRONG, "The device would answer."
    why = _wrong_values(label, outcome.dice) or _wrong_colours(label, outcome.dice, as_a_pair)
    return Verdict.WRONG if why else Verdict.RIGHT, why


def _wrong_values(label: Label, dice: Sequence[Sighting]) -> str:
    read, labelled = Counter(values_of(dice)), Counter(label.values)
    missing, extra = (" ".join(map(str, faces.elements())) for faces in (labelled - read, read - labelled))
    return " ".join(
        filter(None, [missing and f"Not found: {missing}.", extra and f"Not in the label: {extra}."])
    )


def _wrong_colours(label: Label, dice: Sequence[Sighting], as_a_pair: bool) -> str:
    """Only two dice are checked. Unless a game named their colours, any likely colour will do."""

    def fits(die: Sighting, labelled: LabelledDie) -> bool:
        likely = labelled.colour and not as_a_pair and die.colour_odds.get(labelled.colour, 0) > PLAUSIBLE
        return die.value == labelled.value and (labelled.colour in (None, die.colour) or bool(likely))

    if len(dice) != 2 or all(map(fits, dice, label.dice)) or all(map(fits, dice, reversed(label.dice))):
        return ""
    swapped = {die.colour for die in label.dice} == {die.colour for die in dice}
    return "The colours are swapped." if swapped else "The colours differ."


def faces_read(checked: Checked) -> list[tuple[int | None, int | None]]:
    """A labelled face and a read one for each die of an answer. None is a die that only the other has.

    Labels give no places, so equal faces pair off first, and then the rest in order.
    """
    if not isinstance(checked.outcome, Reading) or checked.label.refuse:
        return []
    read, labelled = Counter(values_of(checked.outcome.dice)), Counter(checked.label.values)
    same = [(face, face) for face in (read & labelled).elements()]
    return [*same, *zip_longest((labelled - read).elements(), (read - labelled).elements())]
