"""A USB webcam, through OpenCV."""

import math
import re
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from firmware.devices.interfaces import Camera, TimedFrame
from firmware.errors import HardwareError
from vision.media.pixels import Frame, in_rows

# Left to choose, OpenCV may take GStreamer, which queues frames in its own way.
BACK_END = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
# A driver queues up to four frames while nobody reads, and hands those over in less than this.
QUEUED_FRAMES, AT_ONCE_S = 4, 0.004
# Many webcams begin black, or dim and steady, and then take a second to find their exposure.
BLACK_LEVEL, SETTLE_FRAMES, SETTLE_WITHIN_S = 8, 4, 4.0
# So a picture whose mean is below this level is believed only after this long. A dark tray pays that wait.
DIM_LEVEL, DIM_FOR_S = 80, 2.0
# Real frames differ by noise. In poor light a webcam may send each a few times, but not for this long.
FROZEN_AFTER_S = 1.5
# It may also smooth all the noise out of a blank picture: one whose levels span less than this.
BLANK_SPAN = 16
# udev makes a link here for each USB webcam, under a name that outlasts its number.
LINKS = Path("/dev/v4l/by-id")
# A program that poses as a webcam has no link, and keeps its number.
VIRTUAL = Path("/sys/devices/virtual/video4linux")


class Webcam(Camera):
    warm_up_s = 3.0

    def __init__(self, number: int) -> None:
        self.model, self._number = f"usb:{number}", number
        self._period_s = 1 / 30
        self.wake()

    def wake(self) -> None:
        self._video = cv2.VideoCapture(video_number(self._number), BACK_END)
        self._last: Frame | None = None
        try:
            if not self._video.isOpened():
                raise HardwareError(
                    f"Webcam {self.model} is missing or busy. Plug it in, or try another number. "
                    "To try Bluesday without one, run `bluesday demo`."
                )
            self._video.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
            self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
            self._period_s = 1 / (rate if 1 <= (rate := self._video.get(cv2.CAP_PROP_FPS)) <= 240 else 30)
            self._wait_for_exposure()
        except BaseException:
            self.close()
            raise

    def _wait_for_exposure(self) -> None:
        # The clock starts at the first frame, which may itself be a long time coming.
        steady_level, run, began_s = 0.0, 0, self.capture(0).at_s
        while run < SETTLE_FRAMES and (waited_s := time.monotonic() - began_s) < SETTLE_WITHIN_S:
            level = max(cv2.mean(self.capture(0).frame))
            least_level = DIM_LEVEL if waited_s < DIM_FOR_S else BLACK_LEVEL
            if level > least_level and math.isclose(level, steady_level, rel_tol=0.03):
                run += 1
            else:
                steady_level, run = level, 0

    def capture(self, after_s: float) -> TimedFrame:
        """A frame that repeats the one before is never given, since it may show an earlier throw."""
        shot, began_s = self._newest(after_s), time.monotonic()
        while self._is_repeat(shot.frame):
            if time.monotonic() - began_s > FROZEN_AFTER_S:
                raise HardwareError(f"Webcam {self.model} is stuck on one picture. Plug it in again.")
            shot = self._newest(after_s)
        self._last = shot.frame
        return shot

    def _is_repeat(self, frame: Frame) -> bool:
        if self._last is None or not np.array_equal(frame, self._last):
            return False
        return bool(np.ptp(frame) >= BLANK_SPAN)

    def _newest(self, after_s: float) -> TimedFrame:
        """A frame that had to be waited for is new, and its exposure began about one period ago."""
        for _ in range(QUEUED_FRAMES + 1):
            if self._grab() > AT_ONCE_S:
                break
        if time.monotonic() - self._period_s < after_s:
            self._grab()
        at_s = max(after_s, time.monotonic() - self._period_s)
        delivered, frame = self._video.retrieve()
        if not delivered:
            raise self._stopped()
        return TimedFrame(in_rows(frame, self._video), at_s)

    def _grab(self) -> float:
        """Take the next frame from the driver, and give the seconds that took."""
        began_s = time.monotonic()
        if not self._video.grab():
            raise self._stopped()
        return time.monotonic() - began_s

    def _stopped(self) -> HardwareError:
        return HardwareError(f"Webcam {self.model} has stopped sending pictures. Check its cable.")

    def sleep(self) -> None:
        self._video.release()

    def close(self) -> None:
        self._video.release()


def video_number(nth: int) -> int:
    """The N of the /dev/videoN that `usb:nth` stands for.

    They often differ: each webcam has a second node, a Pi 5's camera module takes 0 to 7, and a webcam that
    is plugged in again may get another number. A webcam answers to its node's own number if it can. The
    others share out the lowest numbers that are left, in the order of their names.
    """
    links = [*sorted(LINKS.glob("*-video-index0")), *sorted(VIRTUAL.glob("video*"))]
    webcams = [int(node[1]) for link in links if (node := re.fullmatch(r"video(\d+)", link.resolve().name))]
    free = [number for number in range(len(webcams)) if number not in webcams]
    others = [number for number in webcams if number >= len(webcams)]
    return dict(zip(free, others, strict=False)).get(nth, nth)
