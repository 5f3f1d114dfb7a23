"""Where the camera and the dice of a training scene are, and which dice they are."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from procedure.dice import FACES, Colour
from vision.scenes import unfamiliar
from vision.scenes.cube import Die, faces_under
from vision.scenes.geometry import Pose, View
from vision.scenes.randomness import Rng, pick, spread
from vision.scenes.shading import Glare
from vision.scenes.styles import Style, random_style
from vision.scenes.table import overlaps
from vision.scenes.unfamiliar import Glyphs
from vision.training.labels import MOST_DICE, SIDE_PX

COLOUR_SHARES = {
    Colour.WHITE: 36, Colour.BLUE: 17, Colour.RED: 12, Colour.GREEN: 8,
    Colour.YELLOW: 7, Colour.BLACK: 12, Colour.OTHER: 8,
}  # fmt: skip
UNFAMILIAR_SHARE = 0.2
# A rounder die that shows a one looks the same whether it spins or not, so it is only shown at rest.
SQUARE_ENOUGH_TO_SMEAR = 1.55


def random_view(rng: Rng) -> View:
    """Slight tilts come from any side. Steep ones are upright, as people hold a camera."""
    # Close-ups show pips as large as dice, which must not be taken for dice.
    die_px = spread(rng, 60, 190) if rng.random() < 0.11 else spread(rng, 15, 52)
    tilt = pick(rng, {rng.uniform(0, 16): 48, rng.uniform(16, 37): 27, rng.uniform(25, 56): 25})
    steep = tilt > 37 or rng.random() < 0.3
    return View(
        width=SIDE_PX,
        height=SIDE_PX,
        die_px=die_px,
        distance=max(
            spread(rng, 6, 40) if die_px < 60 else spread(rng, 3, 20), (600 if tilt > 25 else 380) / die_px
        ),
        stretch=spread(rng, 0.75, 1.33) if rng.random() < 0.14 else 1,
        tilt=math.radians(tilt),
        roll=rng.normal(0, 0.2) if steep else rng.uniform(0, math.tau),
    )


def random_dice(rng: Rng, view: View, glyphs: Glyphs) -> list[Die]:
    """No dice, a close-up of one or two, a block of them, or a scattering."""
    count = pick(rng, {0: 20, 1: 4, 2: 10, 3: 14, 5: 23, 7: 17, 9: 8, MOST_DICE: 2})
    if view.die_px > 60:
        return [_centred(rng, view, glyphs)] if count > 3 else _scattered(rng, view, min(count, 2), glyphs)
    if count and rng.random() < 0.17 and not (style := _style(rng, glyphs)).polyhedron:
        return _packed(rng, view, style)
    return _scattered(rng, view, count, glyphs)


def _style(rng: Rng, glyphs: Glyphs) -> Style:
    style = random_style(rng, pick(rng, COLOUR_SHARES))
    # Faint marks on a dark body would teach that every plug and shoe is a die.
    legible = np.abs(np.sqrt(style.inks[1]) - np.sqrt(style.body)).max() > 0.35
    is_unfamiliar = legible and rng.random() < UNFAMILIAR_SHARE
    return pick(rng, unfamiliar.MAKES)(rng, style, glyphs) if is_unfamiliar else style


def _faces(rng: Rng, style: Style) -> tuple[int, ...]:
    """Ones and twos are the easiest faces to miss, and a logo is rare, so they come up more often."""
    logos = [face for face in FACES if not style.has_pips(face)]
    return faces_under(rng, int(rng.choice([1, 1, 2, *FACES, *FACES, *logos * 10])))


def _centred(rng: Rng, view: View, glyphs: Glyphs) -> Die:
    """One die in the middle, which may fill the frame."""
    x, y = view.table_point(*rng.normal(SIDE_PX / 2, 0.05 * SIDE_PX, 2))
    style = random_style(rng, Colour.BLACK) if rng.random() < 0.15 else _style(rng, glyphs)
    pose = Pose(x=x, y=y, spin=rng.uniform(0, math.tau))
    return Die(style=style, pose=pose, faces=_faces(rng, style), glare=_glare(rng, style))


def _packed(rng: Rng, view: View, style: Style) -> list[Die]:
    """Dice of one make, pushed together in a row or a block. A pitch below 1 leaves hardly any seam."""
    if rng.random() < 0.5:
        style = replace(style, corner_reach=1.74, edge_radius=spread(rng, 0.04, 0.25))
    rows, columns = pick(rng, {(1, 2): 8, (1, 3): 2, (1, 5): 4, (2, 2): 2, (2, 3): 2, (3, 4): 1})
    spin, pitch, jitter = rng.uniform(0, math.tau), rng.uniform(0.96, 1.04), spread(rng, 0.002, 0.05)
    if rng.random() < 0.4:
        spin = view.roll + rng.integers(4) * math.pi / 2 + rng.normal(0, 0.05)
    along, across = np.array([[math.cos(spin), math.sin(spin)], [-math.sin(spin), math.cos(spin)]]) * pitch
    middle = view.table_point(*rng.uniform(0.35, 0.65, 2) * SIDE_PX)
    # The pips of twos and threes line up across the seams.
    values = [2, 3] if rng.random() < 0.3 else [*FACES]
    dice = []
    for row, column in product(np.arange(rows) - (rows - 1) / 2, np.arange(columns) - (columns - 1) / 2):
        x, y = middle + along * column + across * (row + rng.normal(0, jitter))
        pose = Pose(x=x, y=y, spin=spin + rng.integers(4) * math.pi / 2 + rng.normal(0, jitter / 2))
        if _in_view(pose, view, -0.3 * view.die_px):
            dice.append(Die(style=style, pose=pose, faces=faces_under(rng, int(rng.choice(values)))))
    return dice


def _in_view(pose: Pose, view: View, margin_px: float) -> bool:
    return bool(np.abs(view.project(pose.centre)[0, :2] - SIDE_PX / 2).max() < SIDE_PX / 2 - margin_px)


def _scattered(rng: Rng, view: View, count: int, glyphs: Glyphs) -> list[Die]:
    dice: list[Die] = []
    matching, huddle, aligned = rng.random() < 0.35, rng.random(), rng.random() < 0.12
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
        if view.tilt < 0.4 and not aligned and rng.random() < 0.15:
            on_an_edge = spin + rng.integers(4) * math.pi / 2
            towards = on_an_edge if rng.random() < 0.5 else rng.uniform(0, math.tau)
            pose = replace(pose, lean=rng.uniform(0.35, 0.85), lean_towards=towards)
        margin_px = view.die_px * (-0.1 if rng.random() < 0.25 else min(0.6, 60 / view.die_px))
        if _in_view(pose, view, margin_px) and not any(overlaps(pose, die.pose) for die in dice):
            style = dice[0].style if dice and matching else _style(rng, glyphs)
            spins = view.tilt < 0.4 and not aligned and rng.random() < 0.055
            sweep = min(spread(rng, 0.45, 14), math.tau) if spins else 0
            faces = _faces(rng, style)
            if faces[2] == 1 and style.ball < SQUARE_ENOUGH_TO_SMEAR:
                sweep = 0
            pose = replace(pose, lean=0) if style.polyhedron else pose
            dice.append(Die(style=style, pose=pose, faces=faces, sweep=sweep, glare=_glare(rng, style)))
    return dice


def _glare(rng: Rng, style: Style) -> Glare | None:
    """Now and then a bulb's reflection, most often just where a pip could be."""
    if rng.random() > (0.02 if style.colour is Colour.WHITE else 0.075):
        return None
    place = pick(rng, {(0, 0): 4, tuple(rng.integers(-1, 2, 2)): 2, tuple(rng.uniform(-1.4, 1.4, 2)): 2})
    x, y = np.array(place) * style.pip_spacing + rng.normal(0, 0.04, 2)
    return Glare(x=x, y=y, radius=spread(rng, 0.1, 0.36), power=spread(rng, 0.6, 5))
