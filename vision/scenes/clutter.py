"""Things on a table that are not dice: hands, coins, pens, cards, keys, crumbs and glints."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from procedure.dice import Colour, pip_places
from vision.media.pixels import Array
from vision.scenes.cube import Die, draw_die, faces_under
from vision.scenes.geometry import Pose, View
from vision.scenes.lighting import random_lighting
from vision.scenes.randomness import Rng, any_paint, clouds, mixed, paint, spread
from vision.scenes.sprites import MIDDLE, SIDE, Sprite, blank, share, solid
from vision.scenes.styles import plain_style
from vision.scenes.surfaces import words

Thing = Callable[[Rng], Sprite]


def finger(rng: Rng) -> Sprite:
    """One finger or several, with nails. The middle one ends at the centre."""
    mask, nails, width = blank(), blank(), int(rng.integers(9, 14))
    for k in [0, 1, -1, 2][: rng.integers(1, 5)]:
        y = MIDDLE + k * (width + 2)
        tip = (MIDDLE - abs(k) * int(rng.integers(0, 14)), y + k * int(rng.integers(0, 5)))
        cv2.line(mask, (6, y), tip, (255,), width, cv2.LINE_AA)
        cv2.ellipse(nails, ((tip[0] - 1, tip[1]), (width * 0.9, width * 0.65), 0), (255,), -1, cv2.LINE_AA)
    skin = _skin(rng)
    colours = mixed(solid(rng, mask, skin, 2.5), skin * 1.1 + 0.06, share(nails) * rng.random())
    return colours, mask, rng.uniform(6, 11)


def palm(rng: Rng) -> Sprite:
    """An open hand, whose palm is at the centre."""
    mask, creases, middle = blank(2 * SIDE), blank(2 * SIDE), SIDE
    cv2.ellipse(mask, ((middle, middle), (74, 66), 0), (255,), -1, cv2.LINE_AA)
    cv2.line(mask, (0, middle), (middle, middle), (255,), 44, cv2.LINE_AA)
    fan = rng.uniform(0, 9)
    for k in (-1.5, -0.5, 0.5, 1.5):
        knuckle = np.array([middle + 25, middle + k * 16])
        tip = knuckle + np.array([62 - abs(k) * 9, k * fan])
        cv2.line(mask, knuckle.astype(int).tolist(), tip.astype(int).tolist(), (255,), 14, cv2.LINE_AA)
    thumb = (middle + int(rng.integers(0, 30)), middle + 66 * int(rng.choice([-1, 1])))
    cv2.line(mask, (middle - 12, middle), thumb, (255,), 17, cv2.LINE_AA)
    for x, y, a, b in rng.integers((80, 70, 10, 25), (150, 120, 40, 50), (5, 4)).tolist():
        cv2.ellipse(creases, (x, y), (a, b), rng.normal(0, 20), 120, 240, (255,), 1, cv2.LINE_AA)
    skin = _skin(rng)
    colours = mixed(solid(rng, mask, skin, 4), skin * 0.5, share(creases) * rng.random() * 0.7)
    return colours, mask, rng.uniform(11, 16)


def _skin(rng: Rng) -> Array:
    return paint(rng.uniform(8, 28), rng.uniform(0.25, 0.65), rng.uniform(0.3, 0.95))


def coin(rng: Rng) -> Sprite:
    """A coin, a counter, a washer or a screw head."""
    mask, relief = blank(), blank()
    cv2.circle(mask, (MIDDLE, MIDDLE), 36, (255,), -1, cv2.LINE_AA)
    kind = rng.random()
    if kind < 0.6:
        cv2.circle(relief, (MIDDLE, MIDDLE), int(rng.integers(20, 34)), (255,), int(rng.integers(1, 6)))
        cv2.putText(relief, words(rng, 2), (28, 60), 0, 1.0, (255,), 3, cv2.LINE_AA)
    elif kind < 0.7:
        cv2.circle(mask, (MIDDLE, MIDDLE), int(rng.integers(14, 26)), (0,), -1, cv2.LINE_AA)
    colours = solid(rng, mask, any_paint(rng), spread(rng, 1, 12))
    return mixed(colours, any_paint(rng), share(relief) * rng.random()), mask, spread(rng, 0.4, 2.6)


def bead(rng: Rng) -> Sprite:
    """A glossy ball or a hollow with glints in it, as one pip looks from close by."""
    mask, glints = blank(), blank()
    cv2.ellipse(mask, ((MIDDLE, MIDDLE), (60, 60 * rng.uniform(0.75, 1)), 0), (255,), -1, cv2.LINE_AA)
    for x, y in rng.uniform(MIDDLE - 20, MIDDLE + 20, (rng.integers(1, 4), 2)).tolist():
        box = ((x, y), (rng.uniform(4, 22), rng.uniform(4, 11)), rng.uniform(0, 180))
        cv2.ellipse(glints, box, (255,), -1, cv2.LINE_AA)
    shine = cv2.GaussianBlur(share(glints), (0, 0), rng.uniform(1, 3)) * rng.uniform(0.2, 1)
    colours = solid(rng, mask, any_paint(rng) * spread(rng, 0.02, 0.5), spread(rng, 2, 12))
    return mixed(colours, paint(0, 0, 1), shine), mask, spread(rng, 0.8, 2.5)


def pen(rng: Rng) -> Sprite:
    """A pen, a battery or a cable with its plug."""
    mask, bands = blank(), blank()
    bend = rng.uniform(-25, 25) if rng.random() < 0.4 else 0
    along = np.linspace(-1, 1, 16)
    path = np.stack([MIDDLE + along * rng.uniform(15, 42), MIDDLE + bend * along**2], 1).astype(np.int32)
    cv2.polylines(mask, [path], False, (255,), int(rng.integers(2, 8)), cv2.LINE_AA)
    if rng.random() < 0.4:
        cv2.rectangle(mask, (MIDDLE - 7, MIDDLE - 5), (MIDDLE + 7, MIDDLE + 5), (255,), -1)
    for x in rng.integers(0, SIDE, rng.integers(0, 14)):
        bands[:, x : x + rng.integers(1, 6)] = 255
    colours = [solid(rng, mask, any_paint(rng) * spread(rng, 0.1, 1), 1.5) for _ in range(2)]
    return mixed(colours[0], colours[1], share(bands)), mask, rng.uniform(5, 12)


def _suit(rng: Rng) -> Array:
    """The outline of a diamond, a heart, a spade or a club, about 2 tall."""
    t = np.linspace(0, math.tau, 40)
    diamond = np.column_stack([0.8 * np.sin(t), np.cos(t)]) / (abs(np.sin(t)) + abs(np.cos(t)))[:, None]
    heart = np.column_stack([0.85 * np.sin(t) ** 3, 0.33 * np.cos(2 * t) - 0.85 * np.cos(t) - 0.1])
    club = np.column_stack([np.sin(t), np.cos(t)]) * (0.2 + 0.75 * abs(np.sin(1.5 * t)) ** 0.5)[:, None]
    stem = [(0.25, 1.05), (-0.25, 1.05)]
    return np.asarray([diamond, heart, np.vstack([-heart, stem]), np.vstack([club, stem])][rng.integers(4)])


def card(rng: Rng) -> Sprite:
    """A playing card: pips on a white oblong, which is nearly a die."""
    mask, marks = blank(), blank()
    half = int(rng.integers(25, 31))
    for thickness in (-1, int(rng.integers(1, 7))):
        cv2.rectangle(mask, (MIDDLE - half + 1, 8), (MIDDLE + half - 1, SIDE - 8), (255,), thickness)
    value, suit = int(rng.integers(1, 7)), _suit(rng) * rng.uniform(5, 8.5)
    for column, row in pip_places(value):
        x, y = MIDDLE + column * 14 * (value > 3), MIDDLE + row * 25
        points = suit * (-1 if row > 0 else 1) + (x, y)
        cv2.fillPoly(marks, [(points * 16).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    index = blank()
    cv2.putText(index, str(value), (MIDDLE - half + 1, 19), 0, 0.35, (255,), 1, cv2.LINE_AA)
    cv2.circle(index, (MIDDLE - half + 5, 25), 2, (255,), -1, cv2.LINE_AA)
    marks |= index | index[::-1, ::-1]
    ink = paint(0, 0.9, 0.75) if rng.random() < 0.5 else paint(0, 0, 0.1)
    return mixed(paint(40, rng.uniform(0, 0.1), 0.92), ink, share(marks)), mask, spread(rng, 2.5, 7)


def sheet(rng: Rng) -> Sprite:
    """A sheet of paper, a lid or a sleeve, with one straight edge through the centre."""
    mask = blank()
    mask[4:-4, 4:MIDDLE] = 255
    return solid(rng, mask, any_paint(rng), spread(rng, 0.5, 3)), mask, spread(rng, 3, 8)


def key(rng: Rng) -> Sprite:
    """A label, a wide key or an eraser. A square one with a letter on it would be a die."""
    mask, marks = blank(), blank()
    half = int(rng.integers(8, 17))
    cv2.rectangle(mask, (20, MIDDLE - half), (SIDE - 20, MIDDLE + half), (255,), -1)
    cv2.rectangle(mask, (20, MIDDLE - half), (SIDE - 20, MIDDLE + half), (255,), int(rng.integers(1, 16)))
    text = "".join(c for c in words(rng, int(rng.integers(0, 4))) if c.isalnum())
    cv2.putText(marks, text, (28, 60), 0, 1.4 / max(1, len(text)) ** 0.7, (255,), 3, cv2.LINE_AA)
    colours = solid(rng, mask, any_paint(rng), spread(rng, 1, 4))
    return mixed(colours, any_paint(rng), share(marks)), mask, spread(rng, 1, 3)


def gadget(rng: Rng) -> Sprite:
    """A plug, a cable's ferrite, a phone or a laptop's corner: blocks with slots and studs."""
    colours, outline = np.zeros((SIDE, SIDE, 3), np.float32), blank()
    dark = rng.random() < 0.5
    colour = paint(rng.uniform(0, 360), 0.15, rng.uniform(0.05, 0.25)) if dark else any_paint(rng)
    for part in range(rng.integers(1, 5)):
        mask, rounding = blank(), int(rng.integers(1, 12))
        x, y = (MIDDLE, MIDDLE) if part == 0 else (MIDDLE + int(rng.integers(-22, 23)), MIDDLE)
        a, b = (
            int(n)
            for n in rng.integers((10, 6) if part == 0 else (4, 1), (26, 19) if part == 0 else (20, 11))
        )
        for thickness in (-1, rounding):
            cv2.rectangle(mask, (x - a, y - b), (x + a, y + b), (255,), thickness, cv2.LINE_AA)
        tone = colour if part == 0 or rng.random() < 0.6 else any_paint(rng)
        colours = mixed(colours, solid(rng, mask, tone, spread(rng, 1, 5)), share(mask))
        outline |= mask
    slots, style = blank(), int(rng.choice([-1, 1]))
    for x, y in rng.integers(MIDDLE - 16, MIDDLE + 16, (rng.integers(0, 4), 2)).tolist():
        cv2.rectangle(
            slots, (x, y), (x + int(rng.integers(2, 10)), y + int(rng.integers(0, 6))), (255,), style
        )
    if rng.random() < 0.3:
        x, y, a, b = rng.integers((-12, 4, 2, 1), (10, 10, 7, 5)).tolist()
        for row in (MIDDLE - y - b, MIDDLE + y):
            cv2.rectangle(slots, (MIDDLE + x, row), (MIDDLE + x + a, row + b), (255,), style)
    if rng.random() < 0.5:
        lead = blank()
        cv2.line(lead, (2, MIDDLE), (SIDE - 3, MIDDLE), (255,), int(rng.integers(3, 10)), cv2.LINE_AA)
        colours = mixed(colour * 0.7, colours, share(outline))
        outline |= lead
    return mixed(colours, any_paint(rng) * 0.5, share(slots)), outline, spread(rng, 1.6, 7)


def block(rng: Rng) -> Sprite:
    """A box, a charger or a case, drawn just as a die is, so that shading alone makes nothing a die."""
    dark = paint(rng.uniform(180, 260), rng.uniform(0, 0.5), rng.uniform(0.08, 0.4))
    body = dark if rng.random() < 0.55 else any_paint(rng)
    style = replace(
        plain_style(rng, Colour.BLACK),
        body=body, inks=(body,) * 6, pip_depth=0, pip_rim=0, pip_gloss=0, corner_reach=1.74,
    )  # fmt: skip
    view = View(
        width=SIDE,
        height=SIDE,
        die_px=42,
        distance=12,
        tilt=rng.uniform(0, 0.9),
        stretch=rng.uniform(1.1, 1.5),
    )
    pose = Pose(x=0, y=0, spin=rng.normal(0, 0.3))
    colours, mask, slots = np.full((SIDE, SIDE, 3), body, np.float32), blank(), blank()
    die = Die(style=style, pose=pose, faces=faces_under(rng, 1))
    mask[draw_die(colours, die, view, random_lighting(rng), rng)] = 255
    for x, y in rng.integers(MIDDLE - 22, MIDDLE + 16, (rng.integers(0, 6), 2)).tolist():
        end = (x + int(rng.integers(0, 9)), y + int(rng.integers(0, 2)))
        cv2.line(slots, (x, y), end, (255,), 1, cv2.LINE_AA)
    colours = mixed(colours, any_paint(rng) * 0.6, share(slots))
    return colours, cv2.GaussianBlur(mask, (0, 0), 1), spread(rng, 1.6, 9)


def lump(rng: Rng) -> Sprite:
    """Anything else: crumpled, mottled and of no regular shape."""
    y, x = np.indices((SIDE, SIDE), np.float32) - MIDDLE
    edge = np.hypot(x, y * rng.uniform(1, 2)) + clouds(rng, x.shape, spread(rng, 10, 40)) * 6
    mask = (np.clip(30 - edge, 0, 1) * 255).astype(np.uint8)
    dark = spread(rng, 0.04, 1)
    mottle = np.clip(clouds(rng, x.shape, spread(rng, 4, 30)) * spread(rng, 0.3, 4) - 1, 0, 1)
    return (
        mixed(solid(rng, mask, any_paint(rng) * dark, spread(rng, 2, 9)), any_paint(rng) * dark, mottle),
        mask,
        spread(rng, 1, 6),
    )


def specks(rng: Rng) -> Sprite:
    """Crumbs, holes, drops or glints, which may fall in the pattern of a face."""
    mask = blank()
    radius = int(rng.integers(2, 8))
    for x, y in rng.integers(18, SIDE - 18, (rng.integers(1, 8), 2)):
        cv2.circle(mask, (int(x), int(y)), max(1, radius + int(rng.integers(-2, 3))), (255,), -1, cv2.LINE_AA)
    colour = [paint(0, 0, 0.12), paint(0, 0, 1) * 1.5, any_paint(rng)][rng.integers(3)]
    return solid(rng, mask, colour, 1), mask, spread(rng, 1, 4)


THINGS: dict[Thing, float] = {
    finger: 2.5,
    palm: 0.5,
    coin: 2.5,
    bead: 1.5,
    pen: 2.5,
    card: 2,
    sheet: 0.7,
    key: 2,
    gadget: 6,
    block: 6,
    lump: 3,
    specks: 3,
}
