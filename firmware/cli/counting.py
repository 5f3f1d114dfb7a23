"""Counts the throws in photos and videos for `bluesday fairness PATH...`, each of them once."""

import hashlib
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from firmware.cli.console import Console
from firmware.cli.photos import colours_for_photos, files_at, go_through
from firmware.core.game import check_outcome
from firmware.core.games.days import DaysGame
from firmware.core.games.dice import DiceGame
from firmware.core.results import JsonObject
from firmware.storage.fairness import Tally, any_dice_report, pair_report
from firmware.storage.files import Home
from firmware.storage.owners_reader import OwnersReader, check_photo_dice
from procedure.dice import Colour
from vision.media import photos, videos
from vision.results import Outcome, Reason, Refusal, Sighting
from vision.stream.changes import SHARED_ODDS, same_die_among
from vision.throws import throws_in

WHY_REFUSALS_MATTER = "A face that is harder to read is refused more often, which can bias the count."


@dataclass
class Count:
    """The throws so far, taken in one way: as the owner's pair, or as any dice."""

    game: DaysGame | DiceGame
    throws: list[Sequence[Sighting]] = field(default_factory=list)
    refused: list[JsonObject] = field(default_factory=list)
    lying: tuple[Sighting, ...] = ()  # The dice that were last counted in this video.

    def add(self, outcome: Outcome, where: JsonObject) -> None:
        """Count an outcome that the game has checked. A die that has not moved is not counted again."""
        if isinstance(outcome, Refusal):
            self.refused.append({**where, "reason": outcome.reason, "message": outcome.message})
            return
        moved = [die for die in outcome.dice if not same_die_among(self.lying, die, may_slide=False)]
        thrown = moved or outcome.dice  # It is a new throw, so they have landed where they lay.
        if self.game.dice_count in (None, len(thrown)):  # Or else the pair's other die is still to be thrown.
            self.throws.append(thrown)
            self.lying = outcome.dice

    @property
    def rolls(self) -> int:
        return len(self.throws)

    def report(self) -> dict[str, Any]:
        tally = Tally()
        if isinstance(self.game, DaysGame):
            for blue, white in self.throws:
                tally.add_pair(self.game.colours, blue.value, white.value)
            return pair_report(tally, self.game.colours)
        seen = Counter(die.colour for dice in self.throws for die in dice)
        for dice in self.throws:
            tally.add_dice([_in_its_usual_colour(die, seen) for die in dice])
        return any_dice_report(tally)


def _in_its_usual_colour(die: Sighting, seen: Counter[Colour]) -> Sighting:
    """A die on the border of two colours takes the commoner, so that its throws are tested together."""
    likely = (colour for colour, odds in die.colour_odds.items() if odds > SHARED_ODDS)
    return die if die.seen_as else replace(die, colour=max([die.colour, *likely], key=seen.__getitem__))


class FileCounter:
    """Reads each file once, and counts it both ways, since the choice between them may depend on them all."""

    def __init__(self, args: Namespace, console: Console) -> None:
        colours = colours_for_photos(args)
        self.pair, self.any_dice = Count(DaysGame(colours=colours)), Count(DiceGame())
        self.copies = 0
        self._reader, self._console = OwnersReader(Home.find(), colours), console
        self._contents: set[bytes] = set()
        self._photos: set[Path] = set()  # Without their suffixes.

    def add_file(self, path: Path) -> None:
        self._note_progress()
        if self._is_a_copy(path):
            self.copies += 1
        elif videos.is_video(path):
            self._add_video(path)
        else:
            self._add_photo(path)

    def _is_a_copy(self, path: Path) -> bool:
        """Whether its bytes have been seen, or it is the clip that an iPhone saves beside a Live Photo."""
        if path.suffix.lower() == ".mov" and path.with_suffix("") in self._photos:
            return True
        with suppress(OSError):  # Whatever reads the file will say why it cannot.
            if path.is_file() and path.stat().st_size:
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
                if content in self._contents:
                    return True
                self._contents.add(content)
        return False

    def _add_photo(self, path: Path) -> None:
        outcome = self._reader.read((photo := photos.open_photo(path)).frame)
        self._photos.add(path.with_suffix(""))
        for count in (self.pair, self.any_dice):
            count.lying = ()
            count.add(check_photo_dice(count.game, outcome, photo), {"source": str(path)})

    def _add_video(self, path: Path) -> None:
        self.pair.lying = self.any_dice.lying = ()
        throw = None
        for throw in throws_in(self._frames(path), self._reader):
            where = {"source": str(path), "at_s": round(throw.at_s, 3)}
            for count in (self.pair, self.any_dice):
                count.add(check_outcome(count.game, throw.outcome), where)
        if throw is None:
            self._console.tell(f"{path}: No dice came to rest.")

    def _frames(self, path: Path) -> Iterator[videos.TimedFrame]:
        second = -1
        for frame, at_s in videos.timed_frames(path):
            if int(at_s) > second:
                second = int(at_s)
                self._note_progress(f", {second // 60}:{second % 60:02} into the video")
            yield frame, at_s

    def _note_progress(self, more: str = "") -> None:
        self._console.note_progress(f"{self.any_dice.rolls:,} read{more}")


def report_on_files(args: Namespace, console: Console) -> dict[str, Any] | None:
    """The report, or None if there is only an error to show."""
    counter = FileCounter(args, console)
    files = files_at(args.paths, with_videos=True)
    files.sort(key=lambda found: found[0].suffix.lower() == ".mov")  # A Live Photo goes before its clip.
    go_through(console.progress(files, at_least=1), console, counter.add_file)
    count = _chosen(counter, args)
    if console.status and not (count.rolls or count.refused):
        return None
    console.at_least(int(not count.rolls))
    for refusal in () if console.as_json else count.refused:
        when = f" at {refusal['at_s']:.1f} s" if "at_s" in refusal else ""
        console.tell(f"Refused {refusal['source']}{when}: {refusal['message']}")
    if count.refused and not console.as_json:
        console.tell("")
    report = count.report()
    return {
        **report,
        "refusals": len(count.refused),
        "refused": count.refused,
        "copies": counter.copies,
        "verdict": f"{_what_was_counted(count, counter.copies)} {report['verdict']}",
    }


def _chosen(counter: FileCounter, args: Namespace) -> Count:
    """What the flags ask for. Without them it is the pair, unless most of what was read is other dice."""
    if args.mode:
        return counter.any_dice if args.mode == DiceGame.name else counter.pair
    return (
        counter.any_dice if not args.dice and _other_dice(counter.pair) > counter.pair.rolls else counter.pair
    )


def _other_dice(count: Count) -> int:
    """How many throws were read, and refused only because they are not the pair."""
    return sum(refusal["reason"] in (Reason.DICE_COUNT, Reason.COLOURS) for refusal in count.refused)


def _what_was_counted(count: Count, copies: int) -> str:
    refusals = len(count.refused)
    sentences = [f"Counted {count.rolls:,} throw{'s' * (count.rolls != 1)}, and refused {refusals:,}."]
    if refusals:
        sentences.append(WHY_REFUSALS_MATTER)
    if _other_dice(count) > count.rolls and isinstance(count.game, DaysGame):
        sentences.append("--dice chooses another pair, and --mode dice tests any dice.")
    if copies:
        sentences.append(f"Left out {copies:,} file{'s' * (copies != 1)} that repeated another.")
    return " ".join(sentences)
