"""The stand's parameters, read from its OpenSCAD file without OpenSCAD."""

import ast
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "docs/stand/stand.scad"


def parameters(source):
    """Every top-level value that is written out, rather than computed."""
    found = {}
    for name, value in re.findall(r"^(\w+) = ([^;]+);", source, re.MULTILINE):
        with suppress(ValueError, SyntaxError):
            found[name] = ast.literal_eval(value)
    return SimpleNamespace(**found)


def fingerprint(source):
    """It changes with anything but the comments and the spacing."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/|\s", "", source, flags=re.DOTALL)
    return hashlib.sha256(code.encode()).hexdigest()[:16]


STAND = parameters(SOURCE.read_text())


@dataclass(frozen=True)
class Camera:
    name: str
    arm_top_mm: float
    view_degrees: list[float]
    depth_mm: float
    closest_focus_mm: float
    holes: str

    @property
    def board_mm(self):
        """The height of the camera's back over the felt."""
        return self.arm_top_mm - STAND.head_thickness - STAND.spacer - STAND.floor_thickness - STAND.felt

    @property
    def lens_mm(self):
        """The height of the lens's tip over the felt."""
        return self.board_mm - self.depth_mm


CAMERAS = [Camera(*row) for row in STAND.cameras]
