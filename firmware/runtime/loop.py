"""Runs the machine and carries out its effects. It owns the state, the displays and the writes."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from queue import Empty, SimpleQueue

from firmware.core import events
from firmware.core.machine import State, step, view
from firmware.core.results import ROLLS, Refused, Result
from firmware.core.screen import Screen
from firmware.devices.interfaces import Display, Week
from firmware.errors import InputError, error_message
from firmware.runtime.camera_thread import CameraThread
from firmware.runtime.messages import Finished, Idle, Message, Replan, Request
from firmware.runtime.outputs import OutputThread
from firmware.runtime.planner import Planner
from firmware.runtime.watchdog import notify
from firmware.storage.files import Home
from firmware.storage.plans import Plan
from firmware.storage.refused import keep_refused
from firmware.storage.saved_games import save_game
from vision.media.pixels import Frame

log = logging.getLogger(__name__)

TICK_S = 0.05
PING_EVERY_S = 2.0
# A camera can hang inside the kernel. Only a restart helps then, so the pings stop.
CAMERA_STUCK_AFTER_S = 45.0


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The device as other threads may read it."""

    state: State
    screen: Screen
    troubles: tuple[str, ...] = ()
    plan: Plan | None = None
    changes: int = 0  # It rises whenever the history may have changed.


class Loop:
    def __init__(
        self,
        state: State,
        inbox: SimpleQueue[Message],
        *,
        camera: CameraThread,
        displays: Sequence[Display],
        outputs: Sequence[OutputThread],
        planner: Planner,
        home: Home,
    ) -> None:
        self._state, self._inbox, self._camera = state, inbox, camera
        self._displays, self._outputs, self._planner, self._home = displays, outputs, planner, home
        self._troubles: dict[int | str, str] = {}
        self._shown: Screen | None = None
        self._week: Week | None = None
        self._changes = 0
        self._ended = threading.Event()
        self.snapshot = Snapshot(state=state, screen=view(state))

    def post(self, message: Message) -> None:
        """Safe from any thread, and from a signal handler."""
        self._inbox.put(message)

    def stop(self) -> None:
        self.post(Finished())

    def wait_until_shown(self) -> bool:
        """Wait for the answer to everything posted so far. False means that the loop has ended."""
        self.post(idle := Idle())
        while not (idle.reached.wait(TICK_S) or self._ended.is_set()):
            pass
        for output in self._outputs:
            output.catch_up()
        return idle.reached.is_set()

    def run(self) -> None:
        waiting: list[Idle] = []
        pinged_s = float("-inf")
        self._camera.ask(events.SetWatching(self._state.watching))
        self._camera.start()
        self._handle(events.PlanChanged(self._planner.week(date.today()).days))
        notify("READY=1")
        try:
            while not isinstance(message := self._next(), Finished):
                if isinstance(message, Idle):
                    waiting.append(message)
                elif isinstance(message, Request):
                    self._apply(message)
                else:
                    self._handle(message)
                while waiting and not self._state.reading:
                    waiting.pop().reached.set()
                now_s = time.monotonic()
                if (
                    now_s - pinged_s > PING_EVERY_S
                    and now_s - self._camera.heartbeat_s < CAMERA_STUCK_AFTER_S
                ):
                    pinged_s = now_s
                    notify("WATCHDOG=1")
        finally:
            self._ended.set()
            notify("STOPPING=1")
        if message.error:
            raise message.error

    def _next(self) -> Message:
        try:
            return self._inbox.get(timeout=TICK_S)
        except Empty:
            return events.Tick()

    def _handle(self, event: events.Event) -> None:
        """Step the machine and carry out its effects. A result is stored before anything shows it."""
        self._state, effects = step(self._state, event, time.monotonic())
        results = []
        for effect in effects:
            if isinstance(effect, events.StoreAndPublish):
                results.append(self._store(effect.game, effect.result))
            elif isinstance(effect, events.SaveGame):
                self._save(effect)
            else:
                self._camera.ask(effect)
        self._show()
        for result in results:
            for output in self._outputs:
                output.publish(result)
            if isinstance(result, Refused) and (frame := getattr(event, "frame", None)) is not None:
                self._keep_refused_frame(frame, result)

    def _store(self, game: str, result: Result) -> Result:
        stored = self._planner.store(game, result, datetime.now().astimezone())
        self._changes += 1
        if result.status in ROLLS:
            for event in (
                events.RollStored(stored),
                events.PlanChanged(self._planner.week(date.today()).days),
            ):
                self._state, _ = step(self._state, event, time.monotonic())
        return stored

    def _apply(self, request: Request) -> None:
        try:
            match request.change:
                case events.MoveMade() as move:
                    self._handle(move)
                case Replan(weeks_ahead):
                    self._planner.replan(date.today(), weeks_ahead)
                    self._changes += 1
                    self._handle(events.PlanChanged(self._planner.week(date.today()).days, by_hand=True))
        except InputError as error:
            request.done.set_exception(error)
        else:
            request.done.set_result(None)

    def _save(self, effect: events.SaveGame) -> None:
        try:
            save_game(self._home.data, effect.game, effect.saved)
            self._troubles.pop(effect.game, None)
        except InputError as error:
            self._troubles[effect.game] = f"The game is not saved, so a restart would lose it. {error}"
            log.warning("%s", self._troubles[effect.game])

    def _keep_refused_frame(self, frame: Frame, refused: Refused) -> None:
        try:
            keep_refused(self._home.refused, frame, refused.refusal)
        except (InputError, OSError) as error:
            log.warning("The refused frame was not kept. %s", error)

    def _show(self) -> None:
        screen = view(self._state)
        for number, display in enumerate(self._displays):
            try:
                display.show(screen, time.monotonic())
                self._troubles.pop(number, None)
            except Exception as error:  # One broken display must not take the others with it.
                if self._troubles.get(number) != (trouble := error_message(error, "A display")):
                    log.warning("%s", trouble)
                self._troubles[number] = trouble
        week = self._planner.week(date.today())
        for output in self._outputs:
            if screen != self._shown:
                output.show(screen)
            if week != self._week:
                output.plan(week)
        self._shown, self._week = screen, week
        troubles = (*self._troubles.values(), *(output.trouble for output in self._outputs if output.trouble))
        self.snapshot = Snapshot(
            state=self._state,
            screen=screen,
            troubles=troubles,
            plan=self._planner.latest,
            changes=self._changes,
        )
