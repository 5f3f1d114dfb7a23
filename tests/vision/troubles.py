"""Rendered trays that each hold one kind of trouble, for tests and for benchmarks.

Each takes a tray, and gives a frame and the values of its dice. They are None if it has no right reading.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from firmware.storage.fixtures import Verdict
from procedure.dice import Colour
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome, Refusal, values_of
from vision.scenes import blemishes, boards, clutter, styles, unfamiliar
from vision.scenes.cube import Die, faces_under
from vision.scenes.geometry import Pose
from vision.scenes.lighting import random_lighting
from vision.scenes.randomness import paint, pick
from vision.scenes.sprites import lay
from vision.scenes.table import set_table
from vision.scenes.tray import Tray

# Training draws from seeds below 100, so this stream is fresh.
SEED = 105
Scene = tuple[Frame, list[int] | None]
Trouble = Callable[[Tray], Scene]


def _throw(tray: Tray, *colours: Colour, among: tuple[int, ...] = (1, 2, 3, 4, 5, 6)) -> list[Die]:
    return tray.throw([(colour, int(tray.rng.choice(among))) for colour in colours])


def _pair(tray: Tray, among: tuple[int, ...] = (1, 2, 3, 4, 5, 6)) -> list[Die]:
    """A blue and a white die, in either order."""
    return _throw(tray, *(Colour.BLUE, Colour.WHITE)[:: tray.rng.choice([1, -1])], among=among)


def _values(dice: list[Die]) -> list[int]:
    return sorted(die.faces[2] for die in dice)


def board_game(tray: Tray) -> Scene:
    """Four pawns, counters, coins or the like, which lie clear of the dice."""
    light = tray.light(dice := _pair(tray))
    centres = np.array([tray.view.project(die.pose.centre)[0, :2] for die in dice])
    for _ in range(4):
        thing = pick(tray.rng, boards.ALONE)(tray.rng)
        places = tray.rng.uniform((0, 0), (tray.view.width, tray.view.height), (50, 2))
        clear = (
            np.linalg.norm(places[:, None] - centres, axis=2).min(1) / tray.view.die_px > 1 + thing[2] * 0.7
        )
        for x, y in places[clear][:1]:
            lay(light, thing, x, y, tray.view.die_px, tray.rng)
    return tray.develop(light), _values(dice)


def speck(tray: Tray) -> Scene:
    """On a 2 or a 4, where one more pip would make another face."""
    light = tray.light(dice := _pair(tray, among=(2, 4)))
    blemishes.add_speck(light, dice[0], tray.view, tray.rng)
    return tray.develop(light), _values(dice)


def line(tray: Tray) -> Scene:
    light = tray.light(dice := _pair(tray))
    blemishes.add_line(light, dice[0], tray.view, tray.rng)
    return tray.develop(light), _values(dice)


def covered_third_die(tray: Tray) -> Scene:
    """From a half to two thirds of it is under a sheet."""
    light = tray.light(dice := _throw(tray, Colour.RED, Colour.BLUE, Colour.WHITE))
    x, y, size = tray.view.project(dice[0].pose.centre)[0]
    turn, past = tray.rng.uniform(0, math.tau), tray.rng.uniform(0, 0.17) * size
    x, y = x + past * math.cos(turn), y - past * math.sin(turn)
    lay(light, (*clutter.sheet(tray.rng)[:2], 2.5), x, y, size, tray.rng, math.degrees(turn))
    return tray.develop(light), _values(dice)


def touching(tray: Tray) -> Scene:
    """Two sharp-edged dice of one make, face to face."""
    style, spin = replace(tray.styles[Colour.WHITE], corner_reach=1.74), tray.rng.uniform(0, math.tau)
    dice = [
        replace(die, style=style, pose=Pose(x=n * math.cos(spin), y=n * math.sin(spin), spin=spin))
        for n, die in enumerate(_pair(tray))
    ]
    return tray.photograph(dice), _values(dice)


def touching_one(tray: Tray) -> Scene:
    """A white 1, face to face with a blue or a white die."""
    (one,), spin = _throw(tray, Colour.WHITE, among=(1,)), tray.rng.uniform(0, math.tau)
    dice = [
        replace(die, pose=Pose(x=n * math.cos(spin), y=n * math.sin(spin), spin=spin))
        for n, die in enumerate([one, _pair(tray)[0]])
    ]
    return tray.photograph(dice), _values(dice)


def crumb_beside(tray: Tray) -> Scene:
    """On a pale floor, a crumb of a pip's size lies where the pip of a 1 would, if that touched a die."""
    rng, view, dice = tray.rng, tray.view, _pair(tray)
    pose, floor = dice[0].pose, np.full((view.height, view.width, 3), rng.uniform(0.5, 0.9), np.float32)
    towards = pose.spin + rng.integers(4) * math.tau / 4
    x, y, _ = view.project(np.array([[pose.x + math.cos(towards), pose.y + math.sin(towards), 0]]))[0]
    radius = round(view.die_px * rng.uniform(0.05, 0.1))
    cv2.circle(floor, (round(x), round(y)), radius, [rng.uniform(0.02, 0.15)] * 3, -1)
    return tray.develop(set_table(floor, dice, view, tray.lighting, rng)[0]), _values(dice)


def rounded_ones(tray: Tray) -> Scene:
    dice = [replace(die, style=styles.rounded(tray.rng, die.style)) for die in _pair(tray, among=(1,))]
    return tray.photograph(dice), [1, 1]


def spinning(tray: Tray) -> Scene:
    spins, still = _pair(tray)
    return tray.photograph([replace(spins, sweep=tray.rng.uniform(2, 6)), still]), None


def no_pips(tray: Tray) -> Scene:
    """A numeral, a letter or a symbol."""
    odd, plain = _pair(tray)
    make = (unfamiliar.with_numerals, unfamiliar.with_letters, unfamiliar.with_symbols)[tray.rng.integers(3)]
    return tray.photograph([replace(odd, style=make(tray.rng, odd.style)), plain]), None


def unpainted(tray: Tray) -> Scene:
    """White dice with bare pips, in any light."""
    tray.lighting, style = random_lighting(tray.rng), styles.unpainted(tray.rng, tray.styles[Colour.WHITE])
    dice = [replace(die, style=style) for die in _pair(tray)]
    return tray.photograph(dice), _values(dice)


def burnt_out(tray: Tray) -> Scene:
    """Three white dice, so overexposed that the floor is white too."""
    light = tray.light(dice := _throw(tray, *[Colour.WHITE] * 3))
    return tray.develop(light, exposure=tray.rng.uniform(1.5, 4) / float(np.median(light))), _values(dice)


def dark_close_up(tray: Tray) -> Scene:
    tray.view = replace(tray.view, die_px=tray.rng.uniform(230, 340), distance=6)
    style, spin = tray.styles[Colour.BLACK], tray.rng.uniform(0, math.tau)
    die = Die(
        style=style, pose=Pose(x=0, y=0, spin=spin), faces=faces_under(tray.rng, tray.rng.integers(1, 7))
    )
    return tray.photograph([die])[:, 80:-80], _values([die])


def unseen_make(tray: Tray) -> Scene:
    """Pastel dice with coloured, ringed or tiny pips, which no training scene has."""
    rng, hue_deg = tray.rng, tray.rng.uniform(0, 360)
    body, ink = paint(hue_deg, rng.uniform(0.2, 0.45), 0.9), paint(hue_deg + rng.uniform(90, 270), 0.9, 0.5)
    pips = (
        {"pip_radius": rng.uniform(0.09, 0.12)} if rng.random() < 0.5 else {"pip_power": 5, "pip_ring": 0.5}
    )
    style = replace(tray.styles[Colour.RED], body=body, inks=(ink,) * 6, **pips)
    dice = [replace(die, style=style) for die in _pair(tray)]
    return tray.photograph(dice), _values(dice)


TROUBLES: list[Trouble] = [
    board_game, speck, line, covered_third_die, touching, touching_one, crumb_beside, rounded_ones,
    spinning, no_pips, unpainted, burnt_out, dark_close_up, unseen_make,
]  # fmt: skip


def scene(trouble: Trouble, number: int) -> Scene:
    return trouble(Tray(np.random.default_rng([SEED, number]), felt=number % 3 == 0))


def verdict(outcome: Outcome, values: list[int] | None) -> Verdict:
    if isinstance(outcome, Refusal):
        return Verdict.REFUSED
    return Verdict.RIGHT if values_of(outcome.dice) == values else Verdict.WRONG


def verdicts(reader: Reader, trouble: Trouble, scenes: int) -> Counter[Verdict]:
    rendered = (scene(trouble, number) for number in range(scenes))
    return Counter(verdict(reader.read(frame), values) for frame, values in rendered)
