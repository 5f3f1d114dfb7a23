"""What is known of a tray, and how each sure throw adds to it. Importing this does not load OpenCV.

Places and sizes are in a frame whose width is 1. Each fact is a median over recent throws, so a few bad
ones do not move it, and a lasting change does.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from vision.results import Flat, Reading, Refusal, Spot
from vision.stages.pair import KnownPair

Box = tuple[float, float, float, float]  # Left, top, right and bottom.


@dataclass(frozen=True, kw_only=True)
class Memory:
    """How many throws each fact rests on. More resist more bad throws, and follow a change later."""

    throws_to_learn: int = 10  # The dice's size, what flat looks like, and the pair.
    throws_for_flat: int = 5  # If all their dice agree. Until then, a die that leans can be misread.
    throws_kept: int = 30  # Where dice come to lie.
    pictures_to_learn: int = 3  # The floor.
    pictures_kept: int = 5


MEMORY = Memory()
# The slant that a usual lens adds across a frame's width, and the variance of a slant that was read, over
# that of the lenses in use.
USUAL_LENS, LENS_DOUBT = 0.84, 0.03
# A die whose slant is further than this from the rest's is left out of what flat looks like.
ODD_SLANT = 0.25


@dataclass(frozen=True, kw_only=True)
class Landing(Spot):
    """Where one die came to lie."""

    slant: tuple[float, float]


@dataclass(frozen=True)
class SureThrow:
    dice: tuple[Landing, ...]
    pair: KnownPair | None = None  # How its two dice differed, if they were told apart.


@dataclass(frozen=True)
class Snapshot:
    """A small picture of the whole frame, and the dice that hide its floor."""

    jpeg: bytes
    dice: tuple[Landing, ...]

    def __repr__(self) -> str:
        return f"Snapshot({len(self.jpeg)} bytes, {len(self.dice)} dice)"


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What the camera measured of a reading's frame."""

    snapshot: Snapshot
    camera: str | None = None  # Its model.
    moved: bool = False  # The camera or the tray is not where it was learnt.
    # Something on the floor could hide a die. Only a game that takes any number of dice need care.
    obstacle: Refusal | None = None
    blind: bool = False  # Part of the floor is burnt out or missing, and must never pass for floor.
    earlier: tuple[Reading, ...] = ()  # These very dice, as they were seen before the whole picture moved.


@dataclass(frozen=True, kw_only=True)
class Learnt:
    camera: str | None = None  # The model that it holds for.
    die_share: float | None = None  # A die's edge.
    flat: Flat | None = None
    pair: KnownPair | None = None
    throws: tuple[SureThrow, ...] = ()  # The latest last.
    snapshots: tuple[Snapshot, ...] = ()
    count: int = 0  # Sure throws since it last began afresh.

    @property
    def knows_floor(self) -> bool:
        return len(self.snapshots) >= MEMORY.pictures_to_learn

    @property
    def landings(self) -> list[Landing]:
        return [die for throw in self.throws for die in throw.dice]

    @property
    def landing_box(self) -> Box | None:
        """The part of the picture where dice come to lie, once enough have."""
        if len(self.throws) < MEMORY.throws_to_learn:
            return None
        across, down = zip(*((die.x, die.y) for die in self.landings), strict=True)
        half = (self.die_share or 0) / 2
        return min(across) - half, min(down) - half, max(across) + half, max(down) + half


def from_calibration(survey: Survey) -> Learnt:
    """What one throw tells when a person vouches for it, as if it had been seen several times."""
    throws = (SureThrow(survey.snapshot.dice),)
    snapshots = (survey.snapshot,) * MEMORY.pictures_to_learn
    return _measured(Learnt(camera=survey.camera, throws=throws, snapshots=snapshots, count=1))


def after_throw(learnt: Learnt, survey: Survey, pair: KnownPair | None = None) -> Learnt:
    """What is known after a new throw that was read with no doubt, and answered."""
    if survey.moved:  # The dice are the same, but nothing else is where it was.
        learnt = Learnt(camera=learnt.camera, die_share=learnt.die_share, pair=learnt.pair)
    throws = (*learnt.throws, SureThrow(survey.snapshot.dice, pair))[-MEMORY.throws_kept :]
    learnt = replace(with_snapshot(learnt, survey), throws=throws, count=learnt.count + 1)
    if len(throws) >= MEMORY.throws_to_learn:
        return _measured(learnt)
    if len(throws) >= MEMORY.throws_for_flat and len(_flat_ones(learnt.landings)) == len(learnt.landings):
        return replace(learnt, flat=flat_from(learnt.landings))
    return learnt


def with_snapshot(learnt: Learnt, survey: Survey) -> Learnt:
    """What is known after one more look at the floor. Whatever stays through most looks becomes floor.

    Another look at dice that have not been thrown since counts for nothing.
    """
    last = learnt.snapshots[-1].dice if learnt.snapshots else ()
    unthrown = all(any(die.distance_to(was) < was.size / 2 for was in last) for die in survey.snapshot.dice)
    if survey.blind or unthrown:
        return learnt
    return replace(learnt, snapshots=(*learnt.snapshots, survey.snapshot)[-MEMORY.pictures_kept :])


def _measured(learnt: Learnt) -> Learnt:
    recent = learnt.throws[-MEMORY.throws_to_learn :]
    return replace(
        learnt,
        die_share=round(median(median(die.size for die in throw.dice) for throw in recent), 4),
        flat=flat_from([die for throw in recent for die in throw.dice]),
        pair=_usual_pair([throw.pair for throw in recent if throw.pair]) or learnt.pair,
    )


def _usual_pair(pairs: Sequence[KnownPair]) -> KnownPair | None:
    alike = [pair for pair in pairs if pair.colours == pairs[-1].colours]
    if len(alike) <= MEMORY.throws_to_learn // 2:
        return None
    contrast = tuple(map(median, zip(*(pair.contrast for pair in alike), strict=True)))
    return replace(alike[-1], contrast=contrast)


def _flat_ones(dice: Sequence[Landing]) -> list[Landing]:
    at_origin = [complex(*die.slant) - USUAL_LENS * complex(die.x, die.y) for die in dice]
    usual = complex(median(slant.real for slant in at_origin), median(slant.imag for slant in at_origin))
    return [die for die, slant in zip(dice, at_origin, strict=True) if abs(slant - usual) < ODD_SLANT]


def flat_from(dice: Sequence[Landing]) -> Flat:
    """What flat looks like, from dice of which most lie flat. Far apart, they also tell of the lens."""
    flat = _flat_ones(dice) or dice
    places, slants = [complex(die.x, die.y) for die in flat], [complex(*die.slant) for die in flat]
    middle, slant = sum(places) / len(flat), sum(slants) / len(flat)
    together = math.fsum(
        ((at - middle).conjugate() * (its - slant)).real for at, its in zip(places, slants, strict=True)
    )
    apart = math.fsum(abs(at - middle) ** 2 for at in places)
    lens = (together + LENS_DOUBT * USUAL_LENS) / (apart + LENS_DOUBT)
    return Flat(x=middle.real, y=middle.imag, slant=(slant.real, slant.imag), per_px=lens)
