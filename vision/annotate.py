"""Draws what the reader saw."""

import textwrap

import cv2
import numpy as np

from vision.pixels import Frame, scaled
from vision.results import Outcome, Refusal, Spot

SURE, UNSURE, INK = (90, 220, 60), (40, 150, 255), (20, 20, 20)
LONGER_SIDE_PX = 960


def annotate(frame: Frame, outcome: Outcome) -> Frame:
    """The frame with each die boxed and named, above the verdict."""
    scale = LONGER_SIDE_PX / max(frame.shape[:2])
    picture, outcome = scaled(frame, scale), outcome.moved(scale)
    for die in outcome.dice:
        _box(picture, die, f"{die.colour} {die.value}", SURE)
    verdict = "Read: " + " ".join(str(die.value) for die in outcome.dice)
    if isinstance(outcome, Refusal):
        verdict = f"Refused: {outcome.message}"
        for spot in outcome.doubts:
            _box(picture, spot, "?", UNSURE)
    lines = textwrap.wrap(verdict, max(8, picture.shape[1] // 12))
    caption = np.full((14 + 26 * len(lines), picture.shape[1], 3), INK, np.uint8)
    for row, line in enumerate(lines):
        cv2.putText(caption, line, (10, 26 + 26 * row), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
    return np.vstack([picture, caption])


def _box(picture: Frame, spot: Spot, label: str, colour: tuple[int, int, int]) -> None:
    left, top, right, bottom = (
        round(at + side * spot.size * 0.75) for side in (-1, 1) for at in (spot.x, spot.y)
    )
    cv2.rectangle(picture, (left, top), (right, bottom), colour, 2)
    width = cv2.getTextSize(label, 0, 0.5, 1)[0][0]
    left, top = max(0, left - 1), max(18, top)
    cv2.rectangle(picture, (left, top - 18), (left + width + 6, top), colour, -1)
    cv2.putText(picture, label, (left + 3, top - 5), 0, 0.5, INK, 1, cv2.LINE_AA)
