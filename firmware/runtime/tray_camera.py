"""Takes frames of the tray from a camera, and reads them with the calibration."""

import math
import time
from dataclasses import replace
from functools import partial
from statistics import median

from firmware.config import Settings
from firmware.core.calibration import Calibration
from firmware.core.events import Measured
from firmware.devices.interfaces import Camera, TimedFrame
from firmware.storage.owners_reader import OwnersReader
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome, Refusal
from vision.stages.leaning import flat_from
from vision.stages.pair import learn
from vision.stream.watcher import Watcher


class TrayCamera:
    def __init__(
        self, camera: Camera, reader: OwnersReader, calibration: Calibration, settings: Settings
    ) -> None:
        self.camera, self._reader, self._settings = camera, reader, settings
        self.die_px: float | None = None
        self._corner = (0, 0)
        self.frame: Frame | None = None  # The latest whole frame.
        self._began_s = math.inf
        self.warm = False  # Whether exposure and focus have had time to settle.
        self.asleep = self._learning = False
        self.adopt(calibration)

    def adopt(self, calibration: Calibration) -> None:
        """Use this calibration. Its tray area always counts, and the rest only if it is for this camera."""
        self.calibration, self.area = calibration, calibration.tray or self._settings.tray
        self.calibrated = calibration.camera == self.camera.model
        self._known = calibration if self.calibrated else Calibration()
        self.watcher = Watcher(self._read)
        self.camera.focus_on(self.area)
        self.camera.fix(self._known.lock)

    def capture(self, after_s: float | None = None) -> TimedFrame:
        """The tray's part of a frame exposed after this time, or after now. The watcher is fed it too."""
        if self.asleep:
            self.camera.wake()
            self.asleep, self.watcher = False, Watcher(self._read)
        frame, at_s = self.camera.capture(time.monotonic() if after_s is None else after_s)
        self._began_s = min(self._began_s, at_s)
        self.warm = at_s - self._began_s >= self.camera.warm_up_s
        height, width = frame.shape[:2]
        left, top, right, bottom = (
            round(share * side) for share, side in zip(self.area, (width, height) * 2, strict=True)
        )
        self.frame, self._corner = frame, (left, top)
        self.die_px = self._known.die_share and self._known.die_share * width
        shot = TimedFrame(frame[top : max(bottom, top + 1), left : max(right, left + 1)], at_s)
        self.watcher.feed(*shot)
        return shot

    def sleep(self) -> None:
        self.camera.sleep()
        self.asleep = True

    def in_frame_pixels(self, outcome: Outcome) -> Outcome:
        """An outcome from the tray's part, in the pixels of the whole frame."""
        return outcome.moved(1, *self._corner)

    def _read(self, tray_frame: Frame, still_s: float) -> Outcome:
        assert self.frame is not None
        left, top = self._corner
        flat = self._known.flat and self._known.flat.moved(self.frame.shape[1], -left, -top)
        # An old pair would rename the dice that are to be learnt.
        read = partial(Reader.read, self._reader) if self._learning else self._reader.read
        return read(tray_frame, self.die_px, flat=flat, still_s=still_s)

    def watch_until_still(self) -> tuple[Outcome, Frame]:
        """The outcome at rest, and the tray's part of the frame that settled it."""
        self.watcher = Watcher(self._read)
        frame, began_s = self.capture()
        while not (outcome := self.watcher.answer(began_s)):
            frame, _ = self.capture()
        return self.in_frame_pixels(outcome), frame

    def calibrate(self) -> Measured | Refusal:
        """Tune the camera and measure the dice in the tray. It changes nothing until it is adopted."""
        self.capture()  # It may be asleep.
        try:
            self._known = Calibration()
            lock = self.camera.tune()
            self._learning = True
            outcome, _ = self.watch_until_still()
        finally:
            self._learning = False
            self.adopt(self.calibration)
        if isinstance(outcome, Refusal):
            return outcome
        assert self.frame is not None
        height, width = self.frame.shape[:2]
        calibration = Calibration(
            camera=self.camera.model,
            die_share=round(median(die.size for die in outcome.dice) / width, 4),
            lock=lock,
            flat=flat_from(outcome.dice, math.hypot(width, height)).moved(1 / width),
        )
        if len(outcome.dice) != 2:
            how = "To teach me your pair too, calibrate with just those two dice."
            return Measured(calibration, "Your pair stays as it was." if self.calibration.pair else how)
        learnt = learn(outcome.dice[0], outcome.dice[1], self._reader.colours)
        if isinstance(learnt, Refusal):
            return learnt
        pair, first = learnt
        side = "left" if first is outcome.dice[0] else "right"
        return Measured(
            replace(calibration, pair=pair),
            f"I take the {first.value} on the {side} as the {pair.colours[0]} die.",
        )
