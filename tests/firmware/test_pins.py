import importlib
import sys
import threading
from contextlib import closing
from unittest.mock import MagicMock

import pytest
from gpiozero.pins.mock import MockFactory

from firmware.devices import gpio
from firmware.devices.gpio import BOUNCE_S, PushButton
from firmware.errors import HardwareError
from tests.samples import eventually


@pytest.fixture
def pins():
    with closing(MockFactory()) as factory:
        yield factory


def test_a_tap_counts_once_on_release_and_the_driver_is_asked_to_debounce(pins):
    taps = []
    with closing(PushButton(17, lambda: taps.append(1), pytest.fail, pins=pins)):
        pins.pin(17).drive_low()
        assert not taps
        pins.pin(17).drive_high()
        assert (taps, pins.pin(17).bounce) == ([1], BOUNCE_S)


def test_a_stuck_button_is_one_hold_and_no_tap(pins):
    events = []
    with closing(
        PushButton(17, lambda: events.append("tap"), lambda: events.append("hold"), pins=pins, hold_s=0.01)
    ):
        pins.pin(17).drive_low()
        eventually(lambda: events)
        threading.Event().wait(0.1)  # Ten more hold times.
        pins.pin(17).drive_high()
    assert events == ["hold"]


def test_a_callback_that_raises_does_not_reach_the_drivers_thread(pins, caplog):
    on_tap = MagicMock(side_effect=RuntimeError("oops"))
    with closing(PushButton(17, on_tap, on_tap, pins=pins)):
        for _ in range(2):
            pins.pin(17).drive_low()
            pins.pin(17).drive_high()
    assert (on_tap.call_count, "oops" in caplog.text) == (2, True)


def test_going_down_is_told_at_once_and_a_failure_there_does_not_lose_the_tap(pins):
    on_down, on_tap = MagicMock(side_effect=RuntimeError("oops")), MagicMock()
    with closing(PushButton(17, on_tap, pytest.fail, pins=pins, on_down=on_down)):
        pins.pin(17).drive_low()
        assert (on_down.call_count, on_tap.call_count) == (1, 0)
        pins.pin(17).drive_high()
        assert (on_down.call_count, on_tap.call_count) == (1, 1)


@pytest.mark.parametrize("header", [0, 4, 13, None])
def test_the_headers_chip_is_found_by_its_label(monkeypatch, tmp_path, header):
    lgpio = MagicMock(error=OSError, gpiochip_open=lambda chip: chip + 100)
    lgpio.gpio_get_chip_info = lambda handle: [
        0,
        54,
        "",
        "pinctrl-rp1" if handle - 100 == header else "gpio-brcmstb",
    ]
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    monkeypatch.delitem(sys.modules, "gpiozero.pins.lgpio", raising=False)
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    for chip in (0, 4, 11, 13):
        (tmp_path / f"gpiochip{chip}").touch()
    if header is None:
        with pytest.raises(HardwareError, match="--no-gpio"):
            gpio.open_pins()
    else:
        assert gpio.open_pins().chip == header


def test_a_closed_button_leaves_no_callback_with_lgpio(monkeypatch):
    """A callback that outlives its chip would end the one thread that lgpio has for all of them."""
    lgpio = MagicMock(gpio_get_mode=lambda handle, pin: 0, gpio_read=lambda handle, pin: 1)
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    monkeypatch.delitem(sys.modules, "gpiozero.pins.lgpio", raising=False)
    factory = importlib.import_module("gpiozero.pins.lgpio").LGPIOFactory
    monkeypatch.setattr(factory, "_get_revision", lambda self: 0xC04170)
    with closing(factory(chip=0)) as pins:
        PushButton(17, pytest.fail, pytest.fail, pins=pins).close()
    assert lgpio.callback.return_value.cancel.call_count == lgpio.callback.call_count > 0
