"""Lamps, the shadows that they cast, and how unevenly they fall."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.geometry import View
from vision.scenes.randomness import Rng, noise, spread


@dataclass(frozen=True, kw_only=True)
class Lamp:
    direction: Array  # From the table towards the lamp.
    power: Array
    softness: float  # How far a shadow's edge spreads, in die widths.


@dataclass(frozen=True, kw_only=True)
class Lighting:
    """Lamps and ambient light that add up to about 1 on the table."""

    lamps: tuple[Lamp, ...]
    ambient: Array
    sheen: float  # How much of a bright ceiling or window the top faces mirror.
    tube: float  # The same for a strip light.
    tube_axis: Array
    streak: float  # The same for a bare row or ring of LEDs, which leaves one sharp line.


def random_lighting(rng: Rng, *, gentle: bool = False) -> Lighting:
    """A room's light. `gentle` light is what the build guide asks for over a tray."""
    ambient = rng.uniform(0.4, 0.8) if gentle else rng.uniform(0.12, 0.9)
    count = 1 + int(rng.random() < 0.35)
    warmth = np.exp(np.array([-1, 0, 1]) * rng.normal(0, 0.04 if gentle else 0.1))
    lamps = []
    for _ in range(count):
        height = math.radians(rng.uniform(35, 70) if gentle else rng.uniform(14, 88))
        bearing = rng.uniform(0, math.tau)
        level = math.cos(height)
        lamps.append(
            Lamp(
                direction=np.array([level * math.cos(bearing), level * math.sin(bearing), math.sin(height)]),
                power=warmth * (1 - ambient) / count / max(0.4, math.sin(height)),
                softness=spread(rng, 0.02, 0.35),
            )
        )
    sheen = spread(rng, 0.02, 0.45) if not gentle and rng.random() < 0.25 else rng.uniform(0, 0.015)
    tube = spread(rng, 0.08, 1) if not gentle and rng.random() < 0.4 else 0
    return Lighting(
        lamps=tuple(lamps),
        ambient=ambient / warmth,
        sheen=sheen,
        tube=tube,
        tube_axis=rng.normal(size=3),
        streak=spread(rng, 0.2, 1.3) if not gentle and rng.random() < 0.24 else 0,
    )


def light_on_table(lighting: Lighting, view: View, corners: list[Array]) -> Array:
    """The light that reaches each pixel of the table past dice with these corners."""
    nearby = _shadow(view, corners, np.array([0, 0, 1.0]), 0.14)
    light = (1 - 0.75 * nearby)[..., None] * lighting.ambient.astype(np.float32)
    for lamp in lighting.lamps:
        lit = 1 - _shadow(view, corners, lamp.direction, lamp.softness)
        light += lit[..., None] * (lamp.power * lamp.direction[2]).astype(np.float32)
    return cv2.resize(light, (view.width, view.height))


def _shadow(view: View, dice: list[Array], direction: Array, softness: float) -> Array:
    """Shadows at half size, which is all that soft edges need."""
    mask = np.zeros((view.height // 2, view.width // 2), np.uint8)
    for corners in dice:
        cast = view.project(corners - np.outer(corners[:, 2] / direction[2], direction))
        outline = cv2.convexHull(np.clip(cast[:, :2] * 8 - 8, -3e4, 3e4).astype(np.int32))
        cv2.fillConvexPoly(mask, outline, (255,), cv2.LINE_AA, 4)
    return cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), softness * view.die_px / 2 + 0.2)


def unevenness(rng: Rng, view: View) -> Array:
    """A gain for each pixel: fall-off, and sometimes the shadow of an arm, a lens's dark corners or bands."""
    shape = (view.height // 4, view.width // 4)
    gain = np.exp(noise(rng, shape, view.die_px * rng.uniform(1, 4)) * rng.uniform(0, 0.35))
    if rng.random() < 0.25:
        edge = noise(rng, shape, view.die_px * rng.uniform(0.4, 2)) * spread(rng, 2, 25)
        gain *= 1 - rng.uniform(0.3, 0.85) * np.clip(edge, 0, 1)
    down, across = np.indices(shape, np.float32) / shape[0] - 0.5
    if rng.random() < 0.08:
        gain *= np.clip((rng.uniform(0.45, 0.7) - np.hypot(down, across)) * spread(rng, 3, 40), 0.02, 1)
    if rng.random() < 0.08:  # A flickering lamp under a rolling shutter, or the shadow of a blind.
        wave = np.sin((down + across * rng.normal(0, 0.3)) * spread(rng, 8, 60) + rng.uniform(0, math.tau))
        gain *= 1 + np.clip(wave * spread(rng, 1, 5), -1, 1) * rng.uniform(0.1, 0.5)
    return cv2.resize(gain, (view.width, view.height))
