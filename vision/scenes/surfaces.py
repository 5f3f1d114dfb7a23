"""Tables, mats and floors, including the busy ones that look most like pips."""

import math
import string
from collections.abc import Callable

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.randomness import Rng, any_paint, clouds, mixed, noise, paint, pick, spread, tinted

Shape = tuple[int, int]
Surface = Callable[[Rng, Shape, float], Array]


def plain(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Paper, plastic, felt or stone."""
    field = clouds(rng, shape, die_px * spread(rng, 0.2, 4)) * spread(rng, 0.005, 0.2)
    field += noise(rng, shape, rng.uniform(1, 3)) * spread(rng, 0.005, 0.2)
    return tinted(np.exp(field), any_paint(rng))


def paper(rng: Rng, shape: Shape, die_px: float) -> Array:
    """A white sheet, on which a white die has hardly any outline."""
    field = 1 + noise(rng, shape, die_px * 3) * 0.03
    return tinted(field, paint(rng.uniform(0, 360), rng.uniform(0, 0.06), rng.uniform(0.75, 0.97)))


def wood(rng: Rng, shape: Shape, die_px: float) -> Array:
    streaks = clouds(rng, shape, max(1.5, die_px * spread(rng, 0.05, 0.5)), rng.uniform(6, 30))
    rings = np.sin(noise(rng, shape, die_px * rng.uniform(1, 4), 4) * rng.uniform(3, 16))
    pores = np.maximum(noise(rng, shape, 1.5, rng.uniform(2, 8)) - 1, 0)
    field = streaks * spread(rng, 0.04, 0.3) + rings * spread(rng, 0.02, 0.2) - pores * rng.uniform(0, 0.6)
    colour = paint(rng.uniform(10, 45), rng.uniform(0.08, 0.85), rng.uniform(0.3, 0.9))
    return tinted(np.exp(_turned(rng, field)), colour)


def carpet(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Tufts, gravel or speckled stone."""
    cell_px = max(1.3, die_px * spread(rng, 0.04, 0.4))
    field = _turned(rng, clouds(rng, shape, cell_px, spread(rng, 1, 3)))
    if rng.random() < 0.5:
        return tinted(np.exp(field * rng.uniform(0.25, 0.8)), any_paint(rng) * 0.7)
    share = np.clip((field - rng.uniform(-0.3, 1.3)) * spread(rng, 0.7, 5), 0, 1)
    return mixed(any_paint(rng), any_paint(rng), share)


def lattice(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Weave, mesh, tiles, checks, stripes or dots, in straight rows or in rings."""
    grid: Array = np.indices(shape, np.float32)
    y, x = grid
    x -= rng.uniform(-0.3, 1.3) * shape[1]
    y -= rng.uniform(-0.3, 1.3) * shape[0]
    period_px = max(3, die_px * spread(rng, 0.1, 2))
    if rng.random() < 0.3:
        x, y = np.hypot(x, y), np.arctan2(y, x) * rng.uniform(0.3, 1) * shape[0]
    angle, wobble = rng.uniform(0, math.pi), noise(rng, shape, period_px * 4) * spread(rng, 0.03, 1.5)
    skew = math.pi / 2 + rng.normal(0, 0.25)
    u, v = (
        np.sin((x * math.cos(a) + y * math.sin(a)) * (math.tau / period_px) + wobble)
        for a in (angle, angle + skew)
    )
    field: Array = [u * v, np.maximum(u, v), (u + v) / 2, u][rng.integers(4)]
    field = field + noise(rng, shape, max(1.5, period_px / 2)) * spread(rng, 0.01, 0.5)
    share = np.clip((field - rng.uniform(-0.2, 0.85)) * spread(rng, 1, 10) + 0.5, 0, 1)
    ground = any_paint(rng)
    other = any_paint(rng) if rng.random() < 0.5 else ground * spread(rng, 0.03, 0.7)
    return mixed(ground, other, share) if rng.random() < 0.5 else mixed(other, ground, share)


def printed(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Overlapping leaves, shapes and strokes, as on a game board or a tablecloth."""
    inks = [_ink(any_paint(rng)) for _ in range(rng.integers(2, 8))]
    sheet = np.full((*shape, 3), inks[0], np.uint8)
    for _ in range(int(spread(rng, 15, 160) * shape[0] * shape[1] / 5e4)):
        centre, ink = rng.random(2) * shape[::-1], inks[rng.integers(len(inks))]
        size, kind = die_px * spread(rng, 0.08, 1.6), rng.random()
        if kind < 0.5:
            box = (tuple(centre), (size * 2, size * spread(rng, 0.2, 2)), rng.uniform(0, 180))
            cv2.ellipse(sheet, box, ink, -1 if kind < 0.4 else 2, cv2.LINE_AA)
            continue
        points = (centre + rng.normal(0, size, (rng.integers(3, 6), 2))).astype(np.int32)
        if kind < 0.75:
            cv2.fillPoly(sheet, [points], ink, cv2.LINE_AA)
        else:
            cv2.polylines(sheet, [points], False, ink, int(rng.integers(1, 5)), cv2.LINE_AA)
    return _linear(sheet)


def lettering(rng: Rng, shape: Shape, die_px: float) -> Array:
    """A newspaper, a score sheet or a box lid."""
    sheet = np.zeros(shape, np.uint8)
    line_px = max(7, die_px * spread(rng, 0.25, 1.8))
    for y in np.arange(0, shape[0] + line_px, line_px * rng.uniform(1.1, 2.5)):
        text = words(rng, int(2 * shape[1] / line_px))
        cv2.putText(sheet, text, (0, int(y)), 0, line_px / 28, (255,), max(1, int(line_px / 9)), cv2.LINE_AA)
    ground, ink = (
        (any_paint(rng), any_paint(rng)) if rng.random() < 0.5 else (paint(0, 0, 0.9), paint(0, 0, 0.15))
    )
    return mixed(ground, ink, _turned(rng, sheet.astype(np.float32) / 255))


def board(rng: Rng, shape: Shape, die_px: float) -> Array:
    """A backgammon board's points and bar, or the squares of a chessboard."""
    down, across = np.indices(shape, np.float32) + rng.uniform(0, 999, (2, 1, 1)).astype(np.float32)
    width_px = die_px * rng.uniform(1.2, 3.2)
    column, along = np.divmod(across / width_px, 1)
    ground, dark = any_paint(rng) ** 0.5, any_paint(rng) * spread(rng, 0.02, 0.4)
    if rng.random() < 0.25:
        return mixed(ground, dark, _turned(rng, (column + down // width_px) % 2))
    taper = np.abs(down / (width_px * rng.uniform(9, 13)) % 1 - 0.5) * 1.15 - 0.07
    points = np.clip((taper - np.abs(along - 0.5)) * width_px, 0, 1)
    bar = (column % 7 == 0).astype(np.float32)
    inks = _turned(rng, cv2.merge([points * (column % 2), points * (1 - column % 2), bar]))
    for plane, ink in enumerate([dark, any_paint(rng), any_paint(rng) * spread(rng, 0.03, 1)]):
        ground = mixed(ground, ink, inks[..., plane])
    return ground


def plaid(rng: Rng, shape: Shape, die_px: float) -> Array:
    """A tea towel, tartan or squared paper: stripes that cross."""
    down, across = np.indices(shape, np.float32)
    twill = 1 - rng.random() * (np.sin((down + across) * spread(rng, 0.7, 2.5)) > 0)
    cloth = paper(rng, shape, die_px) * any_paint(rng) ** rng.uniform(0, 0.6)
    period_px = die_px * spread(rng, 0.3, 5)
    stripes = [
        ((run / period_px + rng.random()) % 1 < spread(rng, 0.04, 0.3)) * twill for run in (down, across) * 2
    ]
    for stripe in cv2.split(_turned(rng, np.dstack(stripes).astype(np.float32))):
        cloth = mixed(cloth, any_paint(rng), stripe * rng.uniform(0.3, 1))
    return np.asarray(cloth * (1 + noise(rng, shape, 1.6) * spread(rng, 0.01, 0.12))[..., None])


def dusty(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Dark glass, leather or felt with dust and scratches that catch the light, or paper with dark specks."""
    marks = np.zeros(shape, np.uint8)
    for x, y in (rng.random((int(spread(rng, 8, 300)), 2)) * shape[::-1]).tolist():
        size = die_px * spread(rng, 0.02, 0.13)
        box = ((x, y), (size * (spread(rng, 1, 20) if rng.random() < 0.1 else 1), size), rng.uniform(0, 180))
        cv2.ellipse(marks, box, (int(spread(rng, 20, 255)),), -1, cv2.LINE_AA)
    if rng.random() < 0.3:
        return mixed(paper(rng, shape, die_px), any_paint(rng) * 0.2, marks.astype(np.float32) / 255)
    ground = plain(rng, shape, die_px)
    ground *= spread(rng, 0.005, 0.08) / ground.mean()
    sheen = np.maximum(noise(rng, shape, spread(rng, 1.3, 4), spread(rng, 1, 3)), 0) ** 2
    sheen *= np.maximum(noise(rng, shape, die_px * 3), 0) * spread(rng, 0.003, 0.3)
    return np.asarray(ground + (sheen + np.square(marks / np.float32(255)))[..., None])


SURFACES: dict[Surface, float] = {
    plain: 18, paper: 12, wood: 14, carpet: 10, lattice: 14, printed: 7, lettering: 4, board: 9, plaid: 6,
    dusty: 8,
}  # fmt: skip


def random_surface(rng: Rng, shape: Shape, die_px: float) -> Array:
    """Any surface, sometimes with a tray, a plate or a mat on it."""
    surface = pick(rng, SURFACES)(rng, shape, die_px)
    if rng.random() < 0.3:
        outline = (
            rng.uniform(0.25, 0.75, 2) * shape[::-1],
            rng.uniform(0.35, 1.3) * rng.uniform(0.8, 1.2, 2) * shape,
        )
        box = (tuple(outline[0]), tuple(outline[1]), rng.uniform(0, 180))
        rim_px, masks = int(die_px * spread(rng, 0.05, 0.8)) + 1, np.zeros((2, *shape), np.uint8)
        if rng.random() < 0.5:
            points = cv2.boxPoints(box).astype(np.int32)
        else:
            x, y, a, b = (int(n) for n in (*outline[0], *outline[1] / 2))
            points = np.array(cv2.ellipse2Poly((x, y), (a, b), 0, 0, 360, 4), np.int32)
        cv2.fillPoly(masks[0], [points], (255,), cv2.LINE_AA)
        cv2.polylines(masks[1], [points], True, (255,), rim_px, cv2.LINE_AA)
        inside, rim = masks.astype(np.float32) / 255
        surface = mixed(surface, pick(rng, SURFACES)(rng, shape, die_px), inside)
        glints = np.exp(clouds(rng, shape, die_px * spread(rng, 0.1, 1)) * spread(rng, 0.03, 1.2))
        surface = mixed(surface, tinted(glints, any_paint(rng)), rim)
    return surface


def words(rng: Rng, length: int) -> str:
    letters = string.ascii_letters + string.digits + "  ..::%"
    return "".join(letters[i] for i in rng.integers(len(letters), size=length))


def _turned(rng: Rng, field: Array) -> Array:
    height, width = field.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    return cv2.warpAffine(field, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def _ink(colour: Array) -> tuple[float, ...]:
    return tuple(float(c) for c in np.sqrt(colour) * 255)


def _linear(sheet: Array) -> Array:
    return np.square(sheet.astype(np.float32) / 255)
