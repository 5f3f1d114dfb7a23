"""The reader on an emulated Cortex-A53, as in a Zero 2 W, with the libraries that the installer takes."""

import json
import sys

import pytest

from tests.samples import FIXTURES, ROOT
from tests.virtual_pi.building import cached, run
from tests.virtual_pi.debian import FROM_PI_OS, bootstrap, wanted
from tests.virtual_pi.disk import OPENCV

PACKAGES = sorted(set(wanted()) - set(FROM_PI_OS))
READ = ("-B", "-m", "firmware", "read", "--json", FIXTURES)


def build(folder, _):
    bootstrap(folder / "root", PACKAGES, "--variant=extract", "--arch=arm64", "--skip=check/qemu")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "wheel"]
    run(*install, "--only-binary=:all:", "--platform=manylinux2014_aarch64", "--requirement", OPENCV)
    run(*install, ROOT)  # Only its version is used, since the checkout comes first on Python's path.


def on_arm64(*arguments):
    """The output of the arm64 Python. Nothing there is configured, so some links are made up for here."""
    folder = cached("arm64", OPENCV.read_text() + " ".join(PACKAGES), build)
    root, libraries = folder / "root", folder / "root/usr/lib/aarch64-linux-gnu"
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    variables = [f"LD_LIBRARY_PATH={libraries}/blas:{libraries}/lapack", f"PYTHONPATH={folder}/wheel"]
    qemu = ["qemu-aarch64-static", "-L", root, "-cpu", "cortex-a53", "-E", variables[0], "-E", variables[1]]
    return run(*qemu, root / "usr/bin/python3", *arguments, cwd=ROOT, statuses=(0, 1))


def test_the_stack_is_arm64_with_the_pinned_opencv():
    machine, version = on_arm64("-c", "import cv2, os; print(os.uname().machine, cv2.__version__)").split()
    assert machine == "aarch64" and f"=={version}." in OPENCV.read_text()


def test_the_fixtures_get_the_same_answers_as_on_x86():
    x86 = list(map(json.loads, run(sys.executable, *READ, cwd=ROOT, statuses=(0, 1)).splitlines()))
    arm64 = list(map(json.loads, on_arm64(*READ).splitlines()))
    assert len(x86) == len(arm64) == len(list(FIXTURES.glob("*.jpg")))
    for expected, got in zip(x86, arm64, strict=True):
        assert (got["status"], got.get("reason")) == (expected["status"], expected.get("reason")), got
        for expected_die, die in zip(expected.get("dice", ()), got.get("dice", ()), strict=True):
            assert (die["value"], die["colour"]) == (expected_die["value"], expected_die["colour"]), got
            assert (die["x"], die["y"]) == pytest.approx((expected_die["x"], expected_die["y"]), abs=1), got
