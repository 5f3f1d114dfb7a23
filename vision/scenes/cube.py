"""Ray-casts and shades one die."""

from dataclasses import dataclass

import cv2
import numpy as np

from procedure.dice import FACES, bottom_face
from vision.pixels import Array
from vision.scenes.chance import Rng, clouds, spread
from vision.scenes.geometry import Pose, View, unit
from vision.scenes.lighting import Lighting
from vision.scenes.styles import Style
from vision.scenes.surfaces import words

# The cube's three pairs of faces, then the six pairs of bevels that stand in for its round edges.
SLABS = unit(
    np.array(
        [[1, 0, 0, 1, 1, 1, 1, 0, 0], [0, 1, 0, 1, -1, 0, 0, 1, 1], [0, 0, 1, 0, 0, 1, -1, 1, -1]],
        np.float32,
    )
).T


@dataclass(frozen=True, kw_only=True)
class Die:
    style: Style
    pose: Pose
    faces: tuple[int, ...]  # The values towards +x, +y, +z, -x, -y and -z.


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
    reach = size_px * die.style.corner_reach * 0.56 * max(view.stretch, 1 / view.stretch) + 2
    grid: tuple[Array, ...] = np.meshgrid(
        np.arange(max(0, int(y - reach)), min(view.height, int(y + reach) + 1)),
        np.arange(max(0, int(x - reach)), min(view.width, int(x + reach) + 1)),
        indexing="ij",
    )
    rows, columns = grid
    if rows.size == 0:
        return rows.ravel(), columns.ravel()
    grain = clouds(rng, rows.shape, max(2, size_px * spread(rng, 0.06, 0.5)), spread(rng, 0.5, 3))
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
    colour = _shade(die, eye + rays * near[hit], rays, pixel, grain.ravel()[hit], behind, lighting, rng)
    picture[rows, columns] = (behind + (colour - behind) * cover[hit]).T
    return rows, columns


def _crossing(eye: Array, rays: Array, style: Style) -> tuple[Array, Array]:
    """How far along each ray the die begins and ends. A miss ends before it begins."""
    bevel = 2**0.5 * (1 - style.edge_radius) + style.edge_radius
    half = np.array([1] * 3 + [bevel] * 6, np.float32)[:, None]
    pace = 1 / (SLABS @ rays + np.float32(1e-7))
    middle, span = -(SLABS @ eye) * pace, half * np.abs(pace)
    closest = -(eye * rays).sum(0)
    inside = _ball(style) ** 2 - ((eye + rays * closest) ** 2).sum(0)
    chord = np.sign(inside) * np.sqrt(np.abs(inside))
    near = np.maximum((middle - span).max(0), closest - chord)
    return near, np.minimum((middle + span).min(0), closest + chord)


def _ball(style: Style) -> float:
    return float(min(style.corner_reach, 3**0.5 * (1 - style.edge_radius) + style.edge_radius))


def _nearest_pip(die: Die, points: Array) -> tuple[Array, Array]:
    """For each point on the die: its face, and its offset from the nearest pip in pip radii."""
    size = np.abs(points)
    axis = np.where(size[2] >= np.maximum(size[0], size[1]), 2, size[1] > size[0])
    face = axis + 3 * (points[axis, np.arange(axis.size)] < 0)
    offsets = np.zeros_like(points)
    for index in np.flatnonzero(np.bincount(face)):
        on, value = np.flatnonzero(face == index), die.faces[index]
        u, v = (index + 1) % 3, (index + 2) % 3
        pips = die.style.pips(value)
        across, along = points[u, on], points[v, on]
        best = ((across - pips[:, :1]) ** 2 + (along - pips[:, 1:]) ** 2).argmin(0)
        radius = die.style.pip_radius * (die.style.ace_scale if value == 1 else 1)
        offsets[u, on] = (across - pips[best, 0]) / radius
        offsets[v, on] = (along - pips[best, 1]) / radius
    return face, offsets


def _normals(points: Array, style: Style, pixel: float) -> Array:
    flat = 1 - max(style.edge_radius, pixel)
    box = unit(np.sign(points) * np.maximum(np.abs(points) - flat, 0))
    radius = np.sqrt((points * points).sum(0))
    trimmed = np.clip((radius - _ball(style)) / (0.04 + style.edge_radius * 0.25) + 1, 0, 1)
    return np.asarray(box + trimmed * (points / radius - box) + points * (radius - 1) * 2 * style.dish)


def _ghost_pips(die: Die, points: Array, rays: Array, normals: Array) -> Array:
    """The pips of the far faces, as seen through a clear die."""
    inward = unit(rays * 0.67 - normals * 0.4) + np.float32(1e-6)
    exits = points + inward * ((np.sign(inward) - points) / inward).min(0)
    offsets = _nearest_pip(die, exits)[1]
    return np.asarray(np.clip((1.15 - np.sqrt((offsets**2).sum(0))) * 2, 0, 1))


def _lettering(die: Die, points: Array, face: Array, pixel: float, rng: Rng) -> Array:
    """Thin print between the pips of the top face."""
    sheet = np.zeros((64, 64), np.uint8)
    for y in {1: (20, 54), 2: (37,), 6: (37,)}.get(die.faces[2], ()):
        cv2.putText(sheet, words(rng, 5).upper(), (9, y), 0, rng.uniform(0.35, 0.5), (255,), 1, cv2.LINE_AA)
    ink = cv2.GaussianBlur(sheet, (0, 0), pixel * 13).astype(np.float32) / 255
    across, along = np.clip((points[:2] * 32 + 32).astype(int), 0, 63)
    return np.asarray(ink[across, 63 - along] * (face == 2))


def _tube(mirrored: Array, lighting: Lighting, rng: Rng) -> Array:
    """The reflection of a strip light or a ring light: thin bright streaks on edges, pips and faces."""
    axis = unit(lighting.tube_axis.astype(np.float32))
    off = (axis @ mirrored - rng.uniform(-0.2, 0.9)) / spread(rng, 0.05, 0.25)
    return np.asarray(np.clip(1 - off**2, 0, 1) * np.clip(mirrored[2] * 3, 0, 1) * lighting.tube)


def _streak(points: Array, pixel: float, rng: Rng) -> Array:
    """A row of LEDs mirrored in a face that is not quite flat: a short arc, whole or in beads."""
    angle = rng.uniform(0, 2 * np.pi)
    x, y = points[:2] - rng.uniform(-0.75, 0.75, (2, 1)).astype(np.float32)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    width = spread(rng, 0.025, 0.13)
    blurred = np.hypot(width, pixel * 0.5)
    line = np.exp(-np.minimum(((across - rng.normal(0, 0.5) * along**2) / blurred) ** 2, 20))
    ends = np.clip(2 - 2 * np.abs(along) / spread(rng, 0.25, 1.4), 0, 1)
    beads = 1 + np.sin(along * rng.uniform(14, 32)) * rng.random() * (rng.random() < 0.4)
    return np.asarray(line * ends * beads * (width / blurred), np.float32)


def _pip_glints(offsets: Array, towards: Array, sharpness: float, rng: Rng) -> Array:
    """A lamp in the hollow of each pip, and perhaps its echo opposite. Near the rim they notch the pip."""
    bearing = unit(towards[:, None] * (offsets != 0) + np.float32(1e-6))
    away, size = rng.uniform(0.35, 0.9), spread(rng, 0.025, 0.12)
    blurred = size + 0.3 / sharpness**2
    lamp, echo = (
        np.exp(-np.minimum(((offsets + side * bearing) ** 2).sum(0) / blurred, 20)) for side in (away, -away)
    )
    return np.asarray((lamp + echo * max(0, rng.uniform(-0.7, 1))) * (size / blurred), np.float32)


def _shade(
    die: Die,
    points: Array,
    rays: Array,
    pixel: float,
    grain: Array,
    behind: Array,
    lighting: Lighting,
    rng: Rng,
) -> Array:
    style = die.style
    normals = _normals(points, style, pixel)
    face, offsets = _nearest_pip(die, points)
    from_pip = np.sqrt((offsets**2).sum(0))
    sharpness = float(style.pip_radius / pixel)
    in_pip = np.clip((1 - from_pip + grain * style.wear) * sharpness + 0.5, 0, 1)
    in_dimple = np.clip((1 + style.pip_rim * 0.3 - from_pip) * sharpness + 0.5, 0, 1)

    body = style.body[:, None] * (1 + grain * rng.uniform(0, 0.04))
    if style.marbling:
        body += (style.vein[:, None] - body) * np.clip(grain * 0.6 + 0.3, 0, 1) * style.marbling
    if style.clarity:
        tint = (style.body / style.body.max())[:, None]
        ghosts = _ghost_pips(die, points, rays, normals) * rng.uniform(0.05, 0.6)
        depth = 1 + np.abs(points).prod(0) * rng.uniform(-0.8, 2) + grain * 0.15
        ring = (np.sqrt((points * points).sum(0)) - rng.uniform(1.2, 1.42)) / rng.uniform(0.03, 0.12)
        depth += np.clip(1 - ring**2, 0, 1) * rng.uniform(-0.7, 2.5)
        through = (behind * rng.uniform(0.1, 0.6) + 0.05) * tint * depth + ghosts * (tint * 0.8 + 0.06)
        body += (through * min(1, float(style.body.max()) * 2.5) - body) * style.clarity
    inks = np.array([{1: style.ace, 4: style.four}.get(v, style.pip) for v in die.faces]).T
    ink = inks.take(face, 1) * (1 + grain * rng.uniform(0, 0.15))
    if style.brand is not None:
        body += (style.brand[:, None] - body) * _lettering(die, points, face, pixel, rng)
    body *= 1 - in_dimple * style.pip_rim
    albedo = np.maximum(body + (ink - body) * in_pip, 0)

    to_table = die.pose.axes.astype(np.float32)
    normals = to_table @ unit(normals - offsets * (in_dimple * style.pip_depth))
    rays = to_table @ rays
    facing = np.clip(-(normals * rays).sum(0), 0, 1)
    mirrored = rays + 2 * facing * normals
    table = np.array(cv2.mean(behind.T[None])[:3], np.float32)[:, None]
    sky = 0.5 + 0.5 * normals[2]
    low = np.clip(0.75 + 0.25 * (to_table[2] @ points), 0.4, 1)
    ambient = lighting.ambient.astype(np.float32)[:, None]
    light = (ambient * sky + table * (1 - sky) * 0.8) * low * (1 - 0.3 * style.pip_depth * in_dimple)
    shine = np.zeros_like(light)
    for lamp in lighting.lamps:
        towards, power = lamp.direction.astype(np.float32), lamp.power.astype(np.float32)[:, None]
        light += power * np.maximum(towards @ normals, 0)
        tight = min(4 / lamp.softness, 1.5 / pixel * 4) * (0.3 + style.gloss)
        glint = np.exp(np.maximum((towards @ mirrored - 1) * float(tight), -20))
        shine += power * glint * float(style.gloss * min(2.5, tight / 25))
        if style.pip_gloss:
            shine += _pip_glints(offsets, towards @ to_table, sharpness, rng) * in_pip * style.pip_gloss
    if style.clarity:
        light += (0.9 - light) * style.clarity * 0.6
    sweep = rng.normal(0, 0.6, 3).astype(np.float32) @ points + grain * rng.uniform(0, 0.25)
    window = np.clip(sweep * spread(rng, 0.4, 5) + 0.5, 0, 1) * lighting.sheen
    window *= np.clip(mirrored[2], 0, 1) * (1 - in_dimple * style.pip_depth)
    window += _tube(mirrored, lighting, rng) * style.gloss * (1 - 0.5 * in_dimple)
    if lighting.streak and rng.random() < 0.75:
        window += _streak(points, pixel, rng) * (face == 2) * lighting.streak
    surroundings = table + (ambient - table) * np.clip(mirrored[2] * 4 + 0.5, 0, 1)
    fresnel = 0.012 + (1 - facing) ** 4 * 0.6
    return np.asarray(albedo * light + shine + (surroundings * fresnel + window) * (0.3 + style.gloss))
