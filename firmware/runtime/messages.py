"""What the camera thread and the loop send each other, beside the machine's own events and effects."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from firmware.config import Area
from firmware.core.day_rolls import Days
from firmware.core.events import CameraEffect, Event, Restore, TakeBack
from firmware.errors import BluesdayError
from firmware.storage.calibration import Calibration
from vision.media.pixels import Frame
from vision.results import Outcome


@dataclass(frozen=True)
class Calibrate:
    pass


@dataclass(frozen=True)
class ForgetCalibration:
    """Undo the calibration, but keep the tray area."""


@dataclass(frozen=True)
class SetTray:
    area: Area | None


@dataclass(frozen=True)
class PanelViewed:
    """Someone has the panel open, so keep the scene fresh for a while."""


@dataclass(frozen=True)
class Wake:
    """The button has gone down, so a press is likely to follow."""


Adjustment = Calibrate | ForgetCalibration | SetTray


@dataclass(frozen=True)
class Finished:
    """The run is over, and why, if that was a failure."""

    error: BluesdayError | None = None


@dataclass(frozen=True)
class Idle:
    """Asks the loop to set `reached` once nothing is being read."""

    reached: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class ForgetTaught:
    picture_id: str | None  # None is all of them.


@dataclass(frozen=True)
class MovePlan:
    id: int
    week: str  # "this" or "next".
    replacing: bool  # Whether a plan that the week has may be replaced.


@dataclass(frozen=True)
class AddPlan:
    """Make a roll that was made elsewhere a week's plan."""

    days: Days
    week: str
    replacing: bool
    origin: str


@dataclass(frozen=True)
class SetTitle:
    title: str


@dataclass(frozen=True)
class Reopen:
    """End the loop, so that the device is built again from its files."""

    first: Callable[[], object] = lambda: (
        None
    )  # Changes those files. If it raises InputError, the loop goes on.


PlanChange = TakeBack | Restore | MovePlan | AddPlan | SetTitle
Change = PlanChange | Adjustment | ForgetTaught | Reopen | Event


@dataclass(frozen=True)
class Request:
    """A change that may be refused. `done` ends with a message, or with the InputError."""

    change: Change
    done: "Future[str]" = field(default_factory=Future)


Job = CameraEffect | PanelViewed | Wake | Request
Message = Event | Finished | Idle | Request


class LiveView(NamedTuple):
    """What the camera last saw, for the panel."""

    frame: Frame
    tray_frame: Frame
    area: Area
    calibration: Calibration
    calibrated: bool  # Whether that calibration is for this camera.
    outcome: Outcome | None
