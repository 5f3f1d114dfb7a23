"""The device's snapshots in the forms that the page draws."""

import threading
from datetime import date
from typing import TYPE_CHECKING, Any

from firmware.app import Device
from firmware.core.games import GAMES
from firmware.core.results import die_json, spot_json
from firmware.core.screen import Screen
from firmware.core.weeks import dates_in_words, week_holding
from firmware.runtime.messages import LiveView
from firmware.storage import history
from firmware.storage.database import files_set_aside
from firmware.storage.fairness import fairness_report
from firmware.storage.plans import Plan, plan_in
from procedure.days import Day, week_from
from vision.media.photos import jpeg
from vision.media.pixels import within
from vision.results import Refusal
from vision.stages.advice import focus_score

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator

PREVIEW_PX = 720
RECENT_ROLLS = 8


def screen_view(screen: Screen, first_day: Day) -> dict[str, Any]:
    return {
        "look": screen.kind,
        "headline": screen.headline,
        "lines": screen.lines,
        "dice": [{"value": die.value, "colour": die.colour, "kept": die.kept} for die in screen.dice],
        "days": [day.short for day in screen.week],
        "week": [
            {"day": day.short, "number": day.value, "marker": screen.week.get(day)}
            for day in week_from(first_day)
        ],
        "dates": [when.isoformat() for when in screen.dates],
        "steps": screen.steps,
        "warning": screen.warning,
    }


def state_view(device: Device) -> dict[str, Any]:
    snapshot, scene = device.loop.snapshot, device.camera.live_view
    notices, notice = device.camera.notice
    return {
        "mode": snapshot.state.game.name,
        "modes": list(GAMES),
        "needs_colour": snapshot.state.game.needs_colour,
        "keeps_dice": snapshot.state.game.keeps_dice,
        "game": snapshot.state.game.to_panel(),
        "attempt": snapshot.state.attempt,
        **screen_view(snapshot.screen, device.settings.first_day),
        "time": snapshot.plan.time if snapshot.plan and snapshot.screen.dates else None,
        "plan": snapshot.plan and _plan_view(snapshot.plan, device.settings.first_day),
        "title": device.settings.event_title,
        "changes": snapshot.changes,
        "troubles": snapshot.troubles,
        "notice": notice,
        "notices": notices,
        "view": scene and _outlines(scene),
    }


def _plan_view(plan: Plan, first_day: Day) -> dict[str, Any]:
    weeks_ahead = (plan.week - week_holding(date.today(), first_day)).days / 7
    return {
        "id": plan.id,
        "dates": dates_in_words(plan.days.dates),
        "week": {0.0: "this", 1.0: "next"}.get(weeks_ahead),
    }


def history_view(device: Device) -> dict[str, Any]:
    path, settings = device.home.history, device.settings
    rolls = [
        {
            **dict(zip(history.COLUMNS, row, strict=False)),
            "dates": dates_in_words(plan.days.dates) if (plan := plan_in(row, settings.first_day)) else None,
            "withdrawn": bool(row.withdrawn),
        }
        for row in history.recent(path, RECENT_ROLLS)
    ]
    return {
        "rolls": rolls,
        "set_aside": files_set_aside(path),
        "fairness": fairness_report(path, settings.dice),
    }


def bench_view(simulator: "Simulator") -> dict[str, Any]:
    return {
        "leds": [day.short for day in simulator.lit()],
        "troubles": sorted(simulator.troubles),
        "dice": [{"value": die.value, "colour": die.colour, "kept": die.kept} for die in simulator.dice()],
    }


def _outlines(scene: LiveView) -> dict[str, Any]:
    outcome = scene.outcome
    doubts = outcome.doubts if isinstance(outcome, Refusal) else ()
    return {
        "width": scene.frame.shape[1],
        "height": scene.frame.shape[0],
        "tray": scene.area,
        "own_tray": scene.calibration.tray is not None,
        "calibrated": scene.calibrated,
        "dice": [die_json(die) for die in outcome.dice] if outcome else [],
        "doubts": [spot_json(spot) for spot in doubts],
    }


class Preview:
    """Encodes a frame only when it is asked for, and once however many viewers ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scene: LiveView | None = None
        self._encoded = (b"", 0)

    def of(self, scene: LiveView) -> tuple[bytes, int]:
        """The JPEG and the focus score."""
        with self._lock:
            if scene is not self._scene:
                picture = jpeg(within(scene.frame, PREVIEW_PX), 78)
                self._scene, self._encoded = scene, (picture, round(focus_score(scene.tray_frame)))
            return self._encoded
