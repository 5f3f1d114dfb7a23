import numpy as np
import pytest

from vision.results import Spot
from vision.stages.classify import classify
from vision.stages.detect import Detection
from vision.stages.prediction import LEANS, NO_DIE, OUTPUTS, SPINS
from vision.stages.verdict import CERTAINTY, is_sure


def says(*kinds, surely=12, outputs=OUTPUTS):
    """A network that names these kinds in turn, and fails if it is asked again."""
    turns = list(kinds)
    return lambda _: surely * (np.eye(OUTPUTS)[turns.pop(0)] - np.eye(OUTPUTS)[LEANS])[:outputs]


def classified(classifier, referee, score):
    return classify(
        classifier, referee, np.zeros((99, 99, 3), np.uint8), Detection(Spot(x=50, y=50, size=30), score)
    )


@pytest.mark.parametrize("outputs", [OUTPUTS, SPINS], ids=["today's model", "the first release's"])
def test_a_plain_die_takes_one_prediction_and_no_referee(outputs):
    face = classified(says(4, outputs=outputs), says(), 0.9)
    assert (face.value, is_sure(face)) == (4, True)


def test_two_predictions_that_agree_need_no_referee():
    assert is_sure(classified(says(4, 4), says(), 0.4))


def test_one_mistaken_prediction_does_not_dismiss_a_likely_die():
    face = classified(says(NO_DIE, 4), says(4, 4), 0.8)
    assert (face.value, is_sure(face)) == (4, True)


@pytest.mark.parametrize("value", [4, 5])
def test_the_referee_settles_a_value_that_is_in_doubt(value):
    face = classified(says(5, 4, surely=4), says(value, value), 0.9)
    assert (face.value, is_sure(face)) == (value, True)


def test_a_die_that_the_two_networks_read_differently_is_kept_but_not_read():
    face = classified(says(5, 5, surely=4), says(4, 4, surely=4), 0.9)
    assert face.presence >= CERTAINTY.might_be_a_die and not is_sure(face)


@pytest.mark.parametrize(("score", "kept"), [(0.6, False), (0.97, True)])
def test_the_classifier_alone_cannot_dismiss_what_the_detector_is_sure_of(score, kept):
    face = classified(says(NO_DIE, NO_DIE, surely=30), says(), score)
    assert (face.presence >= CERTAINTY.might_be_a_die) is kept
