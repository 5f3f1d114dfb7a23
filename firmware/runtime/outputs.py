"""Keeps an output that fails or stalls from delaying or breaking anything else."""

import logging
import threading
import time
from contextlib import suppress
from functools import partial
from queue import Full, Queue

from firmware.core.plans import Plans
from firmware.core.results import Result
from firmware.core.screen import Screen
from firmware.devices.interfaces import Output
from firmware.errors import error_message

log = logging.getLogger(__name__)

# An output that is further behind than this misses messages.
MAX_WAITING = 1000
# Nobody waits for one that has been busy with a single call for this long.
STALLED_AFTER_S = 0.5


class OutputThread(Output):
    """Calls an output in order, on a thread of its own."""

    def __init__(self, output: Output) -> None:
        self._output, self._name = output, f"The {type(output).__name__} output"
        self._calls: Queue[partial[None] | None] = Queue(MAX_WAITING)
        self._busy_since_s: float | None = None
        self._failure: str | None = None
        self._thread = threading.Thread(target=self._run, name="output", daemon=True)
        self._thread.start()

    def show(self, screen: Screen) -> None:
        self._send(partial(self._output.show, screen))

    def publish(self, result: Result) -> None:
        self._send(partial(self._output.publish, result))

    def plan(self, plans: Plans) -> None:
        self._send(partial(self._output.plan, plans))

    @property
    def trouble(self) -> str | None:  # type: ignore[override]
        return self._failure or self._output.trouble

    def _send(self, call: "partial[None]") -> None:
        try:
            self._calls.put_nowait(call)
        except Full:
            self._complain(f"{self._name} has stalled, and is missing messages.")

    def catch_up(self) -> None:
        """Wait until the output has had all its messages, unless it has stalled."""
        while self._calls.unfinished_tasks and self._thread.is_alive():
            if time.monotonic() - (self._busy_since_s or time.monotonic()) > STALLED_AFTER_S:
                return
            time.sleep(0.001)

    def close(self) -> None:
        self._send(partial(self._output.close))
        self.catch_up()
        with suppress(Full):
            self._calls.put_nowait(None)

    def _run(self) -> None:
        failing: object = None  # The method that last raised. Only its own success ends the trouble.
        while call := self._calls.get():
            self._busy_since_s = time.monotonic()
            try:
                call()
                if failing in (None, call.func):
                    self._failure = failing = None
            except Exception as error:
                failing = call.func
                self._complain(error_message(error, self._name))
            self._busy_since_s = None
            self._calls.task_done()

    def _complain(self, trouble: str) -> None:
        if trouble != self._failure:
            log.warning("%s", trouble)
        self._failure = trouble
