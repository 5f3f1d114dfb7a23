"""Random training scenes, with everything that the networks should learn about each die."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from procedure.dice import Colour
from vision.faces import COLOURS, UNREADABLE
from vision.pixels import Array, Frame
from vision.scenes import clutter
from vision.scenes.chance import Rng, noise, pick, spread
from vision.scenes.cube import Die, faces_under
from vision.scenes.geometry import Pose, View
from vision.scenes.lighting import random_lighting, unevenness
from vision.scenes.optics import photograph, random_optics
from vision.scenes.sprites import lay
from vision.scenes.styles import random_style
from vision.scenes.surfaces import random_surface
from vision.scenes.table import overlaps, set_table

SIDE_PX = 208
MOST_DICE = 9
MOST_DECOYS = 5
# A die that is neither clearly readable nor clearly not. It teaches only that a die is there.
BORDERLINE = -1

DIE = np.dtype(
    [
        ("x", "f4"), ("y", "f4"), ("size", "f4"), ("kind", "i1"), ("colour", "i1"),
        ("visible", "f4"), ("slant", "f4", 2), ("pips", "f4", (6, 2)),
        ("lean", "f4"), ("rivals", "f4", (3, 2)),
    ]
)  # fmt: skip
# Unused rows of dice and decoys have size 0. A decoy is the x, y and size of a thing that is no die.
SAMPLE = np.dtype(
    [("frame", "u1", (SIDE_PX, SIDE_PX, 3)), ("dice", DIE, MOST_DICE), ("decoys", "f4", (MOST_DECOYS, 3))]
)

COLOUR_SHARES = {
    Colour.WHITE: 33, Colour.BLUE: 19, Colour.RED: 12, Colour.GREEN: 9,
    Colour.YELLOW: 8, Colour.BLACK: 9, Colour.OTHER: 10,
}  # fmt: skip
PIP_ZONE = np.array([(x, y, 1) for x, y in product(np.linspace(-0.62, 0.62, 7), repeat=2)])
BODY = np.array(list(product(np.linspace(-0.7, 0.7, 4), repeat=3)))


def render_sample(rng: Rng) -> tuple[Frame, Array, Array]:
    """One scene, in the order of SAMPLE's fields."""
    view = _random_view(rng)
    surface = random_surface(rng, (SIDE_PX, SIDE_PX), view.die_px)
    decoys = np.zeros((MOST_DECOYS, 3), np.float32)
    count = pick(rng, {0: 18, 1: 5, 2: 8, 3: 10, 5: 22, 7: 19, MOST_DICE: 18})
    count = min(count, 2) if view.die_px > 60 else count
    for decoy in decoys[: rng.integers(MOST_DECOYS + 1) if rng.random() < 0.5 or not count else 0]:
        sprite, place = pick(rng, clutter.THINGS)(rng), rng.uniform(10, SIDE_PX - 10, 2)
        if rng.random() < 0.25:
            place[rng.integers(2)] = rng.choice([2, SIDE_PX - 2]) + rng.normal(0, 0.25 * view.die_px)
        lay(surface, sprite, place[0], place[1], view.die_px, rng)
        decoy[:] = (*place, view.die_px * (sprite[2] * 0.65 if sprite[2] < 5 else 1))
    dice = _random_dice(rng, view, count)
    picture, owners = set_table(surface, dice, view, random_lighting(rng), rng)
    if dice and rng.random() < 0.27:
        x, y, size = view.project(dice[0].pose.centre)[0]
        thing = pick(
            rng, {clutter.finger: 5, clutter.pen: 2, clutter.card: 1, clutter.lump: 1, clutter.coin: 1}
        )
        dx, dy = rng.normal(0, 0.6 * size, 2)
        owners[lay(picture, thing(rng), x + dx, y + dy, size, rng) > 0.5] = -1
    picture *= unevenness(rng, view)[..., None]
    if rng.random() < 0.12:
        bloom = np.maximum(noise(rng, picture.shape, view.die_px * rng.uniform(1, 4)) - 0.4, 0)
        picture += (bloom**2 * rng.uniform(0.1, 0.8) * np.where(owners < 0, 1, 0.25).astype(np.float32))[
            ..., None
        ]
    optics = random_optics(rng, min(view.die_px, 50))
    frame = photograph(picture, optics, rng)
    labels = np.zeros(MOST_DICE, DIE)
    for index, die in enumerate(dice):
        labels[index] = _label(die, view, frame, owners == index, optics.blur_px)
    return frame, labels, decoys


def _random_view(rng: Rng) -> View:
    """Slight tilts come from any side. Steep ones are upright, as people hold a camera."""
    # Close-ups show pips as large as dice, which must not be taken for dice.
    die_px = spread(rng, 60, 190) if rng.random() < 0.05 else spread(rng, 18, 52)
    tilt = pick(rng, {rng.uniform(0, 16): 42, rng.uniform(16, 37): 28, rng.uniform(25, 56): 30})
    steep = tilt > 37 or rng.random() < 0.3
    return View(
        width=SIDE_PX,
        height=SIDE_PX,
        die_px=die_px,
        distance=max(spread(rng, 6, 40), (600 if tilt > 25 else 380) / die_px),
        stretch=spread(rng, 0.75, 1.33) if rng.random() < 0.14 else 1,
        tilt=math.radians(tilt),
        roll=rng.normal(0, 0.2) if steep else rng.uniform(0, math.tau),
    )


def _random_dice(rng: Rng, view: View, count: int) -> list[Die]:
    dice: list[Die] = []
    matching, huddle, aligned = rng.random() < 0.3, rng.random(), rng.random() < 0.12
    for _ in range(count * 5):
        if len(dice) == count:
            break
        edge = 1 if matching else spread(rng, 0.82, 1.2)
        spin = rng.uniform(0, math.tau)
        x, y = view.table_point(*rng.uniform(0, SIDE_PX, 2))
        if dice and rng.random() < huddle:
            beside = dice[rng.integers(len(dice))].pose
            bearing, gap = rng.uniform(0, math.tau), rng.uniform(1, 1.5)
            if aligned:
                spin, bearing, gap = beside.spin, beside.spin + rng.integers(4) * math.pi / 2, 1.02
            gap *= (edge + beside.edge) / 2
            x, y = beside.x + gap * math.cos(bearing), beside.y + gap * math.sin(bearing)
        pose = Pose(x=x, y=y, edge=edge, spin=spin)
        if view.tilt < 0.4 and rng.random() < 0.17:
            on_an_edge = spin + rng.integers(4) * math.pi / 2
            towards = on_an_edge if rng.random() < 0.5 else rng.uniform(0, math.tau)
            pose = replace(pose, lean=rng.uniform(0.4, 0.85), lean_towards=towards)
        margin_px = view.die_px * (-0.1 if rng.random() < 0.25 else min(0.6, 60 / view.die_px))
        inside = np.abs(view.project(pose.centre)[0, :2] - SIDE_PX / 2).max() < SIDE_PX / 2 - margin_px
        if inside and not any(overlaps(pose, die.pose) for die in dice):
            style = dice[0].style if dice and matching else random_style(rng, pick(rng, COLOUR_SHARES))
            dice.append(Die(style=style, pose=pose, faces=faces_under(rng, int(rng.integers(1, 7)))))
    return dice


def _label(die: Die, view: View, frame: Frame, shown: Array, blur_px: float) -> tuple[object, ...]:
    pose = die.pose
    x, y, scale = view.project(pose.centre)[0]
    slant = view.slant(pose.centre, pose.axes[:, 2])
    # Whether a die is readable must not depend on its face, so every place for a pip counts.
    zone = view.project(pose.place(PIP_ZONE))
    clear = _share_shown(zone, shown)
    blur = blur_px / (scale * pose.edge)
    kind = die.faces[2] if clear > 0.93 and blur < 0.1 else BORDERLINE
    normals = np.array([view.slant(pose.centre, axis) for axis in pose.axes.T])
    normals *= np.sign(normals[:, 2:])
    # Any face of a leaning die that is in good view may be taken for its top.
    rivals = np.where((normals[:, 2:] > 0.5) & (pose.lean > 0), normals, slant)[:, :2]
    if pose.lean and slant[2] < math.cos(math.radians(34)):
        # By itself, a leaning die can look just like a flat one in a steep, upright view.
        upright = (normals[:, 2] > 0.45) & (-normals[:, 1] > np.abs(normals[:, 0]))
        frontal = normals[:, 2] > math.cos(math.radians(40))
        kind = BORDERLINE if (upright | frontal).any() else UNREADABLE
    if clear < 0.8 or blur > 0.115:
        kind = UNREADABLE
    pips = np.full((6, 2), -1e3, np.float32)
    places = die.style.pips(die.faces[2])
    pips[: len(places)] = view.project(pose.place(np.column_stack([places, np.ones(len(places))])))[:, :2]
    visible = _share_shown(view.project(pose.place(BODY)), shown)
    if _is_dark_blob(frame[_pixels(zone)], frame[_pixels(pips)]):
        visible = 0  # To call it a die would make one of every plug, shoe and shadow.
    colour = COLOURS.index(die.style.colour)
    return x, y, scale * pose.edge, kind, colour, visible, slant[:2], pips, pose.lean, rivals


def _is_dark_blob(top: Array, pips: Array) -> bool:
    if not (top.size and pips.size):
        return False
    body = np.percentile(top, 35, axis=0)
    return bool(body.max() < 80 and np.abs(pips.mean(0) - body).max() < 19)


def _share_shown(points: Array, shown: Array) -> float:
    return float(shown[_pixels(points)].sum() / len(points))


def _pixels(points: Array) -> tuple[Array, Array]:
    """The rows and columns of those points that fall inside the frame."""
    x, y = np.floor(points[:, :2]).astype(int).T
    inside = (x >= 0) & (x < SIDE_PX) & (y >= 0) & (y < SIDE_PX)
    return y[inside], x[inside]
