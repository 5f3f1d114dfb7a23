"""The panel's routes. They post commands and read snapshots; none touches the hardware."""

import secrets
from importlib.metadata import version
from typing import TYPE_CHECKING

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from firmware.app import Device
from firmware.core import commands
from firmware.core.commands import Command
from firmware.core.games import game_named
from firmware.core.results import Fault
from firmware.devices.network import feed_path
from firmware.errors import ConfirmError, ConflictError, InputError, SettingError, cause
from firmware.panel.backups import add_backups, restore_view
from firmware.panel.guard import Keys, guard
from firmware.panel.json_api import Json, posts, seconds_left
from firmware.panel.pages import add_pages
from firmware.panel.pairing import add_pairing
from firmware.panel.past import add_past
from firmware.panel.setup import add_setup
from firmware.panel.simulator import add_simulator, bench_view
from firmware.panel.uploads import add_uploads
from firmware.panel.views import Preview, state_view
from firmware.panel.weeks import add_weeks
from firmware.panel.wording import for_a_phone, state_for_a_phone
from firmware.runtime.camera_thread import Wake

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator


def create_app(device: Device, token: str | None, simulator: "Simulator | None" = None) -> Flask:
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]  # Days must stay in the week's order.
    keys = Keys(device.home, token)
    guard(app, device.settings.host, keys)
    add_pages(app)
    add_pairing(app, device, keys)
    add_uploads(app, device)
    add_weeks(app, device)
    add_past(app, device)
    add_setup(app, device)
    add_backups(app, device, keys)
    _explain_errors(app)
    _add_play(app, device)
    if simulator:
        add_simulator(app, device, simulator)
    preview, run = Preview(), secrets.token_hex(4)  # The page can tell one run from the next.
    about = {"version": version("bluesday"), **restore_view(device.home)}

    @app.get("/api/state")
    def state() -> Json:
        hardware = {"simulated": simulator is not None, "bench": simulator and bench_view(simulator)}
        access = {"feed": feed_path(keys.feed), "needs_token": keys.token is not None}
        return {**state_for_a_phone(state_view(device)), **hardware, **access, **about, "run": run}

    @app.before_request
    def refuse_late_commands() -> None:
        if request.method == "POST" and seconds_left() < 0:
            abort(408, "That came too late, so nothing was done. Try again.")

    @app.get("/api/preview.jpg")
    def picture() -> Response:
        device.camera.ask(Wake(for_a_viewer=True))
        if (scene := device.camera.live_view) is None:
            return Response(status=204)
        content, focus = preview.of(scene)
        return Response(content, mimetype="image/jpeg", headers={"X-Focus-Score": str(focus)})

    return app


def _explain_errors(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return dict(Fault(error.description or "").to_json()), error.code or 500

    @app.errorhandler(OSError)
    def disk_failed(error: OSError) -> tuple[Json, int]:
        return dict(Fault(f"The device cannot use its disk: {cause(error)}.").to_json()), 507

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> tuple[Json, int]:
        confirm = {"confirm": True} if isinstance(error, ConfirmError) else {}
        setting = {"setting": error.key} if isinstance(error, SettingError) else {}
        answer = {**Fault(for_a_phone(str(error))).to_json(), **confirm, **setting}
        return answer, 409 if isinstance(error, ConflictError) else 400


def _add_play(app: Flask, device: Device) -> None:
    post = posts(app, device)

    @post("press")
    def press() -> None:
        device.loop.post(commands.Press())

    @post("mode")
    def switch_game(mode: str) -> Command:
        try:
            return commands.SwitchGame(game_named(mode))
        except ValueError as wanted:
            abort(400, f"The mode must be {wanted}.")

    @post("move")
    def make_move(**move: object) -> Command:
        return commands.MakeMove(move)

    @post("answer")
    def answer(id: int, choice: int) -> Command:
        return commands.Choose(id, choice)

    @post("tell")
    def tell(values: list[int], attempt: int | None = None) -> Command:
        return commands.Tell(tuple(values), attempt, by_question=False)

    @post("correct")
    def correct(
        die: int, value: int, attempt: int | None = None, also: list[list[int]] | None = None
    ) -> Command:
        if not all(type(pair) is list and list(map(type, pair)) == [int, int] for pair in also or ()):
            abort(400, 'Each of "also" is a list of two whole numbers: a die and its value.')
        return commands.CorrectDie(die, value, attempt, tuple((place, face) for place, face in also or ()))

    post("remember")(commands.Remember)
    post("undo-told")(commands.Undo)
    post("use-colours")(commands.UseColours)
