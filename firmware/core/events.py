"""Events, which the machine is told of, and effects, which it asks the loop to carry out."""

from dataclasses import dataclass, field
from typing import Any

from firmware.core.plans import Plans
from firmware.core.questions import Question
from firmware.core.results import JsonObject, Result
from firmware.core.screen import Screen
from firmware.core.teaching import Lesson
from procedure.dice import Colour
from vision.results import Outcome, Sighting
from vision.stages.pair import KnownPair
from vision.stream.observations import Observation


@dataclass(frozen=True)
class Pressed:
    """Read the dice, whatever is on the screen. It comes from the panel or MQTT."""


@dataclass(frozen=True)
class Tapped:
    """The button was tapped: read the dice, or step to a question's next choice."""

    may_ask: bool = True  # False for the keyboard, since a script that types Enter expects only answers.


@dataclass(frozen=True)
class Held:
    """The button has been down for a second: go to the next game, or take a question's choice."""


@dataclass(frozen=True)
class LongHeld:
    """The button has stayed down: open the menu."""

    after_hold: bool = True  # Whether the same push was reported as `Held` first.


@dataclass(frozen=True)
class SwitchGame:
    game: str


@dataclass(frozen=True)
class Ask:
    question: Question


@dataclass(frozen=True)
class Chose:
    """A choice was taken on the panel."""

    question_number: int
    index: int


@dataclass(frozen=True)
class PhoneAsks:
    """A browser without the token asks to be let in. If the device is in use, `step` raises InputError."""

    ticket: str = field(repr=False)  # The secret by which that browser is known.
    number: int  # From 1 to 6. The browser and the device both show it.


@dataclass(frozen=True)
class LetIn:
    ticket: str = field(repr=False)


@dataclass(frozen=True)
class Told:
    """What the last refusal's doubts show, in order. 0 is no die."""

    values: tuple[int, ...]
    attempt: int | None = None  # The attempt that it is meant for, if the sender knows.
    by_question: bool = True  # The values so far. The next question asks for the rest.


@dataclass(frozen=True)
class Corrected:
    """One die of the last answer shows another value."""

    index: int
    value: int
    attempt: int | None = None


@dataclass(frozen=True)
class UseColours:
    """Play with the two dice that were last refused for their colours."""

    attempt: int | None = None


@dataclass(frozen=True)
class ColoursChanged:
    colours: tuple[Colour, Colour]
    pair: KnownPair | None = None


@dataclass(frozen=True)
class Say:
    """Show something that is no part of a game."""

    screen: Screen


@dataclass(frozen=True)
class Teach:
    on: bool


@dataclass(frozen=True)
class Remembered:
    """The answer to Remember."""

    complaint: str | None  # Why a lesson was not taken.


@dataclass(frozen=True)
class TakeBack:
    """Withdraw a plan. Like `Restore`, the machine passes it on to the loop as an effect."""

    id: int | None  # The roll's row in the history. None is the latest plan.


@dataclass(frozen=True)
class Restore:
    id: int


@dataclass(frozen=True)
class StartCalibration:
    """Like `ShowAddress`, the machine passes it on to the loop, which answers with `Say`."""


@dataclass(frozen=True)
class ShowAddress:
    pass


@dataclass(frozen=True)
class SwitchOff:
    """End the run, and have the system switch the Pi off."""


@dataclass(frozen=True)
class DiceRead:
    """The answer to ReadDice: the dice came to rest, or never did."""

    attempt: int
    outcome: Outcome
    frame: Any = field(default=None, compare=False)  # The pixels, which only the loop uses.


@dataclass(frozen=True)
class Observed:
    """Something that the camera saw while it was watching."""

    observation: Observation
    frame: Any = field(default=None, compare=False)


@dataclass(frozen=True)
class WatchingRestarted:
    """The camera was opened or adjusted, so whatever is in the tray now was not seen to be thrown."""


@dataclass(frozen=True)
class MoveMade:
    """A move in the game. If the game does not allow it, `step` raises InputError."""

    move: JsonObject


@dataclass(frozen=True)
class CameraFailed:
    message: str


@dataclass(frozen=True)
class CameraRecovered:
    pass


@dataclass(frozen=True)
class RollStored:
    """The last roll as it was stored: with its dates, or a warning that it was not stored."""

    roll: Result


@dataclass(frozen=True)
class PlansChanged:
    """A plan was made, moved or taken back, or the date has changed."""

    plans: Plans


@dataclass(frozen=True)
class Tick:
    pass


ButtonEvent = Pressed | Tapped | Held | LongHeld
CameraEvent = DiceRead | Observed | WatchingRestarted | CameraFailed | CameraRecovered | ColoursChanged
PersonEvent = SwitchGame | MoveMade | Ask | Chose | Told | Corrected | UseColours | Teach | TakeBack | Restore
UpkeepEvent = StartCalibration | ShowAddress | SwitchOff
PhoneEvent = PhoneAsks | LetIn
Event = (
    ButtonEvent
    | CameraEvent
    | PersonEvent
    | UpkeepEvent
    | PhoneEvent
    | RollStored
    | PlansChanged
    | Remembered
    | Say
    | Tick
)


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
class StoreAndPublish:
    """An attempt has ended. Store the result unless it is a repeat, and then publish it."""

    game: str
    result: Result
    in_place_of: Result | None = None  # The misread roll that it corrects.


@dataclass(frozen=True)
class SaveGame:
    game: str
    saved: JsonObject


@dataclass(frozen=True)
class Remember:
    """Keep a picture of each of these faces."""

    lessons: tuple[Lesson, ...]
    frame: Any = field(compare=False)
    overrule: bool = False  # Whether they replace the pictures that they contradict.


@dataclass(frozen=True)
class UsePair:
    """Learn these two dice as the owner's pair."""

    first: Sighting
    second: Sighting


CameraEffect = ReadDice | SetWatching | CheckCamera | UsePair
Effect = CameraEffect | StoreAndPublish | SaveGame | Remember | TakeBack | Restore | UpkeepEvent
