"""Ray-casts one die: a rounded cube, or a polyhedron."""

import math
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from procedure.dice import FACES, bottom_face
from vision.media.pixels import Array
from vision.scenes.geometry import Pose, View, unit
from vision.scenes.lighting import Lighting
from vision.scenes.randomness import Rng, clouds, spread
from vision.scenes.shading import Glare, Hits, glare_on, shade
from vision.scenes.styles import Style

# The cube's three pairs of faces, then the six pairs of bevels that stand in for its round edges.
SLABS = unit(
    np.array(
        [[1, 0, 0, 1, 1, 1, 1, 0, 0], [0, 1, 0, 1, -1, 0, 0, 1, 1], [0, 0, 1, 0, 0, 1, -1, 1, -1]],
        np.float32,
    )
).T
CORNERS = np.array(list(product((-0.92, 0.92), repeat=3)))


@dataclass(frozen=True, kw_only=True)
class Die:
    style: Style
    pose: Pose
    faces: tuple[int, ...]  # The values towards +x, +y, +z, -x, -y and -z.
    sweep: float = 0  # The radians that it spins on the spot while the shutter is open.
    glare: Glare | None = None

    @property
    def corners(self) -> Array:
        """Rows of points on the table, whose outline is the die's shadow."""
        return self.pose.place(self.style.polyhedron.corners if self.style.polyhedron else CORNERS)


def faces_under(rng: Rng, top: int) -> tuple[int, ...]:
    """A die's six faces, turned at random with `top` up."""
    sides = [face for face in FACES if face not in (top, bottom_face(top))]
    x = sides[rng.integers(4)]
    y = [face for face in sides if face not in (x, bottom_face(x))][rng.integers(2)]
    return (x, y, top, bottom_face(x), bottom_face(y), bottom_face(top))


def draw_die(picture: Array, die: Die, view: View, lighting: Lighting, rng: Rng) -> tuple[Array, Array]:
    """Paint the die into a linear picture, and give the rows and columns that it covers."""
    x, y, scale = view.project(die.pose.centre)[0]
    size_px = float(scale * die.pose.edge)
    reach = size_px * max(die.style.corner_reach, 1.4) * 0.56 * max(view.stretch, 1 / view.stretch) + 2
    grid: tuple[Array, ...] = np.meshgrid(
        np.arange(max(0, int(y - reach)), min(view.height, int(y + reach) + 1)),
        np.arange(max(0, int(x - reach)), min(view.width, int(x + reach) + 1)),
        indexing="ij",
    )
    rows, columns = grid
    if rows.size == 0:
        return rows.ravel(), columns.ravel()
    grain = clouds(rng, rows.shape, max(1.3, size_px * spread(rng, *die.style.grain)), die.style.streaks)
    rows, columns = rows.ravel(), columns.ravel()
    to_die = die.pose.axes.T.astype(np.float32)
    rays = to_die @ view.rays(columns.astype(np.float32) + 0.5, rows.astype(np.float32) + 0.5)
    eye = (to_die @ (view.eye - die.pose.centre) * 2 / die.pose.edge).astype(np.float32)[:, None]
    near, far = _crossing(eye, rays, die.style)
    pixel = 2 / size_px
    cover = np.clip((far - near) / (2.5 * pixel) + 0.5, 0, 1)
    hit = np.flatnonzero(cover)
    if hit.size == 0:
        return hit, hit
    rows, columns, rays = rows[hit], columns[hit], rays.take(hit, 1)
    behind = picture[rows, columns].T
    hits = Hits(
        points=eye + rays * near[hit], rays=rays, pixel=pixel, grain=grain.ravel()[hit], behind=behind
    )
    colour = shade(hits, die.style, die.faces, die.pose, lighting, rng)
    if die.glare:
        colour += glare_on(hits, die.glare, rng)
    if die.sweep:
        axis = view.project(die.pose.place(np.array([0, 0, 1.0])))[0, :2]
        return _draw_spinning(
            picture, rows, columns, np.vstack([colour, np.ones(hit.size)]) * cover[hit], axis, die.sweep
        )
    picture[rows, columns] = (behind + (colour - behind) * cover[hit]).T
    return rows, columns


def _draw_spinning(
    picture: Array, rows: Array, columns: Array, layer: Array, axis: Array, sweep: float
) -> tuple[Array, Array]:
    """Smear a layer of colour and cover round the pixel `axis`, which is true of a view from above."""
    reach = int(np.hypot(columns - axis[0], rows - axis[1]).max()) + 2
    left, top = (max(0, int(at) - reach) for at in axis)
    patch = picture[top : int(axis[1]) + reach + 1, left : int(axis[0]) + reach + 1]
    still = np.zeros((*patch.shape[:2], 4), np.float32)
    still[rows - top, columns - left] = layer.T
    centre, angles = tuple(axis - (left, top) - 0.5), np.linspace(-0.5, 0.5, 28) * math.degrees(sweep)
    turns = (cv2.getRotationMatrix2D(centre, angle, 1) for angle in angles)
    smear = np.mean([cv2.warpAffine(still, turn, patch.shape[1::-1]) for turn in turns], 0)
    patch[:] = patch * (1 - smear[..., 3:]) + smear[..., :3]
    down, across = np.nonzero(smear[..., 3] > 0.4)
    return down + top, across + left


def _crossing(eye: Array, rays: Array, style: Style) -> tuple[Array, Array]:
    """How far along each ray the die begins and ends. A miss ends before it begins."""
    if style.polyhedron:
        return style.polyhedron.crossing(eye, rays)
    bevel = 2**0.5 * (1 - style.edge_radius) + style.edge_radius
    half = np.array([1] * 3 + [bevel] * 6, np.float32)[:, None]
    pace = 1 / (SLABS @ rays + np.float32(1e-7))
    middle, span = -(SLABS @ eye) * pace, half * np.abs(pace)
    closest = -(eye * rays).sum(0)
    inside = style.ball**2 - ((eye + rays * closest) ** 2).sum(0)
    chord = np.sign(inside) * np.sqrt(np.abs(inside))
    near = np.maximum((middle - span).max(0), closest - chord)
    return near, np.minimum((middle + span).min(0), closest + chord)
