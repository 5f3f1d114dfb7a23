"""What a face can show in place of pips: a numeral, a letter or a logo.

A mark is a square of bytes that spans one face, with 255 where there is ink.
"""

import math

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.randomness import Rng, spread
from vision.scenes.sprites import MIDDLE, SIDE, blank

MARK_PX = 64
# OpenCV's plain, bold, serif and script typefaces.
TYPEFACES = (0, 2, 3, 4, 6)


def fitted(ink: Array, share: float = 1) -> Array:
    """A mark that holds the inked part of a picture, centred, across this share of the face."""
    left, top, width, height = cv2.boundingRect((ink > 40).astype(np.uint8))
    scale = share * MARK_PX / max(width, height, 1)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    mark, x, y = blank(MARK_PX), (MARK_PX - size[0]) // 2, (MARK_PX - size[1]) // 2
    if width:
        cut = ink[top : top + height, left : left + width]
        mark[y : y + size[1], x : x + size[0]] = cv2.resize(cut, size, interpolation=cv2.INTER_AREA)
    return mark


def lettered(text: str, typeface: int = 0, weight: int = 6) -> Array:
    """A mark of a few characters, in one of OpenCV's typefaces."""
    sheet = np.zeros((SIDE, SIDE * len(text)), np.uint8)
    cv2.putText(sheet, text, (8, 70), typeface, 2, (255,), weight, cv2.LINE_AA)
    return fitted(sheet)


def underlined(mark: Array, *, dot: bool) -> Array:
    """The mark with the bar or the dot that tells a 6 from a 9."""
    sheet = np.pad(mark, ((0, 20), (0, 20)))
    left, top, width, height = cv2.boundingRect(sheet)
    if dot:
        cv2.circle(sheet, (left + width + 8, top + height - 6), 5, (255,), -1, cv2.LINE_AA)
    else:
        sheet[top + height + 6 : top + height + 13, left : left + width] = 255
    return fitted(sheet)


def logo(rng: Rng) -> Array:
    """A made-up emblem: a star, a badge with shapes cut out of it, or a monogram of strokes."""
    while True:
        sheet, kind = blank(), rng.random()
        if kind < 0.25:
            _draw_star(sheet, rng)
        elif kind < 0.65:
            _draw_badge(sheet, rng)
        else:
            _draw_strokes(sheet, rng, ink=255)
        if rng.random() < 0.6:
            sheet[:, MIDDLE:] = sheet[:, MIDDLE - 1 :: -1]
        if rng.random() < 0.2:
            cv2.circle(sheet, (MIDDLE, MIDDLE), 44, (255,), int(rng.integers(2, 7)), cv2.LINE_AA)
        if not looks_like_pips(mark := fitted(sheet)):
            return mark


def _draw_star(sheet: Array, rng: Rng) -> None:
    corners = 2 * int(rng.integers(3, 9))
    angles = np.arange(corners) * math.tau / corners
    radii = np.resize([42, rng.uniform(10, 24)], corners)
    outline = MIDDLE + radii[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)])
    cv2.fillPoly(sheet, [outline.astype(np.int32)], (255,), cv2.LINE_AA)


def _draw_badge(sheet: Array, rng: Rng) -> None:
    for x, y, width, height in rng.uniform(
        (36, 32, 30, 30), (60, 64, 66, 62), (rng.integers(1, 4), 4)
    ).tolist():
        cv2.ellipse(sheet, ((x, y), (width, height), 0), (255,), -1, cv2.LINE_AA)
    for x, y in rng.integers(28, 68, (rng.integers(1, 4), 2)).tolist():
        cv2.circle(sheet, (x, y), int(rng.integers(4, 10)), (0,), -1, cv2.LINE_AA)
    _draw_strokes(sheet, rng, ink=0)


def _draw_strokes(sheet: Array, rng: Rng, ink: int) -> None:
    weight = int(spread(rng, 3, 11))
    for _ in range(rng.integers(2, 6)):
        x, y, a, b = rng.integers(14, SIDE - 14, 4).tolist()
        if rng.random() < 0.5:
            cv2.line(sheet, (x, y), (a, b), (ink,), weight, cv2.LINE_AA)
        else:
            start = rng.uniform(0, 360)
            arc = start, start + rng.uniform(90, 300)
            cv2.ellipse(sheet, (x, y), (a // 3, b // 3), 0, *arc, (ink,), weight, cv2.LINE_AA)


def looks_like_pips(mark: Array) -> bool:
    """Whether a mark is too faint to see, or is only solid blobs, which people would count as pips."""
    ink = (mark > 127).astype(np.uint8)
    if ink.mean() < 0.06:
        return True
    count, parts = cv2.connectedComponents(ink)
    for part in range(1, count):
        points = cv2.findNonZero((parts == part).astype(np.uint8))
        short, long = sorted(cv2.minAreaRect(points)[1])
        solid = len(points) > 0.9 * cv2.contourArea(cv2.convexHull(points))
        if not solid or long > 1.6 * short:
            return False
    return True


def ink_at(mark: Array, across: Array, down: Array, pixel: float) -> Array:
    """The share of ink at points of a face, from -1 to 1, as pixels of this width see it."""
    soft = cv2.GaussianBlur(mark, (0, 0), pixel * MARK_PX / 5).astype(np.float32) / 255
    columns, rows = (np.clip((at + 1) * MARK_PX / 2, 0, MARK_PX - 1).astype(int) for at in (across, down))
    return np.asarray(soft[rows, columns])
