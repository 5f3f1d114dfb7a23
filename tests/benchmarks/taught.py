"""Teaches rendered pairs, then throws them and strangers' dice: `python -m tests.benchmarks.taught`."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from firmware.core.game import BLUE_AND_WHITE
from firmware.core.lessons import lessons_of
from firmware.storage import taught
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader
from procedure.dice import FACES
from tests.benchmarks.speed import compare
from vision.reader import Reader
from vision.results import Reading
from vision.scenes import unfamiliar
from vision.scenes.lighting import random_lighting
from vision.scenes.tray import Tray

SEED = 105
MAKES = {
    "pips": lambda rng, style: style,
    "logos": unfamiliar.with_a_logo,
    "numerals": unfamiliar.with_numerals,
}


class Owner:
    """A tray, with a blue and a white die of one make."""

    def __init__(self, seed, make):
        self.tray = Tray(rng := np.random.default_rng(seed), felt=rng.random() < 0.5)
        self.tray.styles = {colour: make(rng, self.tray.styles[colour]) for colour in BLUE_AND_WHITE}

    def throw(self, values=None):
        values = values or self.tray.rng.integers(1, 7, 2).tolist()
        dice = self.tray.throw(list(zip(BLUE_AND_WHITE, values, strict=True)))
        return self.tray.photograph(dice), dice

    def teach(self, reader, home, faces=FACES):
        """As a person would: a face that is not taken is laid out again, up to three times."""
        for value in faces:
            for _ in range(3):
                frame, _ = self.throw([value, value])
                if (
                    not isinstance(lessons := lessons_of(reader.read(frame), value), str)
                    and len(lessons) == 2
                ):
                    taught.learn(home.taught, [taught.taught_face(frame, lesson) for lesson in lessons])
                    break

    def change_the_light(self):
        tray, rng = self.tray, self.tray.rng
        tray.lighting = random_lighting(rng, gentle=True)
        tray.optics = replace(tray.optics, exposure=rng.uniform(0.55, 1.2), warmth=rng.normal(0, 0.12))

    def verdict(self, outcome, dice):
        """A die counts as misread even if the frame is refused for another."""
        places = [(self.tray.view.project(die.pose.centre)[0, :2], die.faces[2]) for die in dice]
        truth = [min(places, key=lambda it: np.hypot(*(it[0] - (die.x, die.y))))[1] for die in outcome.dice]
        if truth != [die.value for die in outcome.dice] or (isinstance(outcome, Reading) and len(truth) != 2):
            return "misread"
        return "read" if isinstance(outcome, Reading) else "refused"


def one_pair(number, home, reader, throws):
    """The verdicts for one owner, each with what was thrown."""
    name = list(MAKES)[number % len(MAKES)]
    owner, first_half = Owner([SEED, number], MAKES[name]), (1, 3, 5)
    home.taught.unlink(missing_ok=True)
    owner.teach(reader, home, first_half)
    frame, dice = owner.throw([2 + 2 * (number // 3 % 3), 6])
    yield "faces not yet taught", owner.verdict(reader.read(frame), dice)
    owner.teach(reader, home, [face for face in FACES if face not in first_half])
    for _ in range(throws):
        owner.change_the_light()
        frame, dice = owner.throw()
        yield f"own {name}", owner.verdict(reader.read(frame), dice)
    for other, make in enumerate((unfamiliar.with_numerals, unfamiliar.with_symbols)):
        stranger = Owner([SEED, number, other + 1], make)
        frame, dice = stranger.throw()
        yield f"a stranger's, {make.__name__.replace('_', ' ')}", stranger.verdict(reader.read(frame), dice)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--throws", type=int, default=6)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    with TemporaryDirectory() as folder:
        reader = OwnersReader(home := Home(Path(folder), Path(folder)), BLUE_AND_WHITE)
        counts = Counter(
            it for number in range(args.pairs) for it in one_pair(number, home, reader, args.throws)
        )
        for thrown in sorted({thrown for thrown, _ in counts}):
            print(f"{thrown:30}", *(f"{counts[thrown, it]:5} {it}" for it in ("read", "refused", "misread")))
        (owner := Owner([SEED, 0], MAKES["logos"])).teach(reader, home)
        scenes = [(owner.throw([value, value])[0], owner.tray.view.die_px) for value in (2, 3, 4, 5)]
        times = compare({"taught": reader.read, "untaught": Reader().read}, scenes)
        print(
            f"A throw of pips takes {times['taught'] / times['untaught']:.2f} of an untaught reader's time."
        )


if __name__ == "__main__":
    main()
