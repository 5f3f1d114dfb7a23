"""`bluesday read`"""

from argparse import Namespace
from pathlib import Path

from firmware.cli.batch import for_each
from firmware.cli.console import Console, describe
from firmware.cli.drawing import Drawings
from firmware.cli.options import colours_for
from firmware.core.game import BLUE_AND_WHITE, Pair
from firmware.errors import InputError
from firmware.storage.photo_results import listed, play_photo
from firmware.storage.refused import as_the_device_saw
from vision.media import videos
from vision.media.photos import Photo, open_photo
from vision.reader import Reader
from vision.throws import throws_in


def main(args: Namespace, console: Console) -> None:
    if args.stages and not args.annotate:
        raise InputError("--stages goes with --annotate DIR.")
    drawings = Drawings(args.annotate, console, with_stages=args.stages)

    def read(path: Path, reader: Reader) -> None:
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

    for_each(args.paths, console, _colours(args), read)


def _colours(args: Namespace) -> Pair:
    """A mistake in the settings does not stop photos from being read."""
    try:
        return colours_for(args)
    except InputError:
        return BLUE_AND_WHITE
