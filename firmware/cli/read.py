"""`bluesday read`"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from firmware.cli.batch import for_each
from firmware.cli.console import Console, describe
from firmware.cli.drawing import Drawings
from firmware.core import throws
from firmware.errors import InputError
from firmware.storage.refused import as_the_device_saw
from firmware.storage.stills import listed, play_photo
from vision import videos
from vision.photos import Photo, open_photo
from vision.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome
from vision.sights import Glimpse, Rest
from vision.study import first_view
from vision.watch import Watch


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
        for outcome, frame, at_s in _throws_in(path, reader):
            answered = True
            console.answer(
                listed(outcome), f"at {at_s:.1f} s, {describe(outcome)}", path, at_s=round(at_s, 3)
            )
            drawings.draw(f"{path.stem}-{at_s:.2f}s", Photo(frame, 1), outcome, reader)
        if not answered:
            console.at_least(1)
            console.tell(f"{path}: No dice came to rest.")

    for_each(args.paths, console, read)


def _throws_in(path: Path, reader: Reader) -> Iterator[tuple[Outcome, Frame, float]]:
    """Each throw in a video. Dice that lie there as it begins count, since someone chose to film them."""
    watch = Watch(
        lambda frame, still_s: reader.read(frame, still_s=still_s),
        lambda frame, still_s: first_view(reader.networks, frame).outcome(None, still_s),
    )
    table = throws.Table(standing=throws.Standing.FOUND)
    for frame, at_s in videos.shots(path):
        watch.feed(frame, at_s)
        match watch.sight(glimpses=throws.is_curious(table)):
            case Glimpse(outcome):
                table = throws.glimpsed(table, outcome)
            case Rest() as rest:
                table, new = throws.rested(table, rest)
                if new:
                    yield rest.outcome, frame, at_s
