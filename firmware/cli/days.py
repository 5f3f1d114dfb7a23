"""`bluesday days` and `bluesday plan`"""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from functools import partial
from sqlite3 import Connection

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.config import Settings
from firmware.core import planning
from firmware.core.events import AddAttempt, ChangePlans, Origin, Source
from firmware.core.games.days import DAYS_GAME, Days, DaysGame, days_for, with_week
from firmware.core.plans import NO_CLOCK, NewFirstDay, Place, Plans
from firmware.core.results import Result, dice_from_json
from firmware.core.weeks import dates_in_words, day_of, week_holding
from firmware.devices.terminal import as_text
from firmware.errors import InputError
from firmware.storage import clock, database, history, plans
from firmware.storage.files import JSON_DAMAGE, Home
from procedure.dice import FACES


def days(args: Namespace, console: Console) -> None:
    if len(args.photos) == 2 and all(str(word).isdecimal() and not word.exists() for word in args.photos):
        _take_as_values(args)
    _check(args)
    settings = settings_for(args)
    if args.photos:
        from firmware.cli.photos import play_photos  # It loads OpenCV, which typed values do not need.

        play_photos(
            args.photos,
            DaysGame(colours=settings.dice),
            console,
            partial(_say, args, settings, console),
            args.annotate,
        )
    elif not args.last:
        _say(args, settings, console, days_for(args.blue, args.white, settings.dice))
    else:
        _say_the_last(args, settings, console)


def plan(args: Namespace, console: Console) -> None:
    stored = plans.load_plans(Home.find().history, settings_for(args).first_day)
    for name, week in stored.weeks.items():
        words = f"{name.capitalize()} week, from {dates_in_words([week.start])}: "
        words += f"{dates_in_words(week.dates) or 'no plan'}."
        words += f" Also planned: {dates_in_words(week.other_dates)}." * bool(week.other_dates)
        words += " Today is one of them." * any(map(stored.is_today, (*week.dates, *week.other_dates)))
        console.say(week.to_json(), words)
    if not stored.clock_is_set:
        console.tell("The clock is not set yet, so these weeks may be over.")
    if stored.undated:
        console.tell(f"{stored.undated.result.summary()} will get their week once the clock is set.")


def _say_the_last(args: Namespace, settings: Settings, console: Console) -> None:
    stored = plans.load_plans(path := Home.find().history, settings.first_day)
    if not ((roll := stored.latest) and isinstance(result := roll.result, Days)):
        raise InputError("The device has not chosen any days yet.")
    with database.reading(path, settings.first_day) as db:
        assert db
        row = next(iter(history.select(db, "roll = :roll", {"roll": roll.id})), None)
    if row is None:
        raise database.CorruptError(path)
    with suppress(*JSON_DAMAGE):  # A typed roll has no dice.
        result = replace(result, told=row.told, dice=dice_from_json(row.as_json()["dice"]))
    _say(args, settings, console, stored.dated(result, roll), row.source, roll.time)


def _store_as_plan(result: Days, name: str, settings: Settings, photo: object) -> Result:
    """It goes by the device's own rule, within one transaction."""
    now, first_day, path = clock.moment(), settings.first_day, Home.find().history
    if not now.clock_is_set:
        raise InputError(NO_CLOCK)
    source, today = Source(Origin.PHOTO if photo else Origin.TYPED, str(photo or "")), now.time.date()
    week = Plans(today=today, first_day=first_day).start_of(name)
    roll = planning.new_roll(history.new_roll_id(), result, source.origin, now)._replace(week=week)

    def store(db: Connection) -> Result:
        history.add_attempt(db, AddAttempt(roll.id, DAYS_GAME, result, now.time, source))
        plans.change_plans(db, ChangePlans(NewFirstDay(), today, first_day))
        return planning.with_dates(
            result, roll.id, *plans.change_plans(db, ChangePlans(Place(roll), today, first_day))
        )

    return database.write(path, first_day, store)


def _calendar_of(result: Days, args: Namespace, settings: Settings) -> bytes:
    from firmware.storage import calendars

    if args.week or args.title is not None:
        return calendars.one_roll(result.dates, settings, args.title)
    stored = plans.load_plans(path := Home.find().history, settings.first_day)
    with database.reading(path, settings.first_day) as db:
        title = calendars.stored_title(db, settings)
    return calendars.one_week(path, settings, clock.now(), stored, result.dates, title)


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


def _say(
    args: Namespace, settings: Settings, console: Console, roll: Result, source: object = None, time: str = ""
) -> None:
    if args.plan and isinstance(roll, Days):
        roll = _store_as_plan(roll, args.plan, settings, source)
    shown = with_week(roll, clock.now().date(), settings.first_day) if clock.is_set() else roll
    if args.week and isinstance(shown, Days):
        shown = replace(shown, week=week_holding(args.week, settings.first_day), undated=False)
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
        if not shown.dates:
            raise InputError(f"{NO_CLOCK} Or name the week with --week.")
        from firmware.storage.calendars import save_calendar

        save_calendar(args.ics, _calendar_of(shown, args, settings))
        text += f"\nWrote {args.ics}: " + ", ".join(f"{day_of(when).short} {when}" for when in shown.dates)
    elif args.ics:
        text += f"\nThere are no days, so {args.ics} was not written."
    console.answer(shown if args.ics else roll, text, source, **fields)
