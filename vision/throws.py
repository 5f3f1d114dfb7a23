"""Each throw in a video, a webcam's stream or any timed frames, by the same logic as the device."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2

from vision.errors import InputError
from vision.media import videos
from vision.media.pixels import Frame, in_rows
from vision.reader import Reader
from vision.results import Outcome
from vision.stream import throws
from vision.stream.observations import AtRest, InMotion
from vision.stream.watcher import Watcher

__all__ = ["Throw", "throws_in"]


@dataclass(frozen=True)
class Throw:
    outcome: Outcome  # A Reading, or a Refusal if the dice came to rest and cannot be read.
    at_s: float
    frame: Frame = field(repr=False, compare=False)


def throws_in(
    source: str | os.PathLike[str] | int | Iterable[tuple[Frame, float]], reader: Reader | None = None
) -> Iterator[Throw]:
    """Yield each throw once, as it comes to rest. Dice that lie there at the start count as one.

    `source` is a video's path, a webcam's number, or pairs of a frame and its time in seconds.
    """
    if isinstance(source, str | os.PathLike):
        source = videos.timed_frames(Path(source))
    elif isinstance(source, int):
        source = _webcam_frames(source)
    read = (reader or Reader()).read
    watcher = Watcher(lambda frame, still_s: read(frame, still_s=still_s))
    tray = throws.TrayState(status=throws.TrayStatus.DICE_AT_START)
    last_rest: Throw | None = None
    for frame, at_s in source:
        watcher.feed(frame, at_s)
        match watcher.observe(in_motion=throws.needs_moving_frames(tray)):
            case InMotion(outcome):
                tray = throws.after_motion(tray, outcome)
            case AtRest() as rest:
                if last_rest and (missed := throws.left_unread(tray, rest)):
                    tray = throws.after_answer(tray, missed)
                    yield replace(last_rest, outcome=missed)
                last_rest = Throw(rest.outcome, at_s, frame)
                tray, is_new = throws.after_rest(tray, rest)
                if is_new:
                    yield last_rest


def _webcam_frames(number: int) -> Iterator[tuple[Frame, float]]:
    webcam = cv2.VideoCapture(number)
    try:
        while (taken := webcam.read())[0]:
            yield in_rows(taken[1], webcam), time.monotonic()
    finally:
        webcam.release()
    raise InputError(f"Webcam {number} gives no frames. Check that it is plugged in, and not in use.")
