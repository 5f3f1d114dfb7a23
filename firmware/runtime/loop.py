"""Runs the machine and carries out its effects. It owns the state, the displays and the writes."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from firmware.core import events
from firmware.core.machine import step, view
from firmware.core.plans import Plans
from firmware.core.results import ROLLS, JsonObject, Refused, Result
from firmware.core.screen import Screen
from firmware.core.state import State
from firmware.devices.interfaces import Display
from firmware.errors import InputError, error_message
from firmware.runtime import notices
from firmware.runtime.camera_thread import CameraThread
from firmware.runtime.messages import (
    Calibrate,
    Finished,
    ForgetTaught,
    Idle,
    Message,
    PlanChange,
    Reopen,
    Request,
)
from firmware.runtime.outputs import OutputThread
from firmware.runtime.planner import Planner
from firmware.runtime.watchdog import notify
from firmware.storage import taught
from firmware.storage.files import Home
from firmware.storage.refused import keep_refused
from firmware.storage.saved_games import save_game
from vision.media.pixels import Frame

log = logging.getLogger(__name__)

TICK_S = 0.05
PRESSES = (events.Pressed, events.Tapped)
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
        panel_addresses: Callable[[], Sequence[str]],
    ) -> None:
        self._state, self._inbox, self._camera = state, inbox, camera
        self._displays, self._outputs, self._planner, self._home = displays, outputs, planner, home
        self._panel_addresses = panel_addresses
        self._troubles: dict[int | str, str] = {}
        self._shown: Screen | None = None
        self._plans: Plans | None = None
        self._unsaved_games: dict[str, JsonObject] = {}
        self._waiting: deque[Message] = deque()  # Taken from the inbox, and not yet handled.
        self._ended = threading.Event()
        self.snapshot = Snapshot(state=state, screen=view(state))
        self.reopening = False  # Whether it ended so that the device can be built again.
        self.switching_off = False  # Whether it ended so that the Pi can be switched off.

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
                    if self.reopening:
                        return
                else:
                    self._handle_or_warn(message)
                while waiting and not (self._state.reading or self._state.rechecking):
                    waiting.pop().reached.set()
                now_s = time.monotonic()
                if (
                    now_s - pinged_s > PING_EVERY_S
                    and now_s - self._camera.heartbeat_s < CAMERA_STUCK_AFTER_S
                ):
                    pinged_s = now_s
                    notify("WATCHDOG=1")
                    self._save_games()
        finally:
            self._save_games()
            self._ended.set()
            notify("WATCHDOG=1" if self.reopening else "STOPPING=1")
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
            and not self._state.question
            and isinstance(message, PRESSES)
            and not self._waiting
            and not self._inbox.empty()
        ):
            if not isinstance(following := self._inbox.get(), PRESSES):
                self._waiting.append(following)
        return message

    def _handle_or_warn(self, event: events.Event) -> None:
        """A choice by the button can be refused too, if what it was about has changed meanwhile."""
        try:
            self._handle(event)
        except InputError as error:
            log.warning("%s", error)

    def _handle(self, event: events.Event) -> None:
        """Step the machine and carry out its effects. A result is stored before anything shows it."""
        self._state, effects = step(self._state, event, time.monotonic())
        results = []
        for effect in effects:
            match effect:
                case events.StoreAndPublish():
                    results.append(self._store(effect))
                case events.SaveGame(name, saved):
                    self._unsaved_games[name] = saved
                    self._save_games()
                case events.Remember():
                    self._remember(effect)
                case events.TakeBack() | events.Restore():
                    self._planner.change(effect)
                case events.StartCalibration():
                    self._calibrate()
                case events.ShowAddress():
                    self._step_again(events.Say(notices.panel_address(self._panel_addresses())))
                case events.SwitchOff():
                    self.switching_off = True
                    self.stop()
                case _:
                    self._camera.ask(effect)
        self._show()
        for result in results:
            for output in self._outputs:
                output.publish(result)
            if isinstance(result, Refused) and (frame := getattr(event, "frame", None)) is not None:
                self._keep_refused_frame(frame, result)

    def _store(self, effect: events.StoreAndPublish) -> Result:
        stored = self._planner.store(effect.game, effect.result, effect.in_place_of)
        if stored.status in ROLLS:
            self._step_again(events.RollStored(stored))
        return stored

    def _step_again(self, event: events.Event) -> None:
        """Tell the machine how an effect went, before anything is shown."""
        self._state, effects = step(self._state, event, time.monotonic())
        for effect in effects:
            assert isinstance(effect, events.SetWatching)
            self._camera.ask(effect)

    def _apply(self, request: Request) -> None:
        if not request.done.set_running_or_notify_cancel():
            return
        try:
            if isinstance(request.change, PlanChange):
                self._planner.change(request.change)
                self._show()
            elif isinstance(request.change, ForgetTaught):
                taught.forget(self._home.taught, request.change.picture_id)
            elif isinstance(request.change, Reopen):
                self._prepare_to_reopen(request.change)
            elif isinstance(request.change, events.Event):
                self._handle(request.change)
        except InputError as error:
            request.done.set_exception(error)
        else:
            request.done.set_result("")

    def _prepare_to_reopen(self, reopen: Reopen) -> None:
        if self._state.reading:
            raise InputError("The dice are being read. Try again in a moment.")
        self._save_games()
        reopen.first()
        self._unsaved_games.clear()
        self.reopening = True

    def _calibrate(self) -> None:
        request = Request(Calibrate())
        request.done.add_done_callback(lambda done: self.post(events.Say(notices.after_calibrating(done))))
        self._camera.ask(request)

    def _remember(self, effect: events.Remember) -> None:
        try:
            faces = [taught.taught_face(effect.frame, lesson) for lesson in effect.lessons]
            complaint = next(
                filter(None, taught.learn(self._home.taught, faces, overrule=effect.overrule)), None
            )
        except InputError as error:
            complaint = f"I cannot remember that. {error}"
        self._step_again(events.Remembered(complaint))

    def _save_games(self) -> None:
        """Save each game that has changed. One that cannot be saved is tried again later."""
        for name, saved in list(self._unsaved_games.items()):
            try:
                save_game(self._home.data, name, saved)
            except InputError as error:
                self._complain(name, f"The game is not saved yet, so a power cut would lose it. {error}")
            else:
                del self._unsaved_games[name]
                self._troubles.pop(name, None)

    def _complain(self, about: int | str, trouble: str) -> None:
        if self._troubles.get(about) != trouble:
            log.warning("%s", trouble)
        self._troubles[about] = trouble

    def _keep_refused_frame(self, frame: Frame, refused: Refused) -> None:
        try:
            keep_refused(self._home.refused, frame, refused.refusal)
        except (InputError, OSError) as error:
            log.warning("The refused frame was not kept. %s", error)

    def _show(self) -> None:
        if (plans := self._planner.plans()) != self._state.plans:
            self._step_again(events.PlansChanged(plans))
        screen = view(self._state)
        for number, display in enumerate(self._displays):
            try:
                display.show(screen, time.monotonic())
                self._troubles.pop(number, None)
            except Exception as error:  # One broken display must not take the others with it.
                self._complain(number, error_message(error, "A display"))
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
