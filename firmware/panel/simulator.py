"""The routes that work the demo's simulated dice and button."""

import io
from typing import TYPE_CHECKING

from flask import Flask, Response, abort

from firmware.app import Device
from firmware.panel.json_api import Json, posts

if TYPE_CHECKING:
    from firmware.devices.simulator import Simulator


def bench_view(simulator: "Simulator") -> Json:
    return {
        "make": simulator.make,
        "makes": simulator.MAKES,
        "leds": [day.short for day in simulator.lit()],
        "hand": [{"value": die.value, "colour": die.colour, "kept": die.kept} for die in simulator.to_keep()],
        "troubles": sorted(simulator.troubles),
    }


def add_simulator(app: Flask, device: Device, simulator: "Simulator") -> None:
    post = posts(app, device)
    simulator.watch(lambda: device.loop.snapshot.state)

    @post("throw")
    def throw() -> Json:
        return {"thrown": simulator.throw()}

    @post("make")
    def set_make(make: str) -> None:
        if make not in simulator.MAKES:
            abort(400, f"The make must be one of {', '.join(simulator.MAKES)}.")
        simulator.set_make(make)

    @post("keep")
    def keep(die: int, on: bool) -> None:
        if not simulator.keep(die, on):
            abort(409, "That die is no longer there to keep. Look again.")

    @post("button")
    def push_button(push: str) -> None:
        pushes = {"tap": simulator.tap, "down": simulator.push, "up": simulator.let_go}
        if push not in pushes:
            abort(400, f"The push must be one of {', '.join(pushes)}.")
        pushes[push]()

    @post("empty")
    def empty() -> None:
        simulator.empty()

    @post("trouble")
    def set_trouble(trouble: str, on: bool) -> None:
        if trouble not in simulator.TROUBLES:
            abort(400, f"The trouble must be one of {', '.join(simulator.TROUBLES)}.")
        simulator.set_trouble(trouble, on)

    @app.get("/api/oled.png")
    def oled() -> Response:
        file = io.BytesIO()
        simulator.oled.picture().save(file, "PNG")
        return Response(file.getvalue(), mimetype="image/png")
