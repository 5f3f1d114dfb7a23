"""Every command's arguments. Parsing them loads nothing heavy."""

import argparse
from collections.abc import Callable
from datetime import date, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from firmware.config_kinds import parse_colours
from firmware.core.games import GAMES, game_named
from firmware.core.games.match import parse_players
from firmware.core.plans import WEEK_NAMES
from firmware.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _number(low: int, high: int, what: str) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 30 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{what} {low} to {high}, not {text!r}")
        return int(text)

    return parse


def _checked(parse: Callable[[str], object], example: str) -> Callable[[str], object]:
    """A flag's type, from the function that checks the same setting."""

    def check(text: str) -> object:
        try:
            return parse(text)
        except ValueError as wanted:
            raise argparse.ArgumentTypeError(f"give {wanted}, as in {example}, not {text!r}") from None

    return check


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date; write it as 2027-01-31") from None


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a date; write 2027-01-31 or 2027-01-31T18:00"
        ) from None


_colours, _players = _checked(parse_colours, "red,yellow"), _checked(parse_players, "Ann,Bo")
_game = _checked(game_named, "days")
_face = _number(1, 6, "a die shows")
SHARED: dict[str, dict[str, Any]] = {
    "--json": {"action": "store_true", "help": "print one JSON object a line, and nothing else"},
    "--dice": {
        "type": _colours,
        "metavar": "A,B",
        "help": "another pair of colours; the first, or the left, plays blue",
    },
    "--camera": {"metavar": "pi|usb:N|FILE", "help": "a camera, or a photo or video to replay"},
    "--mode": {"type": _game, "metavar": "|".join(GAMES), "help": "the game to begin with"},
    "--players": {"type": _players, "metavar": "A,B", "help": "the scorecard's players"},
    "--panel": {"action": "store_true", "default": None, "help": "serve the web page"},
    "--port": {
        "type": _number(0, 65535, "a port is"),
        "help": "the web page's port (8035; 0 takes any free one)",
    },
    "--annotate": {"type": Path, "metavar": "DIR", "help": "save pictures of what was seen"},
    "--since": {
        "type": _moment,
        "metavar": "DATE",
        "help": "only from this local date, or date and time, on",
    },
}


def parser() -> Parser:
    top = Parser(
        prog="bluesday", description="Reads dice: three days of the week from two, Yahtzee advice from five."
    )
    top.add_argument("--version", action="version", version=f"bluesday {version('bluesday')}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, *shared: str) -> Callable[..., object]:
        sub = commands.add_parser(
            name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False
        )
        for flag in ("--json", *shared):
            sub.add_argument(flag, **SHARED[flag])
        return sub.add_argument

    add = command("demo", "try the device on simulated hardware", "--mode", "--players", "--panel", "--port")
    add("--seed", type=_number(0, 2**63, "a seed is"), help="the same seed throws the same dice")

    add = command("days", "three days from a photo or two values", "--dice", "--annotate")
    add("photos", nargs="*", type=Path, metavar="PHOTO", help="or two values, blue first")
    add("--blue", type=_face, metavar="N")
    add("--white", type=_face, metavar="N")
    add("--last", action="store_true", help="use the days that the device last chose")
    add(
        "--plan",
        type=str.lower,
        choices=WEEK_NAMES,
        help="store the roll as this week's plan, or next week's",
    )
    add("--explain", action="store_true", help="show the steps")
    add("--ics", type=Path, metavar="FILE", help="write the days as calendar events")
    add("--week", type=_date, metavar="DATE", help="any date in the events' week (the roll's own)")
    add("--title", metavar="TEXT", help="the events' title (the settings')")

    command("plan", "this week's plan, and next week's")

    add = command("read", "every die in photos, folders of photos, or videos", "--annotate")
    add("paths", nargs="+", type=Path, metavar="PATH")
    add("--stages", action="store_true", help="with --annotate, also a picture of each stage's finds")

    add = command("yahtzee", "what to keep, and the exact chance")
    add("hand", nargs="+", metavar="HAND", help="five values (4 4 2 1 6, 44216 or 4,4,2,1,6), or photos")
    add("--rolls-left", type=int, choices=(0, 1, 2), default=2, help="throws still to come (2)")
    add("--keep", metavar="N,N", help="compare your own keep with the best; 'none' keeps nothing")
    add(
        "--for",
        dest="aim",
        type=str.lower,
        choices=("yahtzee", "score"),
        default="yahtzee",
        help="what to play for (yahtzee)",
    )
    add("--filled", metavar="BOX=N,...", help="with --for score, the card so far, as in ones=3,yahtzee=50")

    add = command("odds", "the odds of a Yahtzee, case by case")
    add("--explain", action="store_true", help="show each case's multiplication")

    add = command("run", "run the device", "--camera", "--mode", "--players", "--dice", "--panel", "--port")
    add(
        "--auto",
        action=argparse.BooleanOptionalAction,
        help="answer each throw without the button (days and dice)",
    )
    add("--no-gpio", action="store_true", help="use no pins: Enter is the button")
    add("--wait-for-camera", action="store_true", help="show a fault and wait if the camera is missing")
    add("--host", help="the address that the web page listens on (127.0.0.1)")

    add = command("calibrate", "set the camera up for the dice in the tray", "--camera", "--dice")
    add("--forget", action="store_true", help="go back to automatic, and keep the tray area")

    add = command("teach", "show it each face of dice that it cannot read", "--camera")
    add(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="a folder of labelled photos, in place of the camera",
    )
    add("--list", action="store_true", help="list the pictures that it has")
    add("--forget", nargs="?", const="", metavar="ID", help="remove every picture, or the one with this id")

    add = command("doctor", "check every part, and say how to fix it", "--camera")
    add("--link", action="store_true", help="only print the web page's link for the home network")

    add = command("report", "save one zip, with no secret in it, for whoever is asked to help")
    add("file", type=Path, metavar="FILE")
    add("--pictures", action="store_true", help="add the last refused frames")

    add = command("backup", "save the settings and all that the device has stored, as one zip")
    add("file", type=Path, metavar="FILE")

    add = command("restore", "put a backup in the place of the device's files, and keep those")
    add("file", type=Path, metavar="PATH", help="a backup, zipped or not, or the folder that a restore kept")

    add = command("record", "save labelled frames from the camera", "--camera")
    add("folder", type=Path, metavar="DIR")
    add("--from", dest="photos", nargs="+", type=Path, metavar="PATH", help="label these photos instead")

    add = command("check", "score the reader on a folder of labelled pictures", "--dice", "--annotate")
    add("folder", type=Path, metavar="DIR")

    add = command("history", "list past rolls", "--since")
    add("--csv", action="store_true", help="print a table for a spreadsheet")
    add("--ics", type=Path, metavar="FILE", help="write every week's days as calendar events")
    add("--title", metavar="TEXT", help="the events' title (the settings')")
    add("--all", action="store_true", help="include refusals, faults and ended turns")

    add = command("fairness", "test whether the dice look fair", "--since", "--dice")
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="photos, folders or videos, in place of the history",
    )
    add(
        "--mode",
        type=str.lower,
        choices=("days", "dice"),
        help="days tests your pair, and dice any dice (days, unless most pictures show other dice)",
    )
    return top
