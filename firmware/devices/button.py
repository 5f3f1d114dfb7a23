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
LONG_HOLD_S = 3.0


class PushButton:
    """Reports each push once: as a tap when it is let go, or as a hold while it is still down.

    A push that goes on is then reported as a long hold too. `on_down` comes first, before its kind is known.
    """

    def __init__(
        self,
        pin: int,
        on_tap: Callable[[], None],
        on_hold: Callable[[], None],
        on_long_hold: Callable[[], None] = lambda: None,
        *,
        pins: Any,
        on_down: Callable[[], None] = lambda: None,
        hold_s: float = HOLD_S,
    ) -> None:
        from gpiozero import Button

        self._unreported, self._lock = False, threading.Lock()
        self._long_hold: threading.Timer | None = None
        with as_hardware_error(f"The button on GPIO {pin}"):
            self._button = Button(pin, bounce_time=BOUNCE_S, hold_time=hold_s, pin_factory=pins)
        self._button.when_pressed = lambda: self._pushed(on_down)
        self._button.when_released = lambda: self._released(on_tap)
        self._button.when_held = lambda: self._held(
            on_hold, on_long_hold, hold_s * (LONG_HOLD_S / HOLD_S - 1)
        )

    @property
    def is_down(self) -> bool:
        return bool(self._button.is_pressed)

    def _pushed(self, on_down: Callable[[], None]) -> None:
        self._unreported = True
        _call(on_down)

    def _released(self, on_tap: Callable[[], None]) -> None:
        if self._long_hold:
            self._long_hold.cancel()
        self._report(on_tap)

    def _held(self, on_hold: Callable[[], None], on_long_hold: Callable[[], None], more_s: float) -> None:
        self._long_hold = threading.Timer(more_s, lambda: on_long_hold() if self.is_down else None)
        self._long_hold.daemon = True
        self._long_hold.start()
        self._report(on_hold)

    def _report(self, tell: Callable[[], None]) -> None:
        with self._lock:
            unreported, self._unreported = self._unreported, False
        if unreported:
            _call(tell)

    def close(self) -> None:
        if self._long_hold:
            self._long_hold.cancel()
        if not self._button.closed:
            # gpiozero leaves its callback with lgpio, where it would fail and stop the next button's.
            self._button.pin.when_changed = None
        self._button.close()


def _call(tell: Callable[[], None]) -> None:
    try:
        tell()
    except Exception as error:  # One exception would end lgpio's callback thread for good.
        log.error("A button press was lost: %r", error)
