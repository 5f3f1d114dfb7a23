"""`bluesday days`"""

from argparse import Namespace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from firmware import history
from firmware.cli.options import settings_for
from firmware.cli.output import Output
from firmware.config import Settings
from firmware.core.days_game import days_answer, read_days
from firmware.core.game import Answer
from firmware.devices.terminal import as_text
from firmware.errors import InputError
from firmware.files import Home, save
from procedure.days import Day
from vision.results import Refusal

if TYPE_CHECKING:
    from vision.reader import Reader


def main(args: Namespace, output: Output) -> None:
    _check(args)
    settings = settings_for(args)
    if args.photos:
        _from_photos(args, settings, output)
    elif not args.last:
        _say(days_answer(args.blue, args.white, settings.dice), args, settings, output)
    elif stored := history.last_days(Home.find().history):
        answer, source, time = stored
        _say(answer, args, settings, output, source, time)
    else:
        raise InputError("The device has not chosen any days yet.")


def _check(args: Namespace) -> None:
    if (args.blue is None) != (args.white is None):
        raise InputError("Give both --blue and --white.")
    if bool(args.photos) + bool(args.blue) + args.last != 1:
        raise InputError("Give photos, or --blue N --white N, or --last: one of the three.")
    if not args.ics and (args.week or args.title is not None):
        raise InputError("--week and --title go with --ics FILE.")
    if args.ics and (len(args.photos) > 1 or any(path.is_dir() for path in args.photos)):
        raise InputError("--ics takes one roll. Give a single photo.")
    if args.ics and args.ics.is_file():
        with args.ics.open("rb") as file:
            if (head := file.read(200)) and b"-//Bluesday//" not in head:
                raise InputError(f"{args.ics} exists, and Bluesday did not write it. Choose another name.")


def _from_photos(args: Namespace, settings: Settings, output: Output) -> None:
    from firmware.cli.batch import for_each  # These load OpenCV, which typed values do not need.
    from firmware.photos import open_photo

    def read(path: Path, reader: "Reader") -> None:
        outcome = open_photo(path).read(reader, needs_colour=True)
        answer = outcome if isinstance(outcome, Refusal) else read_days(outcome, settings.dice)
        if isinstance(answer, Refusal):
            output.refuse(answer, path)
        else:
            _say(answer, args, settings, output, path)

    for_each(args.photos, output, read)


def _say(
    answer: Answer, args: Namespace, settings: Settings, output: Output, source: object = None, time: str = ""
) -> None:
    fields, text = dict(answer.fields), as_text(answer.screen, settings.first_day, explain=args.explain)
    if time:
        fields["time"], text = time, f"{text}\n  Chosen on {time[:10]} at {time[11:16]}."
    if args.explain:
        fields["steps"] = answer.screen.steps
    if args.ics and answer.screen.week:
        from firmware.calendar_file import TITLE, calendar_file, dates_for

        dates = dates_for(answer.screen.week, settings.first_day, today=date.today(), week=args.week)
        save(args.ics, calendar_file(dates, TITLE if args.title is None else args.title, datetime.now()))
        fields["dates"] = [day.isoformat() for day in dates]
        text += f"\nWrote {args.ics}: " + ", ".join(
            f"{Day(day.isoweekday() % 7).short} {day}" for day in dates
        )
    elif args.ics:
        text += f"\nThere are no days, so {args.ics} was not written."
    output.say(fields, text, source)
