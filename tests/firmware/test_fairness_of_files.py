"""`bluesday fairness PATH...`, on photos, folders and videos."""

import shutil
import sys
from dataclasses import replace

import pytest

from firmware.cli.counting import Count
from firmware.core.games.dice import DiceGame
from procedure.dice import Colour
from tests.samples import FIXTURES, die
from vision.results import Reading

ROLL, CLIPS = FIXTURES / "roll-3-5.jpg", FIXTURES / "clips"


def faces(report):
    """Each die's faces, as often as they were counted."""
    return {
        die["colour"]: [face for face, count in enumerate(die["counts"], 1) for _ in range(count)]
        for die in report["dice"]
    }


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "throws").mkdir()
    for name in ("roll-3-5.jpg", "roll-1-6.jpg", "dark.jpg"):
        shutil.copy(FIXTURES / name, tmp_path / "throws")
    return tmp_path / "throws"


def test_a_photo_counts_once_however_often_and_under_whatever_name_it_is_given(bluesday, folder):
    (folder / "link.jpg").symlink_to(folder / "roll-1-6.jpg")
    ran = bluesday("fairness", "--json", folder, folder / "roll-3-5.jpg", ROLL, folder / "dark.jpg")
    (report,) = ran.json
    assert faces(report) == {"blue": [1, 3], "white": [5, 6]}
    assert (report["rolls"], report["start_overs"], report["refusals"], report["copies"]) == (2, 1, 1, 4)
    assert [(it["source"], it["reason"]) for it in report["refused"]] == [
        (str(folder / "dark.jpg"), "unclear")
    ]
    assert (report["dice"][0]["intervals"][2], ran.status) == ([0.09453, 0.90547], 0)


def test_the_terminal_names_the_refusals_and_says_why_they_matter(bluesday, folder):
    said = bluesday("fairness", folder).out
    assert f"Refused {folder / 'dark.jpg'}: " in said and "50.0%   9.5% to  90.5%" in said
    assert "Counted 2 throws, and refused 1." in said and "can bias the count" in said


def test_a_folders_videos_count_but_not_the_clip_of_a_live_photo(bluesday, folder):
    shutil.copy(CLIPS / "long-frames.mp4", folder)
    shutil.copy(CLIPS / "turned.mp4", folder / "roll-1-6.MOV")
    (report,) = bluesday("fairness", "--json", folder, CLIPS / "long-frames.mp4").json
    assert (faces(report), report["copies"]) == ({"blue": [1, 3, 3, 6], "white": [2, 5, 5, 6]}, 2)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["days", "dice"])
def test_a_die_that_lies_still_while_another_is_thrown_is_not_counted_again(bluesday, mode):
    (report,) = bluesday("fairness", "--json", "--mode", mode, CLIPS / "one-by-one.mp4").json
    assert faces(report) == {"blue": [3, 6], "white": [2, 5]}


@pytest.mark.slow
def test_a_video_gives_the_same_values_twice_and_the_time_of_each_refusal(bluesday):
    (report,) = bluesday(
        "fairness", "--json", CLIPS / "same-values-twice.mp4", CLIPS / "two-refusals.mp4"
    ).json
    assert faces(report) == {"blue": [2, 2, 3], "white": [2, 2, 5]}
    assert [(round(it["at_s"]), it["reason"]) for it in report["refused"]] == [(3, "colours"), (6, "colours")]


@pytest.mark.parametrize(
    ("photo", "flags", "mode", "rolls"),
    [
        ("one-die", [], "dice", 1),
        ("one-die", ["--mode", "days"], "days", 0),
        ("roll-3-5", [], "days", 1),
        ("roll-3-5", ["--mode", "dice"], "dice", 1),
        ("red-yellow", [], "dice", 1),
        ("red-yellow", ["--dice", "red,yellow"], "days", 1),
        ("roll-3-5", ["--dice", "red,yellow"], "days", 0),
    ],
)
def test_the_flags_or_else_the_pictures_choose_between_the_pair_and_any_dice(
    bluesday, photo, flags, mode, rolls
):
    ran = bluesday("fairness", "--json", *flags, FIXTURES / f"{photo}.jpg")
    (report,) = ran.json
    assert (report["mode"], report["rolls"], report["refusals"], ran.status) == (
        mode,
        rolls,
        1 - rolls,
        1 - rolls,
    )
    assert ("--mode dice tests any dice" in report["verdict"]) == (not rolls)


@pytest.mark.slow
def test_enough_photos_give_a_verdict_and_the_bias_that_it_could_miss(bluesday):
    (report,) = bluesday("fairness", "--json", *FIXTURES.glob("roll-?-?.jpg")).json
    assert [(die["counts"], die["flagged"]) for die in report["dice"]] == [([6] * 6, False)] * 2
    assert (
        f"In 36 throws of a die, a face that comes up {report['dice'][0]['could_miss']:.1%}"
        in report["verdict"]
    )


def test_a_die_on_the_border_of_two_colours_is_tested_as_the_commoner():
    count, border = Count(DiceGame()), {Colour.RED: 0.55, Colour.YELLOW: 0.45}
    for seen in (
        replace(die(1, "red"), colour_odds=border),
        die(2, "yellow"),
        die(3, "yellow"),
        die(4, "red"),
        die(5, "yellow"),
    ):
        count.add(Reading((seen,)), {})
    assert faces(count.report()) == {"yellow": [1, 2, 3, 5], "red": [4]}


def test_no_file_is_made_or_changed_even_a_damaged_one(bluesday, home, folder, tmp_path, caplog):
    shutil.copy(FIXTURES / "formats/history-v1.sqlite3", home.history)
    for path in (home.taught, home.calibration, home.learnt, home.settings):
        path.write_text("{damaged")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert bluesday("fairness", "--json", folder).json[0]["rolls"] == 2
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert "What was taught cannot be used" in caplog.text


def test_a_bad_path_is_named_and_the_rest_are_counted(bluesday, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("Not a picture.")
    for name, cause in (
        ("gone.jpg", "No such file"),
        ("empty", "no photos or videos"),
        ("notes.txt", "no photo"),
    ):
        ran = bluesday("fairness", tmp_path / name)
        assert (ran.status, ran.out, name in ran.err, cause.lower() in ran.err.lower()) == (2, "", True, True)
    ran = bluesday("fairness", "--json", tmp_path / "gone.jpg", ROLL)
    assert ([got["status"] for got in ran.json], ran.json[1]["rolls"], ran.status) == (["error", "ok"], 1, 2)
    assert "--since is for the history" in bluesday("fairness", ROLL, "--since", "2027-01-01").err


def test_a_terminal_shows_how_far_into_a_video_it_has_come(bluesday, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    ran = bluesday("fairness", "--json", CLIPS / "long-frames.mp4")
    assert "0:01 into the video" in ran.err and ran.json[0]["rolls"] == 2
