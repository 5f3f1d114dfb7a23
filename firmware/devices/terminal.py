"""Screens as text, and results as JSON."""

import json
from typing import TextIO

from firmware.core.results import Result
from firmware.core.screen import Marker, Screen, ScreenKind
from firmware.devices.interfaces import Output
from procedure.days import Day, week_from

MARKS = {Marker.BLUESDAY: "(B)", Marker.SUM_DAY: "(S)", Marker.CHOSEN: "(*)"}


def week_diagram(screen: Screen, first_day: Day) -> list[str]:
    row = week_from(first_day)
    key = ", ".join(
        f"{MARKS[m][1]} {m}" for m in (Marker.BLUESDAY, Marker.SUM_DAY) if m in screen.week.values()
    )
    return [
        "  ".join(f" {day.value or ' '} " for day in row).rstrip(),
        "  ".join(day.short for day in row),
        "  ".join(MARKS[screen.week[day]] if day in screen.week else " . " for day in row) + f"   {key}",
    ]


def as_text(screen: Screen, first_day: Day, *, explain: bool = False) -> str:
    headline = screen.headline
    if screen.kind is ScreenKind.EARLIER:
        headline = f"{screen.note.capitalize() or 'Earlier result'}: {headline}"
    if not screen.dice:
        return f"{headline}: {' '.join(screen.lines)}" if screen.lines else headline
    if len(screen.dice) == 2:
        dice = ", ".join(f"{die.colour} {die.value}" for die in screen.dice).capitalize()
    else:
        dice = " ".join(f"[{die.value}]" if die.kept else str(die.value) for die in screen.dice)
    lines = [*(week_diagram(screen, first_day) if screen.week else ()), *screen.lines]
    if explain:
        lines += [f"{number}. {step}" for number, step in enumerate(screen.steps, 1)]
    if screen.warning:
        lines.append(f"Warning: {screen.warning}")
    return "\n  ".join([f"{dice}: {headline}", *lines])


class Terminal(Output):
    """Prints each new screen."""

    def __init__(self, stream: TextIO, first_day: Day) -> None:
        self._stream, self._first_day = stream, first_day
        self._screen: Screen | None = None

    def show(self, screen: Screen) -> None:
        before, self._screen = self._screen, screen
        # A terminal keeps what it printed, so it need not go back to the resting screen.
        resting = (
            screen.kind in (ScreenKind.READY, ScreenKind.EARLIER)
            and before
            and before.kind not in (ScreenKind.FAULT, ScreenKind.READING, ScreenKind.QUESTION)
            and (before.kind is not ScreenKind.EARLIER or before.lines == screen.lines)
        )
        if not resting:
            print(as_text(screen, self._first_day), file=self._stream, flush=True)


class JsonLines(Output):
    """Prints each result."""

    def __init__(self, stream: TextIO, source: str) -> None:
        self._stream, self._source = stream, source

    def publish(self, result: Result) -> None:
        print(json.dumps({"source": self._source, **result.to_json()}), file=self._stream, flush=True)
