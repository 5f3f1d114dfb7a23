"""Render scenes, train both networks and export them: `python -m vision.training.train`."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from vision.locate import USUAL_PX, locate
from vision.network import MODELS, Network
from vision.pixels import Array
from vision.training.fit import fit
from vision.training.lessons import Locating, Naming, is_blank
from vision.training.networks import export
from vision.training.samples import SAMPLE, render_sample

CHUNK = 500
# The classifier trains for this share of its steps before the locator's phantoms are ready.
BEFORE_PHANTOMS = 0.45


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int
    scenes: int
    locator_steps: int
    faces_steps: int
    work: Path
    models: Path

    @property
    def samples(self) -> Path:
        return self.work / f"scenes-{self.seed}-{self.scenes}.npy"

    @property
    def phantoms(self) -> Path:
        return self.work / "phantoms.npy"


def use_one_thread() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)


def render_chunk(plan: Plan, start: int) -> None:
    samples = np.load(plan.samples, mmap_mode="r+")
    for index in range(start, min(start + CHUNK, plan.scenes)):
        if not samples[index]["frame"].any():
            samples[index] = render_sample(np.random.default_rng([plan.seed, index]))


def train_locator(plan: Plan) -> None:
    torch.manual_seed(plan.seed)
    samples = np.load(plan.samples)
    lesson = Locating(samples, np.random.default_rng(plan.seed))
    fit(lesson, plan.locator_steps, plan.locator_steps, plan.work / "locator.pt")
    export(lesson.network, plan.work / "locator.onnx")
    if not plan.phantoms.exists():
        np.save(plan.phantoms, find_phantoms(Network(plan.work / "locator.onnx"), samples))


def find_phantoms(locator: Network, samples: Array) -> Array:
    """Rows of scene, x, y, size and score, wherever the locator sees a die that is not there."""
    rows = []
    for index, sample in enumerate(samples):
        die_px = USUAL_PX * (1 + index % 5 / 4)
        for score, spot in locate(locator, np.array(sample["frame"]), die_px):
            if is_blank(np.array([spot.x, spot.y, spot.size]), sample["dice"]):
                rows.append((index, spot.x, spot.y, spot.size, score))
    return np.array(rows)


def train_faces(plan: Plan, with_phantoms: bool) -> None:
    torch.manual_seed(plan.seed)
    rng = np.random.default_rng([plan.seed, with_phantoms])
    lesson = Naming(np.load(plan.samples), rng, np.load(plan.phantoms) if with_phantoms else None)
    until = plan.faces_steps if with_phantoms else round(plan.faces_steps * BEFORE_PHANTOMS)
    fit(lesson, plan.faces_steps, until, plan.work / "faces.pt")
    export(lesson.network, plan.work / "faces.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--scenes", type=int, default=45_000, help="each takes 130 kB of disk, 260 kB of memory"
    )
    parser.add_argument("--locator-steps", type=int, default=16_000)
    parser.add_argument("--faces-steps", type=int, default=22_000)
    parser.add_argument(
        "--work", type=Path, default=Path("build/training"), help="a stopped run goes on from here"
    )
    parser.add_argument("--models", type=Path, default=MODELS)
    plan = Plan(**vars(parser.parse_args()))
    for folder in (plan.work, plan.models):
        folder.mkdir(parents=True, exist_ok=True)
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
        for job in [pool.submit(train_locator, plan), pool.submit(train_faces, plan, False)]:
            job.result()
        pool.submit(train_faces, plan, True).result()
    for name in ("locator.onnx", "faces.onnx"):
        (plan.models / name).write_bytes((plan.work / name).read_bytes())


if __name__ == "__main__":
    main()
