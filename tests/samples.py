"""Dice, pictures and expected values that several tests share."""

import time
from datetime import UTC, datetime
from pathlib import Path

import cv2

from firmware.core.events import AddAttempt, ChangePlans, Now, Source
from firmware.core.game import BLUE_AND_WHITE, check_outcome, play
from firmware.core.games.days import DaysGame
from firmware.core.games.yahtzee import YahtzeeGame
from firmware.core.planning import new_roll
from firmware.core.plans import Place, Plans
from firmware.core.state import Setup, State
from firmware.core.weeks import week_for_a_throw
from firmware.storage import database, history
from firmware.storage.plans import change_plans
from procedure.days import Day
from procedure.dice import Colour
from vision.colour import TYPICAL
from vision.results import Reading, Sighting

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "fixtures"

# The published procedure's answers. Rows are blue 1 to 6, and columns white 1 to 6.
TABLE = """
Sun Mon Tue | Sun Mon Wed | Sun Mon Thu | Sun Mon Fri | Sun Mon Sat |
Sun Tue Wed | Sun Tue Thu | Sun Tue Fri | Sun Tue Sat | Mon Tue Fri | Mon Wed Fri
Sun Wed Thu | Sun Wed Fri | Sun Wed Sat | Mon Thu Fri | Tue Thu Fri | Thu Fri Sat
Sun Thu Fri | Sun Thu Sat | Wed Thu Fri | Mon Wed Thu | Wed Fri Sat | Wed Thu Sat
Sun Fri Sat | Tue Wed Thu | Tue Wed Fri | Tue Fri Sat | Tue Thu Sat | Tue Wed Sat
Mon Tue Wed | Mon Tue Thu | Mon Fri Sat | Mon Thu Sat | Mon Wed Sat | Mon Tue Sat
"""
DAYS = {
    (blue, white): cell.split()
    for blue, row in enumerate(TABLE.strip().split("\n"), 1)
    for white, cell in enumerate(row.split("|"), 1)
}


def fixture(name):
    return FIXTURES / f"{name}.jpg"


def picture(name):
    return cv2.imread(str(fixture(name)))


def die(value, colour="white", x=0):
    colour = Colour(colour)
    odds = {other: float(other is colour) for other in Colour}
    return Sighting(
        x=x, y=100, size=50, value=value, colour=colour, confidence=1, colour_odds=odds, body=TYPICAL[colour]
    )


def pair(blue, white, x=100, apart=100):
    return Reading((die(blue, "blue", x), die(white, "white", x + apart)))


def hand(values, x=100):
    return Reading(tuple(die(int(value), x=x + 100 * place) for place, value in enumerate(values)))


def days_from(outcome, colours=BLUE_AND_WHITE):
    """The days game's result, or the reader's or the game's refusal."""
    result = play(game := DaysGame(colours=colours), check_outcome(game, outcome))[1]
    return getattr(result, "refusal", result)


NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)  # A Saturday.


def new_state(*games, **setup):
    games = games or (DaysGame(), YahtzeeGame())
    return State(games=games, plans=Plans(today=NOON.date()), setup=Setup(**setup))


def store_attempts(path, game, results, at, origin="camera", source="pi", week=None):
    """Store results as the device would, with days for the next whole week unless another is given."""

    def store(db):
        for roll_id, result in enumerate(results, history.new_roll_id()):
            history.add_attempt(db, AddAttempt(roll_id, game, result, at, Source(origin, source, "m")))
            if result.pair():
                roll = new_roll(roll_id, result, origin, Now(0, at))
                roll = roll._replace(week=week or week_for_a_throw(at.date(), Day.SUNDAY))
                change_plans(db, ChangePlans(Place(roll), at.date(), Day.SUNDAY))

    database.write(path, Day.SUNDAY, store)


def eventually(condition, within_s=30):
    """Wait for another thread or process. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + within_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def write_video(path, frames, rate=30):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), rate, frames[0].shape[1::-1])
    for frame in frames:
        video.write(frame)
    video.release()
    return path
