"""A camera and the reader together, aimed at the tray."""

import math
import time
from dataclasses import dataclass, replace
from statistics import median

from firmware.config import Settings
from firmware.devices.parts import Camera, Shot
from firmware.storage.calibration import Calibration
from vision.leaning import flat_from
from vision.pair import learn, recognised
from vision.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome, Refusal
from vision.study import first_view
from vision.watch import Watch


@dataclass(frozen=True)
class Learnt:
    calibration: Calibration
    news: str = ""  # Which die plays which colour.


class Eye:
    def __init__(self, camera: Camera, reader: Reader, calibration: Calibration, settings: Settings) -> None:
        self.camera, self._reader, self._settings = camera, reader, settings
        self.die_px: float | None = None
        self._corner = (0, 0)
        self.frame: Frame | None = None  # The latest whole frame.
        self._began_s = math.inf
        self.warm = False  # Whether exposure and focus have had time to settle.
        self.asleep = False
        self.adopt(calibration)

    def adopt(self, calibration: Calibration) -> None:
        """Its tray area takes the place of the settings'. The rest counts only if it is for this camera."""
        self.calibration, self.tray = calibration, calibration.tray or self._settings.tray
        self.calibrated = calibration.camera == self.camera.model
        self._known = calibration if self.calibrated else Calibration()
        self.watch = self._new_watch()
        self.camera.focus_on(self.tray)
        self.camera.fix(self._known.lock)

    def capture(self, after_s: float | None = None) -> Shot:
        """The tray's part of a frame exposed after this time, or after now. `watch` is shown it too."""
        if self.asleep:
            self.camera.wake()
            self.asleep, self.watch = False, self._new_watch()
        frame, at_s = self.camera.capture(time.monotonic() if after_s is None else after_s)
        self._began_s = min(self._began_s, at_s)
        self.warm = at_s - self._began_s >= self.camera.warm_up_s
        height, width = frame.shape[:2]
        left, top, right, bottom = (
            round(share * side) for share, side in zip(self.tray, (width, height) * 2, strict=True)
        )
        self.frame, self._corner = frame, (left, top)
        self.die_px = self._known.die_share and self._known.die_share * width
        shot = Shot(frame[top : max(bottom, top + 1), left : max(right, left + 1)], at_s)
        self.watch.feed(*shot)
        return shot

    def sleep(self) -> None:
        self.camera.sleep()
        self.asleep = True

    def placed(self, outcome: Outcome) -> Outcome:
        """What `watch` saw in the tray's part, placed in the whole frame."""
        return outcome.moved(1, *self._corner)

    def _new_watch(self) -> Watch:
        return Watch(self._read, self._glimpse)

    def _read(self, tray_frame: Frame, still_s: float) -> Outcome:
        assert self.frame is not None
        left, top = self._corner
        flat = self._known.flat and self._known.flat.moved(self.frame.shape[1], -left, -top)
        return self._named(self._reader.read(tray_frame, self.die_px, flat=flat, still_s=still_s))

    def _glimpse(self, tray_frame: Frame, still_s: float) -> Outcome:
        return self._named(first_view(self._reader.networks, tray_frame, self.die_px).outcome(None, still_s))

    def _named(self, outcome: Outcome) -> Outcome:
        pair = self._known.pair
        return recognised(outcome, pair if pair and set(pair.colours) == set(self._settings.dice) else None)

    def watch_until_still(self) -> tuple[Outcome, Frame]:
        """The outcome at rest, and the tray's part of the frame that settled it."""
        self.watch = self._new_watch()
        frame, began_s = self.capture()
        while not (outcome := self.watch.answer(began_s)):
            frame, _ = self.capture()
        return self.placed(outcome), frame

    def calibrate(self) -> Learnt | Refusal:
        """Tune the camera and study the dice in the tray. It changes nothing until it is adopted."""
        self.capture()  # It may be asleep.
        try:
            self._known = Calibration()
            lock = self.camera.tune()
            outcome, _ = self.watch_until_still()
        finally:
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
            tray=self.calibration.tray,
        )
        if len(outcome.dice) != 2:
            return Learnt(calibration, "To teach me your pair too, calibrate with just those two dice.")
        learnt = learn(outcome.dice[0], outcome.dice[1], self._settings.dice)
        if isinstance(learnt, Refusal):
            return learnt
        pair, first = learnt
        side = "left" if first is outcome.dice[0] else "right"
        return Learnt(
            replace(calibration, pair=pair),
            f"I take the {first.value} on the {side} as the {pair.colours[0]} die.",
        )
