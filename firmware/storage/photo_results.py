"""Plays a game on one photo, as the device would on a frame."""

from firmware.core.game import Game, check_outcome, play
from firmware.core.results import DiceList, Refused, Result
from vision.colour import GREYSCALE
from vision.media.photos import Photo
from vision.reader import Reader
from vision.results import Outcome, Reading, Reason, Refusal


def listed(outcome: Outcome) -> Result:
    return DiceList(dice=outcome.dice) if isinstance(outcome, Reading) else Refused(outcome)


def play_photo(game: Game | None, photo: Photo, reader: Reader) -> Result:
    """The result, with its dice in the pixels of the original. With no game, they are only listed."""
    outcome = reader.read(photo.frame).moved(photo.scale)
    return listed(outcome) if game is None else play(game, check_photo_dice(game, outcome, photo))[1]


def check_photo_dice(game: Game, outcome: Outcome, photo: Photo) -> Outcome:
    """The dice as the game names them, or its refusal."""
    if game.needs_colour and isinstance(outcome, Reading) and photo.is_grey:
        return Refusal(Reason.COLOURS, GREYSCALE, outcome.dice)
    return check_outcome(game, outcome)
