"""What the checks share. Each takes a CheckContext, and returns a message or raises an error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from firmware.config import Settings
from firmware.core.calibration import Calibration
from firmware.storage.files import Home
from firmware.storage.locks import Running
from firmware.storage.owners_reader import OwnersReader


class Skip(Exception):  # noqa: N818 (it is no error)
    """A check that cannot be made here, and why."""


@dataclass(kw_only=True)
class CheckContext:
    home: Home
    adjust: Callable[[Settings], Settings]  # Lays the command's flags over the settings.
    ask: Callable[[str], str] | None  # Puts a question to the owner. None if nobody is there.
    board: str  # Its model, if it has a device tree.
    running: Running | None
    # Earlier checks fill these in for later ones.
    settings: Settings
    calibration: Calibration = field(default_factory=Calibration)
    reader: OwnersReader | None = None
    pins: Any = None

    @property
    def on_pi(self) -> bool:
        return "Raspberry Pi" in self.board
