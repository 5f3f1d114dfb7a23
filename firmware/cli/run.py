"""`bluesday run`, with the keyboard as the button if there are no pins."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from firmware.cli.console import Console
from firmware.cli.options import flags_in, overridden, settings_for
from firmware.cli.serving import Serving
from firmware.config import Settings
from firmware.core.commands import Command, Hold, LongHold, Tap
from firmware.devices.cameras import fingerprint, open_camera, origin_of
from firmware.devices.gpio import open_pins
from firmware.devices.interfaces import Camera, Hardware
from firmware.errors import HardwareError, InputError
from firmware.storage.files import Home
from firmware.storage.locks import is_service
from firmware.storage.settings import usable_settings

KEYS: dict[str, Command] = {"m": Hold(), "?": LongHold(after_hold=False)}
KEYS_HELP = "Enter is a tap of the button. Type m for a hold, ? for the menu or q to quit, and then Enter."


def run(args: Namespace, console: Console) -> None:
    home, unattended = Home.find(), args.wait_for_camera or is_service()
    settings = overridden(usable_settings(home)[0], args) if unattended else settings_for(args)
    if not settings.panel and (args.host or args.port is not None):
        raise InputError("--host and --port go with --panel.")
    # The installed service switches the Pi off if the program ends with this status.
    switch_off_status = os.environ.get("BLUESDAY_SWITCH_OFF_STATUS")

    @contextmanager
    def camera(settings: Settings) -> Iterator[Camera]:
        with ExitStack() as stack:
            try:
                opened = stack.enter_context(open_camera(settings, home.camera_lock))
            except InputError as error:
                if args.camera or not unattended:
                    raise
                raise HardwareError(f"Check camera.source. {error}") from error  # It is shown as a fault.
            yield opened

    def hardware_for(settings: Settings) -> Hardware:
        return Hardware(
            open_camera=partial(camera, settings),
            origin=origin_of(settings.camera),
            recording=fingerprint(settings.camera),
            open_pins=None if args.no_gpio else open_pins,
            can_switch_off=bool(switch_off_status),
        )

    serving = Serving(home, flags_in(args), hardware_for, console)
    serving.run(_type if args.no_gpio else None, wait=args.wait_for_camera)
    if switch_off_status and (ended := serving.device.loop.exit) and ended.switch_off:
        console.status = int(switch_off_status)


def _type(serving: Serving) -> None:
    if sys.stdin and sys.stdin.isatty():
        print(KEYS_HELP, file=sys.stderr)
    for line in typed_lines():
        if line == "q":
            break
        loop = serving.device.loop
        loop.post(KEYS.get(line, Tap(may_ask=False)))
        if not (loop.wait_until_shown() or loop.reopening):
            return
    else:  # The input has ended, and so does the run unless something else can still work it.
        if serving.device.loop.snapshot.state.answers_throws or serving.device.settings.panel:
            return
    serving.stop()


def typed_lines(descriptor: int = 0) -> Iterator[str]:
    """Lines of input. A thread that waited in sys.stdin would hold its lock while Python exits."""
    pending = b""
    try:
        while chunk := os.read(descriptor, 1024):
            *lines, pending = (pending + chunk).split(b"\n")
            yield from (line.decode(errors="replace").strip().lower() for line in lines)
    except OSError:
        return
