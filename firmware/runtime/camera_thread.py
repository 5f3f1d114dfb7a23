"""The camera thread. It owns the camera and the reader, takes jobs, and reports by posting messages."""

import errno
import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import NamedTuple

from firmware.core import events
from firmware.core.calibration import Area, Calibration
from firmware.core.game import Pair
from firmware.devices.interfaces import VideoEndedError
from firmware.errors import BluesdayError, HardwareError, InputError, cause, error_message
from firmware.runtime.tray_camera import TrayCamera
from vision.media.pixels import Frame
from vision.results import Outcome, Refusal
from vision.stream.watcher import MOVING, WAIT_TIMES
from vision.tray.learning import Learnt


@dataclass(frozen=True, kw_only=True)
class Intervals:
    # While the scene is still, a frame is taken this often. More often costs processor time; less often
    # could miss a die that was nudged.
    still_frame_s: float = 0.125
    # With no press, no viewer and no --auto for this long, the camera stops until it is wanted.
    sleep_after_s: float = 120
    viewer_gone_after_s: float = 3
    retry_s: float = 2


INTERVALS = Intervals()


@dataclass(frozen=True)
class Wake:
    """The button has gone down, so a press is likely to follow, or someone has the panel open."""

    for_a_viewer: bool = False


@dataclass(frozen=True)
class Finished:
    """The run is over, and why, if that was a failure."""

    error: BluesdayError | None = None


class LiveView(NamedTuple):
    """What the camera last saw, for the panel."""

    frame: Frame
    tray_frame: Frame
    area: Area
    calibrated: bool  # Whether the calibration is for this camera.
    outcome: Outcome | None
    known: Learnt = Learnt()  # What has been learnt for this camera.
    obstacle: Refusal | None = None  # Something in view could hide a die.


class CameraThread:
    def __init__(
        self,
        open_tray_camera: Callable[[Calibration], AbstractContextManager[TrayCamera]],
        post: Callable[[events.FromCamera | Finished], None],
        calibration: Calibration,
        use_colours: Callable[[Pair], None],
    ) -> None:
        self._open_tray_camera, self._post = open_tray_camera, post
        self._calibration, self._use_colours = calibration, use_colours
        self._jobs: SimpleQueue[events.ToCamera | Wake | None] = SimpleQueue()
        self._opened = ExitStack()
        self._tray: TrayCamera | None = None
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._stopping = threading.Event()
        self._press: events.ReadDice | None = None
        self._press_seen_s: float | None = None  # The time of the first frame after it.
        self._watching = False
        self._fault_shown = False  # The machine shows a fault, and must be told when frames arrive.
        self._viewed_s, self._wanted_s = -math.inf, time.monotonic()
        # Other threads may read these.
        self.heartbeat_s = time.monotonic()
        self.live_view: LiveView | None = None

    def open(self) -> TrayCamera:
        """Open the camera. Call it before `start` to hear of a failure at once."""
        if self._tray is None:
            self._tray = self._opened.enter_context(self._open_tray_camera(self._calibration))
            self._wanted_s = time.monotonic()
            self._post(events.WatchingRestarted())
        return self._tray

    def start(self) -> None:
        self._thread.start()

    def ask(self, job: events.ToCamera | Wake) -> None:
        """Safe from any thread."""
        self._jobs.put(job)

    def wake(self) -> None:
        """Start a sleeping camera ahead of a press. Safe from any thread."""
        self.ask(Wake())

    def close(self) -> None:
        self._stopping.set()
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(timeout=5)
        else:
            self._close_camera()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self.heartbeat_s = time.monotonic()
            try:
                self._run_once(self.open())
            except InputError as end:
                if self._press:
                    self._post(events.DiceRead(self._press.attempt, MOVING))
                self._post(Finished(None if isinstance(end, VideoEndedError) else end))
                break
            except Exception as error:
                if _out_of_files(error):  # No retry can help, but a restart will.
                    self._post(Finished(HardwareError(f"Cannot open the camera: {cause(error)}.")))
                    break
                self._fault_shown = True
                self._post(events.CameraFailed(error_message(error, "Reading")))
                self._close_camera()
                self._stopping.wait(INTERVALS.retry_s)
                self._take_jobs(None, 0)
        self._close_camera()

    def _close_camera(self) -> None:
        self._tray = self._press = self.live_view = None
        self._opened.close()

    def _run_once(self, tray: TrayCamera) -> None:
        self._take_jobs(tray, self._pause_s(tray))
        now_s = time.monotonic()
        viewed = now_s - self._viewed_s < INTERVALS.viewer_gone_after_s
        if self._press or self._watching or self._fault_shown or viewed or tray.camera.plays_on:
            self._wanted_s = now_s
        if now_s - self._wanted_s > INTERVALS.sleep_after_s:
            self.live_view = None
            if not tray.asleep:
                tray.sleep()
        elif not self._stopping.is_set():
            self._process_frame(tray, viewed=viewed)

    def _pause_s(self, tray: TrayCamera) -> float:
        if tray.asleep:
            return 1
        settling = self._watching and tray.watcher.still_for_s < WAIT_TIMES.still_for_s
        hurry = self._press or settling or self._fault_shown or tray.camera.plays_on or self.live_view is None
        return 0 if hurry else INTERVALS.still_frame_s

    def _take_jobs(self, tray: TrayCamera | None, within_s: float) -> None:
        """Wait for a job, and take any others that are waiting. One that only wants it awake can wait."""
        until_s = time.monotonic() + within_s
        with suppress(Empty):
            while job := self._jobs.get(timeout=max(0, until_s - time.monotonic())):
                self._take(tray, job)
                if not (isinstance(job, Wake) and self.live_view):
                    until_s = 0

    def _take(self, tray: TrayCamera | None, job: events.ToCamera | Wake) -> None:
        match job:
            case Wake(for_a_viewer):
                self._wanted_s = time.monotonic()
                self._viewed_s = self._wanted_s if for_a_viewer else self._viewed_s
            case events.CheckCamera():
                self._fault_shown, self._press = True, None
            case events.SetWatching(on):
                self._watching = on
                self._post(events.WatchingRestarted())
                if tray:
                    tray.watcher.read_again()
            case events.ReadDice() if tray:
                self._press, self._press_seen_s = job, None
            case events.SetUp(calibration, dice):
                self._calibration, self._wanted_s = calibration, time.monotonic()
                if dice:
                    self._use_colours(dice)
                if tray:
                    tray.adopt(calibration)
                    self._post(events.WatchingRestarted())
            case events.UseLearnt(learnt):
                self._calibration = replace(self._calibration, learnt=learnt)
                if tray:
                    tray.use(learnt)
            case events.Measure() if tray:
                self._wanted_s, measured = time.monotonic(), tray.calibrate()
                self._post(
                    events.Measured(None, measured.message) if isinstance(measured, Refusal) else measured
                )
                self._post(events.WatchingRestarted())

    def _process_frame(self, tray: TrayCamera, *, viewed: bool) -> None:
        fresh_s = time.monotonic() - INTERVALS.still_frame_s
        tray_frame, at_s = tray.capture(max(fresh_s, self._press.pressed_s) if self._press else fresh_s)
        assert tray.frame is not None
        if self._fault_shown:
            self._fault_shown = False
            self._post(events.CameraRecovered())
        if self._press:
            self._press_seen_s = at_s if self._press_seen_s is None else self._press_seen_s
            if answer := tray.answer(self._press.attempt, self._press_seen_s):
                self._post(answer)
                self._press = None
        elif tray.warm and (self._watching or viewed):
            seen = tray.observe(in_motion=self._watching)
            if seen and self._watching:
                self._post(seen)
        obstacle = survey.obstacle if (survey := tray.survey()) else None
        self.live_view = LiveView(
            tray.frame, tray_frame, tray.area, tray.calibrated, tray.in_view, tray.known, obstacle
        )


def _out_of_files(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) == errno.EMFILE or _out_of_files(error.__cause__)
    )
