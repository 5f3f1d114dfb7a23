"""`bluesday read`, and what the commands for photos share: going through files, and drawing what was seen."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from firmware.cli.console import Console, describe
from firmware.cli.options import settings_for
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.errors import InputError, cause
from firmware.storage.files import Home, copy_number, save, unused_path
from firmware.storage.owners_reader import OwnersReader, listed, play_photo
from firmware.storage.refused import as_the_device_saw
from vision.media import memory, photos, videos
from vision.media.photos import Photo, jpeg, open_photo
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome
from vision.stages.annotate import annotate, stages
from vision.stages.pipeline import analyse
from vision.throws import throws_in

Found = tuple[Path, InputError | None]
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".h264", ".mjpeg"}


def read(args: Namespace, console: Console) -> None:
    if args.stages and not args.annotate:
        raise InputError("--stages goes with --annotate DIR.")
    drawings = Drawings(args.annotate, console, with_stages=args.stages)

    def read_one(path: Path, reader: Reader) -> None:
        if not videos.is_video(path):
            result = play_photo(None, photo := open_photo(path), reader)
            console.answer(result, describe(result.outcome()), path)
            drawings.draw(path.stem, photo, as_the_device_saw(photo, result.outcome()), reader)
            return
        answered = False
        for throw in throws_in(path, reader):
            answered, outcome, at_s = True, throw.outcome, throw.at_s
            console.answer(
                listed(outcome), f"at {at_s:.1f} s, {describe(outcome)}", path, at_s=round(at_s, 3)
            )
            drawings.draw(f"{path.stem}-{at_s:.2f}s", Photo(throw.frame, 1), outcome, reader)
        if not answered:
            console.at_least(1)
            console.tell(f"{path}: No dice came to rest.")

    for_each(args.paths, console, colours_for_photos(args), read_one)


def colours_for_photos(args: Namespace) -> Pair:
    """A mistake in the settings does not stop photos from being read."""
    try:
        return settings_for(args).dice
    except InputError:
        return args.dice if "dice" in args and args.dice else BLUE_AND_WHITE


def for_each(
    paths: Sequence[Path], console: Console, colours: Pair, handle: Callable[[Path, Reader], None]
) -> None:
    reader = OwnersReader(Home.find(), colours)
    files = [found for given in paths for found in files_at(given)]
    go_through(console.progress(files), console, lambda path: handle(path, reader))


def go_through(files: Iterable[Found], console: Console, handle: Callable[[Path], None]) -> None:
    """Handle each file. One that cannot be used gets an error, and the rest go on."""
    for path, error in files:
        try:
            if error:
                raise error
            with memory.shortage_explained(str(path)):
                handle(path)
        except InputError as bad:
            console.error(bad, path)


def files_at(path: Path, *, with_videos: bool = False) -> list[Found]:
    """The file itself, or the photos that lie directly in a folder. One that has none gives an error."""
    if not os.path.isdir(path):
        return [(path, None)]
    suffixes = photos.SUFFIXES | VIDEO_SUFFIXES if with_videos else photos.SUFFIXES
    try:
        inside = [p for p in sorted(path.iterdir()) if p.suffix.lower() in suffixes and p.name[0] != "."]
    except OSError as error:
        return [(path, InputError(f"Cannot read {path}: {cause(error)}."))]
    wanted = "photos or videos" if with_videos else "photos"
    return [(file, None) for file in inside] or [(path, InputError(f"There are no {wanted} in {path}."))]


@dataclass(frozen=True)
class Drawings:
    folder: Path | None  # None draws nothing.
    console: Console
    with_stages: bool = False

    def draw(self, name: str, photo: Photo, outcome: Outcome, reader: Reader) -> Path | None:
        """Draw an outcome that is in the pixels of the photo's original, and give the file."""
        if self.folder is None:
            return None
        for stage, picture in (
            stages(analyse(reader.networks, photo.frame)).items() if self.with_stages else ()
        ):
            self._save(self.folder, f"{name}-{stage}", picture)
        return self._save(self.folder, f"{name}-seen", annotate(photo.frame, outcome.moved(1 / photo.scale)))

    def _save(self, folder: Path, name: str, picture: Frame) -> Path | None:
        """Save the picture under a name that nothing has yet."""
        path = unused_path(partial(copy_number, folder / f"{name}.jpg"))
        try:
            save(path, jpeg(picture, 90))
        except InputError as error:
            self.console.warn(error)
            return None
        return path
