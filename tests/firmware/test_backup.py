"""A backup moves a whole device, and one that cannot be restored changes nothing."""

import errno
import io
import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from firmware.errors import InputError
from firmware.panel import backups
from firmware.panel.routes import create_app
from firmware.storage import backup, history
from firmware.storage.calibration import load_calibration
from firmware.storage.files import Home
from firmware.storage.keys import load_token
from firmware.storage.locks import Running, lock_running
from firmware.storage.restoring import staged
from firmware.storage.settings import load_settings
from firmware.storage.taught import load_taught
from tests.rig import running
from tests.samples import FIXTURES, fixture
from tests.service import service

FORMATS = FIXTURES / "formats"
SAMPLE = FORMATS / "backup-v1.zip"


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rolls_in(home):
    return [row.as_json() for row in history.rows(home.history)]


def sample_with(changes):
    """The sample with some of its files changed, added or, given None, taken out."""
    with (
        zipfile.ZipFile(SAMPLE) as sample,
        zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, content in ({name: sample.read(name) for name in sample.namelist()} | changes).items():
            if content is not None:
                new.writestr(name, content)
    return zipped.getvalue()


def history_of_version(version):
    content = (FORMATS / "history-v3.sqlite3").read_bytes()
    return content[:60] + version.to_bytes(4) + content[64:]


@pytest.fixture
def used(home):
    """A device with one of everything."""
    for name in ("calibration-v3.json", "history-v2.sqlite3", "scorecard-v2.json", "taught-v1.json"):
        shutil.copy(FORMATS / name, home.data / (name.partition("-")[0] + Path(name).suffix))
    home.settings.write_text("# Mine\nauto = true\n")
    home.refused.mkdir()
    shutil.copy(fixture("dark"), home.refused / "00000007-unclear.jpg")
    home.identity.write_text("abc123\n")
    for secret in (home.token, home.feed_key):
        load_token(secret)
    return home


def test_a_backup_moves_everything_to_a_new_card(used, bluesday, tmp_path, monkeypatch):
    made = bluesday("backup", file := tmp_path / "mine.zip")
    assert (made.status, "holds secrets" in made.out, stat.S_IMODE(file.stat().st_mode)) == (0, True, 0o600)
    monkeypatch.delenv("BLUESDAY_HOME")
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    assert bluesday("restore", file, "--json").json[0]["status"] == "ok"
    new, skip = Home.find(), {"history.sqlite3": None}
    assert files_in(new.config) | files_in(new.data) | skip == files_in(used.data) | skip
    assert rolls_in(new) == rolls_in(used) != []
    assert {stat.S_IMODE(path.stat().st_mode) for path in (new.settings, new.token)} == {0o600}


def test_the_first_format_still_restores(home, bluesday):
    assert bluesday("restore", SAMPLE).status == 0
    assert load_settings(home).mqtt_password == "not a secret"
    assert rolls_in(home) and load_taught(home.taught) and load_calibration(home.calibration).camera
    with zipfile.ZipFile(SAMPLE) as sample:
        sample.extractall(made := home.data.with_name("made"))
    skip = {"history.sqlite3": None, "backup.json": None}
    assert (files_in(home.data) | skip, rolls_in(home)) == (files_in(made) | skip, rolls_in(Home(made, made)))


def test_what_a_restore_replaces_is_kept_even_if_damaged_and_can_be_had_back(used, bluesday):
    used.history.write_text("not a database")
    Path(f"{used.history}-journal").write_text("\0 A journal that SQLite leaves alone")
    before = files_in(used.data)
    kept = Path(bluesday("restore", SAMPLE, "--json").json[0]["kept"])
    assert (files_in(kept), list(used.refused.iterdir()), bool(rolls_in(used))) == (before, [], True)
    assert bluesday("restore", kept).status == 0
    used.past_keys.unlink()  # It names the backup's keys, which the device has had meanwhile.
    assert {name: content for name, content in files_in(used.data).items() if "before-" not in name} == before


BAD = {
    "empty": (lambda: b"", "not a Bluesday backup"),
    "cut short": (lambda: SAMPLE.read_bytes()[:-300], "damaged"),
    "cut at the start": (lambda: SAMPLE.read_bytes()[300:], "damaged"),
    "a hole": (lambda: SAMPLE.read_bytes()[:900] + bytes(50) + SAMPLE.read_bytes()[950:], "damaged"),
    "another zip": (lambda: sample_with({"backup.json": None}), "not a Bluesday backup"),
    "a file missing": (lambda: sample_with({"history.sqlite3": None}), "damaged"),
    "newer": (lambda: sample_with({"backup.json": '{"version": 3}'}), "newer Bluesday"),
    "newer history": (lambda: sample_with({"history.sqlite3": history_of_version(9)}), "newer Bluesday"),
    "newer pictures": (lambda: sample_with({"taught.json": '{"version": 9}'}), "newer Bluesday"),
    "bad history": (lambda: sample_with({"history.sqlite3": "no" * 999}), "history.sqlite3 is damaged"),
    "bad game": (lambda: sample_with({"scorecard.json": "[]"}), "scorecard.json is damaged"),
    "bad calibration": (lambda: sample_with({"calibration.json": "[" * 9999}), "calibration.json is damaged"),
    "bad settings": (lambda: sample_with({"settings.toml": "auto = 3"}), "settings.toml: auto is 3"),
    "bad past keys": (
        lambda: sample_with(
            {"past-keys.json": "{}", "backup.json": '{"version": 2, "files": ["past-keys.json"]}'}
        ),
        "past-keys.json is damaged",
    ),
    "oversized": (lambda: sample_with({"identity": bytes(5_000_000)}), "over the limit of 4 MB"),
    "another folder": (
        lambda: sample_with({"../x": "", "backup.json": json.dumps({"version": 1, "files": ["../x"]})}),
        "damaged",
    ),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_backup_that_cannot_be_restored_changes_nothing(used, bluesday, tmp_path, kind):
    content, message = BAD[kind]
    (file := tmp_path / "bad.zip").write_bytes(content())
    before = files_in(tmp_path), sorted(used.data.iterdir())
    ran = bluesday("restore", file)
    assert (ran.status, message in ran.err, "nothing has changed" in ran.err) == (2, True, True), ran.err
    assert (files_in(tmp_path), sorted(used.data.iterdir())) == before


def test_a_restore_that_fails_at_its_last_step_is_undone(used, bluesday, monkeypatch):
    def save(path, content, mode):
        if path == used.settings:
            raise InputError("The disk is full.")
        path.write_bytes(content)

    monkeypatch.setattr("firmware.storage.swapping.save", save)
    before = files_in(used.data), sorted(used.data.iterdir())
    assert bluesday("restore", SAMPLE).status == 2
    assert (files_in(used.data), sorted(used.data.iterdir())) == before


def test_the_command_does_not_restore_under_a_running_device_nor_from_any_folder(home, bluesday, tmp_path):
    assert [bluesday("restore", path).status for path in (tmp_path, tmp_path / "none.zip")] == [2, 2]
    with lock_running(home.running, Running()):
        ran = bluesday("restore", SAMPLE)
    assert (ran.status, "is running" in ran.err, home.history.exists()) == (2, True, False)


def test_a_backup_replaces_only_another_backup(used, bluesday, tmp_path):
    assert (bluesday("backup", used.history).status, bool(rolls_in(used))) == (2, True)
    assert ["in place of" in bluesday("backup", tmp_path / "a.zip").out for _ in range(2)] == [False, True]


DAMAGE = {
    "settings.toml": (b"auto = yes\nfirst_day = 'Monday'\n", "mistake in settings.toml"),
    "history.sqlite3": (b"no" * 999, "history.sqlite3 is damaged"),
    "calibration.json": (b"{", "calibration.json is damaged"),
    "taught.json": (b'{"version": 9}', "taught.json is from a newer Bluesday"),
    "scorecard.json": (b"[]", "scorecard.json is damaged"),
    "past-keys.json": (b"\xff", "past-keys.json is damaged"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_named_and_saved_and_the_backup_restores(
    used, bluesday, tmp_path, monkeypatch, name
):
    (used.data / name).write_bytes(DAMAGE[name][0])
    ran = bluesday("backup", file := tmp_path / "a.zip", "--json")
    assert (ran.status, list(ran.json[0]["faults"]), DAMAGE[name][1] in ran.out) == (0, [name], True)
    monkeypatch.setenv("BLUESDAY_HOME", str(new := tmp_path / "new"))
    assert bluesday("restore", file).status == 0
    skip = {} if name == "history.sqlite3" else {"history.sqlite3": None}
    assert files_in(new) | skip == files_in(used.data) | skip


def test_a_file_that_cannot_be_read_or_is_too_large_is_named_and_the_rest_is_saved(used, monkeypatch):
    def copy(path, to, real=shutil.copyfile):
        if path == used.taught:
            raise OSError(errno.EIO, "Input/output error")
        real(path, to)

    monkeypatch.setattr(shutil, "copyfile", copy)
    used.calibration.write_bytes(bytes(4_000_001))
    made = backup.make_backup(used)
    assert [fault.endswith("not in the backup.") for fault in made.faults.values()] == [True, True]
    with staged(io.BytesIO(made.content), "", used) as new:
        assert files_in(used.data).keys() - files_in(new.files.data).keys() >= made.faults.keys()
        assert rolls_in(new.files) == rolls_in(used)


def test_a_backup_of_a_damaged_file_does_not_replace_the_last_sound_one(used, bluesday, tmp_path):
    bluesday("backup", file := tmp_path / "a.zip")
    sound = file.read_bytes()
    used.history.write_text("not a database")
    assert ["is now" in bluesday("backup", file).out for _ in range(2)] == [True, False]
    assert [path.read_bytes() for path in tmp_path.glob("a-*.zip")] == [sound]


def test_years_of_games_fit_in_a_backup(used):
    card = used.data / "scorecard.json"
    card.write_bytes(card.read_bytes() + b" " * 5_000_000)
    assert backup.make_backup(used).faults == {}


def zipped_again(folder, name=lambda path: f"bluesday-backup/{path}", extras=()):
    with zipfile.ZipFile(file := folder.with_name("again.zip"), "w") as archive:
        for path, content in [*((name(path), it) for path, it in files_in(folder).items()), *extras]:
            archive.writestr(path, content)
    return file


MACOS = [(name, b"\0\5") for name in ("__MACOSX/bluesday-backup/._backup.json", "bluesday-backup/.DS_Store")]
HANDLED = {
    "unpacked": lambda folder: folder,
    "unpacked into another folder": lambda folder: folder.parent,
    "zipped by macOS": lambda folder: zipped_again(folder, extras=[("bluesday-backup/", b""), *MACOS]),
    "its files zipped": lambda folder: zipped_again(folder, str, [("__MACOSX/._backup.json", b"")]),
    "zipped by Windows": lambda folder: zipped_again(
        folder, lambda path: f"Backup (2)/{path}".replace("/", "\\"), [("Backup (2)\\desktop.ini", b"")]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("how", HANDLED)
def test_a_backup_that_was_unpacked_restores(used, bluesday, tmp_path, monkeypatch, how):
    with zipfile.ZipFile(io.BytesIO(backup.make_backup(used).content)) as made:
        made.extractall(folder := tmp_path / "Downloads/bluesday-backup")
    (folder / "refused/Thumbs.db").touch()
    monkeypatch.setenv("BLUESDAY_HOME", str(new := tmp_path / "new"))
    assert bluesday("restore", HANDLED[how](folder)).status == 0
    skip = {"history.sqlite3": None}
    assert (files_in(new) | skip, rolls_in(Home.find())) == (files_in(used.data) | skip, rolls_in(used))


def test_the_second_format_restores_without_its_password_and_keeps_a_revoked_key_out(home, bluesday):
    ran = bluesday("restore", FORMATS / "backup-v2.zip")
    assert (ran.status, "did not hold the MQTT password" in ran.out, len(rolls_in(home)) > 0) == (
        0,
        True,
        True,
    )
    assert home.past_keys.read_bytes() == (FORMATS / "past-keys-v1.json").read_bytes()
    token = load_token(home.token)
    home.history.unlink()
    assert (bluesday("restore", SAMPLE).status, load_token(home.token)) == (0, token)


def test_a_roll_that_is_made_during_a_backup_is_saved_and_is_in_it(home, monkeypatch, tmp_path):
    copy, scenes = backup.database.copy, ["roll-2-2"]
    with running(home) as rig:
        rig.press("roll-3-5")

        def copy_and_roll(*paths):
            copy(*paths)
            assert not scenes or "warning" not in rig.press(scenes.pop())

        monkeypatch.setattr(backup.database, "copy", copy_and_roll)
        with zipfile.ZipFile(io.BytesIO(backup.make_backup(home).content)) as made:
            path = made.extract("history.sqlite3", tmp_path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM attempts").fetchone() == (2,)


def test_the_panel_refuses_a_bad_backup_a_huge_one_and_one_whose_camera_is_a_file(home, monkeypatch):
    monkeypatch.setattr(backups, "MAX_BYTES", 100_000)
    names_a_file = sample_with({"settings.toml": '[camera]\nsource = "private.jpg"'})
    with running(home) as rig:
        client = create_app(rig.device, None).test_client()
        said = [client.post(backups.RESTORE, data=data) for data in (b"no", names_a_file, bytes(100_001))]
        assert [answer.status_code for answer in said] == [400, 400, 413]
        assert client.post("/api/backup/undo").status_code == 400
        preview = client.post(f"{backups.RESTORE}?preview=true", data=SAMPLE.read_bytes()).json["message"]
        assert preview.startswith("3 rolls, thrown on 5 Jan 2027, will join the history.")
        assert (home.settings.exists(), rig.device.loop.wait_until_shown()) == (False, True)


def test_the_phone_that_restores_gets_the_backups_token(home):
    with running(home) as rig:
        client = create_app(rig.device, "secret").test_client()
        answer = client.post(
            backups.RESTORE, data=SAMPLE.read_bytes(), headers={"Authorization": "Bearer secret"}
        )
    with zipfile.ZipFile(SAMPLE) as sample:
        assert sample.read("panel-token").decode().strip() in answer.headers["Set-Cookie"]


@pytest.mark.slow
def test_a_running_device_is_backed_up_restored_and_put_back_from_its_panel(home):
    with service("--camera", fixture("roll-3-5")) as device:
        blank = device.fetch("backup.zip")[1]
        device.press()
        device.reopen("settings", {"first_day": "Monday"})
        assert (device.reopen("backup/restore", blank)["week"][0]["day"], rolls_in(home)) == ("Sun", [])
        assert (device.reopen("backup/undo")["week"][0]["day"], len(rolls_in(home))) == ("Mon", 1)
