"""Saves the pictures of `--annotate`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from firmware.cli.console import Console
from firmware.errors import InputError
from firmware.storage.files import copy_number, save, unused_path
from vision.media.photos import Photo, jpeg
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome
from vision.stages.annotate import annotate, stages
from vision.stages.pipeline import analyse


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
