"""`bluesday history`. Rows stream from the database, however many there are."""

import csv
import json
import re
import sys
from argparse import Namespace
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import chain

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.config import Settings
from firmware.core.results import ROLLS, Status
from firmware.core.weeks import dates_in, dates_in_words
from firmware.errors import InputError
from firmware.storage import history
from firmware.storage.files import Home
from firmware.storage.plans import week_of
from procedure.days import Day, choose_days

# A spreadsheet runs a cell that begins with one of these, even after blanks.
FORMULA = re.compile(r"\s*[=+@-]|[\t\r\n]")


def main(args: Namespace, console: Console) -> None:
    if args.csv and args.json:
        raise InputError("Choose --csv or --json, not both.")
    if args.ics:
        _write_calendar(args, console)
        return
    if args.title is not None:
        raise InputError("--title goes with --ics FILE.")
    rows = history.rows(Home.find().history, tuple(Status) if args.all else ROLLS, since=args.since)
    first = next(rows, None)
    rows = chain([first] if first else [], rows)
    if first is None:
        news = "No rolls since then." if args.since else "No rolls yet. `bluesday run` stores each one."
        print(news, file=sys.stderr if args.csv else console.aside)
    if args.json:
        sys.stdout.writelines(json.dumps(row.as_json()) + "\n" for row in rows)
    elif args.csv:
        table = csv.writer(sys.stdout)
        table.writerow(history.COLUMNS)
        table.writerows(map(_as_text, history.COLUMNS, row) for row in rows)
    else:
        first_day = _first_day(args)
        sys.stdout.writelines(_in_words(row, first_day) for row in rows)


def _in_words(row: history.Row, first_day: Day) -> str:
    result = row.result
    if row.blue and row.white and (choice := choose_days(row.blue, row.white)):
        with suppress(InputError, ValueError):
            result += (
                f"  ({_dates(week_of(row, first_day), choice.days)}{', taken back' * bool(row.withdrawn)})"
            )
    return f"{row.id:5}  {row.time[:10]} {row.time[11:16]}  {row.mode:7}  {row.dice:16}  {result}\n"


@cache
def _dates(week: date, days: tuple[Day, ...]) -> str:
    return dates_in_words(dates_in(week, days))


def _first_day(args: Namespace) -> Day:
    """The setting, or its default if the file has a mistake, since the history must still open."""
    try:
        return settings_for(args).first_day
    except InputError:
        return Settings().first_day


def _write_calendar(args: Namespace, console: Console) -> None:
    from firmware.storage.calendar_file import every_week, save_calendar

    if args.csv or args.all or args.since:
        raise InputError("--ics writes every week's plan, so it goes without --csv, --all and --since.")
    save_calendar(args.ics, content := every_week(Home.find().history, settings_for(args), args.title))
    weeks = content.count(b"\nBEGIN:VEVENT") // 3
    if args.ics.is_file():  # Otherwise the calendar itself may have gone to standard output.
        console.say(
            {"status": Status.OK, "weeks": weeks}, f"Wrote {args.ics}, with {weeks} week{'s' * (weeks != 1)}."
        )


def _as_text(column: str, cell: object) -> object:
    """The cell, made safe from being run as a formula. A path gets ./ so that it still names its file."""
    if isinstance(cell, str) and FORMULA.match(cell):
        return f"./{cell}" if column == "source" else f"'{cell}"
    return cell
