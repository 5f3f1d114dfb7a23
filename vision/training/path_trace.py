"""Path-traces fixtures/ with Mitsuba 3: `python -m vision.training.path_trace`.

It shares no drawing code with the training scenes, so the tests meet pictures of another make.
"""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import mitsuba as mi
import numpy as np

from procedure.dice import FACES, pip_places
from vision.media.pixels import Array, Frame

WIDTH_PX, HEIGHT_PX = 512, 384
GRID = 72
# Linear red, green and blue of a body and of its pips.
PLASTICS = {
    "white": ((0.85, 0.84, 0.78), (0.012, 0.012, 0.012)),
    "blue": ((0.015, 0.08, 0.45), (0.85, 0.85, 0.85)),
    "red": ((0.55, 0.015, 0.02), (0.85, 0.85, 0.85)),
    "yellow": ((0.85, 0.62, 0.03), (0.012, 0.012, 0.012)),
}
FLOORS = [(0.03, 0.2, 0.08), (0.4, 0.24, 0.11), (0.6, 0.6, 0.58), (0.04, 0.04, 0.045), (0.25, 0.03, 0.04)]
HANDS = [(1, 2, 4, 4, 6), (4, 4, 6, 6, 6), (6, 6, 6, 6, 2), (6, 6, 6, 6, 6), (4, 4, 2, 5, 5), (6, 6, 6, 1)]
Rng = np.random.Generator


@dataclass(frozen=True)
class Case:
    name: str
    dice: list[tuple[str, int]]
    trouble: str = ""
    label: dict[str, object] = field(default_factory=dict)


def cases() -> Iterator[Case]:
    for blue, white in product(FACES, FACES):
        yield Case(f"roll-{blue}-{white}", [("blue", blue), ("white", white)])
    pair = [("blue", 4), ("white", 3)]
    for trouble in ("leaning", "cut-off", "covered", "dark", "blurred", "glare"):
        yield Case(trouble, pair, trouble, {"refuse": True})
    yield Case("empty", [])
    yield Case("one-die", pair[:1])
    yield Case("three-dice", [*pair, ("red", 5)])
    yield Case("two-white", [("white", 2), ("white", 5)])
    yield Case("two-white-in-blue-light", [("white", 6), ("white", 1)], "blue-light")
    yield Case("two-blue", [("blue", 2), ("blue", 5)])
    yield Case("red-yellow", [("red", 3), ("yellow", 5)])
    yield Case("touching", pair, "touching")
    for hand in HANDS:
        colours = ["white", "red", "white", "blue", "yellow"]
        yield Case("hand-" + "".join(map(str, hand)), list(zip(colours, hand, strict=False)))


def die_mesh(colour: str, top: int, place: Array) -> Any:
    """A rounded cube two units wide with drilled pips, moved by a 3x4 matrix."""
    front = 1 if top in (2, 5) else 2
    right = next(face for face in FACES if face not in (top, 7 - top, front, 7 - front))
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, GRID)] * 2))
    cell = np.arange(GRID * GRID).reshape(GRID, GRID)[:-1, :-1].ravel()
    triangles = np.concatenate(
        [cell[:, None] + np.array(corners) for corners in ((0, 1, GRID + 1), (0, GRID + 1, GRID))]
    )
    body, ink = map(np.array, PLASTICS[colour])
    points, paints, faces = [], [], []
    for number, (axis, side) in enumerate(product(range(3), (1, -1))):
        value = (right, front, top)[axis]
        pips = np.array(pip_places(value if side > 0 else 7 - value)) * 0.5
        reach = np.hypot(u - pips[:, :1], v - pips[:, 1:]).min(0) / 0.19
        flat = np.roll(np.stack([np.full_like(u, side), u, v], 1), axis, 1)
        core = np.clip(flat, -0.78, 0.78)
        outward = (flat - core) / np.linalg.norm(flat - core, axis=1, keepdims=True)
        points.append(core + outward * (0.22 - 0.06 * np.maximum(1 - reach**2, 0))[:, None])
        paints.append(body + (ink - body) * np.clip((1.05 - reach) * 10, 0, 1)[:, None])
        faces.append(triangles[:, ::side] + number * GRID * GRID)
    options = mi.Properties()
    options["bsdf"] = mi.load_dict(_plastic({"type": "mesh_attribute", "name": "vertex_color"}, 0.25))
    mesh = mi.Mesh("die", 6 * GRID * GRID, 6 * len(triangles), has_vertex_normals=True, props=options)
    mesh.add_attribute("vertex_color", 3, np.concatenate(paints).ravel().tolist())
    parts = mi.traverse(mesh)
    parts["vertex_positions"] = (
        (np.concatenate(points) @ place[:, :3].T + place[:, 3]).ravel().astype(np.float32)
    )
    parts["faces"] = np.concatenate(faces).ravel().astype(np.uint32)
    parts.update()
    return mesh


def _plastic(colour: dict[str, object], roughness: float) -> dict[str, object]:
    return {"type": "principled", "base_color": colour, "roughness": roughness, "specular": 0.4}


def _rgb(*levels: float) -> dict[str, object]:
    return {"type": "rgb", "value": list(levels)}


def _places(case: Case, rng: Rng) -> Iterator[Array]:
    cells = rng.permutation(list(product((-5.2, 0, 5.2), (-2.6, 2.6))))
    for number, cell in enumerate(cells[: len(case.dice)]):
        x, y = cell + rng.uniform(-1, 1, 2)
        spin, lean = rng.uniform(0, math.tau), 0.0
        if case.trouble == "touching":
            x, y, spin = number * 2.0, number * 0.5, 0
        elif number == 0 and case.trouble == "cut-off":
            x = 9.3
        elif number == 0 and case.trouble == "leaning":
            x, y, spin, lean = 0, 0.3, 0, 0.75
        elif number == 0 and case.trouble == "covered":
            x, y = 0, 0
        elif case.trouble in ("leaning", "covered", "cut-off"):
            x, y = -5, 3
        turn = cv2.Rodrigues(np.array([0, lean, 0.0]))[0] @ cv2.Rodrigues(np.array([0, 0, spin], float))[0]
        yield np.column_stack([turn, (x, y, math.cos(lean) + math.sin(lean) * 0.9)])


def render(case: Case, rng: Rng) -> Frame:
    move = mi.ScalarTransform4f
    grain = cv2.resize(rng.normal(1, 0.07, (200, int(rng.choice([12, 200])))), (256, 256))
    floor = (grain[..., None] * FLOORS[rng.integers(len(FLOORS))]).astype(np.float32)
    bearing = rng.uniform(0, math.tau)
    scene: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 4},
        "camera": {
            "type": "perspective",
            "fov": 42,
            "to_world": move().look_at([*rng.uniform(-2, 2, 2), 26], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": WIDTH_PX, "height": HEIGHT_PX},
            "sampler": {"type": "multijitter", "sample_count": 16},
        },
        "room": {"type": "constant", "radiance": _rgb(0.45, 0.46, 0.5)},
        "lamp": {
            "type": "sphere",
            "center": [22 * math.cos(bearing), 22 * math.sin(bearing), 28],
            "radius": 5,
            "emitter": {"type": "area", "radiance": _rgb(40, 37, 32)},
        },
        "floor": {
            "type": "rectangle",
            "to_world": move().scale(14),
            "bsdf": {
                "type": "diffuse",
                "reflectance": {"type": "bitmap", "bitmap": mi.Bitmap(floor), "raw": True},
            },
        },
    }
    for number, (die, place) in enumerate(zip(case.dice, _places(case, rng), strict=True)):
        scene[f"die{number}"] = die_mesh(*die, place)
    rods = {"covered": ([0.5, -12, 2.8], [0.5, 3, 2.8]), "leaning": ([1.5, -12, 0.5], [1.5, 12, 0.5])}
    if case.trouble in rods:
        ends = dict(zip(("p0", "p1"), rods[case.trouble], strict=True))
        scene["rod"] = {
            "type": "cylinder",
            **ends,
            "radius": 0.6,
            "bsdf": _plastic(_rgb(0.55, 0.3, 0.18), 0.5),
        }
    light = np.array(mi.render(mi.load_dict(scene), seed=int(rng.integers(1 << 30))))[..., 2::-1]
    return _developed(np.ascontiguousarray(light), case.trouble, rng)


def _developed(light: Array, trouble: str, rng: Rng) -> Frame:
    light = cv2.GaussianBlur(light, (0, 0), 9 if trouble == "blurred" else 0.6)
    if trouble == "glare":
        light = light * 6 + cv2.GaussianBlur(light, (0, 0), 14) * 5
    light = light * {"dark": (0.0004,) * 3, "blue-light": (1.1, 0.75, 0.42)}.get(trouble, (0.9,) * 3)
    levels = 255 * np.clip(light, 0, 1) ** (1 / 2.2) + rng.normal(
        0, 5 if trouble == "dark" else 1.5, light.shape
    )
    return np.asarray(np.clip(levels, 0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("fixtures"))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    mi.set_variant("scalar_rgb")
    lines = []
    for number, case in enumerate(cases()):
        name = f"{case.name}.jpg"
        cv2.imwrite(
            str(folder / name), render(case, np.random.default_rng(number)), [cv2.IMWRITE_JPEG_QUALITY, 88]
        )
        dice = [{"value": value, "colour": colour} for colour, value in case.dice]
        label = {
            "file": name,
            "dice": dice,
            "view": "overhead",
            "source": "rendered",
            "values_by": "renderer",
        }
        lines.append(json.dumps(label | case.label) + "\n")
    (folder / "labels.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
