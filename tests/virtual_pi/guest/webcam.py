"""Shows /run/tray.bgr on /dev/video0, ten times a second, with a pixel of noise as a sign of life."""

import fcntl
import os
import struct
import time
from pathlib import Path

WIDTH, HEIGHT = 640, 480
VIDIOC_S_FMT, VIDEO_OUTPUT, FIELD_NONE = 0xC0D05605, 2, 1

if __name__ == "__main__":
    pixels = struct.pack("II4sIII", WIDTH, HEIGHT, b"BGR3", FIELD_NONE, 3 * WIDTH, 3 * WIDTH * HEIGHT)
    with open("/dev/video0", "wb", buffering=0) as video:
        fcntl.ioctl(video, VIDIOC_S_FMT, struct.pack("I4x200s", VIDEO_OUTPUT, pixels))
        while True:
            video.write(Path("/run/tray.bgr").read_bytes()[:-3] + os.urandom(3))
            time.sleep(0.1)
