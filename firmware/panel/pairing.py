"""The routes that let a phone in, and shut every phone out again. core/pairing.py has the rules."""

import secrets

from flask import Flask, Response, abort, jsonify, request

from firmware.app import Device
from firmware.core import commands
from firmware.core.state import Phone, PhoneStatus, State
from firmware.devices.network import links
from firmware.panel.guard import Keys, give_token, matches
from firmware.panel.json_api import Json, carry_out, posts
from procedure.days import Day

TICKET = "bluesday_ticket"  # The cookie by which a page that is loaded again finds its request.
NO_NEED = "Only this machine can open the panel, so there is nobody to shut out."


def add_pairing(app: Flask, device: Device, keys: Keys) -> None:
    post = posts(app, device)

    def answer(ticket: str | None) -> Response:
        """How a request stands. Once the phone has been let in, this gives it the token."""
        with keys.lock:
            phone = _phone_with(ticket, device.loop.snapshot.state)
            if phone and phone.status is PhoneStatus.WAITING:
                leds = [Day(digit).full for digit in divmod(phone.number, 10)]
                return jsonify(status=phone.status, number=phone.number, leds=leds)
            response = jsonify(status=phone.status if phone else PhoneStatus.CLOSED)
            if phone and phone.status is PhoneStatus.LET_IN and keys.token:
                give_token(response, keys.token)
            return response

    @post("pair")
    def ask() -> Response:
        known = _phone_with(request.cookies.get(TICKET), device.loop.snapshot.state)
        ticket = known.ticket if known else secrets.token_urlsafe(18)
        carry_out(device, commands.AskToPair(ticket, request.remote_addr or "", secrets.randbits(32)))
        response = answer(ticket)
        response.set_cookie(TICKET, ticket, path="/api/pair", httponly=True, samesite="Strict")
        return response

    @post("pair/answer")
    def follow() -> Response:
        return answer(request.cookies.get(TICKET))

    @app.get("/api/addresses")
    def addresses() -> Json:
        """What another phone can open, to ask to be let in."""
        return {"addresses": links(device.settings.host, int(request.environ["SERVER_PORT"]), None)}

    post("let-in")(commands.LetIn)

    @post("shut-out")
    def shut_out() -> Json:
        if not keys.token:
            abort(400, NO_NEED)
        with keys.lock:
            carry_out(device, commands.ForgetPhones())
            keys.replace()
        return {"status": "ok"}


def _phone_with(ticket: str | None, state: State) -> Phone | None:
    return next((phone for phone in state.phones if matches(ticket, phone.ticket)), None)
