"""Decodes video files."""

from collections.abc import Generator
from pathlib import Path

import cv2

from firmware.errors import InputError
from vision.pixels import Frame

SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".h264"}
# A file's count of its frames is only an estimate. Far fewer means that it was cut short.
LEAST_SHARE = 0.8


def is_video(path: Path) -> bool:
    """Whether the file starts as a video does. Its name decides only when that tells nothing."""
    try:
        with path.open("rb") as file:
            head = file.read(12) if path.is_file() else b""
    except OSError:
        return False
    if head[4:8] == b"ftyp":
        return not head[8:].startswith((b"hei", b"hev", b"mif", b"msf", b"avi"))
    if head[8:12] == b"AVI " or head.startswith(b"\x1a\x45\xdf\xa3"):
        return True
    photo = head.startswith((b"\xff\xd8", b"\x89PNG", b"RIFF", b"BM", b"II*", b"MM"))
    return bool(head) and not photo and path.suffix.lower() in SUFFIXES


def shots(path: Path) -> Generator[tuple[Frame, float], None, None]:
    """Every frame of a video, with its time."""
    video = cv2.VideoCapture(str(path.absolute()))
    try:
        rate, promised = video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)
        rate = rate if 0 < rate <= 1000 else 30
        count, at_s = 0, -1 / rate
        while (frame := video.read()[1]) is not None:
            stamp_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            count, at_s = count + 1, stamp_s if stamp_s > at_s else at_s + 1 / rate
            yield frame, at_s
    finally:
        video.release()
    if count == 0:
        raise InputError(f"{path} is not a video that I can read, or is cut short.")
    if max(count, at_s * rate) < LEAST_SHARE * promised:
        raise InputError(f"{path} is cut short: it ends after {count} of {promised:.0f} frames.")
