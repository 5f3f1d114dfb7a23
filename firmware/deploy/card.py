"""Puts Bluesday on an SD card, so that the Pi installs it, or upgrades to it, when it is switched on.

It needs nothing but Python: `python3 firmware/deploy/card.py BOOT`.
"""

import argparse
import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# What pip builds the program from.
FILES, FOLDERS = ("pyproject.toml", "README.md"), ("firmware", "procedure", "vision")
# The Pi writes these two. SEEN is there if it has the service that looks at the card at every boot.
LOG, SEEN = "bluesday-log.txt", "bluesday-seen.txt"
# With these in cmdline.txt, systemd runs the script during an ordinary boot, and the script removes them.
# A new instance id would have cloud-init run it too, but would also reset the password, SSH keys and Wi-Fi.
BOOT_WORDS = (
    b" systemd.run=/boot/firmware/vendor-data systemd.run_success_action=none systemd.run_failure_action=none"
    b" systemd.wants=kernel-command-line.service systemd.unit=multi-user.target"
)


def check(boot: Path) -> None:
    """Raise ValueError if the Pi could not install Bluesday from this folder."""
    if not (boot / "cmdline.txt").is_file():
        raise ValueError(f"{boot} is not a Pi's boot partition. Name the drive that is called bootfs.")
    user_data, script = boot / "user-data", boot / "vendor-data"
    has_user = user_data.is_file() and re.search(rb"^users?:", user_data.read_bytes(), re.MULTILINE)
    if not (has_user or (boot / SEEN).exists()):
        raise ValueError(
            "This card has no user from Raspberry Pi Imager 2. If it is new, write it again with that: "
            "choose the 64-bit Pi OS from its list, and fill in the user and the Wi-Fi. "
            "If it is in use, install by SSH."
        )
    if script.exists() and b"Bluesday" not in script.read_bytes():
        raise ValueError(f"{script} belongs to another program. Move it away, or install by SSH.")
    if _needs_boot_words(boot) and re.search(rb"systemd\.(run|unit)=", _own_boot_words(boot)):
        raise ValueError(f"{boot / 'cmdline.txt'} tells systemd what to start already. Install by SSH.")
    if (folder := boot / "bluesday").exists() and folder.resolve() != ROOT and not _is_our_copy(folder):
        raise ValueError(f"{folder} holds files that this command did not write. Move it away first.")
    for other in (path.parent for path in boot.glob("[Bb]luesday?*/firmware")):
        if other.resolve() != ROOT:
            raise ValueError(f"The Pi might install {other} in place of this copy. Move it away first.")


def _has_booted(boot: Path) -> bool:
    """Pi OS takes the word `resize` away at a card's first boot."""
    return b"resize" not in _own_boot_words(boot).split() or (boot / LOG).exists() or (boot / SEEN).exists()


def _needs_boot_words(boot: Path) -> bool:
    """Whether nothing else would run the script. cloud-init runs it at a card's first boot or never."""
    return _has_booted(boot) and not (boot / SEEN).exists()


def _own_boot_words(boot: Path) -> bytes:
    """The Pi reads only the first line."""
    return (boot / "cmdline.txt").read_bytes().replace(BOOT_WORDS, b"").partition(b"\n")[0].rstrip()


def _is_our_copy(folder: Path) -> bool:
    """Whether it holds only what `copy` writes, or has begun to. macOS adds hidden files to a FAT disk."""
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir() if not path.name.startswith(("._", ".DS_Store"))}
    project = folder / "pyproject.toml"
    is_bluesday = project.is_file() and b'name = "bluesday"' in project.read_bytes()
    return not names or (is_bluesday and names <= {*FILES, *FOLDERS})


def copy(boot: Path, *, stick: bool) -> None:
    """The script goes last, so that a card that was pulled out too soon installs nothing."""
    script, folder = boot / "vendor-data", boot / "bluesday"
    script.unlink(missing_ok=True)
    if folder.resolve() != ROOT:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        for name in FILES:
            shutil.copyfile(ROOT / name, folder / name)
        for path in (path for name in FOLDERS for path in (ROOT / name).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                (target := folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)  # Not copytree: FAT refuses the permissions that it sets.
    if _needs_boot_words(boot):
        words, old = _own_boot_words(boot), (boot / "cmdline.txt").read_bytes().replace(BOOT_WORDS, b"")
        _replace(boot / "cmdline.txt", words + BOOT_WORDS + old.removeprefix(words))
    elif (boot / SEEN).exists():
        (boot / SEEN).write_bytes(b"")  # So the Pi also tries a copy that it has given up on.
    text = (ROOT / "firmware/deploy/vendor-data").read_bytes().replace(b"\r\n", b"\n")
    _replace(script, text.replace(b"=(--panel)", b"=(--panel --stick)") if stick else text)


def _replace(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, even on a full card."""
    with (draft := path.with_name(f"{path.name}.new")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Put Bluesday on an SD card, to install or upgrade it.")
    parser.add_argument("boot", type=Path, help="the card's boot partition, such as /Volumes/bootfs or E:")
    parser.add_argument("--stick", action="store_true", help="ready the Pi for a stick of WS2812 pixels")
    args = parser.parse_args()
    try:
        check(args.boot)
        copy(args.boot, stick=args.stick)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{error}\n")
    print("Bluesday is on the card. Eject it, put it in the Pi, and switch on.")
    if _has_booted(args.boot):
        print(f"The Pi will try this copy, and keep what is stored. {LOG} on the card will say how it went.")


if __name__ == "__main__":
    main()
