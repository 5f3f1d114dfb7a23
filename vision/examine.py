"""The second stage: looks closely at a find, as often and as hard as it takes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from vision.faces import NO_DIE, REFEREE_PX, Face, peek
from vision.locate import Find
from vision.network import Model
from vision.pixels import Frame
from vision.results import Spot


@dataclass(frozen=True, kw_only=True)
class Scrutiny:
    """How many peeks a find gets, and how the networks' opinions of it add up."""

    # One peek that is this sure settles a find if it agrees with the locator, unless the die may lean.
    # Two such peeks settle any find, and the rest go to the referee. Lower is quicker, but trusts a fluke.
    sure: float = 0.9
    may_lean: float = 0.05
    # A peek that gives a die less of a chance than this cannot say where to aim the next.
    worth_aiming: float = 0.3
    # The classifier can be too sure that an unfamiliar die is none, so its odds count as at least
    # this. When it flatly disagrees with the locator, the frame is then refused.
    least_odds: float = 1 / 20
    # In a tilted photo, up tells the top face from the sides, so a mirror must keep up up. A die whose
    # slant is less than this is mirrored top to bottom: a flat one reads the same, a leaning one may not.
    overhead_slant: float = 0.45


SCRUTINY = Scrutiny()


def examine(classifier: Model, referee: Model, frame: Frame, find: Find) -> Face:
    """What lies at a find. The referee is slow, so it sees only what the classifier is unsure of."""
    peeks = glance(classifier, frame, find)
    face = _mean(peeks)
    if len(peeks) > 1 and np.minimum(peeks[0].kinds, peeks[1].kinds).max() <= SCRUTINY.sure:
        looks = [peek(referee, frame, face.spot, axis, REFEREE_PX) for axis in (None, _mirror(peeks[0]))]
        face = _jointly(face, _mean(looks))
    odds = float(face.kinds[1:].sum() + 1e-30) / float(face.kinds[NO_DIE] + 1e-30)
    return face.given(max(1, SCRUTINY.least_odds / odds) * find.score / (1.001 - find.score))


def glance(classifier: Model, frame: Frame, find: Find) -> list[Face]:
    """One peek, and a mirrored one unless that settles it. Each corrects the aim."""
    first = _aimed(peek(classifier, frame, find.spot), find.spot)
    if find.likely:
        settled = first.confidence > SCRUTINY.sure and first.leans < SCRUTINY.may_lean
    else:
        settled = first.kinds[NO_DIE] > SCRUTINY.sure
    if settled:
        return [first]
    return [first, _aimed(peek(classifier, frame, first.spot, _mirror(first)), first.spot)]


def _aimed(face: Face, before: Spot) -> Face:
    return face if face.presence > SCRUTINY.worth_aiming else replace(face, spot=before)


def _mirror(face: Face) -> int:
    return int(math.hypot(*face.slant) < SCRUTINY.overhead_slant)


def _jointly(ours: Face, theirs: Face) -> Face:
    """The referee has a say in the kind alone. By the geometric mean, a sure network outweighs the other."""
    kinds = np.sqrt(ours.kinds * theirs.kinds) + 1e-30
    return replace(ours, kinds=kinds / kinds.sum())


def _mean(peeks: list[Face]) -> Face:
    """Its spot is the last peek's, which was the best aimed."""
    if (count := len(peeks)) == 1:
        return peeks[0]
    return Face(
        spot=peeks[-1].spot,
        kinds=np.add.reduce([peek.kinds for peek in peeks]) / count,
        colours=np.add.reduce([peek.colours for peek in peeks]) / count,
        slant=np.add.reduce([peek.slant for peek in peeks]) / count,
        leans=sum(peek.leans for peek in peeks) / count,
        spins=sum(peek.spins for peek in peeks) / count,
    )
