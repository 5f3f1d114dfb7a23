"""`bluesday demo`"""

import sys
import time
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware.cli.console import Console
from firmware.cli.options import flags_in, overridden
from firmware.cli.serving import Serving
from firmware.config import Settings
from firmware.core.screen import ScreenKind
from firmware.devices.simulator import Simulator
from firmware.errors import InputError
from firmware.storage.files import Home

THROWS = 3


def demo(args: Namespace, console: Console) -> None:
    if args.port is not None and not args.panel:
        raise InputError("--port goes with --panel.")
    simulator = Simulator(args.seed, overridden(Settings(), args))
    console.tell("Simulated: the dice are rendered and the pins are mocks. The reader and the rest are real.")

    def play(serving: Serving) -> None:
        device = serving.device
        simulator.watch(lambda: device.loop.snapshot.state)
        try:
            device.loop.wait_until_shown()
            for number in range(1, THROWS + 1):
                simulator.throw()
                console.tell(f"\nThrow {number}, and a press of the button.")
                simulator.tap()
                if not device.loop.wait_until_shown():
                    return
                game, screen = device.loop.snapshot.state.game, device.loop.snapshot.screen
                if screen.kind is ScreenKind.RESULT:  # The one kind whose LEDs are steady.
                    console.tell("  LEDs lit: " + " ".join(day.short for day in simulator.lit()))
                if (
                    game.keeps_dice
                    and game.latest
                    and (not game.in_mid_turn or "box" in game.latest.to_json())
                ):
                    break
                time.sleep(0.8 if sys.stdout.isatty() else 0)
            console.tell("\nFor the same in a browser, run `bluesday demo --panel`.")
        finally:
            device.loop.stop()

    with TemporaryDirectory(prefix="bluesday-demo-") as folder:
        home, flags = Home(Path(folder), Path(folder)), {**flags_in(args), "camera": "simulator"}
        home.settings.write_text('[display]\noled = "ssd1306"\n')
        serving = Serving(home, flags, simulator.hardware_for, console, simulator=simulator)
        serving.run(None if args.panel else play)
