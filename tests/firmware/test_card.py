"""The command that puts Bluesday on a card. tests/virtual_pi boots from such a card."""

import subprocess
import sys

import pytest

from firmware.deploy.card import BOOT_WORDS
from tests.samples import ROOT

USER_DATA = "#cloud-config\r\nusers:\r\n- name: ann\r\n"
NEW = "console=tty1 rootwait resize\n"


@pytest.fixture
def boot(tmp_path):
    (folder := tmp_path / "bootfs").mkdir()
    return folder


def card(boot, *flags):
    """With -S, as on a laptop that has Python and no libraries."""
    command = [sys.executable, "-IS", ROOT / "firmware/deploy/card.py", boot, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def write(boot, files):
    for name, text in files.items():
        (boot / name).write_text(text)


def test_it_adds_two_things_and_leaves_imagers_files(boot):
    write(boot, {"cmdline.txt": NEW, "user-data": USER_DATA})
    assert card(boot).returncode == 0
    assert (boot / "vendor-data").read_bytes() == (ROOT / "firmware/deploy/vendor-data").read_bytes()
    (stale := boot / "bluesday/vision/stale.py").touch()
    assert card(boot, "--stick").returncode == 0
    assert "OPTIONS=(--panel --stick)" in (boot / "vendor-data").read_text()
    assert {path.name for path in boot.iterdir()} == {"bluesday", "cmdline.txt", "user-data", "vendor-data"}
    assert (boot / "user-data").read_bytes() == USER_DATA.encode()
    assert (boot / "cmdline.txt").read_text() == NEW
    assert (boot / "bluesday/vision/models/faces.onnx").exists() and not stale.exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "not a Pi's boot partition"),
        ({"cmdline.txt": NEW}, "Imager 2"),
        ({"cmdline.txt": NEW, "user-data": "#cloud-config\n#users:\n#- name: pi\n"}, "has no user"),
        ({"cmdline.txt": NEW, "user-data": USER_DATA, "vendor-data": "#!/bin/sh\n"}, "another program"),
        ({"cmdline.txt": "rootwait"}, "If it is in use, install by SSH"),
        ({"cmdline.txt": "rootwait systemd.run=/boot/mine.sh", "user-data": USER_DATA}, "what to start"),
        ({"cmdline.txt": NEW, "user-data": USER_DATA, "bluesday": "A file."}, "did not write"),
    ],
)
def test_a_card_that_would_not_install_is_refused_and_left_alone(boot, files, cause):
    write(boot, files)
    done = card(boot)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert {path.name for path in boot.iterdir()} == set(files)


@pytest.mark.parametrize(
    ("words", "end", "log"),
    [
        ("rootwait", "", {}),
        ("rootwait", " \r\n\r\n", {}),
        ("rootwait resize", "\n", {"bluesday-log.txt": ""}),
    ],
)
def test_a_card_that_has_booted_without_the_service_gets_the_boot_words_once(boot, words, end, log):
    write(boot, {"cmdline.txt": words + end, "user-data": USER_DATA, **log})
    assert ["keep what is stored" in card(boot).stdout for _ in range(2)] == [True, True]
    assert (boot / "cmdline.txt").read_bytes() == words.encode() + BOOT_WORDS + end.encode()


def test_a_card_that_has_the_service_is_only_told_to_look_again(boot):
    write(boot, {"cmdline.txt": "rootwait", "bluesday-seen.txt": "0123"})
    assert card(boot).returncode == 0
    assert [(boot / name).read_text() for name in ("cmdline.txt", "bluesday-seen.txt")] == ["rootwait", ""]


@pytest.mark.parametrize("ours_first", [False, True])
def test_a_folder_that_it_did_not_write_is_kept(boot, ours_first):
    write(boot, {"cmdline.txt": NEW, "user-data": USER_DATA})
    card(boot) if ours_first else (boot / "bluesday").mkdir()
    (mine := boot / "bluesday/backup.zip").write_text("Mine.")
    done = card(boot)
    assert (done.returncode, "did not write" in done.stderr, mine.read_text()) == (2, True, "Mine.")


def test_an_unpacked_zip_that_the_pi_might_take_for_the_new_copy_is_refused(boot):
    write(boot, {"cmdline.txt": NEW, "user-data": USER_DATA})
    (boot / "bluesday-main/firmware").mkdir(parents=True)
    done = card(boot)
    assert (done.returncode, "bluesday-main in place" in done.stderr) == (2, True)
