"""Other people's pictures: photos of dice with boxes and values, and photos, clip art and fonts without."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision.media.pixels import Array, Frame, resized
from vision.results import Spot
from vision.scenes.marks import MARK_PX, fitted, looks_like_pips
from vision.scenes.randomness import Rng, clouds, spread
from vision.scenes.sprites import Sprite
from vision.scenes.unfamiliar import CHARACTERS, Glyphs
from vision.stages.classify import predict_once_or_twice
from vision.stages.detect import Detection
from vision.stages.network import Model
from vision.training.labels import BORDERLINE, DIE, MOST_DECOYS, MOST_DICE, SIDE_PX, UNKNOWN_COLOUR, Sample

# One photo in so many is kept out of training, to judge it by.
HOLD_OUT_EVERY = 10
# People who label more dice than this in one photo leave some out.
MOST_IN_FULL = 5
# A die's box is about this many times its edge.
BOX_EDGES = 1.35
ART_PX = 128
SHOWS_DICE = re.compile(r"(?<![a-z])(dice|domino)")
# The code points to take from each font of symbols. U+2680 to U+2689 are dice and dots, so they are left out.
SYMBOL_FONTS = {
    "Symbola": [
        *range(0x2600, 0x2680),
        *range(0x2690, 0x27C0),
        *range(0x1F300, 0x1F3B2),
        *range(0x1F400, 0x1F650),
    ],
    "FontAwesome": list(range(0xF000, 0xF2E0)),
}


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    size_px: tuple[int, int]  # The width and height at which its dice are square.
    dice: Array  # Rows of x, y, edge and value, at that size.

    def frame(self) -> Frame:
        return resized(np.asarray(cv2.imread(str(self.path))), *self.size_px)


def load_photos(folder: Path, classifier: Model, *, held_out: bool = False) -> list[Photo]:
    """The photos of labels.jsonl that are for training, or the rest.

    The classifier finds each die's centre and edge within its box.
    """
    lines = enumerate((folder / "labels.jsonl").read_text().splitlines(), 1)
    labels = [json.loads(line) for number, line in lines if (number % HOLD_OUT_EVERY == 0) == held_out]
    return [_photo(folder / label["file"], label["dice"], classifier) for label in labels if label["dice"]]


def load_backdrops(folder: Path) -> list[Photo]:
    """Photos with no dice in them."""
    sizes = {path: np.asarray(cv2.imread(str(path))).shape for path in sorted(folder.iterdir())}
    return [Photo(path, (shape[1], shape[0]), np.zeros((0, 4))) for path, shape in sizes.items()]


def _photo(path: Path, dice: list[dict[str, object]], classifier: Model) -> Photo:
    frame, boxes = np.asarray(cv2.imread(str(path))), np.array([die["box"] for die in dice], float)
    aspect = np.median((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))
    widen = float(np.clip(aspect, 0.56, 1.78)) ** -0.4
    frame = resized(frame, round(frame.shape[1] * widen), round(frame.shape[0] / widen))
    rows = []
    for box, die in zip(boxes * [widen, 1 / widen, widen, 1 / widen], dice, strict=True):
        (x, y), side = (box[:2] + box[2:]) / 2, math.sqrt(np.prod(box[2:] - box[:2]))
        rough = Spot(x=x, y=y, size=side / BOX_EDGES)
        aimed = predict_once_or_twice(classifier, frame, Detection(rough, 0.4))[-1].spot
        spot = aimed if aimed.distance_to(rough) < 0.25 * side and 0.45 < aimed.size / side < 1.05 else rough
        rows.append((spot.x, spot.y, spot.size, die["value"]))
    return Photo(path, (frame.shape[1], frame.shape[0]), np.array(rows))


def _cut(photo: Photo, centre: Array, scale: float, turn_deg: float) -> tuple[Frame, Array, Array]:
    """A square of the photo round a point, the dice in its pixels, and where it is within the photo."""
    frame = photo.frame()
    frame = resized(frame, round(frame.shape[1] * scale), round(frame.shape[0] * scale))
    half = np.minimum(SIDE_PX, frame.shape[1::-1]) / 2
    centre = np.clip(centre * scale, half, frame.shape[1::-1] - half)
    matrix: Array = cv2.getRotationMatrix2D(tuple(centre), turn_deg, 1)
    matrix[:, 2] += SIDE_PX / 2 - centre
    dice = photo.dice * (scale, scale, scale, 1)
    dice[:, :2] = dice[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    square = cv2.warpAffine(frame, matrix, (SIDE_PX, SIDE_PX), borderValue=cv2.mean(frame))
    near = np.abs(dice[:, :2] - SIDE_PX / 2).max(1) < SIDE_PX / 2 + 0.6 * dice[:, 2]
    from_edge = np.minimum(photo.dice[:, :2], photo.size_px - photo.dice[:, :2]).min(1) * scale
    return square, dice[near], from_edge[near]


def real_sample(rng: Rng, photos: list[Photo]) -> Sample:
    """Part of a photo, most often with a die in it."""
    weights = np.array([len(photo.dice) ** 0.6 for photo in photos])
    while True:
        photo = photos[rng.choice(len(photos), p=weights / weights.sum())]
        partial, die = len(photo.dice) > MOST_IN_FULL, photo.dice[rng.integers(len(photo.dice))]
        scale = min(1.6, spread(rng, 22, 52) / die[2])
        centre = die[:2] + rng.uniform(-60, 60, 2) / scale
        if not partial and rng.random() < 0.4:
            scale, centre = spread(rng, 0.4, 1.5), rng.uniform(0.2, 0.8, 2) * photo.size_px
        frame, dice, from_edge = _cut(photo, centre, scale, rng.normal(0, 8))
        if len(dice) <= MOST_DICE:
            break
    from_edge = np.minimum(from_edge, SIDE_PX / 2 - np.abs(dice[:, :2] - SIDE_PX / 2).max(1)) / dice[:, 2]
    labels = np.zeros(MOST_DICE, DIE)
    known = labels[: len(dice)]
    known["x"], known["y"], known["size"] = dice.T[:3]
    known["kind"] = np.where((from_edge > 0.55) & (dice[:, 2] > 13), dice[:, 3], BORDERLINE)
    known["visible"], known["colour"], known["real"] = np.clip(from_edge + 0.3, 0, 1), UNKNOWN_COLOUR, True
    if rng.random() < 0.5:
        frame = np.ascontiguousarray(frame[..., rng.permutation(3)])
    return frame, labels, np.zeros((MOST_DECOYS, 3), np.float32), partial


def real_surface(rng: Rng, photos: list[Photo]) -> Array:
    """Part of a photo that has no die in it, as a linear picture."""
    while True:
        photo = photos[rng.integers(len(photos))]
        if len(photo.dice) <= MOST_IN_FULL:
            centre = rng.uniform(0.1, 0.9, 2) * photo.size_px
            frame, dice, _ = _cut(photo, centre, spread(rng, 0.5, 2.2), rng.uniform(0, 360))
            if not len(dice) and (frame.std((0, 1)).mean() > 20 or rng.random() < 0.15):
                frame = 255 - frame if rng.random() < 0.15 else frame
                return np.asarray((frame[..., rng.permutation(3)] / np.float32(255)) ** spread(rng, 1.5, 3.5))


def load_art(folder: Path) -> Array:
    """Small squares, with alpha, of the PNG files under a folder. Those named for dice are left out."""
    squares = []
    Image.MAX_IMAGE_PIXELS = None
    for path in sorted(folder.rglob("*.png")):
        if path.is_symlink() or SHOWS_DICE.search(path.relative_to(folder).as_posix()):
            continue
        with Image.open(path) as image:
            if not 48 < min(image.size) <= max(image.size) < 1100:  # Posters take too long to decode.
                continue
            small = image.convert("RGBA")
        small.thumbnail((ART_PX - 4, ART_PX - 4), Image.Resampling.BILINEAR)
        square = Image.new("RGBA", (ART_PX, ART_PX))
        square.paste(small, ((ART_PX - small.width) // 2, (ART_PX - small.height) // 2))
        squares.append(np.asarray(square)[..., [2, 1, 0, 3]])
    return np.array(squares)


def load_glyphs(fonts: Path, art: Array) -> Glyphs:
    """The characters and symbols of the font files under a folder, and clip art as line drawings."""
    typefaces, symbols = [], [fitted(_line_drawing(square)) for square in art[::3]]
    for path in sorted(path for path in fonts.rglob("*.[ot]tf") if not path.is_symlink()):
        font = ImageFont.truetype(path, MARK_PX, layout_engine=ImageFont.Layout.BASIC)
        codes = next((codes for name, codes in SYMBOL_FONTS.items() if name in path.name), None)
        if codes is None:
            typefaces.append(np.array([_glyph(font, text) for text in CHARACTERS]))
        else:
            missing = _glyph(font, "\uffff")
            drawn = (_glyph(font, chr(code)) for code in codes)
            symbols += [mark for mark in drawn if not np.array_equal(mark, missing)]
    return Glyphs(typefaces, [mark for mark in symbols if not looks_like_pips(mark)])


def _glyph(font: ImageFont.FreeTypeFont, text: str) -> Array:
    sheet = Image.new("L", (3 * MARK_PX, 2 * MARK_PX))
    ImageDraw.Draw(sheet).text((MARK_PX // 2, MARK_PX // 4), text, 255, font)
    return fitted(np.asarray(sheet))


def _line_drawing(square: Array) -> Array:
    """Ink wherever a piece of clip art is darker than its own middle grey."""
    grey, opaque = cv2.cvtColor(square, cv2.COLOR_BGRA2GRAY), square[..., 3] > 127
    middle = grey[opaque].mean() if opaque.any() else 0
    return np.asarray((opaque & (grey <= middle)) * np.uint8(255))


def art_sprite(rng: Rng, art: Array) -> Sprite:
    """A piece of clip art, shaded a little so that it might be a thing, or on a sticker."""
    square = np.asarray(art[rng.integers(len(art))])
    colours, mask = np.square(square[..., :3] / np.float32(255)) * 0.85 + 0.01, square[..., 3].copy()
    if rng.random() < 0.25:
        colours += (rng.uniform(0.5, 0.9) - colours) * (1 - mask[..., None] / np.float32(255))
        mask = cv2.dilate(mask, np.ones((int(spread(rng, 5, 60)),) * 2, np.uint8))
        mask[[0, -1]] = mask[:, [0, -1]] = 0
    colours *= np.exp(clouds(rng, mask.shape, spread(rng, 8, 80)) * rng.uniform(0, 0.3))[..., None]
    return colours, mask, spread(rng, 1, 7)
