"""Starts the panel for `run` and `demo`, and says where it is."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from firmware.app import Device
from firmware.cli.console import Console
from firmware.errors import InputError
from firmware.panel.access import links, token_for
from firmware.panel.server import open_panel
from firmware.storage.locks import Running, is_service

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator

log = logging.getLogger(__name__)

RETRY_S = 2.0


@contextmanager
def start_panel(
    device: Device, simulator: "Simulator | None", console: Console, *, announced: Running, wait: bool
) -> Iterator[Running]:
    """Serve the panel. With `wait`, keep trying if it cannot listen: at boot, its address may come late."""
    host, ending = device.settings.host, threading.Event()

    @contextmanager
    def panel() -> Iterator[Running]:
        with open_panel(device, simulator, _checks) as port:
            if (running := Running(host=host, port=port)) != announced:
                _announce(console, host, port, token_for(host, device.home.token))
            yield running

    def keep_trying() -> None:
        while not ending.wait(RETRY_S):
            with suppress(InputError), panel():
                ending.wait()

    with ExitStack() as stack:
        try:
            running = stack.enter_context(panel())
        except InputError as error:
            if not wait:
                raise
            log.warning("%s Going on without the panel, and trying again.", error)
            running, thread = Running(), threading.Thread(target=keep_trying, name="late panel", daemon=True)
            thread.start()
            stack.callback(thread.join, timeout=5)
            stack.callback(ending.set)
        yield running


def _checks(device: Device) -> list[dict[str, str]]:
    from firmware.doctor.checks import (
        live_findings,
    )  # It loads the renderer, which a real device seldom needs.

    return live_findings(device)


def _announce(console: Console, host: str, port: int, token: str | None) -> None:
    found = links(host, port, token)
    for link in found:
        # The service's output goes to the journal, which is no place for the token.
        console.tell(f"The panel is at {link.partition('?')[0] if is_service() else link}")
    if token and not is_service():
        console.show_qr(found)
