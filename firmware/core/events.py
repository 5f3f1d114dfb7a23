"""Events, which the machine is told of, and effects, which it asks the loop to carry out."""

from dataclasses import dataclass, field
from typing import Any

from firmware.core.plans import Plans
from firmware.core.results import JsonObject, Result
from vision.results import Outcome
from vision.stream.observations import Observation


@dataclass(frozen=True)
class Pressed:
    pass


@dataclass(frozen=True)
class SwitchGame:
    """The button was held, or a game was asked for by name."""

    game: str | None = None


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
    """A move in the game, made on the panel. If the game does not allow it, `step` raises InputError."""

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


Event = (
    Pressed
    | SwitchGame
    | MoveMade
    | DiceRead
    | Observed
    | WatchingRestarted
    | CameraFailed
    | CameraRecovered
    | RollStored
    | PlansChanged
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


@dataclass(frozen=True)
class SaveGame:
    game: str
    saved: JsonObject


CameraEffect = ReadDice | SetWatching | CheckCamera
Effect = CameraEffect | StoreAndPublish | SaveGame
