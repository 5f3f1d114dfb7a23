from dataclasses import replace
from itertools import permutations, product
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from firmware.core.game import BLUE_AND_WHITE
from procedure.dice import Colour
from tests.samples import days_from, die
from vision.colour import TYPICAL, tell_apart
from vision.results import Reason, Refusal, Spot
from vision.scenes.tray import Tray
from vision.stages.prediction import _body_colour


@pytest.mark.slow
@pytest.mark.parametrize("colours", list(permutations(TYPICAL, 2)), ids="-".join)
def test_any_two_named_colours_make_a_pair(reader, colours):
    tray = Tray(np.random.default_rng(5), felt=True)
    frame = tray.photograph(tray.throw(list(zip(colours, (2, 5), strict=True))), warmth=0)
    roll = days_from(reader.read(frame), colours)
    assert roll.pair() == (2, 5)


def test_a_die_called_blue_that_is_as_pale_as_the_white_one_is_refused():
    tinted = replace(die(1, "blue"), body=(235, 215, 190))
    assert tell_apart(tinted, replace(die(2), body=(230, 220, 200)), BLUE_AND_WHITE).reason is Reason.COLOURS


def test_a_doubtful_blue_that_is_no_bluer_than_the_white_one_is_refused():
    black = replace(
        die(1, "blue"), body=TYPICAL[Colour.BLACK], colour_odds=dict.fromkeys(Colour, 0) | {Colour.BLUE: 0.5}
    )
    assert tell_apart(black, die(2), BLUE_AND_WHITE).reason is Reason.COLOURS


@pytest.mark.slow
def test_two_white_dice_never_pass_as_a_pair_in_any_tint(reader):
    for seed in range(25):
        tray = Tray(np.random.default_rng(seed))
        frame = tray.photograph(tray.throw([(Colour.WHITE, 1), (Colour.WHITE, 6)]), warmth=seed / 16 - 0.9)
        seen = reader.read(frame)
        assert isinstance(seen, Refusal) or isinstance(days_from(seen), Refusal), seed


def test_a_six_with_large_pips_has_the_colour_of_its_body():
    frame = np.full((80, 80, 3), TYPICAL[Colour.BLUE], np.uint8)
    for x, y in product((30, 50), (28, 40, 52)):
        cv2.circle(frame, (x, y), 7, (255, 255, 255), -1)
    spot = Spot(x=40, y=40, size=40)
    assert _body_colour(frame, SimpleNamespace(spot=spot, slant=np.zeros(2), value=6)) == TYPICAL[Colour.BLUE]
