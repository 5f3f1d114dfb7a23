"""The panel's routes. They post events and read snapshots; none touches the hardware."""

import io
import secrets
from importlib.metadata import version
from typing import TYPE_CHECKING

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from firmware.app import Device
from firmware.config import parse_area
from firmware.core.events import MoveMade, Pressed, SwitchGame
from firmware.core.games import game_named
from firmware.core.results import Fault
from firmware.errors import InputError
from firmware.panel.access import Keys, feed_path
from firmware.panel.backups import add_backups
from firmware.panel.calendar import add_calendar
from firmware.panel.guard import guard
from firmware.panel.json_api import (
    ACCEPTED,
    Json,
    json_body,
    required_field,
    seconds_left,
    wait_for,
    wait_for_change,
)
from firmware.panel.pages import add_pages
from firmware.panel.pairing import add_pairing
from firmware.panel.settings import add_settings
from firmware.panel.teaching import add_teaching
from firmware.panel.upkeep import Checks, add_upkeep
from firmware.panel.uploads import add_uploads
from firmware.panel.views import Preview, bench_view, history_view, state_view
from firmware.runtime.messages import Adjustment, Calibrate, ForgetCalibration, PanelViewed, SetTray
from firmware.storage import history
from firmware.storage.plans import ConflictError, WeekTakenError
from firmware.storage.restoring import kept_folders

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator


def create_app(
    device: Device, token: str | None, simulator: "Simulator | None" = None, checks: Checks = lambda _: ()
) -> Flask:
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]  # Days must stay in the week's order.
    keys = Keys(device.home, token)
    guard(app, device.settings.host, keys)
    add_pages(app)
    add_pairing(app, device, keys)
    add_uploads(app, device)
    add_calendar(app, device)
    add_teaching(app, device)
    add_settings(app, device)
    add_backups(app, device, keys)
    add_upkeep(app, device, checks)
    _explain_errors(app)
    _add_controls(app, device)
    _add_results(app, device)
    if simulator:
        _add_simulator(app, device, simulator)
    preview, run = Preview(), secrets.token_hex(4)  # The page can tell one run from the next.
    about = {"version": version("bluesday"), "restored": bool(kept_folders(device.home))}

    @app.get("/api/state")
    def state() -> Json:
        if simulator:
            simulator.follow(device.loop.snapshot.state.game)
        hardware = {"simulated": simulator is not None, "bench": simulator and bench_view(simulator)}
        access = {"feed": feed_path(keys.feed), "needs_token": keys.token is not None}
        return {**state_view(device), **hardware, **access, **about, "run": run}

    @app.get("/api/preview.jpg")
    def picture() -> Response:
        device.camera.ask(PanelViewed())
        if (scene := device.camera.live_view) is None:
            return Response(status=204)
        content, focus = preview.of(scene)
        return Response(content, mimetype="image/jpeg", headers={"X-Focus-Score": str(focus)})

    return app


def _explain_errors(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return dict(Fault(error.description or "").to_json()), error.code or 500

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> tuple[Json, int]:
        confirm = {"confirm": True} if isinstance(error, WeekTakenError) else {}
        return {**Fault(str(error)).to_json(), **confirm}, 409 if isinstance(error, ConflictError) else 400


def _add_controls(app: Flask, device: Device) -> None:
    @app.before_request
    def refuse_late_commands() -> None:
        if request.method == "POST" and seconds_left() < 0:
            abort(408, "That came too late, so nothing was done. Try again.")

    @app.post("/api/press")
    def press() -> tuple[Json, int]:
        device.loop.post(Pressed())
        return ACCEPTED

    @app.post("/api/mode")
    def mode() -> tuple[Json, int]:
        try:
            name = game_named(json_body().get("mode"))
        except ValueError as wanted:
            abort(400, f"The mode must be {wanted}.")
        return wait_for_change(device, SwitchGame(name))

    @app.post("/api/move")
    def move() -> tuple[Json, int]:
        return wait_for_change(device, MoveMade(json_body()))

    @app.post("/api/tray")
    def tray() -> Json:
        try:
            area = None if (corners := json_body().get("area", ())) is None else parse_area(corners)
        except ValueError:
            abort(400, "The area must be within the picture, and at least 10% of its width and height.")
        return adjust(SetTray(area))

    @app.post("/api/calibrate")
    def calibrate() -> Json:
        return adjust(Calibrate())

    @app.post("/api/forget")
    def forget() -> Json:
        return adjust(ForgetCalibration())

    def adjust(job: Adjustment) -> Json:
        if fault := device.loop.snapshot.state.fault:
            abort(409, fault)
        return {"status": "ok", "message": wait_for(device.camera.ask, job)}


def _add_results(app: Flask, device: Device) -> None:
    @app.get("/api/history")
    def past() -> Json:
        return history_view(device)

    @app.get("/api/first-visit")
    def first_visit() -> Json:
        """A device is new until it has been calibrated or has read a roll."""
        used = device.home.calibration.exists() or history.recent(device.home.history, 1)
        return {"is_new": not used}


def _add_simulator(app: Flask, device: Device, simulator: "Simulator") -> None:
    @app.post("/api/throw")
    def throw() -> Json:
        state = device.loop.snapshot.state
        return {"thrown": simulator.throw(state.game, state.teaching)}

    @app.post("/api/make")
    def make() -> tuple[Json, int]:
        if (name := required_field("make", str)) not in simulator.MAKES:
            abort(400, f"The make must be one of {', '.join(simulator.MAKES)}.")
        simulator.set_make(name)
        return ACCEPTED

    @app.post("/api/keep")
    def keep() -> tuple[Json, int]:
        simulator.keep(required_field("die", int), required_field("on", bool))
        return ACCEPTED

    @app.post("/api/empty")
    def empty() -> tuple[Json, int]:
        simulator.empty()
        return ACCEPTED

    @app.post("/api/trouble")
    def trouble() -> tuple[Json, int]:
        if (name := required_field("trouble", str)) not in simulator.TROUBLES:
            abort(400, f"The trouble must be one of {', '.join(simulator.TROUBLES)}.")
        simulator.set_trouble(name, required_field("on", bool))
        return ACCEPTED

    @app.get("/api/oled.png")
    def oled() -> Response:
        file = io.BytesIO()
        simulator.oled.picture().save(file, "PNG")
        return Response(file.getvalue(), mimetype="image/png")
