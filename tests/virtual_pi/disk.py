"""Builds the guest's disk: Debian 13 without Bluesday, and stand-ins for what only Pi OS has."""

import shutil
import sys
from pathlib import Path

from tests.samples import ROOT
from tests.virtual_pi.building import cached, run, write
from tests.virtual_pi.debian import FROM_PI_OS, bootstrap, wanted

SYSTEM = [
    "cloud-init",
    "curl",
    "dbus",
    "iproute2",
    "procps",
    "python3-colorzero",
    "sudo",
    "systemd-sysv",
    "udev",
]
# The wheels that fill two of Pi OS's packages. The two for the camera module are empty.
WHEELS = {"python3-gpiozero": "gpiozero==2.0.1", "python3-lgpio": "lgpio==0.2.2.0"}
# The installer's apt finds these and the stand-ins on the disk. The rest are too slow to unpack in the guest.
LEFT_TO_INSTALL = ["python3-waitress"]
# The disk starts with version 1 of these, and its repository has version 2.
OUT_OF_DATE = ["python3-libcamera", "python3-picamera2"]
OPENCV = ROOT / "firmware/deploy/opencv.txt"
FILES = {
    "etc/apt/sources.list": "deb [trusted=yes] file:/srv/packages ./\n",
    "etc/cloud/cloud.cfg.d/99_raspberry-pi.cfg": (
        "datasource_list: [NoCloud, None]\ndatasource: {NoCloud: {seedfrom: 'file:///boot/firmware/'}}\n"
        "apt: {preserve_sources_list: true}\nnetwork: {config: disabled}\nresize_rootfs: false\n"
    ),
    "etc/systemd/system/cloud-init-main.service.d/boot.conf": "[Unit]\nRequiresMountsFor=/boot/firmware\n",
    "etc/fstab": (
        "/dev/vda / ext4 defaults,noatime 0 0\n/dev/vdb /boot/firmware vfat defaults 0 0\n"
        "host /host 9p trans=virtio,ro,msize=262144 0 0\n"
    ),
    "etc/hostname": "raspberrypi\n",
    "etc/hosts": "127.0.0.1 localhost raspberrypi\n",
    "etc/pip.conf": "[global]\nno-index = true\nfind-links = /srv/packages\n",
    "etc/sudoers.d/pi": "pi ALL=(ALL) NOPASSWD: ALL\n",
    "etc/udev/rules.d/99-pi.rules": (
        'SUBSYSTEM=="gpio", GROUP="gpio", MODE="0660"\nSUBSYSTEM=="i2c-dev", GROUP="i2c", MODE="0660"\n'
    ),
    "etc/systemd/system/board.service": (
        "[Unit]\nBefore=bluesday.service bluesday-card.service\n"
        "[Service]\nType=notify\nNotifyAccess=all\n"
        "ExecStart=/bin/bash /host/guest/board.sh\nStandardOutput=journal+console\n"
        "[Install]\nWantedBy=multi-user.target\n"
    ),
}
SET_UP = """
for group in gpio i2c spi; do groupadd --force --system $group; done
useradd --create-home --shell /bin/bash pi
systemctl enable board.service
systemctl mask getty.target apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service fstrim.timer
systemd-machine-id-setup
dpkg --install /tmp/*.deb
rm /tmp/*.deb
"""


def disk(*releases):
    """The disk's image, with the packages of today's installer and of those of some releases."""
    names = {name for commit in (None, *releases) for name in wanted(commit)}
    packages = SYSTEM + sorted(names - {*FROM_PI_OS, *LEFT_TO_INSTALL})
    kind = "upgrade" if releases else "fresh"

    def build(folder, scratch):
        debian = cached(f"{kind}-debian", " ".join(packages), lambda folder, _: _bootstrap(packages, folder))
        _build(debian / "root.tar", scratch, folder / "disk.img")

    recipe = Path(__file__).read_text() + OPENCV.read_text() + " ".join(packages)
    return cached(f"{kind}-disk", recipe, build) / "disk.img"


def _bootstrap(packages, folder):
    fetch = f"APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download {' '.join(LEFT_TO_INSTALL)}"
    options = [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "locale", "man")]
    options += [f'--customize-hook=mkdir "$1/srv/packages" && cd "$1/srv/packages" && {fetch}']
    bootstrap(folder / "root.tar", packages, "--variant=apt", *options)


def _build(archive, scratch, image):
    (root := scratch / "root").mkdir()
    run("tar", "--numeric-owner", "-xf", archive, "-C", root)
    repository = root / "srv/packages"
    run(sys.executable, "-m", "pip", "download", "--no-deps", "--dest", repository, "--requirement", OPENCV)
    for name in FROM_PI_OS:
        _stand_in(name, 2, scratch, repository)
    for name in OUT_OF_DATE:
        _stand_in(name, 1, scratch, root / "tmp")
    write(repository / "Packages", run("apt-ftparchive", "packages", ".", cwd=repository))
    for path, text in FILES.items():
        write(root / path, text)
    write(root / "usr/bin/raspi-config", '#!/bin/sh\necho "$*" >>/var/log/raspi-config\n', 0o755)
    run("chroot", root, "sh", "-ec", SET_UP)
    run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", root, image, "4G")


def _stand_in(name, version, scratch, folder):
    tree = scratch / name
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: Bluesday\n"
    write(tree / "DEBIAN/control", f"{control}Description: A stand-in for Pi OS's package\n")
    if name in WHEELS:
        # lgpio has no wheel for Python 3.13. Its module for 3.12 loads there, under a name without a version.
        options = ["--no-deps", "--only-binary=:all:", "--python-version=3.12"]
        target = tree / "usr/lib/python3/dist-packages"
        run(sys.executable, "-m", "pip", "install", *options, "--target", target, WHEELS[name])
        for module in target.glob("_lgpio.*.so"):
            module.rename(target / "_lgpio.so")
    run("dpkg-deb", "--build", tree, folder)
    shutil.rmtree(tree)
