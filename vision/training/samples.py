"""Random training scenes, with everything that the networks should learn about each die."""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import numpy as np

from procedure.dice import Colour
from vision.media.pixels import Array, Frame
from vision.scenes import blemishes, boards, clutter, pieces
from vision.scenes.cube import Die
from vision.scenes.geometry import View
from vision.scenes.lighting import random_lighting, unevenness
from vision.scenes.optics import Optics, photograph, random_optics
from vision.scenes.randomness import Rng, any_paint, noise, pick, spread
from vision.scenes.sprites import lay
from vision.scenes.styles import plain_style
from vision.scenes.surfaces import paper, random_surface
from vision.scenes.table import set_table
from vision.scenes.unfamiliar import NO_GLYPHS, Glyphs, printed_marks
from vision.stages.prediction import COLOURS, UNFAMILIAR, UNREADABLE
from vision.training import labels
from vision.training.labels import BORDERLINE, NO_VALUE, SIDE_PX, UNKNOWN_COLOUR, Sample
from vision.training.layouts import random_dice, random_view
from vision.training.pictures import Photo, art_sprite, real_sample, real_surface

# A spin that smears the pips by less than this may still be read. A one has only its corners to smear,
# and until they are gone it looks like a rounded die at rest.
LEAST_SWEEP, LEAST_SWEEP_OF_A_ONE = math.radians(35), math.radians(85)
PIP_ZONE = np.array([(x, y, 1) for x, y in product(np.linspace(-0.62, 0.62, 7), repeat=2)])
BODY = np.array(list(product(np.linspace(-0.7, 0.7, 4), repeat=3)))
COVERS = {
    clutter.finger: 5, clutter.sheet: 3, clutter.coin: 2.5, clutter.pen: 1.5,
    clutter.card: 1, clutter.lump: 1,
}  # fmt: skip
# A speck where a pip could be, and this much like one, makes a face unreadable.
LIKE_A_PIP = 0.33
Decoy = tuple[float, ...]  # The x, y and size of a thing that is no die.


@dataclass(frozen=True, eq=False)
class OutsidePictures:
    """Other people's pictures, if there are any."""

    photos: list[Photo] = field(default_factory=list)
    backdrops: list[Photo] = field(default_factory=list)
    art: Array | None = None
    glyphs: Glyphs = NO_GLYPHS


def random_sample(rng: Rng, outside: OutsidePictures) -> Sample:
    if outside.photos and rng.random() < 0.13:
        return real_sample(rng, outside.photos)
    return render_sample(rng, outside)


def render_sample(rng: Rng, outside: OutsidePictures) -> Sample:
    view = random_view(rng)
    dice = random_dice(rng, view, outside.glyphs)
    bleached = rng.random() < 0.05  # White on white, so overexposed that little but the pips is left.
    if bleached:
        dice = [
            replace(die, style=plain_style(rng, Colour.WHITE)) if rng.random() < 0.6 else die for die in dice
        ]
    surface = paper(rng, (SIDE_PX,) * 2, view.die_px) if bleached else _surface(rng, view, dice, outside)
    decoys = _seams(dice, view)[:3] + _strew(rng, surface, view.die_px, outside, busy=not dice)
    picture, owners = set_table(surface, dice, view, random_lighting(rng, gentle=bleached), rng)
    specked = [_speck(rng, picture, die, view) for die in dice]
    if dice and rng.random() < 0.28:
        owners[_cover(rng, picture, *view.project(dice[0].pose.centre)[0])] = -1
    if dice and rng.random() < 0.11:
        owners[blemishes.add_line(picture, dice[-1], view, rng)] = -1
    picture *= unevenness(rng, view)[..., None]
    if rng.random() < 0.12:
        bloom = np.maximum(noise(rng, picture.shape, view.die_px * rng.uniform(1, 4)) - 0.4, 0) ** 2
        picture += (bloom * rng.uniform(0.1, 0.8) * np.where(owners < 0, 1, 0.25).astype(np.float32))[
            ..., None
        ]
    if rng.random() < 0.03 and (owners < 0).any():  # A light box, or a floor that is burnt out.
        picture[owners < 0] *= spread(rng, 1, 5) / (np.median(picture[owners < 0]) + 0.02)
    optics = random_optics(rng, min(view.die_px, 50))
    if bleached:
        optics = replace(optics, exposure=spread(rng, 1.3, 4.5), warmth=optics.warmth / 3)
    frame = photograph(picture, optics, rng)
    rows = [
        _label(die, view, frame, owners == index, optics, specked=specked[index])
        for index, die in enumerate(dice)
    ]
    return labels.sample(frame, rows, decoys)


def _surface(rng: Rng, view: View, dice: list[Die], outside: OutsidePictures) -> Array:
    """What the dice lie on: a table, a table of their own colour, or a hand."""
    photos = outside.photos if rng.random() < 0.45 else outside.backdrops
    real = photos and rng.random() < (0.12 if dice else 0.4)
    surface = real_surface(rng, photos) if real else random_surface(rng, (SIDE_PX,) * 2, view.die_px)
    if dice and rng.random() < 0.15:
        usual = np.median(surface[::8, ::8], (0, 1)) + 0.003
        surface = np.minimum(surface * (dice[0].style.body * spread(rng, 0.7, 1.2) / usual), 1)
    if dice and rng.random() < 0.04:
        x, y, size = view.project(dice[0].pose.centre)[0]
        lay(surface, clutter.palm(rng), x + rng.normal(0, size), y + rng.normal(0, size), size, rng)
    if view.die_px < 45 and rng.random() < 0.07:  # A tray that fills the picture.
        wall, edge = int(rng.integers(3, 16)), any_paint(rng)
        surface[:wall] = surface[-wall:] = surface[:, :wall] = surface[:, -wall:] = edge
    return surface.astype(np.float32)


def _seams(dice: list[Die], view: View) -> list[Decoy]:
    """The places between dice that touch, where half of each could pass for one die."""
    pairs = ((a.pose.centre, b.pose.centre) for a, b in combinations(dice, 2) if view.tilt < 0.5)
    return [tuple(view.project((a + b) / 2)[0]) for a, b in pairs if math.dist(a, b) < 1.1]


def _strew(rng: Rng, surface: Array, die_px: float, outside: OutsidePictures, *, busy: bool) -> list[Decoy]:
    """Lay things that are no dice, and give their rows for a sample's decoys."""
    decoys: list[Decoy] = []
    if rng.random() < (0.35 if busy else 0.14):
        sprite = pick(rng, pieces.IN_ROWS | boards.IN_ROWS)(rng)
        x, y = rng.uniform(30, SIDE_PX - 30, 2)
        centres = pieces.lay_rows(surface, sprite, x, y, die_px, rng)
        decoys += [
            (*centre, die_px * sprite[2] * 0.8)
            for centre in centres[:2]
            if 0 < centre.min() < centre.max() < SIDE_PX
        ]
    for _ in range(rng.integers(3, 9) if busy else rng.integers(1, 4) * (rng.random() < 0.6)):
        if outside.art is not None and rng.random() < 0.25:
            sprite = art_sprite(rng, outside.art)
        elif rng.random() < 0.15:
            sprite = printed_marks(rng, outside.glyphs)
        else:
            sprite = pick(rng, clutter.THINGS | pieces.ALONE | boards.ALONE)(rng)
        place = rng.uniform(10, SIDE_PX - 10, 2)
        if rng.random() < 0.2:
            place[rng.integers(2)] = rng.choice([2, SIDE_PX - 2]) + rng.normal(0, 0.25 * die_px)
        lay(surface, sprite, place[0], place[1], die_px, rng)
        decoys.append((*place, die_px * (sprite[2] * 0.65 if sprite[2] < 5 else 1)))
    return decoys


def _cover(rng: Rng, picture: Array, x: float, y: float, size: float) -> Array:
    """Lay something over or beside a die, and give the pixels that it hides."""
    thing = pick(rng, COVERS)
    dx, dy = rng.normal(0, (0.15 if thing is clutter.sheet else 0.55) * size, 2)
    return lay(picture, thing(rng), x + dx, y + dy, size, rng) > 0.5


def _speck(rng: Rng, picture: Array, die: Die, view: View) -> bool:
    """Now and then put a speck on a die, and say whether it could be taken for a pip."""
    plain = die.style.has_pips(die.faces[2]) and not (die.sweep or die.pose.lean or die.style.clarity)
    share = 0.2 if die.faces[2] in (2, 4) else 0.07
    return plain and rng.random() < share and blemishes.add_speck(picture, die, view, rng) > LIKE_A_PIP


def _covers_a_pip(die: Die, view: View, shown: Array) -> bool:
    """Whether most of any place for a pip is out of sight."""
    disc = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * 0.6 * die.style.pip_radius
    points = blemishes.on_top(die, view, (blemishes.pip_grid(die)[:, None] + disc).reshape(-1, 2))
    return any(_share_shown(place, shown) < 0.5 for place in points.reshape(-1, len(disc), 3))


def _hides_a_pip(die: Die) -> bool:
    """Whether glare could hide a pale pip in the middle, the one that tells a 3 from a 2."""
    glare, style = die.glare, die.style
    if glare is None or style.inks[die.faces[2] - 1].mean() < style.body.mean():
        return False
    return glare.power > 1 and glare.radius - math.hypot(glare.x, glare.y) > 0.6 * style.pip_radius


def _label(
    die: Die, view: View, frame: Frame, shown: Array, optics: Optics, *, specked: bool
) -> tuple[object, ...]:
    pose = die.pose
    x, y, scale = view.project(pose.centre)[0]
    slant = view.slant(pose.centre, pose.axes[:, 2])
    # Whether a die is readable must not depend on its face, so every place for a pip counts.
    zone = view.project(pose.place(PIP_ZONE))
    clear = _share_shown(zone, shown)
    blur = optics.blur_px / (scale * pose.edge)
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
    spins = die.sweep > (LEAST_SWEEP_OF_A_ONE if die.faces[2] == 1 else LEAST_SWEEP)
    if die.sweep:
        kind = BORDERLINE
    # A spinning one still shows its pip, so only `spins` tells it from a rounded one at rest.
    if die.faces[2] == 1 and die.sweep and clear > 0.93 and blur < 0.1:
        kind = 1
    covered = clear < 0.8 or (clear < 0.93 and _covers_a_pip(die, view, shown))
    if covered or specked or blur > 0.115 or (spins and die.faces[2] != 1) or _hides_a_pip(die):
        kind = UNREADABLE
    if not die.style.has_pips(die.faces[2]):
        kind = UNFAMILIAR if kind == die.faces[2] and not die.sweep else NO_VALUE
    pips = np.full((6, 2), -1e3, np.float32)
    places = die.style.pips(die.faces[2]) if die.style.has_pips(die.faces[2]) else np.zeros((0, 2))
    pips[: len(places)] = blemishes.on_top(die, view, places)[:, :2]
    visible = _share_shown(view.project(pose.place(BODY)), shown)
    top = frame[_pixels(zone)]
    if die.sweep:
        lost = top.max(initial=0) < 50
    elif len(places):
        lost = _is_blob(top, frame[_pixels(pips)])
    else:
        too_small = die.style.polyhedron is not None and (scale < 22 or blur > 0.05)
        lost = too_small or (len(top) > 0 and np.ptp(top, axis=0).max() < 42)
    if lost:
        visible = 0  # To call it a die would make one of every plug, shoe and shadow.
    size, colour = scale * pose.edge, _colour(die, optics)
    return x, y, size, kind, colour, visible, slant[:2], pips, pose.lean, rivals, spins, False


def _colour(die: Die, optics: Optics) -> int:
    colour = die.style.colour
    if not optics.saturation and colour not in (Colour.WHITE, Colour.BLACK):
        colour = Colour.OTHER  # A grey camera must never show a blue die.
    return UNKNOWN_COLOUR if colour is None else COLOURS.index(colour)


def _is_blob(top: Array, pips: Array) -> bool:
    """Whether the pips are lost in the dark, blurred away or burnt out."""
    if not (top.size and pips.size):
        return False
    body = np.percentile(top, 35, axis=0)
    return bool(np.abs(pips.mean(0) - body).max() < (24 if body.max() < 90 else 13))


def _share_shown(points: Array, shown: Array) -> float:
    return float(shown[_pixels(points)].sum() / len(points))


def _pixels(points: Array) -> tuple[Array, Array]:
    """The rows and columns of those points that fall inside the frame."""
    x, y = np.floor(points[:, :2]).astype(int).T
    inside = (x >= 0) & (x < SIDE_PX) & (y >= 0) & (y < SIDE_PX)
    return y[inside], x[inside]
