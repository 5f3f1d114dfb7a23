"""Takes a frame through the stages, in as many views as it needs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from vision.examine import examine
from vision.faces import Face
from vision.locate import FIRST_VIEW, SECOND_VIEW, Find, Locator, Search, finest_scale, locate, same_die
from vision.network import Network
from vision.pixels import Frame
from vision.results import Flat, Outcome
from vision.verdict import CERTAINTY, TOO_MANY, clash, is_sure, judge, possible_dice


@dataclass(frozen=True, kw_only=True)
class Effort:
    """When to look further. Each limit trades time for dice that would go missing."""

    # Dice further than this factor from the size expected mean that the calibration is stale.
    size_slack: float = 1.25
    # Dice that the first view saw smaller than this may have a fainter companion that it missed.
    comfortable_px: float = 12
    most_finds: int = 160


EFFORT = Effort()
SMALLEST_FRAME_PX = 16


class Networks(NamedTuple):
    locator: Locator
    classifier: Network
    referee: Network


@dataclass
class Study:
    """What each stage has made of one frame so far."""

    frame: Frame
    views: list[list[Find]] = field(default_factory=list)
    examined: list[Face] = field(default_factory=list)
    crowded: bool = False  # Likely dice were left unexamined.

    @property
    def dice(self) -> list[Face]:
        return possible_dice(self.examined, CERTAINTY.might_be_a_die)

    def outcome(self, flat: Flat | None = None, still_s: float | None = None) -> Outcome:
        return TOO_MANY if self.crowded else judge(self.frame, self.dice, flat, still_s)

    def plain_sizes(self) -> list[float]:
        """The sizes of the dice, if nothing at all is in doubt."""
        faces = possible_dice(self.examined, CERTAINTY.worth_a_second_view)
        return [face.spot.size for face in faces] if all(map(is_sure, faces)) else []


def study(networks: Networks, frame: Frame, die_px: float | None = None) -> Study:
    """A plain scene gets one view. Any doubt, or small dice, earn a second."""
    if die_px:
        quick = first_view(networks, frame, die_px)
        sizes = quick.plain_sizes()
        if sizes and all(1 / EFFORT.size_slack < size / die_px < EFFORT.size_slack for size in sizes):
            return quick
    full = first_view(networks, frame)
    smallest_px = min(full.plain_sizes(), default=0) * finest_scale(frame, FIRST_VIEW)
    if not full.crowded and smallest_px < EFFORT.comfortable_px:
        _add_view(full, networks, SECOND_VIEW)
    return full


def first_view(networks: Networks, frame: Frame, die_px: float | None = None) -> Study:
    _add_view(so_far := Study(frame), networks, FIRST_VIEW, die_px)
    return so_far


def _add_view(so_far: Study, networks: Networks, search: Search, die_px: float | None = None) -> None:
    """Search once more, and look closely at each find that could change the answer."""
    if min(so_far.frame.shape[:2]) < SMALLEST_FRAME_PX:
        return
    so_far.views.append(finds := locate(networks.locator, so_far.frame, search, die_px))
    so_far.crowded = sum(find.likely for find in finds) > EFFORT.most_finds
    for find in [] if so_far.crowded else finds[: EFFORT.most_finds]:
        if _worth_a_look(find, so_far.examined):
            so_far.examined.append(examine(networks.classifier, networks.referee, so_far.frame, find))


def _worth_a_look(find: Find, others: list[Face]) -> bool:
    return not any(
        same_die(find.spot, other.spot) or (not find.likely and clash(find.spot, other))
        for other in filter(is_sure, others)
    )
