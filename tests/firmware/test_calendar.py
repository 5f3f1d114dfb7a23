"""Calendars are written by icalendar, and read back here by vobject."""

import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from operator import gt

import pytest
import vobject
from hypothesis import given
from hypothesis import strategies as st

from firmware.config import Settings, parse_settings
from firmware.core.results import Refused, Status
from firmware.core.screen import ScreenKind
from firmware.core.weeks import dates_in, day_of, week_for_a_throw, week_holding
from firmware.panel.routes import create_app
from firmware.storage import history
from firmware.storage.calendars import one_roll, record_events
from procedure.days import Day
from tests.rig import running
from tests.samples import DAYS, FIXTURES, days_from, pair, store_attempts
from vision.results import Reason, Refusal

ROLL = ("--blue", 3, "--white", 5)
SATURDAY = datetime(2027, 1, 2, 20, tzinfo=UTC)


def events_in(content):
    return vobject.readOne(content.decode()).contents.get("vevent", [])


def thrown(home, roll, at):
    store_attempts(home.history, "days", [days_from(pair(*roll))], at)


@given(st.dates(date(2000, 1, 1), date(2100, 1, 1)), st.sampled_from(Day))
def test_a_throws_week_starts_on_the_first_day_and_has_no_past_day(today, first):
    week = dates_in(week_for_a_throw(today, first), tuple(Day))
    assert list(week) == [week[0] + timedelta(n) for n in range(7)]
    assert (week[0].strftime("%A"), 0 <= (week[0] - today).days < 7) == (first.full, True)
    assert today in dates_in(week_holding(today, first), tuple(Day))


def test_a_rolls_week_is_that_of_its_throw_whenever_it_is_exported(bluesday, home, tmp_path):
    thrown(home, (3, 5), SATURDAY.replace(year=2021))
    (got,) = bluesday("days", "--last", "--json", "--ics", tmp_path / "a.ics").json
    assert (
        got["dates"]
        == bluesday("days", "--last", "--json").json[0]["dates"]
        == ["2021-01-05", "2021-01-07", "2021-01-08"]
    )
    assert all(
        "Tue 5 Jan, Thu 7 Jan, Fri 8 Jan" in bluesday(*how).out for how in (["history"], ["days", "--last"])
    )


def test_a_past_week_outlasts_a_change_of_the_first_day(bluesday, home):
    thrown(home, (1, 1), SATURDAY.replace(year=2021))
    home.settings.write_text('first_day = "Wednesday"')
    assert bluesday("days", "--last", "--json").json[0]["dates"] == ["2021-01-03", "2021-01-04", "2021-01-05"]


def test_a_new_throw_replaces_its_weeks_events(bluesday, home, tmp_path):
    exports = []
    for roll, days_later in (((1, 1), -7), ((3, 5), -2), ((2, 2), 0)):
        thrown(home, roll, SATURDAY + timedelta(days_later))
        assert bluesday("history", "--ics", tmp_path / "all.ics").status == 0
        exports.append({e.uid.value: e.dtstart.value for e in events_in((tmp_path / "all.ics").read_bytes())})
    assert exports[1].keys() == exports[2].keys()
    assert [when.day for when in exports[2].values()] == [27, 28, 29, 3, 5, 7]


def test_events_have_the_settings_title_time_length_and_reminder(bluesday, home, tmp_path, monkeypatch):
    home.settings.write_text(
        '[calendar]\ntitle = "Gym; legs"\ntime = "6:30 pm"\nminutes = 45\nreminder_minutes = 10'
    )
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Paris")
        time.tzset()
        for month in (1, 7):
            thrown(home, (3, 5), SATURDAY.replace(month=month))
        bluesday("history", "--ics", tmp_path / "all.ics")
    time.tzset()
    winter, *_, summer = events_in((tmp_path / "all.ics").read_bytes())
    assert [event.dtstart.value.astimezone(UTC).strftime("%H:%M") for event in (winter, summer)] == [
        "17:30",
        "16:30",
    ]
    assert (
        winter.summary.value,
        winter.dtend.value - winter.dtstart.value,
        -winter.valarm.trigger.value,
    ) == (
        "Gym; legs",
        timedelta(minutes=45),
        timedelta(minutes=10),
    )


@pytest.mark.parametrize("typed", ['"18:30"', '"6:30 PM"', '"18.30"', "18:30:00"])
def test_a_time_may_be_typed_several_ways(typed):
    assert str(parse_settings(f"calendar.time = {typed}").event_time) == "18:30:00"


def test_the_panel_moves_a_plan_and_takes_it_back_but_the_roll_still_counts(home, bluesday):
    def feed():
        return [event.dtstart.value for event in events_in(client.get("/calendar.ics").data)]

    with running(home) as rig:
        client = create_app(rig.device, None).test_client()
        assert (client.post("/api/undo").status_code, feed()) == (400, [])
        rig.press("roll-3-5")
        for week, ahead in (("next", 1), ("this", 0)):
            client.post("/api/week", json={"id": 1, "week": week})
            state, start = (
                client.get("/api/state").json,
                week_holding(date.today(), Day.SUNDAY) + timedelta(7 * ahead),
            )
            plan = state["weeks"][week]["plan"]
            assert (
                feed()
                == [start + timedelta(n) for n in (2, 4, 5)]
                == list(map(date.fromisoformat, plan["dates"]))
            )
            assert plan["time"][:10] == date.today().isoformat()
        client.post("/api/week", json={"id": 1, "week": "next"})
        rig.press("roll-1-1")
        client.post("/api/week", json={"id": 2, "week": "next", "replace": True})
        assert client.post("/api/undo").status_code == 202
        assert (list(rig.screen.week), [day_of(when).short for when in feed()]) == ([2, 4, 5], DAYS[3, 5])
    assert bluesday("fairness", "--json").json[0]["rolls"] == 2
    with running(home) as rig:
        assert (rig.screen.kind, list(rig.screen.week)) == (ScreenKind.EARLIER, [2, 4, 5])
        assert rig.press("roll-1-1")["repeat"]  # Which brings them back.
        assert rig.device.loop.snapshot.state.plans.weeks["next"].plan.days == (0, 1, 2)
    assert bluesday("days", "--last", "--json").json[0]["days"] == DAYS[1, 1]


def test_a_double_tap_takes_back_one_plan_and_a_moved_history_is_not_written_over(home):
    with running(home) as rig:
        client = create_app(rig.device, None).test_client()
        rig.press("roll-3-5")
        rig.press("roll-1-1")
        assert [client.post("/api/undo", json={"id": 2}).status_code for _ in range(2)] == [202, 409]
        home.history.rename(home.data / "moved")
        rig.press("empty")
        client.post("/api/week", json={"id": 1, "week": "this"})
        assert [row.as_json()["status"] for row in history.rows(home.history, list(Status))] == ["refused"]


def test_a_change_of_the_first_day_does_not_give_one_week_two_plans(home, bluesday, tmp_path):
    for first in (3, 4):
        store_attempts(home.history, "days", [days_from(pair(3, 5))], SATURDAY, week=date(2027, 1, first))
    assert bluesday("history", "--ics", tmp_path / "all.ics", "--json").json[0]["weeks"] == 1


def test_taking_back_days_that_were_not_saved_leaves_the_saved_ones(home, monkeypatch):
    monkeypatch.setattr("firmware.storage.database.LOCKED_FOR_S", 0.05)
    with running(home) as rig:
        rig.press("roll-3-5")
        with closing(sqlite3.connect(home.history)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert "warning" in rig.press("roll-1-1")
        create_app(rig.device, None).test_client().post("/api/undo")
        assert list(rig.screen.week) == [2, 4, 5]


def test_the_feeds_key_opens_the_feed_and_nothing_else(home):
    with running(home) as rig:
        app = create_app(rig.device, "secret")
        feed = app.test_client().get("/api/state?token=secret").json["feed"]
        stranger, key = app.test_client(), feed.partition("=")[2]
        assert (stranger.get(feed).status_code, stranger.get("/calendar.ics").status_code) == (200, 401)
        for path in ("/", "/api/preview.jpg", "/api/state", "/api/calendar.ics"):
            assert stranger.get(f"{path}?key={key}&token={key}").status_code == 401


def test_both_versions_of_the_history_give_their_plans(bluesday, home):
    shutil.copy(FIXTURES / "formats/history-v1.sqlite3", home.history)
    before = bluesday("history", "--json", "--all").json
    assert bluesday("days", "--last", "--json").json[0]["days"] == DAYS[3, 5]
    with running(home):
        assert bluesday("history", "--json", "--all").json == before
    shutil.copy(FIXTURES / "formats/history-v2.sqlite3", home.history)
    assert [got.get("withdrawn") for got in bluesday("history", "--json").json] == [None, True]
    assert bluesday("days", "--last", "--json").json[0]["dates"] == ["2027-01-05", "2027-01-07", "2027-01-08"]


def test_calendar_events_keep_their_title_as_text_and_their_identity(bluesday, tmp_path):
    title, path, imports = 'Gym, "legs"; Zoë\nEND:VEVENT', tmp_path / "days.ics", []
    for _ in range(2):
        ran = bluesday("days", *ROLL, "--ics", path, "--week", "2027-01-06", "--title", title)
        imports.append(events_in(path.read_bytes()))
    assert "Tue 2027-01-05, Thu 2027-01-07, Fri 2027-01-08" in ran.out
    assert [(e.summary.value, e.dtstart.value) for e in imports[0]] == [
        (title, date(2027, 1, d)) for d in (5, 7, 8)
    ]
    assert len({event.uid.value for events in imports for event in events}) == 3


def test_a_calendar_never_replaces_someone_elses_file(bluesday, tmp_path):
    (path := tmp_path / "work.ics").write_text("BEGIN:VCALENDAR")
    assert (bluesday("days", *ROLL, "--ics", path).status, path.read_text()) == (2, "BEGIN:VCALENDAR")


def feed_of(home, now=SATURDAY, **settings):
    events = events_in(record_events(home.history, Settings(**settings), now))
    return {e.uid.value: (int(e.sequence.value), e.dtstamp.value, e.summary.value) for e in events}


def test_sequence_and_stamp_rise_exactly_when_an_event_changes_even_within_a_second(home):
    thrown(home, (1, 1), SATURDAY - timedelta(weeks=2))
    thrown(home, (3, 5), SATURDAY)
    feeds = [feed_of(home)]

    def risen(**settings):
        feeds.append(feed_of(home, **settings))
        before, now = feeds[-2:]
        assert all(
            now[uid][:2] == before[uid][:2] or min(map(gt, now[uid][:2], before[uid][:2])) for uid in now
        )
        return [now[uid][0] > before[uid][0] for uid in now]

    store_attempts(home.history, "days", [Refused(Refusal(Reason.UNCLEAR, ""))], SATURDAY)
    assert risen() == [False] * 6
    thrown(home, (5, 2), SATURDAY)  # Tue Wed Thu, in place of Tue Thu Fri.
    assert risen() == [False] * 4 + [True] * 2
    assert risen(event_title="Gym") == [False] * 3 + [True] * 3
    assert [title for *_, title in feeds[-1].values()] == ["Bluesday"] * 3 + ["Gym"] * 3
    assert risen(event_title="Gym", event_time=datetime.min.time()) == [False] * 3 + [True] * 3


def test_two_devices_make_different_uids_but_weeks_that_were_stored_keep_theirs(home):
    feeds = []
    for _ in range(2):
        shutil.copy(FIXTURES / "formats/history-v2.sqlite3", home.history)
        thrown(home, (3, 5), SATURDAY + timedelta(weeks=5))
        feeds.append(set(feed_of(home)))
    assert feeds[0] & feeds[1] == {f"week-20270103-{number}@bluesday" for number in (1, 2, 3)}
    assert len(feeds[0]) == 6


def test_an_empty_feed_has_a_component(home):
    assert list(vobject.readOne(record_events(home.history, Settings(), SATURDAY).decode()).components())


def test_a_title_typed_on_the_panel_reaches_the_feed_as_text_until_the_setting_changes(home):
    for setting, shown in (("Bluesday", r"C:\New, \n;"), ("Bluesday", r"C:\New, \n;"), ("Gym", "Gym")):
        with running(home, event_title=setting) as rig:
            client = create_app(rig.device, None).test_client()
            if not rig.stored:
                rig.press("roll-3-5")
                client.post("/api/title", json={"title": shown})
            assert {event.summary.value for event in events_in(client.get("/calendar.ics").data)} == {shown}
            assert client.get("/api/state").json["title"] == shown


@pytest.mark.parametrize(
    ("zone", "day", "typed", "utc"),
    [
        ("Europe/Paris", date(2027, 3, 28), "02:30", "2027-03-28 01:30"),
        ("America/Santiago", date(2027, 9, 5), "00:30", "2027-09-05 04:30"),
    ],
)
def test_a_time_that_daylight_saving_skips_comes_after_the_change(monkeypatch, zone, day, typed, utc):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        (event,) = events_in(one_roll([day], parse_settings(f'calendar.time = "{typed}"')))
    time.tzset()
    assert f"{event.dtstart.value:%Y-%m-%d %H:%M}" == utc


def test_a_version_3_history_opens(bluesday, home):
    shutil.copy(FIXTURES / "formats/history-v3.sqlite3", home.history)
    marks = [
        [key for key in ("replaced", "withdrawn") if key in got] for got in bluesday("history", "--json").json
    ]
    assert marks == [["replaced"], [], ["withdrawn"]]
    assert {title for *_, title in feed_of(home).values()} == {"Gym"}
