"""Accuracy on real photos, each in several views: `python -m tests.benchmarks.real FOLDER`.

One view flatters limits that were chosen by looking at it, so judge a change by the mean.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2

from firmware.storage.fixtures import Verdict, load_labels
from vision.media.photos import open_photo
from vision.media.pixels import scaled
from vision.reader import Reader
from vision.results import Reason, Refusal, Spot, values_of
from vision.stages.classify import classify
from vision.stages.detect import Detection
from vision.stages.verdict import is_sure
from vision.training.pictures import load_photos

SETS = ("tables", "wild", "pairs", "unfamiliar")
# About what the detector gives a plain die.
USUAL_SCORE = 0.8


def padded(frame):
    """A margin of the photo's mean colour, wider on two sides, so that every grid falls elsewhere."""
    near, far = (round(min(frame.shape[:2]) * share) for share in (0.03, 0.09))
    return cv2.copyMakeBorder(frame, near, far, far, near, cv2.BORDER_CONSTANT, value=cv2.mean(frame))


VIEWS = {
    "as it is": lambda frame: frame,
    "mirrored": lambda frame: cv2.flip(frame, 1),
    "rescaled": lambda frame: scaled(frame, 0.85),
    "padded": padded,
}


def verdict(label, outcome):
    """By the values alone. Unlike in `check`, no game may turn a wrong count of dice into a refusal."""
    if isinstance(outcome, Refusal):
        expected = label.refuse or (not label.dice and outcome.reason is Reason.NO_DICE)
        return Verdict.RIGHT if expected else Verdict.REFUSED
    return Verdict.RIGHT if not label.refuse and values_of(outcome.dice) == label.values else Verdict.WRONG


def score(reader, folder, views=VIEWS):
    """For each view, the label, outcome and verdict of each photo."""
    scored = {name: [] for name in views}
    for label in load_labels(folder):
        frame = open_photo(folder / label.file).frame
        for name in views:
            outcome = reader.read(VIEWS[name](frame))
            scored[name].append((label, outcome, verdict(label, outcome)))
    return scored


def report(name, scored):
    counts = {view: Counter(verdict for *_, verdict in rows) for view, rows in scored.items()}
    total = sum(counts.values(), Counter())
    counts["mean"] = Counter({verdict: total[verdict] / len(scored) for verdict in Verdict})
    for view, count in counts.items():
        cells = "  ".join(f"{count[verdict]:6g} {verdict}" for verdict in reversed(Verdict))
        print(f"{name:12}{view:10}{cells}  {count[Verdict.RIGHT] / count.total():6.1%}")


def held_out(reader, folder):
    """Die by die, at its label's box: many of these photos have dice that nobody labelled."""
    counts = Counter()
    for photo in load_photos(folder, reader.networks.classifier, held_out=True):
        frame = photo.frame()
        for x, y, size, value in photo.dice.tolist():
            face = classify(
                reader.networks.classifier, frame, Detection(Spot(x=x, y=y, size=size), USUAL_SCORE)
            )
            as_read = Verdict.RIGHT if face.value == value else Verdict.WRONG
            counts[as_read if is_sure(face) else Verdict.REFUSED] += 1
    print("Dice of the photos kept out of training:", *(f"{counts[v]} {v}" for v in reversed(Verdict)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"it holds {', '.join(SETS)}")
    parser.add_argument("--failures", action="store_true", help="list them")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader()
    if (args.folder / "training").is_dir():
        held_out(reader, args.folder / "training")
    for name in SETS:
        scored = score(reader, args.folder / name)
        report(name, scored)
        for view, rows in scored.items() if args.failures else ():
            for label, outcome, judged in rows:
                if judged is not Verdict.RIGHT:
                    print(f"  {judged} {label.file}, {view}: {getattr(outcome, 'reason', '')}")


if __name__ == "__main__":
    main()
