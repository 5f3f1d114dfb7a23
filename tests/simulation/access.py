"""The household's phones and backups, with strangers about. After every step:

7. A key that was revoked never works again, and the current ones do.
8. Nobody is let in but by the menu or the panel, with their own number. So no everyday gesture admits anyone.
9. A restore brings back all that was backed up, its undo all that it replaced, and neither moves the panel.
10. No event's SEQUENCE falls.
"""

import json
import re
import shutil
from copy import deepcopy
from typing import NamedTuple

from firmware.core import commands
from firmware.core.state import PhoneStatus
from firmware.storage.keys import load_token
from firmware.storage.settings import change_settings
from tests.simulation.household import action


class Moment(NamedTuple):
    """The device as a backup or a kept folder has it."""

    paper: object
    lessons: list
    finished_games: list
    keys: tuple[str, str]
    revoked: frozenset[str]
    zip: bytes = b""


class Access:
    def __init__(self, house):
        self.house, self.bench = house, house.bench
        self.had, self.revoked = set(self.keys), set()  # Of this card.
        self.strangers = set()  # Their tickets.
        self.backups = []
        self.way_back = None  # "undo" or "redo", and the moment that it leads to.
        self.sequences, self.was_restored, self._checked = {}, False, None

    @property
    def keys(self):
        return load_token(self.bench.home.token), load_token(self.bench.home.feed_key)

    def works(self, key):
        addresses = f"/api/first-visit?token={key}", f"/calendar.ics?key={key}"
        return any(self.bench.request("GET", address, headers={})[0] == 200 for address in addresses)

    def check(self):
        let_in = {phone.ticket for phone in self.bench.state.phones if phone.status is PhoneStatus.LET_IN}
        assert not let_in & self.strangers, "law 8: a stranger was let in"
        if (situation := (self.bench.app, len(self.revoked))) != self._checked and self.revoked:
            assert not any(map(self.works, self.revoked)), "law 7: a revoked key works"
            assert all(map(self.works, self.keys)), "law 7: a current key does not work"
        self._checked, self.was_restored = situation, False

    def read_the_feed(self):
        for name, sequence in re.findall(rb"UID:(\S+)\s+SEQUENCE:(\d+)", self.bench.get("/calendar.ics")):
            assert int(sequence) >= self.sequences.get(name, 0), "law 10"
            self.sequences[name] = int(sequence)

    def ask(self, address):
        """The number that a new phone's page shows, if it gets one, and its ticket."""
        _, said, headers = self.bench.request("POST", "/api/pair", headers={"REMOTE_ADDR": address})
        return json.loads(said).get("number"), "".join(
            re.findall("=(.*?);", headers.get("Set-Cookie", ""))[:1]
        )

    def is_all_saved(self):
        """It waits for that, if the disk has room."""
        if not self.bench.disk_is_full:
            self.house.wait(3)
        return not (self.bench.disk_is_full or self.bench.state.not_saved)

    def moment(self):
        self.house.model.all_is_saved()
        now = self.house.everything()
        finished = [match for match in (*now["card"][1], now["card"][0]) if match.over]
        return Moment(
            deepcopy(self.house.model.on_disk), now["lessons"], finished, self.keys, frozenset(self.revoked)
        )

    def go_to(self, moment, send, way_back):
        """`send` asks for the restore or its undo."""
        house, bench, before = self.house, self.bench, self.moment()
        way_in = [getattr(bench.device.settings, name) for name in ("panel", "host", "port")]
        self.read_the_feed()
        assert send() == 200
        house.model.on_disk = deepcopy(moment.paper)
        house.model.lose_the_unsaved()
        house.thrown_at, house.on_the_tray, house.asked_s, self.was_restored = {}, None, None, True
        house.settle()
        self.read_the_feed()
        assert self.moment()[1:3] == moment[1:3], "law 9"
        assert [getattr(bench.device.settings, name) for name in ("panel", "host", "port")] == way_in, "law 9"
        self.had, self.revoked = self.had | set(self.keys), self.revoked | moment.revoked
        self.way_back = way_back, before

    def restore(self, backup):
        self.go_to(backup, lambda: self.bench.request("POST", "/api/backup/restore", backup.zip)[0], "undo")


@action(4)
def a_stranger_asks(house):
    screen = house.bench.screen
    house.access.strangers.add(house.access.ask(f"192.0.2.{house.rng.randint(1, 2)}")[1])
    assert house.bench.screen == screen, "asking must disturb nobody"


@action(1)
def let_a_phone_in(house):
    bench = house.bench
    if house.rng.random() < 0.5:
        a_stranger_asks(house)
    number, ticket = house.access.ask("192.0.2.100")
    if not number:
        return
    if house.rng.random() < 0.5:
        assert bench.post("let-in", number=number)[0] == 202
    else:
        bench.send(commands.Teach(on=False), commands.LongHold(after_hold=False))
        assert all(map(house.answer, ["Let a phone in", *(f"It is {digit}" for digit in str(number))]))
    assert bench.screen.headline == "A phone was let in"
    headers = bench.request("POST", "/api/pair/answer", headers={"HTTP_COOKIE": f"bluesday_ticket={ticket}"})[
        2
    ]
    assert bench.token in headers["Set-Cookie"]


@action(0.7)
def shut_every_phone_out(house):
    access, bench = house.access, house.bench
    assert bench.post("shut-out")[0] == (400 if bench.disk_is_full else 200)
    if not bench.disk_is_full:
        access.revoked |= access.had
        access.had, bench.token = set(access.keys), access.keys[0]


@action(1)
def make_a_backup(house):
    if house.access.is_all_saved():
        house.access.backups.append(house.access.moment()._replace(zip=house.bench.get("/api/backup.zip")))


@action(0.7)
def restore_a_backup(house):
    if house.access.backups and house.access.is_all_saved():
        if house.rng.random() < 0.3:
            change_settings(house.bench.home, {"panel.port": house.rng.randint(8000, 8009)})
            house.bench.post("restart")
        house.access.restore(house.rng.choice(house.access.backups))


@action(0.7)
def undo_or_redo_a_restore(house):
    access = house.access
    if access.way_back and access.is_all_saved():
        (way, moment), other = access.way_back, {"undo": "redo", "redo": "undo"}
        assert house.bench.post(f"backup/{other[way]}")[0] == 400
        access.go_to(moment, lambda: house.bench.post(f"backup/{way}")[0], other[way])


@action(0.2)
def move_to_a_new_card(house):
    access, bench = house.access, house.bench
    if access.backups and access.is_all_saved():
        shutil.rmtree(bench.home.data)
        house.model.on_disk.slips.clear()
        house.cut_the_power()
        access.had, access.revoked, access.sequences = set(access.keys), set(), {}
        access.restore(backup := access.backups[-1])
        assert access.keys == backup.keys, "the owner's phones and calendars must carry on"
