"""Helpers for the JSON routes: reading a request's body, and waiting for the loop."""

from contextlib import suppress
from typing import Any

from flask import abort, request

from firmware.app import Device
from firmware.core.events import MoveMade
from firmware.runtime.messages import Replan, Request

Json = dict[str, Any]
ACCEPTED = ({"status": "accepted"}, 202)
MOST_BODY_BYTES = 2000
ANSWER_WITHIN_S = 10


def json_body() -> Json:
    found = None
    if 0 < (request.content_length or 0) < MOST_BODY_BYTES:
        with suppress(RecursionError):
            found = request.get_json(silent=True)
    if not isinstance(found, dict):
        abort(400, "Send a small JSON object.")
    return found


def required_field(name: str) -> Any:
    if name not in json_body():
        abort(400, f'Send a JSON object with "{name}".')
    return json_body()[name]


def wait_for_change(device: Device, change: Replan | MoveMade) -> tuple[Json, int]:
    """Wait for the loop to make a change. Its refusal comes out as an InputError."""
    device.loop.post(asked := Request(change))
    try:
        asked.done.result(ANSWER_WITHIN_S)
    except TimeoutError:
        abort(503, "The device is busy. Look again in a moment.")
    return ACCEPTED
