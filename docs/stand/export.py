"""Exports the stand's parts to docs/stand/parts and checks them: `make stand`. It needs OpenSCAD."""

import math
import shutil
import subprocess
import sys
from collections import Counter

from docs.stand import stl
from docs.stand.model import ROOT, SOURCE, STAND, fingerprint

BEZELS = [f"bezel-{name}" for name, *_ in STAND.oleds]
PARTS = ["tray", "arm", "console-leds", "console-stick", *BEZELS, "bezel-blank", "spacers"]
SHIPPED = SOURCE.parent / "parts"
BED_MM = 180
# From upright. The extra degree allows for the file's rounding.
STEEPEST_OVERHANG_DEGREES = 46


def title(part):
    """What a shipped file is called inside. It says which model the file was made from."""
    return f"Bluesday {part}, in mm, from model {fingerprint(SOURCE.read_text())}"


def size_mm(mesh):
    corners = [corner for triangle in mesh for corner in triangle]
    return [max(axis) - min(axis) for axis in zip(*corners, strict=True)]


def is_closed(mesh):
    """Whether every edge is walked once in each direction."""
    edges = Counter(edge for a, b, c in mesh for edge in ((a, b), (b, c), (c, a)))
    return bool(edges) and all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())


def overhangs(triangle):
    on_the_bed = all(abs(z) < 1e-6 for _, _, z in triangle)
    steepest = math.sin(math.radians(STEEPEST_OVERHANG_DEGREES))
    return not on_the_bed and -stl.normal(triangle)[2] > steepest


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
    return stl.from_text(path.read_text()) if path.exists() else []


def main():
    if not shutil.which("openscad"):
        sys.exit("This needs OpenSCAD: sudo apt install openscad")
    folder = ROOT / "build/stand"
    folder.mkdir(parents=True, exist_ok=True)
    problems, meshes = [], {}
    for part in PARTS:
        meshes[part] = mesh = export(part, folder / f"{part}.stl")
        print(f"{part}.stl:", " x ".join(f"{side:.0f}" for side in size_mm(mesh)), "mm")
        problems += [f"{part} {fault}." for fault in faults(mesh)]
    if export("clashes", folder / "clashes.stl"):
        problems.append("Some parts collide: build/stand/clashes.stl shows where.")
    if problems:
        sys.exit("\n".join(problems))
    SHIPPED.mkdir(exist_ok=True)
    for part, mesh in meshes.items():
        (SHIPPED / f"{part}.stl").write_bytes(stl.to_binary(title(part), mesh))
    print(f"Every part is closed, fits a {BED_MM} mm printer and needs no supports. Nothing collides.")
    print(f"The parts are in {SHIPPED.relative_to(ROOT)}.")


if __name__ == "__main__":
    main()
