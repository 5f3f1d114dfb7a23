"""Keeps the last few refused frames, so that an owner can turn one into a fixture."""

from pathlib import Path

from firmware.storage.files import save
from vision.media.photos import Photo, jpeg
from vision.media.pixels import Frame, within
from vision.results import Outcome, Reading, Reason, Refusal

MAX_FRAMES = 10
MAX_BYTES = 4_000_000
# The JPEG's comment is this and the refusal's message.
MARK = "Refused by Bluesday: "


def keep_refused(folder: Path, frame: Frame, refusal: Refusal) -> None:
    kept = sorted(folder.glob("[0-9]" * 8 + "-*.jpg"))
    newest = folder / f"{int(kept[-1].name[:8]) + 1 if kept else 1:08}-{refusal.reason}.jpg"
    save(newest, jpeg(within(frame, 1280), 92, comment=MARK + refusal.message))
    total = 0
    for age, path in enumerate([newest, *reversed(kept)]):
        total += path.stat().st_size
        if age >= MAX_FRAMES or total > MAX_BYTES:
            path.unlink()


def as_the_device_saw(photo: Photo, outcome: Outcome) -> Outcome:
    """The device's refusal of a kept frame. The game may have refused dice that read well."""
    if isinstance(outcome, Reading) and photo.comment.startswith(MARK):
        return Refusal(Reason.UNCLEAR, f"(on the device) {photo.comment.removeprefix(MARK)}", outcome.dice)
    return outcome
