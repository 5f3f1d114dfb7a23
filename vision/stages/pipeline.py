"""Takes a frame through the stages, in as many views as it needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vision.media.pixels import Frame
from vision.results import Flat, Outcome, Spot
from vision.stages.advice import is_burnt_out
from vision.stages.classify import classify
from vision.stages.detect import Detection, Detector, Search, detect, finest_scale, same_die
from vision.stages.leaning import may_lean
from vision.stages.network import Network
from vision.stages.prediction import FacePrediction
from vision.stages.taught import TaughtFace, match_taught_face
from vision.stages.verdict import (
    CERTAINTY,
    TOO_MANY,
    distinct_things,
    is_sure,
    is_worth_matching,
    judge,
    overlaps_die,
    possible_dice,
)


@dataclass(frozen=True, kw_only=True)
class SearchEffort:
    """When to search again. Each limit trades time for dice that would go missing."""

    # Dice further than this factor from the size expected mean that the calibration is stale.
    size_slack: float = 1.25
    # Dice that the first view saw smaller than this may have a fainter companion that it missed.
    comfortable_px: float = 12
    # A die with two others within this many edges may be in a row or a block, whose dice are easily missed.
    packed_edges: float = 1.4
    # So may one beside a thing of about twice its size, which is this likely to be a die.
    least_for_a_block: float = 0.09
    most_detections: int = 160


EFFORT = SearchEffort()
FIRST_VIEW = Search()
SECOND_VIEW = Search(finest_area_px=610 * 460, mirrored=True, border_px=8)
SMALLEST_FRAME_PX = 16


class Networks(NamedTuple):
    detector: Detector
    classifier: Network
    taught: Sequence[TaughtFace] = ()


@dataclass
class Analysis:
    """What each stage has made of one frame so far."""

    frame: Frame
    views: list[list[Detection]] = field(default_factory=list)
    classified: list[FacePrediction] = field(default_factory=list)
    crowded: bool = False  # Likely dice were left unclassified.

    @property
    def dice(self) -> list[FacePrediction]:
        """What must be read. Glare leaves little of a die, so there any doubt counts."""
        dice, things = possible_dice(self.classified), self._things()
        return things if len(things) > len(dice) and is_burnt_out(self.frame) else dice

    def _things(self) -> list[FacePrediction]:
        return distinct_things(self.classified, lambda face: face.presence >= CERTAINTY.worth_a_second_view)

    def outcome(self, flat: Flat | None = None, still_s: float | None = None) -> Outcome:
        return TOO_MANY if self.crowded else judge(self.frame, self.dice, flat, still_s)

    def plain_sizes(self) -> list[float]:
        """The sizes of the dice, if nothing at all is in doubt."""
        faces = self._things()
        spots = [face.spot for face in faces]
        in_doubt = (
            not all(map(is_sure, faces)) or _are_packed(spots) or _may_be_a_block(self.classified, spots)
        )
        return [] if in_doubt else [spot.size for spot in spots]


def analyse(networks: Networks, frame: Frame, die_px: float | None = None) -> Analysis:
    """Run the stages on a frame. Any doubt, or small dice, call for a second, finer view."""
    if die_px:
        quick = analyse_first_view(networks, frame, die_px)
        sizes = quick.plain_sizes()
        if sizes and all(1 / EFFORT.size_slack < size / die_px < EFFORT.size_slack for size in sizes):
            return quick
    full = analyse_first_view(networks, frame)
    smallest_px = min(full.plain_sizes(), default=0) * finest_scale(frame, FIRST_VIEW)
    if not full.crowded and smallest_px < EFFORT.comfortable_px:
        _add_view(full, networks, SECOND_VIEW)
    return full


def analyse_first_view(networks: Networks, frame: Frame, die_px: float | None = None) -> Analysis:
    _add_view(analysis := Analysis(frame), networks, FIRST_VIEW, die_px)
    return analysis


def _add_view(analysis: Analysis, networks: Networks, search: Search, die_px: float | None = None) -> None:
    """Search once more, and classify each detection that could change the answer."""
    if min(analysis.frame.shape[:2]) < SMALLEST_FRAME_PX:
        return
    analysis.views.append(detections := detect(networks.detector, analysis.frame, search, die_px))
    analysis.crowded = sum(detection.likely for detection in detections) > EFFORT.most_detections
    for detection in [] if analysis.crowded else detections[: EFFORT.most_detections]:
        if _needs_classifying(detection, analysis.classified):
            face = classify(networks.classifier, analysis.frame, detection)
            # A match makes a face sure. Two dice on a tray can match a 2, so a weak detection gets none.
            if networks.taught and is_worth_matching(face, analysis.classified):
                face = match_taught_face(networks.taught, analysis.frame, face)
            analysis.classified.append(face)


def _are_packed(spots: Sequence[Spot]) -> bool:
    reach = EFFORT.packed_edges
    return any(sum(a.distance_to(b) < reach * a.size for b in spots if b is not a) >= 2 for a in spots)


def _may_be_a_block(things: Sequence[FacePrediction], dice: Sequence[Spot]) -> bool:
    """Whether the detector saw one large die beside a small one, as it does in a seamless block."""
    spots = (thing.spot for thing in things if thing.presence > EFFORT.least_for_a_block)
    return any(
        1.5 * die.size < spot.size < 2.5 * die.size
        and 0.5 * die.size < spot.distance_to(die) < 1.2 * die.size
        for spot in spots
        for die in dice
    )


def _needs_classifying(detection: Detection, others: list[FacePrediction]) -> bool:
    # Each upper face of a die that leans looks like a flat die, so nothing on such a die is classified again.
    dice = (other for other in others if other.presence >= CERTAINTY.surely_a_die)
    if any(may_lean(die) and detection.spot.distance_to(die.spot) < die.spot.size / 2 for die in dice):
        return False
    return not any(
        same_die(detection.spot, other.spot) or (not detection.likely and overlaps_die(detection.spot, other))
        for other in filter(is_sure, others)
    )
