"""The second stage: decides what a detection is."""

import math
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np

from vision.media.pixels import Frame
from vision.results import Spot
from vision.stages.detect import Detection
from vision.stages.network import Model
from vision.stages.prediction import NO_DIE, FacePrediction, predict


@dataclass(frozen=True, kw_only=True)
class ClassifierLimits:
    """How many predictions a detection gets, and how they add up."""

    # One prediction that is this sure is enough if it agrees with the detector, unless the die may lean.
    # Two such predictions always are, and the rest get more crops. Lower is quicker, but trusts a fluke.
    sure: float = 0.97
    may_lean: float = 0.05
    # The sizes of those crops, as shares of the usual one. Each costs one more run of the network.
    zooms: tuple[float, ...] = (0.88, 1.12)
    # A prediction that gives a die less of a chance than this cannot say where to centre the next crop.
    trusted_for_place: float = 0.3
    # The classifier can be too sure that an odd die is none, so its odds count as at least this.
    # When it flatly disagrees with the detector, the frame is then refused.
    least_odds: float = 1 / 13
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
    return _with_detector(_mean(predictions), detection.score)


def predict_once_or_twice(classifier: Model, frame: Frame, detection: Detection) -> list[FacePrediction]:
    """One prediction, and unless that is clear, a second on a mirrored and better centred crop."""
    first = _placed(predict(classifier, frame, detection.spot), detection.spot)
    if detection.likely:
        is_clear = first.confidence > LIMITS.sure and first.leans < LIMITS.may_lean
    else:
        is_clear = first.kinds[NO_DIE] > LIMITS.sure
    if is_clear:
        return [first]
    return [first, _placed(predict(classifier, frame, first.spot, _mirror_axis(first)), first.spot)]


def _agree_surely(first: FacePrediction, second: FacePrediction) -> bool:
    return bool(np.minimum(first.kinds, second.kinds).max() > LIMITS.sure)


def _placed(face: FacePrediction, asked_at: Spot) -> FacePrediction:
    return face if face.presence > LIMITS.trusted_for_place else replace(face, spot=asked_at)


def _mirror_axis(face: FacePrediction) -> int:
    return int(math.hypot(*face.slant) < LIMITS.overhead_slant)


def _with_detector(face: FacePrediction, score: float) -> FacePrediction:
    """The prediction, with its odds of being a die multiplied by the detector's."""
    classifier_odds = float(face.kinds[1:].sum() + 1e-30) / float(face.kinds[NO_DIE] + 1e-30)
    detector_odds = score / (1.001 - score)
    joint_odds = max(classifier_odds, LIMITS.least_odds) * detector_odds
    return face.with_odds_times(joint_odds / classifier_odds)


def _mean(predictions: list[FacePrediction]) -> FacePrediction:
    """The mean of the predictions, at the last one's place, since its crop was the best centred."""
    if len(predictions) == 1:
        return predictions[0]
    names = "kinds", "colours", "slant", "leans", "spins"
    means: dict[str, Any] = {
        name: sum(getattr(face, name) for face in predictions) / len(predictions) for name in names
    }
    return replace(predictions[-1], **means)
