"""Finds the Nth webcam, which Linux seldom calls /dev/videoN.

Each webcam has a second node, a Pi 5's camera module takes 0 to 7, and a webcam that is plugged in again
may get another number.
"""

import re
from pathlib import Path

# udev makes a link here for each USB webcam, under a name that outlasts its number.
LINKS = Path("/dev/v4l/by-id")
# A program that poses as a webcam has no link, and keeps its number.
VIRTUAL = Path("/sys/devices/virtual/video4linux")


def video_number(nth: int) -> int:
    """The N of the /dev/videoN that `usb:nth` stands for.

    A webcam answers to its node's own number if it can. The others share out the lowest numbers that are
    left, in the order of their names.
    """
    links = [*sorted(LINKS.glob("*-video-index0")), *sorted(VIRTUAL.glob("video*"))]
    webcams = [int(node[1]) for link in links if (node := re.fullmatch(r"video(\d+)", link.resolve().name))]
    free = [number for number in range(len(webcams)) if number not in webcams]
    others = [number for number in webcams if number >= len(webcams)]
    return dict(zip(free, others, strict=False)).get(nth, nth)
