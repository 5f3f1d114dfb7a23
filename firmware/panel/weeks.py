"""The routes for the weeks' plans, and their calendar."""

from flask import Flask, Response, abort, request

from firmware.app import Device
from firmware.core import commands
from firmware.core.commands import Command
from firmware.core.events import FROM_ELSEWHERE
from firmware.core.plans import NO_CLOCK, WEEK_NAMES
from firmware.core.weeks import dates_in, week_for_a_throw
from firmware.devices.network import FEED
from firmware.panel.json_api import posts
from firmware.storage import calendars, clock, history
from firmware.storage.calendars import clean_title
from procedure.days import Day
from procedure.dice import FACES


def add_weeks(app: Flask, device: Device) -> None:
    settings, path, post = device.settings, device.home.history, posts(app, device)

    def roll_id(number: int) -> int:
        """Scripts name a roll by its number in the history, and the page by its id."""
        return number if number in device.loop.snapshot.state.plans.rolls else history.roll_id(path, number)

    @app.get(FEED)
    def feed() -> Response:
        state = device.loop.snapshot.state
        content = calendars.every_week(path, settings, clock.now(), state.plans, state.title)
        return Response(content, mimetype="text/calendar")

    @app.get("/api/calendar.ics")
    def download() -> Response:
        state = device.loop.snapshot.state
        week = state.plans.weeks.get(request.args.get("week", ""))
        dates = week.dates if week else ()
        if named := request.args.get("days"):  # Those that a photo gave.
            if not state.plans.clock_is_set:
                abort(400, NO_CLOCK)
            chosen = tuple(day for day in Day if day.short in named.split(","))
            dates = dates_in(week_for_a_throw(state.plans.today, settings.first_day), chosen)
        if len(dates) != 3:
            abort(400, "That week has no days to add. Throw the dice and press the button.")
        content = calendars.one_week(path, settings, clock.now(), state.plans, dates, state.title)
        headers = {"Content-Disposition": "attachment; filename=bluesday.ics"}
        return Response(content, mimetype="text/calendar", headers=headers)

    @post("undo")
    def take_back(id: int | None = None) -> Command:
        return commands.TakeBack(None if id is None else roll_id(id))

    @post("restore")
    def bring_back(id: int, replace: bool = False) -> Command:
        return commands.BringBack(roll_id(id), confirmed=replace)

    @post("week")
    def move(id: int, week: str, replace: bool = False) -> Command:
        return commands.Move(roll_id(id), _checked_week(week), confirmed=replace)

    @post("plan")
    def add_plan(blue: int, white: int, week: str, origin: str = "typed", replace: bool = False) -> Command:
        _check_faces(blue, white)
        if origin not in FROM_ELSEWHERE:
            abort(400, 'The origin must be "typed" or "photo".')
        return commands.AddPlan(blue, white, _checked_week(week), origin, confirmed=replace)

    @post("correct-plan")
    def correct_plan(id: int, blue: int, white: int) -> Command:
        _check_faces(blue, white)
        return commands.CorrectPlan(roll_id(id), blue, white)

    post("throw-for-this-week")(commands.ThrowForThisWeek)

    @post("title")
    def set_title(title: str) -> Command:
        return commands.SetTitle(clean_title(title.strip()))


def _check_faces(*values: int) -> None:
    if not set(values) <= set(FACES):
        abort(400, "A die shows 1 to 6.")


def _checked_week(name: str) -> str:
    if name not in WEEK_NAMES:
        abort(400, 'The week must be "this" or "next".')
    return name
