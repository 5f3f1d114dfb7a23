"""The whole device on a bench: mock pins under real gpiozero, and any camera."""

import threading
import time
from contextlib import contextmanager, nullcontext

from gpiozero.pins.mock import MockFactory

from firmware.app import open_device
from firmware.config import Settings
from firmware.core.events import Origin
from firmware.devices.interfaces import Camera, Hardware, Output, TimedFrame
from firmware.errors import HardwareError
from firmware.storage import history
from procedure.days import Day
from tests.samples import eventually, picture


class SceneCamera(Camera):
    """Shows `scene`, on a clock that runs faster than the real one."""

    model = "scene"

    def __init__(self, pause_s=0.002):
        self.scene, self.broken = picture("empty"), False
        self.frames, self._pause_s = 0, pause_s

    def capture(self, after_s):
        time.sleep(self._pause_s)
        if self.broken:
            raise HardwareError("The camera is unplugged.")
        self.frames += 1
        return TimedFrame(self.scene() if callable(self.scene) else self.scene, self.frames / 7)


class Published(Output):
    def __init__(self):
        self.fields = []

    def publish(self, result):
        self.fields.append(result.to_json())


class Rig:
    def __init__(self, device, pins, camera, reports):
        self.device, self.pins, self.camera, self.reports = device, pins, camera, reports
        self.button = pins.pin(device.settings.button_pin)

    @property
    def screen(self):
        return self.device.loop.snapshot.screen

    @property
    def stored(self):
        return [row.result for row in history.rows(self.device.home.history)]

    def lit(self):
        return [day.short for day in Day if self.pins.pin(self.device.settings.led_pins[day]).state]

    def tap(self):
        self.button.drive_low()
        self.button.drive_high()

    def press(self, scene=None):
        """Lay out a fixture or a frame, press the button, and give the answer's fields."""
        if scene is not None:
            self.camera.scene = picture(scene) if isinstance(scene, str) else scene
        self.tap()
        assert self.device.loop.wait_until_shown()
        return self.reports[-1]

    def shows(self, look):
        return eventually(lambda: self.screen.kind == look)


@contextmanager
def running(
    home, camera=None, *, open_camera=None, wait_for_camera=False, displays=(), outputs=(), **settings
):
    camera, pins, reports = camera or SceneCamera(), MockFactory(), Published()
    hardware = Hardware(
        open_camera=open_camera or (lambda: nullcontext(camera)), origin=Origin.CAMERA, open_pins=lambda: pins
    )
    with open_device(
        Settings(**settings),
        home,
        hardware,
        outputs=[*outputs, reports],
        displays=displays,
        wait_for_camera=wait_for_camera,
    ) as device:
        thread = threading.Thread(target=device.loop.run)
        thread.start()
        try:
            device.loop.wait_until_shown()
            yield Rig(device, pins, camera, reports.fields)
        finally:
            device.loop.stop()
            thread.join()
