"""The routes of the Set up page: the settings, the camera, what was taught, the checks and restarting."""

import threading
import time
from collections.abc import Sequence
from functools import partial

from flask import Flask, Response, abort, request

from firmware.app import Device
from firmware.config import FORMS, KEYS, Settings
from firmware.config_kinds import PASSWORD, parse_area
from firmware.core import commands
from firmware.core.commands import Command
from firmware.core.screen import Screen, ScreenKind
from firmware.devices.cameras import is_a_camera
from firmware.doctor import live_findings
from firmware.errors import HardwareError, SettingError
from firmware.panel.json_api import Json, carry_out, one_at_a_time, posts
from firmware.panel.wording import for_a_phone, mistake_for_a_phone, name_of
from firmware.runtime.camera_thread import Wake
from firmware.storage import history, taught
from firmware.storage.files import device_identity
from firmware.storage.report import make_report
from firmware.storage.settings import change_settings, leave_out_mistakes, usable_settings

HELLO = Screen(kind=ScreenKind.NOTICE, headline="Hello", lines=("from Bluesday",))
CAMERA_OPENS_WITHIN_S = 8


def add_setup(app: Flask, device: Device) -> None:
    _add_settings(app, device)
    _add_camera(app, device)
    _add_taught(app, device)
    post, checking = posts(app, device), threading.Lock()

    @app.get("/api/first-visit")
    def first_visit() -> Json:
        """A device is new until it has been calibrated or has read a roll."""
        return {"is_new": not (device.home.calibration.exists() or history.recent(device.home.history, 1))}

    @post("hello")
    def hello() -> Json:
        carry_out(device, commands.Say(HELLO))
        return {"trouble": for_a_phone(_trouble_with("displays", device))}

    def findings() -> Sequence[Json]:
        with one_at_a_time(checking, "The checks are running already."):
            return live_findings(device)

    @post("doctor")
    def doctor() -> Json:
        return {"findings": [_finding_for_a_phone(finding, device) for finding in findings()]}

    @app.get("/api/report.zip")
    def report() -> Response:
        content = make_report(device.home, findings(), pictures=request.args.get("pictures") == "true")
        return Response(content, mimetype="application/zip")

    @post("restart")
    def restart() -> Command:
        return commands.Restart()

    post("switch-off")(commands.SwitchOff)


def _finding_for_a_phone(finding: Json, device: Device) -> Json:
    if finding["check"] != "settings":
        return {**finding, "message": for_a_phone(finding["message"])}
    mistakes = map(mistake_for_a_phone, usable_settings(device.home)[1])
    return {**finding, "message": " ".join(mistakes) or "They have no mistake."}


def _add_settings(app: Flask, device: Device) -> None:
    home, post = device.home, posts(app, device)

    @app.get("/api/settings")
    def show_settings() -> Json:
        settings, mistakes = usable_settings(home)
        shown = [key for key, it in KEYS.items() if it.row and it.kind is not PASSWORD]
        return {
            "values": {key: settings.written(key) for key in shown},
            "forms": {name: _form(name, settings, device) for name in FORMS},
            "mistakes": list(map(mistake_for_a_phone, mistakes)),
        }

    @post("settings")
    def change(**changes: object) -> Command:
        """Takes the keys that are to change, as in {"display.oled": "ssd1306"}."""
        for key, value in changes.items():
            if key not in KEYS or not KEYS[key].row:
                abort(400, f"{key} cannot be changed from the panel.")
            if KEYS[key].name in device.flagged:
                abort(409, f"{name_of(key)} was fixed when Bluesday was started.")
            try:
                KEYS[key].kind.parse(value)
            except ValueError as wanted:
                raise SettingError(f"{name_of(key)} needs {wanted}.", key) from None
        if not is_a_camera(str(changes.get("camera.source", "pi"))):  # The panel would show any file.
            abort(400, 'From the panel, camera.source must be "pi", or a webcam such as "usb:0".')
        return commands.Restart(partial(change_settings, home, changes))

    @post("settings/try")
    def try_out(form: str) -> Json:
        return {"trouble": for_a_phone(_trouble_with(form, device))}

    @post("settings/leave-out")
    def leave_out() -> Command:
        return commands.Restart(partial(leave_out_mistakes, home))


def _trouble_with(form: str, device: Device) -> str:
    """Why the parts that a form sets up do not work. It is empty if nothing is known to be wrong."""
    if form == "displays":
        device.loop.wait_until_shown()
        return " ".join(device.loop.snapshot.display_troubles)
    if form == "camera":
        until_s = time.monotonic() + CAMERA_OPENS_WITHIN_S
        while not (device.loop.snapshot.state.fault or device.camera.live_view):
            if time.monotonic() > until_s:
                return "The camera has sent no picture so far."
            device.camera.ask(Wake(for_a_viewer=True))
            time.sleep(0.1)
        return device.loop.snapshot.state.fault or ""
    if form == "mqtt" and device.settings.mqtt_host:
        from firmware.devices.mqtt import probe

        try:
            probe(device.settings, device_identity(device.home))
        except HardwareError as error:
            return str(error)
    return ""


def _form(name: str, settings: Settings, device: Device) -> Json:
    rows = [
        {
            "key": key,
            "label": it.row.label,
            "needs": it.row.needs.split(),
            "flagged": it.name in device.flagged,
            **it.kind.control,
            **({"is_set": bool(settings.written(key))} if it.kind is PASSWORD else {}),
        }
        for key, it in KEYS.items()
        if it.row and it.row.form == name
    ]
    return {"title": FORMS[name][0], "hint": FORMS[name][1], "rows": rows}


def _add_camera(app: Flask, device: Device) -> None:
    post = posts(app, device)

    @post("tray")
    def set_tray(area: object) -> Json:
        try:
            checked = None if area is None else parse_area(area)
        except ValueError:
            abort(400, "The area must be within the picture, and at least 10% of its width and height.")
        carry_out(device, commands.SetTray(checked))
        return {"status": "ok", "message": "Tray area saved."}

    @post("calibrate")
    def calibrate() -> Json:
        state = carry_out(device, commands.Calibrate(), until_answered=True)
        if not state.notice or state.notice.kind is not ScreenKind.NOTICE:
            why = state.fault or (state.notice and state.notice.lines[0])
            abort(400, for_a_phone(f"Nothing has changed. {why}"))
        return {"status": "ok", "message": f"Calibrated. {state.notice.lines[0]}"}

    @post("forget")
    def forget() -> Json:
        carry_out(device, commands.ForgetCalibration())
        return {"status": "ok", "message": "Calibration forgotten."}


def _add_taught(app: Flask, device: Device) -> None:
    known, post = device.store.taught_faces, posts(app, device)

    post("teach")(commands.Teach)

    @app.get("/api/taught")
    def pictures() -> Json:
        return {"pictures": list(map(taught.listing, known())), "limit": taught.MAX_PICTURES}

    @app.get("/api/taught/<picture_id>.png")
    def taught_picture(picture_id: str) -> Response:
        sitting = device.loop.snapshot.state.teaching
        if not (faces := taught.faces_named([*known(), *(sitting.pictures if sitting else ())], picture_id)):
            abort(404, "That picture has been removed.")
        return Response(taught.png_of(faces[0]), mimetype="image/png")

    @post("taught/forget")
    def forget_taught(id: str = "", all: bool = False) -> Command:
        if not (id or all):
            abort(400, 'Send the "id" of a picture, or "all": true.')
        return commands.ForgetFaces(taught.faces_named(known(), None if all else id))
