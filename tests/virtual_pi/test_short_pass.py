"""Install, boot, press and cut the power. CI runs this file, and test_arm64.py."""

from tests.samples import ROOT
from tests.virtual_pi.pi import DATA, SETTINGS, WIFI


def test_a_power_cut_as_the_installer_ends_loses_nothing(pi, installed):
    assert (pi.service("ActiveState"), pi.service("NRestarts")) == ("active", "0")
    assert pi.sh(f"cat {SETTINGS}").out == (ROOT / "firmware/deploy/settings.toml").read_text()
    token = pi.sh(f"cat {DATA}/panel-token").out.strip()
    assert len(token) >= 20 and token in installed.said
    assert pi.state()["mode"] == "days"


def test_the_installer_readies_the_system(pi):
    assert {"video", "gpio", "i2c"} <= set(pi.owner("groups").out.split())
    assert "nonint do_i2c 0" in pi.sh("cat /var/log/raspi-config").out
    assert pi.sh(f"cat {WIFI}").out == "[connection]\nwifi.powersave=2\n"
    versions = pi.sh("dpkg-query --show python3-libcamera python3-picamera2").out.split()
    assert versions == ["python3-libcamera", "2", "python3-picamera2", "2"]


def test_a_press_lights_the_days_and_they_outlast_a_power_cut(pi):
    pi.configure()
    pi.throw("roll-3-5")
    assert pi.press()["look"] == "result"
    assert pi.leds() == {"Tue Thu Fri"}
    pi.cut_power()
    pi.power_on()
    assert pi.rolls() == [(3, 5)]
    pi.until(pi.leds, lambda lit: lit == {"Tue Thu Fri"})
