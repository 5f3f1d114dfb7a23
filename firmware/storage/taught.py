"""The faces that the owner has taught, as pictures in one JSON file."""

import base64
import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from firmware.core.teaching import Lesson
from firmware.errors import InputError, cause
from firmware.storage.files import JSON_DAMAGE, read_text, save, set_aside
from procedure.dice import Colour, check_face
from vision.media.pixels import Frame
from vision.results import Sighting
from vision.stages.taught import PICTURE_PX, TaughtFace, look_alikes, top_picture

log = logging.getLogger(__name__)

VERSION = 1
MOST_PICTURES = 120  # They take about 1 MB.
MOST_BYTES = 2_000_000
# A face that has this many pictures like it gains nothing from another.
MOST_ALIKE = 3
FULL = f"I have {MOST_PICTURES} pictures, which is my limit. Remove some, or run `bluesday teach --forget`."


def load_taught(path: Path) -> list[TaughtFace]:
    """The stored faces. A damaged file is set aside, and one from a newer Bluesday raises InputError."""
    if not path.exists():
        return []
    try:
        return read_taught(path)
    except JSON_DAMAGE as error:
        log.warning("What was taught cannot be used (%s). It is kept as %s.", cause(error), set_aside(path))
        return []


def read_taught(path: Path) -> list[TaughtFace]:
    """The stored faces. A damaged file raises one of `JSON_DAMAGE`."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError("it is too large")
    stored = json.loads(read_text(path))
    if stored["version"] > VERSION:
        raise InputError(f"{path} is from a newer Bluesday. Upgrade to use what it was taught.")
    return [_from_json(face) for face in stored["faces"][:MOST_PICTURES]]


def taught_face(frame: Frame, lesson: Lesson) -> TaughtFace:
    die = lesson.die
    misread_as = die.value if isinstance(die, Sighting) and die.value != lesson.value else None
    return TaughtFace(top_picture(frame, die), lesson.value, die.seen_as or die.colour, misread_as)


def learn(path: Path, new: Sequence[TaughtFace], *, overrule: bool = False) -> list[str | None]:
    """Keep these faces, and return for each why it was not taken, or None.

    With `overrule`, they replace the stored faces that they contradict.
    """
    kept, complaints = load_taught(path), list[str | None]()
    if overrule:
        wrong = [old for face in new for old in look_alikes(face, kept) if old.value != face.value]
        kept = [old for old in kept if old not in wrong]
    stored = list(kept)
    for face in new:
        complaint = _contradiction(face, stored, new)
        if not complaint and len(look_alikes(face, kept)) < MOST_ALIKE:
            complaint = FULL if len(kept) >= MOST_PICTURES else None
            kept += [] if complaint else [face]
        complaints.append(complaint)
    _save(path, kept)
    return complaints


def forget(path: Path, picture_id: str | None = None) -> int:
    """Remove one picture, or with None all of them, and return how many went."""
    faces = load_taught(path)
    kept = [face for face in faces if picture_id not in (None, id_of(face))]
    if len(kept) < len(faces):
        _save(path, kept)
    return len(faces) - len(kept)


def id_of(face: TaughtFace) -> str:
    return hashlib.sha256(face.picture.tobytes() + bytes([face.value])).hexdigest()[:8]


def png_of(face: TaughtFace) -> bytes:
    return cv2.imencode(".png", face.picture)[1].tobytes()


def _contradiction(face: TaughtFace, stored: Sequence[TaughtFace], new: Sequence[TaughtFace]) -> str | None:
    """Any stored face counts against it. Among new ones, it must be in the majority."""
    peers = look_alikes(face, new)
    against = [peer for peer in peers if peer.value != face.value]
    rivals = [old for old in look_alikes(face, stored) if old.value != face.value]
    if rivals or 2 * len(against) > len(peers):
        ours, theirs = (value or "no die" for value in (face.value, (rivals or against)[0].value))
        return f"The {face.colour} die given as {ours} looks like one given as {theirs}."
    return None


def _save(path: Path, faces: Sequence[TaughtFace]) -> None:
    rows = [
        {
            "value": face.value,
            "colour": face.colour,
            "misread_as": face.misread_as,
            "pixels": base64.b64encode(face.picture.tobytes()).decode(),
        }
        for face in faces
    ]
    save(path, json.dumps({"version": VERSION, "faces": rows}, indent=1).encode() + b"\n")


def _from_json(face: Any) -> TaughtFace:
    pixels = np.frombuffer(base64.b64decode(face["pixels"], validate=True), np.uint8)
    value = 0 if face["value"] == 0 else int(check_face(face["value"]))
    return TaughtFace(
        pixels.reshape(PICTURE_PX, PICTURE_PX, 3), value, Colour(face["colour"]), face["misread_as"]
    )
