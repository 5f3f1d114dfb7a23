"""Taught faces in black and white, for the OLED and the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from vision.stages.taught import TaughtFace

# The share of a picture, on each side, that lies beyond the face's marks.
MARGIN = 0.15
TEXT_PX, FACES_IN_A_ROW = 18, 4
HALF_BLOCKS = " \u2584\u2580\u2588"  # Neither half, the lower, the upper, and both.


def marks_of(face: "TaughtFace", side_px: int) -> Image.Image:
    """A picture of one bit in which a face's marks are lit, whether they are light or dark on the die."""
    edge = round(MARGIN * len(face.levels))
    middle = Image.fromarray(face.levels[edge:-edge, edge:-edge])
    levels = np.asarray(middle.resize((side_px, side_px), Image.Resampling.BOX))
    is_light = levels > np.percentile(levels, (2, 98)).mean()
    return Image.fromarray(is_light if is_light.mean() < 0.5 else ~is_light)


def faces_as_text(faces: "Sequence[TaughtFace]") -> str:
    """The faces side by side, each under its name."""
    columns = []
    for face in faces:
        marks = np.asarray(marks_of(face, TEXT_PX)).astype(int)
        rows = ("".join(HALF_BLOCKS[it] for it in row) for row in 2 * marks[::2] + marks[1::2])
        columns.append([f"{face.colour} {face.value or 'no die'}".center(TEXT_PX), *rows])
    groups = (columns[start : start + FACES_IN_A_ROW] for start in range(0, len(columns), FACES_IN_A_ROW))
    return "\n".join("  ".join(row).rstrip() for group in groups for row in zip(*group, strict=True))
