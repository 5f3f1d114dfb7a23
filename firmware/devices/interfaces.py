"""What the device asks of a camera, a display and an output."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from firmware.core.calibration import Area, Controls
from firmware.core.events import Origin
from firmware.core.plans import Plans
from firmware.core.results import Result
from firmware.core.screen import Screen
from firmware.errors import InputError

if TYPE_CHECKING:  # Typed values need no OpenCV.
    from vision.media.pixels import Frame


class TimedFrame(NamedTuple):
    frame: "Frame"
    at_s: float  # When its exposure began: on the monotonic clock, or in a video on the video's.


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

    def capture(self, after_s: float) -> TimedFrame:
        """A new frame, exposed after this monotonic time. Raises HardwareError if there is none."""
        raise NotImplementedError

    def sleep(self) -> None:
        """Stop streaming, but keep the camera."""

    def wake(self) -> None:
        """Stream again, and return once exposure, white balance and focus have settled."""

    def focus_on(self, area: Area) -> None:
        """Weigh this part of the picture when finding focus."""

    def tune(self) -> Controls | None:
        """Find focus, exposure and white balance for the scene, and hold them."""
        return None

    def fix(self, lock: Controls | None) -> None:
        """Fix the controls, or with None leave them to the camera."""

    def close(self) -> None:
        """Let go of the camera."""


class Display(Protocol):
    def show(self, screen: Screen, now_s: float) -> None:
        """Called many times a second, mostly with the same screen."""


class Output:
    """Tells something outside the device. It has a thread of its own, so it may block or raise."""

    trouble: str | None = None  # Something wrong that no call has raised.

    def show(self, screen: Screen) -> None:
        """Called with each new screen."""

    def publish(self, result: Result) -> None:
        """Called with each result, once it is stored."""

    def plan(self, plans: Plans) -> None:
        """Called at the start, and whenever they or the date change."""

    def catch_up(self) -> None:
        """Return once it has dealt with every call so far."""

    def close(self) -> None:
        """Called last, and given only a moment."""


@dataclass(frozen=True, kw_only=True)
class Hardware:
    """Functions that open the hardware, real or simulated."""

    open_camera: Callable[[], AbstractContextManager[Camera]]
    origin: Origin
    recording: str | None = None  # The fingerprint of a file that stands in for the camera.
    open_pins: Callable[[], Any] | None = None  # None means no button and no LEDs.
    connect_oled: Callable[[], Any] | None = None  # None means the real I2C bus.
    can_switch_off: bool = False
