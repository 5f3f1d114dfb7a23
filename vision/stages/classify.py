"""The second stage: decides what a detection is."""

import math
from dataclasses import dataclass, replace
from itertools import cycle
from statistics import geometric_mean
from typing import Any

import numpy as np

from vision.media.pixels import Frame
from vision.results import Spot
from vision.stages.detect import Detection
from vision.stages.network import Model
from vision.stages.prediction import FacePrediction, predict


@dataclass(frozen=True, kw_only=True)
class ClassifierLimits:
    """How many predictions a detection gets, and how they add up."""

    # One prediction that is this sure is enough if the detector agrees, unless the die may lean.
    # Two such predictions always are, and the rest get more crops. Lower is quicker, but trusts a fluke.
    sure: float = 0.97
    may_lean: float = 0.05
    # The sizes of those crops, as shares of the usual one. Each costs one more run of the network.
    zooms: tuple[float, ...] = (0.88, 1.12)
    # A prediction that gives a die less of a chance than this cannot say where to centre the next crop.
    trusted_for_place: float = 0.3
    # The classifier can be too sure that an odd die is none, so its odds count as at least this share
    # of the detector's. When the two flatly disagree, the frame is then refused.
    least_share: float = 1 / 24
    # It can also be too sure of a chequered pattern. Where the detector is in doubt, its odds count as at
    # most this, so that such a thing is read only beside plain dice of its size.
    most_odds_alone: float = 50
    # Below these odds after one prediction, a thing gets no more. Higher is quicker, but loses dice.
    dismissed_odds: float = 0.11
    # In a tilted photo, up tells the top face from the sides, so the crop is mirrored left to right. A die
    # with less slant than this is mirrored top to bottom: a flat one reads the same, a leaning one may not.
    overhead_slant: float = 0.45


LIMITS = ClassifierLimits()


def classify(classifier: Model, frame: Frame, detection: Detection) -> FacePrediction:
    """What lies at a detection. The less clear that is, the more crops of it the classifier sees."""
    predictions = predict_once_or_twice(classifier, frame, detection)
    if len(predictions) > 1 and not _agree_surely(*predictions):
        spot, axes = predictions[-1].spot, cycle((None, _mirror_axis(predictions[0])))
        for zoom, axis in zip(LIMITS.zooms, axes, strict=False):
            predictions.insert(0, predict(classifier, frame, replace(spot, size=spot.size * zoom), axis))
    face = _mean(predictions)
    return face.with_odds_times(_odds_of_a_die(predictions, detection) / face.odds)


def predict_once_or_twice(classifier: Model, frame: Frame, detection: Detection) -> list[FacePrediction]:
    """One prediction, and unless that is clear, a second on a mirrored and better centred crop."""
    first = _placed(predict(classifier, frame, detection.spot), detection.spot)
    is_plain_die = detection.likely and first.confidence > LIMITS.sure and first.leans < LIMITS.may_lean
    if is_plain_die or _odds_of_a_die([first], detection) < LIMITS.dismissed_odds:
        return [first]
    return [first, _placed(predict(classifier, frame, first.spot, _mirror_axis(first)), first.spot)]


def _agree_surely(first: FacePrediction, second: FacePrediction) -> bool:
    return bool(np.minimum(first.kinds, second.kinds).max() > LIMITS.sure)


def _placed(face: FacePrediction, asked_at: Spot) -> FacePrediction:
    return face if face.presence > LIMITS.trusted_for_place else replace(face, spot=asked_at)


def _mirror_axis(face: FacePrediction) -> int:
    return int(math.hypot(*face.slant) < LIMITS.overhead_slant)


def _odds_of_a_die(predictions: list[FacePrediction], detection: Detection) -> float:
    """The geometric mean of the classifier's odds, times the detector's."""
    detector_odds = detection.score / (1.001 - detection.score)
    odds = max(geometric_mean(face.odds for face in predictions), LIMITS.least_share * detector_odds)
    return detector_odds * (odds if detection.likely else min(odds, LIMITS.most_odds_alone))


def _mean(predictions: list[FacePrediction]) -> FacePrediction:
    """The mean of the predictions, at the last one's place, since its crop was the best centred."""
    if len(predictions) == 1:
        return predictions[0]
    names = "kinds", "colours", "slant", "leans", "spins"
    means: dict[str, Any] = {
        name: sum(getattr(face, name) for face in predictions) / len(predictions) for name in names
    }
    return replace(predictions[-1], **means)
