"""Features that once gave a wrong answer together, each told as a short story on the simulation's bench."""

import errno
import io
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from firmware.core import commands, events
from firmware.panel.views import state_view
from firmware.runtime.camera_thread import LiveView
from firmware.storage import database, history, taught
from firmware.storage.owners_reader import OwnersReader
from firmware.storage.restoring import preview, staged
from tests.samples import DAYS, FIXTURES, die, hand, pair
from tests.simulation.bench import EMPTY, FRAME, Bench
from tests.simulation.household import Household, in_doubt
from vision.results import Doubt, Reading, Reason, Refusal
from vision.stream.observations import AtRest


@pytest.fixture
def house():
    with Bench().running() as bench:
        bench.time = datetime(2027, 1, 5, 18, tzinfo=UTC)  # A Tuesday.
        (house := Household(bench)).wait(0)
        yield house


def planned(house):
    """The days of the month in this week's plan, and in next week's, once all agree on them."""
    weeks = [(week["plan"] or {"dates": []})["dates"] for week in house.page()["weeks"].values()]
    if not house.bench.state.not_saved:
        assert [line["dates"] for line in house.bench.command("plan")[1]] == weeks
    return [[int(when[-2:]) for when in week] for week in weeks]


def starts_in(calendar):
    return re.findall(r"DTSTART:(\S+)", calendar.decode())


def finish_a_game(house, names="Ann"):
    house.play("scorecard")
    house.move(players=names, new=True)
    while not house.bench.state.game.match.over:
        house.press(Reading(house.dice()))
        house.move(box=next(iter(house.page()["game"]["options"])))


@pytest.mark.parametrize(
    ("first_day", "week", "dates"),
    [("Monday", "2027-01-11", [12, 13, 17]), ("Thursday", "2027-01-07", [10, 12, 13])],
)
def test_a_plan_keeps_its_weekdays_in_the_week_that_overlaps_its_old_one_most(house, first_day, week, dates):
    house.press(pair(2, 1))
    house.bench.post("settings", first_day=first_day)
    assert (house.page()["weeks"]["next"]["week"], planned(house)) == (week, [[], dates])
    assert [int(start[-2:]) for start in starts_in(house.bench.get("/calendar.ics"))] == dates
    moved = ["Sun 10 Jan, Tue 12 Jan, Wed 13 Jan moved to Tue 12 Jan, Wed 13 Jan, Sun 17 Jan."]
    assert house.page()["news"] == moved * (first_day == "Monday")


def test_a_new_first_day_changes_no_past_date_and_hides_no_plan(house):
    house.bench.post("plan", blue=2, white=1, week="this")
    house.press(pair(3, 5))
    house.bench.post("settings", first_day="Wednesday")
    assert planned(house) == [[], [3, 5, 6]]
    assert house.page()["weeks"]["next"]["notes"][-1] == "Also planned: Thu 14 Jan, Fri 15 Jan, Tue 19 Jan."


def test_what_a_full_disk_kept_from_being_saved_outlasts_a_restart_and_is_saved_later(house):
    bench = house.bench
    bench.disk_is_full = True
    with bench.disk():
        assert "Not saved" in house.press(pair(3, 5))["warning"]
        house.play("scorecard")
        house.press(hand("66666"))
        house.move(box="yahtzee")
        bench.post("restart")
        assert bench.post("switch-off")[1]["confirm"]
    house.wait(3)
    bench.open()
    house.play("scorecard")
    assert (planned(house), house.page()["game"]["players"][0]["total"]) == ([[], [12, 14, 15]], 50)


def test_the_menu_takes_back_the_unsaved_throw_that_it_names(house):
    house.bench.post("plan", blue=2, white=2, week="this")
    house.bench.disk_is_full = True
    with house.bench.disk():
        house.press(pair(3, 5))
    assert house.choose("Take days back")
    assert "Tue Thu Fri" in [screen.headline for screen in house.bench.watcher.screens]
    assert planned(house) == [[3, 5, 7], []]


def test_a_turn_and_the_count_of_attempts_go_on_after_a_setting_is_saved(house):
    house.play("yahtzee")
    house.press(hand("12446"))
    house.bench.post("settings", auto=True)
    assert (house.press(hand("44466"))["rolls_left"], house.page()["attempt"]) == (1, 2)


def test_a_throw_before_the_clock_is_set_says_later_what_it_replaced(house):
    house.bench.post("plan", blue=3, white=5, week="this")
    house.press(pair(2, 2))
    house.bench.stale_by = timedelta(hours=1)
    house.cut_the_power()
    assert (house.bench.screen.today, "Today" in str(house.bench.screen.lines)) == (None, False)
    house.press(pair(1, 1))
    house.bench.stale_by = None
    house.wait(60)
    assert "Sun 10 Jan, Tue 12 Jan, Thu 14 Jan were replaced. Take the new days back" in str(
        house.bench.screen.lines
    )
    assert (house.bench.post("undo")[0], planned(house)) == (202, [[5, 7, 8], [10, 12, 14]])


def test_a_move_gives_back_what_its_throw_replaced_and_points_out_past_days(house):
    house.press(pair(3, 5))
    house.press(pair(1, 1))
    house.bench.post("week", id=2, week="this")
    assert planned(house) == [[3, 4, 5], [12, 14, 15]]
    assert house.page()["weeks"]["this"]["notes"] == ["Sun 3 Jan, Mon 4 Jan are past already."]


def test_a_throw_for_this_week_leaves_next_week_alone_and_only_one_is(house):
    house.press(pair(3, 5))
    assert house.choose("For this week")
    assert (house.press(pair(1, 6))["days"], house.press(pair(2, 2))["dates"][0]) == ([], "2027-01-03")
    assert "Sun 3 Jan is past already." in house.bench.screen.lines
    assert (planned(house), house.press(pair(1, 1))["replaces"]) == ([[3, 5, 7], [12, 14, 15]], DAYS[3, 5])


def test_a_finished_game_outlasts_new_names_false_starts_and_undos(house):
    finish_a_game(house)
    house.move(players="Bo", new=False)
    for _ in range(12):
        house.press(Reading(house.dice()))
        house.move(players="Bo", new=True)
    house.bench.open()
    house.play("scorecard")
    assert [game["winners"] for game in house.page()["game"]["past"]] == [("Ann",)]
    while house.move(undo=True)[0] == 202:
        pass
    assert house.page()["game"]["winners"] == ("Ann",)


def test_a_correction_keeps_its_rolls_row_and_time(house):
    house.press(pair(3, 5))
    house.wait(3600)
    house.bench.post("correct", die=0, value=4)
    (row,) = house.bench.command("history")[1]
    assert (row["id"], row["time"][11:16], row["blue"], house.page()["time"]) == (1, "18:00", 4, row["time"])
    assert [(it["time"][11:16], it["dice_before"][0]["value"]) for it in row["corrections"]] == [("19:00", 3)]


def test_the_pair_has_one_owner_and_outlasts_a_calibration_on_five_dice(house):
    def shown():
        return json.loads(house.bench.get("/api/settings"))["values"]["dice"]

    house.press(Reading((die(3, "red", 100), die(5, "yellow", 200))))
    house.bench.post("use-colours")
    house.bench.tray = hand("12446")
    house.bench.post("calibrate")
    assert (shown(), house.bench.state.calibration.pair.colours) == (["red", "yellow"], ("red", "yellow"))
    house.bench.post("plan", blue=2, white=2, week="this")
    assert house.bench.state.plans.latest.colours == ("red", "yellow")
    assert history.recent(house.bench.home.history, 1)[0].as_roll().colours == ("red", "yellow")
    house.bench.post("settings", dice=["blue", "white"])
    assert (shown(), house.press(pair(3, 5))["days"]) == (["blue", "white"], DAYS[3, 5])


@pytest.mark.parametrize(("route", "body"), [("forget", {}), ("settings", {"dice": ["blue", "white"]})])
def test_a_pair_that_a_version_3_calibration_chose_moves_to_the_settings(house, route, body):
    shutil.copy(FIXTURES / "formats/calibration-v3.json", house.bench.home.calibration)
    house.bench.open()
    assert house.page()["colours"] == ("red", "yellow")
    house.bench.post(route, **body)
    house.bench.open()
    assert list(house.page()["colours"]) == body.get("dice", ["red", "yellow"])


def test_an_sql_error_in_a_sound_history_is_no_corruption(house):
    house.press(pair(3, 5))
    with closing(sqlite3.connect(path := house.bench.home.history, isolation_level=None)) as db:
        db.execute("CREATE TRIGGER no BEFORE INSERT ON attempts BEGIN SELECT raise(ABORT, 'not now'); END")
        assert "not now" in house.press(pair(2, 2))["warning"]
        db.execute("DROP TRIGGER no")
    house.wait(3)
    assert (database.files_set_aside(path), [row.blue for row in history.rows(path)]) == ([], [3, 2])


def test_past_timed_events_stay_when_the_time_zone_changes(house):
    house.bench.post("settings", **{"calendar.time": "18:30"})
    house.bench.post("plan", blue=1, white=3, week="this")
    house.wait(3)
    house.bench.set_zone("Europe/Paris")
    house.wait(3)
    starts = ["20270103T183000Z", "20270104T183000Z", "20270107T173000Z"]
    assert starts_in(house.bench.get("/calendar.ics")) == starts


def test_a_plans_own_file_has_the_feeds_uids_unless_it_has_its_own_title_or_week(house, tmp_path):
    def uids(*flags):
        assert house.bench.command("days", "--last", "--ics", tmp_path / "days.ics", *flags)[0] == 0
        return re.findall(r"UID:([\w-]+)", (tmp_path / "days.ics").read_text())

    house.press(pair(3, 5))
    feed, alone = (
        re.findall(r"UID:(\S+)", house.bench.get(it).decode())
        for it in ("/calendar.ics", "/api/calendar.ics?week=next")
    )
    assert uids() == alone == feed
    assert not {*uids("--title", "Gym"), *uids("--week", "2027-01-12")} & set(feed)


@pytest.mark.parametrize(
    "body", [b"id=1", b'{"ID": 1}', b'{"id": "1"}', b'{"id": null}', b"[1]", b'{"id": 1']
)
def test_a_body_that_is_not_understood_gets_400_on_every_route_and_changes_nothing(house, body):
    house.press(pair(3, 5))
    before, rules = house.bench.state, house.bench.app.url_map.iter_rules()
    routes = [rule.rule for rule in rules if "POST" in rule.methods and rule.rule != "/api/photo"]
    routes.remove("/api/taught/forget") if body == b'{"id": "1"}' else None  # A picture's id is text.
    assert {
        route: status for route in routes if (status := house.bench.request("POST", route, body)[0]) != 400
    } == {}
    assert (house.bench.request("POST", "/api/undo?id=1")[0], len(routes) > 25) == (400, True)
    assert house.bench.state.plans == before.plans


def test_telling_a_3_and_no_die_is_not_taken_for_dice_that_moved(house):
    doubts = [Doubt(x=x, y=100, size=50, colour=die(1).colour, reason=Reason.UNCLEAR) for x in (100, 300)]
    house.play("dice")
    house.press(seen := Refusal(Reason.UNCLEAR, "Unsure.", (), tuple(doubts)))
    house.bench.post("tell", values=[3, 0])
    for outcome, look in ((seen, "result"), (hand("3"), "result"), (hand("3", x=500), "moved")):
        house.bench.device.camera.live_view = LiveView(FRAME, FRAME, (0, 0, 1, 1), False, outcome)
        assert state_view(house.bench.device)["answer"]["look"] == look
    assert house.page()["told"]
    house.bench.post("teach", on=True)
    assert (house.page()["answer"]["told"], house.page()["answer"]["lines"]) == (
        False,
        ("Turn each die to its 1, then press.",),
    )


def test_a_press_is_one_commit_with_no_calendar_and_no_getter_writes(house, monkeypatch):
    house.press(pair(2, 2))
    statements, connect = [], database._connect

    def traced(*args):
        (db := connect(*args)).set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(database, "_connect", traced)
    house.press(pair(3, 5))
    assert (statements.count("COMMIT"), [it for it in statements if "events" in it]) == (1, [])
    for address in ("/calendar.ics", "/api/calendar.ics?week=next", "/api/state", "/api/history"):
        house.bench.get(address)
    house.bench.command("plan")
    assert statements.count("COMMIT") == 1


def test_a_refused_choice_of_the_button_says_why(house):
    house.press(pair(3, 5))
    house.bench.send(commands.LongHold(after_hold=False), commands.Tap())
    house.bench.post("undo")
    house.bench.send(commands.Hold(), events.Tick())
    assert (house.bench.screen.headline, "changed already" in house.bench.screen.lines[0]) == (
        "Not done",
        True,
    )


def test_the_newest_formats_open_whole(house):
    home = house.bench.home
    for sample, name in (
        ("history-v4.sqlite3", home.history),
        ("taught-v2.json", home.taught),
    ):
        shutil.copy(FIXTURES / "formats" / sample, name)
    house.bench.open()
    assert planned(house) == [[3, 5, 7], [13, 15, 16]]
    assert (house.bench.post("undo", id=3)[0], planned(house)[1]) == (202, [10, 11, 12])
    assert [(it.value, it.confirmed) for it in taught.load_taught(home.taught)] == [(3, True), (5, False)]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE events SET sequence = 'many'",
        "UPDATE events SET sequence = 9000000000000000000",
        "UPDATE events SET ics = x'ff', content = 7",
        "INSERT OR REPLACE INTO notes VALUES ('tally', '{\"a\": 1}')",
        "UPDATE attempts SET fields = json_set(fields, '$.corrections', 5)",
    ],
)
def test_a_damaged_row_stops_neither_a_correction_nor_the_calendar(house, damage):
    house.press(pair(2, 1))
    house.wait(3)
    with closing(sqlite3.connect(house.bench.home.history)) as db, db:
        db.execute(damage)
    assert house.bench.post("correct", die=1, value=2)[0] == 202
    house.wait(3)
    assert [int(start[-2:]) for start in starts_in(house.bench.get("/calendar.ics"))] == planned(house)[1]
    assert not house.bench.state.not_saved


def test_an_event_that_has_begun_today_keeps_its_time(house):
    house.bench.post("settings", **{"calendar.time": "07:00"})
    house.bench.post("plan", blue=2, white=1, week="this")  # Sunday, today and tomorrow.
    house.wait(3)
    house.bench.post("settings", **{"calendar.time": "20:00"})
    assert [start[6:11] for start in starts_in(house.bench.get("/calendar.ics"))] == [
        "03T07",
        "05T07",
        "06T20",
    ]


def test_a_throw_into_a_tray_that_was_emptied_during_a_question_is_answered(house):
    bench = house.bench
    bench.post("settings", auto=True)
    house.press(first := Reading(house.dice([2, 1])))
    bench.send(events.Observed(AtRest(first)), commands.LongHold(after_hold=False))
    bench.send(events.Observed(AtRest(EMPTY, lasting=True)))
    assert bench.state.question
    bench.send(events.Observed(AtRest(Reading(house.dice([2, 4])))))
    assert bench.watcher.results[-1]["days"] == DAYS[2, 4]


def test_a_move_is_one_thing_and_its_revision(house):
    house.play("scorecard")
    house.press(Reading(house.dice()))
    assert [house.move(box="chance", **more)[0] for more in ({"undo": True}, {"player": 2}, {})] == [
        400,
        400,
        202,
    ]


def test_the_reader_follows_lessons_that_wait_for_room_on_the_disk(house):
    bench = house.bench
    reader = OwnersReader(bench.home, ("blue", "white"), bench.device.store.unsaved_lessons)
    bench.post("teach", on=True)
    house.press(Reading(house.dice([1], ["white"])))
    bench.send(commands.Hold())
    assert house.answer("Stop") and house.answer("Use these faces")
    bench.disk_is_full = True
    with bench.disk():
        bench.post("taught/forget", all=True)
    reader.read(FRAME[:100, :100])
    assert (len(taught.load_taught(bench.home.taught)), list(reader.networks.taught)) == (1, [])


def test_a_plan_that_moves_and_is_replaced_at_once_is_named_by_the_dates_that_it_had(house):
    house.press(pair(2, 1))
    house.bench.stale_by = timedelta()
    house.cut_the_power()
    house.press(Reading(house.dice([3, 3])))
    house.bench.post("settings", first_day="Monday")
    house.bench.stale_by = None
    house.wait(0)
    assert house.page()["news"][0].startswith("Sun 10 Jan, Tue 12 Jan, Wed 13 Jan were replaced.")


def test_the_menu_stays_open_over_dice_that_a_press_has_read(house):
    bench = house.bench
    bench.post("settings", auto=True)
    bench.send(events.Observed(AtRest(EMPTY, lasting=True)), events.Observed(AtRest(pair(2, 1)), FRAME))
    house.press(pair(3, 5))
    bench.send(commands.LongHold(after_hold=False), commands.Tap())
    assert bench.state.question is not None


def test_a_date_that_a_new_first_day_leaves_in_two_plans_is_one_event(house, tmp_path):
    bench = house.bench
    house.wait(24 * 3600)
    bench.post("plan", blue=3, white=5, week="this")
    house.press(pair(3, 5))
    bench.post("settings", first_day="Thursday")
    feed, alone = (bench.get(address) for address in ("/calendar.ics", "/api/calendar.ics?week=next"))
    assert planned(house) == [[5, 7, 8], [7, 8, 12]]
    assert starts_in(feed) == ["20270105", "20270107", "20270108", "20270112"]
    assert re.findall(rb"UID:\S+", alone) == re.findall(rb"UID:\S+", feed)[1:]
    assert bench.command("history", "--ics", tmp_path / "all.ics")[1][0]["weeks"] == 2


def test_without_a_clock_no_calendar_is_made_unless_its_week_is_named(house, tmp_path):
    bench, file = house.bench, tmp_path / "days.ics"
    bench.stale_by = timedelta(days=20)
    house.press(pair(3, 5))
    for roll in (["3", "5"], ["--last"]):
        status, (line,) = bench.command("days", *roll, "--ics", file)
        assert (status, "clock is not set" in line["message"], file.exists()) == (2, True, False)
    assert bench.request("GET", "/api/calendar.ics?days=Tue,Thu,Fri")[0] == 400
    assert bench.command("days", "--last", "--ics", file, "--week", "2027-01-12")[0] == 0
    assert starts_in(file.read_bytes()) == ["20270112", "20270114", "20270115"]


def test_on_a_full_disk_a_backup_says_what_it_lacks_and_a_restore_says_why_it_fails(house):
    bench = house.bench
    bench.disk_is_full = True
    with bench.disk():
        house.press(pair(3, 5))
    _, backup, headers = bench.request("GET", "/api/backup.zip")
    assert "not been able to save" in headers["X-Faults"]
    with bench.disk():
        status, answer, _ = bench.request("POST", "/api/backup/restore", backup)
    assert (status, "cannot use its disk" in json.loads(answer)["message"]) == (507, True)


def test_mqtt_hears_of_every_correction_and_takes_none_for_a_throw(house):
    bench, sent = house.bench, []
    bench.mqtt._send = lambda topic, fields: sent.append((topic, fields))
    house.press(pair(3, 5))
    bench.post("correct-plan", id=house.page()["weeks"]["next"]["plan"]["id"], blue=2, white=2)
    assert bench.mqtt._retained["bluesday/dice"] == "blue 2, white 2"
    house.play("dice")
    house.press(hand("35"))
    bench.post("correct", die=0, value=4)
    bench.post("undo-told")
    assert [fields["total"] for topic, fields in sent if topic == "roll"] == [8]
    marks = [fields.get("corrected", False) for topic, fields in sent if topic == "event"]
    assert marks == [False, True, False, True, True]


def test_correcting_a_plan_does_not_hide_a_fault_from_mqtt(house):
    house.press(pair(3, 5))
    house.bench.send(events.CameraFailed("It is unplugged."))
    house.bench.post("correct-plan", id=house.page()["weeks"]["next"]["plan"]["id"], blue=2, white=2)
    assert json.loads(house.bench.mqtt._retained["bluesday/status"])["status"] == "fault"


@pytest.mark.parametrize("name", ["scorecard", "calibration"])
def test_a_file_that_cannot_be_read_is_never_written_over(house, monkeypatch, name):
    def read_bytes(file, real=Path.read_bytes):
        if real(file) == content:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(file)

    bench, content = house.bench, (FIXTURES / f"formats/{name}-v1.json").read_bytes()
    (bench.home.data / f"{name}.json").write_bytes(content)
    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    bench.open()
    assert any("scorecard.unreadable-1.json" in it for it in house.page()["news"]) == (name == "scorecard")
    house.play("scorecard")
    house.press(hand("12446"))
    assert bench.post("tray", area=[0, 0, 0.9, 0.9])[0] == 200
    assert (bench.home.data / f"{name}.unreadable-1.json").read_text() == content.decode()


def test_a_stale_clock_changes_no_event_that_may_be_past(house, tmp_path):
    bench = house.bench
    bench.post("settings", **{"calendar.time": "18:30"})
    house.press(pair(3, 5))
    house.wait(3)
    before, bench.stale_by = bench.get("/calendar.ics"), timedelta(days=30)
    bench.time += bench.stale_by
    house.cut_the_power()
    bench.post("settings", **{"calendar.time": "07:00"})
    bench.command("history", "--ics", tmp_path / "all.ics")
    assert bench.get("/calendar.ics") == (tmp_path / "all.ics").read_bytes() == before
    bench.stale_by = None
    house.wait(3)
    assert bench.get("/calendar.ics") == before


@pytest.mark.parametrize(
    "typo", [('"Monday"', '"Mondy"'), ('"Monday"', "Monday"), ("first_day =", "frist_day =")]
)
def test_a_typo_in_the_first_day_changes_no_week(house, typo):
    bench = house.bench
    bench.post("settings", first_day="Monday")
    house.press(pair(2, 1))
    text = bench.home.settings.read_text()
    bench.home.settings.write_text(text.replace(*typo))
    bench.open()
    house.wait(7 * 24 * 3600)
    house.press(Reading(house.dice([2, 1])))
    assert bench.state.setup.mistakes
    bench.home.settings.write_text(text)
    bench.open()
    assert planned(house) == [[12, 13, 17], [19, 20, 24]]


def test_a_calibration_that_is_damaged_under_a_running_device_stays_in_use(house):
    house.bench.post("tray", area=[0, 0, 0.5, 0.5])
    house.bench.home.calibration.write_text("{")
    house.wait(1)
    assert house.bench.state.calibration.tray == (0, 0, 0.5, 0.5)


def test_the_calendars_file_follows_a_first_day_that_no_device_has_seen(house, tmp_path):
    house.press(pair(2, 1))
    house.bench.home.settings.write_text('first_day = "Monday"')
    house.bench.command("history", "--ics", file := tmp_path / "all.ics")
    assert starts_in(file.read_bytes()) == ["20270112", "20270113", "20270117"]


@pytest.mark.parametrize("lying", [hand("66612"), hand("66634", 150)], ids=["put back", "undone"])
@pytest.mark.parametrize("then", ["cut", "box", "box cut", "corrected", "corrected cut"])
def test_after_an_undo_neither_hand_is_a_new_throw(house, lying, then):
    house.play("scorecard")
    house.press(hand("66615" if "corrected" in then else "66612"))
    if "corrected" in then:
        house.bench.post("correct", die=4, value=2)
    house.press(hand("66634", 150))
    house.move(undo=True)
    if "box" in then:
        house.move(box="sixes")
    if "cut" in then:
        house.cut_the_power()
        house.play("scorecard")
    answer = house.press(lying)
    assert (answer["repeat"], house.bench.state.game.match.throws) == (True, ((1, 2, 6, 6, 6),))
    assert sorted(it["value"] for it in answer["dice"]) == [1, 2, 6, 6, 6]


@pytest.mark.parametrize("move", [{"box": "sixes"}, {"undo": True}])
def test_a_doubt_cannot_be_told_in_another_players_turn(house, move):
    house.play("scorecard")
    house.move(players="Ann,Bo", new=True)
    house.press(hand("66612"))
    if "undo" in move:
        house.move(box="sixes")
    in_doubt(house)
    house.move(**move)
    assert (house.bench.post("tell", values=[3])[0], len(house.bench.state.game.match.throws)) == (400, 1)


def test_a_typed_plan_that_is_corrected_keeps_its_old_values(house):
    house.bench.post("plan", blue=3, white=5, week="next")
    house.bench.post("correct-plan", id=house.page()["weeks"]["next"]["plan"]["id"], blue=2, white=2)
    (row,) = house.bench.command("history")[1]
    assert row["corrections"][0]["dice_before"] == [{"value": 3}, {"value": 5}]


def test_events_that_a_full_disk_kept_from_being_recorded_are_recorded_later(house):
    bench = house.bench
    house.press(pair(3, 5))
    bench.disk_is_full = True
    with bench.disk():
        house.wait(3)
    house.wait(3)
    with closing(sqlite3.connect(bench.home.history)) as db:
        assert db.execute("SELECT count(*) FROM events").fetchone() == (3,)


def test_a_past_date_keeps_its_time_when_a_correction_keeps_the_date(house):
    bench = house.bench
    bench.post("settings", **{"calendar.time": "18:30"})
    house.press(pair(2, 1))
    house.wait(3)
    house.wait(10 * 24 * 3600)
    bench.post("settings", **{"calendar.time": "07:00"})
    assert "20270112T183000Z" in starts_in(bench.get("/calendar.ics"))[1:]
    bench.post("correct-plan", id=house.page()["weeks"]["this"]["plan"]["id"], blue=3, white=5)
    assert starts_in(bench.get("/calendar.ics"))[0] == "20270112T183000Z"


@pytest.mark.parametrize("meanwhile", ["nothing", "cut", "another box", "another game"])
def test_correcting_a_scored_hand_corrects_its_box_in_the_history(house, meanwhile):
    def boxes():
        rows = house.bench.command("history", "--all")[1]
        return [(it["box"], it["points"], it["totals"]["Player 1"]) for it in rows if "box" in it]

    house.play("scorecard")
    house.press(hand("55512", 150))
    house.move(box="fives")
    house.press(hand("66612"))
    if meanwhile == "another box":
        house.move(box="ones")
        house.move(undo=True)
    house.move(box="sixes")
    if meanwhile == "cut":
        house.cut_the_power()
    if meanwhile == "another game":
        house.play("yahtzee")
        house.press(hand("12346", 150))
        assert house.press(EMPTY)["status"] == "turn_ended"
    house.play("scorecard")
    *earlier, last = boxes()
    assert (house.bench.post("correct", die=4, value=6)[0], last) == (202, ("sixes", 18, 33))
    assert boxes() == [*earlier, ("sixes", 24, 39)]
    assert (house.move(undo=True)[0], boxes()) == (202, [*earlier, last])


def test_a_restore_names_the_days_that_have_no_week_yet(house):
    backup = house.bench.get("/api/backup.zip")
    house.bench.stale_by = timedelta(hours=1)
    house.cut_the_power()
    house.press(pair(3, 5))
    with staged(io.BytesIO(backup), "It", home := house.bench.home) as new:
        assert "will be none, in place of Tue Thu Fri (no week yet)." in preview(new.files, home)
