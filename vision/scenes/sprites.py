"""Small flat pictures of things: what they are drawn with, and how they are laid on a table."""

import math

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.randomness import Rng, clouds, mixed, spread, tinted

# Most things are drawn on a square of this side, then scaled and turned into place.
SIDE = 96
MIDDLE = SIDE // 2
# Its colours, its outline, and how many die widths the square spans.
Sprite = tuple[Array, Array, float]


def blank(side: int = SIDE) -> Array:
    return np.zeros((side, side), np.uint8)


def share(mask: Array) -> Array:
    return mask.astype(np.float32) / 255


def solid(rng: Rng, mask: Array, colour: Array, roundness_px: float) -> Array:
    """A lit body with rounded sides and perhaps a highlight."""
    height = cv2.GaussianBlur(share(mask), (0, 0), roundness_px)
    dy, dx = np.gradient(height * roundness_px * 2.5)
    slope = dx * rng.normal(0, 0.7) + dy * rng.normal(0, 0.7)
    light = np.clip(height * 0.8 + 0.2 + slope, 0.1, 2)
    light *= 1 + clouds(rng, mask.shape, spread(rng, 3, 30)) * rng.uniform(0, 0.15)
    glint = np.exp(-(((dx - 0.3) ** 2 + dy**2) * 40)) * rng.random() ** 3
    return np.asarray(tinted(light, colour) + glint[..., None])


def lay(
    picture: Array, sprite: Sprite, x: float, y: float, die_px: float, rng: Rng, turn_deg: float | None = None
) -> Array:
    """Put a thing and its shadow into the picture, and give the share of each pixel it hides."""
    colours, mask, widths = sprite
    height, width = picture.shape[:2]
    scale, middle = widths * die_px / len(mask), len(mask) // 2
    turn_deg = rng.uniform(0, 360) if turn_deg is None else turn_deg
    if scale < 0.7:
        colours, mask = (cv2.GaussianBlur(layer, (0, 0), 0.4 / scale) for layer in (colours, mask))
    reach = math.ceil(widths * die_px * 0.7)
    left, top = max(0, int(x) - reach), max(0, int(y) - reach)
    window = np.s_[top : max(0, int(y) + reach), left : max(0, int(x) + reach)]
    hidden, patch = np.zeros((height, width), np.float32), picture[window]
    if min(patch.shape[:2]) < 2:
        return hidden
    size = (patch.shape[1], patch.shape[0])
    matrix: Array = cv2.getRotationMatrix2D((middle, middle), turn_deg, scale)
    matrix[:, 2] += (x - left - middle, y - top - middle)
    hidden[window] = cv2.warpAffine(share(mask), matrix, size)
    hidden[window] = np.clip((hidden[window] - 0.5) * max(1, scale) + 0.5, 0, 1)
    colours = cv2.warpAffine(colours.astype(np.float32), matrix, size)
    matrix[:, 2] += rng.normal(0, die_px * 0.1, 2)
    shadow = cv2.warpAffine(cv2.GaussianBlur(share(mask), (0, 0), 1.5), matrix, size)
    picture[window] = mixed(patch * (1 - shadow * rng.uniform(0, 0.7))[..., None], colours, hidden[window])
    return hidden
