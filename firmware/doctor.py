"""Checks each part of the device. A check returns a message, or raises an error that gives the fix."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from timeit import repeat
from typing import Any

import numpy as np

from firmware.app import Device
from firmware.config import Settings
from firmware.core.games import GAMES
from firmware.core.screen import Marker, Screen, ScreenKind
from firmware.devices.displays.lcd import Lcd
from firmware.devices.displays.leds import Leds
from firmware.devices.displays.oled import Oled
from firmware.devices.displays.stick import Stick
from firmware.devices.gpio import PushButton, open_pins
from firmware.devices.network import feed_path, is_loopback, links, token_for
from firmware.errors import BluesdayError, DamagedError, HardwareError, InputError, cause
from firmware.runtime.tray_camera import open_tray
from firmware.storage import clock, database
from firmware.storage.calibration import load_calibration
from firmware.storage.files import Home, board_name, device_identity, make_folder
from firmware.storage.keys import load_token
from firmware.storage.locks import Running, running_device
from firmware.storage.settings import load_settings
from firmware.storage.taught import read_taught
from procedure.days import Day
from procedure.dice import Colour
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome, Reading, Reason, Refusal, values_of
from vision.stages.advice import focus_score

MIN_FREE_MB = 50


class Skip(Exception):  # noqa: N818 (it is no error)
    """A check that cannot be made here, and why."""


class Health(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Health
    message: str
    exit_status: int = 0

    def to_json(self) -> dict[str, str]:
        return {"check": self.check, "status": self.status, "message": self.message}


@dataclass
class CheckContext:
    home: Home
    settings: Settings  # With a mistake in the pins, these drive none.
    ask: Callable[[str], str] | None  # Puts a question to the owner. None if nobody is there.
    running: Running | None
    pins: Any = None  # `gpio` opens them for the checks that follow it.


def settings(context: CheckContext) -> str:
    path = context.home.settings
    load_settings(context.home)
    return str(path) if path.exists() else f"The defaults. To change them, create {path}"


def time(context: CheckContext) -> str:
    clock.use_zone(context.settings.time_zone)
    if not clock.is_set():
        raise HardwareError(f"The clock is not set yet. Check the network. The zone is {clock.zone_name()}.")
    return f"{clock.now():%a %d %b, %H:%M}, in {clock.zone_name()}. If you are elsewhere, set time_zone."


def calibration(context: CheckContext) -> str:
    stored = load_calibration(context.home.calibration)
    camera, learnt = stored.camera, stored.learnt
    if not (camera or learnt.flat):
        raise Skip("None yet. The device learns its tray from play. `bluesday calibrate` is quicker.")
    return (
        f"Made for the {camera} camera." if camera else f"Learnt from play, for the {learnt.camera} camera."
    )


def model(context: CheckContext) -> str:
    from vision.scenes.tray import Tray  # A real device seldom needs the renderer.

    reader = Reader()
    tray = Tray(np.random.default_rng(0), felt=True, die_px=52)
    frame = tray.photograph(tray.throw([(Colour.BLUE, 3), (Colour.WHITE, 5)]))
    outcome = reader.read(frame)
    if not isinstance(outcome, Reading) or values_of(outcome.dice) != [3, 5]:
        raise InputError("The reader failed on a rendered picture. Install Bluesday again.")
    full, quick = (
        1000 * min(repeat(partial(reader.read, frame, px), number=1, repeat=3)) for px in (None, 52)
    )
    return f"{reader.version} read a rendered frame in {full:.0f} ms here, {quick:.0f} ms if calibrated."


def storage(context: CheckContext) -> str:
    folder = context.home.data
    try:
        make_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {cause(error)}. Make it yours, or set BLUESDAY_HOME."
        ) from error
    try:
        read_taught(context.home.taught)
    except DamagedError as error:
        raise InputError(f"{error} Restore a backup, or teach your dice again.") from error
    database.verify(context.home.history)
    if context.home.history.exists() and not os.access(context.home.history, os.W_OK):
        raise InputError(f"{context.home.history} is read-only. Make it yours with `chown` and `chmod`.")
    free_mb = shutil.disk_usage(folder).free // 10**6
    if free_mb < MIN_FREE_MB:
        raise HardwareError(f"Only {free_mb} MB is free in {folder}. Make room, or rolls will not be saved.")
    return f"{folder}, {free_mb:,} MB free."


def panel(context: CheckContext) -> str:
    settings, running, token = context.settings, context.running, context.home.token
    if running and running.host and running.port:
        return "  ".join(links(running.host, running.port, token_for(running.host, token)))
    if token.exists() and not (settings.panel and not is_loopback(settings.host)):
        return "When open to the network: " + "  ".join(links("0.0.0.0", settings.port, load_token(token)))
    if not settings.panel:
        raise Skip("Off. `bluesday run --panel` serves it.")
    return "  ".join(links(settings.host, settings.port, token_for(settings.host, token)))


def calendar(context: CheckContext) -> str:
    running, settings = context.running, context.settings
    if not (settings.panel or (running and running.host)):
        raise Skip("The panel serves the feed, and it is off. `bluesday history --ics FILE` works without.")
    host, port = (running and running.host) or settings.host, (running and running.port) or settings.port
    return (
        "Subscribe to "
        + links(host, port, None)[0].rstrip("/")
        + feed_path(token_for(host, context.home.feed_key))
    )


def mqtt(context: CheckContext) -> str:
    if not context.settings.mqtt_host:
        raise Skip("Off, since mqtt.host is empty.")
    from firmware.devices.mqtt import probe

    return probe(context.settings, device_identity(context.home))


def camera(context: CheckContext) -> str:
    settings = context.settings
    if settings.camera == "pi" and not _on_a_pi():
        raise Skip("This is not a Raspberry Pi. To check a webcam, add --camera usb:0.")
    with open_tray(settings, context.home) as tray:
        return _judge_view(context, tray.camera.model, *tray.watch_until_still())


def _judge_view(context: CheckContext, model: str, outcome: Outcome, frame: Frame) -> str:
    settings = context.settings
    about = f"{model}, {frame.shape[1]}x{frame.shape[0]}, focus score {focus_score(frame):.0f}."
    if isinstance(outcome, Refusal) and outcome.reason is Reason.UNCLEAR:
        raise HardwareError(f"{about} {outcome.message}")
    if isinstance(outcome, Refusal):
        raise Skip(f"{about} Only dice can show that it is in focus. {outcome.message}")
    checked = GAMES[settings.mode](colours=settings.dice).check(outcome)
    seen = f"{about} I see {' '.join(map(str, values_of(outcome.dice)))}."
    if isinstance(checked, Refusal) and checked.reason is Reason.COLOURS:
        raise HardwareError(
            f"{seen} {checked.message} If these are your pair, calibrate. `bluesday calibrate` does that."
        )
    return seen


def _owner_denies(context: CheckContext, question: str) -> bool:
    """Without a terminal nobody is asked, and nothing is denied."""
    return bool(context.ask and context.ask(f"{question} [Y/n]").startswith("n"))


def _leave_to_the_device(context: CheckContext) -> None:
    if context.running:
        raise Skip("The running device is using it. Stop that first.")


def _need_pins(context: CheckContext) -> None:
    if context.pins is None:
        raise Skip("It needs the GPIO pins.")


def gpio(context: CheckContext) -> str:
    if not _on_a_pi():
        raise Skip("This is not a Raspberry Pi. With `run --no-gpio`, Enter is the button.")
    _leave_to_the_device(context)
    context.pins = open_pins()
    return "The header's pins can be opened."


def button(context: CheckContext) -> str:
    _need_pins(context)
    pin, presses = context.settings.button_pin, []
    with closing(
        PushButton(pin, lambda: presses.append(1), lambda: presses.append(1), pins=context.pins)
    ) as button:
        if button.is_down:
            raise HardwareError(f"GPIO {pin} reads as held down. On a four-legged button, use diagonal legs.")
        if context.ask is None:
            return f"GPIO {pin} reads as let go. Run this in a terminal to try a press."
        context.ask("Press the device's button once, then Enter here.")
    if not presses:
        raise HardwareError(f"No press arrived. Wire the button between GPIO {pin} and ground.")
    return f"A press arrived on GPIO {pin}."


def leds(context: CheckContext) -> str:
    if not context.settings.leds:
        raise Skip("display.leds is false.")
    _need_pins(context)
    numbers, dark = context.settings.led_pins, []
    with closing(Leds(numbers, context.settings.first_day, pins=context.pins)) as leds:
        for day in Day:
            leds.light({day})
            if _owner_denies(context, f"Is {day.full} lit, and no other?"):
                dark.append(f"{day.full} (GPIO {numbers[day]})")
    if dark:
        raise HardwareError(
            f"Check {', '.join(dark)}: the long leg goes towards the pin, the short one to ground."
        )
    return (
        "Each one lit."
        if context.ask
        else "All seven pins can be driven. Run this in a terminal to see each."
    )


def _try_display(
    context: CheckContext, opened: Callable[[Settings], Oled | Lcd], name: str, fix: str
) -> None:
    _leave_to_the_device(context)
    with closing(opened(context.settings)) as display:
        display.show(Screen(kind=ScreenKind.READY, headline="Bluesday", lines=(f"The {name} works.",)), 0)
        if _owner_denies(context, f'Does it say "The {name} works."?'):
            raise HardwareError(fix)


def display(context: CheckContext) -> str:
    if context.settings.oled == "none":
        raise Skip('display.oled is "none".')
    fix = 'For noise or a shifted picture, swap display.oled between "ssd1306" and "sh1106".'
    _try_display(context, Oled, "display", fix)
    return f"The {context.settings.oled} answers at {context.settings.oled_address:#x}."


def lcd(context: CheckContext) -> str:
    if not context.settings.lcd:
        raise Skip("display.lcd is false.")
    fix = "If it is blank or shows blocks, turn the contrast screw on its back. It needs 5 V."
    _try_display(context, Lcd, "LCD", fix)
    return f"The LCD answers at {context.settings.lcd_address:#x}."


def stick(context: CheckContext) -> str:
    if not context.settings.stick:
        raise Skip("display.stick is false.")
    _leave_to_the_device(context)
    first = context.settings.first_day
    with closing(Stick(context.settings)) as pixels:
        pixels.show(
            Screen(kind=ScreenKind.RESULT, headline="", week={first: Marker.BLUESDAY}, lit=frozenset(Day)), 0
        )
        if _owner_denies(context, "Is the leftmost pixel blue, and are the next six white?"):
            raise HardwareError(
                "If the blue one is on the right, change display.stick_reversed. If none is lit, wire "
                "DIN, not DOUT, to GPIO 10. If the colours are wrong, run the installer again."
            )
    if "Pi 5" not in board_name() and _on_a_pi():
        with suppress(Skip):
            clock = [_vcgencmd("get_config", name) for name in ("core_freq", "core_freq_min")]
            if clock[0] != clock[1]:
                raise HardwareError("The core clock varies, which upsets the stick. Run the installer again.")
    return (
        "It lit."
        if context.ask
        else "Its bus takes a frame. A stick cannot answer: run this in a terminal to see it."
    )


def _vcgencmd(*question: str) -> int:
    try:
        answer = subprocess.run(
            ["vcgencmd", *question], capture_output=True, text=True, timeout=5, check=True
        )
        return int(answer.stdout.partition("=")[2], 0)
    except (OSError, ValueError, subprocess.SubprocessError):
        raise Skip("vcgencmd does not answer here, so undervoltage cannot be checked.") from None


def power(context: CheckContext) -> str:
    flags = _vcgencmd("get_throttled")
    if flags & 0x10001:  # Bit 0 is undervoltage now, and bit 16 is undervoltage since boot.
        when = "is too low" if flags & 1 else "has been too low since boot"
        raise HardwareError(f"The voltage {when}. Use the official power supply and a short cable.")
    return "No undervoltage since boot."


CHECKS = (
    settings, calibration, model, camera, gpio, button, leds, display, lcd, stick, storage, power, panel,
    calendar, mqtt, time,
)  # fmt: skip


def findings(
    home: Home,
    in_use: Settings,
    ask: Callable[[str], str] | None = None,
    checks: Sequence[Callable[[CheckContext], str]] = CHECKS,
) -> Iterator[Finding]:
    context = CheckContext(home, in_use, ask, running_device(home.running))
    try:
        for check in checks:
            try:
                yield Finding(check.__name__, Health.OK, check(context))
            except Skip as why:
                yield Finding(check.__name__, Health.SKIPPED, str(why))
            except BluesdayError as error:
                yield Finding(check.__name__, Health.FAILED, str(error), error.exit_status)
    finally:
        if context.pins:
            context.pins.close()


def live_findings(device: Device) -> list[dict[str, str]]:
    """The checks for the panel. The running device is asked about the camera and the pins, which it holds."""

    def camera(context: CheckContext) -> str:
        if fault := device.loop.snapshot.state.fault:
            raise HardwareError(fault)
        if (view := device.camera.live_view) is None or view.outcome is None:
            raise Skip("It has no still picture yet. Check again in a moment.")
        return _judge_view(context, device.settings.camera, view.outcome, view.tray_frame)

    def parts(_: CheckContext) -> str:
        snapshot = device.loop.snapshot
        if troubles := [*snapshot.troubles, *filter(None, [snapshot.state.not_saved])]:
            raise HardwareError(" ".join(troubles))
        return "No display or output reports trouble. LEDs and a stick cannot, so light them and look."

    checks = settings, calibration, model, camera, parts, storage, power, mqtt, time
    return [finding.to_json() for finding in findings(device.home, device.settings, checks=checks)]


def _on_a_pi() -> bool:
    return "Raspberry Pi" in board_name()
