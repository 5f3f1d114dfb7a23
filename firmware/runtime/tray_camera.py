"""Takes frames of the tray from a camera, and reads them with the calibration and what has been learnt."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from firmware.config import Settings
from firmware.core.calibration import Calibration
from firmware.core.events import DiceRead, Measured, Observed
from firmware.devices.cameras import open_camera
from firmware.devices.interfaces import Camera, TimedFrame
from firmware.storage.calibration import usable_calibration
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome, Reading, Refusal
from vision.stages.pair import learn
from vision.stream.observations import AtRest
from vision.stream.watcher import Watcher
from vision.tray.learning import Learnt, Survey, from_calibration
from vision.tray.reading import TrayReader


class TrayCamera:
    """Whatever it reports is in the pixels of the whole frame."""

    def __init__(
        self, camera: Camera, reader: OwnersReader, calibration: Calibration, settings: Settings
    ) -> None:
        self.camera, self._reader, self._settings = camera, reader, settings
        self._corner = (0, 0)
        self.frame: Frame | None = None  # The latest whole frame.
        self._surveyed: tuple[Reading, Survey] | None = None
        self._began_s = math.inf
        self.warm = False  # Whether exposure and focus have had time to settle.
        self.asleep = False
        self.adopt(calibration)

    def adopt(self, calibration: Calibration) -> None:
        """Use this calibration. Its tray area always counts, and the rest only if it is for this camera."""
        self.calibration, self.area = calibration, calibration.tray or self._settings.tray
        self.calibrated = calibration.camera == self.camera.model
        self.use(calibration.learnt)
        self.watcher = Watcher(self._read)
        self.camera.focus_on(self.area)
        self.camera.fix(calibration.lock if self.calibrated else None)

    def use(self, learnt: Learnt) -> None:
        """Read with this from now on. The watching goes on undisturbed."""
        self.calibration = replace(self.calibration, learnt=learnt)
        self.known = self.calibration.known_for(self.camera.model)
        self._tray_reader = TrayReader(self._reader.read, self.known, self.area)

    def capture(self, after_s: float | None = None) -> TimedFrame:
        """The tray's part of a frame exposed after this time, or after now. The watcher is fed it too."""
        if self.asleep:
            self.camera.wake()
            self.asleep, self.watcher = False, Watcher(self._read, self.watcher.last_scene)
        self.frame, at_s = self.camera.capture(time.monotonic() if after_s is None else after_s)
        self._began_s = min(self._began_s, at_s)
        self.warm = at_s - self._began_s >= self.camera.warm_up_s
        part, left, top = self._tray_reader.part_of(self.frame)
        self._corner = left, top
        self.watcher.feed(part, at_s)
        return TimedFrame(part, at_s)

    def sleep(self) -> None:
        self.camera.sleep()
        self.asleep = True

    @property
    def die_px(self) -> float | None:
        return None if self.frame is None else self._tray_reader.die_px(self.frame)

    @property
    def in_view(self) -> Outcome | None:
        """What lies at rest in the tray, if that has been read."""
        return self.watcher.rest.outcome.moved(1, *self._corner) if self.watcher.rest else None

    def answer(self, attempt: int, pressed_s: float) -> DiceRead | None:
        """The answer to a press, or None to wait for another frame."""
        if (outcome := self.watcher.answer(pressed_s)) is None:
            return None
        return DiceRead(attempt, outcome.moved(1, *self._corner), self.frame, self.survey())

    def observe(self, *, in_motion: bool) -> Observed | None:
        """What is new in the latest frame, if anything."""
        if (seen := self.watcher.observe(in_motion=in_motion)) is None:
            return None
        return Observed(seen.moved(1, *self._corner), self.frame, self.survey())

    def survey(self) -> Survey | None:
        """What the frame says of the tray, while dice that have been read lie at rest in it."""
        match self.watcher.rest:
            case AtRest(Reading() as reading) as rest if self.frame is not None:
                if not self._surveyed or self._surveyed[0] is not reading:
                    survey = self._tray_reader.survey(self.frame, reading.moved(1, *self._corner))
                    earlier = rest.moved(1, *self._corner).earlier
                    self._surveyed = reading, replace(survey, camera=self.camera.model, earlier=earlier)
                return self._surveyed[1]
        return None

    def _read(self, _: Frame, still_s: float) -> Outcome:
        """For the watcher, which sees only the tray's part."""
        assert self.frame is not None
        left, top = self._corner
        return self._tray_reader.read(self.frame, still_s).moved(1, -left, -top)

    def watch_until_still(self) -> tuple[Outcome, Frame]:
        """The outcome at rest, and the tray's part of the frame that settled it."""
        self.watcher = Watcher(self._read)
        frame, began_s = self.capture()
        while not (outcome := self.watcher.answer(began_s)):
            frame, _ = self.capture()
        return outcome.moved(1, *self._corner), frame

    def calibrate(self) -> Measured | Refusal:
        """Tune the camera and measure the dice in the tray. It changes nothing until it is adopted."""
        self.capture()  # It may be asleep.
        try:
            lock = self.camera.tune()
            # It begins from nothing. An old pair would rename the dice that are to be learnt.
            self._tray_reader = TrayReader(partial(Reader.read, self._reader), Learnt(), self.area)
            outcome, _ = self.watch_until_still()
            survey = self.survey()
        finally:
            self.adopt(self.calibration)
        if isinstance(outcome, Refusal):
            return outcome
        assert survey is not None
        seen = from_calibration(survey)
        calibration = Calibration(
            camera=seen.camera, die_share=seen.die_share, lock=lock, flat=seen.flat, learnt=seen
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


@contextmanager
def open_tray(settings: Settings, home: Home) -> Iterator[TrayCamera]:
    """The owner's camera, reader and calibration, for a command that runs without the device."""
    with open_camera(settings, home.camera_lock) as camera:
        reader = OwnersReader(home, settings.dice)
        yield TrayCamera(camera, reader, usable_calibration(home.calibration), settings)
