import importlib.util
import json
import os
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import cv2
import pytest
from flask import Flask
from hypothesis import settings

from firmware.cli import main
from firmware.runtime import camera_thread
from firmware.storage.files import Home
from tests.stand_ins import libcamera
from tests.stand_ins.i2c import OledChip
from tests.stand_ins.lcd import LcdChip
from tests.stand_ins.spi import StickChip
from vision.reader import Reader

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
cv2.setNumThreads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the settings or the history of whoever runs it."""
    monkeypatch.setenv("BLUESDAY_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(camera_thread, "INTERVALS", camera_thread.Intervals(retry_s=0.02, still_frame_s=0.03))
    (tmp_path / "home").mkdir()
    return Home.find()


@pytest.fixture(autouse=True)
def keep_apps(monkeypatch):
    """In Flask 2.2 a response's `json` needs its app, which a test may otherwise have let go of."""
    apps, client_of = [], Flask.test_client
    monkeypatch.setattr(Flask, "test_client", lambda app, **how: apps.append(app) or client_of(app, **how))


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture
def need():
    """Skips a test for want of something, except in CI, which must have everything."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("BLUESDAY_NO_SKIPS") else pytest.skip)(reason)

    return check


@pytest.fixture
def plug(need):
    """Connects a camera module to the real picamera2."""
    need(sys.platform == "linux" and importlib.util.find_spec("picamera2"), "needs Linux and picamera2")
    libcamera.plug(None)
    libcamera.install()
    return libcamera.plug


@pytest.fixture
def oled_chip(monkeypatch):
    """Puts an OLED on the I2C bus."""

    def connect(kind):
        chip = OledChip(kind)
        monkeypatch.setattr("smbus2.SMBus", lambda port: chip)
        return chip

    return connect


@pytest.fixture
def chips(monkeypatch):
    """An LCD and an OLED on one I2C bus, and a stick on SPI."""
    lcd, oled, stick = LcdChip(), OledChip("ssd1306"), StickChip()
    bus = SimpleNamespace(
        write_byte=lcd.write_byte,
        write_i2c_block_data=oled.write_i2c_block_data,
        i2c_rdwr=oled.i2c_rdwr,
        close=lcd.close,
    )
    monkeypatch.setattr("smbus2.SMBus", lambda port: bus)
    monkeypatch.setitem(sys.modules, "spidev", SimpleNamespace(SpiDev=lambda: stick))
    return SimpleNamespace(lcd=lcd, oled=oled, stick=stick)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def bluesday(capsys):
    def run(*arguments):
        return Ran(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run
