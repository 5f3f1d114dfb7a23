"""What a camera that watches the tray can report. Importing this does not load OpenCV."""

from dataclasses import dataclass, replace
from typing import Self

from vision.results import Outcome, Reading, Sighting


@dataclass(frozen=True)
class InMotion:
    """A quick reading of one frame, in which something moved."""

    outcome: Outcome

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        return replace(self, outcome=self.outcome.moved(scale, left, top))


@dataclass(frozen=True)
class AtRest:
    """The scene has stopped. It is reported as that happens, and once more if it lasts."""

    outcome: Outcome
    lasting: bool = False
    uncovered: bool = False  # A hand lay over these dice when the floor was last seen.
    held: bool = False  # They lie on a hand.
    earlier: tuple[Reading, ...] = ()  # These very dice, as they were seen before the whole picture moved.
    touched: tuple[Sighting, ...] = ()  # Dice that seem to have stayed, and yet do not lie as they did.

    def moved(self, scale: float = 1, left: float = 0, top: float = 0) -> Self:
        earlier = tuple(reading.moved(scale, left, top) for reading in self.earlier)
        touched = tuple(die.moved(scale, left, top) for die in self.touched)
        return replace(self, outcome=self.outcome.moved(scale, left, top), earlier=earlier, touched=touched)


Observation = InMotion | AtRest
