"""When a taught picture may overrule the networks."""

from dataclasses import replace

import numpy as np
import pytest

from firmware.core.lessons import Lesson, disagreement
from procedure.dice import Colour
from tests.samples import die
from vision.results import values_of
from vision.scenes.tray import Tray
from vision.stages import pipeline
from vision.stages.prediction import NO_DIE, UNFAMILIAR, appearance
from vision.stages.taught import TaughtFace, top_picture


@pytest.mark.parametrize(
    ("chances", "read"),
    [
        ({NO_DIE: 0.5, 1: 0.5}, []),
        ({NO_DIE: 0.2, 1: 0.8}, [6]),
        ({UNFAMILIAR: 0.05, 1: 0.95}, [6]),
        ({UNFAMILIAR: 0.001, 1: 0.999}, [1]),
    ],
    ids=["a weak detection", "a likely die", "fairly sure pips", "plain pips"],
)
def test_a_match_settles_a_doubt_but_makes_no_die_and_overrules_no_plain_pips(
    reader, monkeypatch, chances, read
):
    tray = Tray(np.random.default_rng(1), felt=True)
    frame = tray.photograph(tray.throw([(Colour.WHITE, 1)]))
    (face,) = pipeline.analyse(reader.networks, frame).dice
    taught = TaughtFace(top_picture(frame, appearance(frame, face)), 6, Colour.WHITE)
    kinds = np.array([chances.get(kind, 0) for kind in range(len(face.kinds))])
    monkeypatch.setattr(pipeline, "classify", lambda *_: replace(face, kinds=kinds))
    outcome = pipeline.analyse(reader.networks._replace(taught=[taught]), frame).outcome()
    assert values_of(outcome.dice) == read


@pytest.mark.parametrize(
    ("confidence", "complaint"), [(0.95, None), (0.999, "The white die shows 1, not 6.")]
)
def test_a_lesson_gives_way_only_to_plain_pips(confidence, complaint):
    assert disagreement(Lesson(replace(die(1, "white"), confidence=confidence), 6)) == complaint
