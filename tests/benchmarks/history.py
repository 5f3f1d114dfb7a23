"""Processor time of each route and of `plan`, on a large history: `python -m tests.benchmarks.history`."""

import argparse
import io
import json
import os
import sqlite3
import time
from contextlib import closing, redirect_stdout, suppress
from datetime import datetime, timedelta
from itertools import cycle
from tempfile import TemporaryDirectory

from firmware.cli import main as bluesday
from firmware.core.weeks import week_for_a_throw
from firmware.errors import InputError
from firmware.panel.routes import create_app
from firmware.storage import database, history
from firmware.storage.files import Home
from firmware.storage.schema import MIGRATIONS
from procedure.days import Day
from tests.rig import running
from tests.samples import DAYS, days_from, pair

YEARS = 10


def fill(path, count):
    """A version 2 file, with its rolls spread evenly over the last ten years."""
    rolls = [(roll, days_from(pair(*roll))) for roll in DAYS]
    cells = [(it.status, *roll, it.summary(), json.dumps(it.to_json())) for roll, it in rolls]
    times = (datetime.now().astimezone() - timedelta(365 * YEARS * n / count) for n in range(count, 0, -1))
    rows = (
        (at.isoformat(timespec="seconds"), week_for_a_throw(at.date(), Day.SUNDAY).isoformat(), *rest)
        for at, rest in zip(times, cycle(cells), strict=False)
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(";".join([*MIGRATIONS[:2], "PRAGMA user_version = 2"]))
        columns = "time, week, status, blue, white, result, fields, mode, origin, source, model, dice"
        db.executemany(
            f"INSERT INTO attempts ({columns}) VALUES (?,?,?,?,?,?,?,'days','camera','pi','m','')", rows
        )


def has_been_tidied(home):
    with suppress(InputError), database.reading(home.history) as db:
        return history.note(db, "tally")
    return False


def report(name, work):
    began_s = time.thread_time()
    with redirect_stdout(io.StringIO()):
        work()
    print(f"{name:28}{time.thread_time() - began_s:7.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rolls", type=int, default=1_000_000)
    with TemporaryDirectory() as folder:
        os.environ["BLUESDAY_HOME"] = folder
        fill((home := Home.find()).history, parser.parse_args().rolls)
        began_s = time.process_time()
        with running(home) as rig:
            while not has_been_tidied(home):
                time.sleep(1)
            print(f"{'the first start, once':28}{time.process_time() - began_s:7.3f} s")
            panel = create_app(rig.device, None).test_client()
            for route in ("/api/state", "/api/history", "/calendar.ics", "/api/calendar.ics?week=next"):
                report(route, lambda route=route: panel.get(route))
            report("plan", lambda: bluesday(["plan"]))
            began_s = time.process_time()
            assert panel.post("/api/undo").status_code == 202
            print(f"{'/api/undo, in every thread':28}{time.process_time() - began_s:7.3f} s")


if __name__ == "__main__":
    main()
