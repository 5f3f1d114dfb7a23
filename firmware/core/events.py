"""What can happen to the machine, and what it can ask for."""

from dataclasses import dataclass

from firmware.core.game import Fields
from vision.results import Outcome


@dataclass(frozen=True)
class Pressed:
    pass


@dataclass(frozen=True)
class Switched:
    """The button was held, or a game was asked for by name."""

    game: str | None = None


@dataclass(frozen=True)
class Seen:
    """The dice came to rest, or never did. A throw that nobody asked about has no attempt."""

    attempt: int | None
    outcome: Outcome


@dataclass(frozen=True)
class Broke:
    message: str


@dataclass(frozen=True)
class Mended:
    pass


@dataclass(frozen=True)
class NotStored:
    """The roll that was just answered could not be stored."""

    message: str


@dataclass(frozen=True)
class Tick:
    pass


Event = Pressed | Switched | Seen | Broke | Mended | NotStored | Tick


@dataclass(frozen=True)
class Capture:
    """Read the dice, from frames exposed from now on."""

    attempt: int


@dataclass(frozen=True)
class Store:
    game: str
    fields: Fields


@dataclass(frozen=True)
class Report:
    """The line of `--json` for a press or a throw."""

    fields: Fields


Effect = Capture | Store | Report
