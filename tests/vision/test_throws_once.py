"""Every throw is answered once, and only throws are: knocks, clearing up, and dice that seem to spin."""

import random
from dataclasses import replace

import cv2
import numpy as np
import pytest

from procedure.dice import Colour
from tests.rendered_rig import RenderedRig
from tests.samples import die, hand, pair
from vision.results import Doubt, Reading, Reason, Refusal, Sighting
from vision.scenes.tray import Tray
from vision.stream import throws
from vision.stream.knocks import Scene, with_history
from vision.stream.observations import AtRest
from vision.stream.stillness import MOTION, Stillness, detail_of, thumbnail
from vision.throws import throws_in

EMPTY = Refusal(Reason.NO_DICE, "")


def answers(*sights):
    """What is answered with no press. A bare outcome is a rest that does not last."""
    tray, given = throws.TrayState(status=throws.TrayStatus.EMPTY_AT_START), []
    for sight in sights:
        rest = sight if isinstance(sight, AtRest) else AtRest(sight)
        if missed := throws.left_unread(tray, rest):
            tray, given = throws.after_answer(tray, missed), [*given, missed.message]
        tray, is_new = throws.after_rest(tray, rest)
        given += [rest.outcome] * is_new
    return given


@pytest.mark.parametrize("seed", range(50))
def test_clearing_the_tray_by_handfuls_and_nudging_what_is_left_is_no_throw(seed):
    rng = random.Random(seed)
    thrown = hand([rng.randint(1, 6) for _ in range(5)])
    left, sights = list(thrown.dice), []
    while len(left) > 1:
        left = rng.sample(left, rng.randrange(1, len(left)))
        if rng.random() < 0.5:  # The hand hides them all for a moment.
            sights += [EMPTY, Reading(tuple(left))]
        for _ in range(rng.randint(1, 3)):
            left[at] = left[at := rng.randrange(len(left))].moved(1, 0, rng.uniform(15, 60))
            sights.append(Reading(tuple(left)))
    again = hand([thrown.dice[0].value], x=900)
    assert answers(thrown, *sights, EMPTY, again) == [thrown, again]


def doubt(reason, x=400, is_die=True):
    return Doubt(x=x, y=100, size=50, colour=Colour.WHITE, reason=reason, is_die=is_die)


@pytest.mark.parametrize("reason", [Reason.MOVING, Reason.UNCLEAR, Reason.UNFAMILIAR])
def test_dice_that_came_to_rest_and_left_unread_are_refused_once(reason):
    unread, next_throw = Refusal(reason, "", (die(2, x=600),), (doubt(reason),)), pair(3, 5)
    assert answers(unread, EMPTY, EMPTY, next_throw) == [throws.LEFT_UNREAD, next_throw]
    assert answers(unread, next_throw) == [throws.LEFT_UNREAD, next_throw]
    read = Reading((die(1, x=400), die(2, x=600)))
    assert answers(unread, read, EMPTY) == [read]


def test_a_die_that_falls_leaning_where_the_last_one_lay_is_refused():
    flat, leaning = Reading((die(6, x=400),)), Refusal(Reason.LEANING, "", doubts=(doubt(Reason.LEANING),))
    assert answers(flat, EMPTY, leaning, EMPTY, leaning) == [flat, leaning]


@pytest.mark.parametrize(("guess", "is_refused"), [(1, True), (6, False), (None, False)])
def test_an_unclear_die_where_the_last_one_lay_is_refused_if_it_seems_another_face(guess, is_refused):
    read = Reading((die(6, x=400),))
    unclear = Refusal(Reason.UNCLEAR, "", doubts=(replace(doubt(Reason.UNCLEAR), guess=guess),))
    assert answers(read, EMPTY, AtRest(unclear, lasting=True)) == [read, *[unclear] * is_refused]


def test_a_hand_that_pauses_with_dice_or_without_is_owed_no_refusal():
    on_a_hand = AtRest(Refusal(Reason.MOVING, "", doubts=pair(1, 1, x=500).dice), held=True)
    a_knuckle = Refusal(Reason.UNCLEAR, "", doubts=(doubt(Reason.UNCLEAR, is_die=False),))
    covering = Refusal(Reason.COVERED, "", pair(3, 5).dice[:1], (doubt(Reason.COVERED, x=200),))
    assert answers(pair(3, 5), covering, EMPTY, on_a_hand, EMPTY, a_knuckle, EMPTY) == [pair(3, 5)]


class RoundedOne:
    """A reader that takes a 1 to spin until it is told that the scene has long been still."""

    def read(self, frame, still_s):
        if not frame.any():
            return EMPTY
        spins = Refusal(Reason.MOVING, "", doubts=(replace(doubt(Reason.MOVING, x=120), y=90),))
        return spins if still_s < 3 else Reading((replace(die(1, x=120), y=90),))


@pytest.mark.parametrize(("noise", "spins"), [(0, False), (2, False), (6, False), (0, True), (2, True)])
def test_a_die_that_is_the_same_from_frame_to_frame_is_at_rest_whatever_it_looks_like(noise, spins):
    rng = np.random.default_rng(0)

    def frame(number):
        picture = cv2.circle(np.full((180, 240, 3), 90, np.uint8), (120, 90), 28, (220,) * 3, -1)
        smear = np.exp(1j * number * spins) * 14 + complex(120, 90)
        cv2.circle(picture, (round(smear.real), round(smear.imag)), 12, (195,) * 3, -1)
        return np.clip(picture + rng.normal(0, noise, (180, 240, 1)), 1, 255).astype(np.uint8)

    frames = [*map(frame, range(15)), *[np.zeros((180, 240, 3), np.uint8)] * 8]
    (throw,) = throws_in(((it, number / 15) for number, it in enumerate(frames)), RoundedOne())
    assert isinstance(throw.outcome, Refusal if spins else Reading)


def scene_of(tray, dice, knock=((1, 0, 0), (0, 1, 0))):
    """What a reader that is sure of everything would see. Its places waver a little."""
    knock, size = np.float32(knock), (tray.view.width, tray.view.height)
    frame = cv2.warpAffine(tray.photograph(dice), knock, size, borderMode=cv2.BORDER_REPLICATE)
    seen = []
    for it in dice:
        x, y = knock @ (*tray.view.project(it.pose.centre)[0, :2], 1) + tray.rng.uniform(-0.4, 0.4, 2)
        slant = tuple(tray.view.slant(it.pose.centre, it.pose.axes[:, 2])[:2])
        seen.append(
            Sighting(x=x, y=y, size=24, value=it.faces[2], colour=it.style.colour, confidence=1, slant=slant)
        )
    return Scene(frame, thumbnail(frame), Reading(tuple(seen)))


def throws_among(*scenes, every_die=False):
    """Which of the scenes are answered, if the dice are out of sight between them."""
    tray, last, new = throws.TrayState(status=throws.TrayStatus.EMPTY_AT_START), None, []
    for scene in scenes:
        last = with_history(scene, last)
        tray, _ = throws.after_rest(tray, AtRest(EMPTY))
        rest = AtRest(last.reading, earlier=last.earlier, touched=last.touched)
        tray, is_new = throws.after_rest(tray, rest, every_die=every_die)
        new.append(is_new)
    return new


SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 60))]


def thrown(seed, least=1):
    tray = Tray(np.random.default_rng(seed), width_px=256, die_px=24)
    values = [
        (colour, int(tray.rng.integers(least, 7))) for colour in (Colour.BLUE, Colour.WHITE, Colour.WHITE)
    ]
    return tray, tray.throw(values[: 1 + seed % 3])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_picture_that_shifts_and_turns_is_no_new_throw(seed):
    tray, dice = thrown(seed)
    knocks = [cv2.getRotationMatrix2D((128, 96), tray.rng.uniform(-15, 15), 1) for _ in range(2)]
    for knock in knocks:
        knock[:, 2] += tray.rng.uniform(-10, 10, 2)
    scenes = [scene_of(tray, dice), scene_of(tray, dice), *(scene_of(tray, dice, knock) for knock in knocks)]
    assert throws_among(*scenes, every_die=seed % 2) == [True, False, False, False]


@pytest.mark.parametrize("seed", SEEDS)
def test_dice_that_fall_as_they_lay_but_at_other_angles_are_a_new_throw(seed):
    tray, dice = thrown(seed, least=2)  # A well rounded 1 looks the same at any angle.
    shift = 0.6 * (seed % 4 == 1)
    again = [replace(it, pose=replace(it.pose, x=it.pose.x + shift, spin=it.pose.spin + 0.7)) for it in dice]
    assert throws_among(scene_of(tray, dice), scene_of(tray, again), every_die=seed % 2) == [True, True]


@pytest.mark.parametrize("seed", (1, 4, 7))
def test_dice_that_shift_alike_are_no_bump_if_one_has_turned(seed):
    tray, (first, second) = thrown(seed, least=2)
    again = [
        replace(first, pose=replace(first.pose, x=first.pose.x + 0.15)),
        replace(second, pose=replace(second.pose, x=second.pose.x + 0.45, spin=second.pose.spin + 0.7)),
    ]
    assert throws_among(scene_of(tray, [first, second]), scene_of(tray, again), every_die=True) == [True] * 2


def test_a_shift_that_fits_the_picture_worse_than_none_is_no_sway(monkeypatch):
    monkeypatch.setattr(cv2, "phaseCorrelate", lambda *_: ((0, 0.5), 0.1))  # As it can err in a new light.
    rig = RenderedRig(2)
    with_dice, empty = rig.frame(rig.throw([Colour.BLUE, Colour.WHITE])), thumbnail(rig.frame([]))
    for share in np.arange(0.1, 1, 0.02):
        faint = cv2.addWeighted(thumbnail(with_dice), share, empty, 1 - share, 0)
        (stillness := Stillness()).feed(faint, 0)
        has_changed = np.abs(detail_of(faint) - detail_of(empty)).max() > MOTION.most_change
        assert stillness.feed(empty, 0.2) == has_changed


@pytest.mark.parametrize("seed", (106, 107, 110))
def test_dice_that_vanish_from_a_pale_floor_are_no_sway_of_the_camera(seed):
    rig, stillness = RenderedRig(seed), Stillness()
    stillness.feed(thumbnail(rig.frame(rig.throw([Colour.BLUE, Colour.WHITE]))), 0)
    assert stillness.feed(thumbnail(rig.frame([])), 0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_camera_that_tilts_as_a_shadow_goes_is_no_new_throw(seed):
    rig = RenderedRig(seed)
    dice = rig.throw([Colour.BLUE, Colour.WHITE, Colour.RED][: 1 + seed % 3])
    first = rendered(rig, dice, rig.shadow)
    rig.knock()
    assert throws_among(first, rendered(rig, dice)) == [True, False]


@pytest.mark.slow
def test_a_lone_die_that_falls_the_same_just_as_the_camera_is_knocked_is_nearly_always_a_new_throw():
    missed = 0
    for rig in map(RenderedRig, range(30)):
        first = rendered(rig, [lone := rig.throw([Colour.BLUE])[0]])
        rig.knock()
        elsewhere = replace(lone, pose=replace(lone.pose, x=-lone.pose.x - 1.5 * np.sign(lone.pose.x)))
        missed += bool(with_history(rendered(rig, [elsewhere]), first).earlier)
    assert missed <= 2


def rendered(rig, dice, *happenings):
    return Scene(frame := rig.frame(dice, *happenings), thumbnail(frame), rig.reading_of(dice))
