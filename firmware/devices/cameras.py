"""Opens the camera that the owner named, for one program at a time."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from firmware import videos
from firmware.config import Settings
from firmware.devices.parts import Camera, Origin
from firmware.devices.pi_camera import PiCamera
from firmware.devices.replay import StillReplay, VideoReplay
from firmware.devices.webcam import Webcam
from firmware.errors import HardwareError, InputError
from firmware.watchdog import is_service

HELD = {
    "service": "The Bluesday service holds the camera. Stop it with `sudo systemctl stop bluesday`, "
    "and start it again afterwards.",
    "command": "Another bluesday command holds the camera. Stop that one first.",
}


def origin_of(source: str) -> Origin:
    return Origin.CAMERA if source == "pi" or source.startswith("usb:") else Origin.RECORDING


@contextmanager
def open_camera(settings: Settings, lock_file: Path) -> Iterator[Camera]:
    source = settings.camera
    with ExitStack() as stack:
        camera: Camera
        if origin_of(source) is Origin.RECORDING:
            path = Path(os.path.expanduser(source))
            if not os.path.exists(path):
                raise InputError(
                    f"There is no camera or file called {source}. Use pi, usb:0, a photo or a video."
                )
            camera = VideoReplay(path) if videos.is_video(path) else StillReplay(path)
        elif not re.fullmatch(r"pi|usb:[0-9]{1,3}", source):
            raise InputError(f"{source} is not a webcam. Give its number, as in usb:0.")
        else:
            stack.enter_context(claim(lock_file))
            camera = PiCamera(mains_hz=settings.mains_hz) if source == "pi" else Webcam(int(source[4:]))
        stack.callback(camera.close)
        yield camera


@contextmanager
def claim(lock_file: Path) -> Iterator[None]:
    """Hold the camera, and tell latecomers who has it: libcamera's own error does not."""
    with ExitStack() as stack:
        with suppress(OSError, ImportError):  # Without the lock, only the message is poorer.
            import fcntl

            lock_file.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(lock_file.open("a+b", buffering=0))
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HardwareError(HELD.get(lock_file.read_text(), HELD["command"])) from None
            file.truncate(0)
            file.write(b"service" if is_service() else b"command")
        yield
