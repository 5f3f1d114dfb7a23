"""The routes for questions, for telling and correcting dice, and for what was taught."""

from flask import Flask, Response, abort

from firmware.app import Device
from firmware.core import events
from firmware.panel.json_api import Json, optional_field, required_field, wait_for_change
from firmware.runtime.messages import ForgetTaught
from firmware.storage import taught


def add_teaching(app: Flask, device: Device) -> None:
    @app.post("/api/answer")
    def answer() -> tuple[Json, int]:
        return wait_for_change(device, events.Chose(required_field("id", int), required_field("choice", int)))

    @app.post("/api/tell")
    def tell() -> tuple[Json, int]:
        values = tuple(required_field("values", list))
        return wait_for_change(
            device, events.Told(values, attempt=optional_field("attempt", int), by_question=False)
        )

    @app.post("/api/correct")
    def correct() -> tuple[Json, int]:
        die, value = required_field("die", int), required_field("value", int)
        return wait_for_change(device, events.Corrected(die, value, optional_field("attempt", int)))

    @app.post("/api/use-colours")
    def use_colours() -> tuple[Json, int]:
        return wait_for_change(device, events.UseColours(optional_field("attempt", int)))

    @app.post("/api/teach")
    def teach() -> tuple[Json, int]:
        return wait_for_change(device, events.Teach(required_field("on", bool)))

    @app.get("/api/taught")
    def pictures() -> Json:
        faces = taught.load_taught(device.home.taught)
        listed = [{"id": taught.id_of(face), "value": face.value, "colour": face.colour} for face in faces]
        return {"pictures": listed, "limit": taught.MOST_PICTURES}

    @app.get("/api/taught/<picture_id>.png")
    def taught_picture(picture_id: str) -> Response:
        faces = {taught.id_of(face): face for face in taught.load_taught(device.home.taught)}
        if picture_id not in faces:
            abort(404, "That picture has been removed.")
        return Response(taught.png_of(faces[picture_id]), mimetype="image/png")

    @app.post("/api/taught/forget")
    def forget_taught() -> tuple[Json, int]:
        picture_id = None if optional_field("all", bool) else required_field("id", str)
        return wait_for_change(device, ForgetTaught(picture_id))
