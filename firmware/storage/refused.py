"""Keeps the last few refused frames, so that an owner can turn one into a fixture. Only the tray is kept."""

import json
from pathlib import Path

from firmware.config import WHOLE
from firmware.core.calibration import Area
from firmware.errors import InputError
from firmware.storage.files import save
from vision.media.photos import Photo, jpeg, open_photo
from vision.media.pixels import Frame, within
from vision.results import Outcome, Reading, Reason, Refusal

MAX_FRAMES = 10
MAX_BYTES = 4_000_000
# The JPEG's comment is MARK and the refusal's message, and then AREA and the part of the view that it shows.
MARK, AREA = "Refused by Bluesday: ", "\nArea: "


def keep_refused(folder: Path, frame: Frame, refusal: Refusal, tray: Area = WHOLE) -> None:
    kept = _frames_in(folder)
    newest = folder / f"{int(kept[-1].name[:8]) + 1 if kept else 1:08}-{refusal.reason}.jpg"
    _save_part(newest, frame, MARK + refusal.message, WHOLE, tray)
    total = 0
    for age, path in enumerate([newest, *reversed(kept)]):
        total += path.stat().st_size
        if age >= MAX_FRAMES or total > MAX_BYTES:
            path.unlink()


def cut_to_tray(folder: Path, tray: Area) -> None:
    """Cut down the frames that were kept before this tray area was set. One with none of it is removed."""
    for path in _frames_in(folder) if tray != WHOLE else ():
        try:
            photo = open_photo(path)
            message, _, area = photo.comment.partition(AREA)
            left, top, right, bottom = json.loads(area) if area else WHOLE
        except (InputError, ValueError, TypeError):
            continue
        shown = left, top, right, bottom
        part = max(left, tray[0]), max(top, tray[1]), min(right, tray[2]), min(bottom, tray[3])
        if part[0] >= part[2] or part[1] >= part[3]:
            path.unlink()
        elif part != shown:
            _save_part(path, photo.frame, message, shown, part)


def as_the_device_saw(photo: Photo, outcome: Outcome) -> Outcome:
    """The device's refusal of a kept frame. The game may have refused dice that read well."""
    if isinstance(outcome, Reading) and photo.comment.startswith(MARK):
        message = photo.comment.removeprefix(MARK).partition(AREA)[0]
        return Refusal(Reason.UNCLEAR, f"(on the device) {message}", outcome.dice)
    return outcome


def _frames_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]" * 8 + "-*.jpg"))


def _save_part(path: Path, frame: Frame, message: str, shown: Area, part: Area) -> None:
    """`frame` shows one area of the camera's view, and `part` is another within that."""
    height, width = frame.shape[:2]
    left, right = (round((x - shown[0]) / (shown[2] - shown[0]) * width) for x in part[::2])
    top, bottom = (round((y - shown[1]) / (shown[3] - shown[1]) * height) for y in part[1::2])
    cut = frame[min(top, height - 1) : max(bottom, top + 1), min(left, width - 1) : max(right, left + 1)]
    save(path, jpeg(within(cut, 1280), 92, comment=message + AREA + json.dumps(part)))
