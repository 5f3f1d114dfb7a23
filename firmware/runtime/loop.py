"""Runs the machine and carries out its effects. It owns the state, the displays and the writes."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

from firmware.core import events
from firmware.core.calibration import Area
from firmware.core.commands import Command, Press, Say, Tap
from firmware.core.events import Report
from firmware.core.machine import step, view
from firmware.core.results import Refused
from firmware.core.screen import Screen, ScreenKind
from firmware.core.state import State
from firmware.devices.interfaces import Display, Output
from firmware.errors import BluesdayError, InputError, error_message
from firmware.runtime.camera_thread import CameraThread, Finished
from firmware.storage import clock, taught
from firmware.storage.refused import cut_to_tray, keep_refused
from firmware.storage.store import Store

log = logging.getLogger(__name__)

TICK_S = 0.05
# The watchdog is fed this often, and whatever could not be saved or loaded is tried again.
CHORES_EVERY_S = 2.0
# A camera can hang inside the kernel. Only a restart helps then, so the watchdog is no longer fed.
CAMERA_STUCK_AFTER_S = 45.0


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The device as other threads may read it."""

    state: State
    screen: Screen
    troubles: tuple[str, ...] = ()
    display_troubles: tuple[str, ...] = ()  # Those of them that are a display's.
    changes: int = 0  # It rises whenever the history may have changed.


@dataclass(frozen=True)
class Request:
    """An event whose sender waits. `done` ends with the state after it, or with the InputError."""

    event: Command | events.Tick
    until_answered: bool = False  # Whether to wait for the camera too.
    done: "Future[State]" = field(default_factory=Future)


Message = Command | Report | Request | Finished


class Loop:
    def __init__(
        self,
        state: State,
        store: Store,
        inbox: SimpleQueue[Message],
        *,
        camera: CameraThread,
        displays: Sequence[Display],
        outputs: Sequence[Output],
        panel_addresses: Callable[[], Sequence[str]],
    ) -> None:
        self._state, self._store, self._inbox, self._camera = state, store, inbox, camera
        self._displays, self._outputs, self._panel_addresses = displays, outputs, panel_addresses
        self._troubles: dict[int | str, str] = {}
        self._waiting: list[Request] = []  # For the camera's answer.
        self._chores_s = float("-inf")
        self._tidied_at = self._changes = 0
        self._shown: Snapshot | None = None
        self._ended = threading.Event()
        self.snapshot = Snapshot(state=state, screen=view(state))
        self.exit: events.Exit | None = None  # Why the machine ended it, if it did.

    def post(self, message: Message) -> None:
        """Safe from any thread, and from a signal handler."""
        self._inbox.put(message)

    def stop(self) -> None:
        self.post(Finished())

    @property
    def reopening(self) -> bool:
        return self.exit is not None and not self.exit.switch_off

    def wait_until_shown(self) -> bool:
        """Wait for the answer to everything posted so far. False means that the loop has ended."""
        self.post(request := Request(events.Tick(), until_answered=True))
        while not (request.done.done() or self._ended.is_set()):
            with suppress(TimeoutError):
                request.done.result(TICK_S)
        for output in self._outputs:
            output.catch_up()
        return request.done.done()

    def run(self) -> None:
        self.start()
        notify("READY=1")
        error: BluesdayError | None = None
        try:
            for message in self._messages():
                if isinstance(message, Finished):
                    error = message.error
                    break
                self.handle(message)
        finally:
            self._store.save()
            self._ended.set()
            notify("WATCHDOG=1" if self.reopening else "STOPPING=1")
        if error:
            raise error

    def _messages(self) -> Iterator[Message]:
        """What was posted, or a tick. During a fault, presses that have queued up count as one."""
        follows_a_press = False
        while not self.exit:
            follows_a_press &= not self._inbox.empty()
            try:
                message = self._inbox.get(timeout=TICK_S)
            except Empty:
                message = events.Tick()
            is_futile = bool(
                self._state.fault and not self._state.question and isinstance(message, Press | Tap)
            )
            if not (is_futile and follows_a_press):
                yield message
            follows_a_press = is_futile

    def start(self) -> None:
        self._camera.ask(events.SetWatching(self._state.watching))
        self._camera.start()
        self._load(again=True)
        self._show()
        self._cut_refused_frames()

    def handle(self, message: Command | Report | Request) -> None:
        """Take one message through the machine, and show what came of it."""
        request = message if isinstance(message, Request) else None
        event = message.event if isinstance(message, Request) else message
        if request and not request.done.set_running_or_notify_cancel():
            return
        if isinstance(event, Command | events.Tick):
            self._load()
        if clock.moment().s - self._chores_s > CHORES_EVERY_S:
            self._do_chores(idle=isinstance(event, events.Tick))
        afterwards: list[events.Publish | events.SaveLearnt] = []
        try:
            afterwards = self._step(event)
            self._waiting += [request] if request else []
        except InputError as error:
            if request:
                request.done.set_exception(error)
            else:
                self._step(events.Failed(str(error)))
        self._show()
        for each in afterwards:
            if isinstance(each, events.Publish):
                self._publish(each)
            else:
                self._store.save_learnt(each)
        for waiting in [
            it for it in self._waiting if not (it.until_answered and self._state.waits_for_camera)
        ]:
            self._waiting.remove(waiting)
            waiting.done.set_result(self._state)

    def _step(self, event: Command | Report) -> list[events.Publish | events.SaveLearnt]:
        """Step the machine and carry out its effects. A result is saved before anything shows it."""
        state, effects = step(self._state, event, clock.moment())
        for effect in effects:  # If one of these fails, the step does not count.
            if isinstance(effect, events.SetUp) and not effect.is_saved:
                self._store.save_set_up(effect)
            elif isinstance(effect, events.Exit):
                self._prepare_to_exit(effect)
        self._state = state
        if saves := [effect for effect in effects if isinstance(effect, events.Save)]:
            self._save(saves)
        for effect in effects:
            if isinstance(effect, events.ToCamera):
                self._camera.ask(effect)
            elif isinstance(effect, events.ToTaught):
                self._step(self._learn(effect))
            elif isinstance(effect, events.FindAddress):
                self._step(Say(_address_screen(self._panel_addresses())))
        if any(isinstance(effect, events.SetUp) for effect in effects):
            self._cut_refused_frames()
        return [effect for effect in effects if isinstance(effect, events.Publish | events.SaveLearnt)]

    def _save(self, saves: Sequence[events.Save] = ()) -> None:
        self._store.save(saves)
        if self._store.warning != self._state.not_saved:
            self._step(events.SavingChanged(self._store.warning))

    def _load(self, *, again: bool = False) -> None:
        """Take up whatever another program has changed."""
        try:
            if calibration := self._store.changed_calibration():
                self._step(events.CalibrationLoaded(calibration))
        except InputError as error:  # The one in use stays.
            log.warning("%s", error)
        try:
            if loaded := self._store.load(clock.now().date(), again=again):
                self._troubles.pop("history", None)
                self._changes += 1
                self._step(loaded)
        except InputError as error:
            self._complain("history", str(error))

    def _do_chores(self, *, idle: bool) -> None:
        if time.monotonic() - self._camera.heartbeat_s < CAMERA_STUCK_AFTER_S:
            notify("WATCHDOG=1")
        if idle and not self._state.waits_for_camera:
            self._save()
            self._load(again="history" in self._troubles)
            if (
                self._tidied_at != self._changes
                and self._state.plans.clock_is_set
                and not self._store.waiting
            ):
                with suppress(InputError):  # It is tried again.
                    self._store.tidy()
                    self._tidied_at = self._changes
            self._chores_s = clock.moment().s

    def _prepare_to_exit(self, exit_: events.Exit) -> None:
        self._store.save()
        if exit_.prepare:
            exit_.prepare()
        if exit_.afresh:
            self._store.waiting.clear()
        self.exit = exit_

    def _learn(self, effect: events.ToTaught) -> events.Learnt | events.PicturesTaken:
        try:
            return taught.carry_out(effect, self._store.taught_faces())
        except InputError as error:
            return events.Learnt(events.ChangeLessons(), f"I cannot remember that. {error}")

    def _complain(self, about: int | str, trouble: str) -> None:
        if self._troubles.get(about) != trouble:
            log.warning("%s", trouble)
        self._troubles[about] = trouble

    def _publish(self, published: events.Publish) -> None:
        result = replace(published.result, warning=self._store.failure)
        for output in self._outputs:
            output.publish(result)
        if isinstance(result, Refused) and published.frame is not None:
            try:
                keep_refused(self._store.home.refused, published.frame, result.refusal, self._tray)
            except (InputError, OSError) as error:
                log.warning("The refused frame was not kept. %s", error)

    @property
    def _tray(self) -> Area:
        return self._state.calibration.tray or self._store.settings.tray

    def _cut_refused_frames(self) -> None:
        try:
            cut_to_tray(self._store.home.refused, self._tray)
        except (InputError, OSError) as error:
            log.warning("The refused frames were not cut down to the tray. %s", error)

    def _show(self) -> None:
        state, shown = self._state, self._shown
        screen = shown.screen if shown and shown.state is state else view(state)
        for number, display in enumerate(self._displays):
            try:
                display.show(screen, time.monotonic())
                self._troubles.pop(number, None)
            except Exception as error:  # One broken display must not take the others with it.
                self._complain(number, error_message(error, "A display"))
        for output in self._outputs:
            if not shown or screen != shown.screen:
                output.show(screen)
            if not shown or state.plans != shown.state.plans:
                output.plan(state.plans)
        troubles = (*self._troubles.values(), *(output.trouble for output in self._outputs if output.trouble))
        self._shown = self.snapshot = Snapshot(
            state=state,
            screen=screen,
            troubles=troubles,
            display_troubles=tuple(why for about, why in self._troubles.items() if isinstance(about, int)),
            changes=self._changes,
        )


def _address_screen(addresses: Sequence[str]) -> Screen:
    if not addresses:
        return Screen(
            kind=ScreenKind.REFUSAL, headline="The panel is off", lines=("Install it with --panel.",)
        )
    return Screen(kind=ScreenKind.NOTICE, headline="The panel is at", lines=tuple(addresses))


def notify(news: str) -> None:
    """Tell systemd that the service is up and still turning. By hand, it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(news.encode(), "\0" + address[1:] if address.startswith("@") else address)
