"""The routes for the device's checks, and for restarting it and switching it off."""

import threading
from collections.abc import Callable, Sequence

from flask import Flask, abort

from firmware.app import Device
from firmware.core.events import SwitchOff
from firmware.panel.json_api import Json, wait_for_change
from firmware.runtime.messages import Reopen

# Gives the findings of `doctor`, which the panel may not import.
Checks = Callable[[Device], Sequence[Json]]


def add_upkeep(app: Flask, device: Device, checks: Checks) -> None:
    checking = threading.Lock()

    @app.post("/api/doctor")
    def doctor() -> Json:
        if not checking.acquire(blocking=False):  # Each run loads a reader of its own.
            abort(429, "The checks are running already. Try again in a moment.")
        try:
            return {"findings": checks(device)}
        finally:
            checking.release()

    @app.post("/api/restart")
    def restart() -> tuple[Json, int]:
        return wait_for_change(device, Reopen())

    @app.post("/api/switch-off")
    def switch_off() -> tuple[Json, int]:
        return wait_for_change(device, SwitchOff())
