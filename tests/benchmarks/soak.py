"""Many presses with faults thrown in: `python -m tests.benchmarks.soak [PRESSES]`.

The real picamera2, luma and reader run. Only the frames' clock is sped up, to spare the waiting.
"""

import gc
import logging
import os
import sqlite3
import sys
import threading
import time
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import cv2

from firmware.core.calibration import Calibration
from firmware.core.screen import ScreenKind
from firmware.devices.cameras.pi import PiCamera
from firmware.runtime import camera_thread
from firmware.storage.calibration import save_calibration
from firmware.storage.files import Home
from tests.rig import running
from tests.samples import DAYS, eventually, picture
from tests.stand_ins import libcamera
from tests.stand_ins.i2c import OledChip


class Usage(NamedTuple):
    presses: int
    resident_mb: float
    threads: int
    files: int


class HurriedCamera(PiCamera):
    clock = count()

    def capture(self, after_s):
        return super().capture(after_s)._replace(at_s=next(self.clock) / 7)


def usage(presses, other_threads):
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    resident_mb = round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1)
    files = []
    for _ in range(5):  # The running device may have a file open for a moment. A leak is in every count.
        files.append(len(os.listdir("/proc/self/fd")))
        time.sleep(0.02)
    return Usage(presses, resident_mb, len({*threading.enumerate()} - other_threads), min(files))


def inject(fault, rig, chip):
    if fault == "camera":
        rig.camera.hung = True
        assert rig.press()["status"] == "error"
        rig.camera.hung = False
        eventually(lambda: rig.screen.kind is not ScreenKind.FAULT)
    elif fault == "display":
        chip.present = False
        rig.press("three-dice")
        chip.plug()
    elif fault == "database":
        with closing(sqlite3.connect(rig.device.home.history)) as other:
            other.execute("BEGIN EXCLUSIVE")
            assert "warning" in rig.press("empty")
    else:
        for _ in range(20):
            rig.tap()
        rig.press("covered")


def soak(home, presses, fault_every, samples=2):
    """The process's usage after each share of the presses."""
    other_threads = {*threading.enumerate()}  # Those of earlier tests may end at any time.
    chip, usages = OledChip("ssd1306"), []
    faults, rolls = cycle(["camera", "display", "database", "button"]), cycle(DAYS)
    scenes = {roll: picture("roll-{}-{}".format(*roll)) for roll in DAYS}
    save_calibration(home.calibration, Calibration(camera="imx219", die_share=53 / 512))
    with (
        patch("smbus2.SMBus", lambda port: chip),
        running(
            home,
            libcamera.plug("imx219"),
            open_camera=lambda: closing(HurriedCamera(timeout_s=1)),
            oled="ssd1306",
        ) as rig,
    ):
        for number in range(1, presses + 1):
            roll = next(rolls)
            assert rig.press(scenes[roll])["days"] == DAYS[roll]
            if number % (presses // samples) == 0:
                usages.append(usage(number, other_threads))
            if number % fault_every == 0:
                inject(next(faults), rig, chip)
            # The rig's own records would grow.
            rig.reports.clear()
            for pin in rig.pins.pins.values():
                pin.clear_states()
    return usages


if __name__ == "__main__":
    cv2.setNumThreads(1)
    logging.disable(logging.WARNING)
    libcamera.install()
    camera_thread.INTERVALS = camera_thread.Intervals(retry_s=0.02)
    with TemporaryDirectory() as folder:
        total = int(sys.argv[1]) if sys.argv[1:] else 10_000
        print(*soak(Home(Path(folder), Path(folder)), total, fault_every=50, samples=10), sep="\n")
