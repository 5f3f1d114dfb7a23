"""Waits for dice to lie still, and for readings that agree."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Frame, within
from vision.results import Outcome, Reading, Reason, Refusal, lie_among, unmoved, values_of

Read = Callable[[Frame], Outcome]
MOVING = Refusal(
    Reason.MOVING, "Something keeps moving. Let the dice lie, take your hand away and try again."
)
WAVERING = "The dice look different from one frame to the next. Add light and try again."
LOG_LEVELS = np.log(np.arange(256) + 30).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Steadiness:
    """How long the dice must lie still before we believe them."""

    # Shorter answers sooner, but may catch a die that is still rocking.
    still_for_s: float = 0.25
    # The largest change in fine detail, on a log scale, that is not motion. Noise reaches about
    # 0.1 and a rolling die 0.6. Lower is upset by a hand-held camera; higher misses faint dice.
    most_change: float = 0.28
    # Readings that still disagree after this many are refused.
    most_reads: int = 6
    # A press waits this long for rolling dice.
    deadline_s: float = 5.0
    # With no press, a refusal waits this long, since it may only be a hand that has paused.
    complain_after_s: float = 1.5
    # While things move, look this often whether the last throw is still there.
    glance_every_s: float = 0.15


STEADINESS = Steadiness()


def detail(frame: Frame) -> Array:
    """A thumbnail of edges alone, which soft shadows and changes of exposure hardly alter."""
    levels = cv2.LUT(cv2.GaussianBlur(within(frame, 160), (3, 3), 0), LOG_LEVELS)
    return np.asarray(levels - cv2.blur(levels, (7, 7)))


class Steady:
    """Gives one outcome each time the scene comes to rest, and runs no network after that."""

    def __init__(self, read: Read, steadiness: Steadiness = STEADINESS) -> None:
        self._read, self._steadiness = read, steadiness
        self._anchor: Array | None = None
        self._previous: Outcome | None = None
        self._reads = 0
        self.settled = False
        self.still_since_s = 0.0

    def feed(self, frame: Frame, at_s: float) -> Outcome | None:
        now, anchor = detail(frame), self._anchor
        if (
            anchor is None
            or anchor.shape != now.shape
            or np.abs(now - anchor).max() > self._steadiness.most_change
        ):
            self._anchor, self.still_since_s = now, at_s
            self._previous, self._reads, self.settled = None, 0, False
            return None
        # The first reading is taken during the wait, so that only one remains when it is over.
        if self.settled or (self._previous and at_s - self.still_since_s < self._steadiness.still_for_s):
            return None
        previous, self._previous = self._previous, self._read(frame)
        self._reads += 1
        agreed = previous is not None and _agree(previous, self._previous)
        self.settled = agreed or self._reads >= self._steadiness.most_reads
        if agreed or not self.settled:
            return self._previous if agreed else None
        doubts = self._previous.doubts if isinstance(self._previous, Refusal) else ()
        return Refusal(Reason.UNCLEAR, WAVERING, doubts=(*self._previous.dice, *doubts))


def _agree(a: Outcome, b: Outcome) -> bool:
    if isinstance(a, Reading) and isinstance(b, Reading):
        return unmoved(a.dice, b.dice)
    return isinstance(a, Refusal) and isinstance(b, Refusal) and a.reason is b.reason


class Attempt:
    """The answer to one press: the first outcome at rest, or a refusal at the deadline."""

    def __init__(self, read: Read, steadiness: Steadiness = STEADINESS) -> None:
        self._steady, self._deadline_s = Steady(read, steadiness), steadiness.deadline_s
        self._began_s: float | None = None

    def feed(self, frame: Frame, at_s: float) -> Outcome | None:
        if self._began_s is None:
            self._began_s = at_s
        late = at_s - self._began_s > self._deadline_s
        return self._steady.feed(frame, at_s) or (MOVING if late else None)


class Throws:
    """Gives each throw once, without a press. An empty tray, a hand or a bump gives nothing."""

    def __init__(self, read: Read, *, skip_first: bool = False, steadiness: Steadiness = STEADINESS) -> None:
        """With `skip_first`, whatever lies there at the start is no throw."""
        self._read, self._steadiness, self._skipping = read, steadiness, skip_first
        self._steady = Steady(read, steadiness)
        self._last: Reading | None = None
        self._misses = 0  # Glances in a row that did not find the last throw's values.
        self._glanced_s = float("-inf")
        self._complaint: Refusal | None = None
        self._complained: Reason | None = None
        self.in_view: Outcome | None = None  # What the scene shows, while it is at rest.

    def feed(self, frame: Frame, at_s: float) -> Outcome | None:
        outcome = self._steady.feed(frame, at_s)
        if not self._steady.settled:
            self._complaint = self.in_view = None
            if self._steady.still_since_s == at_s:
                self._glance(frame, at_s)
            return None
        if outcome is not None:
            self.in_view, skipped = outcome, self._skipping
            # Dice that lay there in the dark are still no throw when the light comes on.
            self._skipping &= isinstance(outcome, Refusal) and outcome.reason is Reason.UNCLEAR
            if isinstance(outcome, Reading):
                return outcome if self.note(outcome) and not skipped else None
            self._note_refusal(outcome, skipped)
        if self._complaint and at_s - self._steady.still_since_s >= self._steadiness.complain_after_s:
            complaint, self._complaint = self._complaint, None
            self._complained = complaint.reason
            return complaint
        return None

    def note(self, reading: Reading) -> bool:
        """Remember these dice, and say whether they are a new throw."""
        last, lost = self._last, self._misses >= 2
        if last and lie_among(reading.dice, last.dice):  # The same dice, or some of them.
            if len(reading.dice) == len(last.dice):
                self._misses = 0
            return False
        self._last, self._misses, self._complained, self._skipping = reading, 0, None, False
        return last is None or lost or values_of(reading.dice) != values_of(last.dice)

    def _note_refusal(self, refusal: Refusal, skipped: bool) -> None:
        if refusal.reason is Reason.NO_DICE:
            self._misses, self._complained = 2, None
            return
        spots, before = (*refusal.dice, *refusal.doubts), self._last.dice if self._last else ()
        # No spots at all is a light going out, which is no throw either.
        nothing_new = all(any(s.distance_to(die) < die.size / 2 for die in before) for s in spots)
        if not (skipped or nothing_new or refusal.reason is self._complained):
            self._complaint = refusal

    def _glance(self, frame: Frame, at_s: float) -> None:
        """While things move: what lay there at the start, or whether the last throw still does."""
        curious = self._skipping or (self._last and self._misses < 2)
        if not curious or at_s - self._glanced_s < self._steadiness.glance_every_s:
            return
        self._glanced_s, seen = at_s, self._read(frame)
        if self._skipping and isinstance(seen, Reading):
            self._skipping, self._last = False, seen
        elif isinstance(seen, Refusal) and seen.reason is Reason.NO_DICE:
            self._skipping = False
        if self._last:
            self._misses = 0 if values_of(seen.dice) == values_of(self._last.dice) else self._misses + 1
