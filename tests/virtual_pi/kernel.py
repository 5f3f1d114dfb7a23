"""Builds the guest's kernel: Debian's own, and an initramfs that loads the virtual hardware."""

import re
import shutil
from pathlib import Path

from tests.virtual_pi.building import HERE, cached, download, run, write

BOARD = HERE / "modules/pi_board.c"
# Debian does not build gpio-sim, so it comes from the kernel's source, with the two files that it needs.
FROM_LINUX = ["drivers/gpio/gpio-sim.c", "drivers/gpio/gpiolib.h", "kernel/irq/irq_sim.c"]
BUILT = ["gpio-sim", "irq_sim", "pi_board", "v4l2loopback"]
LOADED = [
    *["virtio_pci", "virtio_blk", "virtio_console", "crc32c_generic", "ext4", "9p", "9pnet_virtio"],
    *["virtio_net", "vfat", "nls_ascii", "nls_cp437"],
    *["gpio-sim", "i2c-dev", "pi_board", "v4l2loopback", "vivid"],
]
OPTIONS = {
    "v4l2loopback": "video_nr=0 max_buffers=4",
    "vivid": "vid_cap_nr=1 node_types=0x1 num_inputs=1 input_types=0",
}
INIT = """#!/busybox sh
{insmods}
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 /dev/vda /root
exec /busybox switch_root /root /sbin/init
"""


def kernel():
    """A folder with `vmlinuz` and `initrd`."""
    return cached("kernel", Path(__file__).read_text() + BOARD.read_text(), _build)


def _build(folder, scratch):
    release = re.search(r"Depends: linux-image-(\S+)", run("apt-cache", "depends", "linux-image-amd64"))[1]
    series, common = ".".join(release.split(".")[:2]), release.replace("amd64", "common")
    packages = [f"linux-image-{release}", f"linux-headers-{release}", f"linux-headers-{common}"]
    packages += [f"linux-kbuild-{series}", f"linux-source-{series}", "v4l2loopback-dkms", "busybox-static"]
    unpacked = scratch / "unpacked"
    for package in download(packages, scratch / "debs"):
        run("dpkg", "-x", package, unpacked)
    _compile(unpacked / "usr/src", release, series, unpacked / f"lib/modules/{release}/extra")
    run("depmod", "-b", unpacked, release)
    _pack(unpacked, release, scratch / "initramfs", folder / "initrd")
    shutil.copy(unpacked / f"boot/vmlinuz-{release}", folder / "vmlinuz")


def _compile(sources, release, series, folder):
    folder.mkdir()
    linux = f"linux-source-{series}"
    members = [f"{linux}/{path}" for path in FROM_LINUX]
    run("tar", "-xf", sources / f"{linux}.tar.xz", "--occurrence", "--xform=s,.*/,,", *members, cwd=folder)
    for path in [BOARD, *sources.glob("v4l2loopback-*/v4l2loopback*.[ch]")]:
        shutil.copy(path, folder)
    # irq_sim is written to be built in. As a module it needs a licence, and may call only what is exported.
    irq_sim = (folder / "irq_sim.c").read_text()
    irq_sim = irq_sim.replace("handle_simple_irq(irq_to_desc(irqnum))", "generic_handle_irq(irqnum)")
    write(folder / "irq_sim.c", f'{irq_sim}\n#include <linux/module.h>\nMODULE_LICENSE("GPL");\n')
    write(folder / "Kbuild", f"obj-m := {' '.join(f'{name}.o' for name in BUILT)}\n")
    headers = sources / f"linux-headers-{release}"
    write(headers / "Makefile", (headers / "Makefile").read_text().replace("/usr/src", str(sources)))
    run("make", "-C", headers, f"M={folder}", "modules")


def _pack(unpacked, release, tree, initrd):
    for name in ("dev", "root"):
        (tree / name).mkdir(parents=True)
    shutil.copy(unpacked / "bin/busybox", tree)
    needed = run("modprobe", "-d", unpacked, "-S", release, "--show-depends", "--all", *LOADED)
    insmods = []
    for module in map(Path, dict.fromkeys(re.findall(r"^insmod (\S+)", needed, re.MULTILINE))):
        shutil.copy(module, tree)
        insmods.append(f"/busybox insmod /{module.name} {OPTIONS.get(module.stem, '')}")
    write(tree / "init", INIT.format(insmods="\n".join(insmods)), 0o755)
    names = "\n".join(path.name for path in tree.iterdir())
    run("cpio", "--create", "--format=newc", "-O", initrd, input=names, cwd=tree)
