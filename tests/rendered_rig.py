"""A rendered tray on a table, under a camera that can be knocked, with all that befalls it in a home."""

import math
from dataclasses import replace

import cv2
import numpy as np

from procedure.dice import Colour
from vision.results import Reading, Sighting
from vision.scenes import surfaces
from vision.scenes.lighting import random_lighting
from vision.scenes.styles import plain_style
from vision.scenes.table import overlaps, set_table
from vision.scenes.tray import Tray

WIDTH, HEIGHT, TRAY_PX, TABLE_PX = 384, 288, 320, 120
SKIN = (0.25, 0.35, 0.62)


class RenderedRig:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng([31, seed])
        self.tray = Tray(rng, felt=seed % 3 == 0, width_px=TRAY_PX, die_px=rng.uniform(25, 30))
        # The tray has half the pixels of a real camera's, to save time, and so its lens half the blur.
        self.tray.optics = replace(self.tray.optics, blur_px=self.tray.optics.blur_px / 2)
        self.view = self._aimed = replace(self.tray.view, width=WIDTH, height=HEIGHT)
        floor = self.tray.light([]) / set_table(1, [], self.tray.view, self.tray.lighting, rng)[0]
        self._table = surfaces.wood(rng, np.add(floor.shape[:2], 2 * TABLE_PX).tolist(), self.view.die_px)
        self._table[TABLE_PX:-TABLE_PX, TABLE_PX:-TABLE_PX] = floor
        self.crumbs, self.edge, self._slid = [], 1, np.zeros(2)
        self._lay_table()

    def throw(self, colours):
        return self.tray.throw([(colour, int(self.rng.integers(1, 7))) for colour in colours], edge=self.edge)

    def leaning(self, dice, lean_deg=None):
        """The dice with the first one propped up, if there is room for that."""
        lean = math.radians(lean_deg or self.rng.uniform(30, 42))
        pose = replace(dice[0].pose, lean=lean, lean_towards=dice[0].pose.spin)
        return (
            dice
            if any(overlaps(pose, it.pose) for it in dice[1:])
            else [replace(dice[0], pose=pose), *dice[1:]]
        )

    def knock(self, tilt_deg=None):
        """Tilt the camera by up to 20 degrees from where it was aimed, turn it, and slide the tray."""
        tilt = self._aimed.tilt + math.radians(self.rng.uniform(-20, 20) if tilt_deg is None else tilt_deg)
        self.view = replace(self._aimed, tilt=tilt, roll=self._aimed.roll + self.rng.uniform(-0.17, 0.17))
        self._slid = self.rng.uniform(-0.4, 0.4, 2)
        self._lay_table()

    def drift_light(self):
        rng, optics = self.rng, self.tray.optics
        exposure = float(np.clip(optics.exposure * math.exp(rng.normal(0, 0.08)), 0.35, 1.2))
        self.tray.optics = replace(
            optics, exposure=exposure, warmth=0.97 * optics.warmth + rng.normal(0, 0.03)
        )

    def move_lamp(self):
        self.tray.lighting = random_lighting(self.rng, gentle=True)

    def drop_crumb(self):
        """One of up to a third of a die's width. The oldest of four is swept up."""
        place = self.rng.uniform(0.1, 0.9, 2) * (self.tray.view.width, self.tray.view.height) + TABLE_PX
        outline = place + self.rng.uniform(-1, 1, (6, 2)) * self.view.die_px * self.rng.uniform(0.06, 0.17)
        colour = (np.array([0.3, 0.55, 0.8]) * self.rng.uniform(0.1, 1)).tolist()
        self.crumbs = [*self.crumbs[-3:], (cv2.convexHull(outline.astype(np.int32)), colour)]
        self._lay_table()

    def change_dice(self):
        """For smaller or larger ones, or back to the usual size."""
        self.edge = float(self.rng.choice([0.8, 1.25])) if self.edge == 1 else 1
        self.tray.styles = {colour: plain_style(self.rng, colour) for colour in Colour}

    def place_of(self, die):
        return self.view.project(self._as_slid(die).pose.centre)[0, :2]

    def reading_of(self, dice):
        """The dice as a perfect reader would give them, but for their slant."""
        size, places = self.view.die_px * self.edge * 1.04, map(self.place_of, dice)
        return Reading(
            tuple(
                Sighting(x=x, y=y, size=size, value=die.faces[2], colour=die.style.colour, confidence=1)
                for die, (x, y) in zip(dice, places, strict=True)
            )
        )

    def frame(self, dice, *happenings):
        """A frame of these dice. Each happening changes the light that reaches the camera."""
        light = set_table(self._floor, [*map(self._as_slid, dice)], self.view, self.tray.lighting, self.rng)[
            0
        ]
        for happening in happenings:
            happening(light)
        return self.tray.develop(light)

    def shadow(self, light):
        """That of a person, over up to half of the picture."""
        down, across = np.indices((HEIGHT, WIDTH), np.float32)
        towards, beyond = self.rng.uniform(0, math.tau), self.rng.uniform(0, 80)
        depth = (across - WIDTH / 2) * math.cos(towards) + (down - HEIGHT / 2) * math.sin(towards) - beyond
        light *= 1 - self.rng.uniform(0.3, 0.6) * np.clip(depth / self.rng.uniform(4, 40), 0, 1)[..., None]

    def person(self, light):
        """An arm on the table, along one side of the tray."""
        width, height = self.tray.view.width, self.tray.view.height
        sides = [(-22, 0, -22, height), (width + 22, 0, width + 22, height), (0, -22, width, -22)]
        ends = np.float32(sides[self.rng.integers(3)]).reshape(1, 2, 2) + TABLE_PX
        start, end = cv2.perspectiveTransform(ends, self._to_view)[0].astype(int).tolist()
        cv2.line(light, start, end, SKIN, 40)

    def card_over(self, die):
        x, y = self.place_of(die).astype(int).tolist()
        reach = round(self.view.die_px * self.edge * 0.8)
        colour = (np.array([0.4, 0.5, 0.85]) * self.rng.uniform(0.5, 1))[self.rng.permutation(3)].tolist()
        return lambda light: cv2.rectangle(light, (x - reach, y - reach), (x + reach, y + reach), colour, -1)

    def sun_on(self, die):
        centre, reach = self.place_of(die).astype(int).tolist(), round(self.view.die_px * self.edge * 1.1)
        patch = cv2.circle(np.zeros((HEIGHT, WIDTH, 3), np.float32), centre, reach, (1, 1, 1), -1)
        return lambda light: np.add(light, patch * (light * 6 + 3), out=light)

    def _as_slid(self, die):
        return replace(
            die, pose=replace(die.pose, x=die.pose.x + self._slid[0], y=die.pose.y + self._slid[1])
        )

    def _lay_table(self):
        table, corners = self._table.copy(), np.array([(-4, -4, 0), (4, -4, 0), (4, 4, 0), (-4, 4, 0)], float)
        for outline, colour in self.crumbs:
            cv2.fillConvexPoly(table, outline, colour)
        drawn = self.tray.view.project(corners)[:, :2] + TABLE_PX
        seen = self.view.project(corners + np.append(self._slid, 0))[:, :2]
        self._to_view = cv2.getPerspectiveTransform(np.float32(drawn), np.float32(seen))
        self._floor = cv2.warpPerspective(
            table, self._to_view, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT
        )
