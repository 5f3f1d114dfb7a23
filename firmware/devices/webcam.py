"""A USB webcam, through OpenCV."""

import time

import cv2

from firmware.devices.parts import Camera, Shot
from firmware.errors import HardwareError

# A driver queues up to four frames while nobody reads, and one more may be half exposed.
QUEUED_FRAMES = 5
FRESH_WITHIN_S = 0.05


class Webcam(Camera):
    warm_up_s = 3.0

    def __init__(self, number: int) -> None:
        self.model = f"usb:{number}"
        self._video = cv2.VideoCapture(number)
        self._read_s = float("-inf")
        if not self._video.isOpened():
            raise HardwareError(
                f"Webcam {self.model} is missing or busy. Plug it in, or try another number. "
                "To try Bluesday without one, run `bluesday demo`."
            )
        self._video.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
        self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)

    def capture(self) -> Shot:
        stale = QUEUED_FRAMES if time.monotonic() - self._read_s > FRESH_WITHIN_S else 0
        if all(self._video.grab() for _ in range(stale)):
            delivered, frame = self._video.read()
            self._read_s = time.monotonic()
            if delivered:
                return Shot(frame, self._read_s)
        raise HardwareError(f"Webcam {self.model} has stopped sending pictures. Check its cable.")

    def close(self) -> None:
        self._video.release()
