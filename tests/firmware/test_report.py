"""The report for whoever helps, and the time zone."""

import io
import os
import sys
import time
import zipfile

import pytest

from firmware.panel.routes import create_app
from firmware.storage import clock, report
from firmware.storage.keys import load_token
from tests.rig import running

SETTINGS = """
psk = "wifi-secret"
wifi-secret-2
auto = "typo-secret"
# old: comment-secret
[panel]
enabled = true
host = "0.0.0.0"
[mqtt]
password = "broker-secret"
pasword = misspelt-secret
"""


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


@pytest.fixture
def planted(home, monkeypatch, tmp_path):
    """Every kind of secret, in the files and in the log."""
    home.settings.write_text(SETTINGS)
    keys = [load_token(home.token), load_token(home.feed_key)]
    log = tmp_path / "journal"
    log.write_text(
        f"bluesday: {home.settings}: cannot understand `wifi-secret-2`\nCheck settings: auto is typo-secret\n"
        f"http://pi.local/?token=revoked-secret and {keys[0]}, broker-secret\nThe camera is unplugged.\n"
    )
    monkeypatch.setattr(report, "JOURNAL", (sys.executable, "-c", f"print(open({str(log)!r}).read())"))
    return [*keys, "-secret"]


def test_a_report_is_made_despite_typos_and_no_camera_and_holds_no_secret(bluesday, planted, tmp_path):
    path = tmp_path / "help.zip"
    assert bluesday("report", path).status == 0
    files = files_in(path.read_bytes())
    assert [secret for secret in planted if secret in str(files)] == []
    assert all(name in files[report.INDEX] for name in files.keys() - {report.INDEX})
    assert "Line 2 is left out" in files["settings.txt"] and "unplugged" in files["log.txt"]
    assert "failed  settings" in files["checks.txt"] and "?token=(left out)" in files["checks.txt"]


def test_the_panels_report_has_the_refusals_and_their_pictures_only_on_request(home, planted):
    with running(home) as rig:
        rig.press("two-white")
        panel = create_app(rig.device, None).test_client()
        plain, pictured = (files_in(panel.get(f"/api/report.zip{it}").data) for it in ("", "?pictures=true"))
    assert (pictured.keys() - plain.keys(), "colours" in plain["refusals.jsonl"]) == (
        {"refused/00000001-colours.jpg"},
        True,
    )
    assert [secret for secret in planted if secret in str(pictured)] == []


def test_a_report_replaces_no_other_file(bluesday, tmp_path):
    (path := tmp_path / "notes.zip").write_text("Mine.")
    assert (bluesday("report", path).status, path.read_text()) == (2, "Mine.")


def test_the_time_zone_of_the_settings_holds_for_commands_until_it_is_emptied(bluesday, home):
    before = os.environ.get("TZ"), time.tzname
    try:
        home.settings.write_text('time_zone = "Asia/Tokyo"')
        bluesday("days", 3, 5, "--plan", "next")
        assert (bluesday("history", "--json").json[0]["time"][-6:], clock.zone_name()) == (
            "+09:00",
            "Asia/Tokyo",
        )
    finally:
        home.settings.write_text('time_zone = "Tokyo"')
        ran = bluesday("plan")
    assert (ran.status, "Europe/Paris" in ran.err, (os.environ.get("TZ"), time.tzname)) == (2, True, before)
