"""The camera and the dice in space. The table is the plane z = 0, and a die is about 1 wide."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.media.pixels import Array


def turn(axis: tuple[float, float, float], angle: float) -> Array:
    """The rotation by `angle` radians about a unit axis."""
    return np.asarray(cv2.Rodrigues(np.array(axis, float) * angle)[0])


def unit(vectors: Array) -> Array:
    """Each column, scaled to length 1."""
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(0) + 1e-12))


@dataclass(frozen=True, kw_only=True)
class View:
    """A pinhole camera aimed at the origin."""

    width: int
    height: int
    die_px: float
    distance: float
    tilt: float = 0.0  # Radians from straight down.
    roll: float = 0.0  # At 0, a tilted view has the far side of the table at the top.
    stretch: float = 1.0  # Widens the picture and shortens it, as a careless resize does.

    @cached_property
    def axes(self) -> Array:
        """Rows: right, down and forward."""
        overhead = np.diag([1.0, -1.0, -1.0])
        return np.asarray(turn((0, 0, 1), self.roll) @ overhead @ turn((1, 0, 0), -self.tilt))

    @cached_property
    def eye(self) -> Array:
        return np.asarray(-self.axes[2] * self.distance)

    def project(self, points: Array) -> Array:
        """For each row x, y, z: its pixel x and y, and the pixels that a unit spans there."""
        seen = (np.atleast_2d(points) - self.eye) @ self.axes.T
        scale = self.die_px * self.distance / np.maximum(seen[:, 2], 0.5)
        x = seen[:, 0] * scale * self.stretch + self.width / 2
        y = seen[:, 1] * scale / self.stretch + self.height / 2
        return np.stack([x, y, scale], 1)

    def rays(self, x: Array, y: Array) -> Array:
        """A column for each pixel: its direction from the eye."""
        focal = np.full_like(x, self.die_px * self.distance)
        local = np.stack([(x - self.width / 2) / self.stretch, (y - self.height / 2) * self.stretch, focal])
        return unit(self.axes.T.astype(np.float32) @ local)

    def table_point(self, x: float, y: float) -> Array:
        """Where a die must stand for its centre to appear at a pixel."""
        ray = self.rays(np.array([x], float), np.array([y], float))[:, 0]
        return np.asarray((self.eye + ray * (0.5 - self.eye[2]) / min(ray[2], -0.1))[:2])

    def slant(self, centre: Array, normal: Array) -> Array:
        """A face's normal as seen from the eye: right, down and towards the eye."""
        back = unit(self.eye - centre)
        right = unit(self.axes[0] - back * (self.axes[0] @ back))
        return np.array([right @ normal, np.cross(right, back) @ normal, back @ normal])


@dataclass(frozen=True, kw_only=True)
class Pose:
    """Where a die lies."""

    x: float
    y: float
    edge: float = 1.0
    spin: float = 0.0
    lean: float = 0.0
    lean_towards: float = 0.0

    @cached_property
    def axes(self) -> Array:
        """Columns: the die's own x, y and z."""
        hinge = (math.cos(self.lean_towards), math.sin(self.lean_towards), 0)
        return np.asarray(turn(hinge, self.lean) @ turn((0, 0, 1), self.spin))

    @cached_property
    def centre(self) -> Array:
        return np.array([self.x, self.y, np.abs(self.axes[2]).sum() * self.edge / 2])

    def place(self, points: Array) -> Array:
        """Rows of the die's own coordinates (its faces are at 1 and -1), on the table."""
        return np.asarray(points @ self.axes.T * self.edge / 2 + self.centre)
