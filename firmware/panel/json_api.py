"""What the routes for commands share: reading a request's body, and waiting for the device to act on it."""

import inspect
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import UnionType
from typing import Any, get_args, get_origin

from flask import Flask, abort, request
from flask.typing import ResponseReturnValue

from firmware.app import Device
from firmware.core.commands import Command
from firmware.core.state import State
from firmware.runtime.loop import Request

Json = dict[str, Any]
Route = Callable[..., Command | ResponseReturnValue | None]
MAX_BODY_BYTES = 2000
BEGIN_WITHIN_S = 10
KINDS = {int: "a whole number", str: "text", list: "a list", bool: "true or false"}


def posts(app: Flask, device: Device) -> Callable[[str], Callable[[Route], None]]:
    """A decorator for POST routes under /api/. A route's parameters are the fields of its JSON body.

    Any other body is refused. If the route returns a command, the device carries it out before the answer.
    So a command's class can be a route itself.
    """

    def register(path: str, route: Route) -> None:
        parameters = inspect.signature(route).parameters

        def handle() -> ResponseReturnValue:
            answer = route(**_checked(_json_body(), parameters))
            if isinstance(answer, Command):
                carry_out(device, answer)
            return ({"status": "accepted"}, 202) if answer is None or isinstance(answer, Command) else answer

        app.add_url_rule(f"/api/{path}", path, handle, methods=["POST"])

    return lambda path: lambda route: register(path, route)


def carry_out(device: Device, command: Command, *, until_answered: bool = False) -> State:
    """The state after a command. A refusal raises InputError. One that is not begun in time is dropped."""
    device.loop.post(asked := Request(command, until_answered))
    with suppress(TimeoutError):
        return asked.done.result(min(BEGIN_WITHIN_S, seconds_left()))
    if asked.done.cancel():
        abort(503, "The device is busy, so nothing was done. Try again in a moment.")
    return asked.done.result()


@contextmanager
def one_at_a_time(lock: threading.Lock, busy: str) -> Iterator[None]:
    """Refuse a request while another holds the lock. These take memory that a small Pi cannot spare twice."""
    if not lock.acquire(blocking=False):
        abort(429, f"{busy} Try again in a moment.")
    try:
        yield
    finally:
        lock.release()


def seconds_left() -> float:
    """How long the page will wait for this request. It names its deadline by the clock in /api/state."""
    return request.headers.get("X-Not-After", math.inf, float) - time.monotonic()


def _json_body() -> Json:
    found = None
    if (request.content_length or 0) < MAX_BODY_BYTES and request.args.keys() <= {"token"}:
        with suppress(RecursionError):
            found = request.get_json(force=True, silent=True) if request.get_data() else {}
    if not isinstance(found, dict):
        abort(400, 'Send a small JSON object as the body, such as {"id": 1}, or no body at all.')
    return found


def _checked(body: Json, parameters: Mapping[str, inspect.Parameter]) -> Json:
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return body  # The route checks its own.
    for name in body.keys() - parameters.keys():
        abort(400, f'"{name}" is no field of this route. It takes {", ".join(parameters) or "none"}.')
    for name, parameter in parameters.items():
        kind, value = _type_of(parameter), body.get(name)
        if name not in body and parameter.default is not parameter.empty:
            continue
        if name not in body or (
            kind in KINDS and (type(value) is not kind or (kind is int and abs(body[name]) >= 2**63))
        ):
            abort(400, f'Send a JSON object whose "{name}" is {KINDS.get(kind, "given")}.')
    return body


def _type_of(parameter: inspect.Parameter) -> Any:
    """`int` for `int | None`, and `list` for `list[int]`."""
    annotation = parameter.annotation
    return (
        get_args(annotation)[0] if isinstance(annotation, UnionType) else get_origin(annotation) or annotation
    )
