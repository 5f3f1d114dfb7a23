"""Decodes videos and animations through PyAV, which is loaded only when a file is not a photo."""

import math
import os
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from vision.errors import InputError, cause
from vision.media import memory
from vision.media.photos import SUFFIXES, NoPhotoError, opened
from vision.media.pixels import Frame

TimedFrame = tuple[Frame, float]
# A whole file's packets end within this time of the length that its header gives.
SLACK_S = 0.25
# A frame that lasts longer is given again at this pace, as a camera would see it, for a while.
LONGEST_FRAME_S, MOST_REPEATS = 0.1, 20
# The decoder's pictures, and the few frames that a reader of the video holds at once.
BYTES_PER_PIXEL = 14
# Containers that hold their own pictures. FFmpeg's others include playlists, which name more files to open.
CONTAINERS = (
    "mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,gif,apng,h264,hevc,m4v,mjpeg,jpeg_pipe,mpjpeg,ivf,yuv4mpegpipe"
)


def is_video(path: Path) -> bool:
    """Whether a file should be read as a video: an animation, or anything else that is not a photo."""
    try:
        if not path.is_file() or not path.stat().st_size:
            return False
        with path.open("rb") as file, opened(file, str(path)) as image:
            return (image.format in ("GIF", "PNG") and getattr(image, "is_animated", False)) or (
                image.format == "JPEG" and path.suffix.lower() not in SUFFIXES and _has_several_frames(path)
            )
    except NoPhotoError:
        return path.suffix.lower() not in SUFFIXES or _has_several_frames(path)
    except (InputError, OSError):
        return False


def _has_several_frames(path: Path) -> bool:
    """Raw MJPEG is one JPEG after another, and a phone's photo may hold two or three."""
    with suppress(InputError), closing(timed_frames(path)) as frames:
        return len(list(islice(frames, 5))) == 5
    return False


def timed_frames(path: Path) -> Generator[TimedFrame, None, None]:
    """Every frame of a video, upright, with its time. A cut file raises InputError at the cut."""
    with memory.shortage_explained(str(path)):
        import av

    options = {"format_whitelist": CONTAINERS}
    try:
        # By its descriptor, so that FFmpeg goes by the content and never sees the name.
        with (
            memory.shortage_explained(str(path)),
            open(os.open(path, os.O_RDONLY), "rb") as file,
            av.open(file, options=options, metadata_errors="replace") as video,
        ):
            if not video.streams.video:
                raise InputError(f"{path} has no pictures in it.")
            if (decoder := video.streams.video[0].codec_context) is None:
                raise InputError(f"{path} is in a codec that I cannot decode. Convert it to H.264.")
            size = decoder.width, decoder.height
            memory.require(str(path), size, BYTES_PER_PIXEL * math.prod(size))
            yield from _repeated(_frames(video, path))
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{path} is cut short, or is no photo or video that I can read: {cause(error)}."
        ) from error


def _frames(video: Any, path: Path) -> Iterator[tuple[Frame, float, float]]:
    """Each frame with its time and how long its packet lasts."""
    stream, turns, end_s, at_s = video.streams.video[0], None, 0.0, None
    began_s = (video.start_time or 0) / 1e6
    period_s = 1 / float(stream.average_rate or 25)
    for packet in video.demux():
        lasts_s = float((packet.duration or 0) * (packet.time_base or 0))
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end_s = max(end_s, float(stamp * packet.time_base) + (lasts_s or period_s) - began_s)
        for frame in packet.decode() if packet.stream.index == stream.index else ():
            turns = _quarter_turns(video, frame) if turns is None else turns
            stamp_s = -1 if frame.pts is None else float(frame.pts * stream.time_base) - began_s
            at_s = max(stamp_s, 0) if at_s is None else stamp_s if stamp_s > at_s else at_s + period_s
            yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), turns)), at_s, lasts_s
    # FFmpeg shortens the duration of an AVI file that is cut, but not its count of frames.
    promised_s = (
        stream.frames * stream.time_base if video.format.name == "avi" else (video.duration or 0) / 1e6
    )
    if at_s is None or end_s < promised_s - SLACK_S:
        raise InputError(
            f"{path} is cut short: it ends after {end_s:.1f} of {float(promised_s):.1f} seconds."
        )


def _quarter_turns(video: Any, frame: Any) -> int:
    """Anticlockwise. Bookworm's PyAV 10 gives the rotation only in FFmpeg's description of the file."""
    if hasattr(frame, "rotation"):
        return round(float(frame.rotation) / 90)
    told = re.search(r"displaymatrix: rotation of (-?[\d.]+) degrees", video.dumps_format())
    return round(float(told[1]) / 90) if told else 0


def _repeated(frames: Iterable[tuple[Frame, float, float]]) -> Iterator[TimedFrame]:
    def again(frame: Frame, from_s: float, to_s: float) -> Iterator[TimedFrame]:
        count = min(MOST_REPEATS, round((to_s - from_s) / LONGEST_FRAME_S) - 1)
        return ((frame, from_s + LONGEST_FRAME_S * (n + 1)) for n in range(count))

    last = None
    for frame, at_s, lasts_s in frames:
        if last:
            yield from again(last[0], last[1], at_s)
        yield frame, at_s
        last = frame, at_s, at_s + lasts_s
    if last:
        yield from again(*last)
