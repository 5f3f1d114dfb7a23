"""The installer runs under a scratch root, with the commands that change a system replaced."""

import getpass
import os
import re
import shutil
import subprocess
import sys
import tomllib
from itertools import groupby, takewhile
from pathlib import Path

import pytest
from gpiozero.pins.mock import MockFactory

from firmware.config import Settings
from firmware.deploy import progress
from firmware.devices.displays.stick import SPI_HZ
from firmware.errors import HardwareError
from tests.samples import ROOT

SCRIPT = ROOT / "firmware/deploy/install.sh"
APT_NAMES = {"pillow": "pil"}


def test_apt_has_a_package_for_every_run_time_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {
        re.match(r"[\w.-]+", line)[0]
        for line in project["dependencies"] + project["optional-dependencies"]["pi"]
    }
    listed = re.search(r"LIBRARIES=\((.*?)\)", SCRIPT.read_text(), re.DOTALL)[1].split()
    assert set(listed) == {
        f"python3-{APT_NAMES.get(name, name)}" for name in wanted - {"opencv-python-headless"}
    }


def test_the_guide_and_the_wiring_picture_give_the_default_pins():
    settings, days = Settings(), ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
    for page in ("build.md", "images/wiring.svg"):
        text = (ROOT / "docs" / page).read_text()
        for part, pin in [("Button", settings.button_pin), *zip(days, settings.led_pins, strict=True)]:
            assert re.search(rf"{part}.*GPIO {pin}\b", text), (page, part)


@pytest.fixture
def install(tmp_path, need):
    need(sys.platform == "linux", "needs Linux")
    (tools := tmp_path / "tools").mkdir()
    scripts = dict.fromkeys(["apt-get", "raspi-config", "sync", "systemctl", "usermod"], "")
    scripts |= {"dpkg": "echo ${ARCHITECTURE:-armhf}", "id": "echo 0", "runuser": 'shift 3; exec "$@"'}
    scripts["iw"] = f'echo "$*" >{tmp_path}/iw; exit 1'
    for name, body in scripts.items():
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)

    def run(*flags, **changes):
        env = (
            os.environ
            | {"PATH": f"{tools}:{os.environ['PATH']}", "DESTDIR": str(tmp_path / "root")}
            | changes
        )
        command = [SCRIPT, "--user", getpass.getuser(), *flags]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False, cwd=tmp_path)

    return run


def test_a_dry_run_lists_the_steps_and_changes_nothing(install, tmp_path, home):
    done = install("--dry-run")
    assert done.returncode == 0
    assert all(
        step in done.stdout for step in ("--system-site-packages", "--no-deps", "do_i2c 0", "enable bluesday")
    )
    assert not (tmp_path / "root").exists()
    assert not home.settings.exists()


@pytest.mark.parametrize(("architecture", "from_apt"), [("arm64", False), ("armhf", True)])
def test_opencv_is_the_pinned_wheel_on_64_bits_and_apts_on_32(install, architecture, from_apt):
    steps = install("--dry-run", ARCHITECTURE=architecture).stdout
    assert ("python3-opencv" in steps, "--require-hashes" in steps) == (from_apt, not from_apt)


def test_the_first_boots_leds_follow_the_installers_steps(install, monkeypatch):
    pins, lit = MockFactory(), []
    opened = iter([None, None, pins])  # At first apt has not installed the libraries.

    def open_pins():
        if not next(opened):
            raise HardwareError
        return pins

    def lines():
        for line in [
            "Waiting for the clock.",
            *install("--dry-run", ARCHITECTURE="arm64").stdout.splitlines(),
        ]:
            yield line
            lit.append(len(list(takewhile(lambda pin: pins.pin(pin).state, Settings().led_pins))))

    monkeypatch.setattr(progress, "open_pins", open_pins)
    monkeypatch.setattr("gpiozero.LED.blink", lambda *_: None)
    progress.follow(lines())
    assert [count for count, _ in groupby(lit)] == [0, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "driven"),
    [
        ("[display]\nleds = false", set()),
        ("[pins]\nleds = [4, 5, 6, 22, 23, 24, 25]", {4, 5, 6, 22, 23, 24, 25}),
    ],
)
def test_an_upgrades_progress_drives_only_the_pins_in_the_settings(home, monkeypatch, text, driven):
    pins = MockFactory()
    home.settings.write_text(text)
    monkeypatch.setattr(progress, "open_pins", lambda: pins)
    progress.follow(progress.STEPS)
    assert {int(pin.info.name.removeprefix("GPIO")) for pin in pins.pins.values()} == driven


def test_the_progress_starts_before_apt_has_installed_any_library():
    command = [sys.executable, "-ES", "-m", "firmware.deploy.progress"]
    done = subprocess.run(command, input="Waiting for", cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_files_reach_the_card_before_they_get_their_names_and_before_the_end(install):
    steps = [line.split()[1] for line in install("--dry-run").stdout.splitlines() if line.startswith("+")]
    assert steps[steps.index("mv") - 1] == "sync"
    assert steps[-2:] == ["sync", "systemctl"]


@pytest.mark.parametrize(
    "folders", [{"BLUESDAY_HOME": "/opt/bluesday/mine"}, {"BLUESDAY_HOME": "", "XDG_DATA_HOME": "/opt"}]
)
def test_the_owners_files_cannot_be_where_an_upgrade_would_delete_them(install, folders):
    done = install("--dry-run", **folders)
    assert done.returncode == 2 and "replaces /opt/bluesday" in done.stderr


@pytest.mark.slow
def test_install_upgrade_and_uninstall_keep_the_owners_files(install, tmp_path, home, need):
    probe = ["/usr/bin/python3", "-c", "import cv2, hatchling, PIL, pip"]
    ready = (
        shutil.which("systemd-analyze")
        and subprocess.run(probe, capture_output=True, check=False).returncode == 0
    )
    need(ready, "needs systemd, and Debian's python3-pip, python3-hatchling, python3-opencv and python3-pil")
    unit, command = (
        tmp_path / "root/etc/systemd/system/bluesday.service",
        tmp_path / "root/usr/local/bin/bluesday",
    )

    done = install("--panel")
    assert done.returncode == 0, done.stderr
    assert home.token.read_text().strip() in done.stdout
    assert home.settings.read_text() == (SCRIPT.parent / "settings.toml").read_text()
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=True)
    assert verified.stdout + verified.stderr == ""  # It exits 0 even for a misspelt key.
    owner = os.environ | {"PYTHONUSERBASE": str(tmp_path / "local")}
    site = subprocess.check_output(["/usr/bin/python3", "-m", "site", "--user-site"], env=owner, text=True)
    (stray := Path(site.strip())).mkdir(parents=True)
    (stray / "numpy.py").write_text("raise ImportError")
    read = subprocess.run(
        [command, "days", ROOT / "fixtures/roll-3-5.jpg"], capture_output=True, check=True, cwd="/", env=owner
    )
    assert b"Tuesday, Thursday, Friday" in read.stdout

    first = unit.read_text()
    assert "--host 0.0.0.0" in first
    home.settings.write_text("auto = true")
    for path in (tmp_path / "root/opt/bluesday").rglob("*"):  # As a power cut can leave them.
        if path.is_file() and not path.is_symlink():
            path.write_bytes(b"")
    assert install(BLUESDAY_HOME="").returncode == 0
    assert unit.read_text() == first
    assert "doctor" in subprocess.check_output([command, "--help"], text=True)

    wifi = tmp_path / "root/etc/NetworkManager/conf.d/bluesday-wifi.conf"
    assert wifi.read_text() == "[connection]\nwifi.powersave=2\n"
    assert (tmp_path / "iw").read_text() == "dev wlan0 set power_save off\n"
    assert install("--uninstall").returncode == 0
    assert not wifi.exists()
    assert not unit.exists() and not command.is_symlink() and not (tmp_path / "root/opt/bluesday").exists()
    assert home.settings.read_text() == "auto = true"


@pytest.mark.slow
def test_the_core_clock_is_fixed_once_for_a_stick_and_put_back_on_removal(install, tmp_path, home, need):
    need(
        subprocess.run(["/usr/bin/python3", "-c", "import hatchling, pip"]).returncode == 0,
        "needs Debian's pip",
    )
    (config := tmp_path / "root/boot/firmware/config.txt").parent.mkdir(parents=True)
    config.write_text(usual := "camera_auto_detect=1\n[all]\n")
    assert ["do_spi" in install("--dry-run", *flag).stdout for flag in ([], ["--stick"])] == [False, True]
    home.settings.write_text("[display]\nstick = true")
    assert ["Reboot" in install().stdout for _ in range(2)] == [True, False]
    assert "do_spi 0" in install("--dry-run").stdout
    assert config.read_text().count("[pi4]\ncore_freq=500\ncore_freq_min=500\n[all]\n") == 1
    clocks = re.findall(r"\[(\w+)\]\ncore_freq=(\d+)\ncore_freq_min=\2\n", steady := config.read_text())
    assert dict(clocks) == {"pi02": "400", "pi3": "400", "pi4": "500"}
    # The kernel's spi-bcm2835.c divides only by even numbers.
    assert all(int(mhz) * 10**6 % (2 * SPI_HZ) == 0 for _, mhz in clocks)
    config.write_text(steady.replace("400", "250"))  # As an earlier installer left it.
    assert ("Reboot" in install().stdout, config.read_text()) == (True, steady)
    install("--uninstall")
    assert config.read_text() == usual
