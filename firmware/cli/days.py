"""`bluesday days`"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firmware.cli.console import Console
from firmware.cli.options import colours_for, settings_for
from firmware.config import Settings
from firmware.core.day_rolls import DAYS_GAME, Days, days_for, with_week
from firmware.core.games.days import DaysGame
from firmware.core.plans import Plan, week_named
from firmware.core.results import Refused, Result
from firmware.core.weeks import day_of, week_holding
from firmware.devices.terminal import as_text
from firmware.errors import InputError
from firmware.storage import clock, history, plans
from firmware.storage.files import Home
from procedure.dice import FACES

if TYPE_CHECKING:
    from vision.reader import Reader


def main(args: Namespace, console: Console) -> None:
    if len(args.photos) == 2 and all(str(word).isdecimal() and not word.exists() for word in args.photos):
        _take_as_values(args)
    _check(args)
    settings = replace(settings_for(args), dice=colours_for(args))
    if args.photos:
        _from_photos(args, settings, console)
    elif not args.last:
        _say(days_for(args.blue, args.white, settings.dice), args, settings, console)
    elif plan := _last_plan(settings):
        _say(plan.days, args, settings, console, plan.source, plan.time)
    else:
        raise InputError("The device has not chosen any days yet.")


def _last_plan(settings: Settings) -> Plan | None:
    stored = plans.load_plans(Home.find().history, clock.now().date(), settings.first_day)
    return stored.undated or stored.latest


def _store_as_plan(days: Days, name: str, settings: Settings, photo: object) -> Result:
    if not clock.is_set():
        raise InputError(clock.NOT_SET)
    now, first_day = clock.now(), settings.first_day
    days = replace(days, week=week_named(name, week_holding(now.date(), first_day)))
    rolls = history.History(
        Home.find().history, origin="photo" if photo else "typed", source=str(photo or ""), model=""
    )
    return rolls.write(lambda db: plans.add_roll(db, rolls, DAYS_GAME, days, now, first_day))


def _take_as_values(args: Namespace) -> None:
    if args.blue or args.white:
        raise InputError("Give the two values once: as in `days 3 5`, or with --blue and --white.")
    for word in map(str, args.photos):
        if word not in map(str, FACES):
            raise InputError(f"A die shows 1 to 6, not {word!r}.")
    args.blue, args.white = (int(word.name) for word in args.photos)
    args.photos = []


def _check(args: Namespace) -> None:
    if (args.blue is None) != (args.white is None):
        raise InputError("Give both --blue and --white.")
    if bool(args.photos) + bool(args.blue) + args.last != 1:
        raise InputError("Give photos, or --blue N --white N, or --last: one of the three.")
    if args.annotate and not args.photos:
        raise InputError("--annotate goes with photos.")
    if not args.ics and (args.week or args.title is not None):
        raise InputError("--week and --title go with --ics FILE.")
    if args.plan and (args.last or args.week):
        raise InputError("--plan goes with a photo or two values, and without --last and --week.")
    if (args.ics or args.plan) and (len(args.photos) > 1 or any(path.is_dir() for path in args.photos)):
        raise InputError(f"{'--ics' if args.ics else '--plan'} takes one roll. Give a single photo.")


def _from_photos(args: Namespace, settings: Settings, console: Console) -> None:
    from firmware.cli.batch import for_each  # These load OpenCV, which typed values do not need.
    from firmware.cli.drawing import Drawings
    from firmware.storage.photo_results import play_photo
    from vision.media.photos import open_photo

    def read(path: Path, reader: "Reader") -> None:
        result = play_photo(DaysGame(colours=settings.dice), photo := open_photo(path), reader)
        Drawings(args.annotate, console).draw(path.stem, photo, result.outcome(), reader)
        if isinstance(result, Refused):
            console.refuse(result.refusal, path)
        else:
            _say(result, args, settings, console, path)

    for_each(args.photos, console, settings.dice, read)


def _say(
    roll: Result, args: Namespace, settings: Settings, console: Console, source: object = None, time: str = ""
) -> None:
    if args.plan and isinstance(roll, Days):
        roll = _store_as_plan(roll, args.plan, settings, source)
    shown = with_week(roll, clock.now().date(), settings.first_day)
    if args.week and isinstance(shown, Days):
        shown = replace(shown, week=week_holding(args.week, settings.first_day))
    fields: dict[str, object] = {}
    text = as_text(shown.screen(), settings.first_day, explain=args.explain)
    if time:
        fields["time"], text = time, f"{text}\n  Chosen on {time[:10]} at {time[11:16]}."
    if args.plan:
        text += (
            f"\n  Stored as {args.plan} week's plan." if isinstance(roll, Days) else "\n  Nothing was stored."
        )
    if args.explain:
        fields["steps"] = roll.screen().steps
    if args.ics and isinstance(shown, Days):
        from firmware.storage.calendar_file import one_roll, save_calendar

        save_calendar(args.ics, one_roll(shown.dates, settings, args.title))
        text += f"\nWrote {args.ics}: " + ", ".join(f"{day_of(when).short} {when}" for when in shown.dates)
    elif args.ics:
        text += f"\nThere are no days, so {args.ics} was not written."
    console.answer(shown if args.ics else roll, text, source, **fields)
