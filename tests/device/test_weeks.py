"""Weeks of use, played against a plain model of the plans. All that shows a plan must agree with it."""

import json
import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime, timedelta
from unittest.mock import MagicMock

import pytest

from firmware.config import Settings
from firmware.core.events import Pressed, SwitchGame
from firmware.core.results import Status
from firmware.devices.mqtt import Mqtt
from firmware.panel.routes import create_app
from firmware.storage import clock, history
from firmware.storage.fairness import fairness_report
from firmware.storage.tally import update_running_count
from procedure.days import Day
from tests.firmware.test_calendar import events_in
from tests.rig import running
from tests.samples import DAYS, ROOT, days_from, eventually, pair, store_attempt

NAMES = ("this", "next")


@pytest.fixture
def time_is(monkeypatch):
    def set_to(*when):
        monkeypatch.setattr(clock, "now", lambda: datetime(*when, tzinfo=UTC))

    set_to(2027, 1, 5, 12)  # A Tuesday.
    return set_to


def dates_of(roll, week):
    return [(week + timedelta(day)).isoformat() for day in Day if day.short in DAYS[roll]]


class Household:
    """`plans` is the truth: for each week, a stack of ids and rolls, with its plan on top."""

    def __init__(self, seed, home, bluesday, time_is):
        self.rng, self.home, self.bluesday, self.time_is = random.Random(seed), home, bluesday, time_is
        self.today, self.plans, self.taken_back, self.last_id = date(2027, 1, 5), {}, {}, 0
        self.on_table, self.stack = None, ExitStack()
        self.restart()

    def restart(self):
        self.stack.close()
        self.mqtt = Mqtt(Settings(), "test")
        self.mqtt._client = MagicMock()
        self.rig = self.stack.enter_context(running(self.home, outputs=[self.mqtt]))
        self.panel = create_app(self.rig.device, None).test_client()

    def week(self, name):
        return self.today - timedelta(self.today.isoweekday() % 7) + timedelta(weeks=NAMES.index(name))

    def add(self, week, roll):
        self.last_id += 1
        self.plans.setdefault(week, []).append((self.last_id, roll))

    def any_roll(self):
        return self.rng.choice([roll for roll, days in DAYS.items() if days and roll != self.on_table])

    def throw(self):
        self.on_table, week = self.any_roll(), self.week("this" if self.today.isoweekday() == 7 else "next")
        answer = self.rig.press("roll-{}-{}".format(*self.on_table))
        assert answer.get("replaces") == (DAYS[self.plans[week][-1][1]] if self.plans.get(week) else None)
        self.add(week, self.on_table)

    def type_at_the_terminal(self):
        name, roll = self.rng.choice(NAMES), self.any_roll()
        assert self.bluesday("days", *roll, "--plan", name).status == 0
        self.add(self.week(name), roll)

    def type_on_the_panel(self):
        name, roll = self.rng.choice(NAMES), self.any_roll()
        self.post_asking("/api/plan", name, blue=roll[0], white=roll[1])
        self.add(self.week(name), roll)

    def post_asking(self, route, name, **body):
        asked = self.panel.post(route, json={**body, "week": name})
        assert asked.status_code == (409 if self.plans.get(self.week(name)) else 202)
        if asked.json.get("confirm"):
            assert self.panel.post(route, json={**body, "week": name, "replace": True}).status_code == 202

    def move(self):
        source, target = self.rng.sample(NAMES, 2)
        if stack := self.plans.get(self.week(source)):
            self.post_asking("/api/week", target, id=stack[-1][0])
            self.plans.setdefault(self.week(target), []).append(self.plans.pop(self.week(source))[-1])

    def take_back(self):
        if stack := self.plans.get(week := self.week(self.rng.choice(NAMES))):
            self.taken_back[week] = stack.pop()
            twice = [self.panel.post("/api/undo", json={"id": self.taken_back[week][0]}) for _ in range(2)]
            assert [answer.status_code for answer in twice] == [202, 409]

    def restore(self):
        name = self.rng.choice(NAMES)
        if taken := self.taken_back.pop(self.week(name), None):
            assert self.panel.get("/api/state").json["weeks"][name]["taken_back"]["id"] == taken[0]
            assert self.panel.post("/api/restore", json={"id": taken[0]}).status_code == 202
            self.plans.setdefault(self.week(name), []).append(taken)

    def meddle_with_the_past(self):
        for week, stack in self.plans.items():
            if stack and week < self.week("this"):
                assert self.panel.post("/api/undo", json={"id": stack[-1][0]}).status_code == 400

    def wait(self):
        self.today += timedelta(self.rng.choice([1, 2, 5, 9]))
        self.time_is(*self.today.timetuple()[:3], 12)

    def check(self):
        loop = self.rig.device.loop
        for event in (SwitchGame("yahtzee"), SwitchGame("days")):  # This puts a throw's own answer away.
            loop.post(event)
        loop.wait_until_shown()
        eventually(lambda: self.rig.screen.kind in ("earlier", "ready"))
        loop.wait_until_shown()
        dates = {week: dates_of(stack[-1][1], week) for week, stack in self.plans.items() if stack}
        both = [dates.get(self.week(name), []) for name in NAMES]
        to_come = [when for week in both for when in week if when >= self.today.isoformat()]
        state, topics = self.panel.get("/api/state").json, self.mqtt._retained
        lines = self.bluesday("plan", "--json").json
        assert [(line["week"], line["dates"]) for line in lines] == [
            (self.week(name).isoformat(), week) for name, week in zip(NAMES, both, strict=True)
        ]
        assert [json.loads(topics[f"bluesday/{name}_week"]) for name in NAMES] == lines
        assert [(state["weeks"][name]["plan"] or {"dates": []})["dates"] for name in NAMES] == both
        assert state["dates"] == next((week for week in both if set(week) & set(to_come)), [])
        assert topics["bluesday/next_date"] == [*to_come, "None"][0]
        is_chosen = self.today.isoformat() in to_come
        assert (topics["bluesday/today"] == "ON", self.rig.screen.today is not None) == (is_chosen, is_chosen)
        feed = [event.dtstart.value.isoformat() for event in events_in(self.panel.get("/calendar.ics").data)]
        assert feed == sorted(when for week in dates.values() for when in week)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))])
def test_the_display_plan_panel_feed_and_mqtt_always_agree(seed, home, bluesday, time_is, monkeypatch):
    monkeypatch.setattr("firmware.core.machine.SHOWN_FOR_S", {"new_game": 0})
    house = Household(seed, home, bluesday, time_is)
    actions = "throw throw type_at_the_terminal type_on_the_panel move move take_back take_back restore wait"
    with house.stack:
        for _ in range(30):
            getattr(house, house.rng.choice([*actions.split(), "restart", "meddle_with_the_past"]))()
            house.check()


@pytest.fixture
def clock_not_set(tmp_path, monkeypatch):
    """The folders of systemd-timesyncd and of a Pi 5's clock chip, as they are at boot with no battery."""
    for name in ("TIMESYNC", "HARDWARE_CLOCK"):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(clock, name, tmp_path / name)
    (clock.HARDWARE_CLOCK / "battery_voltage").write_text("2564\n")


@pytest.mark.parametrize("restart", [False, True])
def test_a_throw_before_the_clock_is_set_replaces_nothing_and_is_dated_later(
    home, bluesday, time_is, clock_not_set, restart
):
    (clock.TIMESYNC / "synchronized").touch()
    bluesday("days", 1, 1, "--plan", "next")
    (clock.TIMESYNC / "synchronized").unlink()
    assert "clock is not set" in bluesday("days", 1, 1, "--plan", "next").err
    with ExitStack() as stack:
        rig = stack.enter_context(running(home))
        answer = rig.press("roll-3-5")
        assert (answer["days"], "dates" in answer, "replaces" in answer) == (DAYS[3, 5], False, False)
        if restart:
            stack.close()
            rig = stack.enter_context(running(home))
            assert "clock" in rig.screen.lines[0]
        time_is(2027, 1, 20, 12)
        (clock.TIMESYNC / "synchronized").touch()
        eventually(lambda: rig.screen.dates)
    rolls = bluesday("history", "--json").json
    assert [(roll["time"][:10], roll["dates"][0], "replaced" in roll) for roll in rolls] == [
        ("2027-01-05", "2027-01-10", False),
        ("2027-01-20", "2027-01-26", False),
    ]


def test_a_battery_or_a_system_that_does_not_wait_for_the_time_counts_as_set(clock_not_set):
    assert not clock.is_set()
    (clock.HARDWARE_CLOCK / "battery_voltage").write_text("2950000\n")
    assert clock.is_set()
    (clock.HARDWARE_CLOCK / "battery_voltage").unlink()  # A laptop's clock reports no voltage.
    assert clock.is_set()
    clock.HARDWARE_CLOCK.rmdir()
    assert not clock.is_set()
    clock.TIMESYNC.rmdir()
    assert clock.is_set()


def test_the_history_marks_what_was_replaced_and_typed_rolls_are_not_tested_for_fairness(
    home, bluesday, time_is
):
    for roll in ((3, 5), (2, 2)):
        ran = bluesday("days", *roll, "--plan", "this")
    assert "replaces Tue Thu Fri" in ran.out
    assert [line.split(",")[-2:] for line in bluesday("history", "--csv").out.splitlines()] == [
        ["dates", "plan"],
        ["2027-01-05 2027-01-07 2027-01-08", "replaced"],
        ["2027-01-03 2027-01-05 2027-01-07", ""],
    ]
    assert bluesday("fairness", "--json").json[0]["rolls"] == 0
    assert (bluesday("days", 1, 6, "--plan", "this").status, len(bluesday("history", "--json").json)) == (
        1,
        2,
    )


def test_this_weeks_plan_and_the_fairness_counts_outlast_hundreds_of_rolls(home, bluesday, time_is):
    bluesday("days", 3, 5, "--plan", "this")
    rolls = history.History(home.history, origin="camera", source="pi", model="m")
    rolls.write(
        lambda db: [rolls.insert(db, "days", days_from(pair(2, 1 + n % 6)), clock.now()) for n in range(400)]
    )
    before = fairness_report(home.history, Settings().dice)
    update_running_count(rolls)
    with closing(sqlite3.connect(home.history)) as db:
        assert json.loads(history.note(db, "tally"))[0] > 300
    assert (fairness_report(home.history, Settings().dice), before["rolls"]) == (before, 400)
    with running(home) as rig:
        assert rig.screen.today is Day.TUESDAY


def test_presses_during_a_fault_store_one_row(home):
    with running(home) as rig:
        rig.camera.broken = True
        rig.shows("fault")
        for _ in range(5000):
            rig.device.loop.post(Pressed())
        rig.device.loop.wait_until_shown()
        assert len(list(history.rows(home.history, list(Status)))) == 1
        assert 0 < len(rig.reports) < 2500


OTHER_PROGRAM = """
import sys
from firmware.cli import main
print(sum(main(["days", "3", "5", "--plan", "this"]) == 0 for _ in range(int(sys.argv[1]))))
"""


@pytest.mark.parametrize("each", [12, pytest.param(150, marks=pytest.mark.slow)])
def test_every_acknowledged_roll_is_stored_beside_reading_threads_and_a_second_program(home, each):
    rolls, done, errors = history.History(home.history, origin="camera", source="pi", model="m"), [], []
    store_attempt(rolls, "days", days_from(pair(2, 2)), clock.now())

    def read():
        while not done:
            try:
                history.recent(home.history, 5)
            except Exception as error:
                errors.append(str(error))

    threads, ours = [threading.Thread(target=read) for _ in range(3)], 1
    with subprocess.Popen(
        [sys.executable, "-c", OTHER_PROGRAM, str(each)], stdout=subprocess.PIPE, cwd=ROOT
    ) as other:
        for thread in threads:
            thread.start()
        while other.poll() is None:
            try:
                store_attempt(rolls, "days", days_from(pair(2, 2)), clock.now())
                ours += 1
            except Exception as error:
                errors.append(str(error))
            threading.Event().wait(0.02)
        theirs = int(other.stdout.read().split()[-1])
    done.append(True)
    for thread in threads:
        thread.join()
    assert [error for error in errors if "locked" not in error] == []
    assert (len(list(history.rows(home.history))), theirs > 0) == (ours + theirs, True)


@pytest.mark.parametrize("taken_back", [False, True])
def test_old_dice_on_the_table_neither_displace_a_newer_plan_nor_pass_for_it(
    home, bluesday, time_is, taken_back
):
    with running(home) as rig:
        panel = create_app(rig.device, None).test_client()
        rig.press("roll-3-5")
        if taken_back:
            panel.post("/api/undo")
        bluesday("days", 2, 2, "--plan", "next")
        assert (rig.press()["repeat"], rig.screen.note) == (True, "not planned")
        assert panel.post("/api/correct", json={"die": 0, "value": 4}).status_code == 400
    assert bluesday("plan", "--json").json[1]["days"] == DAYS[2, 2]
