"""The kinds of dice that people own."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from procedure.dice import FACES, Colour, pip_places
from vision.media.pixels import Array
from vision.scenes.polyhedra import Polyhedron
from vision.scenes.randomness import Rng, paint, pick, spread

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

    colour: Colour | None  # None if people would disagree on its name.
    body: Array
    inks: tuple[Array, ...]  # The colour of each face's pips, from the one to the six.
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
    pip_power: float = 2  # The norm that shapes a pip: 2 is round, 1 a diamond and 6 nearly square.
    pip_ring: float = 0  # Where a bird's-eye pip has its bare ring, in pip radii.
    wear: float  # How ragged the paint in the pips is.
    brand: Array | None  # The colour of a maker's name or a serial number, on the one, two and six.
    disc: Array | None = None  # The colour of a disc on each face, behind the pips.
    dish: float  # How far the faces have sunk or bulged, which bends reflections across them.
    gloss: float
    clarity: float = 0  # 0 is opaque.
    edge_glow: float = 0  # Clear plastic pipes light to its edges.
    marbling: float = 0
    vein: Array
    grain: Span = (0.06, 0.5)  # The least and greatest size of the marbling, in edges.
    streaks: float = 1  # How much longer than wide the marbling is.
    marks: tuple[Array | None, ...] = (None,) * 6  # What each face shows in place of pips, from the one up.
    polyhedron: Polyhedron | None = None  # Its shape, if it is no cube.

    def has_pips(self, value: int) -> bool:
        return self.polyhedron is None and self.marks[value - 1] is None

    @property
    def ball(self) -> float:
        """The distance from the centre to a corner."""
        return float(min(self.corner_reach, 3**0.5 * (1 - self.edge_radius) + self.edge_radius))

    def pips(self, value: int) -> Array:
        """A row x, y for each pip of a face."""
        places = np.array(pip_places(value), np.float32) * self.pip_spacing
        if value == 2 and self.straight_two:
            places *= (0, 0.9)
        if value == 6:
            places *= self.six_spacing
        return places


def plain_style(rng: Rng, colour: Colour) -> Style:
    """An opaque plastic die of any shape, with black or white pips."""
    body = _body(rng, colour)
    pip = _black(rng) if colour in (Colour.WHITE, Colour.YELLOW) else _white(rng)
    eastern = rng.random() < (0.16 if colour is Colour.WHITE else 0.11)
    red = _red(rng) if eastern and colour is Colour.WHITE else pip
    corner_reach = rng.uniform(1.36, 1.5) if rng.random() < 0.5 else rng.uniform(1.5, 1.74)
    pip_radius = rng.triangular(0.12, 0.21, 0.27)
    widest = min(0.86 - pip_radius, (np.sqrt(corner_reach**2 - 1) - pip_radius) / 1.38)
    spacing = max(min(rng.uniform(0.38, 0.63), widest), 1.9 * pip_radius)
    return Style(
        colour=colour,
        body=body,
        inks=(red, pip, pip, red if rng.random() < 0.5 else pip, pip, pip),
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
        wear=0,
        brand=None,
        dish=rng.normal(0, 0.12),
        gloss=rng.random() ** 1.3,
        vein=body * spread(rng, 0.2, 3) if rng.random() < 0.7 else (body + _body(rng, Colour.OTHER)) / 2,
    )


def random_style(rng: Rng, colour: Colour) -> Style:
    """Any make of die. Some makes, such as wood, bring their own colour."""
    style = plain_style(rng, colour)
    style = replace(
        style,
        inks=(_pip(rng, colour, style.body),) * 6 if rng.random() < 0.9 else style.inks,
        wear=rng.uniform(0.04, 0.2) if rng.random() < 0.15 else 0,
        brand=[_red(rng), style.inks[1], _gold(rng)][rng.integers(3)] if rng.random() < 0.1 else None,
        ace_scale=style.ace_scale
        * (rng.uniform(1, 1.7) if style.ace_scale < 1.3 and rng.random() < 0.15 else 1),
    )
    return pick(rng, PALE_MAKES if colour is Colour.WHITE else MAKES)(rng, style)


def opaque(rng: Rng, style: Style) -> Style:
    return style


def eastern(rng: Rng, style: Style) -> Style:
    """A large, deep, red one and a red four. The other pips are often blue, and huddle."""
    red, radius = _red(rng), rng.uniform(0.17, 0.25)
    blue = paint(rng.uniform(205, 240), rng.uniform(0.6, 1), rng.uniform(0.25, 0.7))
    pip = blue if rng.random() < 0.6 else _black(rng)
    return replace(
        style,
        inks=(red, pip, pip, red if rng.random() < 0.75 else pip, pip, pip),
        pip_radius=radius,
        pip_spacing=radius * rng.uniform(1.55, 2.2),
        six_spacing=(rng.uniform(0.75, 0.95), 1.25),
        ace_scale=rng.uniform(0.32, 0.56) / radius,
        pip_depth=rng.uniform(0.4, 1),
        straight_two=rng.random() < 0.6,
    )


def rainbow(rng: Rng, style: Style) -> Style:
    """A colour of pip for each face, as on children's dice."""
    inks = (paint(rng.uniform(0, 360), rng.uniform(0.55, 1), rng.uniform(0.3, 0.85)) for _ in FACES)
    return replace(style, inks=tuple(inks))


def marbled(rng: Rng, style: Style) -> Style:
    """Swirled, pearly or speckled plastic."""
    grain = (0.025, 0.06) if rng.random() < 0.3 else style.grain
    return replace(style, marbling=rng.uniform(0.2, 0.9), grain=grain, streaks=spread(rng, 0.5, 3))


def clear(rng: Rng, style: Style) -> Style:
    return replace(style, clarity=rng.uniform(0.2, 0.9), edge_glow=max(0, rng.normal(0, 0.3)))


def glassy(rng: Rng, style: Style) -> Style:
    """Clear and pale, so that white pips hardly stand out."""
    body = paint(rng.uniform(0, 360), rng.uniform(0.05, 0.6), rng.uniform(0.55, 0.9))
    ink = paint(0, 0, rng.uniform(0.92, 1)) if rng.random() < 0.75 else _black(rng)
    return replace(clear(rng, style), colour=None, body=body, inks=(ink,) * 6, pip_rim=rng.uniform(0.1, 0.6))


def smoked(rng: Rng, style: Style) -> Style:
    """Dark, clear plastic with red pips, which differ from it in hue and hardly in brightness."""
    body = paint(rng.uniform(0, 360), rng.uniform(0, 0.2), rng.uniform(0.12, 0.32))
    ink = paint(rng.uniform(-14, 8), rng.uniform(0.6, 0.95), rng.uniform(0.33, 0.7))
    return replace(style, colour=Colour.BLACK, body=body, inks=(ink,) * 6, clarity=rng.uniform(0, 0.9))


def casino(rng: Rng, style: Style) -> Style:
    """Precision dice: sharp edges, and large flush pips that show through from the far faces."""
    radius = rng.uniform(0.22, 0.31)
    spacing = rng.uniform(max(0.56, 2.03 * radius), 0.94 - radius)
    pale = style.colour in (Colour.WHITE, Colour.YELLOW)
    return replace(
        style,
        inks=(_black(rng) if pale else _white(rng),) * 6,
        edge_radius=rng.uniform(0.01, 0.06),
        corner_reach=1.74,
        pip_radius=radius,
        pip_spacing=spacing,
        six_spacing=(1, 1),
        ace_scale=1,
        straight_two=False,
        pip_depth=0,
        pip_rim=0,
        pip_gloss=0,
        pip_ring=rng.uniform(0.4, 0.7) if rng.random() < 0.15 else 0,
        wear=0,
        dish=0,
        clarity=0 if pale else rng.uniform(0.6, 1),
        edge_glow=0 if pale else rng.uniform(0, 1),
    )


def wooden(rng: Rng, style: Style) -> Style:
    """Turned wood or bone: nearly a ball, with burnt or painted pips."""
    body = paint(rng.uniform(22, 48), rng.uniform(0.2, 0.65), rng.uniform(0.5, 0.92))
    ink = _black(rng) if rng.random() < 0.65 else body * paint(20, 0.4, rng.uniform(0.35, 0.7))
    radius = rng.uniform(0.11, 0.21)
    return replace(
        style,
        colour=None,
        body=body,
        inks=(ink,) * 6,
        corner_reach=rng.uniform(1.27, 1.5),
        edge_radius=rng.uniform(0.1, 0.5),
        pip_radius=radius,
        pip_spacing=rng.uniform(max(0.33, 2.1 * radius), 0.48),
        six_spacing=(rng.uniform(0.75, 1), 1.05),
        gloss=rng.uniform(0, 0.4),
        marbling=rng.uniform(0.1, 0.7),
        vein=body * rng.uniform(0.5, 0.9),
        grain=(0.03, 0.12),
        streaks=rng.uniform(4, 12),
    )


def brown(rng: Rng, style: Style) -> Style:
    """Dark wood, horn or brown plastic, with pale, brass or black pips."""
    body = paint(rng.uniform(10, 36), rng.uniform(0.35, 0.8), rng.uniform(0.2, 0.55))
    ink = [_white(rng), _gold(rng), _black(rng) * 0.5][rng.integers(3 if body.max() > 0.12 else 2)]
    shape = wooden(rng, style) if rng.random() < 0.5 else style
    return replace(shape, colour=Colour.OTHER, body=body, inks=(ink,) * 6, vein=body * rng.uniform(0.4, 0.9))


def rounded(rng: Rng, style: Style) -> Style:
    """Corners so worn or trimmed that from above the die is nearly a disc."""
    radius = rng.uniform(0.13, 0.21)
    return replace(
        style,
        corner_reach=rng.uniform(1.27, 1.43),
        edge_radius=rng.uniform(0.15, 0.6),
        pip_radius=radius,
        pip_spacing=rng.uniform(max(0.36, 2.1 * radius), 0.5),
        six_spacing=(rng.uniform(0.75, 1), 1.05),
    )


def metal(rng: Rng, style: Style) -> Style:
    body = paint(rng.uniform(15, 50), rng.choice([0.03, rng.uniform(0.3, 0.7)]), rng.uniform(0.4, 0.8))
    return replace(
        style, colour=None, body=body, inks=(_black(rng),) * 6, gloss=1, marbling=0.5, vein=body * 1.8
    )


def unpainted(rng: Rng, style: Style) -> Style:
    """Bare hollows, as on printed or worn dice, which show only by their shading."""
    body = np.maximum(style.body, 0.04) if style.body.max() > 0.2 else paint(0, 0, rng.uniform(0.5, 0.9))
    return replace(
        style,
        colour=style.colour if style.body.max() > 0.2 else None,
        body=body,
        inks=(body * rng.uniform(0.4, 0.95),) * 6,
        pip_depth=rng.uniform(0.8, 1.3),
        brand=None,
    )


def inlaid(rng: Rng, style: Style) -> Style:
    """Each face's pips sit on a disc of another colour."""
    dark = rng.random() < 0.5
    disc = paint(rng.uniform(0, 360), rng.uniform(0, 0.9), rng.uniform(0.15, 0.7)) if dark else _white(rng)
    radius = rng.uniform(0.13, 0.2)
    return replace(
        style,
        colour=None,
        disc=disc,
        inks=(_white(rng) if dark else _black(rng),) * 6,
        pip_radius=radius,
        pip_spacing=rng.uniform(max(0.33, 2.05 * radius), 0.44),
        six_spacing=(rng.uniform(0.75, 1), 1.05),
    )


def fancy_pips(rng: Rng, style: Style) -> Style:
    """Square, diamond or bird's-eye pips."""
    if rng.random() < 0.4:
        return replace(style, pip_ring=rng.uniform(0.4, 0.7))
    return replace(style, pip_power=rng.choice([1.2, 5]), pip_radius=style.pip_radius * 0.9)


Make = Callable[[Rng, Style], Style]
PALE_MAKES: dict[Make, float] = {
    opaque: 52, eastern: 14, wooden: 12, rounded: 16, rainbow: 3, unpainted: 8, casino: 3, inlaid: 2,
    fancy_pips: 2,
}  # fmt: skip
MAKES: dict[Make, float] = {
    opaque: 40, marbled: 11, clear: 22, casino: 12, glassy: 6, smoked: 9, wooden: 3, metal: 2,
    rounded: 8, brown: 6, unpainted: 3, inlaid: 2, fancy_pips: 1,
}  # fmt: skip


def _body(rng: Rng, colour: Colour) -> Array:
    return paint(*(rng.uniform(*span) for span in pick(rng, BODIES[colour])))


def _black(rng: Rng) -> Array:
    return paint(rng.uniform(0, 360), rng.uniform(0, 0.3), rng.uniform(0.04, 0.24))


def _white(rng: Rng) -> Array:
    return paint(rng.uniform(20, 70), rng.uniform(0, 0.15), rng.uniform(0.75, 1))


def _red(rng: Rng) -> Array:
    return paint(rng.uniform(-10, 10), rng.uniform(0.65, 1), rng.uniform(0.5, 0.9))


def _gold(rng: Rng) -> Array:
    return paint(rng.uniform(38, 70), rng.uniform(0.45, 0.95), rng.uniform(0.55, 0.95))


def _pip(rng: Rng, colour: Colour, body: Array) -> Array:
    brightness = float(body.mean())
    if colour is Colour.WHITE:
        if rng.random() < 0.92:
            return _black(rng)
        return paint(rng.uniform(0, 360), rng.uniform(0.6, 1), rng.uniform(0.3, 0.7))
    if brightness > 0.07 and rng.random() < (0.6 if colour is Colour.YELLOW else 0.18):
        return _black(rng)
    if colour is not Colour.YELLOW and rng.random() < 0.25:
        red = paint(rng.uniform(-12, 22), rng.uniform(0.55, 1), rng.uniform(0.35, 0.85))
        return red if brightness < 0.12 and colour is not Colour.RED and rng.random() < 0.5 else _gold(rng)
    return _white(rng) * (rng.uniform(0.35, 1) if brightness < 0.08 else 1)
