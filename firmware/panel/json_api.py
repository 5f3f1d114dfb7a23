"""Helpers for the JSON routes: reading a request's body, and waiting for the device to act on it."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from flask import abort, request

from firmware.app import Device
from firmware.runtime.messages import Change, Request

T = TypeVar("T")
Json = dict[str, Any]
ACCEPTED = ({"status": "accepted"}, 202)
MOST_BODY_BYTES = 2000
BEGIN_WITHIN_S = 10
KINDS = {int: "a whole number", str: "text", list: "a list", bool: "true or false"}


def json_body() -> Json:
    found = None
    if 0 < (request.content_length or 0) < MOST_BODY_BYTES:
        with suppress(RecursionError):
            found = request.get_json(force=True, silent=True)
    if not isinstance(found, dict):
        abort(400, "Send a small JSON object.")
    return found


def required_field(name: str, kind: type[T]) -> T:
    value = json_body().get(name)
    if type(value) is not kind or (isinstance(value, int) and abs(value) >= 2**63):
        abort(400, f'Send a JSON object whose "{name}" is {KINDS[kind]}.')
    return value


def optional_field(name: str, kind: type[T]) -> T | None:
    has_object = request.is_json or request.get_data().lstrip().startswith(b"{")
    given = request.content_length and has_object and json_body().get(name) is not None
    return required_field(name, kind) if given else None


def seconds_left() -> float:
    """How long the page will wait for this request. It names its deadline by the clock in /api/state."""
    return request.headers.get("X-Not-After", math.inf, float) - time.monotonic()


def wait_for_change(device: Device, change: Change) -> tuple[Json, int]:
    """Have the loop make a change. Its refusal comes out as an InputError."""
    wait_for(device.loop.post, change)
    return ACCEPTED


def wait_for(post: Callable[[Request], None], change: Change) -> str:
    """Post a request, and return its message. One that is not begun in time is cancelled."""
    post(asked := Request(change))
    with suppress(TimeoutError):
        return asked.done.result(min(BEGIN_WITHIN_S, seconds_left()))
    if asked.done.cancel():
        abort(503, "The device is busy, so nothing was done. Try again in a moment.")
    return asked.done.result()
