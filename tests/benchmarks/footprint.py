"""Memory, and the history at 100,000 rolls: `python -m tests.benchmarks.footprint`. Linux only."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from firmware.errors import InputError
from firmware.panel.uploads import MAX_DECODED_BYTES
from firmware.storage import history
from firmware.storage.files import Home
from tests.rig import running
from tests.samples import DAYS, fixture
from vision.media.photos import decode_photo

# The kernel's own figure for a child would include this process's peak.
MEASURED = """
import os, re, sys
from firmware.cli import main
if "pi" in sys.argv:
    from tests.samples import picture
    from tests.stand_ins import libcamera
    libcamera.install()
    libcamera.plug("imx219").scene = picture(os.environ["SCENE"])
status = main(sys.argv[1:])
print(status, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""


def measure(name, *arguments, typed="", scene="roll-3-5"):
    began = time.perf_counter()
    command = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    done = subprocess.run(
        command,
        input=typed,
        text=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
        env=os.environ | {"SCENE": scene, "MALLOC_ARENA_MAX": "1"},  # As the service sets it.
    )
    status, peak_kib = map(int, done.stderr.split()[-2:])
    assert status == 0, done.stderr
    print(f"{name:44}{time.perf_counter() - began:6.2f} s {peak_kib * 1.024 / 1000:6.0f} MB")


# The worst that each format can be, at the largest size that an upload may have.
UPLOADS = {
    "JPEG": ("RGB", {"progressive": True}),
    "JPEG ": ("CMYK", {"progressive": True, "subsampling": 0}),
    "PNG": ("RGBA", {}),
    "PNG ": ("I;16", {}),
    "WEBP": ("RGBA", {"lossless": True, "method": 0}),
    "TIFF": ("RGBA", {"compression": "tiff_deflate", "strip_size": 2**30}),
}
UPLOAD = """
import io, re, sys
from firmware.panel.uploads import MAX_DECODED_BYTES
from tests.samples import picture
from vision.media.photos import decode_photo
from vision.reader import Reader
def kib(name): return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
device = Reader(); device.read(picture("empty"))
before = kib("VmRSS")
second = Reader()
second.read(decode_photo(io.BytesIO(open(sys.argv[1], "rb").read()), "", MAX_DECODED_BYTES).frame)
print(kib("VmHWM") - before)
"""


def uploads(path):
    for kind, (mode, options) in UPLOADS.items():
        for width in (round(4400 * 0.94**step) for step in count()):
            Image.new(mode, (width, width * 3 // 4)).save(path, kind.strip(), **options)
            with path.open("rb") as file, suppress(InputError):
                decode_photo(file, "", MAX_DECODED_BYTES)
                break
        added_kib = int(subprocess.check_output([sys.executable, "-c", UPLOAD, path]))
        name = f"an upload of {kind.strip()}, {mode}, {width} wide, adds"
        print(f"{name:53}{added_kib * 1.024 / 1000:6.0f} MB")


def fill(home, rolls):
    with running(home) as rig:
        for blue, white in DAYS:
            rig.press(f"roll-{blue}-{white}")
    columns = ", ".join(name for name in history.Row._fields if name not in ("id", "roll"))
    with closing(sqlite3.connect(home.history)) as db, db:
        while missing := rolls - db.execute("SELECT count(*) FROM attempts").fetchone()[0]:
            db.execute(f"INSERT INTO attempts ({columns}) SELECT {columns} FROM attempts LIMIT ?", [missing])


def main():
    with TemporaryDirectory() as folder:
        os.environ["BLUESDAY_HOME"] = folder
        measure("days from values", "days", "--blue", 3, "--white", 5)
        run, presses = ("run", "--no-gpio", "--camera", "pi"), "\n" * 20
        measure("run, 20 presses through picamera2", *run, typed=presses)
        measure("the same, on a scene that needs every view", *run, typed=presses, scene="covered")
        panel = (*run, "--panel", "--port", 0)
        measure("run with the panel", *panel, typed=presses + "q\n")
        measure("the same, on a scene that needs every view", *panel, typed=presses + "q\n", scene="covered")
        for size in ((8000, 6000), (12000, 9000)):
            Image.open(fixture("roll-3-5")).resize(size).save(path := Path(folder) / "large.jpg")
            measure(f"days from a {size[0] * size[1] // 10**6} MP JPEG", "days", path)
        uploads(Path(folder) / "upload")
        fill(Home.find(), 100_000)
        for command in ("history", "history --json", "history --csv", "fairness"):
            measure(f"{command}, 100,000 rolls", *command.split())


if __name__ == "__main__":
    main()
