"""What knowing the tray costs in time and memory: `python -m tests.benchmarks.learnt`. Linux only."""

import os
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from procedure.dice import Colour
from tests.benchmarks.footprint import measure
from tests.benchmarks.speed import TRAYS, compare
from vision.reader import Reader
from vision.results import Reading
from vision.scenes.tray import Tray
from vision.tray.learning import Learnt, after_throw
from vision.tray.reading import TrayReader


def learnt_trays(reader):
    """For each tray: a new frame, and what ten sure throws in it have taught."""
    for seed in range(TRAYS):
        tray, learnt = Tray(rng := np.random.default_rng([7, seed])), Learnt()
        for _ in range(30):
            frame = tray.photograph(
                tray.throw([(it, int(rng.integers(1, 7))) for it in (Colour.BLUE, Colour.WHITE)])
            )
            knowing = TrayReader(reader.read, learnt)
            if not isinstance(reading := knowing.read(frame, 9), Reading):
                continue
            if learnt.die_share:
                yield frame, learnt, knowing
                break
            learnt = after_throw(learnt, knowing.survey(frame, reading))


def main():
    cv2.setNumThreads(1)
    reader, blind = Reader(), Reader()

    def calibrated(frame, learnt, _):
        reader.read(
            frame, learnt.die_share * frame.shape[1], flat=learnt.flat.moved(frame.shape[1]), still_s=9
        )

    def with_the_floor(frame, _, knowing):
        frame = frame.view()  # As a new frame would, it finds no thumbnail made.
        knowing.survey(frame, knowing.read(frame, 9))

    ways = {
        "calibrated": calibrated,
        "learnt, with the floor checked": with_the_floor,
        "knowing nothing": lambda frame, *_: blind.read(frame, still_s=9),
    }
    times = compare(ways, list(learnt_trays(reader)), rounds=15)
    print(f"OpenCV {cv2.__version__}, rendered 640x480 frames of two dice")
    for name, ms in times.items():
        print(f"  {name:32}{ms:6.1f} ms  {ms / times['calibrated']:.2f} of a calibrated read's time")
    with TemporaryDirectory() as folder:
        os.environ["BLUESDAY_HOME"] = folder
        measure("calibrate, which learns the floor", "calibrate", "--camera", "pi")
        panel = "run", "--no-gpio", "--camera", "pi", "--mode", "dice", "--panel", "--port", 0
        measure("run with the panel, 20 presses", *panel, typed="\n" * 20 + "q\n")
        measure(
            "the same, on a scene that needs every view", *panel, typed="\n" * 20 + "q\n", scene="covered"
        )


if __name__ == "__main__":
    main()
