import csv
import io
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest

from firmware.core.games.yahtzee import Hand
from firmware.core.results import Refused, Result
from firmware.errors import InputError
from firmware.storage import database, history, refused
from procedure.days import Day
from procedure.dice import Colour
from tests.rig import running
from tests.samples import DAYS, FIXTURES, ROOT, days_from, die, fixture, pair, picture, store_attempts
from vision.results import Reading, Reason, Refusal

REFUSAL = Refused(Refusal(Reason.UNCLEAR, "Unsure."))


def store(home, rolls, origin="camera", year=2027, source="pi"):
    for roll in rolls:
        result = roll if isinstance(roll, Result) else days_from(pair(*roll))
        game, at = "yahtzee" if isinstance(result, Hand) else "days", datetime(year, 6, 1, tzinfo=UTC)
        store_attempts(home.history, game, [result], at, origin, source)


def test_a_version_1_file_opens_whole_and_takes_more(bluesday, home):
    shutil.copy(FIXTURES / "formats/history-v1.sqlite3", home.history)
    store(home, [(2, 2)])
    attempts = bluesday("history", "--json", "--all").json
    assert [got["status"] for got in attempts] == ["ok", "start_over", "refused", "ok", "turn_ended", "ok"]
    assert (attempts[0]["days"], attempts[3]["chance"], attempts[0]["source"]) == (
        DAYS[3, 5],
        "113/3888",
        "pi",
    )


def test_a_newer_file_is_refused_and_untouched(bluesday, home):
    store(home, [(3, 5)])
    with closing(sqlite3.connect(home.history)) as db:
        db.execute("PRAGMA user_version = 9")
    before = home.history.read_bytes()
    with running(home) as rig:
        assert "newer" in rig.press("roll-2-2")["warning"]
    assert "newer" in bluesday("history").err
    assert home.history.read_bytes() == before


def test_with_no_history_the_commands_say_so_and_make_none(bluesday, home):
    assert "No rolls yet" in bluesday("history").out
    assert bluesday("history", "--json").out == ""
    assert "needs 30 more" in bluesday("fairness").out
    assert not home.history.exists()


def test_order_does_not_depend_on_the_clock(bluesday, home):
    store(home, [(3, 5)], year=2030)
    store(home, [(2, 2), (1, 6), REFUSAL], year=1971)
    assert [got["days"] for got in bluesday("history", "--json").json] == [DAYS[3, 5], DAYS[2, 2], []]
    assert bluesday("days", "--last", "--json").json[0]["days"] == DAYS[2, 2]
    assert len(bluesday("history", "--since", "2000-01-01").out.splitlines()) == 1


def test_a_file_name_stays_text_in_both_exports(bluesday, home):
    store(home, [(3, 5)], source='=a,"b".mp4')
    (row,) = csv.DictReader(io.StringIO(bluesday("history", "--csv").out))
    assert (row["source"], row["blue"], row["result"]) == ('./=a,"b".mp4', "3", "Tue Thu Fri")
    assert bluesday("history", "--json").json[0]["source"] == '=a,"b".mp4'


def test_fairness_counts_only_real_throws_for_days(bluesday, home):
    store(home, [*DAYS, REFUSAL, Hand(values=(1, 2, 4, 4, 6), rolls_left=2)], year=2020)
    store(home, [(6, 6)] * 40, origin="simulated")
    (report,) = bluesday("fairness", "--json").json
    assert (report["rolls"], report["start_overs"], report["refusals"], report["days"]["Sun"]) == (
        36,
        1,
        1,
        15,
    )
    assert "does not prove" in report["verdict"]
    store(home, [(6, n % 6 + 1) for n in range(30)], origin="recording")
    assert "The blue die looks uneven" in bluesday("fairness", "--since", "2027-01-01").out


@pytest.mark.parametrize("start", [0, 4096])
def test_a_corrupt_file_is_set_aside_and_never_overwritten(bluesday, home, start):
    store(home, [(3, 5)])
    damaged = home.history.read_bytes()[:start] + b"rubbish!" * 512
    for number in (1, 2):
        home.history.write_bytes(damaged)
        assert "corrupt" in bluesday("history").err
        with running(home) as rig:
            assert "warning" not in rig.press("roll-2-2")
            assert rig.stored == ["Sun Tue Thu"]
        assert (home.data / f"history.sqlite3.corrupt-{number}").read_bytes() == damaged


def with_no_room(*command):
    """Run it where no file can grow, as on a full disk."""
    code = (
        "import resource, sys; from firmware.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); sys.exit(main(sys.argv[1:]))"
    )
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, command)], input="\n", capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize("written_by", ["this release", "the first release"])
def test_on_a_full_disk_the_history_can_be_exported_and_a_press_warns(home, written_by):
    if written_by == "this release":
        store(home, [(3, 5)])
    else:
        shutil.copy(FIXTURES / "formats/history-v1.sqlite3", home.history)
    assert "Tue Thu Fri" in with_no_room("history", "--csv").stdout
    assert "Not saved" in with_no_room("run", "--json", "--no-gpio", "--camera", fixture("roll-2-2")).stdout
    store(home, [(2, 2)])
    assert list(history.rows(home.history))[-1].result == "Sun Tue Thu"


def test_a_slow_reader_does_not_stop_the_device_from_writing(home, monkeypatch):
    monkeypatch.setattr(history, "BATCH", 2)
    store(home, [(1, 1), (2, 2), (3, 3)])
    rows = history.rows(home.history)
    next(rows)
    store(home, [(4, 4)])
    assert [row.blue for row in rows] == [2, 3, 4]


@pytest.mark.slow
def test_no_flipped_bit_crashes_a_command_or_keeps_the_device_from_storing(bluesday, home, monkeypatch):
    monkeypatch.setattr(history.secrets, "randbits", random.Random(0).getrandbits)  # The rolls' ids.
    store(home, [(3, 5), REFUSAL, (2, 2)])
    whole, rng = home.history.read_bytes(), random.Random(1)
    used = [at for at, byte in enumerate(whole) if byte]
    for at in [*range(16, 100, 3), 18, 63, *rng.sample(used, 120)]:
        home.history.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :])
        for command in ("history --json --all", "history --csv", "fairness", "days --last"):
            assert bluesday(*command.split()).status in (0, 2), (at, command)
        with suppress(InputError):
            database.upgrade(home.history, Day.SUNDAY)
        try:
            store(home, [(4, 4)])
        except InputError as error:
            assert (at, "newer" in str(error)) == (63, True)  # The version's own byte.
        else:
            assert history.recent(home.history, 1)[0].blue == 4, at


def test_an_index_that_has_lost_the_last_roll_is_named_as_damage(bluesday, home):
    store(home, [(3, 5)])
    roll = history.recent(home.history, 1)[0].roll.to_bytes(8)
    with closing(sqlite3.connect(home.history)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'rolls'").fetchone()
    whole = home.history.read_bytes()
    at = whole.index(roll, (page - 1) * 4096) + 7
    home.history.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    assert "is corrupt" in bluesday("days", "--last", "--json").json[0]["message"]


def test_a_row_that_no_die_could_give_is_named_and_left_out(bluesday, home, caplog):
    store(home, [(3, 5), (2, 2)])
    with closing(sqlite3.connect(home.history)) as db, db:
        db.execute("UPDATE attempts SET blue = 9 WHERE id = 1")
    assert (bluesday("fairness", "--json").json[0]["rolls"], "Row 1 " in caplog.text) == (1, True)


def test_since_works_for_dates_when_the_time_zone_had_odd_seconds(home):
    store(home, [(3, 5)])
    command = [sys.executable, "-m", "firmware", "history", "--since", "1900-01-01"]
    assert "Tue Thu Fri" in subprocess.check_output(
        command, env=os.environ | {"TZ": "Europe/Paris"}, text=True
    )


def test_fairness_judges_a_pair_on_its_own_rolls(bluesday, home):
    other = days_from(Reading((die(2, "red"), die(4, "yellow", 100))), (Colour.RED, Colour.YELLOW))
    store(home, [REFUSAL, (6, 6), (6, 5), other, REFUSAL, REFUSAL])
    reports = [bluesday("fairness", "--json", *flags).json[0] for flags in ([], ["--dice", "red,yellow"])]
    assert [(got["dice"][0]["counts"], got["refusals"]) for got in reports] == [
        ([0, 0, 0, 0, 0, 2], 1),
        ([0, 1, 0, 0, 0, 0], 2),
    ]
    assert "left out (2)" in reports[1]["verdict"]


@pytest.mark.parametrize("text", ["\t=1+1", " =1", "\r@A1", "-2+3"])
def test_no_cell_begins_as_a_formula(bluesday, home, text):
    store(home, [Refused(Refusal(Reason.UNCLEAR, text))], source=text)
    (row,) = csv.DictReader(io.StringIO(bluesday("history", "--csv", "--all").out, newline=""))
    assert (row["source"], row["result"]) == (f"./{text}", f"'{text}")


def test_a_locked_database_gives_a_warning_and_the_roll_shows_and_is_saved_later(home, monkeypatch):
    monkeypatch.setattr(database, "LOCKED_FOR_S", 0.05)
    with running(home) as rig:
        rig.press("roll-1-1")
        with closing(sqlite3.connect(home.history)) as other:
            other.execute("BEGIN EXCLUSIVE")
            assert "locked" in rig.press("roll-3-5")["warning"]
            assert ("Not saved" in rig.screen.warning, rig.screen.headline) == (
                True,
                "Tuesday, Thursday, Friday",
            )
        assert "warning" not in rig.press("roll-2-2")
        assert rig.stored == ["Sun Mon Tue", "Tue Thu Fri", "Sun Tue Thu"]


@pytest.mark.parametrize("earlier", [0, 3], ids=["new", "from the first release"])
def test_a_file_that_is_moved_while_the_device_runs_is_whole_and_a_new_one_begins(home, earlier):
    if earlier:
        shutil.copy(FIXTURES / "formats/history-v1.sqlite3", home.history)
    with running(home) as rig:
        rig.press("roll-1-1")
        moved = home.history.rename(home.data / "moved.sqlite3")
        rig.press("roll-2-2")
        assert rig.stored == ["Sun Tue Thu"]
        assert [row.result for row in history.rows(moved)][earlier:] == ["Sun Mon Tue"]


PLAYER = """
import itertools, json
from firmware.storage.files import Home
from tests.rig import running
from tests.samples import DAYS
with running(Home.find()) as rig:
    for blue, white in itertools.cycle(DAYS):
        print(json.dumps(rig.press(f"roll-{blue}-{white}")), flush=True)
"""


@pytest.mark.slow
def test_every_roll_shown_survives_a_kill_at_a_random_moment(home):
    rng, count = random.Random(1), 0
    for _ in range(6):
        with subprocess.Popen([sys.executable, "-c", PLAYER], stdout=subprocess.PIPE, cwd=ROOT) as device:
            first = device.stdout.readline()
            time.sleep(rng.uniform(0, 0.4))
            device.kill()
            shown = [json.loads(line) for line in [first, *device.stdout] if line.endswith(b"\n")]
        shown = [got["dice"] for got in shown if not got.get("repeat")]
        database.verify(home.history)
        stored = [row.as_json()["dice"] for row in history.rows(home.history)][count:]
        assert stored[: len(shown)] == shown
        assert len(stored) - len(shown) <= 1
        count += len(stored)
    assert count >= 2


def test_only_the_last_few_refused_frames_are_kept(home, monkeypatch):
    for _ in range(13):
        refused.keep_refused(home.refused, picture("covered"), REFUSAL.refusal)
    assert sorted(int(path.name[:8]) for path in home.refused.iterdir()) == list(range(4, 14))
    monkeypatch.setattr(refused, "MAX_BYTES", 50_000)
    refused.keep_refused(home.refused, picture("covered"), REFUSAL.refusal)
    assert 0 < sum(path.stat().st_size for path in home.refused.iterdir()) <= 50_000


def test_a_damaged_last_roll_does_not_stop_the_device(bluesday, home, caplog):
    store(home, [(3, 5)])
    home.history.write_bytes(home.history.read_bytes().replace(b'"case"', b'#case"'))
    assert (bluesday("days", "--last").status, "damaged" in caplog.text) == (2, True)
    with running(home) as rig:
        assert rig.press("roll-2-2")["days"] == DAYS[2, 2]
