"""The routes for the weeks' plans."""

from flask import Flask, Response, abort, request

from firmware.app import Device
from firmware.core.day_rolls import Days, days_for
from firmware.core.events import Restore, TakeBack
from firmware.core.plans import WEEK_NAMES
from firmware.core.weeks import dates_in, week_for_a_throw
from firmware.panel.access import FEED
from firmware.panel.json_api import Json, json_body, optional_field, required_field, wait_for_change
from firmware.runtime import messages
from firmware.storage import clock, database
from firmware.storage.calendar_feed import current_title, every_week
from firmware.storage.calendar_file import one_roll
from procedure.days import Day
from procedure.dice import FACES


def add_calendar(app: Flask, device: Device) -> None:
    settings, history = device.settings, device.home.history

    @app.get(FEED)
    def feed() -> Response:
        return Response(every_week(history, settings, clock.now()), mimetype="text/calendar")

    @app.get("/api/calendar.ics")
    def download() -> Response:
        plans = device.loop.snapshot.state.plans
        week = plans.by_name.get(request.args.get("week", "")) if plans else None
        dates = week.dates if week else ()
        if plans and (named := request.args.get("days")):  # Those that a photo gave.
            chosen = [day for day in Day if day.short in named.split(",")]
            dates = dates_in(week_for_a_throw(plans.today, settings.first_day), chosen)
        if len(dates) != 3:
            abort(400, "That week has no days to add. Throw the dice and press the button.")
        with database.reading(history) as db:
            content = one_roll(dates, settings, current_title(db, settings))
        headers = {"Content-Disposition": "attachment; filename=bluesday.ics"}
        return Response(content, mimetype="text/calendar", headers=headers)

    @app.post("/api/undo")
    def undo() -> tuple[Json, int]:
        return wait_for_change(device, TakeBack(optional_field("id", int)))

    @app.post("/api/restore")
    def restore() -> tuple[Json, int]:
        return wait_for_change(device, Restore(required_field("id", int)))

    @app.post("/api/week")
    def week() -> tuple[Json, int]:
        return wait_for_change(device, messages.MovePlan(required_field("id", int), *_week_to_fill()))

    @app.post("/api/plan")
    def plan() -> tuple[Json, int]:
        blue, white = required_field("blue", int), required_field("white", int)
        if not {blue, white} <= set(FACES):
            abort(400, "A die shows 1 to 6.")
        if not isinstance(days := days_for(blue, white, device.loop.snapshot.state.game.colours), Days):
            abort(400, "That roll means start over. Throw both dice again.")
        origin = "photo" if json_body().get("origin") == "photo" else "typed"
        return wait_for_change(device, messages.AddPlan(days, *_week_to_fill(), origin))

    @app.post("/api/title")
    def title() -> tuple[Json, int]:
        return wait_for_change(device, messages.SetTitle(required_field("title", str).strip()))


def _week_to_fill() -> tuple[str, bool]:
    """The week that the request names, and whether its plan may be replaced."""
    if (name := required_field("week", str)) not in WEEK_NAMES:
        abort(400, 'The week must be "this" or "next".')
    return name, json_body().get("replace") is True
