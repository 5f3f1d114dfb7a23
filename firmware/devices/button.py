"""A push button, wired between a BCM pin and ground."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from firmware.devices.gpio import as_hardware_error

log = logging.getLogger(__name__)
# With lgpio, a level must last this long to count. Longer drops quick taps.
BOUNCE_S = 0.02
HOLD_S = 1.2


class PushButton:
    """Reports each push once: as a tap when it is let go, or as a hold while it is still down."""

    def __init__(
        self,
        pin: int,
        on_tap: Callable[[], None],
        on_hold: Callable[[], None],
        *,
        pins: Any,
        hold_s: float = HOLD_S,
    ) -> None:
        from gpiozero import Button

        self._unreported, self._lock = False, threading.Lock()
        with as_hardware_error(f"The button on GPIO {pin}"):
            self._button = Button(pin, bounce_time=BOUNCE_S, hold_time=hold_s, pin_factory=pins)
        self._button.when_pressed = self._pushed
        self._button.when_released = lambda: self._report(on_tap)
        self._button.when_held = lambda: self._report(on_hold)

    @property
    def is_down(self) -> bool:
        return bool(self._button.is_pressed)

    def _pushed(self) -> None:
        self._unreported = True

    def _report(self, tell: Callable[[], None]) -> None:
        with self._lock:
            unreported, self._unreported = self._unreported, False
        try:
            if unreported:
                tell()
        except Exception as error:  # One exception would end lgpio's callback thread for good.
            log.error("A button press was lost: %r", error)

    def close(self) -> None:
        self._button.close()
