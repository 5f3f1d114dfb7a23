"""Render scenes, train the networks and export them: `python -m vision.training.train`."""

import argparse
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from vision.media.pixels import Array
from vision.scenes.unfamiliar import NO_GLYPHS
from vision.stages.detect import Detector, Search, detect
from vision.stages.network import MODELS, Network
from vision.training.fit import fit
from vision.training.labels import SAMPLE, is_blank
from vision.training.networks import Classifier, Referee, average_with, export, restore
from vision.training.pictures import load_art, load_backdrops, load_glyphs, load_photos
from vision.training.samples import OutsidePictures, random_sample
from vision.training.tasks import ClassifierTask, DetectorTask, Task

NAMES = ("locator.onnx", "faces.onnx")
RESNET = "timm/resnet18.a1_in1k"
CHUNK = 1000
# The classifier trains for this share of its steps before the new detector's false finds are ready.
BEFORE_FALSE_FINDS = 0.4
# A model that has been trained before learns at this share of the rate, so that it keeps what it knows.
FINE_TUNING_RATE = 0.3


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int
    scenes: int
    detector_steps: int
    classifier_steps: int
    referee_steps: int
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

    def earlier_model(self, name: str) -> Path | None:
        """The model of this name to start from, if there is one."""
        path = self.start_from and self.start_from / f"{name}.onnx"
        return path if path and path.exists() else None


def use_one_thread() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)


def prepare_outside_pictures(plan: Plan) -> None:
    """Prepare other people's pictures once, for all the workers."""
    network = Network((plan.start_from or MODELS) / "faces.onnx")
    photos = load_photos(plan.photos, network) if plan.photos else []
    backdrops = load_backdrops(plan.pictures / "backdrops") if plan.pictures else []
    art = load_art(plan.pictures / "art") if plan.pictures else None
    glyphs = load_glyphs(plan.pictures / "fonts", art) if plan.pictures and art is not None else NO_GLYPHS
    plan.outside.write_bytes(pickle.dumps(OutsidePictures(photos, backdrops, art, glyphs)))


def render_chunk(plan: Plan, start: int) -> None:
    samples, outside = np.load(plan.samples, mmap_mode="r+"), pickle.loads(plan.outside.read_bytes())
    for index in range(start, min(start + CHUNK, plan.scenes)):
        if not samples[index]["frame"].any():
            samples[index] = random_sample(np.random.default_rng([plan.seed, index]), outside)


def train_detector(plan: Plan) -> None:
    torch.manual_seed(plan.seed)
    samples = np.load(plan.samples, mmap_mode="r")
    task = DetectorTask(samples, np.random.default_rng(plan.seed))
    train(plan, task, "locator", plan.detector_steps, plan.detector_steps)
    save_false_finds(plan.work, samples, plan.work / "false-finds.npy")


def train(plan: Plan, task: Task, name: str, steps: int, until: int) -> None:
    if earlier := plan.earlier_model(name):
        restore(task.network, earlier, task.losses)
    fit(task, steps, until, plan.work / f"{name}.pt", FINE_TUNING_RATE if earlier else 1)
    export(task.network, plan.work / f"{name}.onnx")
    if earlier:
        average_with(plan.work / f"{name}.onnx", earlier)


def save_false_finds(models: Path, samples: Array, path: Path) -> None:
    """Rows of scene, x, y, size and score, wherever the detector sees a die that is not there."""
    if path.exists():
        return
    detector, rows = Detector(models / "locator.onnx"), []
    for index, sample in enumerate(samples):
        if sample["partial"]:
            continue
        die_px = Search.known_die_px * (1 + index % 5 / 3)
        for detection in detect(detector, np.array(sample["frame"]), Search(), die_px):
            spot, score = detection.spot, detection.score
            if is_blank(np.array([spot.x, spot.y, spot.size]), sample["dice"]):
                rows.append((index, spot.x, spot.y, spot.size, score))
    np.save(path, np.reshape(rows, (-1, 5)))


def train_classifier(plan: Plan, to_the_end: bool) -> None:
    torch.manual_seed(plan.seed)
    samples = np.load(plan.samples, mmap_mode="r")
    false_finds = np.load(plan.work / "false-finds.npy") if to_the_end else None
    task = ClassifierTask(Classifier(), samples, np.random.default_rng([plan.seed, to_the_end]), false_finds)
    until = plan.classifier_steps if to_the_end else round(plan.classifier_steps * BEFORE_FALSE_FINDS)
    train(plan, task, "faces", plan.classifier_steps, until)


def train_referee(plan: Plan, resnet: str | None) -> None:
    torch.manual_seed(plan.seed)
    network = Referee()
    if resnet:
        network.start_from_resnet(load_file(resnet))
    samples, false_finds = np.load(plan.samples, mmap_mode="r"), np.load(plan.work / "false-finds.npy")
    task = ClassifierTask(network, samples, np.random.default_rng([plan.seed, 2]), false_finds)
    train(plan, task, "referee", plan.referee_steps, plan.referee_steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=6)
    parser.add_argument("--scenes", type=int, default=30_000, help="each takes 130 kB of disk")
    parser.add_argument("--detector-steps", type=int, default=5_000)
    parser.add_argument("--classifier-steps", type=int, default=11_000)
    parser.add_argument("--referee-steps", type=int, default=1_800)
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
    try:
        resnet = None if plan.earlier_model("referee") else hf_hub_download(RESNET, "model.safetensors")
    except OSError as error:
        parser.error(f"could not download {RESNET}, which the referee starts from: {error}")
    for folder in (plan.work, plan.models):
        folder.mkdir(parents=True, exist_ok=True)
    if not plan.outside.exists():
        prepare_outside_pictures(plan)
    if not plan.samples.exists():
        np.lib.format.open_memmap(plan.samples, "w+", SAMPLE, (plan.scenes,)).flush()
    # The workers keep the memory that they free, or they spend much of each step faulting it back in.
    keep = str(1 << 30)
    os.environ.update(OMP_NUM_THREADS="1", MALLOC_TRIM_THRESHOLD_=keep, MALLOC_MMAP_THRESHOLD_=keep)
    with ProcessPoolExecutor(
        mp_context=multiprocessing.get_context("spawn"), initializer=use_one_thread
    ) as pool:
        for job in [pool.submit(render_chunk, plan, start) for start in range(0, plan.scenes, CHUNK)]:
            job.result()
        for job in [pool.submit(train_detector, plan), pool.submit(train_classifier, plan, False)]:
            job.result()
        for job in [pool.submit(train_classifier, plan, True), pool.submit(train_referee, plan, resnet)]:
            job.result()
    for name in (*NAMES, "referee.onnx"):
        (plan.models / name).write_bytes((plan.work / name).read_bytes())


if __name__ == "__main__":
    main()
