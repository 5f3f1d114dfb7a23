"""`bluesday record`"""

import filecmp
import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from firmware.cli.console import Console, describe
from firmware.cli.options import settings_for
from firmware.cli.photos import files_at, go_through
from firmware.core.game import Pair
from firmware.core.games.days import as_pair
from firmware.core.results import Status
from firmware.errors import InputError
from firmware.runtime.tray_camera import open_tray
from firmware.storage.files import Home, save
from firmware.storage.labels import LABELS, Label, add_label, load_labels, typed_label, unused_name
from firmware.storage.owners_reader import OwnersReader
from vision.media.photos import jpeg, open_photo
from vision.results import Outcome, Reading

CORRECT = "type the dice (blue 3, white 5), 'none', 'refuse' if it must be refused, s to skip, or q to finish"


class Finish(Exception):  # noqa: N818 (it is no error)
    """The person has typed q, or the input has ended."""


def record(args: Namespace, console: Console) -> None:
    if args.photos and args.camera:
        raise InputError("Give --from or --camera, not both.")
    with suppress(Finish):
        (_from_photos if args.photos else _from_the_camera)(args, console)


def _from_the_camera(args: Namespace, console: Console) -> None:
    home, settings = Home.find(), settings_for(args)
    with open_tray(settings, home) as tray:
        while True:
            _ask("Throw the dice and press Enter, or q to finish: ")
            outcome, frame = tray.watch_until_still()
            if label := _confirmed(outcome, settings.dice):
                save(args.folder / (name := unused_name(args.folder)), jpeg(frame))
                _add(args.folder, replace(label, file=name), tray.camera.model, console)


def _from_photos(args: Namespace, console: Console) -> None:
    """A photo is copied as it is, unless it is in the folder already."""
    folder, colours = args.folder, settings_for(args).dice
    reader = OwnersReader(Home.find(), colours)
    labels = load_labels(folder) if (folder / LABELS).exists() else []
    done = [path for label in labels if (path := folder / label.file).is_file()]

    def add_photo(path: Path) -> None:
        photo = open_photo(path)
        if any(filecmp.cmp(path, other, shallow=False) for other in done):
            print(f"{path} is labelled already.", file=sys.stderr)
            return
        print(f"{path}: ", end="", file=sys.stderr)
        if label := _confirmed(reader.read(photo.frame), colours):
            inside = path.parent.resolve() == folder.resolve()
            done.append(copy := path if inside else folder / unused_name(folder, path))
            if not inside:
                save(copy, path.read_bytes())
            _add(folder, replace(label, file=copy.name), "photo", console)

    go_through(files_at(args.photos), console, add_photo)


def _add(folder: Path, label: Label, source: str, console: Console) -> None:
    add_label(folder, replace(label, notes={"source": source, "values_by": "people"}))
    console.say({"status": Status.OK, **label.truth()}, "saved", folder / label.file)


def _ask(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if (typed := (sys.stdin.readline() or "q").strip().lower()) == "q":
        raise Finish
    return typed


def _confirmed(outcome: Outcome, colours: Pair) -> Label | None:
    """The label that the person confirms or types, or None to skip the picture."""
    aside = ""
    if isinstance(outcome, Reading) and len(outcome.dice) == 2:
        if isinstance(pair := as_pair(outcome, colours), Reading):
            outcome = pair
        else:
            aside = f". For days, that is refused: {pair.message}"
    print(describe(outcome) + aside, file=sys.stderr)
    read = describe(outcome) if isinstance(outcome, Reading) else ""
    while (typed := _ask(f"{'Enter if that is right, else' if read else 'To label it,'} {CORRECT}: ")) != "s":
        try:
            return typed_label(typed or read)
        except ValueError as why:
            print(f"Sorry: {why}.", file=sys.stderr)
    return None
