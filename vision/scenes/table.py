"""Puts dice on a table and lights them."""

import math
from collections.abc import Sequence

import numpy as np

from vision.media.pixels import Array
from vision.scenes.cube import Die, draw_die
from vision.scenes.geometry import Pose, View
from vision.scenes.lighting import Lighting, light_on_table
from vision.scenes.randomness import Rng


def overlaps(a: Pose, b: Pose) -> bool:
    """Whether two dice would pass through each other. Round corners let them lie a little close."""
    for angle in (a.spin, a.spin + math.pi / 2, b.spin, b.spin + math.pi / 2):
        apart = abs((a.x - b.x) * math.cos(angle) + (a.y - b.y) * math.sin(angle))
        if apart >= _half_width(a, angle) + _half_width(b, angle):
            return False
    return True


def _half_width(pose: Pose, angle: float) -> float:
    square = abs(math.cos(pose.spin - angle)) + abs(math.sin(pose.spin - angle))
    return pose.edge / 2 * (1.4 if pose.lean else min(square, 1.3))


def set_table(
    surface: Array, dice: Sequence[Die], view: View, lighting: Lighting, rng: Rng
) -> tuple[Array, Array]:
    """The linear picture, and for each pixel the index of the die that it shows, or -1."""
    picture = surface * light_on_table(lighting, view, [die.corners for die in dice])
    owners = np.full(picture.shape[:2], -1, np.int8)
    nearness = [-float(np.linalg.norm(die.pose.centre - view.eye)) for die in dice]
    for index in np.argsort(nearness):
        owners[draw_die(picture, dice[index], view, lighting, rng)] = index
    return picture, owners
