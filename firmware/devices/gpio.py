"""The Pi's pins, and the push button that is wired between one of them and ground."""

import logging
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from firmware.errors import HardwareError, cause

log = logging.getLogger(__name__)

DEVICES = Path("/dev")
WITHOUT = "Without a Pi, add --no-gpio: Enter is then the button."
# With lgpio, a level must last this long to count. Longer drops quick taps.
BOUNCE_S = 0.02
HOLD_S = 1.2
LONG_HOLD_S = 3.0


def open_pins() -> Any:
    """A gpiozero pin factory: lgpio, unless the environment names another.

    gpiozero's own search falls back in silence, and misses a Pi 5's chip.
    """
    with as_hardware_error("The GPIO pins"):
        if os.environ.get("GPIOZERO_PIN_FACTORY"):
            from gpiozero import Device

            return Device._default_pin_factory()
        return _lgpio_factory()


def _lgpio_factory() -> Any:
    # Importing lgpio makes and opens a pipe in the working directory. That may not be writable, and in a
    # shared one, root's pipe would shut everyone else out.
    with tempfile.TemporaryDirectory(prefix="bluesday-") as private, chdir(private):
        import lgpio
    from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin
    from gpiozero.pins.local import LocalPiFactory

    class HeaderFactory(LGPIOFactory):  # type: ignore[misc]
        """gpiozero 2.0.1 ignores the chip number that it is given."""

        def __init__(self, chip: int, handle: int) -> None:
            LocalPiFactory.__init__(self)
            self._chip, self._handle, self.pin_class = chip, handle, LGPIOPin

    for chip in sorted(int(path.name.removeprefix("gpiochip")) for path in DEVICES.glob("gpiochip[0-9]*")):
        try:
            handle = lgpio.gpiochip_open(chip)
        except lgpio.error:
            continue
        if lgpio.gpio_get_chip_info(handle)[-1].startswith("pinctrl-"):
            return HeaderFactory(chip, handle)
        lgpio.gpiochip_close(handle)
    raise HardwareError(
        f"No GPIO chip can be opened. On a Pi, join the gpio group and log in again. {WITHOUT}"
    )


@contextmanager
def as_hardware_error(part: str) -> Iterator[None]:
    """gpiozero and lgpio raise many unrelated types, and all of them mean the same to an owner."""
    try:
        yield
    except HardwareError:
        raise
    except ImportError as error:
        raise HardwareError(
            f"{part} cannot be used: {cause(error)}. On a Pi, run the installer. {WITHOUT}"
        ) from error
    except Exception as error:
        fix = "Stop whatever else uses the pin, such as the bluesday service, or change the settings."
        raise HardwareError(f"{part} cannot be used: {cause(error)}. {fix}") from error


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
