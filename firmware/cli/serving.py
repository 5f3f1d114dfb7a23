"""What `run` and `demo` share: the device on a terminal, until it ends or is stopped."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from firmware.app import Device, open_device
from firmware.cli.console import Console
from firmware.config import Settings
from firmware.devices.interfaces import Hardware, Output
from firmware.devices.terminal import JsonLines, Terminal
from firmware.errors import InputError
from firmware.panel.access import links, token_for
from firmware.runtime.heap import share_one_heap
from firmware.storage.files import Home
from firmware.storage.locks import Running, is_service, lock_running

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator

log = logging.getLogger(__name__)

RETRY_S = 2.0


def serve(
    settings: Settings,
    home: Home,
    hardware: Hardware,
    console: Console,
    *,
    player: Callable[[Device], None] | None = None,
    simulator: "Simulator | None" = None,
    wait_for_camera: bool = False,
) -> None:
    """Run the device. The player, if any, works it from a thread of its own."""
    share_one_heap()
    outputs: list[Output] = [Terminal(console.aside, settings.first_day)]
    if console.as_json:
        outputs.append(JsonLines(sys.stdout, settings.camera))
    with ExitStack() as stack:
        device = stack.enter_context(
            open_device(settings, home, hardware, outputs=outputs, wait_for_camera=wait_for_camera)
        )
        stack.enter_context(_stopping_on_signals(device.loop.stop))
        running = Running()
        if settings.panel:
            panel = partial(_announced_panel, device, simulator, console)
            try:
                running = Running(host=settings.host, port=stack.enter_context(panel()))
            except InputError as error:
                if not wait_for_camera:
                    raise
                log.warning("%s Going on without the panel, and trying again.", error)
                stack.enter_context(_once_possible(panel))
        stack.enter_context(lock_running(home.running, running))
        if player:
            threading.Thread(target=player, args=(device,), daemon=True).start()
        device.loop.run()


@contextmanager
def _announced_panel(device: Device, simulator: "Simulator | None", console: Console) -> Iterator[int]:
    from firmware.panel.server import open_panel

    host = device.settings.host
    with open_panel(device, simulator) as port:
        found = links(host, port, token := token_for(host, device.home.token))
        for link in found:
            # The service's output goes to the journal, which is no place for the token.
            console.tell(f"The panel is at {link.partition('?')[0] if is_service() else link}")
        if token and not is_service():
            console.show_qr(found)
        yield port


@contextmanager
def _once_possible(panel: Callable[[], AbstractContextManager[int]]) -> Iterator[None]:
    """Keep trying to open the panel. At boot, the network may not have given its address yet."""
    ending = threading.Event()

    def keep_trying() -> None:
        while not ending.wait(RETRY_S):
            with suppress(InputError), panel():
                ending.wait()

    thread = threading.Thread(target=keep_trying, name="late panel", daemon=True)
    thread.start()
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
