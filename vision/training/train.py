"""Render scenes, train the networks and export them: `python -m vision.training.train`."""

import argparse
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from vision.scenes.unfamiliar import NO_GLYPHS
from vision.stages.detect import Detector, Search, detect
from vision.stages.network import MODELS, Network
from vision.stages.prediction import predict
from vision.training.fit import fit
from vision.training.labels import SAMPLE, is_blank
from vision.training.networks import restore
from vision.training.pictures import load_art, load_backdrops, load_glyphs, load_photos
from vision.training.samples import OutsidePictures, random_sample
from vision.training.tasks import ClassifierTask, DetectorTask, Task

NAMES = ("locator.onnx", "faces.onnx")
CHUNK = 500
MOST_FALSE_FINDS = 6
# A model that has been trained before learns at this share of the rate, so that it keeps what it knows.
FINE_TUNING_RATE = 0.3


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int
    scenes: int
    detector_steps: int
    classifier_steps: int
    work: Path
    models: Path
    start_from: Path | None
    photos: Path | None
    pictures: Path | None

    @property
    def samples(self) -> Path:
        return self.work / f"scenes-{self.seed}-{self.scenes}.npy"

    @property
    def outside(self) -> Path:
        return self.work / "borrowed.pickle"

    @property
    def false_finds(self) -> Path:
        return self.work / f"false-finds-{self.seed}-{self.scenes}.npy"

    @property
    def earlier(self) -> Path:
        """The models that place the dice of real photos, and whose false finds are learnt from."""
        return self.start_from or MODELS


def use_one_thread() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def prepare_outside_pictures(plan: Plan) -> None:
    """Prepare other people's pictures once, for all the workers."""
    network = Network(plan.earlier / "faces.onnx")
    photos = load_photos(plan.photos, network) if plan.photos else []
    backdrops = load_backdrops(plan.pictures / "backdrops") if plan.pictures else []
    art = load_art(plan.pictures / "art") if plan.pictures else None
    glyphs = load_glyphs(plan.pictures / "fonts", art) if plan.pictures and art is not None else NO_GLYPHS
    plan.outside.write_bytes(pickle.dumps(OutsidePictures(photos, backdrops, art, glyphs)))


def render_chunk(plan: Plan, start: int) -> None:
    """Render scenes, and note what fools the earlier models in each."""
    samples, false_finds = (np.load(path, mmap_mode="r+") for path in (plan.samples, plan.false_finds))
    outside = pickle.loads(plan.outside.read_bytes())
    detector, classifier = Detector(plan.earlier / "locator.onnx"), Network(plan.earlier / "faces.onnx")
    # One size for the whole chunk, since a network is slow to set up for another.
    die_px = Search.known_die_px * (1 + start // CHUNK % 5 / 3)
    for index in range(start, min(start + CHUNK, plan.scenes)):
        if samples[index]["frame"].any():
            continue
        frame, dice, _, partial = sample = random_sample(np.random.default_rng([plan.seed, index]), outside)
        found = [] if partial else detect(detector, frame, Search(least_score=0.15), die_px)
        false = [one for one in found if is_blank(np.array(astuple(one.spot)), dice)]
        for row, detection in enumerate(false[:MOST_FALSE_FINDS]):
            fooled = (detection.score**2 + predict(classifier, frame, detection.spot).presence) / 2
            false_finds[index, row] = *astuple(detection.spot), fooled
        samples[index] = sample


def train_detector(plan: Plan) -> None:
    torch.manual_seed(plan.seed)
    task = DetectorTask(np.load(plan.samples, mmap_mode="r"), np.random.default_rng(plan.seed))
    train(plan, task, "locator", plan.detector_steps)


def train_classifier(plan: Plan) -> None:
    torch.manual_seed(plan.seed)
    samples, false_finds = np.load(plan.samples, mmap_mode="r"), np.load(plan.false_finds)
    task = ClassifierTask(samples, false_finds, np.random.default_rng(plan.seed))
    train(plan, task, "faces", plan.classifier_steps)


def train(plan: Plan, task: Task, name: str, steps: int) -> None:
    if plan.start_from:
        restore(task.network, plan.start_from / f"{name}.onnx", lambda: task.losses(0))
    fit(task, steps, plan.work / f"{name}.pt", FINE_TUNING_RATE if plan.start_from else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--scenes", type=int, default=36_000, help="each takes 130 kB of disk")
    parser.add_argument("--detector-steps", type=int, default=6_000)
    parser.add_argument("--classifier-steps", type=int, default=9_000)
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="where checkpoints go")
    parser.add_argument("--models", type=Path, default=MODELS)
    parser.add_argument("--start-from", type=Path, help="a folder of models to train further")
    parser.add_argument("--photos", type=Path, help="a folder of real photos, with boxes in its labels.jsonl")
    parser.add_argument("--pictures", type=Path, help="a folder with backdrops/, art/ and fonts/")
    plan = Plan(**vars(parser.parse_args()))
    if plan.start_from and not all((plan.start_from / name).is_file() for name in NAMES):
        parser.error(f"{plan.start_from} must hold {' and '.join(NAMES)}")
    if plan.photos and not (plan.photos / "labels.jsonl").is_file():
        parser.error(f"{plan.photos} has no labels.jsonl")
    for folder in (plan.work, plan.models):
        folder.mkdir(parents=True, exist_ok=True)
    if not plan.outside.exists():
        prepare_outside_pictures(plan)
    if not plan.samples.exists():
        np.save(plan.false_finds, np.zeros((plan.scenes, MOST_FALSE_FINDS, 4), np.float32))
        np.lib.format.open_memmap(plan.samples, "w+", SAMPLE, (plan.scenes,)).flush()
    # The workers keep the memory that they free, or they spend much of each step faulting it back in.
    keep = str(1 << 30)
    os.environ.update(OMP_NUM_THREADS="1", MALLOC_TRIM_THRESHOLD_=keep, MALLOC_MMAP_THRESHOLD_=keep)
    with ProcessPoolExecutor(
        mp_context=multiprocessing.get_context("spawn"), initializer=use_one_thread
    ) as pool:
        for job in [pool.submit(render_chunk, plan, start) for start in range(0, plan.scenes, CHUNK)]:
            job.result()
        for job in [pool.submit(train_classifier, plan), pool.submit(train_detector, plan)]:
            job.result()
    for name in NAMES:
        (plan.models / name).write_bytes((plan.work / name).read_bytes())


if __name__ == "__main__":
    main()
