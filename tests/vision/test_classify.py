from dataclasses import replace

import numpy as np
import pytest

from vision.results import Spot
from vision.stages.classify import classify
from vision.stages.detect import Detection
from vision.stages.prediction import LEANS, NO_DIE, OUTPUTS, UNREADABLE
from vision.stages.verdict import CERTAINTY, is_sure, possible_dice


def says(*kinds, surely=12):
    """A network that names these kinds in turn, and fails if it is asked again."""
    turns = list(kinds)
    return lambda _: surely * (np.eye(OUTPUTS)[turns.pop(0)] - np.eye(OUTPUTS)[LEANS])


def classified(classifier, score):
    return classify(classifier, np.zeros((99, 99, 3), np.uint8), Detection(Spot(x=50, y=50, size=30), score))


def test_a_plain_die_takes_one_prediction():
    face = classified(says(4), 0.9)
    assert (face.value, is_sure(face)) == (4, True)


def test_what_only_the_classifier_is_sure_of_is_read_only_beside_a_die_of_its_size():
    doubted, plain = classified(says(4, 4), 0.4), classified(says(2), 0.9)
    beside = replace(plain, spot=plain.spot.moved(left=99))
    assert [is_sure(possible_dice([doubted, *others])[0]) for others in ([], [beside])] == [False, True]


def test_a_tray_that_may_be_a_one_does_not_hide_a_die_that_cannot_be_read():
    die, tray = classified(says(*[UNREADABLE] * 4), 0.9), classified(says(1), 0.9)
    tray = replace(tray, spot=replace(tray.spot, size=300)).with_odds_times(12 / tray.odds)
    assert [face.spot for face in possible_dice([tray, die])] == [die.spot]


def test_plain_clutter_is_dismissed_by_one_prediction():
    assert classified(says(NO_DIE), 0.55).presence < CERTAINTY.worth_a_second_view


def test_one_mistaken_prediction_does_not_dismiss_a_likely_die():
    face = classified(says(NO_DIE, 4, 4, 4), 0.8)
    assert (face.value, is_sure(face)) == (4, True)


def test_a_die_whose_crops_read_differently_is_kept_but_not_read():
    face = classified(says(5, 4, 5, 4, surely=4), 0.9)
    assert face.presence >= CERTAINTY.might_be_a_die and not is_sure(face)


@pytest.mark.parametrize(("score", "kept"), [(0.6, False), (0.97, True)])
def test_the_classifier_alone_cannot_dismiss_what_the_detector_is_sure_of(score, kept):
    face = classified(says(NO_DIE, NO_DIE, surely=30), score)
    assert (face.presence >= CERTAINTY.might_be_a_die) is kept
