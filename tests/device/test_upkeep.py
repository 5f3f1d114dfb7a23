"""The checks and the restart on the panel, and the menu's choices that look after the device."""

from functools import partial

import pytest
from gpiozero.pins.mock import MockFactory

from firmware.cli.console import Console
from firmware.cli.serving import Serving
from firmware.core.commands import Hold, LongHold, Restart, Tap
from firmware.core.events import Origin
from firmware.core.screen import ScreenKind
from firmware.devices.cameras import open_camera
from firmware.devices.interfaces import Hardware
from firmware.panel.routes import create_app
from firmware.storage.calibration import load_calibration
from tests.rig import Rig, running
from tests.samples import DAYS, eventually, fixture, picture
from tests.service import service


def choose(rig, label):
    rig.device.loop.post(LongHold(after_hold=False))
    for _ in range(10):
        assert rig.device.loop.wait_until_shown()
        if rig.screen.lines[0] == label:
            return rig.device.loop.post(Hold())
        rig.device.loop.post(Tap())
    raise AssertionError(f"the menu has no {label}")


@pytest.mark.slow
def test_the_menu_calibrates_or_says_why_not(home):
    with running(home) as rig:
        choose(rig, "Calibrate")
        rig.shows(ScreenKind.REFUSAL)
        assert ("no dice" in rig.screen.lines[0], home.calibration.exists()) == (True, False)
        rig.press("roll-3-5")
        choose(rig, "Calibrate")
        rig.shows(ScreenKind.NOTICE)
        assert (rig.screen.headline, "as the blue die" in rig.screen.lines[0]) == ("Calibrated", True)
        assert load_calibration(home.calibration).camera == "scene"


@pytest.mark.parametrize(
    ("flags", "shown"), [(["--panel", "--port", 0], "The panel is at: 127.0.0.1:"), ([], "The panel is off")]
)
def test_the_menu_shows_the_panels_address(bluesday, monkeypatch, flags, shown):
    monkeypatch.setattr("firmware.cli.run.typed_lines", lambda: ["?", "", "", "m", "q"])
    assert shown in bluesday("run", "--no-gpio", "--camera", fixture("empty"), *flags).out


def test_the_panels_checks_ask_the_running_device_about_its_camera_and_displays(home):
    class Unplugged:
        def show(self, screen, now_s):
            raise OSError("unplugged")

    home.settings.write_text("auto = 3")
    with running(home, displays=[Unplugged()]) as rig:
        client = create_app(rig.device, None).test_client()
        rig.camera.scene = picture("roll-3-5")
        eventually(
            lambda: client.get("/api/preview.jpg").data and client.get("/api/state").json["view"]["dice"]
        )
        found = {row["check"]: row for row in client.post("/api/doctor").json["findings"]}
    assert {check for check, row in found.items() if row["status"] == "failed"} == {"settings", "parts"}
    assert found["camera"]["message"].endswith("I see 3 5.")


@pytest.mark.slow
def test_a_restart_reads_the_settings_again_and_keeps_the_plan(home):
    with service("--camera", fixture("roll-3-5")) as device:
        device.press()
        home.settings.write_text('games = ["days"]')
        state = device.reopen("restart")
        assert (state["modes"], state["days"]) == (["days"], DAYS[3, 5])


@pytest.mark.slow
def test_the_menu_switches_off_only_as_the_service_and_after_asking(bluesday, monkeypatch):
    def run(*keys):
        monkeypatch.setattr("firmware.cli.run.typed_lines", lambda: ["?", "", "", "", "", *keys, "q"])
        ran = bluesday("run", "--no-gpio", "--camera", fixture("empty"))
        return ran.status, "Switch off?" in ran.out

    assert run("m") == (0, False)
    monkeypatch.setenv("BLUESDAY_SWITCH_OFF_STATUS", "10")
    assert (run("m", "", "m"), run("m", "m")) == ((0, True), (10, True))


@pytest.mark.slow
def test_the_panel_switches_off_only_the_service(home, monkeypatch):
    with service("--camera", fixture("empty")) as device:
        status, said = device.fetch("switch-off", b"{}")
        assert (status, b"Only the installed service" in said) == (400, True)
    monkeypatch.setenv("BLUESDAY_SWITCH_OFF_STATUS", "10")
    with service("--camera", fixture("empty")) as device:
        assert (device.fetch("switch-off", b"{}")[0], device.process.wait(30)) == (202, 10)


def test_a_device_is_new_until_it_has_read_a_roll(home):
    with running(home) as rig:
        client, is_new = create_app(rig.device, None).test_client(), []
        for scene in ("empty", "roll-3-5"):
            rig.press(scene)
            is_new.append(client.get("/api/first-visit").json["is_new"])
    assert is_new == [True, False]


@pytest.mark.slow
def test_the_pi_camera_the_button_and_the_leds_work_after_each_restart(home, plug):
    plug("imx219").scene = picture("roll-3-5")
    pins, lit = [], []

    def hardware_for(settings):
        pins.append(MockFactory())
        camera = partial(open_camera, settings, home.camera_lock)
        return Hardware(open_camera=camera, origin=Origin.CAMERA, open_pins=lambda: pins[-1])

    def play(serving):
        try:
            for _ in range(3):
                rig = Rig(device := serving.device, pins[-1], None, [])
                rig.tap()
                device.loop.wait_until_shown()
                lit.append(rig.lit())
                device.loop.post(Restart())
                eventually(lambda old=device: serving.device is not old)
        finally:
            serving.stop()

    Serving(home, {}, hardware_for, Console(as_json=False)).run(play)
    assert lit == [DAYS[3, 5]] * 3


def test_the_panel_says_why_an_upgrade_from_the_card_was_undone(home, monkeypatch, tmp_path):
    (warning := tmp_path / "warning").write_text("The upgrade from the card failed.\n")
    monkeypatch.setattr("firmware.cli.serving.UPGRADE_FAILED", warning)
    shown = []

    def hardware_for(settings):
        return Hardware(open_camera=partial(open_camera, settings, home.camera_lock), origin=Origin.CAMERA)

    def look(serving):
        try:
            serving.device.loop.wait_until_shown()
            shown.extend(create_app(serving.device, None).test_client().get("/api/state").json["troubles"])
        finally:
            serving.stop()

    Serving(home, {"camera": str(fixture("empty"))}, hardware_for, Console(as_json=False)).run(look)
    assert shown == ["The upgrade from the card failed."]
