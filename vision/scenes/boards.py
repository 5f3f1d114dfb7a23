"""What lies on a board game's table: pawns, pegs, counters, dials, coins, printed squares and print."""

import math

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.clutter import Thing
from vision.scenes.pieces import AWAY, BEARING, DISC, RADIUS, plastic, ring
from vision.scenes.randomness import Rng, any_paint, clouds, mixed, paint, spread
from vision.scenes.sprites import MIDDLE, SIDE, Sprite, blank, share, solid
from vision.scenes.surfaces import words


def _toy_colour(rng: Rng) -> Array:
    vivid = paint(rng.choice([0, 50, 130, 220]) + rng.normal(0, 8), rng.uniform(0.6, 1), rng.uniform(0.4, 1))
    return vivid if rng.random() < 0.65 else plastic(rng)


def _glint(rng: Rng, x: float, y: float) -> Array:
    spot = blank()
    box = ((x, y), (spread(rng, 3, 12), spread(rng, 3, 12)), rng.uniform(0, 180))
    cv2.ellipse(spot, box, (255,), -1, cv2.LINE_AA)
    return cv2.GaussianBlur(share(spot), (0, 0), rng.uniform(0.7, 2.5)) * min(1, rng.uniform(0, 1.5))


def pawn(rng: Rng) -> Sprite:
    """A cone or a peg with a ball on top. From above, the ball sits where the pip of a one would."""
    body, head, colour = blank(), blank(), _toy_colour(rng)
    tilt = rng.uniform(0, 1.2)
    foot, neck, ball = rng.uniform(13, 26), rng.uniform(4, 11), int(rng.integers(9, 17))
    rise = math.sin(tilt) * rng.uniform(14, 27)
    for up in np.linspace(0, 1, 14):
        radius = neck + (foot - neck) * (1 - up) ** 1.5
        box = ((MIDDLE, MIDDLE + rise * (1 - 2 * up)), (2 * radius, 2 * radius * math.cos(tilt)), 0)
        cv2.ellipse(body, box, (255,), -1, cv2.LINE_AA)
    cv2.circle(head, (MIDDLE, round(MIDDLE - rise)), ball, (255,), -1, cv2.LINE_AA)
    colours = mixed(solid(rng, body, colour, spread(rng, 2, 8)), solid(rng, head, colour, 4), share(head))
    glint = _glint(rng, *rng.normal((MIDDLE, MIDDLE - rise), ball / 4))
    return mixed(colours, paint(0, 0, 1), glint), body | head, spread(rng, 1.2, 3.5)


def figure(rng: Rng) -> Sprite:
    """A wooden man, a house or a star, cut from a thick sheet."""
    man = [(0, -36), (11, -30), (11, -15), (34, -6), (32, 4), (17, 3), (30, 32), (9, 32), (0, 17)]
    house = [(0, -30), (27, -6), (27, 26), (0, 26)]
    star = [(0, -36), (10, -13), (35, -11), (16, 6), (22, 31), (0, 17)]
    half = np.array([man, house, star][rng.integers(3)]) * rng.uniform(0.8, 1, 2)
    outline = np.vstack([half, half[::-1] * (-1, 1)]) + MIDDLE
    top, sides, colour, depth = blank(), blank(), _toy_colour(rng), rng.uniform(-10, 10, 2)
    cv2.fillPoly(top, [outline.astype(np.int32)], (255,), cv2.LINE_AA)
    for down in np.linspace(0, 1, 6):
        cv2.fillPoly(sides, [(outline + depth * down).astype(np.int32)], (255,), cv2.LINE_AA)
    colours = mixed(colour * rng.uniform(0.25, 0.8), solid(rng, top, colour, 1), share(top))
    return colours, sides, spread(rng, 1, 2.8)


def counter(rng: Rng) -> Sprite:
    """A counter, a glass drop or a peg's head, of about a die's size, with a glint or a dimple."""
    colour = _toy_colour(rng)
    colours = solid(rng, DISC, colour, spread(rng, 1, 14))
    if rng.random() < 0.5:
        slope = np.cos(BEARING + rng.uniform(0, math.tau)) * rng.uniform(0.2, 0.8)
        colours *= (1 + slope * (rng.uniform(0.3, 0.85) > AWAY))[..., None]
    glint = _glint(rng, *rng.uniform(22, SIDE - 22, 2))
    return mixed(colours, paint(0, 0, 1), glint), DISC, spread(rng, 0.6, 1.9)


def minted(rng: Rng) -> Sprite:
    """A coin of one metal or two, with a raised rim and a design in relief."""
    metals = [paint(rng.uniform(18, 52), rng.choice([0.04, 0.5]), rng.uniform(0.35, 0.95)) for _ in range(2)]
    design = np.clip(clouds(rng, DISC.shape, spread(rng, 5, 30)) * 4, 0, 1) * (AWAY < 0.65)
    legend = (np.sin(BEARING * rng.integers(12, 40)) > 0) * ring(0.78, 0.06)
    height = cv2.GaussianBlur((design + legend + ring(0.96, 0.05)).astype(np.float32), (0, 0), 1)
    light = np.exp(np.gradient(height)[0] * spread(rng, 0.5, 4) + clouds(rng, DISC.shape, 50) * 0.3)
    inner = ring(0, 0.68) * (rng.random() < 0.35)
    return mixed(metals[0], metals[1], inner) * light[..., None], DISC, spread(rng, 0.9, 2.4)


def dial(rng: Rng) -> Sprite:
    """A camera's dial, a knob or a lens: a knurled ring, with ticks or letters round a hub."""
    colour, marks = plastic(rng) * spread(rng, 0.2, 1), blank()
    knurls = np.sin(BEARING * rng.integers(14, 50)) * ring(0.95, rng.uniform(0.04, 0.14))
    brushed = np.cos(2 * BEARING + rng.uniform(0, math.tau)) * rng.uniform(0, 0.6)
    hub = ring(rng.uniform(0.15, 0.5), spread(rng, 0.015, 0.08)) * rng.uniform(-0.6, 2)
    light = np.maximum(1 + knurls * rng.random() + brushed + hub, 0.05)
    lettered, count = rng.random() < 0.6, int(rng.choice([1, 7, 9, 12]))
    for angle in np.arange(count) * math.tau / count:
        outward = np.array([math.cos(angle), math.sin(angle)]) * RADIUS
        near, far = ((MIDDLE + outward * reach).astype(int).tolist() for reach in (0.62, 0.82))
        if lettered:
            cv2.putText(marks, words(rng, 1), (near[0] - 4, near[1] + 4), 0, 0.4, (255,), 1, cv2.LINE_AA)
        else:
            cv2.line(marks, near, far, (255,), 2, cv2.LINE_AA)
    ink = paint(0, 0, 0.9 if colour.mean() < 0.25 else 0.1)
    return mixed(solid(rng, DISC, colour, 1.5) * light[..., None], ink, share(marks)), DISC, spread(rng, 1, 3)


def track(rng: Rng) -> Sprite:
    """A board's printed squares or circles. Some hold a number or a sign, and none has a side or a shadow."""
    side, pitch = 3 * SIDE, int(rng.integers(36, 64))
    sheet, mask = np.zeros((side, side, 3), np.float32), blank(side)
    sheet[:], mask[2:-2, 2:-2] = plastic(rng), 255
    fills, ink = [_toy_colour(rng) for _ in range(3)], plastic(rng) * spread(rng, 0.05, 1)
    half, is_round, filled = int(pitch * rng.uniform(0.33, 0.5)), rng.random() < 0.3, rng.uniform(0.2, 1.3)
    border, lines = int(rng.integers(1, 4)), blank(side)
    for row, column in np.argwhere(rng.random((side // pitch,) * 2) < filled).tolist():
        x, y, fill = column * pitch + pitch // 2, row * pitch + pitch // 2, fills[rng.integers(3)].tolist()
        for layer, colour, weight in ((sheet, fill, -1), (lines, [255], border)):
            if is_round:
                cv2.circle(layer, (x, y), half, colour, weight)
            else:
                cv2.rectangle(layer, (x - half, y - half), (x + half, y + half), colour, weight)
        if (kind := rng.random()) < 0.3:
            text = str(rng.integers(10, 100)) if kind < 0.15 else words(rng, 4)
            cv2.putText(lines, text, (x - half + 3, y), 0, half / 18 / len(text), (255,), 1, cv2.LINE_AA)
        elif kind < 0.45:
            cv2.drawMarker(lines, (x, y), (255,), int(rng.integers(7)), half, border, cv2.LINE_AA)
    colours = cv2.GaussianBlur(mixed(sheet, ink, share(lines)), (0, 0), 0.6)
    return colours, mask, side / pitch * spread(rng, 0.8, 2)


def packet(rng: Rng) -> Sprite:
    """A box's lid, a wrapper or a ribbon cable: lines of print, whose letters may be as large as a die."""
    side, pitch = 2 * SIDE, int(spread(rng, 12, 50))
    mask, marks, edge = blank(side), blank(side), int(rng.integers(4, 70))
    mask[edge:-edge, 4:-4] = 255
    font, weight = int(rng.choice([0, 2, 3, 4, 6])), 1 + int(rng.random() * pitch / 12)
    for y in range(edge + pitch, side - edge + pitch // 2, round(pitch * rng.uniform(1, 1.6))):
        text = " ".join(words(rng, int(rng.integers(2, 6))) for _ in range(6))
        cv2.putText(
            marks, text, (int(rng.integers(-20, 20)), y), font, pitch / 34, (255,), weight, cv2.LINE_AA
        )
    ground = solid(rng, mask, _toy_colour(rng), 1)
    ink = paint(0, 0, 0.95) if ground.mean() < 0.12 else any_paint(rng) * 0.6
    return mixed(ground, ink, share(marks)), mask, spread(rng, 2.5, 8)


def lead(rng: Rng) -> Sprite:
    """A cable with a barrel on it: a ferrite, a plug or a pen's cap."""
    cable, barrel, ribs = blank(), blank(), blank()
    long, wide, rounding = (int(n) for n in rng.integers((10, 6, 2), (22, 11, 8)))
    for end in (2, SIDE - 3):
        far = (end, MIDDLE + int(rng.normal(0, 10)))
        cv2.line(cable, (MIDDLE, MIDDLE), far, (255,), int(rng.integers(3, 7)), cv2.LINE_AA)
    for weight in (-1, rounding):
        corners = (MIDDLE - long, MIDDLE - wide), (MIDDLE + long, MIDDLE + wide)
        cv2.rectangle(barrel, *corners, (255,), weight, cv2.LINE_AA)
    for x, y in rng.integers((-long, -wide), (long, wide), (rng.integers(0, 5), 2)) + MIDDLE:
        ribs[y : y + rng.integers(1, 9), x : x + rng.integers(1, 3)] = 255
    colour = paint(rng.uniform(0, 360), 0.25, spread(rng, 0.06, 0.3)) if rng.random() < 0.7 else plastic(rng)
    colours = mixed(colour * 0.7, solid(rng, barrel, colour, spread(rng, 1.5, 5)), share(barrel))
    return mixed(colours, colour * spread(rng, 0.2, 3), share(ribs)), cable | barrel, spread(rng, 3, 7)


IN_ROWS: dict[Thing, float] = {pawn: 3, counter: 3, minted: 1}
ALONE: dict[Thing, float] = {
    pawn: 5, figure: 1.5, counter: 3, minted: 3, dial: 3, track: 4, packet: 3, lead: 2.5,
}  # fmt: skip
