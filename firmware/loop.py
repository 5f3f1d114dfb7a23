"""Runs the machine and carries out its effects. It owns the state, the displays and the writes."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from queue import Empty, SimpleQueue

from firmware.capture import CameraThread, Finished, Framed
from firmware.core.events import Capture, Event, NotStored, Report, Store, Tick
from firmware.core.game import Fields
from firmware.core.machine import State, step, view
from firmware.core.screen import Screen
from firmware.devices.parts import Display
from firmware.errors import BluesdayError, InputError
from firmware.history import History
from firmware.refused import keep_refused
from firmware.watchdog import notify
from vision.pixels import Frame

log = logging.getLogger(__name__)

TICK_S = 0.05
PING_EVERY_S = 2.0
# A camera can hang inside the kernel. Only a restart helps then, so the pings stop.
CAMERA_STUCK_AFTER_S = 45.0

# An Event of the threading module asks to be set once nothing is being read.
Message = Event | Framed | Finished | threading.Event


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The device as other threads may read it."""

    state: State
    screen: Screen
    troubles: tuple[str, ...] = ()


class Loop:
    def __init__(
        self,
        state: State,
        inbox: SimpleQueue[Message],
        camera: CameraThread,
        displays: Sequence[Display],
        history: History,
        refused: Path,
        report: Callable[[Fields], None],
    ) -> None:
        self._state, self._inbox, self._camera, self._displays = state, inbox, camera, displays
        self._history, self._refused, self._report = history, refused, report
        self._troubles: dict[int, str] = {}
        self._ended = threading.Event()
        self.snapshot = Snapshot(state=state, screen=view(state))

    def post(self, message: Message) -> None:
        """Safe from any thread, and from a signal handler."""
        self._inbox.put(message)

    def stop(self) -> None:
        self.post(Finished())

    def wait_until_shown(self) -> bool:
        """Wait for the answer to everything posted so far. False means that the loop has ended."""
        shown = threading.Event()
        self.post(shown)
        while not (shown.wait(TICK_S) or self._ended.is_set()):
            pass
        return shown.is_set()

    def run(self) -> None:
        waiting: list[threading.Event] = []
        pinged_s = float("-inf")
        self._camera.watching = self._state.watching
        self._camera.start()
        self._handle(Tick())
        notify("READY=1")
        try:
            while not isinstance(message := self._next(), Finished):
                if isinstance(message, threading.Event):
                    waiting.append(message)
                elif isinstance(message, Framed):
                    self._handle(message.seen, message.frame)
                else:
                    self._handle(message)
                while waiting and not self._state.reading:
                    waiting.pop().set()
                now_s = time.monotonic()
                if now_s - pinged_s > PING_EVERY_S and now_s - self._camera.beat_s < CAMERA_STUCK_AFTER_S:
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
            return Tick()

    def _handle(self, event: Event, frame: Frame | None = None) -> None:
        """The roll is stored before anything shows it."""
        self._state, effects = step(self._state, event, time.monotonic())
        self._camera.watching = self._state.watching
        if isinstance(event, Tick) and self._state.fault and effects:
            self._camera.doubted = True
        warning: Fields = {}
        refusal = None
        for effect in effects:
            match effect:
                case Capture():
                    self._camera.ask(effect)
                case Store(game, fields):
                    warning, refusal = self._store(game, fields), fields.get("reason")
                case Report(fields):
                    self._report({**fields, **warning})
        self._show()
        if refusal and frame is not None:
            try:
                keep_refused(self._refused, frame, str(refusal))
            except (InputError, OSError) as error:
                log.warning("The refused frame was not kept. %s", error)

    def _store(self, game: str, fields: Fields) -> Fields:
        try:
            self._history.add(game, fields, datetime.now().astimezone())
        except InputError as error:
            warning = f"Not saved. {error}"
            log.warning("%s", warning)
            if "dice" in fields:
                self._state, _ = step(self._state, NotStored(warning), time.monotonic())
            return {"warning": warning}
        return {}

    def _show(self) -> None:
        screen = view(self._state)
        for number, display in enumerate(self._displays):
            try:
                display.show(screen, time.monotonic())
                self._troubles.pop(number, None)
            except Exception as error:  # One broken display must not take the others with it.
                trouble = str(error) if isinstance(error, BluesdayError) else f"A display failed: {error!r}"
                if self._troubles.get(number) != trouble:
                    log.warning("%s", trouble)
                self._troubles[number] = trouble
        self.snapshot = Snapshot(state=self._state, screen=screen, troubles=tuple(self._troubles.values()))
