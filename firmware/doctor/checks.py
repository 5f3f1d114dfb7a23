"""The list of checks, and their findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from firmware.config import Settings
from firmware.doctor import hardware, software
from firmware.doctor.context import CheckContext, Skip
from firmware.errors import BluesdayError
from firmware.storage.files import Home
from firmware.storage.locks import running_device

BOARD = Path("/proc/device-tree/model")
CHECKS = (
    software.settings, software.calibration, software.model, hardware.camera, hardware.gpio, hardware.button,
    hardware.leds, hardware.display, hardware.lcd, hardware.stick, software.storage, hardware.power,
    software.panel, software.calendar, software.mqtt,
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
        settings=adjust(Settings()),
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
