"""What a camera does to the light: colour cast, exposure, blur, noise, sharpening and JPEG."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.media.pixels import Array, Frame, resized
from vision.scenes.randomness import Rng, spread


@dataclass(frozen=True, kw_only=True)
class Optics:
    exposure: float = 0.9
    warmth: float = 0.0  # The log of red's gain; blue gets the opposite.
    greenness: float = 0.0
    haze: float = 0.0
    blur_px: float = 0.5
    streak_px: float = 0.0
    noise: float = 2.0  # In levels of 255.
    gamma: float = 1.0
    contrast: float = 0.0
    saturation: float = 1.0
    sharpening: float = 0.0
    levels: int = 256  # Fewer leave bands in smooth shading, as in a GIF or a cheap webcam.
    jpeg_quality: int | None = None


def random_optics(rng: Rng, die_px: float) -> Optics:
    """Any camera in any room, now and then too poor to read dice by."""
    poor = rng.random(5) < (0.08, 0.1, 0.06, 0.04, 0.3)
    dim, burnt, blurred, shaken, cast = poor
    exposure = spread(rng, 0.03, 0.4) if dim else spread(rng, 1.3, 5) if burnt else spread(rng, 0.5, 1.4)
    return Optics(
        exposure=exposure,
        warmth=rng.normal(0.08, 0.42) if cast else rng.normal(0, 0.1),
        greenness=rng.normal(0, 0.1 if cast else 0.035),
        haze=spread(rng, 0.001, 0.05) if rng.random() < 0.5 else 0,
        blur_px=die_px * spread(rng, 0.03, 0.15) if blurred else rng.uniform(0.25, 0.9),
        streak_px=die_px * spread(rng, 0.06, 0.35) if shaken else 0,
        noise=spread(rng, 0.3, 7),
        gamma=spread(rng, 0.8, 1.25),
        contrast=rng.uniform(0, 0.7),
        saturation=0 if rng.random() < 0.1 else rng.uniform(0.75, 1.25),
        sharpening=rng.uniform(0.2, 1.3) if rng.random() < 0.45 else 0,
        levels=int(rng.integers(10, 40)) if rng.random() < 0.04 else 256,
        jpeg_quality=int(rng.integers(35, 96)) if rng.random() < 0.85 else None,
    )


def photograph(light: Array, optics: Optics, rng: Rng) -> Frame:
    """The frame that a camera makes of a linear picture."""
    gains = np.exp([-optics.warmth, optics.greenness, optics.warmth])
    gains *= optics.exposure / gains.max() ** 0.6
    light = cv2.transform(light, np.column_stack([np.diag(gains), gains * optics.haze]))
    light = cv2.GaussianBlur(light, (0, 0), optics.blur_px)
    if optics.streak_px >= 1:
        light = cv2.filter2D(light, -1, _streak(optics.streak_px, rng.uniform(0, math.pi)))
    levels = np.sqrt(np.clip(light, 0, 1)) * 255
    height, width = levels.shape[:2]
    blotches = rng.standard_normal((height // 3 + 1, width // 3 + 1, 3), np.float32)
    grain = rng.standard_normal((height, width), np.float32)
    levels += (resized(blotches, width, height) * 0.6 + cv2.merge([grain] * 3)) * optics.noise
    if optics.sharpening:
        levels += (levels - cv2.GaussianBlur(levels, (0, 0), 1.3)) * optics.sharpening
    levels = cv2.transform(levels, np.eye(3) * optics.saturation + (1 - optics.saturation) / 3)
    tone = np.linspace(0, 1, 256) ** optics.gamma
    tone += (tone * tone * (3 - 2 * tone) - tone) * optics.contrast
    tone = np.rint(tone * (optics.levels - 1)) / (optics.levels - 1)
    frame = cv2.LUT(np.clip(levels, 0, 255).astype(np.uint8), np.rint(tone * 255).astype(np.uint8))
    if optics.jpeg_quality is not None:
        packed = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, optics.jpeg_quality])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return frame


def _streak(length_px: float, angle: float) -> Array:
    half = math.ceil(length_px / 2)
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    for t in np.linspace(-length_px / 2, length_px / 2, 32):
        kernel[round(half + t * math.sin(angle)), round(half + t * math.cos(angle))] += 1 / 32
    return kernel
