"""Faces that are not pips, rounded ones, rows of dice, reflections and clutter."""

import math
from dataclasses import replace

import numpy as np
import pytest

from procedure.dice import Colour
from tests.samples import FIXTURES
from vision.results import Reading, Reason, Refusal, values_of
from vision.scenes import styles, unfamiliar
from vision.scenes.geometry import Pose
from vision.scenes.tray import Tray
from vision.stages.pipeline import analyse
from vision.stages.prediction import NO_DIE, UNFAMILIAR, UNREADABLE
from vision.stages.verdict import judge
from vision.throws import throws_in

SWEEP = [3, pytest.param(24, marks=pytest.mark.slow)]


def odd_die_beside_a_five(seed, make):
    tray = Tray(rng := np.random.default_rng(seed), felt=seed % 2)
    odd, plain = tray.throw([(Colour.BLUE, seed % 6 + 1), (Colour.WHITE, 5)])
    return tray, odd, tray.photograph([replace(odd, style=make(rng, odd.style)), plain])


@pytest.mark.slow
@pytest.mark.parametrize("seeds", SWEEP)
@pytest.mark.parametrize("make", [unfamiliar.with_numerals, unfamiliar.with_letters, unfamiliar.with_symbols])
def test_a_face_without_pips_is_refused_with_its_place_size_colour_and_slant(reader, make, seeds):
    reasons = []
    for seed in range(seeds):
        tray, odd, frame = odd_die_beside_a_five(seed, make)
        refusal = reader.read(frame)
        (doubt,) = refusal.doubts
        assert (values_of(refusal.dice), doubt.colour_odds[Colour.BLUE] > 0.2) == ([5], True), seed
        assert np.allclose(
            (doubt.x, doubt.y, doubt.size), tray.view.project(odd.pose.centre)[0], atol=0.15 * doubt.size
        )
        assert math.dist(doubt.slant, tray.view.slant(odd.pose.centre, odd.pose.axes[:, 2])[:2]) < 0.2
        reasons.append(refusal.reason)
    assert reasons.count(Reason.UNFAMILIAR) >= 0.9 * seeds


@pytest.mark.parametrize("seeds", SWEEP)
def test_a_polyhedral_die_is_neither_given_a_value_nor_left_out(reader, seeds):
    for seed in range(seeds):
        outcome = reader.read(odd_die_beside_a_five(seed, unfamiliar.polyhedral)[2])
        assert (isinstance(outcome, Refusal), values_of(outcome.dice)) == (True, [5]), seed


@pytest.mark.parametrize("seeds", SWEEP)
def test_a_photo_of_a_rounded_one_is_read(reader, seeds):
    for seed in range(seeds):
        tray = Tray(rng := np.random.default_rng(seed), felt=True)
        (die,) = tray.throw([(Colour.WHITE, 1)])
        outcome = reader.read(tray.photograph([replace(die, style=styles.rounded(rng, die.style))]))
        assert (isinstance(outcome, Reading), values_of(outcome.dice)) == (True, [1]), seed


@pytest.mark.parametrize("seeds", SWEEP)
@pytest.mark.parametrize("columns", [5, 2], ids=["a row", "a block"])
def test_dice_that_are_pushed_together_are_all_read(reader, columns, seeds):
    for seed in range(seeds):
        tray = Tray(rng := np.random.default_rng(seed), felt=True)
        values = rng.integers(2, 4, 5).tolist() if seed % 2 else rng.integers(1, 7, 5).tolist()
        dice = [
            replace(
                die,
                pose=Pose(x=n % columns - columns / 2, y=n // columns, spin=rng.integers(2) * math.pi / 2),
            )
            for n, die in enumerate(tray.throw([(Colour.WHITE, value) for value in values]))
        ]
        outcome = reader.read(tray.photograph(dice))
        assert (isinstance(outcome, Reading), values_of(outcome.dice)) == (True, sorted(values)), seed


def test_path_traced_rows_logos_and_reflections(reader):
    row, logo, wall = (
        reader.read_photo(FIXTURES / f"odd/{name}.jpg") for name in ("row", "logo", "glossy-wall")
    )
    assert (isinstance(row, Reading), values_of(row.dice)) == (True, [2, 2, 2, 3, 3])
    assert (logo.reason, values_of(logo.dice)) == (Reason.UNFAMILIAR, [5])
    assert values_of(wall.dice) == [3] * 4 and (isinstance(wall, Reading) or "reflection" in wall.message)


@pytest.fixture
def scene(reader):
    """A frame of one die that shows a one, and the networks' prediction for it."""
    tray = Tray(np.random.default_rng(1), felt=True)
    frame = tray.photograph(tray.throw([(Colour.WHITE, 1)]))
    return frame, *analyse(reader.networks, frame).dice


def test_a_plain_one_is_waited_for_only_if_it_surely_looks_to_spin(scene):
    frame, face = scene
    waits_s = None, 0.3, 2, 3.5
    assert {type(judge(frame, [replace(face, spins=0.6)], still_s=s)) for s in waits_s} == {Reading}
    faces = [replace(face, spins=0.9)]
    assert [type(judge(frame, faces, still_s=s)) for s in waits_s] == [Refusal, Refusal, Refusal, Reading]
    assert judge(frame, faces, still_s=0.3).reason is Reason.MOVING


def test_a_one_that_looks_sure_to_spin_is_answered_as_soon_as_its_frames_prove_alike(scene):
    frame, face = scene

    class Suspicious:
        def read(self, frame, still_s):
            return judge(frame, [replace(face, spins=1.0)], still_s=still_s)

    throws = list(throws_in(((frame, n / 10) for n in range(50)), Suspicious()))
    assert [(values_of(throw.outcome.dice), 0.3 <= throw.at_s < 1) for throw in throws] == [([1], True)]


@pytest.mark.parametrize(
    ("x", "kind", "presence"), [(5, UNREADABLE, 0.85), (100, UNREADABLE, 0.85), (5, UNFAMILIAR, 0.99)]
)
def test_clutter_is_placed_and_is_never_said_to_be_cut_off_or_leaning(scene, x, kind, presence):
    frame, face = scene
    kinds = np.zeros_like(face.kinds)
    kinds[[NO_DIE, kind]] = 1 - presence, presence
    thing = replace(face, spot=replace(face.spot, x=x, y=60), kinds=kinds, leans=0.8)
    refusal = judge(frame, [thing])
    assert (refusal.reason, "throw" in refusal.message.lower()) == (Reason.UNCLEAR, False)
    assert "Something else is in view at the top left" in refusal.message
