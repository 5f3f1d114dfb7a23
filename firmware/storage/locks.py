"""Lock files, which tell other programs who has the camera, and that a device is running.

The kernel drops a lock when its program ends, so none can go stale. Without one, only messages are poorer.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from firmware.errors import HardwareError
from firmware.storage.files import make_folder

HELD = {
    "service": "The Bluesday service holds the camera. Stop it with `sudo systemctl stop bluesday`, "
    "and start it again afterwards.",
    "command": "Another bluesday command holds the camera. Stop that one first.",
}


@dataclass(frozen=True, kw_only=True)
class Running:
    """A device that is running, and where its panel listens, if it has one."""

    host: str | None = None
    port: int | None = None


def is_service() -> bool:
    return "NOTIFY_SOCKET" in os.environ


@contextmanager
def lock_camera(lock_file: Path) -> Iterator[None]:
    """Hold the camera, or raise an error that says who has it, which libcamera's own does not."""
    with _locked(lock_file, "service" if is_service() else "command") as other:
        if other is not None:
            raise HardwareError(HELD.get(other, HELD["command"]))
        yield


@contextmanager
def lock_running(lock_file: Path, running: Running) -> Iterator[None]:
    with _locked(lock_file, json.dumps(asdict(running))):
        yield


def running_device(lock_file: Path) -> Running | None:
    if not lock_file.exists():
        return None
    with _locked(lock_file, "") as other, suppress(ValueError, TypeError):
        return None if other is None else Running(**json.loads(other))
    return Running()


@contextmanager
def _locked(lock_file: Path, note: str) -> Iterator[str | None]:
    """Take the lock and leave a note in it, or else give the note of whoever has it."""
    other = None
    with ExitStack() as stack:
        with suppress(OSError, ImportError):
            import fcntl

            make_folder(lock_file.parent)
            file = stack.enter_context(lock_file.open("a+b", buffering=0))
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                other = lock_file.read_text()
            else:
                file.truncate(0)
                file.write(note.encode())
        yield other
