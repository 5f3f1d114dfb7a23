"""The device's snapshots in the forms that the page draws."""

import threading
import time
from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from firmware.app import Device
from firmware.config import Settings
from firmware.core.answers import refused_pair
from firmware.core.lessons import as_told
from firmware.core.machine import view
from firmware.core.plans import Plans, Roll, RollStatus, Week
from firmware.core.results import die_json, spot_json
from firmware.core.screen import ButtonHint, Screen, ScreenKind
from firmware.core.state import State
from firmware.core.telling import correctable, doubts_to_tell, offered_lesson, undo_label, why_not_correctable
from firmware.core.weeks import dates_in_words, day_of, past_in_words
from firmware.runtime.camera_thread import LiveView
from firmware.storage import clock, history, taught
from procedure.days import Day, week_from
from vision.media.photos import jpeg
from vision.media.pixels import within
from vision.results import Reading, Refusal, Sighting
from vision.stages.advice import focus_score
from vision.stream.changes import is_at_one_of, spots_of
from vision.tray.learning import MEMORY, Learnt

PREVIEW_PX = 720
ABOUT_THE_TRAY = (ScreenKind.RESULT, ScreenKind.CELEBRATION, ScreenKind.START_OVER)


def screen_view(screen: Screen, plans: Plans) -> dict[str, Any]:
    return {
        "look": screen.kind,
        "headline": screen.headline,
        "lines": screen.lines,
        "dice": [{"value": die.value, "colour": die.colour, "kept": die.kept} for die in screen.dice],
        "days": [day.short for day in screen.week],
        "week": [{"day": day.short, "marker": screen.week.get(day)} for day in week_from(plans.first_day)],
        "strip": _strip(screen.first_date, screen.week, plans),
        "dates": [when.isoformat() for when in screen.dates],
        "time": screen.time,
        "steps": screen.steps,
        "note": screen.note,
        "told": screen.told,
        "warning": screen.warning,
    }


def state_view(device: Device) -> dict[str, Any]:
    snapshot, live = device.loop.snapshot, device.camera.live_view
    state, plans = snapshot.state, snapshot.state.plans
    is_current = _answer_is_current(state, live)
    return {
        "mode": state.game.name,
        "modes": list(dict.fromkeys([*state.setup.cycle, state.game.name])),
        "colours": state.game.colours,
        "needs_colour": state.game.needs_colour,
        "keeps_dice": state.game.keeps_dice,
        "game": state.game.to_panel(),
        "attempt": state.attempt,
        **screen_view(snapshot.screen, plans),
        "answer": _answer_view(state, is_current=is_current),
        "news": [line for line in state.news if not isinstance(line, ButtonHint)],
        "undo": undo_label(state),
        "can_remember": offered_lesson(state) is not None,
        "not_saved": state.not_saved,
        "question": _question_view(state),
        "last_read": _last_read_view(state, is_current=is_current),
        "teaching": _teaching_view(state),
        "why_no_correction": why_not_correctable(state),
        "weeks": {name: _week_view(week, plans) for name, week in plans.weeks.items()},
        "undated": _plan_view(plans.undated),
        "clock_is_set": plans.clock_is_set,
        "title": state.title,
        "time_zone": clock.zone_name(),
        "now_s": time.monotonic(),
        "changes": snapshot.changes,
        "troubles": snapshot.troubles,
        "camera_fault": state.fault,
        "mistakes": state.setup.mistakes,
        "phones_let_in": state.phones_let_in,
        "can_switch_off": state.setup.can_switch_off,
        "displays": _displays_in_use(device.settings),
        "view": live and _outlines(live, state),
    }


def _answer_view(state: State, *, is_current: bool) -> dict[str, Any]:
    """The screen as the page shows it. There a refusal stays until the dice move, or play goes on."""
    was_refused = state.last_read and isinstance(state.last_read.outcome, Refusal)
    kind = state.notice.kind if state.notice and not state.fault else None
    stays = kind is ScreenKind.START_OVER or (kind is ScreenKind.REFUSAL and (was_refused or state.teaching))
    screen = view(replace(state, news=(), notice_expired=state.notice_expired and not stays))
    screen = replace(screen, lines=tuple(line for line in screen.lines if not isinstance(line, ButtonHint)))
    is_refusal = screen.kind is ScreenKind.REFUSAL
    if not is_current and (is_refusal or (screen.kind in ABOUT_THE_TRAY and screen.dice)):
        last = f"Last try: {screen.lines[0]}" if is_refusal else f"Last answer: {screen.headline}"
        # The scorecard's boxes are still for the hand that was read, so that stays in sight.
        dice = screen.dice if state.game.under_way and state.game.in_mid_turn else ()
        advice = "Read the next throw, or fill a box." if dice else "Read them for a new answer."
        moved = Screen(kind=screen.kind, headline="The dice have moved", lines=(advice, last), dice=dice)
        return {**screen_view(moved, state.plans), "look": "moved"}
    shown = screen_view(screen, state.plans)
    if screen.kind is not ScreenKind.EARLIER:
        return shown
    if screen.week:
        label = f"Your plan for {screen.note}" if screen.note.endswith("week") else "Your plan"
        return {**shown, "label": label, "dice": []}
    return {**shown, "label": "Your turn so far" if state.game.keeps_dice else "The last throw"}


def _displays_in_use(settings: Settings) -> list[str]:
    used = {
        "LEDs": settings.leds,
        "OLED": settings.oled != "none",
        "LCD": settings.lcd,
        "stick": settings.stick,
    }
    return [name for name, on in used.items() if on]


def _question_view(state: State) -> dict[str, Any] | None:
    if (question := state.question) is None or state.teaching:
        return None
    labels = [choice.label for choice in question.choices]
    return {
        "id": state.questions_asked,
        "prompt": question.prompt,
        "choices": labels,
        "selected": question.selected,
    }


def _teaching_view(state: State) -> dict[str, Any] | None:
    if (sitting := state.teaching) is None:
        return None
    return {
        "id": state.questions_asked,
        "stage": sitting.stage.name.lower(),
        "prompt": sitting.prompt,
        "choices": [
            {
                "label": option.label,
                "value": option.value,
                "pictures": [taught.listing(it) for it in sitting.on_show if it.value == option.value],
            }
            for option in sitting.options()
        ],
    }


def _last_read_view(state: State, *, is_current: bool) -> dict[str, Any] | None:
    """A thing that was called no die is among the dice or the doubts, with the value 0."""
    read, things, to_tell = state.last_read, correctable(state), doubts_to_tell(state)
    if not (read or things):
        return None
    refusal = read.outcome if read and isinstance(read.outcome, Refusal) else None
    dice = [die if isinstance(die, Sighting) and value else as_told(die, value) for die, value in things]
    told = {(die.x, die.y): value for die, value in read.told} if read else {}
    return {
        "attempt": state.attempt,
        "message": refusal and refusal.message,
        "dice": [die_json(die) for die in dice or (read.outcome.dice if read else ())],
        "doubts": [
            {**spot_json(it), "guess": getattr(it, "guess", None), "value": told.get((it.x, it.y))}
            for it in to_tell or (refusal.doubts if refusal else ())
        ],
        # A roll can still be corrected after a press on an empty tray, or a power cut.
        "is_in_view": is_current and read is not None and (bool(to_tell) or not refusal),
        "can_tell": bool(to_tell),
        "can_correct": bool(things),
        "can_use_colours": is_current and refused_pair(state) is not None,
    }


def _answer_is_current(state: State, live: LiveView | None) -> bool:
    """Whether the things in view, as far as they are known, are those that were last read."""
    if not ((read := state.last_read) and live and live.outcome):
        return True
    if read.shows_last_roll and state.table.last_roll is None:  # That throw was undone.
        return True
    latest, told = state.game.latest, [die for die, _ in read.told]
    corrected = latest.dice if latest and read.shows_last_roll and correctable(state) else ()
    answered = corrected or spots_of(read.outcome)
    # What a person called no die may still be seen as one.
    seen, now = (*spots_of(read.outcome), *told, *answered), spots_of(live.outcome)
    if live.obstacle and read.survey and read.outcome == read.survey.obstacle:
        now = spots_of(live.obstacle)
    # Still dice are not read again, so one that was called back may yet be overlooked among the others.
    is_missing = any(not is_at_one_of(now, it) and not (now and is_at_one_of(told, it)) for it in answered)
    if is_missing or not all(is_at_one_of(seen, it) for it in now):
        return False
    known = [*read.outcome.dice, *corrected]
    read_now = (die for die in live.outcome.dice if not is_at_one_of(told, die))
    return not isinstance(live.outcome, Reading) or all(
        not is_at_one_of(known, die) or is_at_one_of([it for it in known if it.value == die.value], die)
        for die in read_now
    )


def _strip(start: date | None, chosen: Collection[Day], plans: Plans) -> list[dict[str, Any]]:
    """A week's seven days, with their dates if it has any."""
    if start is None:
        return [{"day": day.short, "chosen": day in chosen} for day in week_from(plans.first_day)]
    return [
        {
            "day": day_of(when).short,
            "chosen": day_of(when) in chosen,
            "date": when.isoformat(),
            "number": when.day,
            "today": plans.is_today(when),
        }
        for when in (start + timedelta(days) for days in range(7))
    ]


def _week_view(week: Week, plans: Plans) -> dict[str, Any]:
    past = past_in_words([when for when in week.dates if when < plans.today])
    also = f"Also planned: {dates_in_words(week.other_dates)}." if week.other_dates else ""
    return {
        "week": week.start.isoformat(),
        "dates": _strip(week.start, week.plan.days if week.plan else (), plans),
        "notes": list(filter(None, [past, also])),
        "plan": _plan_view(week.plan),
        "taken_back": _plan_view(week.taken_back),
    }


def _plan_view(roll: Roll | None) -> dict[str, Any] | None:
    if roll is None:
        return None
    return {
        "id": roll.id,
        "days": [day.short for day in roll.days],
        "dates": [when.isoformat() for when in roll.dates],
        "dice": [
            {"value": it, "colour": colour}
            for it, colour in zip((roll.blue, roll.white), roll.colours, strict=True)
        ],
        "time": roll.time,
        "origin": roll.origin,
    }


def roll_view(row: history.Row, plans: Plans) -> dict[str, Any]:
    roll = plans.rolls.get(row.roll) or row.as_roll()
    return {
        "days": [],
        "dice": row.as_json().get("dice", []),
        **(_plan_view(roll) or {}),
        **{name: getattr(row, name) for name in ("id", "time", "mode", "origin", "told")},
        "result": row.result.replace("; ", " · "),
        "strip": _strip(roll.week, roll.days, plans) if roll else [],
        "withdrawn": bool(roll and roll.status is RollStatus.TAKEN_BACK),
        "replaced": bool(roll and roll.status is RollStatus.REPLACED),
    }


def _outlines(scene: LiveView, state: State) -> dict[str, Any]:
    outcome = scene.obstacle if scene.obstacle and state.game.dice_count is None else scene.outcome
    doubts = outcome.doubts if isinstance(outcome, Refusal) else ()
    return {
        "width": scene.frame.shape[1],
        "height": scene.frame.shape[0],
        "tray": scene.area,
        "own_tray": state.calibration.tray is not None,
        "calibrated": scene.calibrated,
        "learnt": _learnt(scene.known, scene.frame.shape[1], state),
        "dice": [die_json(die) for die in outcome.dice] if outcome else [],
        "doubts": [spot_json(spot) for spot in doubts],
    }


def _learnt(known: Learnt, width_px: int, state: State) -> dict[str, Any]:
    pair = state.calibration.known_pair
    return {
        "throws": known.count,
        "throws_needed": MEMORY.throws_to_learn,
        "die_px": known.die_share and round(known.die_share * width_px),
        "flat": known.flat is not None,
        "pair": pair.colours if pair and pair.is_for(state.game.colours) else None,
        "floor": known.knows_floor,
        "landings": known.landing_box is not None,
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
