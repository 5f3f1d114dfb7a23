"""A photo or a video, in place of a camera."""

import time
from itertools import chain, starmap
from pathlib import Path

from firmware.devices.interfaces import Camera, TimedFrame, VideoEndedError
from vision.media import videos
from vision.media.photos import open_photo


class StillReplay(Camera):
    model = "photo"

    def __init__(self, path: Path) -> None:
        self._frame = open_photo(path).frame

    def capture(self, after_s: float) -> TimedFrame:
        time.sleep(1 / 30)
        return TimedFrame(self._frame, time.monotonic())


class VideoReplay(Camera):
    """Plays once, at the video's own pace or slower, and skips no frame."""

    model = "video"
    plays_on = True

    def __init__(self, path: Path) -> None:
        self._video = videos.timed_frames(path)
        first = next(self._video)  # A bad file fails now, not later.
        self._shots = starmap(TimedFrame, chain([first], self._video))
        self._began_s: float | None = None

    def capture(self, after_s: float) -> TimedFrame:
        shot = next(self._shots, None)
        if shot is None:
            raise VideoEndedError("The video has ended.")
        if self._began_s is None:
            self._began_s = time.monotonic()
        time.sleep(max(0, self._began_s + shot.at_s - time.monotonic()))
        return shot

    def close(self) -> None:
        self._video.close()
