"""Letting a phone in by the button, and shutting it out again."""

import errno
import socket
import urllib.request
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.core import pairing
from firmware.core.commands import AskToPair, Hold, LetIn, LongHold, Press, Tap
from firmware.core.events import CameraFailed, DiceRead, Tick
from firmware.core.screen import ScreenKind
from firmware.core.state import PhoneStatus
from firmware.devices import network
from firmware.errors import InputError
from firmware.panel import server
from firmware.panel.routes import create_app
from firmware.storage.keys import load_token
from procedure.days import Day
from tests.firmware.test_machine import EMPTY, Machine
from tests.rig import running
from tests.samples import eventually, fixture

MENU = LongHold(after_hold=False)


def ask(machine, name, luck=0, address=None):
    machine.send(AskToPair(name, address or name, luck))
    return next(phone.number for phone in machine.state.phones if phone.ticket == name)


def admitted(machine):
    return [phone.ticket for phone in machine.state.phones if phone.status is PhoneStatus.LET_IN]


def push(machine, gesture):
    """The camera finds the tray empty, if it is asked."""
    machine.send(gesture, after_s=1)
    if machine.state.waits_for_camera:
        machine.send(DiceRead(machine.state.attempt, EMPTY))


def give_by_the_leds(machine, number):
    push(machine, MENU)
    for day in (Day.SUNDAY, *map(Day, divmod(number, 10))):
        for _ in range(20):
            if machine.screen.lit != {day}:
                push(machine, Tap())
        push(machine, Hold())


@pytest.mark.parametrize("fault", [None, "No camera."])
def test_the_menu_and_its_number_let_a_phone_in_and_not_the_one_that_asked_just_before(fault):
    machine = Machine()
    machine.state = replace(machine.state, fault=fault)
    ask(machine, "stranger")
    give_by_the_leds(machine, ask(machine, "owner"))
    machine.send(LongHold(), after_s=2)
    assert (admitted(machine), machine.screen.headline) == (["owner"], "A phone was let in")


def test_a_camera_that_is_still_missing_does_not_cut_the_notice_short():
    machine = Machine()
    machine.send(CameraFailed("No camera."))
    give_by_the_leds(machine, ask(machine, "owner"))
    machine.send(CameraFailed("No camera."), after_s=2)
    assert machine.screen.headline == "A phone was let in"
    machine.send(Tick(), after_s=60)
    assert machine.screen.headline == "Fault"


def test_asking_shows_nothing_and_only_adds_a_choice_at_the_menus_end():
    plain, asked = Machine(), Machine()
    assert (asked.send(AskToPair("stranger", "", 0)), asked.screen) == ([], plain.screen)
    for machine in (plain, asked):
        machine.send(MENU)
    *usual, never_mind = (choice.label for choice in plain.state.question.choices)
    assert [it.label for it in asked.state.question.choices] == [*usual, "Let a phone in", never_mind]


@settings(max_examples=30)
@given(st.lists(st.sampled_from([Tap(), Hold(), Press(), Tick()]), max_size=30))
def test_no_taps_or_holds_outside_the_menu_admit_anyone(gestures):
    machine = Machine()
    for stranger in "abcdef":
        ask(machine, stranger)
    for gesture in gestures:
        push(machine, gesture)
    assert admitted(machine) == []


def test_holds_alone_give_no_number():
    machine = Machine()
    assert ask(machine, "stranger") == 11
    push(machine, MENU)
    while machine.screen.lines[0] != "Let a phone in":
        push(machine, Tap())
    for _ in range(3):
        push(machine, Hold())
    assert (admitted(machine), machine.state.question) == ([], None)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 2**32), min_size=6, max_size=6))
def test_one_wrong_digit_never_gives_another_phones_number(lucks):
    machine = Machine()
    numbers = [str(ask(machine, str(name), luck)) for name, luck in enumerate(lucks)]
    assert all(a[0] != b[0] and a[1] != b[1] for a, b in combinations(numbers, 2))
    with pytest.raises(InputError, match="Too many phones"):
        ask(machine, "seventh")


def test_a_request_closes_and_its_number_goes_to_no_other_phone_for_a_while():
    machine = Machine()
    number = ask(machine, "late")
    machine.send(Tick(), after_s=pairing.WAITS_FOR_S + 1)
    assert ask(machine, "stranger") != number
    with pytest.raises(InputError, match=f"No phone is waiting with the number {number}"):
        machine.send(LetIn(number))
    assert ask(machine, "late", luck=5) == number
    machine.send(LetIn(number))
    assert ask(machine, "another") != number
    machine.send(Tick(), after_s=pairing.FORGOTTEN_AFTER_S + 1)
    assert machine.state.phones == ()


def test_one_address_cannot_take_every_number():
    machine = Machine()
    for name in "abc":
        ask(machine, name, address="stranger")
    with pytest.raises(InputError, match="other windows"):
        ask(machine, "d", address="stranger")
    assert ask(machine, "owner") in pairing.NUMBERS


def test_letting_a_phone_in_from_the_panel_does_not_drop_a_press():
    machine = Machine()
    number = ask(machine, "owner")
    machine.send(Press())
    with pytest.raises(InputError, match="being read"):
        machine.send(LetIn(number))
    assert machine.screen.kind is ScreenKind.READING


@pytest.fixture
def rig(home):
    with running(home) as rig:
        rig.app = create_app(rig.device, load_token(home.token))
        rig.owner = rig.app.test_client()
        rig.owner.get(f"/api/state?token={load_token(home.token)}")
        yield rig


def answer(phone):
    return phone.post("/api/pair/answer").json["status"]


def test_a_reload_carries_on_and_only_the_phone_with_the_number_gets_in(rig):
    phone, other = rig.app.test_client(), rig.app.test_client()
    assert ((page := phone.get("/")).status_code, "Let this phone in" in page.text) == (401, True)
    other.post("/api/pair")
    (number,) = {phone.post("/api/pair").json["number"] for _ in range(10)}
    assert other.post("/api/let-in", json={"number": number}).status_code == 401
    assert (answer(phone), phone.get("/api/state").status_code) == ("waiting", 401)
    assert rig.owner.post("/api/let-in", json={"number": number}).status_code == 202
    assert [answer(client) for client in (phone, other, rig.owner)] == ["admitted", "waiting", "closed"]
    assert (phone.get("/api/state").json["phones_let_in"], other.get("/api/state").status_code) == (1, 401)


def test_another_site_cannot_ask(rig):
    for headers in ({"Origin": "http://other.example"}, {"Host": "other.example"}):
        assert rig.app.test_client().post("/api/pair", headers=headers).status_code == 403


def test_shutting_out_ends_every_token_key_and_ticket(rig, home):
    owner, late, token = rig.owner, rig.app.test_client(), load_token(home.token)
    feed = owner.get("/api/state").json["feed"]
    owner.post("/api/let-in", json={"number": late.post("/api/pair").json["number"]})
    assert owner.post("/api/shut-out").status_code == 200
    for path in ("/api/state", f"/api/state?token={token}", feed):
        assert owner.get(path).status_code == 401
    assert answer(late) == "closed"
    feed = owner.get(f"/api/state?token={load_token(home.token)}").json["feed"]
    assert (late.get(feed).status_code, load_token(home.feed_key) in feed) == (200, True)


def test_the_names_that_routers_give_are_let_in_and_none_that_a_stranger_could_own(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Dice")
    ours = ["dice.lan", "DICE.fritz.box:8035", "dice.home.arpa.", "dice-2.local", "dice.local", "dice"]
    others = ["dice.example", "dice.lan.example", "dice.box", "dice.a.lan", "other.lan", "dice-2.example",
              "dice-x.local", "xdice-2.local", "dice-2.local.example", "dice.fritz.box.example"]  # fmt: skip
    assert [name for name in ours + others if network.is_own_host(name, "0.0.0.0")] == ours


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
    monkeypatch.setattr("firmware.cli.serving.RETRY_PANEL_S", 0.01)
    monkeypatch.setattr("firmware.cli.run.typed_lines", typed)
    ran = bluesday(
        "run", "--camera", fixture("empty"), "--no-gpio", "--wait-for-camera", "--panel", "--port", 0
    )
    assert (ran.status, pages, "The panel is at" in ran.out) == (0, [200], True)
