"""The whole device learns its tray from play, keeps that, and notices when it changes."""

import json
import zipfile
from dataclasses import replace
from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firmware.core.commands import Calibrate, ForgetCalibration, SetTray
from firmware.core.learning import MOVED
from firmware.storage.backup import make_backup
from firmware.storage.calibration import load_calibration, load_learnt, save_learnt
from procedure.dice import Colour
from tests.benchmarks import year
from tests.rendered_rig import RenderedRig
from tests.rig import running
from tests.samples import FIXTURES
from vision.tray.floor import floor_from
from vision.tray.learning import Learnt, Survey, after_throw

PAIR = (Colour.BLUE, Colour.WHITE)
SAMPLE = FIXTURES / "formats/learnt-v1.json"


def calibration_of(rig):
    return rig.device.loop.snapshot.state.calibration


def do(rig, command):
    rig.device.loop.post(command)
    rig.device.loop.wait_until_shown()


@pytest.mark.slow
def test_ten_throws_calibrate_it_and_a_knock_is_said_once_and_stores_nothing_twice(home):
    tray = RenderedRig(0)
    with running(home) as rig:
        for _ in range(11):
            rig.press(tray.frame(dice := tray.throw(PAIR)))
        learnt = calibration_of(rig).learnt
        assert learnt.die_share * 384 == pytest.approx(tray.view.die_px, rel=0.1)
        assert learnt.flat and learnt.pair.colours == PAIR and learnt.knows_floor and learnt.landing_box
        assert (load_learnt(home.learnt).count, home.calibration.exists()) == (10, False)
        tray.knock(tilt_deg=20)
        assert rig.press(tray.frame(dice))["repeat"]
        said = []
        for _ in range(2):
            assert rig.press(tray.frame(dice := tray.throw(PAIR)))["white"] == dice[1].faces[2]
            said.append(MOVED in rig.screen.lines)
        assert said == [True, False]
    assert load_learnt(home.learnt) == calibration_of(rig).learnt
    assert "learnt.json" in zipfile.ZipFile(BytesIO(make_backup(home).content)).namelist()


def test_once_calibrated_a_total_lacks_no_die_and_forgetting_keeps_only_the_tray_area(home):
    tray, area = RenderedRig(0), (0.02, 0.02, 0.98, 0.98)
    with running(home, mode="dice") as rig:
        rig.camera.scene = tray.frame(tray.throw(PAIR))
        do(rig, Calibrate())
        do(rig, SetTray(area))
        dice = tray.throw(PAIR)
        refused = rig.press(tray.frame(dice, tray.sun_on(dice[0])))
        assert (refused["reason"], refused["message"][:5]) == ("covered", "Glare")
        assert [refused["doubts"][0][axis] for axis in "xy"] == pytest.approx(tray.place_of(dice[0]), abs=20)
        assert rig.press(tray.frame(dice))["total"] == sum(die.faces[2] for die in dice)
        assert calibration_of(rig) == load_calibration(home.calibration)
        do(rig, ForgetCalibration())
    assert (load_calibration(home.calibration).tray, home.learnt.exists()) == (area, False)


def test_what_cannot_be_saved_is_still_learnt_and_costs_no_answer(home):
    tray = RenderedRig(0)
    home.learnt.mkdir()
    with running(home) as rig:
        assert "warning" not in rig.press(tray.frame(tray.throw(PAIR)))
        assert calibration_of(rig).learnt.count == 1


def test_the_first_version_opens_whole(home):
    learnt = load_learnt(SAMPLE)
    assert (learnt.count, learnt.pair.colours, len(learnt.throws)) == (10, PAIR, 10)
    assert floor_from(learnt).in_tray.any()
    save_learnt(home.learnt, learnt)
    assert load_learnt(home.learnt) == learnt


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize(
    "damage", [b"", b"\xff", b"[]", SAMPLE.read_bytes()[:999], b'{"version": 2}'], ids=len
)
def test_damage_costs_only_the_learning_which_begins_from_any_releases_calibration(home, version, damage):
    home.calibration.write_bytes((FIXTURES / f"formats/calibration-v{version}.json").read_bytes())
    whole = load_calibration(home.calibration)
    home.learnt.write_bytes(damage)
    assert load_calibration(home.calibration) == whole and not make_backup(home).faults
    assert whole.known_for(whole.camera) == Learnt(
        camera=whole.camera, die_share=whole.die_share, flat=whole.flat
    )
    assert whole.die_share and whole.known_for("another") == Learnt(camera="another")


def places_in(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places_in(inner)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(0, 10**4), st.sampled_from([None, "", "x", [], {}, [[]], 0, -1, 1, 9, 1e300, float("nan")])
)
def test_any_one_bad_value_is_either_refused_or_harmless(home, where, value):
    places = list(places_in(stored := json.loads(SAMPLE.read_text())))
    holder, key = places[where % len(places)]
    holder[key] = value
    home.learnt.write_text(json.dumps(stored))
    learnt, whole = load_learnt(home.learnt), load_learnt(SAMPLE)
    after = after_throw(learnt, Survey(snapshot=whole.snapshots[0]))
    assert after.count == learnt.count + 1 and bool(floor_from(after)) == (learnt != Learnt())


def test_with_auto_dice_that_leave_before_they_are_read_get_a_refusal(home):
    tray, device = RenderedRig(0), year.Device(home, year.DiceGame(), learns=True)
    empty, dice = tray.frame([]), tray.throw(PAIR)
    blank = replace(dice[0], style=replace(dice[0].style, marks=dice[0].style.marks[:1] * 6))
    unreadable = tray.frame([blank, dice[1]])
    cv2.line(
        unreadable,
        *(np.add(tray.place_of(blank), step).astype(int).tolist() for step in (-9, 9)),
        (0, 0, 0),
        9,
    )
    assert device.watch(empty) == device.watch(unreadable) == []
    (refused,) = device.watch(empty)
    assert "left before I could read" in refused.refusal.message


@pytest.mark.parametrize(
    ("seed", "throws"), [(3, 14), *(pytest.param(n, 80, marks=pytest.mark.slow) for n in (0, 1, 2))]
)
def test_a_short_year_has_no_roll_wrong_lost_or_stored_twice(seed, throws):
    chances = year.CHANCES | {
        "knock": max(0.08, 3 / throws),
        "crumb": 0.1,
        "lamp": 0.1,
        "leaning": 0,
        "hidden": 0,
    }
    count = year.play(seed, throws, ways=(True,), chances=chances)[True]
    assert count["knocks"] and count["flat", "right"] + count["flat", "refused"] == throws
    assert count["flat", "refused"] <= 1 + throws // 20
