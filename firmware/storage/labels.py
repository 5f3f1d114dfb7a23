"""The labels of a folder of fixtures, which people type as often as `record` writes them."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from firmware.errors import InputError, cause
from firmware.storage.files import copy_number, read_text, save, unused_path
from procedure.dice import FACES, Colour

log = logging.getLogger(__name__)

LABELS = "labels.jsonl"
EXAMPLE = '{"file": "a.jpg", "dice": [{"value": 3, "colour": "blue"}]}'
YES_OR_NO = dict.fromkeys(["true", "yes", "1"], True) | dict.fromkeys(["false", "no", "0", "", "none"], False)
TYPED_DIE = r"(?:([^\W\d_]+)[\s:=]*)?([0-9])[\s,;]*"


class LabelledDie(NamedTuple):
    value: int
    colour: Colour | None = None

    def __str__(self) -> str:
        return f"{self.colour or ''} {self.value}".strip()


@dataclass(frozen=True, kw_only=True)
class Label:
    file: str
    dice: tuple[LabelledDie, ...] = ()
    refuse: bool = False  # The picture has no right reading.
    notes: Mapping[str, Any] = field(default_factory=dict, compare=False)  # The line's other fields.

    def __str__(self) -> str:
        return "a refusal" if self.refuse else ", ".join(map(str, self.dice)) or "no dice"

    @property
    def values(self) -> list[int]:
        return sorted(die.value for die in self.dice)

    def truth(self) -> dict[str, Any]:
        dice = [{"value": value, **({"colour": colour} if colour else {})} for value, colour in self.dice]
        return {"dice": dice, **({"refuse": True} if self.refuse else {})}


def load_labels(folder: Path) -> list[Label]:
    path, labels = folder / LABELS, []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                labels.append(_label(json.loads(line.strip().removesuffix(",")), f"{path}, line {number}"))
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                why = f"{error} is missing" if isinstance(error, KeyError) else cause(error)
                raise InputError(f"{path}, line {number}: {why}. A label looks like {EXAMPLE}") from error
    return labels


def _fields(typed: object) -> dict[str, Any]:
    if not isinstance(typed, dict):
        raise TypeError("each line must be one object in braces")
    return {key.strip().lower().replace("color", "colour"): value for key, value in typed.items()}


def _label(typed: object, where: str) -> Label:
    notes = _fields(typed)
    file, refuse = notes.pop("file"), notes.pop("refuse", False)
    if not isinstance(file, str):
        raise TypeError("file must be text")
    if (refuse := YES_OR_NO.get(str(refuse).strip().lower())) is None:
        raise ValueError("refuse must be true or false")
    dice = notes.pop("dice", []) if refuse else notes.pop("dice")
    pairs = typed_dice(dice) if isinstance(dice, str) else [pair for die in dice for pair in _die(die)]
    return Label(
        file=file,
        dice=tuple(LabelledDie(_face(value), _colour(colour, where)) for value, colour in pairs),
        refuse=refuse,
        notes=notes,
    )


def _die(typed: object) -> list[tuple[Any, Any]]:
    if isinstance(typed, dict):
        return [(_fields(typed)["value"], _fields(typed).get("colour"))]
    return typed_dice(typed) if isinstance(typed, str) else [(typed, None)]


def typed_dice(text: str) -> list[tuple[Any, Any]]:
    """The value and the colour's name of each die in "blue 3, white 5", "3 5" or "35"."""
    text = re.sub(r"(?i)\band\b", " ", text).strip()
    if re.fullmatch(r"[0-9].*[^\W\d_]", text):  # "3 blue, 5 white"
        text = re.sub(r"([0-9])\s*([^\W\d_]+)", r"\2 \1", text)
    if not re.fullmatch(f"(?:{TYPED_DIE})*", text):
        raise ValueError(f"{text!r} is not a list of dice, such as blue 3, white 5")
    return [(value, colour) for colour, value in re.findall(TYPED_DIE, text)]


def _face(typed: object) -> int:
    if (word := str(typed).strip().removesuffix(".0")) not in map(str, FACES):
        raise ValueError(f"a die shows 1 to 6, not {typed!r}")
    return int(word)


def _colour(typed: object, where: str | None) -> Colour | None:
    """In a file, an unknown colour only earns a warning, since such files have always opened."""
    if not isinstance(typed, str | None):
        raise TypeError("colour must be text")
    if (name := (typed or "").strip().lower()) in list(Colour) or not name:
        return Colour(name) if name else None
    complaint = f"{typed!r} is not one of the colours ({', '.join(Colour)})"
    if where is None:
        raise ValueError(complaint)
    log.warning("%s: %s, so it counts as other.", where, complaint)
    return Colour.OTHER


def typed_label(text: str) -> Label:
    """A label, still without its file, from what someone typed at a prompt."""
    if text.strip().lower() in ("none", "refuse"):
        return Label(file="", refuse=text.strip().lower() == "refuse")
    if not text.strip():
        raise ValueError("that was empty")
    dice = (LabelledDie(_face(value), _colour(colour, None)) for value, colour in typed_dice(text))
    return Label(file="", dice=tuple(dice))


def add_label(folder: Path, label: Label) -> None:
    path = folder / LABELS
    before = read_text(path).rstrip("\n") if path.exists() else ""
    line = json.dumps({"file": label.file, **label.truth(), **label.notes})
    save(path, f"{before}\n{line}\n".lstrip("\n").encode())


def unused_name(folder: Path, like: Path | None = None) -> str:
    """A name that no file or label has: that of `like` if it can be, or else a numbered one."""
    labels = read_text(folder / LABELS) if (folder / LABELS).exists() else ""
    numbered = partial(copy_number, folder / like.name) if like else lambda n: folder / f"frame-{n:04}.jpg"
    return unused_path(numbered, taken=labels).name
