"""What the device asks of a camera and of a display."""

from enum import StrEnum
from typing import NamedTuple, Protocol

from firmware.calibration import Lock
from firmware.core.screen import Screen
from firmware.errors import InputError
from vision.pixels import Frame


class Origin(StrEnum):
    CAMERA = "camera"
    RECORDING = "recording"
    SIMULATED = "simulated"


class Shot(NamedTuple):
    frame: Frame
    at_s: float


class VideoEndedError(InputError):
    """A recording has no more frames. That ends a run, and cuts anything else short."""


class Camera:
    """A source of frames. The defaults suit one that has no controls."""

    # A calibration holds only for the model that it was made with.
    model: str
    focuses_itself = False
    # A video goes on whether or not anyone is looking.
    plays_on = False
    # Until then, dice that come into focus could pass for a throw.
    warm_up_s = 0.0

    def capture(self) -> Shot:
        """A frame exposed after this call began. Raises HardwareError if there is none."""
        raise NotImplementedError

    def tune(self) -> Lock | None:
        """Find focus, exposure and white balance for the scene, and hold them."""
        return None

    def hold(self, lock: Lock | None) -> None:
        """Fix the controls, or with None leave them to the camera."""

    def close(self) -> None:
        """Let go of the camera."""


class Display(Protocol):
    def show(self, screen: Screen, now_s: float) -> None:
        """Called many times a second, mostly with the same screen."""
