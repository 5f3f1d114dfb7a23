"""Letting a phone in by the button, and shutting it out again."""

import errno
import socket
import urllib.request
from dataclasses import replace

import pytest

from firmware.core import machine as rules
from firmware.core.commands import AskToPair, Hold, LongHold, Press, SwitchGame, Tap, Teach
from firmware.core.events import Observed, Tick
from firmware.core.screen import ScreenKind
from firmware.errors import InputError
from firmware.panel import access, server
from firmware.panel.routes import create_app
from procedure.days import Day
from tests.firmware.test_machine import EMPTY, Machine
from tests.rig import running
from tests.samples import DAYS, eventually, fixture, hand, pair
from vision.stream.observations import AtRest

PHONE = AskToPair("ticket", 4)


def asked(auto=False):
    machine = Machine(auto)
    assert machine.send(PHONE, after_s=1000) == []  # Not even the camera is woken.
    return machine


def test_the_device_shows_the_phones_number_and_a_hold_lets_it_in():
    machine = asked()
    assert (machine.screen.lines[0], machine.screen.lit) == ("Let in phone 4", {Day.THURSDAY})
    machine.send(Hold(), after_s=5)
    machine.send(LongHold(), after_s=2)
    assert (machine.state.let_in, machine.state.question, machine.state.game.name) == ("ticket", None, "days")


@pytest.mark.parametrize("press", [Tap(), Press()])
def test_an_ordinary_press_reads_the_dice_and_admits_nobody(press):
    machine = asked()
    machine.send(press, after_s=5)
    assert machine.screen.kind is ScreenKind.READING
    machine.send(Hold(), after_s=5)
    assert machine.state.let_in is None


def test_a_hold_that_began_before_the_request_changes_the_game():
    machine = asked()
    machine.send(Hold(), after_s=1.2)
    assert (machine.state.let_in, machine.state.question, machine.state.game.name) == (None, None, "yahtzee")


def test_a_throw_without_a_press_is_answered_and_closes_the_request():
    machine = Machine(auto=True)
    machine.send(Observed(AtRest(EMPTY)))
    machine.send(PHONE, after_s=1000)
    machine.send(Observed(AtRest(pair(3, 5))), after_s=5)
    assert (machine.stored[0]["days"], machine.state.question) == (DAYS[3, 5], None)


def test_a_request_is_open_alone_for_a_minute_and_the_device_then_rests():
    machine = asked()
    machine.send(Tick(), after_s=59)
    with pytest.raises(InputError, match="Another phone"):
        machine.send(AskToPair("other", 2))
    machine.send(Tick(), after_s=2)
    assert machine.state.question is None
    with pytest.raises(InputError, match="in use"):
        machine.send(PHONE, after_s=1)


@pytest.mark.parametrize("use", [Press(), LongHold(after_hold=False), Teach(on=True)])
def test_a_request_cannot_interrupt_a_read_a_question_or_teaching(use):
    (machine := Machine()).send(use)
    with pytest.raises(InputError, match="in use"):
        machine.send(PHONE, after_s=1000)


def test_a_request_waits_longer_in_mid_turn():
    (machine := Machine()).send(SwitchGame("yahtzee"))
    machine.press(hand("44216"))
    with pytest.raises(InputError, match="in use"):
        machine.send(PHONE, after_s=60)
    machine.send(PHONE, after_s=100)


def test_a_phone_can_be_let_in_while_the_camera_is_missing():
    machine = Machine()
    machine.state = replace(machine.state, fault="No camera.")
    machine.send(PHONE, after_s=1000)
    machine.send(Hold(), after_s=5)
    assert machine.state.let_in == "ticket"


@pytest.fixture
def rig(home, monkeypatch):
    monkeypatch.setattr(rules, "LEFT_ALONE_S", 0)
    monkeypatch.setattr(rules, "TIME_TO_NOTICE_S", 0)
    with running(home) as rig:
        rig.app = create_app(rig.device, access.load_token(home.token))
        yield rig


def hold(rig):
    rig.device.loop.post(Hold())
    assert rig.device.loop.wait_until_shown()


def answer(phone, ticket):
    return phone.post("/api/pair/answer", json={"ticket": ticket}).json["status"]


def test_only_the_phone_that_asked_gets_in_and_only_after_the_hold(rig):
    phone, other = rig.app.test_client(), rig.app.test_client()
    assert ((page := phone.get("/")).status_code, "hold its button" in page.text) == (401, True)
    ticket = phone.post("/api/pair").json["ticket"]
    assert other.post("/api/pair").status_code == 409
    assert answer(phone, ticket) == "waiting"
    assert {phone.get(f"/api/{part}").status_code for part in ("state", "preview.jpg")} == {401}
    hold(rig)
    assert [answer(other, guess) for guess in ("", "wrong", "é\ud800")] == ["closed"] * 3
    assert (answer(phone, ticket), answer(other, ticket)) == ("admitted", "closed")
    assert [client.get("/api/state").status_code for client in (phone, other)] == [200, 401]


def test_a_phone_that_is_never_answered_must_stop_asking_and_others_need_not(rig):
    phone = rig.app.test_client()
    for _ in range(3):
        ticket = phone.post("/api/pair").json["ticket"]
        rig.press("roll-3-5")
        assert answer(phone, ticket) == "closed"
    assert phone.post("/api/pair").status_code == 429
    assert phone.post("/api/pair", environ_base={"REMOTE_ADDR": "192.0.2.9"}).status_code == 200


def test_another_site_cannot_ask(rig):
    for headers in ({"Origin": "http://other.example"}, {"Host": "other.example"}):
        assert rig.app.test_client().post("/api/pair", headers=headers).status_code == 403


def test_shutting_out_ends_every_token_key_and_ticket(rig, home):
    owner, late, token = rig.app.test_client(), rig.app.test_client(), access.load_token(home.token)
    feed = owner.get(f"/api/state?token={token}").json["feed"]
    ticket = late.post("/api/pair").json["ticket"]
    hold(rig)
    assert owner.post("/api/shut-out").status_code == 200
    assert {owner.get(path).status_code for path in ("/api/state", f"/api/state?token={token}", feed)} == {
        401
    }
    assert answer(late, ticket) == "closed"
    feed = owner.get(f"/api/state?token={access.load_token(home.token)}").json["feed"]
    assert (late.get(feed).status_code, access.load_token(home.feed_key) in feed) == (200, True)


def test_the_names_that_routers_give_are_let_in_and_none_that_a_stranger_could_own(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Dice")
    ours = ["dice.lan", "DICE.fritz.box:8035", "dice.home.arpa.", "dice-2.local", "dice.local", "dice"]
    others = ["dice.example", "dice.lan.example", "dice.box", "dice.a.lan", "other.lan", "dice-2.example",
              "dice-x.local", "xdice-2.local", "dice-2.local.example", "dice.fritz.box.example"]  # fmt: skip
    assert [name for name in ours + others if access.is_own_host(name, "0.0.0.0")] == ours


def test_the_services_panel_comes_up_once_its_address_does(bluesday, monkeypatch):
    create, tries, listeners, pages = socket.create_server, [], [], []

    def late(address, **options):
        tries.append(address)
        if len(tries) < 3:
            raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")
        listeners.append(create(address, **options))
        return listeners[-1]

    def typed():
        try:
            port = eventually(lambda: listeners)[0].getsockname()[1]
            with urllib.request.urlopen(f"http://127.0.0.1:{port}/") as page:
                pages.append(page.status)
        finally:
            yield "q"

    monkeypatch.setattr(server.socket, "create_server", late)
    monkeypatch.setattr("firmware.cli.panel_start.RETRY_S", 0.01)
    monkeypatch.setattr("firmware.devices.keyboard.typed_lines", typed)
    ran = bluesday(
        "run", "--camera", fixture("empty"), "--no-gpio", "--wait-for-camera", "--panel", "--port", 0
    )
    assert (ran.status, pages, "The panel is at" in ran.out) == (0, [200], True)
