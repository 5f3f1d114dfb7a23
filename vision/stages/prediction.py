"""Crops one place in a frame, and turns a network's outputs for it into a prediction."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from procedure.dice import Colour
from vision.media.pixels import BEYOND, Array, Frame, resized
from vision.results import Appearance, Sighting, Spot
from vision.stages.network import Model

CROP_PX = 48
CROP_WIDTHS = 1.9
# The kinds of crop are the six faces and these three. An unfamiliar die has no pips on top.
NO_DIE, UNREADABLE, UNFAMILIAR = 0, 7, 8
COLOURS = tuple(Colour)
# Where each answer is among a network's outputs.
KINDS = [*range(8), 22]
HUES, PLACE, SLANT = slice(8, 15), slice(15, 18), slice(18, 20)
LEANS, SPINS = 20, 21
OUTPUTS = 23
# The network gives the chance of a spinning die. Where that of any die is below this, the rest is noise.
TOO_FAINT_TO_SPIN = 0.02

RIM = 0.42 * np.array([(math.cos(n * math.tau / 48), math.sin(n * math.tau / 48)) for n in range(48)])
RIM_OF_A_SIX = RIM * 0.47 / 0.42  # Large pips would cover half of the usual one.


@dataclass(frozen=True, kw_only=True, eq=False)
class FacePrediction:
    """A network's answer for one crop, or the mean of several."""

    spot: Spot
    kinds: Array  # The chance of each kind of crop.
    colours: Array  # The chance of each of COLOURS.
    slant: Array  # The top face's normal, right and down, as the camera sees it.
    leans: float  # The chance, from this die alone, that it is tipped and the camera is not.
    spins: float  # The chance, if it is a die, that it is spinning on the spot.
    taught: bool = False  # Whether a taught picture has changed `kinds`.

    @property
    def presence(self) -> float:
        """The chance that this is a die at all."""
        return 1 - float(self.kinds[NO_DIE])

    @property
    def odds(self) -> float:
        """The same chance as odds, which stay exact where it is nearly 0 or 1."""
        return float(self.kinds[1:].sum() + 1e-30) / float(self.kinds[NO_DIE] + 1e-30)

    @property
    def value(self) -> int:
        return 1 + int(self.kinds[1:UNREADABLE].argmax())

    @property
    def confidence(self) -> float:
        return float(self.kinds[self.value])

    @property
    def certainty(self) -> float:
        """The chance of its likeliest top face, with or without pips."""
        return max(self.confidence, float(self.kinds[UNFAMILIAR]))

    def with_odds_times(self, odds: float) -> "FacePrediction":
        """This prediction, with its odds of being a die multiplied by those of other evidence."""
        kinds = self.kinds * odds
        kinds[NO_DIE] = self.kinds[NO_DIE]
        return replace(self, kinds=kinds / kinds.sum())


def window(x: float, y: float, size: float) -> tuple[int, int, int]:
    """The left, top and side of the square around a die."""
    side = max(4, round(size * CROP_WIDTHS))
    return round(x - side / 2), round(y - side / 2), side


def crop(frame: Frame, x: float, y: float, size: float, crop_px: int = CROP_PX) -> Frame:
    """The square around a die, as a network takes it. Beyond the frame it is flat grey."""
    left, top, side = window(x, y, size)
    inside = frame[max(0, top) : max(0, top + side), max(0, left) : max(0, left + side)]
    if inside.shape[:2] != (side, side):
        padded = np.full((side, side, 3), BEYOND, np.uint8)
        down, across = max(0, -top), max(0, -left)
        padded[down : down + inside.shape[0], across : across + inside.shape[1]] = inside
        inside = padded
    return resized(inside, crop_px, crop_px)


def predict(network: Model, frame: Frame, spot: Spot, mirrored_axis: int | None = None) -> FacePrediction:
    """The network's answer for the crop at a spot. Its own spot is where the network places the die."""
    left, top, side = window(spot.x, spot.y, spot.size)
    pixels = crop(frame, spot.x, spot.y, spot.size)
    outputs = network(pixels if mirrored_axis is None else cv2.flip(pixels, 1 - mirrored_axis))
    dx, dy, log_size = (min(0.5, max(-0.5, change)) for change in outputs[PLACE].tolist())
    size, signs = side / CROP_WIDTHS, [-1 if axis == mirrored_axis else 1 for axis in (0, 1)]
    kinds = _chances(outputs[KINDS])
    return FacePrediction(
        spot=Spot(
            x=left + side / 2 + signs[0] * dx * size,
            y=top + side / 2 + signs[1] * dy * size,
            size=size * math.exp(log_size),
        ),
        kinds=kinds,
        colours=_chances(outputs[HUES]),
        slant=outputs[SLANT] * signs,
        leans=_chance(outputs[LEANS]),
        spins=min(1, _chance(outputs[SPINS]) / max(float(kinds[1:].sum()), TOO_FAINT_TO_SPIN)),
    )


def _chance(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


def _chances(scores: Array) -> Array:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())


def top_of(frame: Frame, face: FacePrediction) -> Frame:
    """The middle of the top face, at a fixed size."""
    spot = face.spot
    x, y = (spot.x, spot.y) + face.slant * spot.size / 2
    return crop(frame, x, y, spot.size * 0.72 / CROP_WIDTHS)


def _body_colour(frame: Frame, face: FacePrediction) -> tuple[float, ...]:
    """The median round the rim of the top face, where there are the fewest pips."""
    spot, slant = face.spot, face.slant
    upright = math.sqrt(max(0.0, 1 - float(slant @ slant)))
    places = RIM_OF_A_SIX if face.value == 6 else RIM
    rim = places - np.outer(places @ slant, slant) / (1 + upright)  # Foreshortened along the slant.
    points = (spot.x, spot.y) + (rim + slant / 2) * spot.size
    x, y = np.minimum(np.maximum(points, 0), (frame.shape[1] - 1, frame.shape[0] - 1)).astype(int).T
    return tuple(np.sort(frame[y, x], 0)[len(rim) // 2].tolist())


def appearance(frame: Frame, face: FacePrediction) -> Appearance:
    return Appearance(
        **vars(face.spot),
        colour=COLOURS[int(face.colours.argmax())],
        colour_odds=dict(zip(COLOURS, face.colours.tolist(), strict=True)),
        body=_body_colour(frame, face),
        slant=(float(face.slant[0]), float(face.slant[1])),
        taught=face.taught,
    )


def sighting(frame: Frame, face: FacePrediction) -> Sighting:
    return Sighting(**vars(appearance(frame, face)), value=face.value, confidence=face.confidence)
