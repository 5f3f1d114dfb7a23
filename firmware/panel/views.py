"""The device's snapshots in the forms that the page draws."""

import threading
from typing import Any

from firmware.app import Device
from firmware.capture import Glimpse
from firmware.core.game import die_fields
from firmware.core.screen import Screen
from firmware.photos import jpeg
from procedure.days import Day, week_from
from vision.advice import focus_score
from vision.pixels import within
from vision.results import Refusal

PREVIEW_PX = 720


def screen_view(screen: Screen, first_day: Day) -> dict[str, Any]:
    return {
        "look": screen.look,
        "headline": screen.headline,
        "lines": screen.lines,
        "dice": [{"value": die.value, "colour": die.colour, "kept": die.kept} for die in screen.dice],
        "days": [day.short for day in screen.week],
        "week": [
            {"day": day.short, "number": day.value, "marker": screen.week.get(day)}
            for day in week_from(first_day)
        ],
        "steps": screen.steps,
        "warning": screen.warning,
    }


def state_view(device: Device) -> dict[str, Any]:
    snapshot, glimpse = device.loop.snapshot, device.camera.glimpse
    return {
        "mode": snapshot.state.game.name,
        "attempt": snapshot.state.attempt,
        **screen_view(snapshot.screen, device.settings.first_day),
        "troubles": snapshot.troubles,
        "notice": device.camera.notice,
        "notices": device.camera.notices,
        "view": glimpse and _outlines(glimpse),
    }


def _outlines(glimpse: Glimpse) -> dict[str, Any]:
    outcome = glimpse.outcome
    doubts = outcome.doubts if isinstance(outcome, Refusal) else ()
    return {
        "width": glimpse.frame.shape[1],
        "height": glimpse.frame.shape[0],
        "tray": glimpse.tray,
        "dice": [die_fields(die) for die in outcome.dice] if outcome else [],
        "doubts": [{"x": round(spot.x), "y": round(spot.y), "size": round(spot.size)} for spot in doubts],
    }


class Preview:
    """Encodes a frame only when it is asked for, and once however many viewers ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._glimpse: Glimpse | None = None
        self._encoded = (b"", 0)

    def of(self, glimpse: Glimpse) -> tuple[bytes, int]:
        """The JPEG and the focus score."""
        with self._lock:
            if glimpse is not self._glimpse:
                picture = jpeg(within(glimpse.frame, PREVIEW_PX), 78)
                self._glimpse, self._encoded = glimpse, (picture, round(focus_score(glimpse.tray_frame)))
            return self._encoded
