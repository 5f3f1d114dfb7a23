import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.cli.yahtzee import parse_values
from tests.samples import DAYS, fixture, picture, write_video

ROLL = ("--blue", 3, "--white", 5)


def test_days_from_values(bluesday):
    ran = bluesday("days", *ROLL, "--json")
    assert (ran.status, ran.json) == (
        0,
        [{"status": "ok", "blue": 3, "white": 5, "case": "weekdays", "days": DAYS[3, 5]}],
    )


def test_two_bare_values_are_dice_unless_they_name_files(bluesday, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert bluesday("days", 3, 5, "--json").json == bluesday("days", *ROLL, "--json").json
    for name in "35":
        (tmp_path / name).write_bytes(fixture("roll-2-2").read_bytes())
    assert [got["days"] for got in bluesday("days", 3, 5, "--json").json] == [DAYS[2, 2]] * 2


def test_a_closed_standard_output_is_an_error_without_a_traceback():
    done = subprocess.run(
        f"{sys.executable} -m firmware odds >&-", shell=True, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n"), "closed" in done.stderr) == (2, 1, True)


def test_a_refusal_gives_the_places_of_its_dice_and_doubts(bluesday):
    covered, white = bluesday("days", "--json", fixture("covered"), fixture("two-white")).json
    assert [(len(got["dice"]), len(got["doubts"])) for got in (covered, white)] == [(1, 1), (2, 0)]
    assert covered["doubts"][0].keys() == {"x", "y", "size", "colour", "reason"}
    assert {"x", "y", "size"} < white["dice"][0].keys()


def test_start_over_exits_1(bluesday):
    ran = bluesday("days", "--blue", 1, "--white", 6, "--json")
    assert (ran.status, ran.json) == (1, [{"status": "start_over", "blue": 1, "white": 6, "days": []}])


def test_the_week_is_drawn_with_three_markers_from_the_first_day(bluesday, home):
    home.settings.write_text('first_day = "Monday"')
    lines = bluesday("days", "--blue", 2, "--white", 3, "--explain").out.splitlines()
    assert lines[2].split() == ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    assert lines[3].split()[:7] == [".", "(B)", ".", ".", "(S)", ".", "(*)"]
    assert "mark Tuesday, the bluesday" in lines[6]


def test_typed_values_do_not_load_opencv():
    code = "import sys, firmware.cli as c; sys.exit(c.main(sys.argv[1:]) or 'cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, "days", *map(str, ROLL)], check=False).returncode == 0


def test_several_photos_give_the_highest_status_and_store_nothing(bluesday, home):
    ran = bluesday("days", "--json", fixture("roll-3-5"), fixture("three-dice"))
    assert (ran.status, [got["status"] for got in ran.json]) == (1, ["ok", "refused"])
    assert ran.json[0]["source"] == str(fixture("roll-3-5"))
    assert not list(home.data.iterdir())


def test_the_first_named_colour_plays_blue(bluesday):
    assert (
        bluesday("days", "--json", "--dice", "red,yellow", fixture("red-yellow")).json[0]["days"]
        == DAYS[3, 5]
    )
    assert (
        bluesday("days", "--json", "--dice", "yellow,red", fixture("red-yellow")).json[0]["days"]
        == DAYS[5, 3]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("days --blue 7 --white 1", "1 to 6"),
        ("days --blue 3", "both"),
        ("days", "photos"),
        ("days 3 7", "not '7'"),
        ("days 3 5 --annotate seen", "photos"),
        ("run --mode poker", '"days", "yahtzee"'),
        ("read a.jpg --stages", "--annotate"),
        ("days missing.jpg", "missing.jpg"),
        ("days --last", "yet"),
        ("days --dice red,pink a.jpg", "two colours"),
        ("days --blue 1 --white 1 --week 2027-01-01", "--ics"),
        ("days --blue 1 --white 1 --ics a.ics --week 1/2/2027", "2027-01-31"),
        ("days --blue 1 --white 1 --ics a.ics --week 9999-12-31", "outside the calendar"),
        ("yahtzee 1 2 3 4", "five dice"),
        ("yahtzee 44217", "not '7'"),
        ("yahtzee 4 4 x 1 6", "not 'x'"),
        ("yahtzee 44216 --keep 4,4,4", "cannot keep"),
        ("yahtzee 44216 --rolls-left 3", "invalid choice"),
        ("run --camera usb:x", "usb:0"),
        ("run --camera missing.mp4", "missing.mp4"),
        ("check nowhere", "labels.jsonl"),
        ("history --since yesterday", "not a date"),
    ],
)
def test_bad_input_gets_one_clear_line_and_exit_2(bluesday, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    ran = bluesday(*arguments.split())
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert message in ran.err


@pytest.mark.parametrize("hand", ["4 4 2 1 6", "44216", "4,4,2,1,6", "4, 4, 2, 1, 6"])
def test_a_hand_may_be_typed_several_ways(bluesday, hand):
    expected = {
        "status": "ok",
        "values": [1, 2, 4, 4, 6],
        "keep": [4, 4],
        "rolls_left": 2,
        "chance": "113/3888",
    }
    assert bluesday("yahtzee", "--json", *hand.split()).json == [expected]


@given(st.lists(st.integers(1, 6)), st.sampled_from(["", " ", ",", ", "]))
def test_typed_values_come_back_as_typed(values, between):
    assert parse_values(between.join(map(str, values))) == values


def test_yahtzee_from_a_photo_with_your_own_keep(bluesday):
    five, four = bluesday(
        "yahtzee", "--json", "--keep", "6", fixture("hand-12446"), fixture("hand-6661")
    ).json
    assert (five["chance"], five["your_chance"], four["reason"]) == ("113/3888", "221/17496", "dice_count")


def test_odds(bluesday):
    (odds,) = bluesday("odds", "--json").json
    assert (odds["turn"], odds["cases"][1]) == ("347897/7558272", {"groups": [4, 5], "chance": "25/7776"})
    assert all(text in bluesday("odds").out for text in ("4.60%", "1 in 21.7", "125/23328"))


@pytest.fixture
def clip(tmp_path):
    frames = [picture("empty")] * 12
    for name in ("roll-3-5", "roll-2-2"):
        frames += [np.roll(picture(name), 9 * n, 1) for n in range(6, 0, -1)] + [picture(name)] * 15
    return write_video(tmp_path / "clip.avi", frames)


def test_auto_plays_a_video_once_and_stores_its_throws(bluesday, clip, monkeypatch):
    monkeypatch.setattr("firmware.cli.run.typed_lines", list)
    ran = bluesday("run", "--json", "--auto", "--no-gpio", "--camera", clip)
    assert (ran.status, [got["days"] for got in ran.json]) == (0, [DAYS[3, 5], DAYS[2, 2]])
    assert bluesday("fairness", "--json").json[0]["rolls"] == 2


@pytest.mark.slow
def test_enter_is_the_button_and_the_end_of_input_ends_the_run():
    command = [
        sys.executable,
        "-m",
        "firmware",
        "run",
        "--json",
        "--no-gpio",
        "--camera",
        fixture("roll-3-5"),
    ]
    done = subprocess.run(command, input=b"\n\nm\n\n", capture_output=True, check=True, timeout=60)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(got["status"], got.get("repeat")) for got in answers] == [
        ("ok", None),
        ("ok", True),
        ("refused", None),
    ]


def test_run_without_a_camera_points_to_the_demo_and_exits_3(bluesday, plug):
    ran = bluesday("run")
    assert (ran.status, "No camera" in ran.err, "bluesday demo" in ran.err) == (3, True, True)


@pytest.mark.slow
def test_the_demo_repeats_for_a_seed_and_leaves_the_history_alone(bluesday, home):
    first, second = (bluesday("demo", "--json", "--seed", 1) for _ in range(2))
    assert (first.status, len(first.json)) == (0, 3)
    assert [got["days"] for got in first.json] == [DAYS[got["blue"], got["white"]] for got in second.json]
    assert not list(home.data.iterdir())


@pytest.mark.slow
def test_the_demo_plays_a_turn_and_keeps_what_it_is_told_to(bluesday):
    turn = bluesday("demo", "--json", "--mode", "Yahtzee", "--seed", 2).json
    assert [got["rolls_left"] for got in turn] == [2, 1, 0]
    assert turn[1]["values"].count(turn[0]["keep"][0]) >= len(turn[0]["keep"])
