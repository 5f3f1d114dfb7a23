"""Things that come in sets and lie in rows: draughts, chips, tokens, buttons, keys and electronics."""

import math
from itertools import product

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.clutter import Thing
from vision.scenes.randomness import Rng, any_paint, clouds, mixed, paint, spread
from vision.scenes.sprites import MIDDLE, SIDE, Sprite, blank, lay, share, solid
from vision.scenes.surfaces import words

RADIUS = 44
DOWN, ACROSS = np.indices((SIDE, SIDE), np.float32) - MIDDLE
AWAY, BEARING = np.hypot(DOWN, ACROSS) / RADIUS, np.arctan2(DOWN, ACROSS)
DISC = (np.clip((1 - AWAY) * RADIUS + 0.5, 0, 1) * 255).astype(np.uint8)


def plastic(rng: Rng) -> Array:
    white, black = paint(45, rng.uniform(0, 0.25), rng.uniform(0.7, 1)), paint(0, 0, rng.uniform(0.06, 0.25))
    return [white, black, any_paint(rng)][rng.integers(3)]


def ring(radius: float, width: float) -> Array:
    return np.asarray(np.clip((width - np.abs(AWAY - radius)) * RADIUS + 0.5, 0, 1))


def draught(rng: Rng) -> Sprite:
    """A draughtsman, a backgammon checker or a bottle's cap: turned rings, and perhaps a metal rim."""
    colours = solid(rng, DISC, plastic(rng), spread(rng, 0.7, 5))
    for _ in range(rng.integers(0, 4)):
        slope = np.cos(BEARING * rng.integers(1, 3) + rng.uniform(0, math.tau)) * rng.uniform(0.2, 0.9)
        groove = ring(rng.uniform(0.3, 0.9), spread(rng, 0.02, 0.14))
        colours *= (1 + groove * (slope - rng.uniform(0, 0.1)))[..., None]
    if rng.random() < 0.3:
        colours *= np.exp(clouds(rng, DISC.shape, spread(rng, 6, 30), spread(rng, 0.3, 3)) * 0.35)[..., None]
    if rng.random() < 0.5:
        glints = np.maximum(clouds(rng, DISC.shape, spread(rng, 5, 25)), 0) ** 2 * spread(rng, 0.02, 0.6)
        rim = any_paint(rng) * spread(rng, 0.1, 1) + glints[..., None]
        colours = mixed(colours, rim, ring(0.97, rng.uniform(0.05, 0.14)))
    return colours, DISC, spread(rng, 1, 3.2)


def chip(rng: Rng) -> Sprite:
    """A poker chip, or a game's token with a number on it."""
    colours, ink, marks = solid(rng, DISC, plastic(rng), 1), plastic(rng), blank()
    if rng.random() < 0.5:
        spots = np.clip(np.sin(BEARING * rng.integers(3, 9)) * 6, 0, 1) * ring(0.9, rng.uniform(0.08, 0.2))
        colours = mixed(colours, ink, np.maximum(spots, ring(0.6, 0.02)))
    text = str(rng.integers(0, 13)) if rng.random() < 0.6 else words(rng, 2)
    font, scale, weight = int(rng.choice([0, 2, 3, 4])), rng.uniform(0.8, 1.5), int(rng.integers(2, 6))
    (width, height), _ = cv2.getTextSize(text, font, scale, weight)
    cv2.putText(marks, text, (MIDDLE - width // 2, MIDDLE + height // 2), font, scale, (255,), weight)
    return mixed(colours, ink, share(marks)), DISC, spread(rng, 1, 3)


def button(rng: Rng) -> Sprite:
    """A shirt's button, with small holes close together, or a screw's head."""
    colour, holes = plastic(rng), blank()
    colours = solid(rng, DISC, colour, 3) * (1 + ring(0.72, 0.07) * (np.cos(BEARING) * 0.5 - 0.2))[..., None]
    count, screw = rng.choice([2, 4]), rng.random() < 0.4
    for angle in np.arange(count) * math.tau / count:
        end = (round(MIDDLE + 12 * math.cos(angle)), round(MIDDLE + 12 * math.sin(angle)))
        start = (2 * MIDDLE - end[0], 2 * MIDDLE - end[1]) if screw else end
        cv2.line(holes, start, end, (255,), 8, cv2.LINE_AA)
    return mixed(colours, colour * spread(rng, 0.03, 0.4), share(holes)), DISC, spread(rng, 0.5, 1.6)


def keyboard(rng: Rng) -> Sprite:
    """Rows of keys in a case, as on a laptop, a calculator or a remote control."""
    side, pitch = 2 * SIDE, int(rng.integers(24, 48))
    mask, keys, marks = blank(side), blank(side), blank(side)
    gap, rounding, tall = int(rng.integers(3, 7)), int(rng.integers(1, 6)), rng.uniform(0.6, 1)
    mask[4:-4, 4:-4] = 255
    for top in range(8, side - pitch, int(pitch * tall)):
        for left in range(int(rng.integers(6, 18)), side - pitch, pitch):
            corners = (left + gap, top + gap), (left + pitch - gap, top + int(pitch * tall) - gap)
            for thickness in (-1, rounding):
                cv2.rectangle(keys, *corners, (255,), thickness, cv2.LINE_AA)
            text = "".join(c for c in words(rng, int(rng.choice([1, 1, 1, 4]))) if c not in ".:")
            place, scale = (
                (left + pitch // 4, top + int(pitch * tall * 0.62)),
                pitch / 80 / max(1, len(text)) ** 0.5,
            )
            cv2.putText(marks, text, place, 0, scale, (255,), 1, cv2.LINE_AA)
    cap = plastic(rng)
    colours = mixed(plastic(rng), solid(rng, keys, cap, spread(rng, 0.7, 2.5)), share(keys))
    ink = paint(0, 0, 0.85 if cap.mean() < 0.2 else 0.15)
    return mixed(colours, ink, share(marks)), mask, side / pitch * spread(rng, 0.8, 2)


def circuit(rng: Rng) -> Sprite:
    """A circuit board, a hinge or a packet: a plate that is crowded with small parts."""
    side = 2 * SIDE
    mask, sheet = blank(side), np.zeros((side, side, 3), np.float32)
    mask[(edge := int(rng.integers(4, 70))) : -edge, 4:-4] = 255
    sheet[:] = (
        paint(rng.uniform(120, 220), 0.8, rng.uniform(0.25, 0.6)) if rng.random() < 0.5 else any_paint(rng)
    )
    for x, y in rng.integers(0, side, (int(spread(rng, 15, 140)), 2)).tolist():
        ink, kind = plastic(rng).tolist(), rng.random()
        a, b = (int(spread(rng, 2, 34)) for _ in range(2))
        if kind < 0.55:
            cv2.rectangle(sheet, (x, y), (x + a, y + b), ink, int(rng.choice([-1, -1, 1, 3])))
        elif kind < 0.7:
            cv2.circle(sheet, (x, y), a // 2, ink, int(rng.choice([-1, 2, 4])))
        elif kind < 0.85:
            sheet[y : y + b // 3 + 2, x : x + 3 * a : 4] = ink
        else:
            letters = blank(side)
            cv2.putText(letters, words(rng, 5), (x, y), 0, a / 40 + 0.25, (255,), 1 + a // 16)
            sheet[letters > 127] = ink
    return cv2.GaussianBlur(sheet, (0, 0), 0.6), mask, spread(rng, 2.5, 9)


def fitting(rng: Rng) -> Sprite:
    """A hinge, a bracket or a wall plate: a metal oblong with seams, and screws near its edges."""
    mask, seams, screws = blank(), blank(), blank()
    wide, tall = int(rng.integers(12, 24)), int(rng.integers(32, 43))
    for thickness in (-1, int(rng.integers(1, 8))):
        cv2.rectangle(mask, (MIDDLE - wide, MIDDLE - tall), (MIDDLE + wide, MIDDLE + tall), (255,), thickness)
    knuckle = int(rng.integers(1, 6))
    cv2.rectangle(
        seams, (MIDDLE - knuckle, MIDDLE - tall // 2), (MIDDLE + knuckle, MIDDLE + tall // 2), (255,)
    )
    cv2.line(seams, (MIDDLE, 0), (MIDDLE, SIDE), (255,), 1)
    radius = int(rng.integers(2, 6))
    for y in np.linspace(7 - tall, tall - 7, rng.integers(2, 4)).astype(int).tolist():
        for x in (6 - wide, wide - 6):
            cv2.circle(screws, (MIDDLE + x, MIDDLE + y), radius, (255,), 1, cv2.LINE_AA)
            cv2.circle(screws, (MIDDLE + x, MIDDLE + y), radius // 2, (255,), -1, cv2.LINE_AA)
    metal = paint(rng.uniform(30, 55), rng.choice([0.03, 0.5]), rng.uniform(0.4, 0.9))
    marks = share(seams) * rng.uniform(0.4, 1) + share(screws) * rng.uniform(0.4, 1)
    return mixed(solid(rng, mask, metal, 1), metal * 0.1, np.minimum(marks, 1)), mask, spread(rng, 1.8, 6)


def chart(rng: Rng) -> Sprite:
    """A score sheet, a calendar or a label: ruled cells with print in them."""
    side, pitch = 2 * SIDE, int(rng.integers(26, 64))
    mask, marks, fills = blank(side), blank(side), np.zeros((side, side, 3), np.float32)
    mask[2:-2, 2:-2] = 255
    for top, left in product(range(0, side, pitch), repeat=2):
        fills[top : top + pitch, left : left + pitch] = any_paint(rng) ** 0.4 * rng.uniform(0.7, 1)
        cv2.rectangle(marks, (left, top), (left + pitch, top + pitch), (255,), 1)
        for line in range(lines := int(rng.integers(1, 4))):
            place, scale = (
                (left + 4, top + int(pitch * (line + 0.8) / lines)),
                pitch / lines / rng.uniform(45, 90),
            )
            cv2.putText(
                marks, words(rng, lines + 1), place, 0, scale, (255,), int(rng.integers(1, 3)), cv2.LINE_AA
            )
    ground = fills if rng.random() < 0.5 else paint(0, 0, 0.9)
    return mixed(ground, any_paint(rng) * 0.3, share(marks)), mask, side / pitch * spread(rng, 0.8, 2.5)


IN_ROWS: dict[Thing, float] = {draught: 6, chip: 2, button: 1}
ALONE: dict[Thing, float] = {draught: 2, chip: 2.5, button: 1, keyboard: 3, circuit: 3, fitting: 2, chart: 2}


def lay_rows(picture: Array, sprite: Sprite, x: float, y: float, die_px: float, rng: Rng) -> list[Array]:
    """Lay copies of a round thing side by side, and give their centres."""
    angle, pitch_px = rng.uniform(0, math.tau), sprite[2] * die_px * 2 * RADIUS / SIDE
    along, across = pitch_px * np.array(
        [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    )
    across *= rng.uniform(1, 1.3)
    centres = [
        (x, y) + along * (place - 1) + across * row + rng.normal(0, 0.03 * pitch_px, 2)
        for row in range(rng.integers(1, 4))
        for place in range(rng.integers(1, 5))
    ]
    for centre in centres:
        lay(picture, sprite, centre[0], centre[1], die_px, rng, turn_deg=rng.normal(0, 25))
    return centres
