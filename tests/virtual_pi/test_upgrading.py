"""The installer over an earlier installation, whole or damaged, and removal."""

import pytest

from tests.virtual_pi.disk import disk
from tests.virtual_pi.pi import DATA, INSTALLER, KEPT, WIFI

RELEASES = ("d2d45a6", "9f7993a")


@pytest.fixture(scope="module")
def pi(pi):
    pi.calibrate_and_play()
    return pi


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgrade_keeps_history_settings_calibration_and_token(boot, release):
    with boot(disk(*RELEASES)) as pi:
        pi.clone(release)
        pi.install("--panel")
        pi.calibrate_and_play()
        files = pi.sh(f"cat {KEPT}").out
        pi.clone()
        pi.install()
        pi.cut_power()
        pi.power_on()
        assert pi.sh(f"cat {KEPT}").out == files
        pi.owner("diff -r --exclude __pycache__ bluesday/firmware /opt/bluesday/lib/*/site-packages/firmware")
        assert "/site-packages/cv2/" in pi.sh(f"cat /proc/{pi.service('MainPID')}/maps").out
        assert pi.rolls() == [(2, 4), (3, 5)]
        findings = {
            row["check"]: row["status"] for row in pi.owner("bluesday doctor --json", check=False).json
        }
        assert findings["settings"] == findings["calibration"] == "ok"
        assert pi.plays(1, 2)


def test_a_power_cut_during_an_upgrade_leaves_a_device_that_plays(pi):
    pi.owner(f"{INSTALLER} >install.log 2>&1 &")
    pi.sh("until test -d /opt/bluesday.new/lib/*/site-packages/firmware; do sleep 0.02; done; sync /opt")
    pi.cut_power()
    pi.power_on()
    assert pi.plays(2, 2)


def test_installing_again_mends_empty_files_and_an_interrupted_apt(pi):
    pi.sh("systemctl stop bluesday")
    pi.sh("find /opt/bluesday* /etc/systemd/system/bluesday.service -type f -exec truncate --size 0 {} +")
    pi.sh("systemctl daemon-reload")
    # dpkg leaves numbered files here while it works.
    pi.sh("dpkg --unpack /srv/packages/python3-waitress*.deb && touch /var/lib/dpkg/updates/0000")
    assert "interrupted" in pi.sh("apt-get install --yes python3-waitress", check=False).err
    pi.install("--panel")
    assert pi.plays(4, 1)


def test_removal_leaves_only_the_owners_files(pi):
    files = pi.sh(f"test -s {WIFI} && cat {KEPT}").out
    pi.install("--uninstall")
    pi.cut_power()
    pi.power_on()
    assert pi.sh("find / -xdev -path /home -prune -o -iname '*bluesday*' -print").out == ""
    assert pi.service("LoadState") == "not-found"
    assert pi.sh(f"cat {KEPT} && test -s {DATA}/history.sqlite3").out == files
