"""Seven LEDs, one a day, and everything that they can say.

Each is wired from a BCM pin through 330 ohms to ground.
"""

from collections.abc import Collection, Sequence
from typing import Any

from firmware.core.screen import Screen, ScreenKind
from firmware.devices.gpio import as_hardware_error
from procedure.days import Day, week_from

# What is lit, and for how many seconds, over and over.
Pattern = list[tuple[frozenset[Day], float]]
DARK: frozenset[Day] = frozenset()


def pattern(screen: Screen, row: Sequence[Day]) -> Pattern:
    """The pattern for a screen, on LEDs that stand in the order of `row`."""
    lit, everything = screen.lit, frozenset(row)
    beats: Pattern = {
        ScreenKind.READY: [(DARK, 2.9), (lit, 0.1)],
        ScreenKind.NEW_GAME: [(lit, 0.3), (DARK, 0.2)],
        ScreenKind.READING: [(frozenset({day}), 0.1) for day in row],
        ScreenKind.RESULT: [(lit, 2.0)],
        ScreenKind.EARLIER: [(DARK, 0.3), (lit, 2.7)]
        if screen.today is None
        else _marking(screen.today, lit),
        ScreenKind.CELEBRATION: [(frozenset(row[::2]), 0.15), (frozenset(row[1::2]), 0.15)],
        ScreenKind.START_OVER: [(frozenset(row[:count]), 0.25) for count in (7, 6, 5, 4, 3, 2, 1, 0)],
        ScreenKind.REFUSAL: [(everything, 0.25), (DARK, 0.25)],
        ScreenKind.FAULT: [(frozenset(row[:1]), 1.0), (frozenset(row[-1:]), 1.0)],
        ScreenKind.QUESTION: [(lit, 0.5), (DARK, 0.08)],
        ScreenKind.TEACHING: [(lit, 0.9), (DARK, 0.6)],
        ScreenKind.NOTICE: [(frozenset(row[:count]), 0.4) for count in range(8)],
    }[screen.kind]
    if screen.lit_in_turn:
        beats = [
            *(beat for day in screen.lit_in_turn for beat in ((frozenset({day}), 0.7), (DARK, 0.2))),
            (DARK, 1),
        ]
    return [*beats, (everything, 0.1)] if screen.warning else beats


def _marking(today: Day, lit: frozenset[Day]) -> Pattern:
    """The week's days, with two blinks of today's."""
    return [(DARK, 0.3), (lit, 1.5), *[(lit - {today}, 0.2), (lit, 0.4)] * 2]


def lit_at(beats: Pattern, elapsed_s: float) -> frozenset[Day]:
    left_s = elapsed_s % sum(seconds for _, seconds in beats)
    for lit, seconds in beats[:-1]:
        if (left_s := left_s - seconds) < 0:
            return lit
    return beats[-1][0]


class Lights:
    """Plays each new screen's pattern from its beginning."""

    def __init__(self, row: Sequence[Day]) -> None:
        self._row, self._since_s = row, 0.0
        self._screen: Screen | None = None

    def at(self, screen: Screen, now_s: float) -> frozenset[Day]:
        if screen != self._screen:
            self._screen, self._since_s = screen, now_s
        return lit_at(pattern(screen, self._row), now_s - self._since_s)


class Leds:
    def __init__(self, numbers: Sequence[int], first_day: Day, *, pins: Any) -> None:
        """`numbers` are the pins for Sunday to Saturday."""
        from gpiozero import LEDBoard

        with as_hardware_error("The LEDs"):
            self._board = LEDBoard(*numbers, pin_factory=pins)
        self._lights = Lights(week_from(first_day))

    def show(self, screen: Screen, now_s: float) -> None:
        self.light(self._lights.at(screen, now_s))

    def light(self, days: Collection[Day]) -> None:
        self._board.value = tuple(day in days for day in Day)

    def close(self) -> None:
        self.light(())
        self._board.close()
