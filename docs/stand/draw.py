"""Redraws the cardboard template and, with OpenSCAD and a display, the picture of the device."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageChops

from docs.stand.cardboard import SHEETS
from docs.stand.model import ROOT, SOURCE


def view(tilt_degrees, turn_degrees):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "view.png"
        eye = f"--camera=0,-38,100,{tilt_degrees},0,{turn_degrees},1000"
        command = ["openscad", "--imgsize=1800,1800", "--colorscheme=Tomorrow", eye, "-o", path, SOURCE]
        subprocess.run(command, check=True, capture_output=True)
        picture = Image.open(path).convert("RGB")
    backdrop = Image.new("RGB", picture.size, picture.getpixel((0, 0)))
    return picture.crop(ImageChops.difference(picture, backdrop).getbbox()), backdrop.getpixel((0, 0))


def device():
    (front, backdrop), (behind, _) = view(62, 32), view(72, 140)
    gap = 60
    size = (front.width + behind.width + 3 * gap, max(front.height, behind.height) + 2 * gap)
    both = Image.new("RGB", size, backdrop)
    both.paste(front, (gap, gap))
    both.paste(behind, (front.width + 2 * gap, gap))
    both.reduce(2).quantize(128).save(ROOT / "docs/images/stand.png", optimize=True)


if __name__ == "__main__":
    for name, draw in SHEETS.items():
        (SOURCE.parent / name).write_text(draw())
    device()
