"""`bluesday teach`"""

import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner, settings_for
from firmware.config import Settings
from firmware.core.events import ChangeLessons
from firmware.core.game import BLUE_AND_WHITE
from firmware.core.lessons import Lesson, disagreement, teachable_dice
from firmware.core.results import Status
from firmware.core.sitting import NOTHING_LEARNT, Sitting, Stage
from firmware.devices.faces import faces_as_text
from firmware.errors import InputError
from firmware.runtime.tray_camera import TrayCamera, open_tray
from firmware.storage import taught
from firmware.storage.files import Home
from firmware.storage.labels import LABELS, Label, LabelledDie, load_labels
from firmware.storage.owners_reader import OwnersReader
from vision.media.photos import open_photo
from vision.results import Appearance, Outcome, Sighting
from vision.stages.taught import TaughtFace

# One way of pairing a label's dice with a photo's must fit this many times better than any that differs.
CLEARLY_BETTER = 4
MAX_DICE = 6
# What to type for each of a sitting's options. For the others it is their face.
KEYS = {"Back": "b", "Skip": "s", "Stop": "q", "Use these faces": "", "Discard them": "q"}


def teach(args: Namespace, console: Console) -> None:
    if bool(args.folder) + (args.forget is not None) + args.list + bool(args.camera) > 1:
        raise InputError("Give only one of a folder, --camera, --list and --forget.")
    become_the_owner()
    home = Home.find()
    if args.list:
        _list(home, console)
    elif args.forget is not None:
        count = len(faces := taught.faces_named(taught.load_taught(home.taught), args.forget or None))
        if args.forget and not count:
            raise InputError(f"There is no picture {args.forget}. `bluesday teach --list` names them.")
        if home.taught.exists():
            taught.change_taught(home.taught, [ChangeLessons(removed=faces)])
        console.say({"status": Status.OK, "forgotten": count}, f"Forgot {count} picture{'s' * (count != 1)}.")
    elif args.folder:
        _from_folder(args.folder, home, console)
    else:
        _from_the_camera(settings_for(args), home, console)


def _list(home: Home, console: Console) -> None:
    for face in (faces := taught.load_taught(home.taught)):
        words = f"{taught.id_of(face)}  {face.colour} {face.value or 'thing, which is no die'}"
        console.say(taught.listing(face), words + ("" if face.confirmed else "  (to be asked about)"))
    console.tell(f"{len(faces)} of at most {taught.MAX_PICTURES} pictures.")


def _from_the_camera(settings: Settings, home: Home, console: Console) -> None:
    with open_tray(settings, home) as tray:
        sitting = Sitting()
        while sitting.stage not in (Stage.ACCEPTED, Stage.DROPPED):
            sitting = _chosen(sitting) or _shown(sitting, tray, home, console)
    if sitting.stage is Stage.DROPPED:
        raise InputError(NOTHING_LEARNT)
    learnt = taught.learn_sitting(sitting, taught.load_taught(home.taught))
    taught.change_taught(home.taught, [learnt.change])
    if learnt.complaint:
        console.at_least(1)
        console.say({"status": Status.REFUSED, "message": learnt.complaint}, learnt.complaint)
    console.tell(f"Teaching is done. New pictures: {len(learnt.change.added)}.")


def _chosen(sitting: Sitting) -> Sitting | None:
    """Where the option that a person types leads. None means that the dice are ready to be read."""
    options = {KEYS.get(option.label, str(option.value)): option for option in sitting.options()}
    keys = [f"{key or 'Enter'}: {option.label}" for key, option in options.items()]
    if sitting.face:
        words = f"Turn each die to its {sitting.face}, and press Enter ({', '.join(keys)}): "
    else:
        words = "\n".join([faces_as_text(sitting.on_show), sitting.prompt, *(f"  {it}" for it in keys), "> "])
    while True:
        print(words, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise InputError(f"The input has run out. {NOTHING_LEARNT}")
        if option := options.get(typed := line.strip().lower()):
            return option.leads_to
        if sitting.face and not typed:
            return None
        words = f"Type one of these, and then Enter ({', '.join(keys)}): "


def _shown(sitting: Sitting, tray: TrayCamera, home: Home, console: Console) -> Sitting:
    outcome, value = tray.watch_until_still()[0], sitting.face
    assert tray.frame is not None
    taken = taught.take_pictures(sitting, outcome, tray.frame, taught.load_taught(home.taught))
    if complaint := taken.complaint or (taken.sitting.clashes and f"That {value} looks like another face."):
        console.say({"status": Status.REFUSED, "value": value, "message": complaint}, complaint)
    else:
        console.say({"status": Status.OK, "value": value}, f"Took the {value}.")
    return taken.sitting


def _from_folder(folder: Path, home: Home, console: Console) -> None:
    reader, labels = (
        OwnersReader(home, BLUE_AND_WHITE),
        [label for label in load_labels(folder) if label.dice and not label.refuse],
    )
    if not labels:
        raise InputError(f"{folder / LABELS} labels no dice. Add some with `bluesday record`.")
    found: list[tuple[Path, TaughtFace]] = []
    complaints: dict[Path, str] = {}
    for label in console.progress(labels):
        try:
            frame = open_photo(path := folder / label.file).frame
        except InputError as error:
            console.error(error, path)
            continue
        if isinstance(lessons := _lessons_in(reader.read(frame), label), str):
            complaints[path] = lessons
        else:
            found += [(path, taught.taught_face(frame, lesson)) for lesson in lessons]
    answers = taught.learn(home.taught, [face for _, face in found])
    complaints |= {path: complaint for (path, _), complaint in zip(found, answers, strict=True) if complaint}
    for path in sorted({*complaints, *(path for path, _ in found)}):
        if complaint := complaints.get(path):
            console.at_least(1)
            console.say({"status": Status.REFUSED, "message": complaint}, f"not taken. {complaint}", path)
        else:
            console.say({"status": Status.OK}, "learnt", path)


def _lessons_in(outcome: Outcome, label: Label) -> list[Lesson] | str:
    """A label gives no places, so its dice are paired with the photo's by their colours and their pips."""
    if isinstance(dice := teachable_dice(outcome), str):
        return dice
    if len(dice) != len(label.dice):
        return f"I see {len(dice)} dice, and the label has {len(label.dice)}."
    if all(isinstance(die, Sighting) for die in dice) and len(dice) > MAX_DICE:
        return []  # They are all read as it is.
    if len(dice) > MAX_DICE:
        return f"Teach me at most {MAX_DICE} dice in one photo."
    fits: dict[tuple[int, ...], float] = {}
    for order in permutations(label.dice):
        values = tuple(die.value for die in order)
        fits[values] = max(fits.get(values, 0), _fit(dice, order))
    best, *others = sorted(fits, key=lambda values: -fits[values])
    if others and fits[best] < CLEARLY_BETTER * fits[others[0]]:
        return "I cannot tell which die has which value. Give their colours, or turn them all to one face."
    lessons = list(map(Lesson, dice, best))
    return next(filter(None, map(disagreement, lessons)), lessons)


def _fit(dice: Sequence[Appearance], labelled: Sequence[LabelledDie]) -> float:
    fit = 1.0
    for die, (value, colour) in zip(dice, labelled, strict=True):
        fit *= die.colour_odds[colour] + 0.02 if colour else 1
        fit *= 0.001 if disagreement(Lesson(die, value)) else 1
    return fit
