"""Follows the installer's output at the first boot, and lights one more LED for each step that it ends."""

import importlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from firmware.devices.gpio import open_pins
from firmware.errors import HardwareError

# The default pins, from Sunday to Saturday. A new card has no settings that could name others.
LED_PINS = (12, 13, 16, 19, 20, 21, 26)
# Words from the line with which each step begins. Sunday's step is the wait for the network.
STEPS = ("Waiting for", "apt-get update", "apt-get install", "-m venv", "pip install", "do_i2c", "write_unit")


def follow(lines: Iterable[str]) -> None:
    """The LEDs of finished steps are lit, and that of the step under way blinks."""
    leds = None
    for line in lines:
        for step in (number for number, words in enumerate(STEPS) if words in line):
            if leds := leds or _open_leds():
                leds.value = [number < step for number in range(len(STEPS))]
                leds[step].blink(0.5, 0.5)
    if leds:
        leds.close()


def _open_leds() -> Any:
    """The LEDs, or None until apt has installed their libraries."""
    importlib.invalidate_caches()
    with suppress(HardwareError):
        pins = open_pins()
        from gpiozero import LEDBoard

        return LEDBoard(*LED_PINS, pin_factory=pins)
    return None


if __name__ == "__main__":
    follow(sys.stdin)
