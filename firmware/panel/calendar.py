"""The routes for the weeks' plans."""

from datetime import date

from flask import Flask, Response, abort, request

from firmware.app import Device
from firmware.core.weeks import dates_in, week_for_a_throw
from firmware.panel.access import FEED
from firmware.panel.json_api import Json, json_body, required_field, wait_for_change
from firmware.runtime.messages import Replan
from firmware.storage.calendar_file import every_week, one_roll
from procedure.days import Day

WEEKS = ("this", "next")


def add_calendar(app: Flask, device: Device) -> None:
    settings = device.settings

    @app.get(FEED)
    def feed() -> Response:
        return Response(every_week(device.home.history, settings), mimetype="text/calendar")

    @app.get("/api/calendar.ics")
    def download() -> Response:
        """The latest plan, or the days that a photo gave."""
        named, plan = request.args.get("days", "").split(","), device.loop.snapshot.plan
        dates = plan.days.dates if plan else ()
        if any(named):
            week = week_for_a_throw(date.today(), settings.first_day)
            dates = dates_in(week, [day for day in Day if day.short in named])
        if len(dates) != 3:
            abort(400, "There are no three days to add. Throw the dice and press the button.")
        content = one_roll(dates, settings, request.args.get("title", "").strip() or None)
        headers = {"Content-Disposition": "attachment; filename=bluesday.ics"}
        return Response(content, mimetype="text/calendar", headers=headers)

    @app.post("/api/undo")
    def undo() -> tuple[Json, int]:
        plan = device.loop.snapshot.plan
        # The page names the plan that it shows, so that a double tap takes back only that one.
        if plan and request.is_json and request.content_length and json_body().get("id", plan.id) != plan.id:
            abort(409, "Those days have been taken back or replaced already.")
        return wait_for_change(device, Replan(None))

    @app.post("/api/week")
    def week() -> tuple[Json, int]:
        if (name := required_field("week")) not in WEEKS:
            abort(400, 'The week must be "this" or "next".')
        return wait_for_change(device, Replan(WEEKS.index(name)))
