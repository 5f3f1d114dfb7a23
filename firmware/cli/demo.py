"""`bluesday demo`"""

import sys
import time
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware.app import Device
from firmware.cli.options import overridden
from firmware.cli.output import Output
from firmware.cli.serving import serve
from firmware.config import Settings
from firmware.core.screen import Look
from firmware.errors import InputError
from firmware.files import Home
from firmware.simulator import Simulator

THROWS = 3


def main(args: Namespace, output: Output) -> None:
    if args.port is not None and not args.panel:
        raise InputError("--port goes with --panel.")
    settings = overridden(Settings(camera="simulator", oled="ssd1306"), args)
    simulator = Simulator(args.seed, settings)
    output.tell("Simulated: the dice are rendered and the pins are mocks. The reader and the rest are real.")

    def play(device: Device) -> None:
        try:
            device.loop.wait_until_shown()
            for number in range(1, THROWS + 1):
                simulator.throw(device.loop.snapshot.state.game)
                output.tell(f"\nThrow {number}, and a press of the button.")
                simulator.tap()
                if not device.loop.wait_until_shown():
                    return
                look = device.loop.snapshot.screen.look
                if look is Look.RESULT:
                    output.tell("  LEDs lit: " + " ".join(day.short for day in simulator.lit()))
                if look is Look.CELEBRATION:
                    break
                time.sleep(0.8 if sys.stdout.isatty() else 0)
            output.tell("\nFor the same in a browser, run `bluesday demo --panel`.")
        finally:
            device.loop.stop()

    with TemporaryDirectory(prefix="bluesday-demo-") as folder:
        home, player = Home(Path(folder), Path(folder)), None if settings.panel else play
        serve(settings, home, simulator.bench, output, player=player, simulator=simulator)
