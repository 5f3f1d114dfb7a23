"""The colour of each point of a die: its plastic and paint, the light on it, and what it mirrors."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.geometry import Pose, unit
from vision.scenes.lighting import Lighting
from vision.scenes.marks import ink_at
from vision.scenes.polyhedra import Polyhedron
from vision.scenes.randomness import Rng, spread
from vision.scenes.styles import Style
from vision.scenes.surfaces import words

TOP = 2  # The index of the face towards +z.
FAR_FROM_A_PIP = 9  # In pip radii.


@dataclass(frozen=True, kw_only=True)
class Glare:
    """A bare bulb, mirrored in the top face, where it can pass for a pip. Lengths are in half edges."""

    x: float
    y: float
    radius: float
    power: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Hits:
    """Where rays meet a die, in its own coordinates. Each array has a column for each pixel."""

    points: Array
    rays: Array
    pixel: float  # A pixel's width, in half edges.
    grain: Array  # Noise of about unit spread.
    behind: Array  # The picture that the die hides.


@dataclass(frozen=True, kw_only=True, eq=False)
class Pips:
    """For each hit: its face, its offset from the nearest pip in radii, its shares of paint and hollow."""

    face: Array
    offsets: Array
    paint: Array
    hollow: Array


def shade(
    hits: Hits, style: Style, faces: tuple[int, ...], pose: Pose, lighting: Lighting, rng: Rng
) -> Array:
    """Linear blue, green and red for each hit."""
    if style.polyhedron:
        pips, smooth = _polyhedron_surface(hits, style, style.polyhedron)
    else:
        pips, smooth = _pips(hits, style, faces), _normals(hits, style)
    albedo = _albedo(hits, style, faces, pips, smooth, rng)
    to_table = pose.axes.astype(np.float32)
    normals = to_table @ unit(smooth - pips.offsets * (pips.hollow * style.pip_depth))
    rays = to_table @ hits.rays
    facing = np.clip(-(normals * rays).sum(0), 0, 1)
    mirrored = rays + 2 * facing * normals
    table = np.array(cv2.mean(hits.behind.T[None])[:3], np.float32)[:, None]
    light = _light(normals, to_table[2] @ hits.points, table, style, pips, lighting)
    room = _room(mirrored, facing, table, lighting) + _bright_things(
        hits, mirrored, style, pips, lighting, rng
    )
    lamps = _lamps(hits, mirrored, to_table, style, pips, lighting, rng)
    return np.asarray(albedo * light + lamps + room * (0.3 + style.gloss))


def _nearest_pip(style: Style, faces: tuple[int, ...], points: Array) -> tuple[Array, Array]:
    """For each point on the die: its face, and its offset from the nearest pip in pip radii."""
    size = np.abs(points)
    axis = np.where(size[2] >= np.maximum(size[0], size[1]), 2, size[1] > size[0])
    face = axis + 3 * (points[axis, np.arange(axis.size)] < 0)
    offsets = np.zeros_like(points)
    for index in np.flatnonzero(np.bincount(face)):
        on, value = np.flatnonzero(face == index), faces[index]
        u, v = (index + 1) % 3, (index + 2) % 3
        if not style.has_pips(value):
            offsets[u, on] = FAR_FROM_A_PIP
            continue
        pips = style.pips(value)
        across, along = points[u, on], points[v, on]
        best = ((across - pips[:, :1]) ** 2 + (along - pips[:, 1:]) ** 2).argmin(0)
        radius = style.pip_radius * (style.ace_scale if value == 1 else 1)
        offsets[u, on] = (across - pips[best, 0]) / radius
        offsets[v, on] = (along - pips[best, 1]) / radius
    return face, offsets


def _pips(hits: Hits, style: Style, faces: tuple[int, ...]) -> Pips:
    face, offsets = _nearest_pip(style, faces, hits.points)
    away = (np.abs(offsets) ** float(style.pip_power)).sum(0) ** float(1 / style.pip_power)
    sharpness = float(style.pip_radius / hits.pixel)
    paint = np.clip((1 - away + hits.grain * style.wear) * sharpness + 0.5, 0, 1)
    if style.pip_ring:
        paint *= np.clip((np.abs(away - style.pip_ring) - 0.1) * sharpness + 0.5, 0, 1)
    hollow = np.clip((1 + style.pip_rim * 0.3 - away) * sharpness + 0.5, 0, 1)
    for index, value in enumerate(faces):
        if (mark := style.marks[value - 1]) is not None and (on := face == index).any():
            across, down = hits.points[(index + 1) % 3, on], hits.points[(index + 2) % 3, on]
            paint[on] = ink_at(mark, across, down if index > 2 else -down, hits.pixel)
    return Pips(face=face, offsets=offsets, paint=paint, hollow=hollow)


def _polyhedron_surface(hits: Hits, style: Style, shape: Polyhedron) -> tuple[Pips, Array]:
    """The paint of its numerals, and its normals."""
    face, normals = shape.faces_at(hits.points, max(style.edge_radius / 2, hits.pixel))
    paint = np.zeros(face.size, np.float32)
    for index in np.unique(face):
        on, mark, (centre, *directions) = face == index, style.marks[index], shape.face_axes[index]
        assert mark is not None
        across, down = np.array(directions) @ (hits.points[:, on] - centre[:, None])
        paint[on] = ink_at(mark, across, down, hits.pixel * float(np.linalg.norm(directions[0])))
    offsets = np.full_like(hits.points, FAR_FROM_A_PIP)
    return Pips(face=face % 6, offsets=offsets, paint=paint, hollow=np.zeros_like(paint)), normals


def _normals(hits: Hits, style: Style) -> Array:
    """The normals of the die's shape, without its pips."""
    points, flat = hits.points, 1 - max(style.edge_radius, hits.pixel)
    box = unit(np.sign(points) * np.maximum(np.abs(points) - flat, 0))
    radius = np.sqrt((points * points).sum(0))
    trimmed = np.clip((radius - style.ball) / (0.04 + style.edge_radius * 0.25) + 1, 0, 1)
    return np.asarray(box + trimmed * (points / radius - box) + points * (radius - 1) * 2 * style.dish)


def _albedo(hits: Hits, style: Style, faces: tuple[int, ...], pips: Pips, normals: Array, rng: Rng) -> Array:
    body = style.body[:, None] * (1 + hits.grain * rng.uniform(0, 0.04))
    if style.marbling:
        body += (style.vein[:, None] - body) * np.clip(hits.grain * 0.6 + 0.3, 0, 1) * style.marbling
    if style.clarity:
        body += (_seen_through(hits, style, faces, normals, rng) - body) * style.clarity
    if style.disc is not None:
        from_middle = np.sqrt(np.maximum((hits.points**2).sum(0) - np.abs(hits.points).max(0) ** 2, 0))
        radius = style.pip_spacing * 1.42 + style.pip_radius * rng.uniform(1, 1.4)
        body += (style.disc[:, None] - body) * np.clip((radius - from_middle) / hits.pixel + 0.5, 0, 1)
    if style.brand is not None:
        body += (style.brand[:, None] - body) * _lettering(hits, faces[TOP], rng) * (pips.face == TOP)
    body *= 1 - pips.hollow * style.pip_rim
    inks = np.array([style.inks[value - 1] for value in faces]).T
    ink = inks.take(pips.face, 1) * (1 + hits.grain * rng.uniform(0, 0.15))
    return np.asarray(np.maximum(body + (ink - body) * pips.paint, 0))


def _seen_through(hits: Hits, style: Style, faces: tuple[int, ...], normals: Array, rng: Rng) -> Array:
    """What clear plastic shows: the table, the pips of the far faces, and light piped to its edges."""
    points, tint = hits.points, (style.body / style.body.max())[:, None]
    inward = unit(hits.rays * 0.67 - normals * 0.4) + np.float32(1e-6)
    exits = points + inward * ((np.sign(inward) - points) / inward).min(0)
    from_far_pip = np.sqrt((_nearest_pip(style, faces, exits)[1] ** 2).sum(0))
    ghosts = np.clip((1 - from_far_pip) * spread(rng, 2, 10) + 0.4, 0, 1) * rng.uniform(0.04, 0.42)
    depth = 1 + np.abs(points).prod(0) * rng.uniform(-0.8, 2) + hits.grain * 0.15
    ring = (np.sqrt((points * points).sum(0)) - rng.uniform(1.2, 1.42)) / rng.uniform(0.03, 0.12)
    depth += np.clip(1 - ring**2, 0, 1) * rng.uniform(-0.7, 2.5) * (style.corner_reach < 1.7)
    through = (hits.behind * rng.uniform(0.1, 0.7) + spread(rng, 0.01, 0.08)) * tint * depth
    through += ghosts * (tint * 0.8 + 0.06)
    on_edge = np.clip((np.sort(np.abs(points), 0)[1] - rng.uniform(0.84, 0.95)) * 20, 0, 1)
    glow = on_edge * np.clip(0.5 + hits.grain * 0.4, 0, 1) * style.edge_glow * (tint + 0.6) / 2
    return np.asarray(through * min(1, float(style.body.max()) * 2.5) + glow)


def _lettering(hits: Hits, value: int, rng: Rng) -> Array:
    """Print between the pips of a face."""
    sheet = np.zeros((64, 64), np.uint8)
    for y in {1: (20, 54), 2: (37,), 6: (37,)}.get(value, ()):
        if value != 1 or rng.random() < 0.7:
            text, weight = words(rng, 7).upper(), int(rng.integers(1, 3 if value == 1 else 2))
            cv2.putText(sheet, text, (7, y), 0, rng.uniform(0.33, 0.5), (255,), weight, cv2.LINE_AA)
    ink = cv2.GaussianBlur(sheet, (0, 0), hits.pixel * 13).astype(np.float32) / 255
    across, along = np.clip((hits.points[:2] * 32 + 32).astype(int), 0, 63)
    return np.asarray(ink[across, 63 - along])


def _light(
    normals: Array, heights: Array, table: Array, style: Style, pips: Pips, lighting: Lighting
) -> Array:
    """What falls on each point, from the room, the table and the lamps."""
    sky = 0.5 + 0.5 * normals[2]
    light = lighting.ambient.astype(np.float32)[:, None] * sky + table * (1 - sky) * 0.8
    light *= np.clip(0.75 + 0.25 * heights, 0.4, 1) * (1 - 0.3 * style.pip_depth * pips.hollow)
    for lamp in lighting.lamps:
        lit = np.maximum(lamp.direction.astype(np.float32) @ normals, 0)
        light += lamp.power.astype(np.float32)[:, None] * lit
    return np.asarray(light + (0.9 - light) * style.clarity * 0.6)


def _room(mirrored: Array, facing: Array, table: Array, lighting: Lighting) -> Array:
    """The room and the table, mirrored most where the surface is seen edge on."""
    above = np.clip(mirrored[2] * 4 + 0.5, 0, 1)
    fresnel = 0.012 + (1 - facing) ** 4 * 0.6
    return np.asarray((table + (lighting.ambient.astype(np.float32)[:, None] - table) * above) * fresnel)


def _lamps(
    hits: Hits, mirrored: Array, to_table: Array, style: Style, pips: Pips, lighting: Lighting, rng: Rng
) -> Array:
    """The lamps' glints on the edges and in the pips."""
    shine = np.zeros_like(mirrored)
    for lamp in lighting.lamps:
        towards, power = lamp.direction.astype(np.float32), lamp.power.astype(np.float32)[:, None]
        tight = min(4 / lamp.softness, 6 / hits.pixel) * (0.3 + style.gloss)
        glint = np.exp(np.maximum((towards @ mirrored - 1) * float(tight), -20))
        shine += power * glint * float(style.gloss * min(2.5, tight / 25))
        if style.pip_gloss:
            in_pips = _pip_glints(pips.offsets, towards @ to_table, style.pip_radius / hits.pixel, rng)
            shine += in_pips * pips.paint * style.pip_gloss
    return shine


def _bright_things(
    hits: Hits, mirrored: Array, style: Style, pips: Pips, lighting: Lighting, rng: Rng
) -> Array:
    """Reflections of a window, a strip light, a row of LEDs and a bare bulb."""
    sweep = rng.normal(0, 0.6, 3).astype(np.float32) @ hits.points + hits.grain * rng.uniform(0, 0.25)
    seen = np.clip(sweep * spread(rng, 0.4, 5) + 0.5, 0, 1) * lighting.sheen
    seen *= np.clip(mirrored[2], 0, 1) * np.maximum(1 - pips.hollow * style.pip_depth, 0)
    seen += _tube(mirrored, lighting, rng) * style.gloss * (1 - 0.5 * pips.hollow)
    if lighting.streak and rng.random() < 0.75:
        seen += _streak(hits.points, hits.pixel, rng) * (pips.face == TOP) * lighting.streak
    return np.asarray(seen)


def glare_on(hits: Hits, glare: Glare, rng: Rng) -> Array:
    """A round spot with a halo, on the top face."""
    away = np.hypot(hits.points[0] - glare.x, hits.points[1] - glare.y) / glare.radius
    core = np.exp(-np.minimum(away ** rng.uniform(2, 4), 20))
    halo = np.exp(-np.minimum(away**2 / 4, 20)) * spread(rng, 0.01, 0.15)
    return np.asarray((core + halo) * glare.power * (hits.points[2] > 0.9), np.float32)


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
