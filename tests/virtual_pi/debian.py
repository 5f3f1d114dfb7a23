"""Debian 13, which Pi OS Trixie is built on, with the packages that the installer asks for."""

import re

from tests.samples import ROOT
from tests.virtual_pi.building import run

SUITE = "trixie"
INSTALLER = "firmware/deploy/install.sh"
# Pi OS's own packages, which Debian lacks or has in an older version.
FROM_PI_OS = ["python3-gpiozero", "python3-lgpio", "python3-libcamera", "python3-picamera2"]


def wanted(commit=None):
    """The apt packages that the installer of a commit, or else of the working tree, takes on 64 bits."""
    script = (
        run("git", "show", f"{commit}:{INSTALLER}", cwd=ROOT) if commit else (ROOT / INSTALLER).read_text()
    )
    return sorted(" ".join(re.findall(r"^[A-Z_]+=\(([^)]*)\)", script, re.MULTILINE)).split())


def bootstrap(target, packages, *options):
    """Fill a folder or a tar file from the host's own Debian mirror."""
    mirrors = run(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Created-By: Packages"
    )
    options += ("--mode=root", f"--include={','.join(packages)}")
    options += (
        '--aptopt=Acquire::Check-Valid-Until "false"',
    )  # A snapshot or a cache will do as the mirror.
    run("mmdebstrap", *options, SUITE, target, f"deb {mirrors.split()[0]} {SUITE} main")
