"""How soon a press is answered, and what waiting costs: `python -m tests.benchmarks.latency`. Linux only.

The real picamera2 runs on a stand-in libcamera, at 30 frames a second.
"""

import random
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import cv2

from firmware.core.calibration import Calibration, Controls
from firmware.devices.cameras.pi import PiCamera
from firmware.runtime import camera_thread
from firmware.storage.calibration import save_calibration
from firmware.storage.files import Home
from procedure.scorecard import Card
from procedure.solver import best_play
from tests.rig import SceneCamera, running
from tests.samples import eventually, picture
from tests.stand_ins import libcamera
from vision.reader import Reader

PERIOD_S, WIDTH_PX, DIE_SHARE = 1 / 30, 896, 53 / 512
PRESSES, WAKINGS, IDLE_S = 30, 7, 10
FINGER_DOWN_S = 0.15
LOCK = Controls(exposure_us=12_000, gain=2, red_gain=1.9, blue_gain=1.6)
DAYLIGHT, LAMPLIGHT = (1.9, 1.6), (1.3, 2.7)


def seconds_for(action):
    began_s = time.perf_counter()
    action()
    return time.perf_counter() - began_s


def presses(home, frame):
    reader, rng = Reader(), random.Random(1)
    libcamera.FRAME_S = PERIOD_S
    sensor = libcamera.plug("imx219")
    sensor.scene = frame
    lights = cycle([LAMPLIGHT, DAYLIGHT])

    def report(name, prepare, times=WAKINGS, die_px=DIE_SHARE * WIDTH_PX):
        """The time from the button's coming up to the answer."""
        read_s = median(repeat(lambda: reader.read(frame, die_px), number=1, repeat=15))
        periods = []
        for _ in range(times):
            prepare()
            periods.append((seconds_for(rig.press) - read_s) / PERIOD_S)
        print(
            f"{name}: one read, and {median(periods):.1f} frame periods (median), {max(periods):.1f} at most"
        )

    def fall_asleep():
        camera_thread.INTERVALS = camera_thread.Intervals(sleep_after_s=0.3)
        eventually(lambda: not sensor.thread.is_alive())
        time.sleep(0.2)

    def rest_a_finger():
        fall_asleep()
        rig.button.drive_low()
        time.sleep(FINGER_DOWN_S)

    def change_the_light():
        fall_asleep()
        sensor.white_balance.light = next(lights)

    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        report("A press on still dice", lambda: time.sleep(rng.uniform(0.4, 0.6)), PRESSES)
        fall_asleep()
        print(f"Asleep: {share_of_a_core():.1%} of one core, and no frames")
        report("Waking, calibrated", fall_asleep)
        report(f"The same, after the button was down for {FINGER_DOWN_S} s", rest_a_finger)
    (folder := home.data / "uncalibrated").mkdir()
    with running(Home(folder, folder), sensor, open_camera=lambda: closing(PiCamera())) as rig:
        report("Waking, uncalibrated", fall_asleep, die_px=None)
        report("The same, between daylight and lamplight", change_the_light, die_px=None)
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
        save_calibration(home.calibration, Calibration(camera="imx219", die_share=DIE_SHARE, lock=LOCK))
        presses(home, frame)
        watching(home, frame)
    advice()
