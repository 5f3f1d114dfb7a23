"""The device's snapshots in the forms that the page draws."""

import threading
import time
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from firmware.app import Device
from firmware.config import Settings
from firmware.core.answers import correctable_dice, refused_pair
from firmware.core.plans import Plan, Week
from firmware.core.results import die_json, spot_json
from firmware.core.screen import Screen
from firmware.core.state import State
from firmware.core.teaching import tellable_doubts
from firmware.core.weeks import day_of
from firmware.runtime.messages import LiveView
from firmware.storage import history
from firmware.storage.database import files_set_aside
from firmware.storage.fairness import fairness_report
from firmware.storage.plans import plan_in
from procedure.days import Day, week_from
from vision.media.photos import jpeg
from vision.media.pixels import within
from vision.results import Reading, Refusal, values_of
from vision.stages.advice import focus_score
from vision.stream.changes import is_at_one_of, spots_of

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
        "note": screen.note,
        "warning": screen.warning,
    }


def state_view(device: Device) -> dict[str, Any]:
    snapshot, live = device.loop.snapshot, device.camera.live_view
    state, screen, plans = snapshot.state, snapshot.screen, snapshot.state.plans
    standing = filter(None, (plans.this.plan, plans.next.plan, plans.latest) if plans else ())
    return {
        "mode": state.game.name,
        "modes": list(dict.fromkeys([*state.cycle, state.game.name])),
        "colours": state.game.colours,
        "needs_colour": state.game.needs_colour,
        "keeps_dice": state.game.keeps_dice,
        "game": state.game.to_panel(),
        "attempt": state.attempt,
        **screen_view(screen, device.settings.first_day),
        "time": next(
            (plan.time for plan in standing if screen.dates and plan.days.dates == screen.dates), None
        ),
        "question": _question_view(state),
        "last_read": _last_read_view(state),
        "told": bool(screen.dice and state.game.latest and state.game.latest.told),
        "teaching": state.teaching is not None,
        "answer_is_current": _answer_is_current(state, live),
        "weeks": plans and {name: _week_view(week, plans.today) for name, week in plans.by_name.items()},
        "undated": plans and _plan_view(plans.undated),
        "title": snapshot.title,
        "now_s": time.monotonic(),
        "changes": snapshot.changes,
        "troubles": snapshot.troubles,
        "camera_fault": state.fault,
        "mistakes": state.mistakes,
        "can_switch_off": state.can_switch_off,
        "displays": _displays_in_use(device.settings),
        "view": live and _outlines(live),
    }


def _displays_in_use(settings: Settings) -> list[str]:
    used = {
        "LEDs": settings.leds,
        "OLED": settings.oled != "none",
        "LCD": settings.lcd,
        "stick": settings.stick,
    }
    return [name for name, on in used.items() if on]


def _question_view(state: State) -> dict[str, Any] | None:
    if (question := state.question) is None:
        return None
    labels = [choice.label for choice in question.choices]
    return {
        "id": state.questions_asked,
        "prompt": question.prompt,
        "choices": labels,
        "selected": question.selected,
    }


def _last_read_view(state: State) -> dict[str, Any] | None:
    if (read := state.last_read) is None:
        return None
    refusal, correctable = (
        read.outcome if isinstance(read.outcome, Refusal) else None,
        correctable_dice(state),
    )
    doubts = refusal.doubts if refusal else ()
    return {
        "attempt": state.attempt,
        "message": refusal and refusal.message,
        "dice": [die_json(die) for die in correctable or read.outcome.dice],
        "doubts": [{**spot_json(doubt), "guess": getattr(doubt, "guess", None)} for doubt in doubts],
        "can_tell": bool(tellable_doubts(read.outcome)),
        "can_correct": bool(correctable),
        "can_use_colours": refused_pair(state) is not None,
    }


def _answer_is_current(state: State, live: LiveView | None) -> bool:
    """Whether the dice in view, as far as they are known, lie where they were last read."""
    if not (state.last_read and live and live.outcome):
        return True
    before, now = (spots_of(outcome) for outcome in (state.last_read.outcome, live.outcome))
    shown = correctable_dice(state) or state.last_read.outcome.dice
    same_values = (
        not isinstance(live.outcome, Reading)
        or len(shown) < len(now)
        or values_of(live.outcome.dice) in (values_of(shown), values_of(state.last_read.outcome.dice))
    )
    return len(before) == len(now) and all(is_at_one_of(before, spot) for spot in now) and same_values


def _week_view(week: Week, today: date) -> dict[str, Any]:
    dates = [week.start + timedelta(days) for days in range(7)]
    return {
        "week": week.start.isoformat(),
        "dates": [
            {
                "date": when.isoformat(),
                "day": day_of(when).short,
                "chosen": when in week.dates,
                "today": when == today,
            }
            for when in dates
        ],
        "plan": _plan_view(week.plan),
        "taken_back": _plan_view(week.taken_back),
    }


def _plan_view(plan: Plan | None) -> dict[str, Any] | None:
    if plan is None:
        return None
    return {
        "id": plan.id,
        "days": [day.short for day in plan.days.choice.days],
        "dates": [when.isoformat() for when in plan.days.dates],
        "dice": [{"value": die.value, "colour": die.colour} for die in plan.days.screen().dice],
        "time": plan.time,
        "origin": plan.origin,
    }


def history_view(device: Device) -> dict[str, Any]:
    path, first_day = device.home.history, device.settings.first_day
    return {
        "rolls": [_roll_view(row, first_day) for row in history.recent(path, RECENT_ROLLS)],
        "set_aside": files_set_aside(path),
        "fairness": fairness_report(path, device.loop.snapshot.state.game.colours),
    }


def _roll_view(row: history.Row, first_day: Day) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("id", "time", "mode", "origin", "result")},
        "days": [],
        "dates": [],
        "dice": row.as_json().get("dice", []),
        **(_plan_view(plan_in(row, first_day)) or {}),
        "withdrawn": bool(row.withdrawn),
        "replaced": row.replaced_by is not None,
        "told": row.told,
    }


def bench_view(simulator: "Simulator") -> dict[str, Any]:
    return {
        "make": simulator.make,
        "makes": simulator.MAKES,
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
