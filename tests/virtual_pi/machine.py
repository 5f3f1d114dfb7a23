"""A QEMU machine that can reach no network: its power, its shell and its clock."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from tests.virtual_pi.building import HERE, run, write
from tests.virtual_pi.kernel import kernel

KVM = ["-accel", "kvm", "-cpu", "host"]
# With icount, a busy guest second is 10^9 instructions, so the host's load trips no time-out in the guest.
EMULATION = ["-accel", "tcg,tb-size=512", "-icount", "shift=0,sleep=on", "-cpu", "Nehalem"]
# With random addresses, the emulator would translate each program afresh every time that it starts.
FLAGS = (
    "console=ttyS0 quiet panic=-1 nokaslr norandmaps "
    "mitigations=off init_on_alloc=0 cryptomgr.notests apparmor=0 net.ifnames=0"
)
# The one limit on the host's clock. It only catches a guest that has died.
SILENT_FOR_S = 900


def qemu(accelerator, flags=""):
    return [
        *["qemu-system-x86_64", *accelerator, "-m", "1024", "-nodefaults", "-nic", "none", "-no-reboot"],
        *["-display", "none", "-kernel", kernel() / "vmlinuz", "-initrd", kernel() / "initrd"],
        *["-append", f"{FLAGS} {flags}"],
    ]


@cache
def accelerator():
    """KVM if a guest really runs on it. Inside another virtual machine it may open, and then hang."""
    if os.environ.get("BLUESDAY_NO_KVM") or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return EMULATION
    try:
        said = run(*qemu(KVM, "rdinit=/busybox -- echo it works"), "-serial", "stdio", input="", timeout=10)
    except (RuntimeError, subprocess.TimeoutExpired):
        return EMULATION
    return KVM if "it works" in said else EMULATION


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str
    at_s: float

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Machine:
    def __init__(self, base, folder, card=None):
        """It writes to a layer of its own over the disk `base`, and sees `self.share` as /host.

        `card` is a folder to copy to its boot partition. Only then does cloud-init run, which is slow.
        The kernel gets the words in that partition's cmdline.txt, as on a Pi.
        """
        self.disk, self.console, self.share = folder / "disk.qcow2", folder / "console.log", folder / "share"
        base_format = "qcow2" if base.suffix == ".qcow2" else "raw"
        run("qemu-img", "create", "-f", "qcow2", "-b", base, "-F", base_format, self.disk)
        shutil.copytree(HERE / "guest", self.share / "guest")
        self._boot = folder / "boot.img"
        if not card:
            write((card := folder / "bootfs") / "cmdline.txt", "cloud-init=disabled\n")
        write(card / "config.txt", "[all]\n")
        run("mkfs.vfat", "-C", self._boot, 100_000)
        run("mcopy", "-s", "-i", self._boot, *card.iterdir(), "::")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.panel_port = free.getsockname()[1]  # On the host's loopback, it leads to the guest's 8035.
        self._qemu = None

    @property
    def is_on(self):
        return self._qemu is not None

    def power_on(self):
        """Returns once systemd has finished starting everything."""
        ours, theirs = socket.socketpair()
        devices = [
            *["-drive", f"file={self.disk},format=qcow2,if=virtio", "-serial", f"file:{self.console}"],
            *["-drive", f"file={self._boot},format=raw,if=virtio"],
            *["-netdev", f"user,id=lan,restrict=on,hostfwd=tcp:127.0.0.1:{self.panel_port}-:8035"],
            *["-device", "virtio-net-pci,netdev=lan,romfile="],
            *["-virtfs", f"local,path={self.share},mount_tag=host,security_model=none,readonly=on"],
            *["-chardev", f"socket,id=agent,fd={theirs.fileno()}", "-device", "virtio-serial"],
            *["-device", "virtserialport,chardev=agent,name=agent"],
        ]
        with ours, theirs:
            words = run("mtype", "-i", self._boot, "::cmdline.txt").strip()
            command = [*qemu(accelerator(), words), *devices]
            self._qemu = subprocess.Popen(command, pass_fds=[theirs.fileno()])
            ours.settimeout(SILENT_FOR_S)
            self._agent = ours.makefile("rw")
        self.sh("systemctl is-system-running --wait", within_s=120, check=False)

    def cut_power(self):
        """Whatever the guest has not yet written to its disk is lost."""
        if self.is_on:
            self._qemu.kill()
            self._qemu.wait()
            self._agent.close()
            self._qemu = None

    def wait_until_off(self):
        """The guest must switch itself off."""
        assert self._qemu.wait(SILENT_FOR_S) == 0
        self.cut_power()
        assert "Power down" in self.console.read_text()

    def shut_down(self):
        self.sh("systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl poweroff")
        self.wait_until_off()

    @contextmanager
    def card_in_a_laptop(self):
        """The boot partition as a folder, while the machine is off."""
        (card := self._boot.with_name("in-a-laptop")).mkdir()
        run("mcopy", "-s", "-i", self._boot, "::*", card)
        yield card
        run("mkfs.vfat", self._boot)
        run("mcopy", "-s", "-i", self._boot, *card.iterdir(), "::")
        shutil.rmtree(card)

    def sh(self, command, *, within_s=60, check=True):
        """Run a command as root. It is stopped, with status 124, after `within_s` of the guest's seconds."""
        try:
            print(json.dumps({"command": command, "within_s": within_s}), file=self._agent, flush=True)
            ran = Ran(**json.loads(self._agent.readline()))
        except (OSError, ValueError) as error:
            self._qemu.kill()
            raise RuntimeError(f"The guest does not answer:\n{self.console.read_text()[-3000:]}") from error
        assert not (check and ran.status), f"`{command}` gave {ran.status}:\n{ran.out}{ran.err}"
        return ran

    def until(self, look, wanted=bool, *, within_s=30):
        """What `look()` gives once it is `wanted`, which must be within that many of the guest's seconds."""
        until_s = self.sh("true").at_s + within_s
        while not wanted(seen := look()):
            assert self.sh("sleep 0.5").at_s < until_s, f"After {within_s} s it is still {seen!r}"
        return seen
