"""The faces that the owner has taught, as pictures in one JSON file."""

import base64
import hashlib
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from firmware.core import events
from firmware.core.events import ChangeLessons
from firmware.core.lessons import Lesson, lessons_of
from firmware.core.sitting import Clash, Sitting
from firmware.errors import DamagedError
from firmware.storage.files import load_json, save_json, set_aside
from procedure.dice import Colour, check_face
from vision.media.pixels import Frame
from vision.results import Doubt, Outcome, Sighting
from vision.stages.taught import LIMITS, PICTURE_PX, TaughtFace, differences, look_alikes, top_picture

log = logging.getLogger(__name__)

VERSION = 2  # Version 1 has no `confirmed`.
MAX_PICTURES = 120  # They take about 1 MB.
MAX_BYTES = 2_000_000
# A face that has this many pictures like it gains nothing from another.
MAX_ALIKE = 3
FULL = (
    f"I have {MAX_PICTURES} pictures, which is my limit. Remove some. `bluesday teach --forget` removes all."
)


def load_taught(path: Path) -> list[TaughtFace]:
    """The stored faces. A damaged file has none, and one from a newer Bluesday raises InputError."""
    try:
        return read_taught(path)
    except DamagedError as error:
        log.warning("What was taught cannot be used. %s", error)
        return []


def read_taught(path: Path) -> list[TaughtFace]:
    if not path.exists():
        return []
    if path.stat().st_size > MAX_BYTES:
        raise DamagedError(f"{path} is too large.")
    return load_json(path, VERSION, lambda stored: list(map(_from_json, stored["faces"][:MAX_PICTURES])))


def change_taught(path: Path, changes: Iterable[ChangeLessons]) -> None:
    """Make these changes to the faces as they are stored now. A damaged file is set aside first."""
    try:
        known = read_taught(path)
    except DamagedError as error:
        set_aside(path, error)
        known = []
    save_json(path, VERSION, {"faces": list(map(_to_json, changed(known, changes)))}, indent=1)


def taught_face(frame: Frame, lesson: Lesson) -> TaughtFace:
    die = lesson.die
    pips = (
        die.value
        if isinstance(die, Sighting)
        else die.guess
        if isinstance(die, Doubt) and die.taught
        else None
    )
    misread_as = None if pips == lesson.value else pips
    return TaughtFace(top_picture(frame, die), lesson.value, die.seen_as or die.colour, misread_as)


def lessons_from(
    new: Sequence[TaughtFace], known: Sequence[TaughtFace], *, overrule: bool = False
) -> tuple[ChangeLessons, list[str | None]]:
    """What these faces add to the known ones, and for each why it is not taken, or None.

    They replace any unconfirmed face that they look like, and with `overrule` any that they contradict.
    """
    alike = ((face, old) for face in new for old in look_alikes(face, known))
    removed = dict.fromkeys(
        old for face, old in alike if not old.confirmed or (overrule and old.value != face.value)
    )
    kept, added, complaints = (
        [old for old in known if old not in removed],
        list[TaughtFace](),
        list[str | None](),
    )
    for face in new:
        complaint = _contradiction(face, kept, new)
        is_new = id_of(face) not in map(id_of, [*kept, *added])
        if not complaint and is_new and len(look_alikes(face, [*kept, *added])) < MAX_ALIKE:
            complaint = FULL if len(kept) + len(added) >= MAX_PICTURES else None
            added += [] if complaint else [face]
        complaints.append(complaint)
    return ChangeLessons(tuple(added), tuple(removed)), complaints


def carry_out(effect: events.ToTaught, known: Sequence[TaughtFace]) -> events.Learnt | events.PicturesTaken:
    """The report on what the machine asked of the taught faces. Nothing is saved."""
    match effect:
        case events.TakePictures(sitting, outcome, frame):
            return take_pictures(sitting, outcome, frame, known)
        case events.LearnSitting(sitting):
            return learn_sitting(sitting, known)
    faces = [taught_face(effect.frame, lesson) for lesson in effect.lessons]
    change, complaints = lessons_from(faces, known, overrule=effect.overrule)
    return events.Learnt(change, next(filter(None, complaints), None))


def take_pictures(
    sitting: Sitting, outcome: Outcome, frame: Frame, known: Sequence[TaughtFace]
) -> events.PicturesTaken:
    """The sitting once it has been shown these dice, or else what is wrong with them."""
    if isinstance(lessons := lessons_of(outcome, sitting.to_show[0]), str):
        return events.PicturesTaken(sitting, lessons)
    pictures, others, clashes = [taught_face(frame, it) for it in lessons], sitting.others(known), []
    for (die, _), new in zip(lessons, pictures, strict=True):
        rivals = look_alikes(new, others)
        if isinstance(die, Sighting) and die.taught:  # The reader allows a taught face a little more.
            read_as = differences(new.picture, [old for old in others if old.value == die.value])
            rivals += [old for apart, old in read_as if apart <= LIMITS.most_with_support]
        clashes += [Clash(new, old) for old in dict.fromkeys(rivals)]
    return events.PicturesTaken(sitting.shown(pictures, clashes))


def learn_sitting(sitting: Sitting, known: Sequence[TaughtFace]) -> events.Learnt:
    """What an accepted sitting changes, and why a picture is not taken, if one is not."""
    change, complaints = lessons_from(sitting.pictures, [old for old in known if old not in sitting.wrong])
    removed = (*(old for old in known if old in sitting.wrong), *change.removed)
    return events.Learnt(ChangeLessons(change.added, removed), next(filter(None, complaints), None))


def changed(faces: Sequence[TaughtFace], changes: Iterable[ChangeLessons]) -> list[TaughtFace]:
    by_id = {id_of(face): face for face in faces}
    for change in changes:
        for face in change.removed:
            by_id.pop(id_of(face), None)
        by_id |= {id_of(face): face for face in change.added}
    return list(by_id.values())


def learn(path: Path, new: Sequence[TaughtFace]) -> list[str | None]:
    """Keep these faces, and return for each why it was not taken, or None."""
    change, complaints = lessons_from(new, load_taught(path))
    change_taught(path, [change])
    return complaints


def faces_named(faces: Sequence[TaughtFace], picture_id: str | None) -> tuple[TaughtFace, ...]:
    """The picture with this id, or with None all of them."""
    return tuple(face for face in faces if picture_id in (None, id_of(face)))


def listing(face: TaughtFace) -> dict[str, object]:
    unconfirmed = {} if face.confirmed else {"unconfirmed": True}
    return {"id": id_of(face), "value": face.value, "colour": face.colour, **unconfirmed}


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


def _to_json(face: TaughtFace) -> dict[str, object]:
    return {
        "value": face.value,
        "colour": face.colour,
        "misread_as": face.misread_as,
        "confirmed": face.confirmed,
        "pixels": face.picture.tobytes(),
    }


def _from_json(face: Any) -> TaughtFace:
    pixels = np.frombuffer(base64.b64decode(face["pixels"], validate=True), np.uint8)
    value = 0 if face["value"] == 0 else int(check_face(face["value"]))
    picture, confirmed = (
        pixels.reshape(PICTURE_PX, PICTURE_PX, 3),
        face.get("confirmed", not face["misread_as"]),
    )
    return TaughtFace(picture, value, Colour(face["colour"]), face["misread_as"], bool(confirmed))
