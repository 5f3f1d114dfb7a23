"""`bluesday read`, and what the commands for photos share: going through files, and drawing what was seen."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from firmware.cli.console import Console, describe
from firmware.cli.options import settings_for
from firmware.core.game import BLUE_AND_WHITE, Game, Pair
from firmware.core.results import Refused, Result, Status, die_json
from firmware.errors import InputError, cause
from firmware.storage.files import Home, copy_number, save, unused_path
from firmware.storage.owners_reader import OwnersReader, play_photo
from firmware.storage.refused import as_the_device_saw
from vision.media import memory, photos, videos
from vision.media.photos import Photo, jpeg, open_photo
from vision.media.pixels import Frame
from vision.results import Outcome, Refusal, values_of
from vision.stages.annotate import annotate, stages
from vision.stages.pipeline import Networks, analyse
from vision.throws import throws_in

Found = tuple[Path, InputError | None]
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".h264", ".mjpeg"}


def read(args: Namespace, console: Console) -> None:
    if args.stages and not args.annotate:
        raise InputError("--stages goes with --annotate DIR.")
    reader = OwnersReader(Home.find(), colours_for_photos(args))
    drawings = Drawings(args.annotate, console, reader.networks if args.stages else None)

    def say(outcome: Outcome, path: Path, when: str = "", **more: object) -> None:
        if isinstance(outcome, Refusal):
            console.answer(Refused(outcome), when + describe(outcome), path, **more)
        else:
            dice = {"total": sum(values_of(outcome.dice)), "dice": list(map(die_json, outcome.dice))}
            console.say({"status": Status.OK, **dice, **more}, when + describe(outcome), path)

    def read_one(path: Path) -> None:
        if not videos.is_video(path):
            photo = open_photo(path)
            say(outcome := reader.read(photo.frame).moved(photo.scale), path)
            drawings.draw(path.stem, photo, as_the_device_saw(photo, outcome))
            return
        throw = None
        for throw in throws_in(path, reader):
            say(throw.outcome, path, f"at {throw.at_s:.1f} s, ", at_s=round(throw.at_s, 3))
            drawings.draw(f"{path.stem}-{throw.at_s:.2f}s", Photo(throw.frame, 1), throw.outcome)
        if throw is None:
            console.at_least(1)
            console.tell(f"{path}: No dice came to rest.")

    go_through(console.progress(files_at(args.paths)), console, read_one)


def colours_for_photos(args: Namespace) -> Pair:
    """A mistake in the settings does not stop photos from being read."""
    try:
        return settings_for(args).dice
    except InputError:
        return args.dice if "dice" in args and args.dice else BLUE_AND_WHITE


def play_photos(
    paths: Sequence[Path],
    game: Game,
    console: Console,
    say: Callable[[Result, Path], None],
    draw_in: Path | None = None,
) -> None:
    """Play each photo as a first throw. A refusal is printed, and any other result goes to `say`."""
    reader = OwnersReader(Home.find(), game.colours)

    def play(path: Path) -> None:
        result = play_photo(game, photo := open_photo(path), reader)
        Drawings(draw_in, console).draw(path.stem, photo, result.outcome())
        if isinstance(result, Refused):
            console.refuse(result.refusal, path)
        else:
            say(result, path)

    go_through(console.progress(files_at(paths)), console, play)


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


def files_at(paths: Sequence[Path], *, with_videos: bool = False) -> list[Found]:
    """Each file, and the photos that lie directly in each folder. A folder that has none gives an error."""
    return [found for path in paths for found in _files_at(path, with_videos)]


def _files_at(path: Path, with_videos: bool) -> list[Found]:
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
    stages_of: Networks | None = None  # With these, each stage's finds are drawn too.

    def draw(self, name: str, photo: Photo, outcome: Outcome) -> Path | None:
        """Draw an outcome that is in the pixels of the photo's original, and give the file."""
        if self.folder is None:
            return None
        if self.stages_of:
            for stage, picture in stages(analyse(self.stages_of, photo.frame)).items():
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
