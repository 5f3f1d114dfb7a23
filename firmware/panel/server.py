"""Serves the panel through waitress, on threads of its own."""

import errno
import json
import logging
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from firmware.app import Device
from firmware.core.results import Fault
from firmware.devices.network import token_for
from firmware.errors import InputError, cause
from firmware.panel import backups
from firmware.panel.routes import create_app
from firmware.panel.uploads import MAX_BYTES, TOO_LARGE

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator

MAX_CONNECTIONS = 80
TLS_GREETING = b"\x16"
# Waitress takes in this much, on disk, before the app sees it. On more it answers, and hangs up.
MAX_REQUEST_BYTES = 4 * MAX_BYTES


class _ExplainedError(ErrorTask):  # type: ignore[misc]
    """Gives waitress's own refusal of a huge upload in the words of the app's."""

    def execute(self) -> None:
        if self.request.error.code == 413:
            why = backups.TOO_LARGE if getattr(self.request, "path", "") == backups.RESTORE else TOO_LARGE
            body = json.dumps(Fault(why).to_json()).encode()
            response = ("413 Content Too Large", [("Content-Type", "application/json")], body)
            self.request.error.to_response = lambda *_: response
        super().execute()


class _Channel(HTTPChannel):  # type: ignore[misc]
    error_task_class = _ExplainedError

    def received(self, data: bytes) -> bool:
        """For webcal://, an iPhone tries TLS first. It tries plain HTTP only once that has failed."""
        if self.request is None and data.startswith(TLS_GREETING):
            self.handle_close()
            return False
        return bool(super().received(data))


@contextmanager
def open_panel(device: Device, simulator: "Simulator | None" = None) -> Iterator[int]:
    """Serve the page, and give its port."""
    host = device.settings.host
    token = token_for(host, device.home.token)
    logging.getLogger("waitress").setLevel(logging.ERROR)  # Queued and dropped polls are normal.
    with _listen(host, device.settings.port) as listener:
        channels: dict[int, Any] = {}
        server = create_server(
            create_app(device, token, simulator),
            channels,
            sockets=[listener],
            threads=4,
            channel_timeout=20,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        server.channel_class = _Channel
        stopping = threading.Event()

        def serve() -> None:
            while not stopping.is_set():
                wasyncore.loop(0.2, map=channels, count=1)
                _make_room([channel for channel in channels.values() if hasattr(channel, "requests")])

        thread = threading.Thread(target=serve, name="panel", daemon=True)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            stopping.set()
            thread.join()
            server.task_dispatcher.shutdown(timeout=2)
            wasyncore.close_all(channels)


def _make_room(channels: Collection[Any]) -> None:
    """Drop the connections that have been idle longest, or stalled ones would use up waitress's 100."""
    if len(channels) > MAX_CONNECTIONS:
        idle = sorted(
            (channel for channel in channels if not channel.requests), key=attrgetter("last_activity")
        )
        for channel in idle[: len(channels) - MAX_CONNECTIONS]:
            channel.handle_close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Bluesday. Choose another with --port."
            ) from error
        raise InputError(
            f"The panel cannot listen on {host}, port {port}: {cause(error)}. Check --host and --port."
        ) from error
