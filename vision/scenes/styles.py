"""The kinds of dice that people own."""

from dataclasses import dataclass

import numpy as np

from procedure.dice import Colour, pip_places
from vision.pixels import Array
from vision.scenes.chance import Rng, paint, pick, spread

Span = tuple[float, float]

# Hue in degrees, saturation and value, as the plastic looks in white light.
BODIES: dict[Colour, dict[tuple[Span, Span, Span], float]] = {
    Colour.WHITE: {((0, 360), (0, 0.05), (0.8, 0.98)): 3, ((36, 62), (0.04, 0.32), (0.68, 0.97)): 2},
    Colour.BLUE: {
        ((198, 236), (0.6, 1), (0.4, 0.9)): 3,
        ((212, 246), (0.45, 0.9), (0.18, 0.42)): 2,
        ((190, 208), (0.65, 1), (0.3, 0.8)): 0.6,
    },
    Colour.RED: {((-12, 12), (0.62, 1), (0.42, 0.95)): 1},
    Colour.GREEN: {((90, 172), (0.5, 1), (0.25, 0.8)): 1},
    Colour.YELLOW: {((35, 64), (0.5, 1), (0.72, 0.98)): 1},
    Colour.BLACK: {((0, 360), (0, 0.14), (0.05, 0.2)): 1},
    Colour.OTHER: {
        ((19, 29), (0.8, 1), (0.7, 1)): 1.1,
        ((24, 40), (0.4, 0.9), (0.3, 0.58)): 0.8,
        ((272, 320), (0.45, 0.95), (0.2, 0.75)): 2,
        ((262, 290), (0.28, 0.5), (0.65, 0.9)): 0.6,
        ((315, 345), (0.28, 0.6), (0.75, 1)): 0.6,
    },
}


@dataclass(frozen=True, kw_only=True)
class Style:
    """A make of die. Lengths are in half edges."""

    colour: Colour
    body: Array
    pip: Array
    ace: Array  # The colour of the one, which is often red.
    four: Array
    edge_radius: float
    corner_reach: float  # The ball that trims the corners: 1.41 leaves round faces.
    pip_radius: float
    pip_spacing: float
    six_spacing: Span  # Between the six's rows, and along them, as shares of pip_spacing.
    ace_scale: float
    straight_two: bool
    pip_depth: float
    pip_rim: float
    pip_gloss: float  # Enamel in a hollow mirrors the lamp in every pip.
    wear: float  # How ragged the paint in the pips is.
    brand: Array | None  # The colour of a maker's name or a serial number, on the one, two and six.
    dish: float  # How far the faces have sunk or bulged, which bends reflections across them.
    gloss: float
    clarity: float  # 0 is opaque.
    marbling: float
    vein: Array

    def pips(self, value: int) -> Array:
        """A row x, y for each pip of a face."""
        places = np.array(pip_places(value), np.float32) * self.pip_spacing
        if value == 2 and self.straight_two:
            places *= (0, 0.9)
        if value == 6:
            places *= self.six_spacing
        return places


def random_style(rng: Rng, colour: Colour, *, plain: bool = False) -> Style:
    """A die of the given colour. A `plain` one is opaque, with black or white pips."""
    body = _body(rng, colour)
    pip = _pip(rng, colour, body, plain)
    red = paint(rng.uniform(-8, 8), rng.uniform(0.75, 1), rng.uniform(0.55, 0.9))
    eastern = rng.random() < (0.16 if colour is Colour.WHITE else 0.11)
    reddened = eastern and colour is Colour.WHITE
    if reddened and not plain and rng.random() < 0.5:
        pip = paint(rng.uniform(210, 240), rng.uniform(0.6, 1), rng.uniform(0.25, 0.65))
    corner_reach = rng.uniform(1.36, 1.5) if rng.random() < 0.5 else rng.uniform(1.5, 1.74)
    pip_radius = rng.triangular(0.12, 0.21, 0.27)
    widest = min(0.86 - pip_radius, (np.sqrt(corner_reach**2 - 1) - pip_radius) / 1.38)
    spacing = max(rng.uniform(0.38, 0.63), 1.9 * pip_radius)
    spacing = min(spacing, max(widest, 1.9 * pip_radius))
    fancy = not plain and colour is not Colour.WHITE
    # Dark, clear plastic with red pips, which differ from it in hue and hardly in brightness.
    smoked = fancy and rng.random() < {Colour.BLACK: 0.3, Colour.BLUE: 0.08, Colour.GREEN: 0.08}.get(
        colour, 0
    )
    if smoked:
        if colour is Colour.BLACK:
            body = paint(rng.uniform(0, 360), rng.uniform(0, 0.2), rng.uniform(0.14, 0.32))
        pip = paint(rng.uniform(-14, 8), rng.uniform(0.6, 0.95), rng.uniform(0.33, 0.7))
    return Style(
        colour=colour,
        body=body,
        pip=pip,
        ace=red if reddened else pip,
        four=red if reddened and rng.random() < 0.5 else pip,
        edge_radius=spread(rng, 0.05, 0.36),
        corner_reach=corner_reach,
        pip_radius=pip_radius,
        pip_spacing=spacing,
        six_spacing=(
            max(rng.uniform(0.52, 1.12), 1.15 * pip_radius / spacing),
            max(rng.uniform(0.88, 1.12), 2.08 * pip_radius / spacing),
        ),
        ace_scale=rng.uniform(1.3, 2.2) if eastern else 1 + 0.3 * rng.random() ** 4,
        straight_two=rng.random() < (0.5 if eastern else 0.12),
        pip_depth=rng.uniform(0, 1),
        pip_rim=rng.uniform(0.1, 0.7) if rng.random() < 0.3 else 0,
        pip_gloss=spread(rng, 0.2, 2) if rng.random() < 0.3 else 0,
        wear=rng.uniform(0.04, 0.2) if not plain and rng.random() < 0.15 else 0,
        brand=[red, pip, paint(48, 0.5, 0.9)][rng.integers(3)] if not plain and rng.random() < 0.1 else None,
        dish=rng.normal(0, 0.12),
        gloss=rng.random() ** 1.3,
        clarity=rng.uniform(0.2, 0.9) if fancy and rng.random() < (0.7 if smoked else 0.28) else 0,
        marbling=rng.uniform(0.2, 0.9) if fancy and rng.random() < 0.22 else 0,
        vein=body * spread(rng, 0.2, 3) if rng.random() < 0.7 else (body + _body(rng, Colour.OTHER)) / 2,
    )


def _body(rng: Rng, colour: Colour) -> Array:
    return paint(*(rng.uniform(*span) for span in pick(rng, BODIES[colour])))


def _pip(rng: Rng, colour: Colour, body: Array, plain: bool) -> Array:
    black = paint(rng.uniform(0, 360), rng.uniform(0, 0.3), rng.uniform(0.04, 0.24))
    white = paint(rng.uniform(20, 70), rng.uniform(0, 0.15), rng.uniform(0.75, 1))
    brightness = float(body.mean())
    if colour is Colour.WHITE:
        if plain or rng.random() < 0.92:
            return black
        return paint(rng.uniform(0, 360), rng.uniform(0.6, 1), rng.uniform(0.3, 0.7))
    if plain:
        return black if colour is Colour.YELLOW else white
    if brightness > 0.09 and rng.random() < (0.6 if colour is Colour.YELLOW else 0.15):
        return black
    if colour is not Colour.YELLOW and rng.random() < 0.3:
        gold = paint(rng.uniform(38, 70), rng.uniform(0.45, 0.95), rng.uniform(0.55, 0.95))
        red = paint(rng.uniform(-12, 22), rng.uniform(0.55, 1), rng.uniform(0.35, 0.85))
        return red if brightness < 0.12 and colour is not Colour.RED and rng.random() < 0.55 else gold
    return white * (rng.uniform(0.35, 1) if brightness < 0.08 else 1)
