"""Reports, which the machine is told of, and effects, which it asks the loop to carry out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from firmware.core.calibration import Calibration
from firmware.core.game import Game, Pair
from firmware.core.lessons import Lesson
from firmware.core.plans import PlanChange, Plans, Roll
from firmware.core.results import Result
from firmware.core.sitting import Sitting
from procedure.days import Day
from vision.results import Outcome
from vision.stream.observations import Observation
from vision.tray import learning

if TYPE_CHECKING:  # Typed values need no OpenCV.
    from vision.stages.taught import TaughtFace


class Now(NamedTuple):
    s: float  # On the monotonic clock.
    time: datetime
    clock_is_set: bool = True


class Origin(StrEnum):
    CAMERA = "camera"
    RECORDING = "recording"
    SIMULATED = "simulated"
    TYPED = "typed"
    PHOTO = "photo"


FROM_ELSEWHERE = (Origin.TYPED, Origin.PHOTO)  # These rolls' dice never lay in the tray.


class Source(NamedTuple):
    """Where a roll came from, as the history records it."""

    origin: str
    name: str = ""
    model: str = ""
    recording: str | None = None  # The fingerprint of a video or photo that stands in for the camera.
    first_id: int = 0  # That of the first attempt since it was opened.


@dataclass(frozen=True)
class AddAttempt:
    id: int
    game: str
    result: Result
    time: datetime
    source: Source


@dataclass(frozen=True)
class AddCorrection:
    id: int
    result: Result
    time: datetime
    scored: Result | None = None  # The box that the roll has gone into, with its new points.


@dataclass(frozen=True)
class ChangePlans:
    """A change, with the date and the first day that it was made under, since it may be saved much later."""

    change: PlanChange
    today: date
    first_day: Day

    def applied_to(self, rolls: Mapping[int, Roll]) -> Plans:
        return Plans(today=self.today, first_day=self.first_day, rolls=rolls).after(self.change)


@dataclass(frozen=True)
class SaveTitle:
    title: str


@dataclass(frozen=True)
class SaveGame:
    game: Game


@dataclass(frozen=True)
class ChangeLessons:
    added: "tuple[TaughtFace, ...]" = ()
    removed: "tuple[TaughtFace, ...]" = ()


# These wait in the store's queue until they are on the disk.
Save = AddAttempt | AddCorrection | ChangePlans | SaveTitle | SaveGame | ChangeLessons


@dataclass(frozen=True)
class ReadDice:
    """Read the dice, from a frame exposed after the press."""

    attempt: int
    pressed_s: float


@dataclass(frozen=True)
class SetWatching:
    """Begin or stop reporting what the camera sees with no press."""

    on: bool


@dataclass(frozen=True)
class CheckCamera:
    """The camera seems dead. Say when it gives a frame."""


@dataclass(frozen=True)
class Measure:
    """Tune the camera, and measure the dice in the tray."""


@dataclass(frozen=True)
class SetUp:
    """Save this calibration, and then have the camera use it. If that fails, the whole step is refused."""

    calibration: Calibration
    dice: Pair | None = None  # A new pair for the settings.
    is_saved: bool = False  # Another program has saved it already.


@dataclass(frozen=True)
class UseLearnt:
    """Have the camera read with what is now known of the tray."""

    learnt: learning.Learnt


ToCamera = ReadDice | SetWatching | CheckCamera | Measure | SetUp | UseLearnt


@dataclass(frozen=True)
class SaveLearnt:
    """Save what is known of the tray, once the answer is on show. If that fails, it is only learnt again."""

    learnt: learning.Learnt


@dataclass(frozen=True)
class Publish:
    """Tell the outputs how an attempt ended, once that has been saved."""

    result: Result
    frame: Any = field(default=None, compare=False)  # A refused one is kept.


@dataclass(frozen=True)
class Learn:
    """Work out what these lessons add to the taught faces, and report `Learnt`."""

    lessons: tuple[Lesson, ...]
    frame: Any = field(compare=False)
    overrule: bool = False  # Whether they replace the pictures that they contradict.


@dataclass(frozen=True)
class TakePictures:
    """Give a sitting the face that it asked for, and report `PicturesTaken`."""

    sitting: Sitting
    outcome: Outcome
    frame: Any = field(compare=False)


@dataclass(frozen=True)
class LearnSitting:
    """Work out what a sitting's pictures change in the taught faces, and report `Learnt`."""

    sitting: Sitting


ToTaught = Learn | TakePictures | LearnSitting


@dataclass(frozen=True)
class FindAddress:
    """Answer with a `Say` of the panel's address."""


@dataclass(frozen=True)
class Exit:
    """End the loop: to switch the Pi off, or else so that the device is opened again."""

    switch_off: bool = False
    prepare: Callable[[], object] | None = None
    afresh: bool = False


Effect = Save | ToCamera | SaveLearnt | Publish | ToTaught | FindAddress | Exit


@dataclass(frozen=True)
class DiceRead:
    """The answer to ReadDice: the dice came to rest, or never did."""

    attempt: int
    outcome: Outcome
    frame: Any = field(default=None, compare=False)
    survey: learning.Survey | None = None


@dataclass(frozen=True)
class Observed:
    """Something that the camera saw while it was watching."""

    observation: Observation
    frame: Any = field(default=None, compare=False)
    survey: learning.Survey | None = None


@dataclass(frozen=True)
class WatchingRestarted:
    """The camera was opened or adjusted, so whatever is in the tray now was not seen to be thrown."""


@dataclass(frozen=True)
class Measured:
    """The answer to Measure."""

    calibration: Calibration | None  # None if it could not be made.
    message: str


@dataclass(frozen=True)
class CameraFailed:
    message: str


@dataclass(frozen=True)
class CameraRecovered:
    pass


@dataclass(frozen=True)
class Learnt:
    change: ChangeLessons
    complaint: str | None = None  # Why a lesson was not taken.


@dataclass(frozen=True)
class PicturesTaken:
    sitting: Sitting
    complaint: str | None = None  # Why none were, so that it asks for the same face again.


@dataclass(frozen=True)
class Loaded:
    """The history has been read again, since any program may have changed it."""

    rolls: Mapping[int, Roll]
    title: str


@dataclass(frozen=True)
class CalibrationLoaded:
    """Another program has changed the calibration's file."""

    calibration: Calibration


@dataclass(frozen=True)
class SavingChanged:
    warning: str | None  # Why something is not saved yet, or None once all is.


@dataclass(frozen=True)
class Failed:
    """A step that no phone waits for was refused."""

    message: str


@dataclass(frozen=True)
class Tick:
    pass


FromCamera = DiceRead | Observed | WatchingRestarted | Measured | CameraFailed | CameraRecovered
Report = FromCamera | Learnt | PicturesTaken | Loaded | CalibrationLoaded | SavingChanged | Failed | Tick
