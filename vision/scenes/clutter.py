"""Things on a table that are not dice: hands, coins, pens, cards, keys, crumbs and glints."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from procedure.dice import pip_places
from vision.pixels import Array
from vision.scenes.chance import Rng, any_paint, clouds, mixed, paint, spread, tinted
from vision.scenes.surfaces import words

# Each thing is drawn on a square of this side, then scaled and turned into place.
SIDE = 96
MIDDLE = SIDE // 2
# Its colours, its outline, and how many die widths the square spans.
Sprite = tuple[Array, Array, float]
Thing = Callable[[Rng], Sprite]


def _blank() -> Array:
    return np.zeros((SIDE, SIDE), np.uint8)


def _share(mask: Array) -> Array:
    return mask.astype(np.float32) / 255


def _solid(rng: Rng, mask: Array, colour: Array, roundness_px: float) -> Array:
    """A lit body with rounded sides and perhaps a highlight."""
    height = cv2.GaussianBlur(_share(mask), (0, 0), roundness_px)
    dy, dx = np.gradient(height * roundness_px * 2.5)
    slope = dx * rng.normal(0, 0.7) + dy * rng.normal(0, 0.7)
    light = np.clip(height * 0.8 + 0.2 + slope, 0.1, 2)
    light *= 1 + clouds(rng, mask.shape, spread(rng, 3, 30)) * rng.uniform(0, 0.15)
    glint = np.exp(-(((dx - 0.3) ** 2 + dy**2) * 40)) * rng.random() ** 3
    return np.asarray(tinted(light, colour) + glint[..., None])


def finger(rng: Rng) -> Sprite:
    """One finger or several, with nails. The middle one ends at the centre."""
    mask, nails, width = _blank(), _blank(), int(rng.integers(9, 14))
    for k in [0, 1, -1, 2][: rng.integers(1, 5)]:
        y = MIDDLE + k * (width + 2)
        tip = (MIDDLE - abs(k) * int(rng.integers(0, 14)), y + k * int(rng.integers(0, 5)))
        cv2.line(mask, (6, y), tip, (255,), width, cv2.LINE_AA)
        cv2.ellipse(nails, ((tip[0] - 1, tip[1]), (width * 0.9, width * 0.65), 0), (255,), -1, cv2.LINE_AA)
    skin = paint(rng.uniform(8, 28), rng.uniform(0.25, 0.65), rng.uniform(0.3, 0.95))
    colours = mixed(_solid(rng, mask, skin, 2.5), skin * 1.1 + 0.06, _share(nails) * rng.random())
    return colours, mask, rng.uniform(6, 11)


def coin(rng: Rng) -> Sprite:
    """A coin, a counter, a washer or a screw head."""
    mask, relief = _blank(), _blank()
    cv2.circle(mask, (MIDDLE, MIDDLE), 36, (255,), -1, cv2.LINE_AA)
    kind = rng.random()
    if kind < 0.6:
        cv2.circle(relief, (MIDDLE, MIDDLE), int(rng.integers(20, 34)), (255,), int(rng.integers(1, 6)))
        cv2.putText(relief, words(rng, 2), (28, 60), 0, 1.0, (255,), 3, cv2.LINE_AA)
    elif kind < 0.7:
        cv2.circle(mask, (MIDDLE, MIDDLE), int(rng.integers(14, 26)), (0,), -1, cv2.LINE_AA)
    colours = _solid(rng, mask, any_paint(rng), spread(rng, 1, 12))
    return mixed(colours, any_paint(rng), _share(relief) * rng.random()), mask, spread(rng, 0.4, 2.6)


def bead(rng: Rng) -> Sprite:
    """A glossy ball or a hollow with glints in it, as one pip looks from close by."""
    mask, glints = _blank(), _blank()
    cv2.ellipse(mask, ((MIDDLE, MIDDLE), (60, 60 * rng.uniform(0.75, 1)), 0), (255,), -1, cv2.LINE_AA)
    for x, y in rng.uniform(MIDDLE - 20, MIDDLE + 20, (rng.integers(1, 4), 2)).tolist():
        box = ((x, y), (rng.uniform(4, 22), rng.uniform(4, 11)), rng.uniform(0, 180))
        cv2.ellipse(glints, box, (255,), -1, cv2.LINE_AA)
    shine = cv2.GaussianBlur(_share(glints), (0, 0), rng.uniform(1, 3)) * rng.uniform(0.2, 1)
    colours = _solid(rng, mask, any_paint(rng) * spread(rng, 0.02, 0.5), spread(rng, 2, 12))
    return mixed(colours, paint(0, 0, 1), shine), mask, spread(rng, 0.8, 2.5)


def pen(rng: Rng) -> Sprite:
    """A pen, a battery or a cable with its plug."""
    mask, bands = _blank(), _blank()
    bend = rng.uniform(-25, 25) if rng.random() < 0.4 else 0
    along = np.linspace(-1, 1, 16)
    path = np.stack([MIDDLE + along * rng.uniform(15, 42), MIDDLE + bend * along**2], 1).astype(np.int32)
    cv2.polylines(mask, [path], False, (255,), int(rng.integers(2, 8)), cv2.LINE_AA)
    if rng.random() < 0.4:
        cv2.rectangle(mask, (MIDDLE - 7, MIDDLE - 5), (MIDDLE + 7, MIDDLE + 5), (255,), -1)
    for x in rng.integers(0, SIDE, rng.integers(0, 14)):
        bands[:, x : x + rng.integers(1, 6)] = 255
    colours = [_solid(rng, mask, any_paint(rng) * spread(rng, 0.1, 1), 1.5) for _ in range(2)]
    return mixed(colours[0], colours[1], _share(bands)), mask, rng.uniform(5, 12)


def card(rng: Rng) -> Sprite:
    """A playing card: pips on a white oblong, which is nearly a die."""
    mask, marks = _blank(), _blank()
    half = int(rng.integers(25, 31))
    cv2.rectangle(mask, (MIDDLE - half, 7), (MIDDLE + half, SIDE - 7), (255,), -1)
    value, suit = int(rng.integers(1, 7)), rng.integers(3)
    for column, row in pip_places(value):
        x, y = MIDDLE + column * 14 * (value > 3), MIDDLE + row * 25
        points = [(x, y - 8), (x + 6, y), (x, y + 8), (x - 6, y)]
        cv2.fillPoly(marks, [np.array(points, np.int32)], (255,), cv2.LINE_AA)
        for dx, dy in [[], [(-3, -3), (3, -3)], [(-4, 2), (4, 2), (0, -4)]][suit]:
            cv2.circle(marks, (x + dx, y + dy), 3, (255,), -1, cv2.LINE_AA)
    index = _blank()
    cv2.putText(index, str(value), (MIDDLE - half + 1, 19), 0, 0.35, (255,), 1, cv2.LINE_AA)
    cv2.circle(index, (MIDDLE - half + 5, 25), 2, (255,), -1, cv2.LINE_AA)
    marks |= index | index[::-1, ::-1]
    ink = paint(0, 0.9, 0.75) if rng.random() < 0.5 else paint(0, 0, 0.1)
    return mixed(paint(40, rng.uniform(0, 0.1), 0.92), ink, _share(marks)), mask, spread(rng, 2.5, 7)


def key(rng: Rng) -> Sprite:
    """A keyboard key, a letter tile, a label or an eraser."""
    mask, marks = _blank(), _blank()
    half = int(rng.integers(12, 30))
    cv2.rectangle(mask, (20, MIDDLE - half), (SIDE - 20, MIDDLE + half), (255,), -1)
    cv2.rectangle(mask, (20, MIDDLE - half), (SIDE - 20, MIDDLE + half), (255,), int(rng.integers(1, 16)))
    text = "".join(c for c in words(rng, int(rng.integers(0, 4))) if c.isalnum())
    cv2.putText(marks, text, (28, 60), 0, 1.4 / max(1, len(text)) ** 0.7, (255,), 3, cv2.LINE_AA)
    colours = _solid(rng, mask, any_paint(rng), spread(rng, 1, 4))
    return mixed(colours, any_paint(rng), _share(marks)), mask, spread(rng, 1, 3)


def gadget(rng: Rng) -> Sprite:
    """A plug, a cable's ferrite, a phone or a laptop's corner: blocks with slots and studs."""
    colours, outline = np.zeros((SIDE, SIDE, 3), np.float32), _blank()
    dark = rng.random() < 0.5
    colour = paint(rng.uniform(0, 360), 0.15, rng.uniform(0.05, 0.25)) if dark else any_paint(rng)
    for part in range(rng.integers(1, 5)):
        mask, rounding = _blank(), int(rng.integers(1, 12))
        x, y = (MIDDLE, MIDDLE) if part == 0 else (MIDDLE + int(rng.integers(-22, 23)), MIDDLE)
        a, b = (
            int(n)
            for n in rng.integers((10, 6) if part == 0 else (4, 1), (26, 19) if part == 0 else (20, 11))
        )
        for thickness in (-1, rounding):
            cv2.rectangle(mask, (x - a, y - b), (x + a, y + b), (255,), thickness, cv2.LINE_AA)
        tone = colour if part == 0 or rng.random() < 0.6 else any_paint(rng)
        colours = mixed(colours, _solid(rng, mask, tone, spread(rng, 1, 5)), _share(mask))
        outline |= mask
    slots, style = _blank(), int(rng.choice([-1, 1]))
    for x, y in rng.integers(MIDDLE - 16, MIDDLE + 16, (rng.integers(0, 4), 2)).tolist():
        cv2.rectangle(
            slots, (x, y), (x + int(rng.integers(2, 10)), y + int(rng.integers(0, 6))), (255,), style
        )
    if rng.random() < 0.5:
        lead = _blank()
        cv2.line(lead, (2, MIDDLE), (SIDE - 3, MIDDLE), (255,), int(rng.integers(3, 10)), cv2.LINE_AA)
        colours = mixed(colour * 0.7, colours, _share(outline))
        outline |= lead
    return mixed(colours, any_paint(rng) * 0.5, _share(slots)), outline, spread(rng, 1.6, 7)


def lump(rng: Rng) -> Sprite:
    """Anything else: crumpled, mottled and of no regular shape."""
    y, x = np.indices((SIDE, SIDE), np.float32) - MIDDLE
    edge = np.hypot(x, y * rng.uniform(1, 2)) + clouds(rng, x.shape, spread(rng, 10, 40)) * 6
    mask = (np.clip(30 - edge, 0, 1) * 255).astype(np.uint8)
    dark = spread(rng, 0.04, 1)
    mottle = np.clip(clouds(rng, x.shape, spread(rng, 4, 30)) * spread(rng, 0.3, 4) - 1, 0, 1)
    return (
        mixed(_solid(rng, mask, any_paint(rng) * dark, spread(rng, 2, 9)), any_paint(rng) * dark, mottle),
        mask,
        spread(rng, 1, 6),
    )


def specks(rng: Rng) -> Sprite:
    """Crumbs, holes, drops or glints, which may fall in the pattern of a face."""
    mask = _blank()
    radius = int(rng.integers(2, 8))
    for x, y in rng.integers(18, SIDE - 18, (rng.integers(1, 8), 2)):
        cv2.circle(mask, (int(x), int(y)), max(1, radius + int(rng.integers(-2, 3))), (255,), -1, cv2.LINE_AA)
    colour = [paint(0, 0, 0.12), paint(0, 0, 1) * 1.5, any_paint(rng)][rng.integers(3)]
    return _solid(rng, mask, colour, 1), mask, spread(rng, 1, 4)


THINGS: dict[Thing, float] = {
    finger: 3,
    coin: 2.5,
    bead: 1.5,
    pen: 2.5,
    card: 2.5,
    key: 2,
    gadget: 6,
    lump: 3,
    specks: 3,
}


def lay(picture: Array, sprite: Sprite, x: float, y: float, die_px: float, rng: Rng) -> Array:
    """Put a thing and its shadow into the picture, and give the share of each pixel it hides."""
    colours, mask, widths = sprite
    height, width = picture.shape[:2]
    scale = widths * die_px / SIDE
    if scale < 0.7:
        colours, mask = (cv2.GaussianBlur(layer, (0, 0), 0.4 / scale) for layer in (colours, mask))
    reach = math.ceil(widths * die_px * 0.7)
    left, top = max(0, int(x) - reach), max(0, int(y) - reach)
    window = np.s_[top : max(0, int(y) + reach), left : max(0, int(x) + reach)]
    hidden, patch = np.zeros((height, width), np.float32), picture[window]
    if min(patch.shape[:2]) < 2:
        return hidden
    size = (patch.shape[1], patch.shape[0])
    matrix: Array = cv2.getRotationMatrix2D((MIDDLE, MIDDLE), rng.uniform(0, 360), scale)
    matrix[:, 2] += (x - left - MIDDLE, y - top - MIDDLE)
    hidden[window] = cv2.warpAffine(_share(mask), matrix, size)
    hidden[window] = np.clip((hidden[window] - 0.5) * max(1, scale) + 0.5, 0, 1)
    colours = cv2.warpAffine(colours.astype(np.float32), matrix, size)
    matrix[:, 2] += rng.normal(0, die_px * 0.1, 2)
    shadow = cv2.warpAffine(cv2.GaussianBlur(_share(mask), (0, 0), 1.5), matrix, size)
    picture[window] = mixed(patch * (1 - shadow * rng.uniform(0, 0.7))[..., None], colours, hidden[window])
    return hidden
