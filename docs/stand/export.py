"""Exports the stand's parts to build/stand and checks them: `make stand`. It needs OpenSCAD."""

import math
import re
import shutil
import subprocess
import sys
from collections import Counter

from docs.stand.model import ROOT, SOURCE

PARTS = ["tray", "arm", "console-leds", "console-stick", "spacers"]
BED_MM = 180
# From upright. The extra degree allows for the file's rounding.
STEEPEST_OVERHANG_DEGREES = 46


def triangles(stl):
    corners = [tuple(map(float, line.split())) for line in re.findall(r"vertex (.*)", stl)]
    return list(zip(corners[::3], corners[1::3], corners[2::3], strict=True))


def size_mm(mesh):
    corners = [corner for triangle in mesh for corner in triangle]
    return [max(axis) - min(axis) for axis in zip(*corners, strict=True)]


def is_closed(mesh):
    """Whether every edge is walked once in each direction."""
    edges = Counter(edge for a, b, c in mesh for edge in ((a, b), (b, c), (c, a)))
    return bool(edges) and all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())


def overhangs(triangle):
    a, b, c = triangle
    (ux, uy, uz), (vx, vy, vz) = ([to - start for start, to in zip(a, end, strict=True)] for end in (b, c))
    normal = (uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx)
    on_the_bed = all(abs(z) < 1e-6 for _, _, z in triangle)
    steepest = math.sin(math.radians(STEEPEST_OVERHANG_DEGREES))
    return not on_the_bed and -normal[2] > steepest * math.hypot(*normal)


def faults(mesh):
    checks = {
        "is not closed": not is_closed(mesh),
        f"does not fit a {BED_MM} mm printer": any(side > BED_MM for side in size_mm(mesh)),
        "needs supports": any(map(overhangs, mesh)),
    }
    return [fault for fault, found in checks.items() if found]


def export(part, path):
    """The part's mesh, which is empty if there is nothing to it."""
    path.unlink(missing_ok=True)
    command = ["openscad", "--hardwarnings", "--export-format=asciistl", f'-Dpart="{part}"', "-o", path]
    log = subprocess.run([*command, SOURCE], capture_output=True, text=True).stderr
    # A failed assert also leaves an empty object.
    if "ERROR" in log or "WARNING" in log or not (path.exists() or "top level object is empty" in log):
        sys.exit(f"OpenSCAD could not make {part}:\n{log}")
    return triangles(path.read_text()) if path.exists() else []


def main():
    if not shutil.which("openscad"):
        sys.exit("This needs OpenSCAD: sudo apt install openscad")
    folder = ROOT / "build/stand"
    folder.mkdir(parents=True, exist_ok=True)
    problems = []
    for part in PARTS:
        mesh = export(part, folder / f"{part}.stl")
        print(f"build/stand/{part}.stl:", " x ".join(f"{side:.0f}" for side in size_mm(mesh)), "mm")
        problems += [f"{part} {fault}." for fault in faults(mesh)]
    if export("clashes", folder / "clashes.stl"):
        problems.append("Some parts collide: build/stand/clashes.stl shows where.")
    if problems:
        sys.exit("\n".join(problems))
    print(f"Every part is closed, fits a {BED_MM} mm printer and needs no supports. Nothing collides.")


if __name__ == "__main__":
    main()
