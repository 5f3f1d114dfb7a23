"""A restore is all or nothing, says what it will do, and leaves alone what must outlast it."""

import io
import os
import re
import shutil
import sys
import threading
from datetime import timedelta
from itertools import count

import pytest

from firmware.cli.options import ready_home
from firmware.config import Settings
from firmware.core.games.days import days_for
from firmware.storage import calendars, clock
from firmware.storage.backup import make_backup, stored_files
from firmware.storage.files import Home
from firmware.storage.keys import load_token, revoke_keys
from firmware.storage.restoring import kept_folders, preview, put_in_place, staged
from firmware.storage.settings import lacks_password, usable_settings
from tests.firmware.test_backup import SAMPLE, rolls_in, used  # noqa: F401
from tests.samples import NOON, store_attempts

BROKER = '[mqtt]\nhost = "localhost"\npassword = "hunter2"\n'


def restore(home, source, **options):
    with staged(io.BytesIO(source) if isinstance(source, bytes) else source, "It", home) as new:
        return put_in_place(new, home, **options)


def keys_of(home):
    return load_token(home.token), load_token(home.feed_key)


def roll(home, blue, white, at=NOON):
    store_attempts(home.history, "days", [days_for(blue, white)], at)


@pytest.fixture
def card(tmp_path):
    """A new one, which has made keys of its own."""
    keys_of(new := Home(tmp_path / "new", tmp_path / "new"))
    return new


def device_in(home):
    files = {name: path.read_bytes() for name, path in stored_files(home).items()}
    return files | {"history.sqlite3": rolls_in(home)}


def is_killed_at(step, work):
    """Run `work` in another process, which dies as it comes to its nth operation on a file."""
    if (child := os.fork()) == 0:
        steps = count()

        def watch(event, _):
            if re.match(r"open|os\.|shutil\.|sqlite3\.connect$", event) and next(steps) == step:
                os._exit(9)

        sys.addaudithook(watch)
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("without_settings", ["neither", "the device", "the backup"])
def test_a_kill_at_any_step_leaves_the_old_device_or_the_new(used, tmp_path, monkeypatch, without_settings):  # noqa: F811
    monkeypatch.delenv("BLUESDAY_HOME")
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "pi" / variable))
    home, other = Home.find(), Home(tmp_path / "other", tmp_path / "other")
    restore(other, SAMPLE.read_bytes())
    shutil.copytree(used.refused, other.refused)
    next(other.refused.iterdir()).rename(other.refused / "00000009-colours.jpg")
    for lacking in {"the device": [used], "the backup": [other]}.get(without_settings, []):
        lacking.settings.unlink()
    backup = make_backup(other).content

    def as_it_was():
        shutil.rmtree(tmp_path / "pi", ignore_errors=True)
        shutil.copytree(used.data, home.data)
        home.config.mkdir(parents=True)
        if used.settings.exists():
            (home.data / "settings.toml").rename(home.settings)

    as_it_was()
    old = device_in(home)
    restore(home, backup)
    new, outcomes, with_most_to_undo = device_in(home), [], 0
    for step in count():
        as_it_was()
        was_killed = is_killed_at(step, lambda: restore(home, backup))
        with_most_to_undo = step if (home.data / ".restoring-moving-in").exists() else with_most_to_undo
        ready_home()
        outcomes.append([old, new].index(device_in(home)))
        assert (len(kept_folders(home)), list(home.data.glob(".restoring*"))) == (outcomes[-1], [])
        if outcomes[-1]:
            restore(home, kept_folders(home)[0])
            assert device_in(home) | {"past-keys.json": None} == old | {"past-keys.json": None}
        if not was_killed:
            break
    print(f"{len(outcomes) - 1} kills, of which {outcomes.count(0)} left the old device")
    assert outcomes == sorted(outcomes) and outcomes.count(0) > 50 and outcomes.count(1) > 1

    as_it_was()
    is_killed_at(with_most_to_undo, lambda: restore(home, backup))
    shutil.copytree(tmp_path / "pi", cut_short := tmp_path / "cut-short")
    for step in count():  # The start that takes it back is killed too.
        shutil.rmtree(tmp_path / "pi")
        shutil.copytree(cut_short, tmp_path / "pi")
        was_killed = is_killed_at(step, ready_home)
        ready_home()
        assert device_in(home) == old
        if not was_killed:
            break
    print(f"and {step} of the next start")


def test_any_command_first_takes_back_a_restore_that_was_cut_short(used, bluesday):  # noqa: F811
    before = bluesday("history", "--json").json
    (old := used.data / ".restoring-moving-out").mkdir()
    used.history.rename(old / "history.sqlite3")
    assert bluesday("history", "--json").json == before != []


def test_a_command_that_starts_during_a_restore_waits_for_it(home):
    with staged(io.BytesIO(SAMPLE.read_bytes()), "It", home) as new:
        (command := threading.Thread(target=ready_home)).start()
        command.join(0.05)
        assert command.is_alive()
        put_in_place(new, home)
    command.join()
    assert len(rolls_in(home)) == 3


@pytest.mark.parametrize("has_rolls", [False, True])
def test_keys_that_were_revoked_stay_so_and_the_new_ones_go_on_working(home, has_rolls):
    if has_rolls:
        roll(home, 3, 5)
    keys_of(home)
    backup = make_backup(home).content
    revoke_keys(home)
    new = keys_of(home)
    kept = restore(home, backup)
    assert keys_of(home) == new
    revoke_keys(home)
    newer = keys_of(home)
    restore(home, kept)
    assert keys_of(home) == newer != new


def test_a_key_that_was_deleted_by_hand_does_not_come_back(home):
    roll(home, 3, 5)
    keys_of(home)
    backup = make_backup(home).content
    home.token.unlink()
    new = keys_of(home)
    restore(home, backup)
    assert keys_of(home) == new


def test_a_new_card_takes_the_latest_keys_in_whatever_order_the_backups_come(home, card):
    roll(home, 3, 5)
    first, own = keys_of(home), keys_of(card)
    early = make_backup(home).content
    revoke_keys(home)
    late = make_backup(home).content
    kept = restore(card, early)
    assert keys_of(card) == first
    for backup in (late, early):
        restore(card, backup)
        assert keys_of(card) == keys_of(home)
    restore(card, kept)
    assert keys_of(card) == own


def test_shutting_out_also_ends_the_keys_that_an_undo_would_bring_back(home, card):
    keys_of(home)
    kept = restore(card, make_backup(home).content)
    revoke_keys(card)
    new = keys_of(card)
    restore(card, kept)
    assert keys_of(card) == new


def test_with_a_damaged_record_no_key_is_taken_from_a_backup(home):
    own = keys_of(home)
    home.past_keys.write_text("{")
    restore(home, SAMPLE.read_bytes())
    assert keys_of(home) == own


@pytest.mark.parametrize(
    "theirs", [None, "auto = true", "[panel]\nport = 9\nhost = 'localhost'", "auto = yes"]
)
def test_a_restore_from_the_panel_leaves_the_way_in(home, card, theirs):
    if theirs:
        card.settings.write_text(theirs)
    home.settings.write_text('[panel]\nenabled = true\nhost = "0.0.0.0"\nport = 8040\n')
    restore(home, make_backup(card).content, keep_panel=True)
    now = usable_settings(home)[0]
    assert (now.panel, now.host, now.port, now.auto) == (True, "0.0.0.0", 8040, theirs == "auto = true")


@pytest.mark.parametrize(
    ("ours", "password"),
    [(BROKER, "hunter2"), ("", ""), (BROKER.replace("localhost", "127.0.0.1"), ""),
     (BROKER + "tls = true", ""), (BROKER + "port = 1", "")],
)  # fmt: skip
def test_a_backup_without_the_password_gets_the_devices_only_for_the_same_broker(home, card, ours, password):
    card.settings.write_text(BROKER)
    home.settings.write_text(ours)
    restore(home, make_backup(card, with_password=False).content)
    now = usable_settings(home)[0]
    assert (now.mqtt_host, now.mqtt_password, lacks_password(home)) == ("localhost", password, not password)


@pytest.mark.parametrize("on", ["the same card", "the same, with its clock behind", "a new card"])
def test_the_feeds_sequence_rises_when_a_restore_changes_the_days(home, card, monkeypatch, on):
    def feed(where, hours):
        monkeypatch.setattr(clock, "now", lambda: NOON + timedelta(hours=hours))
        text = calendars.record_events(where.history, Settings(), clock.now()).decode()
        return re.findall(r"DTSTART.*", text), [int(it) for it in re.findall(r"SEQUENCE:(\d+)", text)]

    roll(home, 3, 5)
    days, _ = feed(home, 0)
    backup = make_backup(home).content
    roll(home, 2, 2)
    _, seen = feed(home, 2)
    where, hours = {"the same card": (home, 2), "a new card": (card, 3)}.get(on, (home, 1))
    feed(where, hours)
    restore(where, backup)
    restored = feed(where, hours)
    assert (restored[0], min(restored[1]) > max(seen), feed(where, 5)) == (days, True, restored)


def test_it_says_which_rolls_and_days_a_restore_will_change(home, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: NOON + timedelta(days=2))
    roll(home, 3, 5)
    backup = make_backup(home).content
    for days in (1, 2):
        roll(home, 2, 2, NOON + timedelta(days))
    with staged(io.BytesIO(backup), "It", home) as new:
        assert preview(new.files, home) == (
            "2 rolls, thrown from 3 Jan 2027 to 4 Jan 2027, will leave the history.\n"
            "The days to come will be Tue 5 Jan, Thu 7 Jan, Fri 8 Jan, in place of Tue 5 Jan, Thu 7 Jan, "
            "Sun 10 Jan, Tue 12 Jan, Thu 14 Jan.\n"
            "The settings, the scorecard and all that was taught will be replaced."
        )
