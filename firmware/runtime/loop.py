"""Runs the machine and carries out its effects. It owns the state, the displays and the writes."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from firmware.core import events
from firmware.core.machine import State, step, view
from firmware.core.plans import Plans
from firmware.core.results import ROLLS, Refused, Result
from firmware.core.screen import Screen
from firmware.devices.interfaces import Display
from firmware.errors import InputError, error_message
from firmware.runtime.camera_thread import CameraThread
from firmware.runtime.messages import Finished, Idle, Message, PlanChange, Request
from firmware.runtime.outputs import OutputThread
from firmware.runtime.planner import Planner
from firmware.runtime.watchdog import notify
from firmware.storage.files import Home
from firmware.storage.refused import keep_refused
from firmware.storage.saved_games import save_game
from vision.media.pixels import Frame

log = logging.getLogger(__name__)

TICK_S = 0.05
PRESSES = (events.Pressed,)
PING_EVERY_S = 2.0
# A camera can hang inside the kernel. Only a restart helps then, so the pings stop.
CAMERA_STUCK_AFTER_S = 45.0


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The device as other threads may read it."""

    state: State
    screen: Screen
    troubles: tuple[str, ...] = ()
    title: str = ""  # That of the calendar's events.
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
        self._plans: Plans | None = None
        self._waiting: deque[Message] = deque()  # Taken from the inbox, and not yet handled.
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
        self._show()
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
        """The next message. During a fault, presses that have queued up count as one."""
        try:
            message = self._waiting.popleft() if self._waiting else self._inbox.get(timeout=TICK_S)
        except Empty:
            return events.Tick()
        while (
            self._state.fault
            and isinstance(message, PRESSES)
            and not self._waiting
            and not self._inbox.empty()
        ):
            if not isinstance(following := self._inbox.get(), PRESSES):
                self._waiting.append(following)
        return message

    def _handle(self, event: events.Event) -> None:
        """Step the machine and carry out its effects. A result is stored before anything shows it."""
        self._state, effects = step(self._state, event, time.monotonic())
        results = []
        for effect in effects:
            if isinstance(effect, events.StoreAndPublish):
                results.append(self._store(effect))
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

    def _store(self, effect: events.StoreAndPublish) -> Result:
        stored = self._planner.store(effect.game, effect.result)
        if stored.status in ROLLS:
            self._state, _ = step(self._state, events.RollStored(stored), time.monotonic())
        return stored

    def _apply(self, request: Request) -> None:
        if not request.done.set_running_or_notify_cancel():
            return
        try:
            if isinstance(request.change, PlanChange):
                self._planner.change(request.change)
                self._show()
            elif isinstance(request.change, events.Event):
                self._handle(request.change)
        except InputError as error:
            request.done.set_exception(error)
        else:
            request.done.set_result("")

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
        if (plans := self._planner.plans()) != self._state.plans:
            self._state, _ = step(self._state, events.PlansChanged(plans), time.monotonic())
        screen = view(self._state)
        for number, display in enumerate(self._displays):
            try:
                display.show(screen, time.monotonic())
                self._troubles.pop(number, None)
            except Exception as error:  # One broken display must not take the others with it.
                if self._troubles.get(number) != (trouble := error_message(error, "A display")):
                    log.warning("%s", trouble)
                self._troubles[number] = trouble
        for output in self._outputs:
            if screen != self._shown:
                output.show(screen)
            if plans != self._plans:
                output.plan(plans)
        self._shown, self._plans = screen, plans
        troubles = (*self._troubles.values(), *(output.trouble for output in self._outputs if output.trouble))
        self.snapshot = Snapshot(
            state=self._state,
            screen=screen,
            troubles=troubles,
            title=self._planner.title,
            changes=self._planner.changes,
        )
