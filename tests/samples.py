"""Dice, pictures and expected values that several tests share."""

import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import cv2

from firmware.core.game import BLUE_AND_WHITE, check_outcome, play
from firmware.core.games.days import DaysGame
from firmware.core.plans import Plan, Plans, Week
from firmware.storage.plans import add_roll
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


def planned(days, today=date(2027, 1, 2)):
    """Plans in which these days are for the week from Sunday 3 January 2027."""
    week = Week(start=date(2027, 1, 3), plan=Plan(id=1, days=replace(days, week=date(2027, 1, 3)), time=""))
    other = Week(start=date(2026, 12, 27) if today < week.start else date(2027, 1, 10))
    return (
        Plans(today=today, this=other, next=week)
        if today < week.start
        else Plans(today=today, this=week, next=other)
    )


def store_attempt(rolls, game, result, at):
    return rolls.write(lambda db: add_roll(db, rolls, game, result, at, Day.SUNDAY))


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
