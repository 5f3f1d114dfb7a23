"""Draws what the reader saw."""

import textwrap
from collections.abc import Sequence
from itertools import chain, product

import cv2
import numpy as np

from vision.media.pixels import Frame, scaled
from vision.results import Outcome, Refusal, Spot
from vision.stages.pipeline import Analysis
from vision.stages.verdict import is_sure

Ink = tuple[int, int, int]
Box = tuple[int, int, int, int]  # Left, top, right and bottom.
Mark = tuple[Spot, str, Ink]
SURE, UNSURE, DISMISSED, DARK = (90, 220, 60), (40, 150, 255), (190, 190, 190), (20, 20, 20)
LONGER_SIDE_PX = 960
LABEL_PX = 18


def annotate(frame: Frame, outcome: Outcome) -> Frame:
    """The frame with each die boxed and named, above the verdict. Only a refusal has orange in it."""
    if not isinstance(outcome, Refusal):
        marks: list[Mark] = [(die, f"{die.colour} {die.value}", SURE) for die in outcome.dice]
        return _drawn(frame, marks, "Read: " + " ".join(str(die.value) for die in outcome.dice))
    # With no doubt to point at, the dice themselves are the trouble: their number, or their colours.
    ink = SURE if outcome.doubts else UNSURE
    named: list[Mark] = [(die, f"{die.colour} {die.value}", ink) for die in outcome.dice]
    return _drawn(
        frame, named + [(spot, "?", UNSURE) for spot in outcome.doubts], f"Refused: {outcome.message}"
    )


def stages(analyse: Analysis) -> dict[str, Frame]:
    """A named picture of what each stage found."""
    pictures = {}
    for number, detections in enumerate(analyse.views, 1):
        marks = [(f.spot, f"{f.score:.0%}", SURE if f.likely else DISMISSED) for f in detections]
        pictures[f"search-{number}"] = _drawn(
            analyse.frame, marks, f"View {number}: the detections and their scores"
        )
    kept = [face.spot for face in analyse.dice]
    marks = [
        (
            face.spot,
            f"die {face.presence:.0%}, {face.value} at {face.confidence:.0%}",
            DISMISSED if face.spot not in kept else SURE if is_sure(face) else UNSURE,
        )
        for face in analyse.classified
    ]
    caption = (
        "Each detection that was classified: the chance of a die, and of its value. Grey ones were dismissed."
    )
    return pictures | {"faces": _drawn(analyse.frame, marks, caption)}


def _drawn(frame: Frame, marks: Sequence[Mark], caption: str) -> Frame:
    scale = LONGER_SIDE_PX / max(frame.shape[:2])
    picture = scaled(frame, scale)
    boxes = [_box_round(spot.moved(scale)) for spot, _, _ in marks]
    sizes = [(cv2.getTextSize(label, 0, 0.5, 1)[0][0] + 6, LABEL_PX) for _, label, _ in marks]
    places = place_labels(boxes, sizes, picture.shape[1], picture.shape[0])
    for box, place, (_, _, ink) in zip(boxes, places, marks, strict=True):
        cv2.rectangle(picture, box[:2], box[2:], ink, 2)
        nearest = (min(max(place[0], box[0]), box[2]), min(max(place[3], box[1]), box[3]))
        cv2.line(picture, (place[0], place[3]), nearest, ink, 1, cv2.LINE_AA)
    for (left, top, right, bottom), (_, label, ink) in zip(places, marks, strict=True):
        cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), ink, -1)
        cv2.putText(picture, label, (left + 3, bottom - 5), 0, 0.5, DARK, 1, cv2.LINE_AA)
    lines = textwrap.wrap(caption, max(8, picture.shape[1] // 12))
    strip = np.full((14 + 26 * len(lines), picture.shape[1], 3), DARK, np.uint8)
    for row, line in enumerate(lines):
        cv2.putText(strip, line, (10, 26 + 26 * row), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
    return np.vstack([picture, strip])


def _box_round(spot: Spot) -> Box:
    half = spot.size * 0.75
    return round(spot.x - half), round(spot.y - half), round(spot.x + half), round(spot.y + half)


def place_labels(
    boxes: Sequence[Box], sizes: Sequence[tuple[int, int]], width: int, height: int
) -> list[Box]:
    """For each box, the nearest place for its label that covers no other label, and if it can, no box."""
    placed: list[Box] = []
    for box, (wide, tall) in zip(boxes, sizes, strict=True):
        steps = sorted(
            product(range(-4, 5), range(-12, 13)), key=lambda step: 3 * abs(step[0]) + abs(step[1])
        )
        corners = [(box[0], box[1] - tall), (box[0], box[3])]
        corners += [(box[0] + across * wide // 2, box[1] + (down - 1) * tall) for across, down in steps]
        inside = [(max(0, min(x, width - wide)), max(0, min(y, height - tall))) for x, y in corners]
        options = [(x, y, x + wide, y + tall) for x, y in inside]
        clear = (option for option in options[:30] if not _touches(option, [*placed, *boxes]))
        free = (option for option in options if not _touches(option, placed))
        placed.append(next(chain(clear, free), options[0]))
    return placed


def _touches(box: Box, others: Sequence[Box]) -> bool:
    return any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in others)
