"""Whose settings a command uses, and its flags laid over them."""

import os
from argparse import Namespace
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from firmware.config import Settings
from firmware.storage.files import RESTORING, Home, make_private
from firmware.storage.settings import load_settings


def become_the_owner() -> None:
    """Under sudo, go on as whoever ran it: the device uses that user's files, groups and rights."""
    if (name := os.environ.get("SUDO_USER", "root")) != "root" and os.geteuid() == 0:
        import pwd

        with suppress(KeyError):
            owner = pwd.getpwnam(name)
            os.initgroups(name, owner.pw_gid)
            os.setgid(owner.pw_gid)
            os.setuid(owner.pw_uid)
            os.environ["HOME"] = owner.pw_dir
            if not os.access(".", os.R_OK | os.X_OK):
                os.chdir("/")
    ready_home()


def ready_home() -> None:
    """Before any file is read: keep other users out, and take back a restore that was cut short."""
    make_private(home := Home.find())
    with suppress(OSError):  # Whatever reads the folder will say why it cannot.
        if any(home.data.glob(f"{RESTORING}*")):
            from firmware.storage.swapping import undo_unfinished  # It loads OpenCV.

            undo_unfinished(home)


def flags_in(args: Namespace) -> dict[str, Any]:
    """The fields of the settings that the command's flags set."""
    flags = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    return {name: value for name, value in flags.items() if value is not None}


def overridden(settings: Settings, args: Namespace) -> Settings:
    return replace(settings, **flags_in(args))


def settings_for(args: Namespace) -> Settings:
    return overridden(load_settings(Home.find()), args)
