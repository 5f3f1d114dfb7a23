"""A tray under a fixed camera, as the build guide sets it up."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from procedure.dice import Colour
from vision.media.pixels import Array, Frame
from vision.scenes import surfaces
from vision.scenes.cube import Die, faces_under
from vision.scenes.geometry import Pose, View
from vision.scenes.lighting import random_lighting
from vision.scenes.optics import Optics, photograph
from vision.scenes.randomness import Rng, mixed, noise, paint, spread, tinted
from vision.scenes.styles import plain_style
from vision.scenes.table import overlaps, set_table

WIDTH_PX, HEIGHT_PX = 640, 480
WALL_PX = 18


class Tray:
    """One tray, lamp, camera and set of dice, all chosen by the generator."""

    def __init__(
        self, rng: Rng, *, felt: bool = False, die_px: float | None = None, width_px: int = WIDTH_PX
    ) -> None:
        self.rng = rng
        self.view = View(
            width=width_px,
            height=width_px * HEIGHT_PX // WIDTH_PX,
            die_px=die_px or rng.uniform(38, 64),
            distance=rng.uniform(11, 19),
            tilt=math.radians(rng.uniform(0, 10)),
            roll=rng.uniform(0, math.tau),
        )
        self.lighting = random_lighting(rng, gentle=True)
        self._floor = self._make_floor(felt)
        self.styles = {colour: plain_style(rng, colour) for colour in Colour}
        self.optics = Optics(
            exposure=rng.uniform(0.7, 1.1),
            warmth=rng.normal(0, 0.08),
            blur_px=rng.uniform(0.5, 1.1),
            noise=spread(rng, 1, 3),
            contrast=rng.uniform(0, 0.4),
        )

    def _make_floor(self, felt: bool) -> Array:
        rng, shape = self.rng, (self.view.height, self.view.width)
        if felt:
            nap = noise(rng, shape, 1.5) * 0.05 + noise(rng, shape, 90) * 0.04
            floor = tinted(1 + nap, paint(rng.uniform(135, 160), 0.62, 0.5))
        else:
            floor = [surfaces.plain, surfaces.paper, surfaces.wood][rng.integers(3)](
                rng, shape, self.view.die_px
            )
        wall = np.ones(shape, np.float32)
        wall[WALL_PX:-WALL_PX, WALL_PX:-WALL_PX] = 0
        shade = 1 - cv2.GaussianBlur(wall[::4, ::4], (0, 0), 3)
        rim = tinted(1 + noise(rng, shape, 3, 20) * 0.08, paint(28, 0.55, 0.5))
        return mixed(floor * cv2.resize(shade, shape[::-1])[..., None], rim, wall)

    def throw(
        self, dice: Sequence[tuple[Colour, int]], kept: Sequence[Die] = (), edge: float = 1
    ) -> list[Die]:
        """These dice, at random places clear of the walls, with the kept ones where they lay."""
        rng, placed = self.rng, list(kept)
        margin = WALL_PX + self.view.die_px * edge
        for colour, value in dice:
            while True:
                x, y = self.view.table_point(
                    rng.uniform(margin, self.view.width - margin),
                    rng.uniform(margin, self.view.height - margin),
                )
                pose = Pose(x=x, y=y, edge=edge, spin=rng.uniform(0, math.tau))
                if not any(overlaps(pose, die.pose) for die in placed):
                    break
            placed.append(Die(style=self.styles[colour], pose=pose, faces=faces_under(rng, value)))
        return placed

    def light(self, dice: Sequence[Die]) -> Array:
        """The linear picture of these dice in the tray."""
        return set_table(self._floor, dice, self.view, self.lighting, self.rng)[0]

    def photograph(self, dice: Sequence[Die], **changes: float) -> Frame:
        """A frame of these dice, with any changes to the optics."""
        return self.develop(self.light(dice), **changes)

    def develop(self, light: Array, **changes: float) -> Frame:
        return photograph(light, replace(self.optics, **changes), self.rng)  # type: ignore[arg-type]
