"""One card's life: installed by release 4a899f7, upgraded, given four bad upgrades, and upgraded again.

The scenarios run in order. The guest's shell plays and looks on, and does nothing towards an upgrade.
"""

import shutil

import pytest

from tests.samples import ROOT
from tests.virtual_pi.building import run
from tests.virtual_pi.cards import LOG, SET_CLOCK, log, new_card, put_bluesday_on
from tests.virtual_pi.disk import disk
from tests.virtual_pi.pi import DATA, KEPT, SETTINGS, WIFI

NEWER = "99.0.0"
# As a later release might, it converts the owner's files to a form that today's cannot open.
CONVERTS = f"""
import pathlib, sqlite3, sys
if "run" in sys.argv:
    sqlite3.connect("{DATA}/history.sqlite3").execute("PRAGMA user_version = 999")
    pathlib.Path("{SETTINGS}").write_text("from_the_future = true")
    pathlib.Path("{DATA}/converted").touch()
"""


@pytest.fixture(scope="module")
def pi(boot, tmp_path_factory):
    release = tmp_path_factory.mktemp("release")
    run("git", "archive", "--output", release / "all.tar", "4a899f7", cwd=ROOT)
    run("tar", "-xf", "all.tar", cwd=release)
    with boot(disk(), new_card(tmp_path_factory.mktemp("bootfs"), release)) as pi:
        pi.sh(
            f"{SET_CLOCK}; while test -e /usr/local/sbin/bluesday-first-boot; do sleep 1; done", within_s=400
        )
        pi.sh("sed -i 's/ resize//' /boot/firmware/cmdline.txt")  # As Pi OS does.
        pi.sh("rm /root/.cache/pip/wheels/*/*/*/*/bluesday-0.1.0-*.whl")  # That release's leftover.
        pi.calibrate_and_play()
        yield pi


@pytest.fixture
def newer(tmp_path):
    """A later release to run card.py from. Its program begins with `first_lines`."""

    def made(first_lines=""):
        for name in ("firmware", "procedure", "vision"):
            shutil.copytree(ROOT / name, tmp_path / name)
        shutil.copy(ROOT / "README.md", tmp_path)
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        run("sed", "-i", f's/^version = .*/version = "{NEWER}"/', tmp_path / "pyproject.toml")
        main = tmp_path / "firmware/__main__.py"
        main.write_text(f"{first_lines}\n{main.read_text()}")
        return tmp_path

    return made


def stored(pi):
    return pi.sh(f"cat {KEPT}").out, pi.rolls()


def version(pi):
    return pi.owner("bluesday --version").out.split()[-1]


def begin_upgrade(pi, source):
    """Switch off, run card.py on the card, and switch on."""
    pi.sh(f"rm -f {LOG}")
    pi.shut_down()
    with pi.card_in_a_laptop() as card:
        put_bluesday_on(card, source)
    pi.power_on()
    pi.sh(SET_CLOCK)


def wait_for_pip(pi):
    pi.sh("until test -d /opt/bluesday.new/lib/*/site-packages/firmware; do sleep 0.2; done", within_s=400)


def wait_for_the_end(pi):
    pi.sh("while systemctl is-active --quiet bluesday-card; do sleep 2; done", within_s=600)
    assert pi.sh("systemctl show --value --property Result bluesday-card").out == "success\n", log(pi)
    return log(pi)


def assert_undone(pi, before, why):
    said = wait_for_the_end(pi)
    assert why in said and "is running again" in said, said
    assert [why in trouble for trouble in pi.state()["troubles"] if "upgrade" in trouble] == [True]
    assert (stored(pi), version(pi) == NEWER) == (before, False)
    assert pi.sh(f"test ! -e {DATA}/converted && ls /opt").out == "bluesday\n"
    assert pi.sh(f"cat {DATA}/panel-token").out.strip() not in said


def test_a_card_of_4a899f7_is_upgraded_and_cloud_init_sets_nothing_up_again(pi):
    before, cmdline = stored(pi), pi.sh("cat /boot/firmware/cmdline.txt").out
    begin_upgrade(pi, ROOT)
    said = wait_for_the_end(pi)
    assert f"Bluesday {version(pi)} is running." in said and "the Pi's address is 10.0.2.15." in said, said
    pi.sh(
        "diff -r -x __pycache__ /boot/firmware/bluesday/firmware /opt/bluesday/lib/*/site-packages/firmware"
    )
    assert stored(pi) == before and before[1] == [(2, 4), (3, 5)]
    assert pi.sh("cat /boot/firmware/cmdline.txt").out == cmdline
    assert pi.sh("cloud-init status --wait >/dev/null || true; cat /var/log/imagers-command").out == "ran\n"
    assert "wifi.powersave=2" in pi.sh(f"cat {WIFI}").out
    assert pi.plays(1, 2)


def test_a_copy_that_does_not_install_is_undone(pi, newer):
    before, source = stored(pi), newer()
    with (source / "pyproject.toml").open("a") as project:
        project.write("This is not TOML.\n")
    begin_upgrade(pi, source)
    assert_undone(pi, before, "the copy could not be installed")


def test_a_release_that_converts_the_data_and_then_does_not_start_is_undone(pi, newer):
    before = stored(pi)
    begin_upgrade(pi, newer(f"{CONVERTS}    raise RuntimeError('It has no wings.')"))
    assert_undone(pi, before, "did not start")
    assert "RuntimeError: It has no wings." in log(pi)


def test_a_power_cut_in_the_middle_of_the_installation_is_undone(pi, newer):
    before = stored(pi)
    begin_upgrade(pi, newer())
    wait_for_pip(pi)
    pi.cut_power()
    pi.power_on()
    assert_undone(pi, before, "lost power")


def test_a_power_cut_after_the_new_release_has_converted_the_data_is_undone(pi, newer):
    before = stored(pi)
    begin_upgrade(pi, newer(CONVERTS))
    pi.sh(f"until test -e {DATA}/converted; do sleep 0.5; done; sync", within_s=400)
    pi.cut_power()
    pi.power_on()
    assert_undone(pi, before, "lost power")
    assert pi.plays(2, 2)


def test_a_newer_copy_is_installed_with_progress_on_the_leds_and_nothing_lost(pi, newer):
    before = stored(pi)
    begin_upgrade(pi, newer())
    wait_for_pip(pi)
    assert pi.leds(1.5) == {"Sun Mon Tue Wed", "Sun Mon Tue Wed Thu"}
    said = wait_for_the_end(pi)
    assert f"Bluesday {NEWER} is running." in said, said
    pi.cut_power()
    pi.power_on()
    assert (wait_for_the_end(pi), version(pi), stored(pi)) == (said, NEWER, before)
    assert pi.state()["troubles"] == [] and pi.plays(4, 1)


def test_the_service_can_write_to_no_place_that_code_is_run_from(pi):
    as_the_service = f"nsenter --mount --target {pi.service('MainPID')} runuser --user pi --"
    places = f"/boot/firmware /opt /usr/local /etc/systemd/system {SETTINGS}"
    assert pi.sh(f"{as_the_service} find {places} ! -type l -writable").out == f"{SETTINGS}\n"


def test_removal_takes_away_the_cards_service_and_the_wifi_setting(pi):
    pi.sh(f"test -s {WIFI} && bash /boot/firmware/bluesday/firmware/deploy/install.sh --uninstall")
    assert pi.sh("find / -xdev -path /home -prune -o -iname '*bluesday*' -print").out == ""
    pi.sh(f"test ! -e /boot/firmware/bluesday-seen.txt && test ! -e {WIFI}")
