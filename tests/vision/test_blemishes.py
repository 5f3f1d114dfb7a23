"""A mark is not a pip, whatever the classifier makes of it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from procedure.dice import Colour
from tests.vision import troubles
from vision.results import Reading, Reason, values_of
from vision.scenes.blemishes import on_top
from vision.scenes.tray import Tray
from vision.stages.pipeline import analyse
from vision.stages.verdict import judge


def one_die(reader, colour, value, seed):
    """A frame, the prediction for its die, the middle of the top face and a pip's radius, in pixels."""
    tray = Tray(np.random.default_rng(seed), felt=True)
    (die,) = tray.throw([(colour, value)])
    frame = tray.photograph([die])
    x, y, size = on_top(die, tray.view, np.zeros((1, 2)))[0]
    return frame, *analyse(reader.networks, frame).dice, np.array([x, y]), die.style.pip_radius * size / 2


@pytest.mark.parametrize("value", [2, 4])
@pytest.mark.parametrize(("colour", "grey"), [(Colour.WHITE, 70), (Colour.BLUE, 190)])
def test_a_speck_that_is_taken_for_a_pip_is_to_be_wiped_off(reader, colour, grey, value):
    frame, face, middle, radius = one_die(reader, colour, value, seed=4)
    cv2.circle(frame, middle.astype(int).tolist(), round(0.5 * radius), (grey,) * 3, -1)
    refusal = judge(frame, [replace(face, kinds=np.eye(len(face.kinds))[value + 1])])
    assert (refusal.reason, "Wipe it" in refusal.message) == (Reason.COVERED, True)


@pytest.mark.parametrize("value", [2, 4])
@pytest.mark.parametrize("towards", [(1, 0), (0.6, 0.8), (-0.9, 0.4)])
@pytest.mark.parametrize("grey", [10, 240])
def test_a_line_that_could_hide_pips_is_to_be_cleared(reader, value, towards, grey):
    frame, face, middle, radius = one_die(reader, Colour.WHITE, value, seed=value)
    ends = [(middle + reach * np.array(towards)).astype(int).tolist() for reach in (-200, 200)]
    cv2.line(frame, *ends, (grey,) * 3, round(2 * radius))
    refusal = judge(frame, [face])
    assert (refusal.reason, "lies across" in refusal.message) == (Reason.COVERED, True)


@pytest.mark.parametrize("value", [2, 3, 4, 5])
def test_a_line_on_the_table_under_a_clean_die_is_no_trouble(reader, value):
    frame, face, middle, radius = one_die(reader, Colour.WHITE, value, seed=value)
    for side in (-1, 1):
        ends = [(middle + np.array([side * at * face.spot.size, 0])).astype(int).tolist() for at in (0.75, 4)]
        cv2.line(frame, *ends, (10,) * 3, round(2 * radius))
    outcome = judge(frame, [face])
    assert (type(outcome), values_of(outcome.dice)) == (Reading, [value])


@pytest.mark.parametrize("number", [17, 29, 56])  # In these, touching a die once made the crumb a sure 1.
def test_a_crumb_beside_a_die_is_not_read_as_a_one_though_a_real_one_is(reader, number):
    frame, values = troubles.scene(troubles.crumb_beside, number)
    assert values_of(reader.read(frame).dice) == values
    frame, values = troubles.scene(troubles.touching_one, number)
    assert troubles.verdict(reader.read(frame), values) == "right"
