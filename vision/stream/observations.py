"""What a camera that watches the tray can report. Importing this does not load OpenCV."""

from dataclasses import dataclass

from vision.results import Outcome


@dataclass(frozen=True)
class InMotion:
    """A quick reading of one frame, in which something moved."""

    outcome: Outcome


@dataclass(frozen=True)
class AtRest:
    """The scene has stopped. It is reported as that happens, and once more if it lasts."""

    outcome: Outcome
    lasting: bool = False
    uncovered: bool = False  # A hand lay over these dice when the floor was last seen.


Observation = InMotion | AtRest
