"""The camera thread. It owns the camera and the reader, and reports by posting events."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue

from firmware.calibration import save_calibration
from firmware.config import Area
from firmware.core.events import Broke, Capture, Event, Mended, Seen
from firmware.core.game import Game
from firmware.devices.parts import VideoEndedError
from firmware.errors import BluesdayError, InputError
from firmware.eye import Eye
from vision.pixels import Frame
from vision.results import Outcome, Reading, Refusal
from vision.steady import MOVING, Attempt, Throws

# An idle device still takes a frame now and then, to notice a camera that has gone.
IDLE_S = 1.0
PREVIEW_S = 0.1
RETRY_S = 2.0
VIEWER_GONE_AFTER_S = 3.0


@dataclass(frozen=True)
class Calibrate:
    pass


@dataclass(frozen=True)
class SetTray:
    area: Area | None


Job = Capture | Calibrate | SetTray


@dataclass(frozen=True, eq=False)
class Framed:
    """What was seen, with the frame that showed it."""

    seen: Seen
    frame: Frame


@dataclass(frozen=True)
class Finished:
    """The run is over, and why, if that was a bad file."""

    error: InputError | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Glimpse:
    """What the camera last saw, for the panel."""

    frame: Frame
    tray: Area
    tray_frame: Frame
    outcome: Outcome | None


class CameraThread:
    def __init__(
        self,
        open_eye: Callable[[], AbstractContextManager[Eye]],
        post: Callable[[Framed | Finished | Event], None],
        calibration_file: Path,
    ) -> None:
        self._open_eye, self._post, self._calibration_file = open_eye, post, calibration_file
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._opened = ExitStack()
        self._eye: Eye | None = None
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._stopping = threading.Event()
        self._attempt: tuple[int, Attempt] | None = None
        self._throws: Throws | None = None
        self._viewed_s = float("-inf")
        self.watching: Game | None = None  # The game whose throws need no press.
        self.doubted = False  # The machine shows a fault, and must be told when frames arrive.
        self.beat_s = time.monotonic()
        self.glimpse: Glimpse | None = None
        self.notice = ""  # How the last calibration went.
        self.notices = 0  # Tells the same notice, given again, from an old one.

    def open(self) -> Eye:
        """Open the camera. Call it before `start` to hear of a failure at once."""
        if self._eye is None:
            self._eye = self._opened.enter_context(self._open_eye())
        return self._eye

    def start(self) -> None:
        self._thread.start()

    def ask(self, job: Job) -> None:
        if isinstance(job, Calibrate):
            self.notice = "Calibrating..."
        self._jobs.put(job)

    def viewed(self) -> None:
        """Someone has the panel open, so keep the glimpse fresh for a while."""
        self._viewed_s = time.monotonic()

    def close(self) -> None:
        self._stopping.set()
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(timeout=5)
        else:
            self._drop()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self.beat_s = time.monotonic()
            try:
                self._turn(self.open(), hurry=self.doubted)
                if self.doubted:
                    self.doubted = False
                    self._post(Mended())
            except InputError as end:
                if self._attempt:
                    self._post(Seen(self._attempt[0], MOVING))
                self._post(Finished(None if isinstance(end, VideoEndedError) else end))
                break
            except Exception as error:
                self.doubted = True
                self._post(
                    Broke(str(error) if isinstance(error, BluesdayError) else f"Reading failed: {error!r}")
                )
                self._drop()
                self._stopping.wait(RETRY_S)
        self._drop()

    def _drop(self) -> None:
        self._eye = self._attempt = self._throws = self.glimpse = None
        self._opened.close()

    def _turn(self, eye: Eye, *, hurry: bool) -> None:
        viewed = time.monotonic() - self._viewed_s < VIEWER_GONE_AFTER_S
        busy = hurry or self._attempt or self.watching or eye.camera.plays_on or self.glimpse is None
        try:
            job = self._jobs.get(timeout=0 if busy else PREVIEW_S if viewed else IDLE_S)
        except Empty:
            job = None
        if self._stopping.is_set():
            return
        if isinstance(job, Capture):
            self._attempt = (job.attempt, Attempt(eye.read))
        elif job:
            self.notice, self._throws = self._adjust(eye, job), None
            self.notices += 1
        frame, at_s = eye.capture()
        if not ((self.watching or viewed) and eye.warm):
            self._throws = None
        elif self._throws is None:
            self._throws = Throws(lambda frame: self._playable(eye.read(frame)), skip_first=True)
        assert eye.frame is not None
        if self._attempt:
            if outcome := self._attempt[1].feed(frame, at_s):
                self._post(Framed(Seen(self._attempt[0], outcome), eye.frame))
                self._attempt = None
                if self._throws and isinstance(outcome := self._playable(outcome), Reading):
                    self._throws.note(outcome)
        elif self._throws and (outcome := self._throws.feed(frame, at_s)) and self.watching:
            self._post(Framed(Seen(None, outcome), eye.frame))
        in_view = self._throws.in_view if self._throws else None
        self.glimpse = Glimpse(frame=eye.frame, tray=eye.tray, tray_frame=frame, outcome=in_view)

    def _playable(self, outcome: Outcome) -> Outcome:
        """Dice that the game would refuse must not be remembered as a throw."""
        if (game := self.watching) and isinstance(outcome, Reading):
            played = game.throw(outcome)
            return played if isinstance(played, Refusal) else outcome
        return outcome

    def _adjust(self, eye: Eye, job: Calibrate | SetTray) -> str:
        try:
            if isinstance(job, SetTray):
                eye.adopt(replace(eye.calibration, tray=job.area))
            elif isinstance(outcome := eye.calibrate(), Refusal):
                return f"Not calibrated. {outcome.message}"
            save_calibration(self._calibration_file, eye.calibration)
        except BluesdayError as error:
            return str(error)
        return "Tray area saved." if isinstance(job, SetTray) else "Calibrated."
