"""Follows the installer's output at boot, and lights one more LED for each step that it ends."""

import importlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from firmware.devices.gpio import open_pins
from firmware.errors import HardwareError
from firmware.storage.files import Home
from firmware.storage.settings import usable_settings

# Words from the line with which each step begins. Sunday's step is the wait for the network.
STEPS = ("Waiting for", "apt-get update", "apt-get install", "-m venv", "pip install", "do_i2c", "write_unit")


def follow(lines: Iterable[str]) -> None:
    """The LEDs of finished steps are lit, and that of the step under way blinks."""
    leds, settings = None, usable_settings(Home.find())[0]
    if not settings.leds:  # Their pins may be wired to something else.
        return
    for line in lines:
        for step in (number for number, words in enumerate(STEPS) if words in line):
            if leds := leds or _open_leds(settings.led_pins):
                leds.value = [number < step for number in range(len(STEPS))]
                leds[step].blink(0.5, 0.5)
    if leds:
        leds.close()


def _open_leds(numbers: Iterable[int]) -> Any:
    """The LEDs, or None until apt has installed their libraries."""
    importlib.invalidate_caches()
    with suppress(HardwareError):
        pins = open_pins()
        from gpiozero import LEDBoard

        return LEDBoard(*numbers, pin_factory=pins)
    return None


if __name__ == "__main__":
    follow(sys.stdin)
