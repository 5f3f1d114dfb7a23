"""The routes for past rolls and past games."""

from dataclasses import replace
from itertools import chain, islice

from flask import Flask, Response, abort, request

from firmware.app import Device
from firmware.core.games.scorecard import ScorecardGame
from firmware.panel.json_api import Json
from firmware.panel.views import roll_view
from firmware.storage import history
from firmware.storage.database import files_set_aside
from firmware.storage.fairness import fairness_report
from firmware.storage.history_csv import csv_lines

ROLLS_ON_A_PAGE = 8


def add_past(app: Flask, device: Device) -> None:
    path = device.home.history

    @app.get("/api/history")
    def page_of_rolls() -> Json:
        """The latest rolls, or those before the one that `before` numbers."""
        state, before = device.loop.snapshot.state, request.args.get("before", history.NO_ID, int)
        if not 0 <= before <= history.NO_ID:
            abort(400, '"before" must be the number of a roll.')
        rows = history.recent(path, ROLLS_ON_A_PAGE + 1, before_id=before)
        return {
            "rolls": [roll_view(row, state.plans) for row in rows[:ROLLS_ON_A_PAGE]],
            "has_older": len(rows) > ROLLS_ON_A_PAGE,
            "set_aside": files_set_aside(path),
            "fairness": fairness_report(path, state.game.colours),
        }

    @app.get("/api/history.csv")
    def every_roll() -> Response:
        rows = history.rows(path, first_day=device.settings.first_day)
        first = list(islice(rows, 1))  # A history that cannot be opened is refused before anything is sent.
        headers = {"Content-Disposition": "attachment; filename=bluesday.csv"}
        return Response(csv_lines(chain(first, rows)), mimetype="text/csv", headers=headers)

    @app.get("/api/past-game")
    def past_game() -> Json:
        """The card of a finished game. The first that was played has the `number` 0."""
        game = next(it for it in device.loop.snapshot.state.games if isinstance(it, ScorecardGame))
        finished = [match for match in game.earlier if match.over]
        if (number := request.args.get("number", -1, int)) not in range(len(finished)):
            abort(404, "That game is no longer among the past ones.")
        return dict(replace(game, match=finished[number], latest=None, earlier=()).to_panel())
