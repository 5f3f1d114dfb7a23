"""`bluesday backup`"""

from argparse import Namespace

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner
from firmware.errors import InputError
from firmware.storage.backup import SECRETS, is_backup, make_backup
from firmware.storage.files import Home, save


def main(args: Namespace, console: Console) -> None:
    become_the_owner()
    replaces = args.file.is_file() and args.file.stat().st_size > 0
    if replaces and not is_backup(args.file):
        raise InputError(f"{args.file} is there already, and is not a backup. Choose another name.")
    save(args.file, make_backup(Home.find()), mode=0o600)
    message = f"Backed up{', in place of the backup that was there' if replaces else ''}. {SECRETS}"
    console.say({"status": "ok", "message": message}, message, args.file)
