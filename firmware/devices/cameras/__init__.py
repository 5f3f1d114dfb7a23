"""Sources of frames. This opens the camera that the owner named, for one program at a time."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from firmware.config import Settings
from firmware.core.events import Origin
from firmware.devices.cameras.pi import PiCamera
from firmware.devices.cameras.replay import StillReplay, VideoReplay
from firmware.devices.cameras.webcam import Webcam
from firmware.devices.interfaces import Camera
from firmware.errors import InputError
from firmware.storage.locks import lock_camera
from vision.media import videos


def is_a_camera(source: str) -> bool:
    return bool(re.fullmatch(r"pi|usb:[0-9]{1,3}", source))


def origin_of(source: str) -> Origin:
    return Origin.CAMERA if source == "pi" or source.startswith("usb:") else Origin.RECORDING


def fingerprint(source: str) -> str | None:
    """What a recording is known by under any name, so that each of its throws is counted once."""
    if origin_of(source) is Origin.RECORDING and os.path.isfile(path := os.path.expanduser(source)):
        with suppress(OSError), open(path, "rb") as file:
            return f"{hashlib.sha256(file.read(10**6)).hexdigest()[:16]}-{os.path.getsize(path)}"
    return None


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
        elif not is_a_camera(source):
            raise InputError(f"{source} is not a webcam. Give its number, as in usb:0.")
        else:
            stack.enter_context(lock_camera(lock_file))
            camera = PiCamera(mains_hz=settings.mains_hz) if source == "pi" else Webcam(int(source[4:]))
        stack.callback(camera.close)
        yield camera
