"""Puts Bluesday on a newly written SD card, so that the Pi installs it at its first boot.

It needs nothing but Python: `python3 firmware/deploy/card.py BOOT`.
"""

import argparse
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# What pip builds the program from.
FILES, FOLDERS = ("pyproject.toml", "README.md"), ("firmware", "procedure", "vision")
BOOTED = (
    "This card has been in a Pi already, so the Pi would install nothing from it. Nothing was written.\n"
    "To upgrade, get a backup from the panel, write the card again with Imager, run this again, and restore "
    "the backup.\nOr put an empty file called ssh on the card, and install by SSH as docs/build.md says."
)


def check(boot: Path) -> None:
    """Raise ValueError if the Pi could not install Bluesday from this folder."""
    if not (boot / "cmdline.txt").is_file():
        raise ValueError(f"{boot} is not a Pi's boot partition. Name the drive that is called bootfs.")
    user_data, script = boot / "user-data", boot / "vendor-data"
    if not (user_data.is_file() and re.search(rb"^users?:", user_data.read_bytes(), re.MULTILINE)):
        raise ValueError(
            "This card has no user. Write it again with Raspberry Pi Imager 2: choose the 64-bit Pi OS "
            "from its list, and fill in the user and the Wi-Fi."
        )
    if script.exists() and b"Bluesday" not in script.read_bytes():
        raise ValueError(f"{script} belongs to another program. Move it away, or install by SSH.")
    # cloud-init runs the script at a card's first boot or never, and that boot takes this word away.
    if b"resize" not in (boot / "cmdline.txt").read_bytes().split() or (boot / "bluesday-log.txt").exists():
        raise ValueError(BOOTED)
    if (folder := boot / "bluesday").exists() and folder.resolve() != ROOT and not _is_our_copy(folder):
        raise ValueError(f"{folder} holds files that this command did not write. Move it away first.")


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
    text = (ROOT / "firmware/deploy/vendor-data").read_bytes()
    script.write_bytes(text.replace(b"=(--panel)", b"=(--panel --stick)") if stick else text)


def main() -> None:
    parser = argparse.ArgumentParser(description="Put Bluesday on a newly written SD card.")
    parser.add_argument("boot", type=Path, help="the card's boot partition, such as /Volumes/bootfs or E:")
    parser.add_argument("--stick", action="store_true", help="ready the Pi for a stick of WS2812 pixels")
    args = parser.parse_args()
    try:
        check(args.boot)
        copy(args.boot, stick=args.stick)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{error}\n")
    print("Bluesday is on the card. Eject it, put it in the Pi, and switch on.")


if __name__ == "__main__":
    main()
