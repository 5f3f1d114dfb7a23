"""`bluesday run`"""

import sys
from argparse import Namespace

from firmware.app import Device
from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.cli.serving import serve
from firmware.core.events import Event, Held, LongHeld, Tapped
from firmware.devices import keyboard
from firmware.devices.cameras.opening import open_camera, origin_of
from firmware.devices.gpio import open_pins
from firmware.devices.interfaces import Hardware
from firmware.errors import InputError
from firmware.storage.files import Home

KEYS: dict[str, Event] = {"m": Held(), "?": LongHeld(after_hold=False)}


def main(args: Namespace, console: Console) -> None:
    home, settings = Home.find(), settings_for(args)
    if not settings.panel and (args.host or args.port is not None):
        raise InputError("--host and --port go with --panel.")
    hardware = Hardware(
        open_camera=lambda: open_camera(settings, home.camera_lock),
        origin=origin_of(settings.camera),
        open_pins=None if args.no_gpio else open_pins,
    )
    serve(
        settings,
        home,
        hardware,
        console,
        player=_type if args.no_gpio else None,
        wait_for_camera=args.wait_for_camera,
    )


def _type(device: Device) -> None:
    if sys.stdin and sys.stdin.isatty():
        print(keyboard.HELP, file=sys.stderr)
    for line in keyboard.typed_lines():
        if line == "q":
            break
        device.loop.post(KEYS.get(line, Tapped(may_ask=False)))
        if not device.loop.wait_until_shown():
            return
    else:  # The input has ended, and so does the run unless something else can still work it.
        if device.loop.snapshot.state.answers_throws or device.settings.panel:
            return
    device.loop.stop()
