"""Checks of the camera, the pins, the displays and the supply."""

import subprocess
from collections.abc import Callable
from contextlib import closing, suppress

from firmware.config import Settings
from firmware.core.games import GAMES
from firmware.core.screen import Marker, Screen, ScreenKind
from firmware.devices.button import PushButton
from firmware.devices.cameras.opening import open_camera
from firmware.devices.displays.lcd import Lcd
from firmware.devices.displays.leds import Leds
from firmware.devices.displays.oled import Oled
from firmware.devices.displays.stick import Stick
from firmware.devices.gpio import open_pins
from firmware.doctor.context import CheckContext, Skip
from firmware.errors import HardwareError
from firmware.runtime.tray_camera import TrayCamera
from procedure.days import Day
from vision.media.pixels import Frame
from vision.results import Outcome, Reason, Refusal, values_of
from vision.stages.advice import focus_score


def camera(context: CheckContext) -> str:
    settings = context.settings
    if settings.camera == "pi" and not context.on_pi:
        raise Skip("This is not a Raspberry Pi. To check a webcam, add --camera usb:0.")
    if context.reader is None:
        raise Skip("It needs the model.")
    with open_camera(settings, context.home.camera_lock) as opened:
        outcome, frame = TrayCamera(opened, context.reader, context.calibration, settings).watch_until_still()
    return judge_view(context, opened.model, outcome, frame)


def judge_view(context: CheckContext, model: str, outcome: Outcome, frame: Frame) -> str:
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
    if not context.on_pi:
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
    if "Pi 5" not in context.board and context.on_pi:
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
