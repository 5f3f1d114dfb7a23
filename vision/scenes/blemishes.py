"""What can spoil a die's top face: a speck of dirt, or something thin that lies across it."""

import math
from itertools import product

import cv2
import numpy as np

from vision.media.pixels import Array
from vision.scenes.cube import Die
from vision.scenes.geometry import View
from vision.scenes.randomness import Rng, any_paint, mixed, noise, paint, spread

# A speck's likeness to a pip is its share of a pip's width, times its share of a pip's contrast.
# Above this, nobody could tell the two apart.
MOST_LIKENESS = 0.65


def pip_grid(die: Die) -> Array:
    """A row x, y for each of the nine places of the top face where a pip can be."""
    return np.asarray(np.array(list(product((-1, 0, 1), repeat=2))) * die.style.pip_spacing)


def on_top(die: Die, view: View, places: Array) -> Array:
    """For each x, y of the top face: its pixel x and y, and the pixels that a unit spans there."""
    return view.project(die.pose.place(np.column_stack([places, np.ones(len(places))])))


def add_speck(picture: Array, die: Die, view: View, rng: Rng) -> float:
    """Put a speck between the top face's pips. Gives its likeness to a pip, or 0 where none could be."""
    style, value = die.style, die.faces[2]
    at_a_pip = rng.random() < 0.65
    places = pip_grid(die) + rng.normal(0, 0.03, 2) if at_a_pip else rng.uniform(-0.7, 0.7, (9, 2))
    pip_radius = style.pip_radius * (style.ace_scale if value == 1 else 1)
    gaps = np.linalg.norm(places[:, None] - style.pips(value), axis=2).min(1)
    free = places[gaps > pip_radius + 0.8 * style.pip_radius]
    if not len(free):
        return 0
    # In the middle, it turns a 2 into a 3 and a 4 into a 5.
    place = min(free, key=lambda at: math.hypot(*at)) if rng.random() < 0.7 else rng.choice(free)
    ink, width = style.inks[value - 1], rng.uniform(0.25, 1)
    colour = ink if rng.random() < 0.6 else any_paint(rng)
    full_contrast = _contrast(colour, style.body) / (_contrast(ink, style.body) + 0.01) + 0.01
    strength = min(rng.uniform(0.3, 1.2), 1, MOST_LIKENESS / width / full_contrast)
    x, y, scale = on_top(die, view, place[None])[0]
    radius_px = width * style.pip_radius * scale * die.pose.edge / 2
    down, across = np.indices(picture.shape[:2], np.float32) + 0.5
    away = np.hypot(across - x, (down - y) / math.cos(view.tilt))
    away *= np.exp(noise(rng, away.shape, max(1.5, radius_px)) * 0.3 * rng.random() ** 2)
    cover = np.clip(radius_px - away + 0.5, 0, 1) * np.float32(strength)
    # Mixed as the eye sees it, so that half the strength is half the contrast.
    picture[:] = np.square(mixed(np.sqrt(np.maximum(picture, 0)), np.sqrt(colour * 0.9), cover))
    return width * strength * full_contrast if at_a_pip else 0


def _contrast(a: Array, b: Array) -> float:
    return float(np.linalg.norm(np.sqrt(a) - np.sqrt(b)))


def add_line(picture: Array, die: Die, view: View, rng: Rng) -> Array:
    """Lay a hair, a wire or a stick across the top face. Gives the pixels where it could hide a pip."""
    ends = rng.choice(pip_grid(die), 2, replace=False) + rng.normal(0, rng.choice([0.03, 0.25]), (2, 2))
    (x, y, scale), (other_x, other_y, _) = on_top(die, view, ends)
    bearing, edge_px = math.atan2(other_y - y, other_x - x), scale * die.pose.edge
    down, across = np.indices(picture.shape[:2], np.float32) + 0.5
    along = (across - x) * math.cos(bearing) + (down - y) * math.sin(bearing)
    aside = (down - y) * math.cos(bearing) - (across - x) * math.sin(bearing)
    aside -= along**2 / edge_px * rng.normal(0, 0.08) * (rng.random() < 0.4)
    pips_wide = spread(rng, 0.15, 0.4) if rng.random() < 0.2 else rng.uniform(0.55, 1.7)
    half_px = pips_wide * die.style.pip_radius * edge_px / 2
    cover = np.clip(half_px - np.abs(aside) + 0.5, 0, min(1, 2 * half_px)).astype(np.float32)
    cover *= along < edge_px * spread(rng, 1, 20)
    if rng.random() < 0.6:
        shadow = np.roll(cv2.GaussianBlur(cover, (0, 0), 1.5), rng.integers(-4, 5, 2), (0, 1))
        picture *= (1 - shadow * rng.uniform(0, 0.6))[..., None]
    colours = paint(0, 0, rng.uniform(0.02, 0.2)), paint(0, 0, 0.9), die.style.body, any_paint(rng)
    picture[:] = mixed(picture, colours[rng.integers(4)], cover)
    return np.asarray((cover > 0.5) & (pips_wide > 0.5))
