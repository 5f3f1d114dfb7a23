"""How soon a press is answered, and what waiting costs: `python -m tests.benchmarks.latency`. Linux only.

The real picamera2 runs on a stand-in libcamera, at 30 frames a second.
"""

import random
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import cv2

from firmware.devices.cameras.pi import PiCamera
from firmware.runtime import camera_thread
from firmware.storage.calibration import Calibration, save_calibration
from firmware.storage.files import Home
from procedure.scorecard import Card
from procedure.solver import best_play
from tests.rig import SceneCamera, running
from tests.samples import eventually, picture
from tests.stand_ins import libcamera
from vision.reader import Reader

PERIOD_S, WIDTH_PX, DIE_SHARE = 1 / 30, 896, 53 / 512
PRESSES, IDLE_S = 30, 10


def seconds_for(action):
    began_s = time.perf_counter()
    action()
    return time.perf_counter() - began_s


def presses(home, frame):
    reader, rng = Reader(), random.Random(1)
    read_s = median(repeat(lambda: reader.read(frame, DIE_SHARE * WIDTH_PX), number=1, repeat=15))
    libcamera.FRAME_S = PERIOD_S
    sensor = libcamera.plug("imx219")
    sensor.scene = frame
    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        periods = []
        for _ in range(PRESSES):
            time.sleep(rng.uniform(0.4, 0.6))
            periods.append((seconds_for(rig.press) - read_s) / PERIOD_S)
        print(
            f"A press on still dice: one read, and {median(periods):.1f} frame periods (median), "
            f"{max(periods):.1f} at most"
        )
        camera_thread.INTERVALS = camera_thread.Intervals(sleep_after_s=0.5)
        eventually(lambda: not sensor.thread.is_alive())
        print(f"Asleep: {share_of_a_core():.1%} of one core, and no frames")
        print(f"Waking: one read, and {(seconds_for(rig.press) - read_s) / PERIOD_S:.0f} frame periods")
        camera_thread.INTERVALS = camera_thread.Intervals()


def share_of_a_core():
    began_s = time.process_time()
    time.sleep(IDLE_S)
    return (time.process_time() - began_s) / IDLE_S


def watching(home, frame):
    """With a camera that costs nothing."""
    camera = SceneCamera(pause_s=PERIOD_S)
    camera.scene = frame
    with running(home, camera, auto=True):
        time.sleep(3)
        print(f"--auto on a still scene: {share_of_a_core():.1%} of one core")


def advice():
    first_s = seconds_for(lambda: best_play(Card(), (1, 2, 4, 4, 6), 2))
    later_s = max(repeat(lambda: best_play(Card(), (1, 2, 4, 4, 6), 2), number=1, repeat=20))
    print(f"Advice: {later_s * 1000:.1f} ms at most; {first_s * 1000:.0f} ms the first time")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    libcamera.install()
    with TemporaryDirectory() as folder:
        home, frame = Home(Path(folder), Path(folder)), cv2.resize(picture("roll-3-5"), (WIDTH_PX, 672))
        save_calibration(home.calibration, Calibration(camera="imx219", die_share=DIE_SHARE))
        presses(home, frame)
        watching(home, frame)
    advice()
