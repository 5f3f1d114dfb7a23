"""Our reader against the usual recipe, on one thread: `python -m tests.benchmarks.speed`."""

import argparse
import os
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from unittest.mock import patch

import cv2
import numpy as np

from firmware.storage.labels import load_labels
from procedure.dice import Colour
from vision.media.photos import open_photo
from vision.media.pixels import within
from vision.reader import Reader
from vision.results import Reading
from vision.scenes.tray import Tray

TRAYS, ROUNDS = 20, 7


def recipe(detector, frame, die_px):
    """Grey, a median blur of 7, the default blob detector, and pips grouped by distance."""
    blobs = detector.detect(cv2.medianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), 7))
    groups = []
    for blob in blobs:
        near = [
            group for group in groups if any(np.hypot(*np.subtract(blob.pt, pt)) < die_px for pt in group)
        ]
        groups = [group for group in groups if group not in near] + [
            [blob.pt, *(pt for g in near for pt in g)]
        ]
    return [len(group) for group in groups]


def compare(ways, scenes, rounds=ROUNDS):
    """Milliseconds for each way: the median over rounds, then the mean over frames. They take turns."""
    times = {name: [] for name in ways}
    for scene in scenes:
        runs = [[_time_ms(way, scene) for way in ways.values()] for _ in range(rounds)]
        for name, column in zip(ways, zip(*runs, strict=True), strict=True):
            times[name].append(median(column))
    return {name: float(np.mean(column)) for name, column in times.items()}


def _time_ms(way, scene):
    began = time.process_time()
    way(*scene)
    return (time.process_time() - began) * 1000


def scenes_of(count, trays):
    for seed in range(trays):
        rng = np.random.default_rng([7, seed])
        tray = Tray(rng, die_px=None if count == 2 else 44)
        dice = [([Colour.BLUE, Colour.WHITE][n % 2], int(rng.integers(1, 7))) for n in range(count)]
        yield tray.photograph(tray.throw(dice)), tray.view.die_px


def real_photos(folder, ways):
    frames = [within(open_photo(folder / label.file).frame, 640) for label in load_labels(folder)]
    times = compare(ways, [(frame, 50) for frame in frames], rounds=1)
    print(f"{len(frames)} real photos at 640 px")
    for name, ms in times.items():
        print(f"  {name:16}{ms:6.1f} ms  {ms / times['recipe']:.2f} of the recipe's time")


def reader_in(checkout):
    """The Reader class of another checkout, whose modules have the same names as ours."""
    with patch.dict(sys.modules), patch.object(sys, "path", [str(checkout), *sys.path]):
        for name in [name for name in sys.modules if name.partition(".")[0] in ("vision", "procedure")]:
            del sys.modules[name]
        return import_module("vision.reader").Reader


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="a checkout of a release, to time in turns with this one")
    beside = parser.parse_args().beside
    cv2.setNumThreads(1)
    known, blind = Reader(), Reader()
    ways = {
        "recipe": partial(recipe, cv2.SimpleBlobDetector_create()),
        "die size known": known.read,
        "knowing nothing": lambda frame, _: blind.read(frame),
    }
    if beside:
        old_known, old_blind = ((old := reader_in(beside))(), old())
        ways |= {"release, known": old_known.read, "release, nothing": lambda frame, _: old_blind.read(frame)}
    pairs = list(scenes_of(2, TRAYS))
    read = sum(isinstance(known.read(*scene), Reading) for scene in pairs)
    print(f"OpenCV {cv2.__version__}, {TRAYS} rendered 640x480 frames of two dice, {read} read")
    times = compare(ways, pairs)
    for name, ms in times.items():
        print(f"  {name:16}{ms:6.1f} ms  {ms / times['recipe']:.2f} of the recipe's time")
    for count in (5, 10, 20):
        ms = compare({"known": known.read}, scenes_of(count, 5))["known"]
        print(f"  {count:2} dice, known   {ms:6.1f} ms  {ms / times['die size known']:.1f} times two dice")
    if (tables := Path(os.environ.get("BLUESDAY_PHOTOS", "none")) / "tables").is_dir():
        real_photos(tables, {name: ways[name] for name in ways if "known" not in name})


if __name__ == "__main__":
    main()
