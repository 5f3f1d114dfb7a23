"""Eight WS2812 pixels on SPI 0: DIN to GPIO 10 (MOSI), with 5 V and ground. The eighth stays dark."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from firmware.config import Settings
from firmware.core.screen import Marker, Screen, ScreenKind
from firmware.devices.displays.leds import Lights
from firmware.errors import HardwareError, cause
from procedure.days import Day, week_from

Rgb = tuple[float, float, float]
PIXELS = 8
# Every board's clock divides down to this exactly. One byte is then one of the pixels' bits, 1.28 us long
# and high for 0.32 us or 0.8 us.
SPI_HZ, ZERO, ONE = 6_250_000, 0b11000000, 0b11111000
# Low for over 280 us ends a frame. With this much, the kernel sends it all by DMA, without gaps.
PAUSE = bytes(240)
# A pixel takes up to 60 mA at 255. At this level, seven white ones would take 105 mA.
MAX_LEVEL = 64
# A stick cannot answer, so one that was unplugged is caught up by sending again.
RESEND_EVERY_S = 1.0
WHITE, BLUE, AMBER, RED, OFF = (1, 0.8, 0.55), (0, 0.15, 1), (1, 0.45, 0), (1, 0, 0), (0, 0, 0)
# Colour only repeats what the pattern says, or adds what the three days do not need.
BY_MARKER: Mapping[Marker | None, Rgb] = {Marker.BLUESDAY: BLUE, Marker.SUM_DAY: AMBER}
BY_KIND: Mapping[ScreenKind, Rgb] = {ScreenKind.REFUSAL: AMBER, ScreenKind.FAULT: RED}


class Stick:
    def __init__(self, settings: Settings) -> None:
        self._row, self._reversed = week_from(settings.first_day), settings.stick_reversed
        self._lights, self._level = Lights(self._row), MAX_LEVEL * settings.stick_brightness / 100
        self._spi: Any = None
        self._sent, self._sent_s, self._trouble = b"", -math.inf, ""

    def show(self, screen: Screen, now_s: float) -> None:
        usual = BY_KIND.get(screen.kind, WHITE)
        frame = self._frame(
            {day: BY_MARKER.get(screen.week.get(day), usual) for day in self._lights.at(screen, now_s)}
        )
        if (frame != self._sent and not self._trouble) or now_s - self._sent_s >= RESEND_EVERY_S:
            self._sent, self._sent_s = frame, now_s
            self._send(frame)
        if self._trouble:
            raise HardwareError(
                f"The stick's SPI bus cannot be used ({self._trouble}). With display.stick switched on, "
                "run the installer again and reboot."
            )

    def _frame(self, colours: Mapping[Day, Rgb]) -> bytes:
        pixels = [colours.get(day, OFF) for day in self._row] + [OFF] * (PIXELS - len(self._row))
        levels = (
            math.ceil(share * self._level)
            for r, g, b in pixels[:: -1 if self._reversed else 1]
            for share in (g, r, b)
        )
        return (
            PAUSE
            + bytes(ONE if level >> bit & 1 else ZERO for level in levels for bit in reversed(range(8)))
            + PAUSE
        )

    def _send(self, frame: bytes) -> None:
        try:
            if self._spi is None:
                import spidev

                self._spi = spidev.SpiDev()
                self._spi.open(0, 0)
                self._spi.max_speed_hz, self._spi.mode = SPI_HZ, 0
            self._spi.writebytes2(frame)
            self._trouble = ""
        except (ImportError, OSError) as error:
            self._trouble = cause(error)
            self._let_go()

    def _let_go(self) -> None:
        spi, self._spi = self._spi, None
        if spi is not None:
            with suppress(OSError):
                spi.close()

    def close(self) -> None:
        if self._spi is not None:
            self._send(self._frame({}))
        self._let_go()
