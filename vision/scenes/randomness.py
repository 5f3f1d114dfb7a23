"""Random numbers, colours and noise in the shapes that scenes need."""

import colorsys
import math
from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np

from vision.media.pixels import Array

Rng = np.random.Generator
T = TypeVar("T")


def spread(rng: Rng, low: float, high: float) -> float:
    """A number between two bounds, with every ratio equally likely."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def pick(rng: Rng, weights: Mapping[T, float]) -> T:
    """One key, as likely as its weight."""
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.random() * totals[-1]))]


def paint(hue_deg: float, saturation: float, value: float) -> Array:
    """A colour as linear blue, green and red. Scenes take the display gamma to be 2."""
    rgb = colorsys.hsv_to_rgb(hue_deg % 360 / 360, saturation, value)
    return np.array(rgb[::-1], np.float32) ** 2


def any_paint(rng: Rng) -> Array:
    """A colour from a home: mostly greys and browns, sometimes vivid."""
    kind = rng.random()
    if kind < 0.4:
        return paint(rng.uniform(0, 360), rng.uniform(0, 0.12), rng.uniform(0.08, 0.98))
    if kind < 0.65:
        return paint(rng.uniform(12, 45), rng.uniform(0.15, 0.8), rng.uniform(0.25, 0.9))
    return paint(rng.uniform(0, 360), rng.uniform(0.2, 1), rng.uniform(0.2, 0.95))


def noise(rng: Rng, shape: tuple[int, ...], cell_px: float, stretch: float = 1) -> Array:
    """Smooth noise of about unit spread, with bumps `cell_px` tall and `stretch` times as wide."""
    height, width = shape[:2]
    cells = (int(height / cell_px) + 2, int(width / (cell_px * stretch)) + 2)
    coarse = rng.standard_normal(cells, np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def clouds(rng: Rng, shape: tuple[int, ...], cell_px: float, stretch: float = 1) -> Array:
    """Noise with detail at three sizes."""
    field = noise(rng, shape, cell_px, stretch)
    for share in (0.4, 0.15):
        field += share**0.6 * noise(rng, shape, max(1.5, cell_px * share), stretch)
    return field * 0.8


def tinted(field: Array, colour: Array) -> Array:
    """A one-channel field times a colour."""
    return cv2.merge([field * float(channel) for channel in colour])


def mixed(under: Array, over: Array, share: Array) -> Array:
    """`over` laid on `under` where `share` nears 1. Each may be a picture or one colour."""
    planes: list[Array] = [under[..., c] + share * (over[..., c] - under[..., c]) for c in range(3)]
    return cv2.merge(planes)
