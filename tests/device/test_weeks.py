"""The weeks' plans beside the real clock's files, a long history, other threads and other programs."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from firmware.config import Settings
from firmware.core.commands import Press
from firmware.core.results import Status
from firmware.panel.routes import create_app
from firmware.storage import clock, history
from firmware.storage.fairness import fairness_report, update_running_count
from procedure.days import Day
from tests.rig import running
from tests.samples import DAYS, ROOT, days_from, eventually, fixture, pair, store_attempts


@pytest.fixture
def time_is(monkeypatch):
    def set_to(*when):
        monkeypatch.setattr(clock, "now", lambda: datetime(*when, tzinfo=UTC))

    set_to(2027, 1, 5, 12)  # A Tuesday.
    return set_to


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


@pytest.mark.slow
def test_this_weeks_plan_and_the_fairness_counts_outlast_hundreds_of_rolls(home, bluesday, time_is):
    bluesday("days", 3, 5, "--plan", "this")
    store_attempts(home.history, "days", [days_from(pair(2, 1 + n % 6)) for n in range(250)], clock.now())
    before = fairness_report(home.history, Settings().dice)
    update_running_count(home.history, Day.SUNDAY)
    with closing(sqlite3.connect(home.history)) as db:
        assert json.loads(history.note(db, "tally"))[0] > 150
    assert (fairness_report(home.history, Settings().dice), before["rolls"]) == (before, 250)
    with running(home) as rig:
        assert rig.screen.today is Day.TUESDAY


def test_presses_during_a_fault_store_one_row(home):
    with running(home) as rig:
        rig.camera.broken = True
        rig.shows("fault")
        for _ in range(5000):
            rig.device.loop.post(Press())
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
    done, errors = [], []
    store_attempts(home.history, "days", [days_from(pair(2, 2))], clock.now())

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
                store_attempts(home.history, "days", [days_from(pair(2, 2))], clock.now())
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


def test_a_recording_that_is_replayed_under_any_name_counts_once_for_fairness(
    bluesday, monkeypatch, tmp_path
):
    monkeypatch.setattr("firmware.cli.run.typed_lines", lambda: ["", "q"])
    copy = shutil.copy(fixture("roll-3-5"), tmp_path / "copy.jpg")
    for path in (fixture("roll-3-5"), fixture("roll-2-2"), copy, fixture("roll-2-2")):
        bluesday("run", "--no-gpio", "--camera", path)
    assert (len(bluesday("history", "--json").json), bluesday("fairness", "--json").json[0]["rolls"]) == (
        4,
        2,
    )
