"""`bluesday calibrate`"""

import select
import sys
from argparse import Namespace
from dataclasses import asdict

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner, settings_for
from firmware.core.results import Status
from firmware.runtime.tray_camera import TrayCamera, open_tray
from firmware.storage.calibration import usable_calibration
from firmware.storage.files import Home
from firmware.storage.settings import change_settings
from vision.results import Refusal
from vision.stages.advice import focus_score


def calibrate(args: Namespace, console: Console) -> None:
    become_the_owner()
    home, settings = Home.find(), settings_for(args)
    if args.forget:
        _forget(home, console)
        return
    with open_tray(settings, home) as tray:
        console.tell("Leave your dice in the tray, under the light that you will play in.")
        if not tray.camera.focuses_itself and sys.stdin.isatty():
            tray.camera.fix(None)
            _focus_by_hand(tray)
        learnt = tray.calibrate()
        if isinstance(learnt, Refusal):
            console.refuse(learnt)
            console.tell("The calibration is unchanged.")
            return
        assert learnt.calibration
        change_settings(home, {}, calibration := tray.calibration.after(learnt.calibration))
        tray.adopt(calibration)
        focus, die_px = round(focus_score(tray.capture()[0])), round(tray.die_px or 0)
    lines = [f"A die is {die_px} pixels wide, and the focus score is {focus}.", learnt.message]
    if lock := calibration.lock:
        lines.append(
            f"Locked white balance, and exposure at {lock.exposure_us / 1000:.1f} ms, gain {lock.gain:.1f}."
        )
        if lock.lens_position:
            lines.append(f"Locked the focus at about {100 / lock.lens_position:.0f} cm.")
    else:
        lines.append("This camera keeps its own exposure and white balance.")
    fields = {"status": Status.OK, "die_px": die_px, "focus": focus, "lock": asdict(lock) if lock else None}
    console.say({**fields, "message": learnt.message}, "\n".join([*lines, f"Saved {home.calibration}"]))


def _forget(home: Home, console: Console) -> None:
    if home.calibration.exists() or home.learnt.exists():
        change_settings(home, {}, usable_calibration(home.calibration).forgotten())
    console.say(
        {"status": Status.OK}, "Back to automatic. The tray will be learnt again. The tray area is kept."
    )


def _focus_by_hand(tray: TrayCamera) -> None:
    print("Turn the lens, or move the camera, until the score is highest. Then press Enter.", file=sys.stderr)
    best = 0.0
    while not select.select([sys.stdin], [], [], 0.1)[0]:
        score = focus_score(tray.capture()[0])
        best = max(best, score)
        print(f"\rFocus {score:3.0f}  best {best:3.0f}  {'#' * round(score / 2):50}", end="", file=sys.stderr)
    sys.stdin.readline()
