"""What a camera learns of its tray, and what it then notices. The frames are rendered."""

import math
import random
import subprocess
import sys
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from procedure.dice import Colour
from tests.rendered_rig import HEIGHT, WIDTH, RenderedRig
from tests.samples import FIXTURES, die
from vision.results import Doubt, Flat, Reading, Reason, Refusal, values_of
from vision.stages.pair import KnownPair
from vision.stream.changes import spots_of
from vision.tray import learning
from vision.tray.floor import floor_from
from vision.tray.learning import Landing, Learnt, Snapshot, Survey
from vision.tray.reading import TrayReader

PAIR = (Colour.BLUE, Colour.WHITE)
RIGS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]


def survey_of(rng, size=0.08, lean=0, **more):
    """Two dice under a lens that adds a slant of 0.7 across the picture."""
    places = [(rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.6)) for _ in range(2)]
    slants = [(0.7 * (x - 0.5) + lean + rng.gauss(0, 0.04), 0.7 * (y - 0.4) + 0.1) for x, y in places]
    dice = (Landing(x=x, y=y, size=size, slant=slant) for (x, y), slant in zip(places, slants, strict=True))
    return Survey(snapshot=Snapshot(b"", tuple(dice)), **more)


@pytest.mark.parametrize("seed", range(30))
def test_ten_throws_teach_the_size_the_slant_and_the_pair_though_three_are_bad(seed):
    rng, learnt, pair = random.Random(seed), Learnt(), KnownPair(colours=PAIR, contrast=(-0.4, -1, -1.6))
    bad = rng.sample(range(10), 3)
    for number in range(10):
        assert (learnt.die_share, learnt.pair, learnt.landing_box) == (None,) * 3
        assert (learnt.flat is not None) == (min(number, *bad) >= 5), "five that agree teach it early"
        odd = survey_of(rng, size=0.2, lean=0.6), replace(pair, contrast=(1, 1, 1))
        learnt = learning.after_throw(learnt, *(odd if number in bad else (survey_of(rng), pair)))
    flat = learnt.flat
    in_the_middle = complex(*flat.slant) + flat.per_px * complex(0.5 - flat.x, 0.4 - flat.y)
    assert (learnt.die_share, learnt.pair) == (0.08, pair)
    assert in_the_middle == pytest.approx(0.1j, abs=0.04) and flat.per_px == pytest.approx(0.7, abs=0.12)


def test_it_follows_a_change_of_dice_keeps_little_and_after_a_knock_keeps_only_the_dice():
    rng, learnt = random.Random(0), Learnt()
    for size in [0.08] * 94 + [0.05] * 6:
        learnt = learning.after_throw(learnt, survey_of(rng, size))
    assert (learnt.die_share, learnt.count, len(learnt.throws), len(learnt.snapshots)) == (0.05, 100, 30, 5)
    knocked = learning.after_throw(learnt, survey_of(rng, moved=True))
    assert (knocked.die_share, knocked.count, knocked.flat, knocked.knows_floor) == (0.05, 1, None, False)


def test_neither_glare_nor_pressing_again_and_again_changes_the_floor():
    rng = random.Random(0)
    learnt = learning.from_calibration(survey := survey_of(rng))
    assert learnt.knows_floor
    assert learning.with_snapshot(learnt, survey) == learnt
    assert learning.with_snapshot(learnt, survey_of(rng, blind=True)) == learnt


def test_learning_loads_neither_opencv_nor_numpy():
    program = "import sys, vision.tray.learning; print({'cv2', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@cache
def floor_of(seed):
    rig, learnt = RenderedRig(seed), Learnt()
    for _ in range(4):
        frame = rig.frame(dice := rig.throw(PAIR))
        learnt = learning.after_throw(learnt, TrayReader(None, learnt).survey(frame, rig.reading_of(dice)))
    return learnt


def apart(rig):
    while math.dist(*map(rig.place_of, dice := rig.throw(PAIR))) < 3 * rig.view.die_px:
        pass
    return dice


@pytest.mark.parametrize("seed", RIGS)
def test_shadows_a_dimmer_lamp_a_person_and_crumbs_cost_no_answer(seed):
    rig, tray = RenderedRig(seed), TrayReader(None, floor_of(seed))
    for exposure in (1, 0.6, 0.3):
        rig.tray.optics = replace(rig.tray.optics, exposure=exposure, warmth=0.25 * (1 - exposure))
        rig.move_lamp()
        rig.drop_crumb()
        survey = tray.survey(rig.frame(dice := rig.throw(PAIR), rig.shadow, rig.person), rig.reading_of(dice))
        assert (survey.obstacle, survey.moved) == (None, False)


@pytest.mark.parametrize("seed", RIGS)
@pytest.mark.parametrize("hidden_by", ["a card", "the sun", "nothing", "a lost half"])
def test_a_die_that_the_reader_misses_is_noticed_and_pointed_at(seed, hidden_by):
    rig, tray = RenderedRig(seed), TrayReader(None, floor_of(seed))
    read, missed = apart(rig)
    missed = replace(missed, style=rig.tray.styles[Colour.GREEN if seed % 3 else Colour.RED])
    covers = {"a card": [rig.card_over(missed)], "the sun": [rig.sun_on(missed)]}.get(hidden_by, [])
    frame = rig.frame([read, missed], *covers)
    if hidden_by == "a lost half":
        frame[HEIGHT // 2 :] = 128
    survey = tray.survey(frame, rig.reading_of([read]))
    assert (survey.obstacle.reason, survey.moved) == (Reason.COVERED, False)
    assert survey.blind == (hidden_by in ("the sun", "a lost half"))
    spot = survey.obstacle.doubts[0]
    assert hidden_by == "a lost half" or math.dist((spot.x, spot.y), rig.place_of(missed)) < rig.view.die_px


@pytest.mark.parametrize("seed", [1, 5, 17])
def test_a_card_of_the_floors_own_colour_is_noticed_where_it_hides_grain(seed):
    rig, tray = RenderedRig(seed), TrayReader(None, floor_of(seed))
    read, missed = apart(rig)
    (x, y), reach = rig.place_of(missed).astype(int), round(rig.view.die_px * 0.8)
    frame = rig.frame([read])
    for blur_px in (0.5, 1, 1.5, 2, 3):
        assert not tray.survey(cv2.GaussianBlur(frame, (0, 0), blur_px), rig.reading_of([read])).obstacle
    card = frame[y - reach : y + reach, x - reach : x + reach]
    card[:] = card.mean((0, 1))
    assert tray.survey(frame, rig.reading_of([read])).obstacle.reason is Reason.COVERED


def test_glare_is_noticed_on_a_floor_that_is_nearly_white():
    rig, learnt = RenderedRig(0), Learnt()
    pale = np.full((HEIGHT, WIDTH, 3), (246, 242, 228), np.uint8)
    for _ in range(4):
        survey = TrayReader(None, learnt).survey(pale, rig.reading_of(rig.throw(PAIR)))
        learnt = learning.after_throw(learnt, survey)
    (read, missed), tray = apart(rig), TrayReader(None, learnt)
    assert tray.survey(pale, rig.reading_of([read])).obstacle is None
    burnt = cv2.circle(pale.copy(), rig.place_of(missed).astype(int).tolist(), 30, (255, 255, 255), -1)
    assert tray.survey(burnt, rig.reading_of([read])).blind


def test_a_place_that_dice_have_always_covered_is_watched_though_a_crumb_lies_beside_it():
    floor, learnt = np.full((HEIGHT, WIDTH, 3), (60, 120, 40), np.uint8), Learnt()
    cv2.circle(floor, (236, 140), 3, (230, 230, 230), -1)
    for x in (60, 110, 300, 340):
        dice = tuple(replace(die(3), x=at, y=y, size=30) for at, y in ((190, 140), (x, 60 + x % 160)))
        learnt = learning.after_throw(learnt, TrayReader(None, learnt).survey(floor, Reading(dice)))
    covered = cv2.rectangle(floor.copy(), (200, 125), (228, 155), (40, 40, 200), -1)
    assert TrayReader(None, learnt).survey(covered, Reading(dice[1:])).obstacle.reason is Reason.COVERED


def test_a_thing_that_stays_through_three_throws_has_become_the_floor():
    rig, learnt, refused = RenderedRig(0), floor_of(0), []
    under, *_ = rig.throw(PAIR)
    card = rig.card_over(under)
    while len(refused) < 5:
        if math.dist(*map(rig.place_of, (under, *(dice := rig.throw(PAIR[:1]))))) > 3 * rig.view.die_px:
            survey = TrayReader(None, learnt).survey(rig.frame(dice, card), rig.reading_of(dice))
            refused, learnt = [*refused, bool(survey.obstacle)], learning.with_snapshot(learnt, survey)
    assert refused[0] and not any(refused[3:])


@pytest.mark.parametrize("seed", RIGS)
def test_a_knock_and_another_tray_are_told_from_a_thing_in_the_way(seed):
    tray, knocked = TrayReader(None, floor_of(seed)), RenderedRig(seed)
    knocked.knock(tilt_deg=20)
    frame = knocked.frame(dice := knocked.throw(PAIR))
    assert tray.survey(frame, knocked.reading_of(dice)).moved
    assert tray.survey(frame[: HEIGHT // 2], knocked.reading_of(dice)).moved
    assert tray.survey(cv2.imread(str(FIXTURES / "roll-3-5.jpg")), knocked.reading_of(dice)).moved


@pytest.mark.parametrize("seed", RIGS)
def test_a_doubt_about_a_crumb_or_the_tray_itself_is_dropped_and_one_about_a_die_is_not(seed):
    rig = RenderedRig(seed)
    frame = rig.frame(dice := sorted(apart(rig), key=lambda die: die.style.colour is Colour.WHITE))
    sure, white = rig.reading_of(dice).dice

    def with_doubt_at(x, y, picture):
        doubt = Doubt(x=x, y=y, size=white.size, colour=Colour.WHITE, reason=Reason.UNCLEAR, is_die=False)
        refusal = Refusal(Reason.UNCLEAR, "", (sure,), (doubt,))
        return TrayReader(lambda *_, **__: refusal, floor_of(seed)).read(picture, 1)

    crumb = cv2.circle(rig.frame(dice[:1]), (round(white.x), round(white.y)), 3, (20, 20, 20), -1)
    assert isinstance(with_doubt_at(white.x, white.y, frame), Refusal)
    assert with_doubt_at(white.x, white.y, crumb) == with_doubt_at(36, 28, frame) == Reading((sure,))


def test_a_mark_that_has_always_been_there_is_no_die_however_sure_the_reader_is():
    rig, learnt = RenderedRig(0), Learnt()
    mark, die = apart(rig)
    for _ in range(4):  # It is mostly overlooked.
        frame = rig.frame([mark, *(dice := rig.tray.throw([(Colour.WHITE, 3)], [mark])[1:])])
        learnt = learning.after_throw(learnt, TrayReader(None, learnt).survey(frame, rig.reading_of(dice)))
    both, another = rig.reading_of([mark, die]), replace(mark, style=die.style)
    tray = TrayReader(lambda *_, **__: both, learnt)
    assert tray.read(rig.frame([mark, die]), 1) == rig.reading_of([die])
    assert tray.read(rig.frame([another, die]), 1) == both


def test_a_small_old_crumb_on_a_white_floor_is_no_1_and_a_pip_on_the_bare_floor_is():
    rig, learnt = RenderedRig(0), Learnt()
    speck, die = rig.reading_of(apart(rig)).dice
    bare = np.full((HEIGHT, WIDTH, 3), 230, np.uint8)
    with_speck = cv2.circle(bare.copy(), (int(speck.x), int(speck.y)), 2, (110, 110, 110), -1)
    for floor, dice in ((with_speck, (die,)), (bare, (speck, die))):
        for _ in range(4):
            learnt = learning.after_throw(
                learnt, TrayReader(None, Learnt()).survey(floor, rig.reading_of(rig.throw(PAIR[:1])))
            )
        assert TrayReader(lambda *_, **__: Reading((speck, die)), learnt).read(with_speck, 1).dice == dice


def test_a_die_just_outside_the_tray_area_is_pointed_at_and_one_further_off_is_not(reader):
    rig = RenderedRig(0)
    dice = sorted(apart(rig), key=lambda die: rig.place_of(die)[0])
    while (gap := (rig.place_of(dice[1]) - rig.place_of(dice[0]))[0]) < 5 * rig.view.die_px:
        dice = sorted(apart(rig), key=lambda die: rig.place_of(die)[0])
    frame, x, obstacles = rig.frame(dice), rig.place_of(dice[1])[0], []
    for edge_px in (x - rig.view.die_px, x - gap + rig.view.die_px):
        tray = TrayReader(reader.read, floor_of(0), (0, 0, edge_px / WIDTH, 1))
        reading = tray.read(frame, 9)
        assert values_of(reading.dice) == [dice[0].faces[2]]
        obstacles.append(tray.survey(frame, reading).obstacle)
    assert (obstacles[0].reason, obstacles[1]) == (Reason.CUT_OFF, None)
    assert obstacles[0].doubts[0].x == pytest.approx(x, abs=5)


@pytest.mark.parametrize("seed", RIGS)
@pytest.mark.parametrize("count", [1, 2])
def test_a_tilted_camera_makes_no_flat_die_lean_and_a_leaning_die_is_no_knock(reader, seed, count):
    rig, plain = RenderedRig(seed), TrayReader(reader.read, Learnt())
    frame = rig.frame(apart(rig))
    tray = TrayReader(
        reader.read, known := learning.from_calibration(plain.survey(frame, plain.read(frame, 9)))
    )
    leaning = rig.frame(rig.leaning(apart(rig)[:count], lean_deg=40))
    unexcused = reader.read(leaning, tray.die_px(leaning), flat=known.flat.moved(WIDTH), still_s=9)
    assert tray.read(leaning, 9) == unexcused
    rig.knock(tilt_deg=20)
    reading = tray.read(frame := rig.frame(dice := apart(rig)[:count]), 9)
    assert len(spots_of(reading)) == len(dice)
    assert getattr(reading, "reason", None) is not Reason.LEANING and tray.survey(frame, reading).moved


@pytest.mark.parametrize(
    "jpeg",
    [b"", b"\xff\xd8\xff", cv2.imencode(".jpg", np.zeros((900, 900, 3), np.uint8))[1].tobytes()],
    ids=len,
)
def test_damaged_snapshots_are_left_out_of_the_floor(jpeg):
    good = floor_of(0).snapshots
    bad = tuple(replace(shot, jpeg=jpeg) for shot in good)
    assert floor_from(Learnt(snapshots=(*good[:3], bad[3]))) and not floor_from(Learnt(snapshots=bad))


@pytest.mark.parametrize(("lean_deg", "moved"), [(10, False), (22, True), (35, False)])
def test_with_no_floor_to_go_by_a_lone_die_that_is_a_little_off_flat_means_a_knock(lean_deg, moved):
    lone = replace(die(3, x=100), slant=(math.sin(math.radians(lean_deg)), 0))
    tray = TrayReader(None, Learnt(flat=Flat(x=0, y=0, slant=(0, 0), per_px=0)))
    assert tray.survey(np.zeros((240, 320, 3), np.uint8), Reading((lone,))).moved == moved


def test_dice_that_lean_alike_are_never_to_be_thrown_again_whatever_the_reader_says():
    sure = replace(die(3, x=100), slant=(0.4, 0))
    doubt = Doubt(x=200, y=100, size=50, colour=Colour.BLUE, slant=(0.45, 0), reason=Reason.LEANING)
    leaning = Refusal(Reason.LEANING, "Throw it again.", (sure,), (doubt,))
    tray = TrayReader(lambda *_, **__: leaning, Learnt(flat=Flat(x=0, y=0, slant=(0, 0), per_px=0)))
    refusal = tray.read(np.zeros((240, 320, 3), np.uint8), 1)
    assert (refusal.reason, refusal.doubts[0].reason) == (Reason.UNCLEAR,) * 2
    assert refusal.message.startswith("The camera has moved")
