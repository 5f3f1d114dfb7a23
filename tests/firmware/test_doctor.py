import os

import pytest
from gpiozero.pins.mock import MockFactory

from firmware import doctor
from firmware.storage import files
from firmware.storage.locks import Running, lock_running
from firmware.storage.settings import load_settings
from procedure.days import Day
from tests.samples import fixture, picture


def by_check(ran):
    return {finding["check"]: finding for finding in ran.json}


@pytest.fixture
def pi(monkeypatch, tmp_path, plug, oled_chip, home):
    """A healthy Pi. Gives its pins."""
    (tmp_path / "model").write_text("Raspberry Pi Zero 2 W")
    (tmp_path / "vcgencmd").write_text('#!/bin/sh\necho "throttled=${THROTTLED:-0x0}"\n')
    (tmp_path / "vcgencmd").chmod(0o755)
    pins = MockFactory()
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(files, "BOARD", tmp_path / "model")
    monkeypatch.setattr(doctor, "open_pins", lambda: pins)
    plug("imx219").scene = picture("roll-3-5")
    oled_chip("ssd1306")
    home.settings.write_text('[display]\noled = "ssd1306"')
    return pins


def test_on_a_laptop_it_times_the_reader_and_skips_the_hardware(bluesday, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "BOARD", tmp_path / "none")
    ran = bluesday("doctor", "--json")
    found = by_check(ran)
    assert (ran.status, found["camera"]["status"], found["gpio"]["status"]) == (0, "skipped", "skipped")
    assert " ms " in found["model"]["message"]


def test_a_healthy_pi_passes(bluesday, pi):
    found = by_check(bluesday("doctor", "--json"))
    assert [name for name in found if found[name]["status"] != "ok"] == [
        "calibration",
        "lcd",
        "stick",
        "panel",
        "calendar",
        "mqtt",
    ]
    assert "I see 3 5" in found["camera"]["message"]


def test_each_failure_comes_with_a_fix(bluesday, pi, plug, oled_chip, home, monkeypatch):
    plug(None)
    oled_chip("ssd1306").present = False
    home.history.write_text("not a database" * 100)
    monkeypatch.setenv("THROTTLED", "0x50000")
    ran = bluesday("doctor", "--json")
    fixes = {
        "camera": "ribbon cable",
        "display": "wires",
        "storage": "sets it aside",
        "power": "power supply",
    }
    failed = {
        name: finding["message"] for name, finding in by_check(ran).items() if finding["status"] == "failed"
    }
    assert (ran.status, failed.keys()) == (3, fixes.keys())
    assert all(fix in failed[name] for name, fix in fixes.items())


def test_with_someone_there_it_tries_the_button_and_each_led(pi, home):
    lit = []

    def owner(question):
        if "button" in question:
            pi.pin(17).drive_low()
            pi.pin(17).drive_high()
        elif "lit" in question:
            lit.append([pin for pin in (12, 13, 16, 19, 20, 21, 26) if pi.pin(pin).state])
        return "n" if Day.WEDNESDAY.full in question else ""

    found = {finding.check: finding for finding in doctor.findings(home, load_settings(home), owner)}
    assert lit == [[12], [13], [16], [19], [20], [21], [26]]
    assert (found["button"].status, found["leds"].status) == ("ok", "failed")
    assert "Wednesday (GPIO 19)" in found["leds"].message


def test_damage_to_what_was_taught_is_named_and_forgetting_sets_it_aside(bluesday, home):
    home.taught.write_text("{")
    assert "taught.json is damaged" in by_check(bluesday("doctor", "--json"))["storage"]["message"]
    assert bluesday("teach", "--forget").status == 0
    assert (home.data / "taught.unreadable-1.json").read_text() == "{"


def test_bad_settings_do_not_stop_the_other_checks(bluesday, home):
    home.settings.write_text("atuo = true")
    found = by_check(bluesday("doctor", "--json"))
    assert (found["settings"]["status"], found["storage"]["status"]) == ("failed", "ok")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "status", "advice"),
    [
        ("dark", "failed", "Add light"),
        ("blurred", "failed", "focus"),
        ("two-white", "failed", "Both dice look white"),
        ("empty", "skipped", "Put them in view"),
    ],
)
def test_a_camera_is_not_ok_unless_the_device_could_answer(bluesday, scene, status, advice):
    found = by_check(bluesday("doctor", "--json", "--camera", fixture(scene)))["camera"]
    assert (found["status"], advice in found["message"]) == (status, True)


def test_a_running_device_is_seen_even_with_no_camera_and_its_own_port_is_given(bluesday, pi, plug, home):
    plug(None)
    with lock_running(home.running, Running(host="0.0.0.0", port=9123)):
        found = by_check(bluesday("doctor", "--json"))
        assert all(":9123/?token=" in got["link"] for got in bluesday("doctor", "--link", "--json").json)
    assert [found[part]["status"] for part in ("camera", "gpio", "leds")] == ["failed", "skipped", "skipped"]
    assert ":9123/" in found["panel"]["message"]
    assert ":8035/" in bluesday("doctor", "--link").out
