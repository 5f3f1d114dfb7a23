"""The time, and whether it can be trusted. A Pi boots with the time at which it was last switched off."""

import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from time import monotonic

from firmware.core.events import Now

TIMESYNC = Path("/run/systemd/timesync")  # It exists while systemd-timesyncd runs.
HARDWARE_CLOCK = Path("/sys/class/rtc/rtc0")
MIN_BATTERY_MICROVOLTS = 1_000_000
_tz_before: list[str | None] = []  # What $TZ was, while the settings' zone is in its place.


def use_zone(name: str) -> None:
    """Keep this program's local time in a zone, or with "" in the system's. It needs no rights."""
    if name and not _tz_before:
        _tz_before.append(os.environ.get("TZ"))
    if _tz_before and hasattr(time, "tzset"):
        os.environ.pop("TZ", None)
        if zone := name or _tz_before.pop():
            os.environ["TZ"] = zone
        time.tzset()


def zone_name() -> str:
    """That of the zone in use, such as Europe/London."""
    system = os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    return os.environ.get("TZ", "").lstrip(":") or system or str(now().tzname())


def moment() -> Now:
    return Now(monotonic(), now(), is_set())


def now() -> datetime:
    return datetime.now().astimezone()


def is_set() -> bool:
    """False only if the system is waiting for the network's time, and has no clock with a battery."""
    return not TIMESYNC.is_dir() or (TIMESYNC / "synchronized").exists() or _has_battery_clock()


def _has_battery_clock() -> bool:
    """A Pi 5 has a clock chip whether or not its battery is fitted, and reports the battery's voltage."""
    with suppress(OSError, ValueError):
        return int((HARDWARE_CLOCK / "battery_voltage").read_text()) > MIN_BATTERY_MICROVOLTS
    return HARDWARE_CLOCK.exists()
