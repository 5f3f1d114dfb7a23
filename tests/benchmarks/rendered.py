"""Accuracy on fresh rendered scenes: `python -m tests.benchmarks.rendered MEASURE`."""

import argparse
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
from scipy import stats

from firmware.core.game import BLUE_AND_WHITE
from firmware.storage.fixtures import Verdict
from procedure.dice import FACES, Colour
from tests.samples import days_from
from tests.vision.troubles import TROUBLES, verdicts
from vision.reader import Reader
from vision.results import Refusal, values_of
from vision.scenes import styles
from vision.scenes.cube import faces_under
from vision.scenes.tray import Tray
from vision.stages.pipeline import analyse
from vision.stages.prediction import UNREADABLE
from vision.training.samples import OutsidePictures, render_sample
from vision.tray.learning import Learnt, from_calibration
from vision.tray.reading import TrayReader

# Training draws from seeds below 100, so these streams are fresh.
TRAYS, BIAS, VALIDATION, LEANING = 101, 102, 103, 104


def outcome_of(reader, frame, roll, die_px=None, flat=None):
    seen = reader.read(frame, die_px, flat=flat)
    answer = days_from(seen)
    if isinstance(answer, Refusal):
        return f"refused ({answer.reason})"
    return "right" if answer.pair() == tuple(roll) else "wrong"


def calibrated(reader, tray):
    """The die size and the flat that `calibrate` would learn from another throw in this tray."""
    frame = tray.photograph(
        tray.throw(list(zip(BLUE_AND_WHITE, tray.rng.integers(1, 7, 2).tolist(), strict=True)))
    )
    if isinstance(seen := reader.read(frame), Refusal):
        return calibrated(reader, tray)
    learnt, width = from_calibration(TrayReader(reader.read, Learnt()).survey(frame, seen)), frame.shape[1]
    return learnt.die_share * width, learnt.flat.moved(width)


def trays(reader, scenes):
    """Each scene has its own tray, light, camera and dice."""
    counts = {"knowing nothing": Counter(), "calibrated": Counter()}
    for number in range(scenes):
        rng = np.random.default_rng([TRAYS, number])
        tray, roll = Tray(rng, felt=number % 4 == 0), rng.integers(1, 7, 2).tolist()
        frame = tray.photograph(tray.throw(list(zip(BLUE_AND_WHITE, roll, strict=True))))
        for count, known in zip(counts.values(), ((), calibrated(reader, tray)), strict=True):
            count[outcome_of(reader, frame, roll, *known)] += 1
    for name, count in counts.items():
        print(f"{scenes} trays, {name}: {dict(count)}")


def faces(reader, scenes):
    """One die of each make in turn, with each face up, in good and poor light. Ranges are 95%."""
    makes = list(dict.fromkeys([*styles.PALE_MAKES, *styles.MAKES]))
    counts = Counter()
    for number in range(scenes):
        rng, make = np.random.default_rng([BIAS, number]), makes[number % len(makes)]
        tray = Tray(rng, felt=rng.random() < 0.25, width_px=256)
        pale = make not in styles.MAKES or (make in styles.PALE_MAKES and rng.random() < 0.5)
        (die,) = tray.throw([(Colour.WHITE if pale else rng.choice(list(Colour)[1:]), 1)])
        die, harm = replace(die, style=make(rng, die.style)), rng.uniform(0.38, 0.94)
        poor = {"blur_px": tray.view.die_px * 0.1 * harm, "exposure": 0.9 * 0.15**harm, "noise": 9 * harm}
        for face in FACES:
            light = tray.light([replace(die, faces=faces_under(rng, face))])
            for name, optics in (("good", {}), ("poor", poor)):
                seen = reader.read(tray.develop(light, **optics), tray.view.die_px)
                result = (
                    "refused"
                    if isinstance(seen, Refusal)
                    else "right"
                    if values_of(seen.dice) == [face]
                    else "wrong"
                )
                counts.update([(name, face, result), (name, make.__name__, face, result)])
    for name in ("good", "poor"):
        for face in FACES:
            low, high = stats.binomtest(counts[name, face, "refused"], scenes).proportion_ci(method="wilson")
            share, wrong = counts[name, face, "refused"] / scenes, counts[name, face, "wrong"]
            print(f"{name} light, face {face}: {share:.1%} refused ({low:.1%} to {high:.1%}), {wrong} wrong")
    print(f"Refused in good light, of {scenes // len(makes)} for each face:")
    for make in makes:
        print(
            f"  {make.__name__:12}",
            *(f"{counts['good', make.__name__, face, 'refused']:4}" for face in FACES),
        )


def leaning(reader, scenes):
    """One die of the pair leans. Below 45 degrees, the face that is most nearly up counts as right."""
    for degrees in (15, 25, 35, 44):
        counts = {"knowing nothing": Counter(), "calibrated": Counter()}
        for number in range(scenes):
            rng = np.random.default_rng([LEANING, number])
            tray, roll = Tray(rng), rng.integers(1, 7, 2).tolist()
            dice, which = tray.throw(list(zip(BLUE_AND_WHITE, roll, strict=True))), number % 2
            pose = replace(dice[which].pose, lean=np.radians(degrees), lean_towards=rng.uniform(0, 2 * np.pi))
            dice[which] = replace(dice[which], pose=pose)
            frame = tray.photograph(dice)
            for count, known in zip(counts.values(), ((), calibrated(reader, tray)), strict=True):
                count[outcome_of(reader, frame, roll, *known).split()[0]] += 1
        for name, count in counts.items():
            print(f"{scenes} trays, one die leaning by {degrees} degrees, {name}: {dict(count)}")


def troubles(reader, scenes):
    for trouble in TROUBLES:
        counts = verdicts(reader, trouble, scenes)
        print(f"{trouble.__name__:20}", *(f"{counts[verdict]:4} {verdict}" for verdict in reversed(Verdict)))


def thresholds(reader, scenes):
    """On scenes as hard as the training ones: what each confidence threshold lets through."""
    detections, readable = [], 0
    for number in range(scenes):
        frame, dice, *_ = render_sample(np.random.default_rng([VALIDATION, number]), OutsidePictures())
        dice = dice[dice["size"] > 0]
        readable += np.isin(dice["kind"], FACES).sum()
        for face in analyse(reader.networks, frame).dice:
            away = np.hypot(dice["x"] - face.spot.x, dice["y"] - face.spot.y) / dice["size"]
            kind = dice["kind"][away.argmin()] if (away < 0.5).any() else 0
            if 0 <= kind < UNREADABLE:
                detections.append((face.confidence, face.value == kind))
    confidence, right = np.array(detections).T
    for sure in (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98):
        taken = right[confidence >= sure]
        print(
            f"{sure:.2f}: {taken.sum() / readable:.1%} of {readable} dice read, "
            f"{1 - taken.mean():.2%} of answers false"
        )


if __name__ == "__main__":
    measures = {
        "trays": (trays, 5000),
        "faces": (faces, 1500),
        "leaning": (leaning, 200),
        "troubles": (troubles, 200),
        "thresholds": (thresholds, 3000),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--scenes", type=int)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    measure, usual = measures[args.measure]
    measure(Reader(), args.scenes or usual)
