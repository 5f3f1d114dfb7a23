"""Looks closely at one place, several times over: is it a die, and what does it show?"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from procedure.dice import Colour
from vision.network import Network
from vision.pixels import Array, Frame, resized
from vision.results import Sighting, Spot

CROP_PX = 48
CROP_WIDTHS = 1.9
BEYOND = 128
# The kinds of crop are the six faces and these two.
NO_DIE, UNREADABLE = 0, 7
COLOURS = tuple(Colour)
KINDS, HUES, PLACE, SLANT = slice(0, 8), slice(8, 15), slice(15, 18), slice(18, 20)
LEANS = 20
OUTPUTS = 21

# Each look's zoom, and whether it is mirrored.
LOOKS = ((1.0, False), (1.0, True), (0.9, False), (1.1, True), (1.1, False), (0.9, True))
# In a tilted photo, up tells the top face from the sides, so a mirror must keep up up. A die that
# seems less slanted than this is mirrored top to bottom: a flat one reads the same, a leaning one may not.
OVERHEAD = 0.45
# Two looks that are both this sure of one thing settle it, and one may dismiss a find that was
# unlikely anyway. Anything less gets all of them.
PLAIN_TO_SEE = 0.95
# The classifier can be too sure that an unfamiliar die is none, so its odds count as at least this.
# When the two networks flatly disagree, the frame is then refused.
LEAST_ODDS = 1 / 8
RIM = 0.42 * np.array([(math.cos(n * math.tau / 48), math.sin(n * math.tau / 48)) for n in range(48)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Face:
    """The mean of the looks at one place."""

    spot: Spot
    kinds: Array
    colours: Array
    slant: Array  # The top face's normal, right and down, as the camera sees it.
    leans: float  # The chance, from this die alone, that it is tipped and the camera is not.

    @property
    def presence(self) -> float:
        """The chance that this is a die at all."""
        return 1 - float(self.kinds[NO_DIE])

    @property
    def value(self) -> int:
        return 1 + int(self.kinds[1:UNREADABLE].argmax())

    @property
    def confidence(self) -> float:
        return float(self.kinds[self.value])

    def given(self, odds: float) -> "Face":
        """This face, with other evidence multiplying the odds that it is a die."""
        kinds = self.kinds * odds
        kinds[NO_DIE] = self.kinds[NO_DIE]
        return replace(self, kinds=kinds / kinds.sum())


def window(x: float, y: float, size: float) -> tuple[int, int, int]:
    """The left, top and side of the square around a die."""
    side = max(4, round(size * CROP_WIDTHS))
    return round(x - side / 2), round(y - side / 2), side


def crop(frame: Frame, x: float, y: float, size: float) -> Frame:
    """The square around a die, as the classifier takes it. Beyond the frame it is flat grey."""
    left, top, side = window(x, y, size)
    inside = frame[max(0, top) : max(0, top + side), max(0, left) : max(0, left + side)]
    if inside.shape[:2] != (side, side):
        padded = np.full((side, side, 3), BEYOND, np.uint8)
        down, across = max(0, -top), max(0, -left)
        padded[down : down + inside.shape[0], across : across + inside.shape[1]] = inside
        inside = padded
    return resized(inside, CROP_PX, CROP_PX)


def examine(network: Network, frame: Frame, spot: Spot, score: float) -> Face:
    """What lies at a spot, given the locator's score for it. Each look is aimed by the one before."""
    looks: list[Face] = []
    for zoom, mirrored in LOOKS:
        axis = None if not mirrored else int(math.hypot(*looks[0].slant) < OVERHEAD)
        looks.append(_look(network, frame, spot, zoom, axis))
        if len(looks) <= 2 and looks[-1].presence > 0.5:
            spot = looks[-1].spot
        surest = np.minimum(looks[0].kinds, looks[-1].kinds)
        if (score < 0.5 and surest[NO_DIE] > PLAIN_TO_SEE) or (
            len(looks) == 2 and surest.max() > PLAIN_TO_SEE
        ):
            break
    mean = Face(
        spot=spot,
        kinds=sum((look.kinds for look in looks[1:]), looks[0].kinds) / len(looks),
        colours=sum((look.colours for look in looks[1:]), looks[0].colours) / len(looks),
        slant=sum((look.slant for look in looks[1:]), looks[0].slant) / len(looks),
        leans=sum(look.leans for look in looks) / len(looks),
    )
    odds = float(mean.kinds[1:].sum() + 1e-30) / float(mean.kinds[NO_DIE] + 1e-30)
    return mean.given(max(1, LEAST_ODDS / odds) * score / (1.001 - score))


def _look(network: Network, frame: Frame, spot: Spot, zoom: float, mirrored_axis: int | None) -> Face:
    left, top, side = window(spot.x, spot.y, spot.size * zoom)
    pixels = crop(frame, spot.x, spot.y, spot.size * zoom)
    outputs = network(pixels if mirrored_axis is None else cv2.flip(pixels, 1 - mirrored_axis))
    dx, dy, log_size = (min(0.5, max(-0.5, change)) for change in outputs[PLACE].tolist())
    size, signs = side / CROP_WIDTHS, [-1 if axis == mirrored_axis else 1 for axis in (0, 1)]
    return Face(
        spot=Spot(
            x=left + side / 2 + signs[0] * dx * size,
            y=top + side / 2 + signs[1] * dy * size,
            size=size * math.exp(log_size),
        ),
        kinds=_chances(outputs[KINDS]),
        colours=_chances(outputs[HUES]),
        slant=outputs[SLANT] * signs,
        leans=(1 + math.tanh(outputs[LEANS] / 2)) / 2,
    )


def _chances(scores: Array) -> Array:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())


def top_of(frame: Frame, face: Face) -> Frame:
    """The middle of the top face, at a fixed size."""
    spot = face.spot
    x, y = (spot.x, spot.y) + face.slant * spot.size / 2
    return crop(frame, x, y, spot.size * 0.72 / CROP_WIDTHS)


def _body_colour(frame: Frame, face: Face) -> tuple[float, ...]:
    """The median round the rim of the top face. In the middle, a six would be mostly pips."""
    spot, slant = face.spot, face.slant
    upright = math.sqrt(max(0.0, 1 - float(slant @ slant)))
    rim = RIM - np.outer(RIM @ slant, slant) / (1 + upright)  # Foreshortened along the slant.
    points = (spot.x, spot.y) + (rim + slant / 2) * spot.size
    x, y = np.minimum(np.maximum(points, 0), (frame.shape[1] - 1, frame.shape[0] - 1)).astype(int).T
    return tuple(np.sort(frame[y, x], 0)[len(RIM) // 2].tolist())


def sighting(frame: Frame, face: Face) -> Sighting:
    return Sighting(
        x=face.spot.x,
        y=face.spot.y,
        size=face.spot.size,
        value=face.value,
        confidence=face.confidence,
        colour=COLOURS[int(face.colours.argmax())],
        colour_odds=dict(zip(COLOURS, face.colours.tolist(), strict=True)),
        body=_body_colour(frame, face),
    )
