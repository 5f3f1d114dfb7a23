"""Makes of dice that show numerals, letters or logos, on one face or on all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from procedure.dice import FACES
from vision.media.pixels import Array
from vision.scenes.marks import TYPEFACES, fitted, lettered, logo, underlined
from vision.scenes.polyhedra import POLYHEDRA
from vision.scenes.randomness import Rng, any_paint, mixed, paint, pick, spread
from vision.scenes.sprites import SIDE, Sprite, share
from vision.scenes.styles import Style

CHARACTERS = (*map(str, range(21)), *"ABCDEFGHJKLMNPQRSTUWXYZ?+")


@dataclass(frozen=True, eq=False)
class Glyphs:
    """Marks from font files and clip art. Without them, dice get OpenCV's typefaces and made-up logos."""

    typefaces: Sequence[Array] = field(default_factory=list)  # Each has a mark for each of CHARACTERS.
    symbols: Sequence[Array] = field(default_factory=list)


NO_GLYPHS = Glyphs()


def with_numerals(rng: Rng, style: Style, glyphs: Glyphs = NO_GLYPHS) -> Style:
    return _marked(style, _characters(rng, glyphs, FACES, rng.uniform(0.4, 0.74)))


def with_letters(rng: Rng, style: Style, glyphs: Glyphs = NO_GLYPHS) -> Style:
    """Letters and larger numbers, as on word dice, poker dice and doubling cubes."""
    chosen = rng.integers(len(CHARACTERS), size=6).tolist()
    return _marked(style, _characters(rng, glyphs, chosen, rng.uniform(0.42, 0.76)))


def with_symbols(rng: Rng, style: Style, glyphs: Glyphs = NO_GLYPHS) -> Style:
    if rng.random() < 0.25 and style.body.mean() > 0.3:
        inks = (paint(rng.uniform(0, 360), rng.uniform(0.5, 1), rng.uniform(0.2, 0.75)) for _ in FACES)
        style = replace(style, inks=tuple(inks))
    return _marked(style, [_symbol(rng, glyphs) for _ in FACES])


def with_a_logo(rng: Rng, style: Style, glyphs: Glyphs = NO_GLYPHS) -> Style:
    """Pips, but for a logo in place of the one or the six."""
    value = int(rng.choice([1, 6]))
    return replace(style, marks=tuple(_symbol(rng, glyphs) if face == value else None for face in FACES))


def polyhedral(rng: Rng, style: Style, glyphs: Glyphs = NO_GLYPHS) -> Style:
    count = pick(rng, {4: 3, 8: 2, 10: 2, 12: 2, 20: 3})
    marks = _characters(rng, glyphs, (rng.permutation(count) + 1).tolist(), rng.uniform(0.55, 0.85))
    if count == 4:
        marks = [_at_three_corners(marks, rng) for _ in marks]
    return replace(_marked(style, marks), polyhedron=POLYHEDRA[count], corner_reach=1.74, disc=None)


MAKES = {with_numerals: 32, with_letters: 8, with_symbols: 20, with_a_logo: 20, polyhedral: 26}


def printed_marks(rng: Rng, glyphs: Glyphs = NO_GLYPHS) -> Sprite:
    """The same marks on things that are no dice: a label, a clock's display, or printed on the table."""
    count, ink = int(rng.integers(1, 6)), np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    marks = _characters(rng, glyphs, rng.integers(len(CHARACTERS), size=count).tolist(), 0.95)
    row = np.hstack([_symbol(rng, glyphs)] if count == 1 else [mark[:, 8:-8] for mark in marks])
    width, height = (150, round(150 * row.shape[0] / row.shape[1])) if count > 1 else (70, 70)
    top, left = SIDE - height // 2, SIDE - width // 2
    ink[top : top + height, left : left + width] = cv2.resize(row, (width, height))
    backing, margin = np.zeros_like(ink), int(rng.integers(3, 16))
    backing[top - margin : top + height + margin, 4:-4] = 255
    ground = any_paint(rng)
    colour = paint(0, 0, 0.1 if ground.mean() > 0.15 else 0.9) if rng.random() < 0.7 else any_paint(rng)
    outline = backing if rng.random() < 0.6 else ink
    return mixed(ground, colour, share(ink)), outline, spread(rng, 1.3, 4)


def _marked(style: Style, marks: Sequence[Array]) -> Style:
    return replace(style, marks=tuple(marks), brand=None)


def _characters(rng: Rng, glyphs: Glyphs, indices: Sequence[int], across: float) -> list[Array]:
    """Marks of these CHARACTERS in one typeface, across this share of a face."""
    if len(glyphs.typefaces) and rng.random() < 0.9:
        marks = list(glyphs.typefaces[int(rng.integers(len(glyphs.typefaces)))][list(indices)])
        marks = [cv2.dilate(mark, np.ones((3, 3))) for mark in marks] if rng.random() < 0.3 else marks
    else:
        typeface, weight = int(rng.choice(TYPEFACES)), int(rng.integers(3, 9))
        marks = [lettered(CHARACTERS[index], typeface, weight) for index in indices]
    tell_six_from_nine, dot = rng.random(2) < (0.6, 0.5)
    return [
        fitted(underlined(mark, dot=dot) if tell_six_from_nine and index in (6, 9) else mark, across)
        for index, mark in zip(indices, marks, strict=True)
    ]


def _symbol(rng: Rng, glyphs: Glyphs) -> Array:
    outside = len(glyphs.symbols) and rng.random() < 0.75
    return fitted(
        glyphs.symbols[int(rng.integers(len(glyphs.symbols)))] if outside else logo(rng),
        rng.uniform(0.5, 0.84),
    )


def _at_three_corners(marks: Sequence[Array], rng: Rng) -> Array:
    """A face of a four-sided die, which has a small numeral towards each corner."""
    face, middle = np.zeros_like(marks[0]), len(marks[0]) / 2
    for corner, index in enumerate(rng.permutation(len(marks))[:3]):
        raised = np.roll(fitted(marks[index], 0.42), -round(middle * 0.55), 0)
        face |= cv2.warpAffine(raised, cv2.getRotationMatrix2D((middle, middle), 120 * corner, 1), face.shape)
    return face
