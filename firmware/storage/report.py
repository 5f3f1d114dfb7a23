"""A report: one zip for whoever is asked to help. It holds no secret, and pictures only on request."""

import io
import json
import platform
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from firmware.config import KEYS, Settings
from firmware.core.results import Status
from firmware.errors import InputError, cause
from firmware.storage import clock, history
from firmware.storage.files import Home, board_name, read_text
from firmware.storage.mistakes import MARK, without_mistakes
from firmware.storage.settings import usable_settings

CARD_LOG = Path("/boot/firmware/bluesday-log.txt")
JOURNAL = ("journalctl", "--unit", "bluesday", "--no-pager", "--lines")
LOG_LINES, REFUSALS = 500, 20
INDEX, HIDDEN = "bluesday-report.txt", "(left out)"
PRIVATE_KEYS = ("mqtt.username", "mqtt.password")
# A message about a mistake may quote the line, and a secret can be typed on any line.
QUOTES_THE_SETTINGS = re.compile(r"(settings\.toml:|Check settings:).*")
IN_A_LINK = re.compile(r"\b(token|key)=[\w-]+")
CONTENTS = {
    "checks.txt": "The findings of `bluesday doctor`",
    "log.txt": "The end of the service's log",
    "card-log.txt": "The end of the installer's log on the card",
    "settings.txt": "The settings in use, without the broker's user name and password",
    "calibration.json": "What `calibrate` measured, and the tray area",
    "refusals.jsonl": "The last refusals and faults",
}


def make_report(home: Home, findings: Iterable[Mapping[str, str]], *, pictures: bool) -> bytes:
    """A part that cannot be read is replaced by the reason, since that may be the very trouble."""
    settings = usable_settings(home)[0]
    readers: dict[str, Callable[[], str]] = {
        "checks.txt": lambda: "\n".join("{status:8}{check:13}{message}".format_map(it) for it in findings),
        "log.txt": _journal,
        "card-log.txt": lambda: "\n".join(read_text(CARD_LOG).split("\n")[-LOG_LINES:]),
        "settings.txt": lambda: _settings(home, settings),
        "calibration.json": lambda: read_text(home.calibration),
        "refusals.jsonl": lambda: _refusals(home),
    }
    frames = sorted(home.refused.glob("*.jpg")) if pictures else []
    secrets, content = _secrets(home, settings), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(INDEX, _index(len(frames)))
        for name, read in readers.items():
            try:
                text = read()
            except (InputError, OSError, ValueError, subprocess.SubprocessError) as error:
                text = f"Not to be had. {error if isinstance(error, InputError) else cause(error)}"
            archive.writestr(name, _without(secrets, text).encode(errors="replace"))
        for frame in frames:
            with suppress(OSError):  # It has made way for a newer one.
                archive.write(frame, f"refused/{frame.name}")
    return content.getvalue()


def is_report(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return INDEX in archive.namelist()
    return False


def _index(pictures: int) -> str:
    return "\n".join(
        [
            f"Bluesday {version('bluesday')}, at {clock.now():%Y-%m-%d %H:%M} in {clock.zone_name()}",
            f"{board_name() or 'No Pi'}, {platform.platform()}, Python {platform.python_version()}",
            "",
            *(f"{name:18}{what}" for name, what in CONTENTS.items()),
            f"{'refused/':18}{pictures} refused frames" if pictures else "It holds no pictures.",
            "It holds no password, token or key.\n",
        ]
    )


def _journal() -> str:
    done = subprocess.run([*JOURNAL, str(LOG_LINES)], capture_output=True, timeout=20, check=False)
    return (done.stdout + done.stderr).decode(errors="replace")


def _settings(home: Home, settings: Settings) -> str:
    """The values that were understood. The file stays out: its comments and typos may hold anything."""
    lines = [f"{key} = {json.dumps(settings.written(key))}" for key in KEYS if key not in PRIVATE_KEYS]
    lines += [f"# {key} is {'set' if settings.written(key) else 'empty'}." for key in PRIVATE_KEYS]
    usable = without_mistakes(read_text(home.settings)).text if home.settings.exists() else ""
    numbers = [number for number, line in enumerate(usable.split("\n"), 1) if line.startswith(MARK)]
    return "\n".join([*lines, *(f"# Line {number} is left out for a mistake." for number in numbers), ""])


def _refusals(home: Home) -> str:
    rows = history.recent(home.history, REFUSALS, [Status.REFUSED, Status.ERROR])
    return "".join(json.dumps(row.as_json()) + "\n" for row in rows)


def _secrets(home: Home, settings: Settings) -> list[str]:
    found = [settings.mqtt_password]
    for path in (home.token, home.feed_key):
        with suppress(InputError):
            found.append(read_text(path).strip())
    return list(filter(None, found))


def _without(secrets: Iterable[str], text: str) -> str:
    text = IN_A_LINK.sub(rf"\1={HIDDEN}", QUOTES_THE_SETTINGS.sub(rf"\1 a mistake {HIDDEN}", text))
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text
