"""`bluesday backup` and `bluesday restore`"""

from argparse import Namespace
from contextlib import ExitStack

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner
from firmware.errors import InputError
from firmware.storage.backup import SECRETS, is_backup, make_backup
from firmware.storage.files import Home, save
from firmware.storage.locks import running_device
from firmware.storage.restoring import is_kept_folder, put_in_place, staged

RUNNING = (
    "The device is running. Restore from its panel, under Set up, or stop it first with "
    "`sudo systemctl stop bluesday`."
)


def backup(args: Namespace, console: Console) -> None:
    become_the_owner()
    replaces = args.file.is_file() and args.file.stat().st_size > 0
    if replaces and not is_backup(args.file):
        raise InputError(f"{args.file} is there already, and is not a backup. Choose another name.")
    save(args.file, make_backup(Home.find()), mode=0o600)
    message = f"Backed up{', in place of the backup that was there' if replaces else ''}. {SECRETS}"
    console.say({"status": "ok", "message": message}, message, args.file)


def restore(args: Namespace, console: Console) -> None:
    become_the_owner()
    home, path = Home.find(), args.file
    if not (path.is_file() or is_kept_folder(path)):
        raise InputError(f"There is no file called {path}. Name a zip that `bluesday backup` made.")
    if running_device(home.running):
        raise InputError(RUNNING)
    with ExitStack() as stack:
        source = stack.enter_context(path.open("rb")) if path.is_file() else path
        kept = put_in_place(stack.enter_context(staged(source, str(path), home)), home)
    message = f"Restored. What it replaced is kept, and `bluesday restore {kept}` brings that back."
    console.say({"status": "ok", "message": message, "kept": str(kept)}, message, path)
