"""Works through files and folders, and goes on past the bad ones."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from firmware.cli.console import Console
from firmware.core.game import Pair
from firmware.errors import InputError, cause
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader
from vision.media import memory, photos
from vision.reader import Reader


def for_each(
    paths: Sequence[Path], console: Console, colours: Pair, handle: Callable[[Path, Reader], None]
) -> None:
    reader = OwnersReader(Home.find(), colours)
    files = [found for given in paths for found in files_at(given)]
    for path, error in console.progress(files):
        try:
            if error:
                raise error
            with memory.shortage_explained(str(path)):
                handle(path, reader)
        except InputError as bad:
            console.error(bad, path)


def files_at(path: Path) -> list[tuple[Path, InputError | None]]:
    if not os.path.isdir(path):
        return [(path, None)]
    try:
        inside = [
            p for p in sorted(path.iterdir()) if p.suffix.lower() in photos.SUFFIXES and p.name[0] != "."
        ]
    except OSError as error:
        return [(path, InputError(f"Cannot read {path}: {cause(error)}."))]
    return [(photo, None) for photo in inside] or [(path, InputError(f"There are no photos in {path}."))]
