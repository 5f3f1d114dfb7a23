"""What `run` and `demo` share: the device and its panel, on a terminal, until it ends or is stopped."""

import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firmware.app import Device, open_device
from firmware.cli.console import Console
from firmware.config import Settings
from firmware.devices.interfaces import Hardware, Output
from firmware.devices.network import links, token_for
from firmware.devices.terminal import JsonLines, Terminal
from firmware.errors import HardwareError, InputError
from firmware.storage.files import Home
from firmware.storage.locks import Running, is_service, lock_running
from firmware.storage.settings import usable_settings

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator

log = logging.getLogger(__name__)

# deploy/vendor-data writes it before it starts the old release again. It lasts until the Pi is switched off.
UPGRADE_FAILED = Path("/run/bluesday-upgrade-failed")
RETRY_PANEL_S = 2.0


class FailedUpgrade(Output):
    """Has the panel show, among the troubles, why an upgrade from the card was undone."""

    def __init__(self) -> None:
        self.trouble = UPGRADE_FAILED.read_text().strip()


class Serving:
    """Runs the device, and builds it again from its files whenever the panel has changed them."""

    device: Device  # The one that was built last.

    def __init__(
        self,
        home: Home,
        flags: Mapping[str, Any],
        hardware_for: Callable[[Settings], Hardware],
        console: Console,
        *,
        simulator: "Simulator | None" = None,
    ) -> None:
        self._home, self._flags, self._hardware_for = home, flags, hardware_for
        self._console, self._simulator = console, simulator
        self._running, self._stopped = Running(), False
        self._signals = ExitStack()  # They are caught from when there is first a device to stop.

    def run(self, player: Callable[["Serving"], None] | None = None, *, wait: bool = False) -> None:
        """The player, if any, works the device from a thread of its own. `wait` is --wait-for-camera."""
        with self._signals:
            with self._opened(None, wait=wait):
                if player:
                    threading.Thread(target=player, args=(self,), daemon=True).start()
                self.device.loop.run()
            while self.device.loop.reopening and not self._stopped:
                if self.device.camera.is_running:  # Only the end of the program makes it let go.
                    raise HardwareError("The camera did not stop, so Bluesday must be started again.")
                with self._opened(self.device, wait=True):
                    if not self._stopped:
                        self.device.loop.run()

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self._stopped = True
        self.device.loop.stop()

    def _panel_addresses(self) -> list[str]:
        """Where the panel is, as a person would type it. The token is never shown on a display."""
        settings = self.device.settings
        found = links(settings.host, self._running.port or settings.port, None) if settings.panel else []
        return [link.removeprefix("http://").rstrip("/") for link in found]

    @contextmanager
    def _opened(self, old: Device | None, *, wait: bool) -> Iterator[None]:
        home, console = self._home, self._console
        settings, mistakes = usable_settings(home)
        settings = replace(settings, **self._flags)
        settings = replace(settings, port=settings.port or self._running.port or 0)
        for mistake in mistakes:
            log.warning("%s: %s", home.settings, mistake)
        outputs: list[Output] = [Terminal(console.aside, settings.first_day)]
        if console.as_json:
            outputs.append(JsonLines(sys.stdout, settings.camera))
        if UPGRADE_FAILED.exists():
            outputs.append(FailedUpgrade())
        with ExitStack() as stack:
            self.device = stack.enter_context(
                open_device(
                    settings,
                    home,
                    self._hardware_for(settings),
                    outputs=outputs,
                    wait_for_camera=wait,
                    mistakes=mistakes,
                    flagged=self._flags.keys(),
                    panel_addresses=self._panel_addresses,
                    old=old,
                )
            )
            if old is None:
                self._signals.enter_context(_stopping_on_signals(self.stop))
            else:
                gc.collect()  # An old panel's reader takes megabytes that Python does not count.
            announced, self._running = self._running, Running()
            if settings.panel:
                try:
                    self._running = stack.enter_context(self._panel(announced))
                except InputError as error:
                    if not wait:
                        raise
                    log.warning("%s Going on without the panel, and trying again.", error)
                    stack.enter_context(self._trying_the_panel(announced))
            stack.enter_context(lock_running(home.running, self._running))
            yield

    @contextmanager
    def _panel(self, announced: Running) -> Iterator[Running]:
        """Serve the panel, and say where it is unless that has been said."""
        from firmware.panel.server import open_panel

        host = self.device.settings.host
        with open_panel(self.device, self._simulator) as port:
            if (running := Running(host=host, port=port)) != announced:
                # The service's output goes to the journal, which is no place for the token.
                token = None if is_service() else token_for(host, self._home.token)
                for link in (found := links(host, port, token)):
                    self._console.tell(f"The panel is at {link}")
                if token:
                    self._console.show_qr(found)
            yield running

    @contextmanager
    def _trying_the_panel(self, announced: Running) -> Iterator[None]:
        """At boot, the address that it is to listen on may come late."""
        ending = threading.Event()

        def keep_trying() -> None:
            while not ending.wait(RETRY_PANEL_S):
                with suppress(InputError), self._panel(announced):
                    ending.wait()

        (thread := threading.Thread(target=keep_trying, name="late panel", daemon=True)).start()
        try:
            yield
        finally:
            ending.set()
            thread.join(timeout=5)


@contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Left alone, SIGTERM would end Python with the LEDs lit and the camera held."""
    before = {number: signal.signal(number, lambda *_: stop()) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
