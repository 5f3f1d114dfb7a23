"""Follows a stream of frames: waits for the dice to lie still, and for readings that agree."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from vision.media.pixels import Frame
from vision.results import Doubt, Outcome, Reading, Reason, Refusal
from vision.stream.changes import is_at_one_of, spots_of
from vision.stream.hands import hand_at
from vision.stream.knocks import Scene, with_history
from vision.stream.observations import AtRest, InMotion, Observation
from vision.stream.stillness import CloseUps, Stillness, thumbnail

Read = Callable[[Frame, float], Outcome]  # It is given a frame, and how long the scene has been still.
MOVING = Refusal(
    Reason.MOVING, "Something keeps moving. Let the dice lie, take your hand away and try again."
)
ON_A_HAND = "The dice are on a hand. Throw them, take your hand away and try again."
WAVERING = "The dice look different from one frame to the next. Add light and try again."


@dataclass(frozen=True, kw_only=True)
class WaitTimes:
    """How long to wait for what."""

    # Shorter answers sooner, but may catch a die that is still rocking.
    still_for_s: float = 0.25
    # A die that seems to spin is at rest if its close-up stays the same for this long.
    same_for_s: float = 0.3
    # Readings that still disagree after this many are refused.
    most_reads: int = 6
    # A press waits this long for dice that roll, spin or lie on a hand.
    deadline_s: float = 5.0
    # With no press, most refusals wait this long, since it may only be a hand that has paused.
    lasting_s: float = 1.2
    # While things move or spin, look this often. More often costs time, and less misses a tumble.
    quick_read_every_s: float = 0.12
    # No hand keeps still for this long: whatever does is the floor.
    floor_after_s: float = 8.0


WAIT_TIMES = WaitTimes()


class Phase(Enum):
    MOVING = auto()
    SETTLING = auto()  # Still, with no readings that agree yet.
    SETTLED = auto()
    LASTING = auto()


class Watcher:
    """Feed it every frame. Only `observe` and `answer` run a network."""

    def __init__(self, read: Read, last_scene: Scene | None = None) -> None:
        """`last_scene` carries on from an earlier watcher of the same picture."""
        self._read, self.last_scene = read, last_scene
        self._spinning: CloseUps | None = None  # The dice that seem to spin.
        self._stillness, self._phase = Stillness(), Phase.MOVING
        self._floor: Frame | None = None  # A thumbnail that is taken to have no hand in it.
        self._readings: list[Outcome] = []
        self._read_s, self._at_s = -math.inf, 0.0
        self.rest: AtRest | None = None  # What the scene shows, while it is settled.

    @property
    def still_for_s(self) -> float:
        return self._at_s - self._stillness.since_s

    def feed(self, frame: Frame, at_s: float) -> None:
        self._frame, self._small, self._at_s = frame, thumbnail(frame), at_s
        if self._stillness.feed(self._small, at_s, is_empty=self._reason is Reason.NO_DICE):
            self._phase, self._readings, self.rest, self._spinning = Phase.MOVING, [], None, None
        elif self._phase is Phase.MOVING:
            self._phase = Phase.SETTLING
        if self._spinning:
            self._spinning.feed(frame, at_s)
        if self._floor is None or self.still_for_s > WAIT_TIMES.floor_after_s:
            self._floor = self._small

    def read_again(self) -> None:
        """Have the scene read afresh, though it has not moved."""
        if self._phase is not Phase.MOVING:
            self._phase, self._readings, self.rest = Phase.SETTLING, [], None

    def answer(self, pressed_s: float) -> Outcome | None:
        """The answer to a press, or None to wait. The latest frame must be from after the press."""
        if self.rest and not self._waiting:
            self.read_again()
        self._settle()
        if self.rest and not self._waiting:
            return self.rest.outcome
        if self._at_s - pressed_s > WAIT_TIMES.deadline_s:
            return self.rest.outcome if self.rest else MOVING
        return None

    def observe(self, *, in_motion: bool = True) -> Observation | None:
        """What is new in the latest frame, if anything. `in_motion` reads moving frames too."""
        if self._phase is Phase.MOVING:
            if not (in_motion and self._due):
                return None
            self._read_s = self._at_s
            return InMotion(self._read(self._frame, 0))
        before = self.rest
        self._settle()
        if self.rest and self._phase is Phase.SETTLED and self.still_for_s >= WAIT_TIMES.lasting_s:
            self._phase, self.rest = Phase.LASTING, replace(self.rest, lasting=True)
        return None if self.rest is before else self.rest

    @property
    def _due(self) -> bool:
        return self._at_s - self._read_s >= WAIT_TIMES.quick_read_every_s

    @property
    def _reason(self) -> Reason | None:
        outcome = self.rest and self.rest.outcome
        return outcome.reason if isinstance(outcome, Refusal) else None

    @property
    def _waiting(self) -> bool:
        """Whether a die spins or lies on a hand, which can end with no sign of motion."""
        return self._reason is Reason.MOVING

    def _settle(self) -> None:
        """Read a still scene until two readings agree. The first is taken during the wait, to save time.

        A scene that was still all along needs only that one.
        """
        waited = self.still_for_s >= WAIT_TIMES.still_for_s
        if self._waiting and self._at_s - self._read_s > max(
            WAIT_TIMES.quick_read_every_s, self.still_for_s / 4
        ):
            self._phase, self._readings = Phase.SETTLING, []
        if self._phase is not Phase.SETTLING or (self._readings and not waited):
            return
        self._read_s, latest = self._at_s, self._read_still()
        agreed = _agree(self._readings[-1], latest) if self._readings else waited
        self._readings.append(latest)
        if agreed or len(self._readings) >= WAIT_TIMES.most_reads:
            outcome = latest if agreed else Refusal(Reason.UNCLEAR, WAVERING, doubts=spots_of(latest))
            self._phase, self.rest = Phase.SETTLED, self._rest_with(outcome)

    def _read_still(self) -> Outcome:
        """A die that is the same from frame to frame is at rest, whatever one frame looks like."""
        watched = self._spinning
        is_same = watched and self._at_s - watched.since_s >= WAIT_TIMES.same_for_s
        outcome = self._read(self._frame, math.inf if is_same else self.still_for_s)
        spots = [
            spot for spot in spots_of(outcome) if isinstance(spot, Doubt) and spot.reason is Reason.MOVING
        ]
        if not all(watched and is_at_one_of(watched.spots, spot) for spot in spots):
            self._spinning = CloseUps([*spots, *(watched.spots if watched else ())], self._frame, self._at_s)
        return outcome

    def _rest_with(self, outcome: Outcome) -> AtRest:
        assert self._floor is not None
        scale = self._small.shape[1] / self._frame.shape[1]
        spots = [spot.moved(scale) for spot in spots_of(outcome)]
        if hand_at(spots, self._small, self._floor):
            return AtRest(Refusal(Reason.MOVING, ON_A_HAND, doubts=spots_of(outcome)), held=True)
        uncovered = hand_at(spots, self._floor, self._small, gloved=True)
        if not isinstance(outcome, Reading):
            return AtRest(outcome, uncovered=uncovered)
        self._floor = self._small
        scene = self.last_scene = with_history(Scene(self._frame, self._small, outcome), self.last_scene)
        return AtRest(outcome, uncovered=uncovered, earlier=scene.earlier, touched=scene.touched)


def _agree(a: Outcome, b: Outcome) -> bool:
    if isinstance(a, Reading) and isinstance(b, Reading):
        nearest = (min(b.dice, key=die.distance_to) for die in a.dice)
        return len(a.dice) == len(b.dice) and [die.value for die in a.dice] == [die.value for die in nearest]
    return isinstance(a, Refusal) and isinstance(b, Refusal) and a.reason is b.reason
