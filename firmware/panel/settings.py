"""The routes that show and change the settings."""

import re
from datetime import time
from functools import partial

from flask import Flask, abort

from firmware.app import Device
from firmware.config import KEYS, Settings
from firmware.core.events import Say
from firmware.core.games import GAMES
from firmware.core.screen import Screen, ScreenKind
from firmware.panel.json_api import Json, json_body, wait_for_change
from firmware.runtime.messages import Reopen
from firmware.storage.settings import change_settings, leave_out_mistakes, usable_settings
from procedure.days import Day

# Not the pins, where a slip can short one, nor the panel's own address, where it would shut the owner out.
CHANGEABLE = (
    "mode", "games", "auto", "dice", "first_day", "camera.source", "camera.mains_hz",
    "calendar.time", "calendar.minutes", "calendar.reminder_minutes",
    *(key for key in KEYS if key.startswith(("display.", "mqtt."))),
)  # fmt: skip
PASSWORD = "mqtt.password"
HELLO = Screen(kind=ScreenKind.NOTICE, headline="Hello", lines=("This display works.",))


def add_settings(app: Flask, device: Device) -> None:
    path = device.home.settings

    @app.get("/api/settings")
    def show_settings() -> Json:
        flags = {key for key in CHANGEABLE if KEYS[key][0] in device.flagged}
        settings, mistakes = usable_settings(path)
        return {
            "values": {key: _as_written(settings, key) for key in CHANGEABLE if key != PASSWORD},
            "has_password": bool(settings.mqtt_password),
            "set_by_flags": sorted(flags),
            "mistakes": mistakes,
            "games": list(GAMES),
        }

    @app.post("/api/settings")
    def change() -> tuple[Json, int]:
        """Takes the keys that are to change, as in {"display.oled": "ssd1306"}."""
        changes = json_body()
        for key in changes:
            if key not in CHANGEABLE:
                abort(400, f"{key} cannot be changed from the panel.")
            if KEYS[key][0] in device.flagged:
                abort(409, f"{key} is set by a flag of the command that runs the device.")
        if not is_a_camera(changes.get("camera.source", "pi")):
            abort(400, 'From the panel, camera.source must be "pi", or a webcam such as "usb:0".')
        return wait_for_change(device, Reopen(partial(change_settings, path, changes)))

    @app.post("/api/settings/mend")
    def mend() -> tuple[Json, int]:
        return wait_for_change(device, Reopen(partial(leave_out_mistakes, path)))

    @app.post("/api/hello")
    def hello() -> tuple[Json, int]:
        return wait_for_change(device, Say(HELLO))


def is_a_camera(source: object) -> bool:
    """Any other source names a file, which the panel would then show."""
    return isinstance(source, str) and bool(re.fullmatch(r"pi|usb:[0-9]{1,3}", source))


def _as_written(settings: Settings, key: str) -> object:
    match value := getattr(settings, KEYS[key][0]):
        case Day():
            return value.full
        case time():
            return value.isoformat("minutes")
        case None:
            return "" if key == "calendar.time" else False
    return value
