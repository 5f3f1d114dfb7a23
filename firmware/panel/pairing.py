"""The routes that let a phone in by the device's button, and shut every phone out again."""

import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass

from flask import Flask, Response, abort, jsonify, request

from firmware.app import Device
from firmware.core.commands import AskToPair, LetIn
from firmware.core.machine import PHONE_ASKS_FOR_S
from firmware.errors import InputError
from firmware.panel.access import Keys
from firmware.panel.guard import give_token, matches
from firmware.panel.json_api import Json, carry_out, posts
from procedure.days import Day
from procedure.dice import FACES

# A phone that could ask for ever would one day be let in by a hold that was meant to change the game.
MAX_UNANSWERED, UNANSWERED_COUNT_FOR_S = 3, 900
# A phone that was let in has this long after the minute to collect the token.
COLLECT_WITHIN_S = 30
NO_NEED = "Only this machine can open the panel, so there is nobody to let in or shut out."


@dataclass(frozen=True)
class Asked:
    ticket: str
    address: str | None
    at_s: float


def add_pairing(app: Flask, device: Device, keys: Keys) -> None:
    unanswered: deque[Asked] = deque(maxlen=100)
    post, lock = posts(app, device), threading.Lock()

    def lately(within_s: float) -> list[Asked]:
        return [asked for asked in unanswered if time.monotonic() - asked.at_s < within_s]

    @post("pair")
    def ask() -> Json:
        if not keys.token:
            abort(400, NO_NEED)
        phone = AskToPair(secrets.token_urlsafe(18), secrets.choice(FACES))
        with lock:
            addresses = [asked.address for asked in lately(UNANSWERED_COUNT_FOR_S)]
            if addresses.count(request.remote_addr) >= MAX_UNANSWERED:
                abort(429, "This phone has asked too often. Try again in a quarter of an hour.")
            try:
                carry_out(device, phone)
            except InputError as busy:
                abort(409, str(busy))
            unanswered.append(Asked(phone.ticket, request.remote_addr, time.monotonic()))
        return {"ticket": phone.ticket, "number": phone.number, "led": Day(phone.number).full}

    @post("pair/answer")
    def collect(ticket: str) -> Response:
        """Says "waiting", "closed" or, once and with the token's cookie, "admitted"."""
        state = device.loop.snapshot.state
        with lock:
            recent = lately(PHONE_ASKS_FOR_S + COLLECT_WITHIN_S)
            asked = next((asked for asked in recent if matches(ticket, asked.ticket)), None)
            if asked and keys.token and state.let_in == asked.ticket:
                unanswered.remove(asked)
                give_token(response := jsonify(status="admitted"), keys.token)
                return response
        is_open = asked and state.question and state.question.choices[0].command == LetIn(asked.ticket)
        return jsonify(status="waiting" if is_open else "closed")

    @post("shut-out")
    def shut_out() -> Json:
        if not keys.token:
            abort(400, NO_NEED)
        with lock:
            unanswered.clear()
            keys.replace()
        return {"status": "ok"}
