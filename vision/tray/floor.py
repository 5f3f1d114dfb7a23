"""The empty tray, as it is made out from a few snapshots with their dice left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from vision.media.pixels import Array, Frame, resized
from vision.results import Spot
from vision.stream.knocks import clear_of, grey_detail, has_detail
from vision.stream.stillness import LOG_LEVELS, THUMBNAIL_PX
from vision.tray.learning import MEMORY, Learnt, Snapshot


@dataclass(frozen=True, kw_only=True)
class FloorLimits:
    """How the floor is made out. Colours are on a log scale, and lengths in edges of a die."""

    # The floor has this many pixels to a die's edge. More cost time, and notice smaller shifts.
    die_px: int = 6
    # A die hides, or darkens, this much around its middle.
    die_reach: float = 1.2
    # The tray's floor is what joins the dice's places and has their colour, to within this much.
    same_hue: float = 0.12
    same_brightness: float = 0.4
    # It ends this far beyond where dice have lain. Further takes in a table of the floor's colour.
    beyond_landings: float = 2.5
    # A place is left out unless most snapshots agree on its hue, to within this much.
    steady_hue: float = 0.2
    # A floor has no grain, only noise and edges, if a quarter of it is less rough than this.
    least_grain: float = 0.03


FLOOR = FloorLimits()


@dataclass(frozen=True, kw_only=True, eq=False)
class Floor:
    levels: Array  # As `log_planes` gives them.
    in_tray: Array  # Where a die could lie, and the floor does not keep changing.
    detail: Array | None  # None if it has too little to show that the picture has moved.
    grain: Array | None  # Its roughness, up to the usual, since a crumb may go. None if it is smooth.


def as_jpeg(small: Frame) -> bytes:
    """With colour at full size, which Debian's OpenCV cannot write. At half, it bleeds across every edge."""
    image = Image.frombuffer(
        "RGBX", small.shape[1::-1], cv2.cvtColor(small, cv2.COLOR_BGR2RGBA), "raw", "RGBX", 0, 1
    )
    image.save(packed := BytesIO(), "JPEG", quality=90, subsampling=0)
    return packed.getvalue()


def floor_from(learnt: Learnt) -> Floor | None:
    """The floor, if enough snapshots are whole and of one size."""
    shots = [(picture, shot.dice) for shot in learnt.snapshots if (picture := _opened(shot)) is not None]
    shots = [shot for shot in shots if shot[0].shape == shots[-1][0].shape]
    if len(shots) < MEMORY.pictures_to_learn:
        return None
    die_share = learnt.die_share or float(np.median([die.size for _, dice in shots for die in dice]))
    full_height, full_width = shots[0][0].shape[:2]
    width = min(full_width, max(32, round(FLOOR.die_px / die_share)))
    height = round(width * full_height / full_width)
    if min(width, height) < 16:
        return None
    stack = np.stack([log_planes(resized(picture, width, height)) for picture, _ in shots])
    stack -= np.median((stack - stack[-1])[..., ::2, ::2], (2, 3), keepdims=True)  # In the latest's light.
    for levels, (_, dice) in zip(stack, shots, strict=True):
        clear = clear_of([die.moved(width) for die in dice], (height, width), FLOOR.die_reach)
        levels[:, clear == 0] = np.nan
    views = np.isfinite(stack[:, 0]).sum(0)
    middle = np.take_along_axis(np.sort(stack, 0), views[None, None] // 2, 0)[0]  # The median of those.
    agreeing = (hue_gap(stack - middle) < FLOOR.steady_hue).sum(0)
    hidden = views < 2  # One view alone may be of anything.
    steady = hidden | (2 * agreeing > views)
    picture = np.dstack(np.searchsorted(LOG_LEVELS[:-1], middle)).astype(np.uint8)
    picture = cv2.inpaint(picture, hidden.astype(np.uint8), 2, cv2.INPAINT_TELEA)
    levels, detail = log_planes(picture), grey_detail(picture) * (steady & ~hidden)
    landings = [die.moved(width) for die in learnt.landings or shots[-1][1]]
    in_tray = _tray_around(landings, levels, hidden) & _near_landings(learnt, width, height) & steady
    # The tray's own edges are the best to go by, since people come and go beyond them.
    with_walls = cv2.dilate(in_tray.astype(np.uint8), np.ones((FLOOR.die_px + 1,) * 2, np.uint8))
    edges = next(filter(has_detail, (detail * with_walls, detail)), None)
    return Floor(levels=levels, in_tray=in_tray, detail=edges, grain=_grain_of(levels, in_tray))


def _grain_of(levels: Array, in_tray: Array) -> Array | None:
    rough = roughness(brightness(levels))
    smoothest, usual = np.quantile(rough[in_tray], (0.25, 0.5)) if in_tray.any() else (0, 0)
    return np.minimum(rough, usual) if smoothest > FLOOR.least_grain else None


def roughness(plane: Array) -> Array:
    """How much each pixel and its neighbours differ."""
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))


def log_planes(picture: Frame) -> Array:
    """Its blue, green and red, one after another, on a scale where a change of light adds the same to all."""
    return np.array(cv2.split(cv2.LUT(picture, LOG_LEVELS)))


def hue_gap(change: Array) -> Array:
    """How far a change of log colour is from one that only brightens or darkens."""
    return np.asarray(change.max(-3) - change.min(-3))


def brightness(planes: Array) -> Array:
    return np.asarray((planes[0] + planes[1] + planes[2]) / 3)


def _opened(snapshot: Snapshot) -> Frame | None:
    try:
        with Image.open(BytesIO(snapshot.jpeg), formats=["JPEG"]) as image:
            return np.asarray(image.convert("RGB"))[..., ::-1] if max(image.size) <= THUMBNAIL_PX else None
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def _tray_around(landings: Sequence[Spot], levels: Array, hidden: Array) -> Array:
    """All that lies between the dice's places, and all that joins it and is of the same colour."""
    among = 1 - clear_of(landings, levels.shape[1:], 0.5)
    cv2.fillConvexPoly(among, cv2.convexHull(np.array([(die.x, die.y) for die in landings], np.int32)), (1,))
    if not among.any():
        return among > 0
    change = levels - np.median(levels[:, among > 0], 1)[:, None, None]
    alike = (hue_gap(change) < FLOOR.same_hue) & (np.abs(brightness(change)) < FLOOR.same_brightness)
    parts = cv2.connectedComponents(alike.astype(np.uint8) | among, connectivity=4)[1]
    joined: Array = np.isin(parts, parts[among > 0]).astype(np.uint8)
    joined = cv2.morphologyEx(joined, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    # Beside a wall or a pattern, there is no telling what lay under a die. A crumb is neither.
    marks: Array = cv2.connectedComponents((~alike & ~hidden).astype(np.uint8))[1]
    wide = (marks > 0) & (np.bincount(marks.ravel())[marks] > FLOOR.die_px)
    beside = cv2.dilate(wide.astype(np.uint8), np.ones((2 * FLOOR.die_px - 1,) * 2, np.uint8))
    return np.asarray((joined > 0) & ~(hidden & (beside > 0)))


def _near_landings(learnt: Learnt, width: int, height: int) -> Array:
    if (box := learnt.landing_box) is None:
        return np.ones((height, width), bool)
    margin = FLOOR.beyond_landings * (learnt.die_share or 0)
    down, across = np.indices((height, width)) / width
    left, top, right, bottom = box
    return np.asarray(
        (across > left - margin)
        & (across < right + margin)
        & (down > top - margin)
        & (down < bottom + margin)
    )
