"""`bluesday history`. Rows stream from the database, however many there are."""

import json
import re
import sys
from argparse import Namespace
from itertools import chain

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.core.results import ROLLS, Status
from firmware.core.weeks import dates_in_words
from firmware.errors import InputError
from firmware.storage import clock
from firmware.storage.files import Home
from firmware.storage.history import Row
from firmware.storage.history import rows as stored_rows
from firmware.storage.history_csv import csv_lines, dates_and_mark
from firmware.storage.settings import usable_settings


def history(args: Namespace, console: Console) -> None:
    if args.csv and args.json:
        raise InputError("Choose --csv or --json, not both.")
    if args.ics:
        _write_calendar(args, console)
        return
    if args.title is not None:
        raise InputError("--title goes with --ics FILE.")
    first_day = usable_settings(home := Home.find())[0].first_day  # It must open despite a mistake in them.
    rows = stored_rows(
        home.history, tuple(Status) if args.all else ROLLS, since=args.since, first_day=first_day
    )
    first = next(rows, None)
    rows = chain([first] if first else [], rows)
    if first is None:
        news = "No rolls since then." if args.since else "No rolls yet. `bluesday run` stores each one."
        print(news, file=sys.stderr if args.csv else console.aside)
    if args.json:
        sys.stdout.writelines(json.dumps(row.as_json()) + "\n" for row in rows)
    elif args.csv:
        sys.stdout.writelines(csv_lines(rows))
    else:
        sys.stdout.writelines(map(_in_words, rows))


def _in_words(row: Row) -> str:
    dates, mark = dates_and_mark(row)
    notes = [dates_in_words(dates), mark.replace("withdrawn", "taken back"), "told" * row.told]
    result = f"{row.result}  ({', '.join(filter(None, notes))})" if any(notes) else row.result
    return f"{row.id:5}  {row.time[:10]} {row.time[11:16]}  {row.mode:7}  {row.dice:16}  {result}\n"


def _write_calendar(args: Namespace, console: Console) -> None:
    from firmware.storage.calendars import record_events, save_calendar

    if args.csv or args.all or args.since:
        raise InputError("--ics writes every week's plan, so it goes without --csv, --all and --since.")
    content = record_events(
        Home.find().history, settings_for(args), clock.now(), args.title, for_a_command=True
    )
    save_calendar(args.ics, content)
    if not clock.is_set():
        print("The clock is not set yet, so a throw that was made since has no events.", file=sys.stderr)
    weeks = len(set(re.findall(rb"\nUID:week-([0-9]+)", content)))
    if args.ics.is_file():  # Otherwise the calendar itself may have gone to standard output.
        console.say(
            {"status": Status.OK, "weeks": weeks}, f"Wrote {args.ics}, with {weeks} week{'s' * (weeks != 1)}."
        )
