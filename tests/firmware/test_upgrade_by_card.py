"""What the Pi does with a card at boot. The real script runs under a scratch root.

systemd and the installer are stand-ins here. tests/virtual_pi/test_card_upgrade.py has the real ones.
"""

import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from firmware.deploy.card import BOOT_WORDS
from tests.samples import ROOT

SCRIPT = (ROOT / "firmware/deploy/vendor-data").read_text()
# The owner's folders have a space and a percent sign, which a unit file doubles.
HOME = "home/ann 100%"
INSTALLER = """
echo "$*" >>$DESTDIR/installs
version=$(cut -d'"' -f2 pyproject.toml) home=$DESTDIR/'home/ann 100'
echo "+ apt-get update"; [ ! -e $DESTDIR/offline ] || exit 2
echo "+ pip install"; [ ! -e firmware/uninstallable ] || exit 2
rm -rf $DESTDIR/opt/bluesday; sync
mkdir -p "$home%/config/bluesday" $DESTDIR/opt/bluesday/lib/python3/site-packages/bluesday-$version.dist-info
echo "Version: $version" >$(echo $DESTDIR/opt/bluesday/lib/*/*/*)/METADATA
cp firmware/program $DESTDIR/opt/bluesday/program; sync
printf '# %s\\nEnvironment="XDG_CONFIG_HOME=%s" "XDG_DATA_HOME=%s" "BLUESDAY_HOME="\\n' \\
  $version "$home%%/config" "$home%%/data" >$DESTDIR/etc/systemd/system/bluesday.service
"""
CONVERTS = "echo converted >>history; touch history-journal; echo new >../../config/bluesday/settings;"
# The power may go at any call of a tool that changes something.
CUT = """read -r calls <$DESTDIR/calls; echo $((calls + 1)) >$DESTDIR/calls
[ $((calls + 1)) != $CUT_AT ] || kill -KILL 0
"""
TOOLS = {
    "systemctl": CUT
    + """case $* in
      stop\\ *) [ ! -e "$DATA/bad-unit" ] || exit 5;;
      *start\\ bluesday.service)
        cp $DESTDIR/run/bluesday-upgrade-failed $DESTDIR/on-the-panel 2>/dev/null
        mkdir -p "$DATA" && cd "$DATA" && sh $DESTDIR/opt/bluesday/program;;
      *NRestarts*) [ -e "$DATA/crashed" ] && echo 1 || echo 0;;
    esac""",
    "timedatectl": "echo yes",
    "hostname": "[ $# = 0 ] && echo dice || echo 192.0.2.7 2001:db8::7",
    "journalctl": "echo 'settings.toml: pasword = secret'; echo 'ImportError: no wings'",
    "sync": CUT,
    "tar": f'{CUT}exec {shutil.which("tar")} "$@"',
    **dict.fromkeys(["dpkg", "python3", "sleep"], ""),
}


class Pi:
    def __init__(self, root):
        self.root, self.card, self.data = root, root / "boot/firmware", root / HOME / "data/bluesday"
        for folder in (self.card, root / "etc/systemd/system", root / "run", root / "tools"):
            folder.mkdir(parents=True)
        for name, body in TOOLS.items():
            (root / "tools" / name).write_text(f"#!/bin/sh\n{body}")
            (root / "tools" / name).chmod(0o755)
        (self.card / "cmdline.txt").write_text("rootwait\n")

    def put(self, version, program="true", *, installs=True, script=SCRIPT):
        """Copy a release to the card by hand."""
        shutil.rmtree(folder := self.card / "bluesday", ignore_errors=True)
        files = {
            **dict.fromkeys(["README.md", "procedure/days.py", "vision/reader.py"], ""),
            "pyproject.toml": f'version = "{version}"\n',
            "firmware/deploy/install.sh": INSTALLER,
            "firmware/deploy/vendor-data": script,
            "firmware/program" if installs else "firmware/uninstallable": program,
            "../vendor-data": script,
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def run(self, *command, cut_at=0):
        (self.root / "calls").write_text("0\n")
        env = {"DESTDIR": str(self.root), "DATA": str(self.data), "CUT_AT": str(cut_at)}
        env["PATH"] = f"{self.root / 'tools'}:{os.environ['PATH']}"
        return subprocess.run(["bash", *command], env=env, start_new_session=True, check=False).returncode

    def boot(self, cut_at=0):
        (self.root / "run/bluesday-upgrade-failed").unlink(missing_ok=True)
        return self.run(self.root / "usr/local/sbin/bluesday-card", "look", cut_at=cut_at)

    def read(self, name):
        return path.read_text() if (path := self.root / name).exists() else ""

    log = property(lambda self: self.read("boot/firmware/bluesday-log.txt"))
    warning = property(lambda self: self.read("run/bluesday-upgrade-failed"))
    installs = property(lambda self: self.read("installs").splitlines())

    def files(self, *folders):
        """By default the program, its unit and all that the owner has stored."""
        paths = [path for name in folders or ("opt", "etc", "home") for path in (self.root / name).rglob("*")]
        return {path: (path.stat().st_mode, path.is_file() and path.read_text()) for path in paths}


def new_pi(root):
    (pi := Pi(root)).put("0.4.0")
    assert pi.run(pi.card / "vendor-data") == 0
    return pi


def used_pi(root):
    pi = new_pi(root)
    assert pi.boot() == 0
    pi.data.chmod(0o700)
    (pi.data / "history").write_text("3 and 5\n")
    (root / HOME / "config/bluesday/settings").write_text("mine\n")
    return pi


@pytest.fixture(autouse=True)
def linux(need):
    need(sys.platform == "linux", "needs Linux")


@pytest.fixture
def pi(tmp_path):
    return used_pi(tmp_path / "root")


def test_a_first_installation_is_tried_until_it_succeeds_and_then_no_more(tmp_path):
    pi = new_pi(tmp_path / "root")
    (offline := pi.root / "offline").touch()
    assert [pi.boot(), pi.boot()] == [1, 1]
    offline.unlink()
    assert pi.boot() == 0
    (pi.card / "bluesday/firmware/.DS_Store").touch()
    assert (pi.boot(), pi.installs) == (0, ["--no-start --user 1000 --panel"] * 3)
    assert pi.log.endswith("the Pi's address is 192.0.2.7.\n")


def test_the_script_takes_its_words_out_of_the_kernels_command_line(tmp_path):
    (pi := Pi(tmp_path / "root")).put("0.4.0")
    (cmdline := pi.card / "cmdline.txt").write_bytes(b"rootwait ds=nocloud;i=1" + BOOT_WORDS + b" quiet\n")
    assert pi.run(pi.card / "vendor-data") == 0
    assert cmdline.read_text() == "rootwait ds=nocloud;i=1 quiet\n"
    assert (pi.card / "bluesday-seen.txt").exists()


def test_an_upgrade_keeps_the_owners_files_and_choices_and_brings_its_own_script(pi):
    stored, script = pi.files("home"), SCRIPT.replace("=(--panel)", "=(--panel --stick)")
    pi.put("0.10.0", script=script.replace("\n", "\r\n"))
    assert [pi.boot(), pi.boot()] == [0, 0]
    assert "Bluesday 0.10.0 is running." in pi.log and pi.installs[1:] == ["--no-start --stick"]
    assert (pi.files("home"), pi.files("var/lib"), pi.warning) == (stored, {}, "")
    assert pi.read("usr/local/sbin/bluesday-card") == script


@pytest.mark.slow
@pytest.mark.parametrize(
    ("break_it", "why"),
    [
        (lambda pi: pi.put("0.5.0", installs=False), "the copy could not be installed"),
        (lambda pi: (pi.root / "offline").touch(), "not online"),
        (lambda pi: pi.put("0.5.0", CONVERTS + "false"), "did not start"),
        (lambda pi: pi.put("0.5.0", CONVERTS + "touch crashed"), "did not keep running"),
        (lambda pi: pi.put("0.5.0", "touch bad-unit; false"), "did not start"),
        (lambda pi: pi.put("0.1.0"), "an older release"),
        (lambda pi: shutil.rmtree(pi.card / "bluesday/vision"), "could not be read"),
        (lambda pi: (pi.root / "tools/tar").write_text("#!/bin/sh\nexit 2"), "could not be saved"),
    ],
)
def test_a_failed_upgrade_is_undone_explained_and_not_tried_again(pi, break_it, why):
    before = pi.files()
    pi.put("0.5.0")
    break_it(pi)
    assert pi.boot() == 0
    assert (pi.files(), pi.files("var/lib")) == (before, {})
    assert why in pi.read("on-the-panel") and why in (log := pi.log) and "0.4.0 is running again" in log
    assert (pi.boot(), pi.log) == (0, log)


def test_a_copy_with_no_version_is_not_called_older(pi):
    pi.put("0.5.0", installs=False)
    (pi.card / "bluesday/pyproject.toml").write_text("")
    pi.boot()
    assert "could not be installed" in pi.warning


@pytest.mark.slow
def test_an_old_release_that_cannot_be_put_back_waits_for_the_next_start(pi):
    before, tar = pi.files(), pi.root / "tools/tar"
    tar.write_text(f'#!/bin/sh\n[ "$1" != --extract ] || exit 2\n{TOOLS["tar"]}')
    pi.put("0.5.0", CONVERTS + "false")
    assert pi.boot() == 0  # With any other status, systemd would run it every half minute.
    assert "could not be put back" in pi.log and "is running" not in pi.log.partition("Upgrading")[2]
    tar.write_text(f"#!/bin/sh\n{TOOLS['tar']}")
    assert (pi.boot(), pi.files()) == (0, before)


def test_the_log_has_the_new_releases_last_words_but_none_about_the_settings(pi):
    pi.put("0.5.0", "false")
    pi.boot()
    assert "no wings" in pi.log and "secret" not in pi.log


@pytest.mark.slow
def test_a_copy_that_was_given_up_on_is_tried_again_once_card_py_has_emptied_the_checksum(pi):
    pi.put("0.5.0")
    (offline := pi.root / "offline").touch()
    pi.boot()
    offline.unlink()
    (pi.card / "bluesday-seen.txt").write_text("")
    pi.boot()
    assert "Bluesday 0.5.0 is running." in pi.log


def test_a_card_that_was_pulled_out_too_soon_changes_nothing(pi):
    pi.put("0.5.0")
    (pi.card / "vendor-data").unlink()
    assert (pi.boot(), len(pi.installs)) == (0, 1)


def test_a_device_that_has_stored_nothing_yet_is_upgraded(pi):
    shutil.rmtree(pi.data)
    pi.put("0.5.0")
    pi.boot()
    assert "Bluesday 0.5.0 is running." in pi.log


def test_the_saved_data_is_closed_to_other_users(pi):
    pi.put("0.5.0", "stat -c %a $DESTDIR/var/lib/bluesday-card/old.tar >mode")
    pi.boot()
    assert (pi.data / "mode").read_text() == "600\n"


@pytest.mark.slow
def test_a_new_copy_that_follows_a_power_cut_is_installed(pi):
    pi.put("0.5.0", CONVERTS + "kill -9 0")
    assert pi.boot() == -9
    pi.put("0.6.0")
    pi.boot()
    assert "Bluesday 0.6.0 is running." in pi.log and (pi.data / "history").read_text() == "3 and 5\n"


@pytest.mark.slow
@pytest.mark.parametrize("starts", [True, False])
def test_a_cut_at_any_step_leaves_the_old_release_with_its_data_or_the_new_one(tmp_path, starts):
    ends = set()
    for cut_at in count(1):
        before = (pi := used_pi(tmp_path / str(cut_at))).files()
        pi.put("0.5.0", CONVERTS + str(starts).lower())
        if pi.boot(cut_at) == 0:
            break
        assert pi.boot() == 0
        if is_old := pi.files() == before:
            assert "The upgrade from the card failed" in pi.log
        else:
            assert "0.5.0" in pi.read("etc/systemd/system/bluesday.service")
            assert (pi.data / "history").read_text() == "3 and 5\nconverted\n" and not pi.warning
        ends.add(is_old)
        log = pi.log
        assert (pi.boot(), pi.log) == (0, log)
    assert ends == ({True, False} if starts else {True})
