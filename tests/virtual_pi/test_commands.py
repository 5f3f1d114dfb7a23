"""The installed command, in the owner's shell."""

import pytest

from tests.virtual_pi.pi import DATA, SETTINGS

PARTS = ["settings", "model", "camera", "gpio", "button", "leds", "display", "storage"]
USER_SITE = "/home/pi/.local/lib/python3.13/site-packages"


@pytest.fixture(scope="module", autouse=True)
def configured(pi):
    pi.configure()


@pytest.fixture
def stopped(pi):
    pi.sh("systemctl stop bluesday")
    pi.throw("roll-3-5")
    return pi


def test_doctor_passes_every_part_under_sudo_and_afterwards(stopped):
    for command in ("sudo bluesday doctor --json", "bluesday doctor --json"):
        findings = {row["check"]: row for row in stopped.owner(command).json}
        assert [findings[part]["status"] for part in PARTS] == ["ok"] * len(PARTS), findings
        assert SETTINGS in findings["settings"]["message"]
        assert stopped.sh("find /home/pi ! -user pi").out == ""


def test_calibrate_saves_what_the_service_then_reads_with(stopped):
    pi = stopped
    (answer,) = pi.owner("bluesday calibrate --json").json
    assert answer["status"] == "ok" and answer["die_px"] > 20
    assert "usb:0" in pi.sh(f"cat {DATA}/calibration.json").out
    pi.sh("systemctl start bluesday")
    pi.throw("roll-2-4")
    pi.press()
    assert pi.leds() == {"Sun Tue Sat"}


def test_calibrate_leaves_the_camera_to_the_service(pi):
    pi.sh("systemctl start bluesday")
    pi.press()
    refused = pi.owner("bluesday calibrate", check=False)
    assert refused.status == 3 and "systemctl stop bluesday" in refused.err


def test_another_numpy_in_the_owners_home_reaches_neither_command_nor_service(pi):
    pi.owner(f"mkdir -p {USER_SITE} && echo 'raise ImportError(\"stray\")' >{USER_SITE}/numpy.py")
    try:
        assert "stray" in pi.owner("python3 -c 'import numpy'", check=False).err
        (answer,) = pi.owner("bluesday days --json bluesday/fixtures/roll-3-5.jpg").json
        assert (answer["blue"], answer["white"]) == (3, 5)
        pi.sh("systemctl restart bluesday")
        pi.throw("roll-1-1")
        assert pi.press()["look"] == "result"
    finally:
        pi.sh(f"rm -r {USER_SITE}")
