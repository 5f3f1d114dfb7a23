"""A rendered year of play, with and without learning: `python -m tests.benchmarks.year`.

Each rig plays under --auto through the real camera code, reader and machine, and is never calibrated.
Half of them play the days, and the rest total one to four dice. Dice of an odd size are harder to read, so
half of the rigs have them first and half last, and the year's two halves can be compared.
"""

import argparse
import math
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from firmware.config import Settings
from firmware.core import events
from firmware.core.calibration import Calibration
from firmware.core.games.days import DaysGame
from firmware.core.games.dice import DiceGame
from firmware.core.learning import MOVED
from firmware.core.machine import step
from firmware.core.results import ROLLS
from firmware.devices.interfaces import Camera, TimedFrame
from firmware.runtime.tray_camera import TrayCamera
from firmware.storage.calibration import save_learnt
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader
from procedure.dice import Colour
from tests.rendered_rig import RenderedRig
from tests.samples import NOON, new_state

PAIR = (Colour.BLUE, Colour.WHITE)
# The chance of each, at each throw.
CHANCES = {
    "knock": 0.008,
    "lamp": 0.02,
    "crumb": 0.02,
    "shadow": 0.1,
    "person": 0.1,
    "leaning": 0.02,
    "hidden": 0.01,
}
# A scene is filmed at these times after it appears. The last are needed only while it has no answer.
GLIMPSES_S, LINGERING_S = (0, 0.3), (0.7, 1.3)


class Playback(Camera):
    model = "rendered"

    def capture(self, after_s):
        return TimedFrame(self.frame, after_s)


class ThriftyReader(OwnersReader):
    """It reads an empty tray once, and not again while the picture is the very same."""

    empty = _no_dice = None

    def read(self, frame, die_px=None, *, flat=None, still_s=None):
        if frame.base is not self.empty:
            return super().read(frame, die_px, flat=flat, still_s=still_s)
        if not self._no_dice or self._no_dice[0] is not self.empty:
            self._no_dice = self.empty, super().read(frame, die_px, flat=flat, still_s=math.inf)
        return self._no_dice[1]


class Device:
    """The camera's code and the machine, joined as the loop joins them, on a clock of their own."""

    def __init__(self, home, game, learns):
        self.home, self.learns, self.now_s, self.saves = home, learns, 0, 0
        self.reader = ThriftyReader(home, PAIR)
        self.tray = TrayCamera(Playback(), self.reader, Calibration(), Settings())
        self.state = new_state(game, auto=True)

    def send(self, event):
        self.state, effects = step(self.state, event, events.Now(self.now_s, NOON))
        for effect in effects:
            if isinstance(effect, events.UseLearnt):
                self.tray.use(effect.learnt)
            elif isinstance(effect, events.SaveLearnt):
                self.saves += 1
                save_learnt(self.home.learnt, effect.learnt)
        return [effect.result for effect in effects if isinstance(effect, events.Publish)]

    def clear(self, empty):
        """An arm reaches in for one frame, and the dice are gone."""
        self.tray.camera.frame = cv2.line(empty.copy(), (0, 0), (200, 150), (150, 170, 220), 40)
        self.now_s += 0.1
        self.tray.capture(self.now_s)
        return self.watch(empty)

    def watch(self, frame, *, linger=False):
        """The results that this scene leads to."""
        self.tray.camera.frame, began_s, results = frame, self.now_s + 0.2, []
        for after_s in GLIMPSES_S + LINGERING_S * linger:
            self.now_s = began_s + after_s
            self.tray.capture(self.now_s)
            if seen := self.tray.observe(in_motion=False):
                results += self.send(seen if self.learns else replace(seen, survey=None))
            if results:
                break
        return results


def scenes_of(rig, colours, throws, chances, *, odd_size_first):
    """For each throw: its kind, its dice, the empty tray, the dice at rest, and those after any knock."""
    rng, empty, other_dice_at = rig.rng, None, rig.rng.integers(throws // 4, 3 * throws // 4)
    if odd_size_first:
        rig.change_dice()
    for number in range(throws):
        happens = {name for name, chance in chances.items() if rng.random() < chance}
        rig.drift_light()
        for name, change in (("lamp", rig.move_lamp), ("crumb", rig.drop_crumb)):
            if name in happens:
                change()
                empty = None
        if number == other_dice_at:
            rig.change_dice()
        dice, kind = rig.throw(colours), "flat"
        around = [getattr(rig, name) for name in ("shadow", "person") if name in happens]
        if "leaning" in happens and (dice := rig.leaning(dice))[0].pose.lean:
            kind = "leaning"
        elif "hidden" in happens and len(dice) > 1:
            kind, around = "hidden", [*around, (rig.card_over, rig.sun_on)[rng.integers(2)](dice[0])]
        empty = rig.frame([]) if empty is None else empty
        frames = [empty, rig.frame(dice, *around)]
        if "knock" in happens and kind == "flat":
            rig.knock()
            frames, empty = [*frames, rig.frame(dice)], None
        yield kind, dice, *frames


def verdict_on(dice, results):
    rolls = [result for result in results if result.status in ROLLS]
    if len(rolls) != 1:
        return "stored twice" if rolls else "refused" if results else "lost"
    truth = [die.faces[2] for die in dice]
    right = (
        rolls[0].pair() == tuple(truth) if rolls[0].pair() else sorted(truth) == rolls[0].to_json()["values"]
    )
    return "right" if right else "wrong"


def play(seed, throws, ways=(True, False), chances=CHANCES, tell=lambda *_: None):
    """For a device that learns, and one that does not, a count of each outcome."""
    game, colours = (DiceGame(), (PAIR * 2)[: 1 + seed // 2 % 4]) if seed % 2 else (DaysGame(), PAIR)
    counts = {learns: Counter() for learns in ways}
    with TemporaryDirectory() as folder:
        devices = [Device(Home(at := Path(folder, str(learns)), at), game, learns) for learns in ways]
        for number, (kind, dice, empty, at_rest, *knocked) in enumerate(
            scenes_of(RenderedRig(seed), colours, throws, chances, odd_size_first=seed % 20 >= 10)
        ):
            for device in devices:
                count, began_s, device.reader.empty = counts[device.learns], time.process_time(), empty
                results = device.clear(empty) if number else device.watch(empty)
                results += device.watch(at_rest, linger=True)
                count["knocks said"] += MOVED in device.state.news and bool(results)
                for frame in knocked:  # An arm hides the dice as it knocks the camera.
                    results += [*device.watch(empty), *device.watch(frame, linger=True)]
                    count["knocks"] += 1
                verdict = verdict_on(dice, results)
                count.update([(kind, verdict), (2 * number // throws, kind, verdict)])
                if kind == "flat":
                    count.update(("face", value, verdict) for value in {die.faces[2] for die in dice})
                count["seconds"] += time.process_time() - began_s
                tell(seed, number, device, kind, verdict, results, at_rest)
        for device in devices:
            counts[device.learns]["saves"] = device.saves
    return counts


def report(name, count):
    def share(*key):
        total = sum(number for it, number in count.items() if it[:-1] == key)
        return f"{count[(*key, 'refused')]} of {total}"

    print(name)
    for kind in ("flat", "leaning", "hidden"):
        verdicts = ("right", "refused", "wrong", "lost", "stored twice")
        print(f"  {kind:8}", ", ".join(f"{count[kind, verdict]} {verdict}" for verdict in verdicts))
    print(
        f"  Flat throws refused: {share(0, 'flat')} in the first half, and {share(1, 'flat')} in the second"
    )
    print("  Of those that show a", ", a ".join(f"{value}: {share('face', value)}" for value in range(1, 7)))
    print(f"  {count['knocks']} knocks, {count['knocks said']} said; {count['saves']} writes to the card")
    print(f"  {count['seconds']:.0f} s of processor time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", type=int, default=20)
    parser.add_argument("--throws", type=int, default=500, help="for each rig")
    parser.add_argument("--first-seed", type=int, default=300, help="the limits were chosen on lower ones")
    parser.add_argument("--only", choices=("with", "without"), help="learning")
    args = parser.parse_args()
    ways = (args.only == "with",) if args.only else (True, False)
    cv2.setNumThreads(1)
    years = [play(args.first_seed + rig, args.throws, ways) for rig in range(args.rigs)]
    for learns in ways:
        report("With learning" if learns else "Without", sum((year[learns] for year in years), Counter()))


if __name__ == "__main__":
    main()
