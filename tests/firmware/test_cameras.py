import errno
import gc
import os
import subprocess
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from firmware.config import Settings
from firmware.core.calibration import Calibration, Controls
from firmware.devices.cameras import webcam
from firmware.devices.cameras.pi import PiCamera
from firmware.devices.cameras.webcam import Webcam
from firmware.devices.gpio import PushButton
from firmware.errors import HardwareError
from firmware.runtime import camera_thread
from firmware.runtime.camera_thread import Wake
from firmware.runtime.tray_camera import TrayCamera
from firmware.storage.calibration import load_calibration
from firmware.storage.locks import lock_camera
from tests.rig import running
from tests.samples import eventually, fixture, picture
from tests.stand_ins.libcamera import SENSORS, Rectangle, controls
from vision.results import Reading


@pytest.mark.parametrize("model", SENSORS)
def test_every_module_gives_its_whole_view_in_opencvs_colour_order(plug, model):
    sensor = plug(model)
    sensor.scene = np.full((300, 400, 3), (255, 0, 0), np.uint8)
    sensor.scene[4:-4, 4:-4] = (0, 0, 255)
    with closing(PiCamera()) as camera:
        frame = camera.capture(time.monotonic()).frame
    middle_y, middle_x = frame.shape[0] // 2, frame.shape[1] // 2
    edges = [frame[0, middle_x], frame[-1, middle_x], frame[middle_y, 0], frame[middle_y, -1]]
    assert np.array_equal([*edges, frame[middle_y, middle_x]], [(255, 0, 0)] * 4 + [(0, 0, 255)])


def test_a_frame_is_never_older_than_the_request(plug):
    sensor = plug("imx219")
    with closing(PiCamera()) as camera:
        for level in range(20):
            sensor.scene = np.full((48, 64, 3), level, np.uint8)
            assert camera.capture(time.monotonic()).frame[0, 0, 0] == level


def test_flicker_and_focus_are_set_up_from_the_start(plug):
    sensor = plug("imx708")
    with closing(PiCamera(mains_hz=60)):
        assert (sensor.applied["AeFlickerPeriod"], sensor.applied["AfMode"]) == (
            8333,
            controls.AfModeEnum.Continuous,
        )


def wide(name):
    return np.pad(picture(name), ((0, 0), (85, 85), (0, 0)), "edge")


def test_calibrate_locks_the_camera_and_the_lock_returns_next_time(plug, bluesday, home):
    sensor = plug("imx708")
    sensor.scene = wide("roll-3-5")
    assert bluesday("calibrate").status == 0
    assert load_calibration(home.calibration).die_share == pytest.approx(53 / 682, rel=0.1)
    sensor.applied.clear()
    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        assert rig.press()["blue"] == 3
    locked = {"ExposureTime": 12000, "ExposureTimeMode": 1, "AwbEnable": False, "ColourGains": (1.9, 1.6)}
    assert (
        locked | {"AfMode": controls.AfModeEnum.Manual, "LensPosition": 4}
    ).items() <= sensor.applied.items()


def test_a_calibration_for_another_camera_is_ignored(plug, bluesday, home):
    plug("imx708").scene = wide("roll-3-5")
    bluesday("calibrate")
    sensor = plug("imx219")
    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        assert rig.press("roll-2-4")["white"] == 4
    assert sensor.applied["ExposureTimeMode"] == 0


def test_a_failed_calibration_changes_nothing(plug, bluesday, home):
    assert bluesday("calibrate", "--camera", fixture("roll-3-5")).status == 0
    before, sensor = home.calibration.read_bytes(), plug("imx708")
    assert bluesday("calibrate").status == 1
    sensor.focus_ends = controls.AfStateEnum.Failed
    assert "could not find focus" in bluesday("calibrate").err
    assert home.calibration.read_bytes() == before


@pytest.mark.parametrize("command", ["calibrate", "record frames", "doctor --camera usb:0"])
def test_commands_say_when_the_service_holds_the_camera(bluesday, home, monkeypatch, command):
    monkeypatch.setenv("NOTIFY_SOCKET", "")
    with lock_camera(home.camera_lock):
        ran = bluesday(*command.split())
    assert ran.status == 3
    assert "sudo systemctl stop bluesday" in ran.out + ran.err


def test_the_camera_sleeps_when_nobody_wants_it_and_a_press_wakes_it_in_focus(plug, home, monkeypatch):
    monkeypatch.setattr(camera_thread, "INTERVALS", camera_thread.Intervals(sleep_after_s=0.2))
    sensor = plug("imx708")
    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        for roll in ("roll-3-5", "roll-2-2"):
            eventually(lambda: not sensor.thread.is_alive())
            sensor.scan = [controls.AfStateEnum.Scanning] * 30
            assert rig.press(wide(roll))["blue"] == int(roll[5])
            assert not sensor.scan


def test_the_camera_wakes_as_the_button_goes_down_and_the_dice_are_read_as_it_comes_up(
    plug, home, monkeypatch
):
    monkeypatch.setattr("firmware.app.PushButton", partial(PushButton, hold_s=600))
    monkeypatch.setattr(camera_thread, "INTERVALS", camera_thread.Intervals(sleep_after_s=0.2))
    sensor = plug("imx219")
    sensor.scene = picture("roll-3-5")
    with running(home, sensor, open_camera=lambda: closing(PiCamera())) as rig:
        eventually(lambda: not sensor.thread.is_alive())
        asleep = sensor.thread
        rig.button.drive_low()
        eventually(lambda: sensor.thread is not asleep)
        assert rig.reports == []
        assert rig.press("roll-2-2")["blue"] == 2


LOCK = Controls(exposure_us=8000, gain=2, red_gain=1.5, blue_gain=2.5)
LAMPLIGHT = (1.3, 2.7)


@pytest.mark.parametrize(
    ("model", "lock", "waits"),
    [
        ("imx219", LOCK, False),
        ("imx708", replace(LOCK, lens_position=4), False),
        ("imx708", LOCK, True),
        ("imx219", None, True),
    ],
)
def test_waking_waits_for_no_frame_when_calibration_has_locked_everything(plug, model, lock, waits):
    sensor = plug(model)
    with closing(PiCamera(timeout_s=0.1)) as camera:
        camera.fix(lock)
        camera.sleep()
        sensor.hung = True
        with pytest.raises(HardwareError, match="stopped sending") if waits else nullcontext():
            camera.wake()
        assert sensor.applied["ColourGains"] == ((1.5, 2.5) if lock else (0, 0))


@pytest.mark.parametrize("frames_since_estimate", [0, 9])
def test_an_uncalibrated_camera_that_wakes_in_another_light_waits_for_its_white_balance(
    plug, frames_since_estimate
):
    balance = plug("imx219").white_balance
    with closing(PiCamera()) as camera:
        eventually(lambda: balance.frames > balance.STARTUP_FRAMES)
        camera.sleep()
        balance.light, balance.frames_since_estimate = LAMPLIGHT, frames_since_estimate
        camera.wake()
        assert balance.gains == pytest.approx(LAMPLIGHT, rel=0.03)


def test_calibrating_again_in_another_light_locks_that_lights_white_balance(plug):
    balance = plug("imx219").white_balance
    with closing(PiCamera()) as camera:
        camera.tune()
        balance.light = LAMPLIGHT
        lock = camera.tune()
    assert (lock.red_gain, lock.blue_gain) == pytest.approx(LAMPLIGHT, rel=0.03)


@pytest.mark.parametrize("wanted_by", ["auto", "a viewer"])
def test_the_camera_stays_awake_while_it_is_wanted(plug, home, monkeypatch, wanted_by):
    monkeypatch.setattr(
        camera_thread, "INTERVALS", camera_thread.Intervals(sleep_after_s=0.3, viewer_gone_after_s=600)
    )
    sensor = plug("imx219")
    with running(home, sensor, open_camera=lambda: closing(PiCamera()), auto=wanted_by == "auto") as rig:
        if wanted_by == "a viewer":
            rig.device.camera.ask(Wake(for_a_viewer=True))
        began_s = rig.device.camera.heartbeat_s
        eventually(lambda: rig.device.camera.heartbeat_s > began_s + 1)
        assert sensor.thread.is_alive() and rig.device.camera.live_view


class QueueingWebcam:
    """As V4L2 does, it hands over queued frames at once and then makes the reader wait."""

    def __init__(self, black_frames=0):
        self.queued, self.coming, self.present = [], [0] * black_frames, True

    def grab(self):
        if not self.queued:
            time.sleep(0.01)
        self.level = (self.queued or self.coming or [200]).pop()
        return self.present

    def retrieve(self):
        return True, np.full((4, 4, 3), self.level, np.uint8)

    def isOpened(self):  # noqa: N802
        return self.present

    def get(self, _):
        return 100

    def set(self, *_):
        pass

    release = set


def test_a_webcam_is_waited_for_drops_queued_frames_and_reports_being_unplugged(monkeypatch):
    driver = QueueingWebcam(black_frames=30)
    monkeypatch.setattr("cv2.VideoCapture", lambda number, back_end: driver)
    camera = Webcam(0)
    assert not driver.coming
    driver.queued = [50] * 4
    assert camera.capture(time.monotonic()).frame.min() == 200
    driver.present = False
    with pytest.raises(HardwareError, match="stopped"):
        camera.capture(0)
    with pytest.raises(HardwareError, match="missing or busy"):
        Webcam(0)


def test_a_webcams_frame_that_comes_as_one_row_of_bytes_gets_its_shape(monkeypatch):
    driver = QueueingWebcam()
    driver.retrieve = lambda: (True, np.full((1, 100 * 120 * 3), 200, np.uint8))
    monkeypatch.setattr("cv2.VideoCapture", lambda number, back_end: driver)
    assert Webcam(0).capture(0).frame.shape == (100, 120, 3)


class BrighteningWebcam(QueueingWebcam):
    """Shows a roll at a brightness that depends on the time since its first frame. It is also the clock."""

    def __init__(self, brightness_at, first_frame_s=0):
        super().__init__()
        self.brightness_at, self.now_s, self.scene = brightness_at, -first_frame_s, picture("roll-3-5")

    def monotonic(self):
        return 100 + self.now_s

    def grab(self):
        self.now_s = max(0, self.now_s) + 1 / 30
        return True

    def retrieve(self):
        frame = cv2.convertScaleAbs(self.scene, alpha=self.brightness_at(self.now_s))
        frame[0, 0] = self.noise_at(self.now_s) % 8
        return True, frame

    def noise_at(self, now_s):
        return round(now_s * 30)

    def get(self, _):
        return 30


@pytest.mark.parametrize(
    ("brightness_at", "first_frame_s", "ready_s"),
    [
        pytest.param(lambda _: 1, 0, 0.2, id="bright at once"),
        pytest.param(lambda s: 0.12 if s < 1 else 1, 0, 1.2, id="dim for a second"),
        pytest.param(lambda s: 0.12 if s < 1 else 1, 1.5, 1.2, id="late, and then dim for a second"),
        pytest.param(lambda s: min(1, 0.1 + 0.4 * s), 0, 2.4, id="brightening slowly"),
        pytest.param(lambda _: 0.4, 0, 2.1, id="a dim room"),
        pytest.param(lambda _: 0, 0, 4, id="no light"),
    ],
)
def test_a_webcam_is_ready_once_its_picture_is_as_bright_as_it_will_get(
    monkeypatch, brightness_at, first_frame_s, ready_s
):
    driver = BrighteningWebcam(brightness_at, first_frame_s)
    monkeypatch.setattr("cv2.VideoCapture", lambda number, back_end: driver)
    monkeypatch.setattr("firmware.devices.cameras.webcam.time", driver)
    Webcam(0)
    assert (brightness_at(driver.now_s), driver.now_s) == (brightness_at(9), pytest.approx(ready_s, abs=0.1))


def test_a_webcam_that_wakes_dim_for_a_second_is_not_too_dark(monkeypatch, reader):
    driver = BrighteningWebcam(lambda s: 0.12 if s < 1 else 1)
    monkeypatch.setattr("cv2.VideoCapture", lambda number, back_end: driver)
    for module in ("devices.cameras.webcam", "runtime.tray_camera"):
        monkeypatch.setattr(f"firmware.{module}.time", driver)
    tray = TrayCamera(Webcam(0), reader, Calibration(), Settings())
    tray.sleep()
    driver.now_s = 0
    outcome, _ = tray.watch_until_still()
    assert isinstance(outcome, Reading)
    assert sorted(die.value for die in outcome.dice) == [3, 5]


def lit_webcam(monkeypatch):
    driver = BrighteningWebcam(lambda _: 1)
    monkeypatch.setattr("cv2.VideoCapture", lambda number, back_end: driver)
    monkeypatch.setattr("firmware.devices.cameras.webcam.time", driver)
    return driver, Webcam(0)


def test_a_frozen_webcam_is_a_fault_until_its_picture_changes_again(monkeypatch):
    driver, camera = lit_webcam(monkeypatch)
    driver.noise_at = lambda _: 0
    camera.capture(0)
    for attempt in (lambda: camera.capture(0), lambda: Webcam(0)):
        with pytest.raises(HardwareError, match="stuck on one picture"):
            attempt()
    del driver.noise_at
    assert Webcam(0).capture(0).frame.any()


def test_a_webcam_may_send_each_frame_several_times_or_a_blank_one_for_ever(monkeypatch):
    driver, camera = lit_webcam(monkeypatch)
    driver.noise_at = lambda now_s: int(now_s * 4)
    assert len({camera.capture(0).frame[0, 0, 0] for _ in range(6)}) == 6
    driver.noise_at = driver.brightness_at = lambda _: 0
    assert not any(camera.capture(0).frame.any() for _ in range(60))


@pytest.mark.parametrize(
    ("nodes", "virtual", "meanings"),
    [
        pytest.param([], [], {0: 0, 1: 1}, id="no udev"),
        pytest.param([0, 2], [], {0: 0, 1: 2, 2: 2}, id="two webcams"),
        pytest.param([2, 0], [], {0: 0, 1: 2, 2: 2}, id="two, whose names are the other way round"),
        pytest.param([8], [], {0: 8, 8: 8}, id="beside a Pi 5's camera module"),
        pytest.param([10, 8], [], {0: 10, 1: 8, 8: 8, 10: 10}, id="two beside it, one plugged in again"),
        pytest.param([1], [], {0: 1, 1: 1}, id="plugged in again"),
        pytest.param([1], [0], {0: 0, 1: 1}, id="beside a program that poses as one"),
    ],
)
def test_usb_n_is_the_nth_webcam_and_a_webcams_own_number_still_works(
    monkeypatch, tmp_path, nodes, virtual, meanings
):
    monkeypatch.setattr(webcam, "LINKS", links := tmp_path / "v4l/by-id")
    monkeypatch.setattr(webcam, "VIRTUAL", tmp_path / "virtual")
    for name, node in zip("AB", nodes, strict=False):
        links.mkdir(parents=True, exist_ok=True)
        for index in (0, 1):
            (links / f"usb-{name}-video-index{index}").symlink_to(f"../../video{node + index}")
    for node in virtual:
        (tmp_path / f"virtual/video{node}").mkdir(parents=True)
    assert {nth: webcam.video_number(nth) for nth in meanings} == meanings


def test_a_webcam_is_looked_for_afresh_as_it_wakes(monkeypatch):
    numbers, opened = iter([8, 9]), []
    monkeypatch.setattr("firmware.devices.cameras.webcam.video_number", lambda nth: next(numbers))
    monkeypatch.setattr("cv2.VideoCapture", lambda number, _: opened.append(number) or QueueingWebcam())
    (camera := Webcam(0)).wake()
    assert (opened, camera.model) == ([8, 9], "usb:0")


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("allocators.dmaallocator.DmaHeap", RuntimeError("Could not open any dmaHeap device")),
        ("allocators.dmaallocator.DmaHeap", PermissionError("/dev/dma_heap")),
        ("Picamera2.create_still_configuration", KeyError("format")),
    ],
)
def test_an_open_that_fails_after_it_has_the_camera_lets_go_of_it(plug, monkeypatch, step, error):
    sensor = plug("imx219")
    with monkeypatch.context() as broken:
        broken.setattr(f"picamera2.{step}", MagicMock(side_effect=error))
        with pytest.raises(HardwareError, match="did not start"):
            PiCamera()
    assert not sensor.busy
    with closing(PiCamera()) as camera:
        assert camera.capture(0).frame.any()


@pytest.mark.slow
def test_a_busy_camera_leaks_no_descriptor(plug):
    def open_files():
        with pytest.raises(HardwareError, match="busy"):
            PiCamera()
        gc.collect()
        return len(os.listdir("/proc/self/fd"))

    plug("imx219").busy = True
    assert len({open_files() for _ in range(4)}) == 1


def test_a_device_that_runs_out_of_descriptors_ends_so_that_it_is_restarted(bluesday, monkeypatch):
    monkeypatch.setattr("firmware.cli.run.typed_lines", list)
    monkeypatch.setattr(
        "firmware.cli.run.open_camera", MagicMock(side_effect=OSError(errno.EMFILE, "Too many"))
    )
    assert bluesday("run", "--auto", "--no-gpio", "--wait-for-camera").status == 3


def test_autofocus_is_given_the_tray(plug, home):
    sensor = plug("imx708")
    with running(home, sensor, open_camera=lambda: closing(PiCamera()), tray=(0.5, 0.25, 1, 0.75)):
        assert eventually(lambda: sensor.applied.get("AfWindows")) == [Rectangle(2304, 648, 2304, 1296)]
        assert sensor.applied["AfMetering"] == controls.AfMeteringEnum.Windows


@pytest.mark.slow
@pytest.mark.usefixtures("plug")
def test_the_camera_leaves_pyav_unloaded_until_something_uses_it():
    program = """
import sys
from contextlib import closing
from firmware.devices.cameras.pi import PiCamera
from tests.stand_ins import libcamera
libcamera.install()
libcamera.plug("imx219")
with closing(PiCamera()) as camera:
    camera.capture(0)
print([name for name in sys.modules if name.partition(".")[0] == "av"])
from picamera2.encoders import encoder
theirs = encoder.av.open if hasattr(encoder, "av") else None
import av
print(theirs in (None, av.open))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["[]", "True"]
