"""The shapes of dice that are not cubes: with 4, 8, 10, 12 and 20 faces."""

import math
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from vision.media.pixels import Array
from vision.scenes.geometry import unit

GOLDEN = (1 + 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class Polyhedron:
    """A convex solid that lies on a face at z = -1. Lengths are in half edges of a cube of the same set."""

    normals: Array  # A row for each face.
    distances: Array  # From the origin to each face.
    corners: Array
    face_axes: Array  # For each face: its centre, then the two directions in which its mark is drawn.

    def crossing(self, eye: Array, rays: Array) -> tuple[Array, Array]:
        """How far along each ray the solid begins and ends. A miss ends before it begins."""
        pace = self.normals @ rays + np.float32(1e-7)
        reach = (self.distances[:, None] - self.normals @ eye) / pace
        return np.where(pace < 0, reach, -np.inf).max(0), np.where(pace > 0, reach, np.inf).min(0)

    def faces_at(self, points: Array, edge_radius: float) -> tuple[Array, Array]:
        """For each point on the surface: its face, and a normal that is rounded over the edges."""
        heights = self.normals @ points - self.distances[:, None]
        weights = np.exp(np.maximum((heights - heights.max(0)) * 4 / edge_radius, -20))
        return heights.argmax(0), unit(self.normals.T @ weights)


def _polyhedron(directions: list[tuple[float, ...]], radius: float, mark_width: float) -> Polyhedron:
    """The solid whose faces lie in these directions, each `radius` from its centre."""
    normals = unit(np.array(directions, float).T).T
    sideways = unit(np.cross(normals[0], normals[1]))
    normals = normals @ np.array([sideways, np.cross(-normals[0], sideways), -normals[0]]).T
    distances = radius + normals[:, 2] * (radius - 1)
    triples = [
        list(t) for t in combinations(range(len(normals)), 3) if abs(np.linalg.det(normals[[*t]])) > 0.01
    ]
    meetings = np.array([np.linalg.solve(normals[triple], distances[triple]) for triple in triples])
    corners = np.unique(meetings[(meetings @ normals.T < distances + 1e-6).all(1)].round(4), axis=0)
    face_axes = []
    for normal, distance in zip(normals, distances, strict=True):
        outline = corners[np.abs(corners @ normal - distance) < 1e-3]
        centre = outline.mean(0)
        up = unit(max(outline - centre, key=lambda offset: float(offset @ offset)))
        face_axes.append([centre, np.cross(up, normal) / mark_width, -up / mark_width])
    return Polyhedron(*(np.array(part, np.float32) for part in (normals, distances, corners, face_axes)))


def _cycled(a: float, b: float) -> list[tuple[float, ...]]:
    """The twelve directions (0, ±a, ±b), (±a, ±b, 0) and (±b, 0, ±a)."""
    return [tuple(np.roll((0, y, z), shift)) for y, z, shift in product((a, -a), (b, -b), range(3))]


_DIAGONALS: list[tuple[float, ...]] = list(product((1, -1), repeat=3))
_KITES: list[tuple[float, ...]] = [
    (math.cos(n * math.tau / 10), math.sin(n * math.tau / 10), 0.85 * (-1) ** n) for n in range(10)
]
POLYHEDRA = {
    4: _polyhedron([d for d in _DIAGONALS if math.prod(d) > 0], 0.52, 0.7),
    8: _polyhedron(_DIAGONALS, 0.88, 0.7),
    10: _polyhedron(_KITES, 0.98, 0.65),
    12: _polyhedron(_cycled(1, GOLDEN), 1.1, 0.7),
    20: _polyhedron(_DIAGONALS + _cycled(1 / GOLDEN, GOLDEN), 1.15, 0.48),
}
