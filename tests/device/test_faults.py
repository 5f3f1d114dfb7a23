import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from datetime import datetime
from unittest.mock import MagicMock

import pytest

from firmware.core.commands import Restart
from firmware.core.screen import ScreenKind
from firmware.devices.cameras.pi import PiCamera
from firmware.runtime import loop
from firmware.runtime.loop import notify
from tests.benchmarks.soak import soak
from tests.rig import running
from tests.samples import DAYS, ROOT, eventually, picture


def service(home):
    return running(home, open_camera=lambda: closing(PiCamera(timeout_s=1)), wait_for_camera=True)


def recovers(rig, sensor):
    rig.camera = sensor
    eventually(lambda: rig.screen.kind is not ScreenKind.FAULT)
    assert rig.screen.kind in (ScreenKind.READY, ScreenKind.EARLIER)
    assert (rig.press("roll-2-2")["days"], rig.lit()) == (DAYS[2, 2], DAYS[2, 2])


def test_a_camera_that_is_missing_at_boot_is_waited_for(plug, home):
    with service(home) as rig:
        rig.shows(ScreenKind.FAULT)
        assert "No camera" in rig.press()["message"]
        assert rig.lit() in (["Sun"], ["Sat"])
        recovers(rig, plug("imx219"))


def test_a_busy_camera_is_waited_for(plug, home):
    sensor = plug("imx219")
    sensor.busy = True
    with service(home) as rig:
        rig.shows(ScreenKind.FAULT)
        assert "busy" in rig.screen.lines[0]
        sensor.busy = False
        recovers(rig, sensor)


def test_a_camera_that_hangs_gives_a_fault_and_never_the_old_picture(plug, home):
    sensor = plug("imx219")
    with service(home) as rig:
        rig.camera = sensor
        rig.press("roll-3-5")
        sensor.hung = True
        assert "stopped sending" in rig.press("roll-1-1")["message"]
        assert (rig.screen.kind, rig.stored) == (ScreenKind.FAULT, ["Tue Thu Fri"])
        sensor.hung = False
        recovers(rig, sensor)


def test_the_leds_go_on_while_the_display_is_unplugged(home, oled_chip):
    chip = oled_chip("ssd1306")
    with running(home, oled="ssd1306") as rig:
        chip.present = False
        rig.press("roll-3-5")
        assert rig.lit() == DAYS[3, 5]
        assert "OLED" in rig.device.loop.snapshot.troubles[0]
        chip.plug()
        eventually(lambda: chip.picture().any() and not rig.device.loop.snapshot.troubles)


def test_the_oled_works_without_leds(home, oled_chip):
    chip = oled_chip("sh1106")
    with running(home, oled="sh1106", leds=False) as rig:
        ready = chip.picture()
        rig.press("roll-3-5")
        assert (chip.picture() != ready).any() and rig.lit() == []


def test_a_bouncing_or_mashed_button_makes_one_roll(home):
    with running(home) as rig:
        rig.camera.scene = picture("roll-3-5")
        for _ in range(200):
            rig.tap()
        rig.press()
        assert (rig.stored, rig.lit()) == (["Tue Thu Fri"], DAYS[3, 5])


def test_a_display_or_a_reader_that_raises_does_not_end_the_device(home, monkeypatch):
    with running(home, displays=[MagicMock(**{"show.side_effect": RuntimeError("oops")})]) as rig:
        with monkeypatch.context() as patch:
            patch.setattr("vision.reader.Reader.read", MagicMock(side_effect=RuntimeError("bad read")))
            assert "bad read" in rig.press("roll-3-5")["message"]
        recovers(rig, rig.camera)


def test_a_jump_of_the_clock_changes_neither_the_order_nor_what_shows(home, monkeypatch):
    times = [datetime(2030, 1, 1), datetime(1971, 1, 1), datetime(2040, 1, 1)]
    with running(home) as rig:
        for roll, now in zip(((1, 1), (2, 2), (3, 5)), times, strict=True):
            monkeypatch.setattr("firmware.storage.clock.now", now.astimezone)
            rig.press("roll-{}-{}".format(*roll))
            assert rig.lit() == DAYS[roll]
        assert rig.stored == ["Sun Mon Tue", "Sun Tue Thu", "Tue Thu Fri"]


@pytest.fixture
def systemd(monkeypatch, need):
    need(sys.platform == "linux", "needs Linux")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0bluesday-test-{os.getpid()}")
        listener.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@bluesday-test-{os.getpid()}")
        yield listener


def test_the_watchdog_goes_hungry_when_the_camera_thread_is_stuck(home, systemd, monkeypatch):
    monkeypatch.setattr(loop, "CHORES_EVERY_S", 0.2)
    monkeypatch.setattr(loop, "CAMERA_STUCK_AFTER_S", 1.5)
    freed = threading.Event()
    with running(home) as rig:
        assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
        rig.camera.scene = lambda: freed.wait() and picture("empty")
        systemd.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(50):
                systemd.recv(64)
        freed.set()


def test_systemd_is_not_told_of_a_stop_when_the_device_only_starts_afresh(home, systemd):
    with running(home) as rig:
        rig.device.loop.post(Restart())
        assert not rig.device.loop.wait_until_shown()
    notify("END")
    assert set(iter(lambda: systemd.recv(64), b"END")) == {b"READY=1", b"WATCHDOG=1"}


ENDLESS_READ = """
import itertools, sys, numpy
from firmware.cli import main
from tests.stand_ins import libcamera
libcamera.install()
sensor, rng = libcamera.plug("imx219"), numpy.random.default_rng(0)
type(sensor).scene = property(lambda _: rng.integers(0, 255, (48, 64, 3), numpy.uint8))
status = main(["run", "--no-gpio", "--wait-for-camera"])
print("camera held:", sensor.busy)
sys.exit(status)
"""


@pytest.mark.slow
def test_sigterm_in_mid_read_closes_the_camera_and_exits_0(plug, systemd):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", ENDLESS_READ], cwd=ROOT, text=True, **pipes) as device:
        assert systemd.recv(64) == b"READY=1"
        print(file=device.stdin, flush=True)
        assert "Reading...\n" in device.stdout
        device.send_signal(signal.SIGTERM)
        assert (device.stdout.read(), device.wait(30)) == ("camera held: False\n", 0)


@pytest.mark.slow
def test_a_short_soak_leaks_no_thread_and_no_file(plug, home):
    early, late = soak(home, presses=60, fault_every=6)
    assert (late.threads, late.files) == (early.threads, early.files)
