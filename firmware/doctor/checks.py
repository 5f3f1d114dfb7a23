"""The list of checks, and their findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from firmware.app import Device
from firmware.config import Settings
from firmware.doctor import hardware, software
from firmware.doctor.context import CheckContext, Skip
from firmware.errors import BluesdayError, HardwareError
from firmware.storage.files import Home
from firmware.storage.locks import running_device
from firmware.storage.settings import usable_settings

BOARD = Path("/proc/device-tree/model")
CHECKS = (
    software.settings, software.calibration, software.model, hardware.camera, hardware.gpio, hardware.button,
    hardware.leds, hardware.display, hardware.lcd, hardware.stick, software.storage, hardware.power,
    software.panel, software.calendar, software.mqtt, software.time,
)  # fmt: skip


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


def findings(
    home: Home,
    adjust: Callable[[Settings], Settings],
    ask: Callable[[str], str] | None,
    checks: Sequence[Callable[[CheckContext], str]] = CHECKS,
) -> Iterator[Finding]:
    context = CheckContext(
        home=home,
        adjust=adjust,
        ask=ask,
        board=BOARD.read_text() if BOARD.exists() else "",
        running=running_device(home.running),
        settings=adjust(usable_settings(home)[0]),  # With a mistake in the pins, none is driven.
    )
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
        return hardware.judge_view(context, device.settings.camera, view.outcome, view.tray_frame)

    def parts(_: CheckContext) -> str:
        if troubles := [
            *device.loop.snapshot.troubles,
            *filter(None, [device.loop.snapshot.state.not_saved]),
        ]:
            raise HardwareError(" ".join(troubles))
        return "No display or output reports trouble. LEDs and a stick cannot, so light them and look."

    checks = (
        software.settings, software.calibration, software.model, camera, parts, software.storage,
        hardware.power, software.mqtt, software.time,
    )  # fmt: skip
    return [finding.to_json() for finding in findings(device.home, lambda _: device.settings, None, checks)]
