"""The running device's way to the disk. Whatever cannot be saved waits in one queue, and is tried again."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import partial
from sqlite3 import Connection
from types import UnionType
from typing import Any

from firmware.config import Settings
from firmware.core import events
from firmware.core.calibration import Calibration
from firmware.core.events import Save
from firmware.core.results import Fault, Refused
from firmware.errors import InputError
from firmware.storage import calendars, clock, database, history, plans, taught
from firmware.storage.calibration import calibration_stamps, load_calibration, save_learnt, usable_calibration
from firmware.storage.fairness import update_running_count
from firmware.storage.files import Home, stamp_of
from firmware.storage.saved_games import save_game
from firmware.storage.settings import change_settings
from vision.stages.taught import TaughtFace

log = logging.getLogger(__name__)
ToHistory = events.AddAttempt | events.AddCorrection | events.ChangePlans | events.SaveTitle


class Store:
    """Only the loop's thread may change it. It outlasts a restart of the device's parts."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self.home, self.settings = home, settings
        self.waiting: list[Save] = []
        self.failure: str | None = None  # Why they wait.
        self._last_attempt: events.AddAttempt | None = None
        self._loaded_for: object = None
        self._calibration_stamps: object = None  # As this device last read or wrote those files.

    @property
    def warning(self) -> str | None:
        """The failure, unless only refusals and faults wait, which nobody would miss."""
        attempts = (it.result if isinstance(it, events.AddAttempt) else it for it in self.waiting)
        return None if all(isinstance(it, Refused | Fault) for it in attempts) else self.failure

    def save(self, saves: Iterable[Save] = ()) -> None:
        """Add these to the queue, and write all of it that can be written: each file once, whole or not."""
        self.waiting += filter(self._is_news, saves)
        failures = [
            self._write(events.SaveGame, self._write_games),
            self._write(events.ChangeLessons, self._write_lessons),
            self._write(ToHistory, self._write_history),
        ]
        before, self.failure = self.failure, next(filter(None, failures), None)
        if self.failure not in (None, before):
            log.warning("%s", self.failure)

    def load(self, today: date, *, again: bool = False) -> events.Loaded | None:
        """The history with what waits for it, or None if nothing can have changed."""
        situation = today, stamp_of(self.home.history)
        if situation == self._loaded_for and not again:
            return None
        self._loaded_for = situation
        changes = [it for it in self.waiting if isinstance(it, events.ChangePlans)]
        with database.reading(self.home.history, self.settings.first_day) as db:
            rolls = plans.recent_rolls(db, min([today, *(change.today for change in changes)]))
            titles = [calendars.stored_title(db, self.settings)]
        for change in changes:
            rolls = dict(change.applied_to(rolls).rolls)
        titles += (it.title for it in self.waiting if isinstance(it, events.SaveTitle))
        return events.Loaded(rolls, titles[-1])

    def load_calibration(self) -> Calibration:
        self._calibration_stamps = calibration_stamps(self.home)
        return usable_calibration(self.home.calibration)

    def changed_calibration(self) -> Calibration | None:
        """The calibration, if another program has changed it. A damaged one raises InputError."""
        before, self._calibration_stamps = self._calibration_stamps, calibration_stamps(self.home)
        return None if before == self._calibration_stamps else load_calibration(self.home.calibration)

    def save_set_up(self, set_up: events.SetUp) -> None:
        """This does not wait in the queue: it is saved now, or not at all."""
        dice = {"dice": list(map(str, set_up.dice))} if set_up.dice else {}
        try:
            change_settings(self.home, dice, set_up.calibration)
        except InputError as error:
            raise InputError(f"Nothing has changed. {error}") from error
        self._calibration_stamps = calibration_stamps(self.home)

    def save_learnt(self, effect: events.SaveLearnt) -> None:
        """This does not wait in the queue."""
        save_learnt(self.home.learnt, effect.learnt)
        self._calibration_stamps = calibration_stamps(self.home)

    def unsaved_lessons(self) -> list[events.ChangeLessons]:
        """Safe from any thread."""
        return [it for it in self.waiting if isinstance(it, events.ChangeLessons)]

    def taught_faces(self) -> list[TaughtFace]:
        return taught.changed(taught.load_taught(self.home.taught), self.unsaved_lessons())

    def tidy(self) -> None:
        """Bring the calendar's events and the running count up to date. Neither is on a press's path."""
        calendars.record_events(self.home.history, self.settings, clock.now())
        with suppress(InputError):  # It only saves time, and takes too long to be tried again and again.
            update_running_count(self.home.history, self.settings.first_day)

    def _is_news(self, save: Save) -> bool:
        """Presses during one fault are stored once."""
        if not isinstance(save, events.AddAttempt):
            return True
        before, self._last_attempt = self._last_attempt, save
        return not (before and isinstance(save.result, Fault) and save.result == before.result)

    def _write(self, kind: type | UnionType, write: Callable[[list[Any]], None]) -> str | None:
        if saves := [it for it in self.waiting if isinstance(it, kind)]:
            try:
                write(saves)
            except InputError as error:
                return f"Not saved yet, so a power cut would lose it. {error}"
            self.waiting = [it for it in self.waiting if not isinstance(it, kind)]
        return None

    def _write_games(self, saves: list[events.SaveGame]) -> None:
        for game in {save.game.name: save.game for save in saves}.values():
            save_game(self.home.data, game)

    def _write_lessons(self, saves: list[events.ChangeLessons]) -> None:
        taught.change_taught(self.home.taught, saves)

    def _write_history(self, saves: list[ToHistory]) -> None:
        database.write(self.home.history, self.settings.first_day, partial(self._change_history, saves))

    def _change_history(self, saves: list[ToHistory], db: Connection) -> None:
        for save in saves:
            match save:
                case events.AddAttempt():
                    history.add_attempt(db, save)
                case events.AddCorrection():
                    history.add_correction(db, save)
                case events.ChangePlans():
                    plans.change_plans(db, save)
                case events.SaveTitle(title):
                    calendars.set_title(db, self.settings, title)
