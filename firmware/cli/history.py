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
from firmware.storage import clock, database, history
from firmware.storage.files import Home
from firmware.storage.plans import every_plan, week_of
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
    first_day = _first_day(args)
    with database.reading(Home.find().history) as db:
        standing = {plan.id for plan in every_plan(db, first_day).values()} if db else set()
    marked = ((row, *_week_and_mark(row, first_day, standing)) for row in rows)
    if args.json:
        replaced = {"replaced": True}
        lines = (
            json.dumps({**row.as_json(), **(replaced if mark == "replaced" else {})})
            for row, _, mark in marked
        )
        sys.stdout.writelines(line + "\n" for line in lines)
    elif args.csv:
        table = csv.writer(sys.stdout)
        table.writerow([*history.COLUMNS, "dates", "plan"])
        for row, dates, mark in marked:
            table.writerow([*map(_as_text, history.COLUMNS, row), " ".join(map(str, dates)), mark])
    else:
        sys.stdout.writelines(_in_words(*each) for each in marked)


def _week_and_mark(
    row: history.Row, first_day: Day, standing: set[int | None]
) -> tuple[tuple[date, ...], str]:
    """The dates of a roll's days, and what has become of them, unless they are still their week's plan."""
    if row.blue and row.white and (choice := choose_days(row.blue, row.white)):
        with suppress(InputError, ValueError):
            dates = () if row.undated else _dates(week_of(row, first_day), choice.days)
            if row.withdrawn or row.undated:
                return dates, "withdrawn" if row.withdrawn else "undated"
            return dates, "" if row.id in standing else "replaced"
    return (), ""


def _in_words(row: history.Row, dates: tuple[date, ...], mark: str) -> str:
    notes = ", ".join(
        filter(None, [dates_in_words(dates), mark.replace("withdrawn", "taken back"), "told" * row.told])
    )
    result = f"{row.result}  ({notes})" if notes else row.result
    return f"{row.id:5}  {row.time[:10]} {row.time[11:16]}  {row.mode:7}  {row.dice:16}  {result}\n"


@cache
def _dates(week: date, days: tuple[Day, ...]) -> tuple[date, ...]:
    return dates_in(week, days)


def _first_day(args: Namespace) -> Day:
    """The setting, or its default if the file has a mistake, since the history must still open."""
    try:
        return settings_for(args).first_day
    except InputError:
        return Settings().first_day


def _write_calendar(args: Namespace, console: Console) -> None:
    from firmware.storage.calendar_feed import every_week
    from firmware.storage.calendar_file import save_calendar

    if args.csv or args.all or args.since:
        raise InputError("--ics writes every week's plan, so it goes without --csv, --all and --since.")
    save_calendar(
        args.ics, content := every_week(Home.find().history, settings_for(args), clock.now(), args.title)
    )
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
