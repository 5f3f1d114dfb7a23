"""`bluesday read`"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from firmware.cli.batch import for_each
from firmware.cli.console import Console, describe
from firmware.cli.drawing import Drawings
from firmware.errors import InputError
from firmware.storage.photo_results import listed, play_photo
from firmware.storage.refused import as_the_device_saw
from vision.media import videos
from vision.media.photos import Photo, open_photo
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Outcome
from vision.stream import throws
from vision.stream.observations import AtRest, InMotion
from vision.stream.watcher import Watcher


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
    watcher = Watcher(lambda frame, still_s: reader.read(frame, still_s=still_s))
    tray = throws.TrayState(status=throws.TrayStatus.DICE_AT_START)
    for frame, at_s in videos.timed_frames(path):
        watcher.feed(frame, at_s)
        match watcher.observe(in_motion=throws.needs_moving_frames(tray)):
            case InMotion(outcome):
                tray = throws.after_motion(tray, outcome)
            case AtRest() as rest:
                tray, new = throws.after_rest(tray, rest)
                if new:
                    yield rest.outcome, frame, at_s
