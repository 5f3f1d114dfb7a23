"""`bluesday backup` and `bluesday restore`"""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner
from firmware.errors import InputError
from firmware.storage.backup import SECRETS, Backup, faults_in, make_backup
from firmware.storage.files import OWNER_ONLY, Home, copy_number, save, unused_path
from firmware.storage.locks import running_device
from firmware.storage.restoring import preview, put_in_place, staged
from firmware.storage.settings import lacks_password

RUNNING = (
    "The device is running. Restore from its panel, under Set up, or stop it first with "
    "`sudo systemctl stop bluesday`."
)


def backup(args: Namespace, console: Console) -> None:
    become_the_owner()
    is_there = args.file.is_file() and args.file.stat().st_size > 0
    if is_there and faults_in(args.file) is None:
        raise InputError(f"{args.file} is there already, and is not a backup. Choose another name.")
    made = make_backup(Home.find())
    said = [_make_way(args.file, made) if is_there else "Backed up.", *made.faults.values(), SECRETS]
    save(args.file, made.content, mode=OWNER_ONLY)
    message = " ".join(said)
    console.say({"status": "ok", "message": message, "faults": made.faults}, message, args.file)


def _make_way(earlier: Path, made: Backup) -> str:
    """An earlier backup may have the last sound copy of a file that is damaged now."""
    if made.faults.keys() <= set(faults_in(earlier) or ()):
        return "Backed up, in place of the backup that was there."
    save(copy := unused_path(partial(copy_number, earlier)), earlier.read_bytes(), mode=OWNER_ONLY)
    return f"Backed up. The backup that was there is now {copy}."


def restore(args: Namespace, console: Console) -> None:
    become_the_owner()
    home, path = Home.find(), args.file
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"There is no file called {path}. Name a zip that `bluesday backup` made.")
    if running_device(home.running):
        raise InputError(RUNNING)
    with ExitStack() as stack:
        source = stack.enter_context(path.open("rb")) if path.is_file() else path
        new = stack.enter_context(staged(source, str(path), home))
        console.tell(preview(new.files, home))
        kept = put_in_place(new, home)
    message = f"Restored. What it replaced is kept, and `bluesday restore {kept}` brings that back."
    if lacks_password(home):
        message += f" The backup did not hold the MQTT password: set it on the panel, or in {home.settings}."
    console.say({"status": "ok", "message": message, "kept": str(kept)}, message, path)
