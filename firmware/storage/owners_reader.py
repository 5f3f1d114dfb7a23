"""The one reader that the device, the commands and the panel all use, and a game played on a photo."""

import logging
from collections.abc import Callable
from dataclasses import replace

from firmware.core.events import ChangeLessons
from firmware.core.game import Game, Pair, check_outcome, play
from firmware.core.lessons import tellable_doubts
from firmware.core.results import Result
from firmware.errors import InputError
from firmware.storage.calibration import calibration_stamps, usable_calibration
from firmware.storage.files import Home, stamp_of
from firmware.storage.taught import changed, load_taught
from vision.colour import GREYSCALE
from vision.media.photos import Photo
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Flat, Outcome, Reading, Reason, Refusal
from vision.stages.pair import KnownPair, apply_known_pair

log = logging.getLogger(__name__)
UNCONFIRMED = "I was once told that a die like this does not show what its pips say. Tell me what it shows."


class OwnersReader(Reader):
    """A reader that knows the taught faces and the learnt pair. It notices when their files change."""

    def __init__(self, home: Home, colours: Pair, unsaved: Callable[[], list[ChangeLessons]] = list) -> None:
        super().__init__()
        self._home, self.colours, self._unsaved = home, colours, unsaved
        self._pair: KnownPair | None = None
        self._stamps: object = None
        self._refresh()

    def read(
        self,
        frame: Frame,
        die_px: float | None = None,
        *,
        flat: Flat | None = None,
        still_s: float | None = None,
    ) -> Outcome:
        self._refresh()
        outcome = super().read(frame, die_px, flat=flat, still_s=still_s)
        if isinstance(outcome, Refusal) and any(doubt.taught for doubt in tellable_doubts(outcome)):
            return replace(outcome, message=UNCONFIRMED)
        return (
            apply_known_pair(outcome, self._pair)
            if self._pair and self._pair.is_for(self.colours)
            else outcome
        )

    def _refresh(self) -> None:
        unsaved = self._unsaved()
        if (stamps := (unsaved, stamp_of(self._home.taught), calibration_stamps(self._home))) != self._stamps:
            self._stamps, self._pair = stamps, usable_calibration(self._home.calibration).known_pair
            try:
                self.networks = self.networks._replace(
                    taught=changed(load_taught(self._home.taught), unsaved)
                )
            except InputError as error:
                log.warning("%s", error)


def play_photo(game: Game, photo: Photo, reader: Reader) -> Result:
    """The result, with its dice in the pixels of the original."""
    outcome = reader.read(photo.frame).moved(photo.scale)
    return play(game, check_photo_dice(game, outcome, photo))[1]


def check_photo_dice(game: Game, outcome: Outcome, photo: Photo) -> Outcome:
    """The dice as the game names them, or its refusal."""
    if game.needs_colour and isinstance(outcome, Reading) and photo.is_grey:
        return Refusal(Reason.COLOURS, GREYSCALE, outcome.dice)
    return check_outcome(game, outcome)
