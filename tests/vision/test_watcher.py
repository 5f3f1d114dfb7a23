"""The reader here looks answers up, so that most of these tests are about pixels and timing alone."""

from itertools import permutations

import cv2
import numpy as np
import pytest

from tests.samples import FIXTURES, pair, picture
from vision.results import Reading, Reason, Refusal, Spot
from vision.stream.hands import hand_at
from vision.stream.observations import AtRest
from vision.stream.stillness import thumbnail
from vision.stream.watcher import WAIT_TIMES, Watcher

SKIN = (120, 145, 200)
SPINNING = Refusal(Reason.MOVING, "")


class Film:
    """Each frame takes a thirtieth of a second."""

    def __init__(self):
        self.rng, self.frames, self.reads = np.random.default_rng(0), 0, 0
        self.watcher = Watcher(self.read)

    def read(self, frame, still_s):
        self.reads += 1
        return self.outcome() if callable(self.outcome) else self.outcome

    def frames_of(self, outcome, seconds, scene=None):
        """`scene` is a frame, "moving", or by default a new still one."""
        self.outcome = outcome
        for number in range(round(seconds * 30)):
            if isinstance(scene, np.ndarray):
                self.frame = scene
            elif scene or number == 0:
                self.frame = self.rng.integers(0, 256, (12, 16, 3), np.uint8)
            self.watcher.feed(self.frame, self.frames / 30)
            self.frames += 1
            yield

    def press(self, *film):
        """The answer, and how many frames it took."""
        began = self.frames
        for _ in self.frames_of(*film):
            if answer := self.watcher.answer(began / 30):
                return answer, self.frames - began
        return None, None

    def rests(self, *film):
        return [sight for _ in self.frames_of(*film) if isinstance(sight := self.watcher.observe(), AtRest)]


def test_dice_that_have_just_stopped_are_answered_after_the_window_and_two_reads():
    film = Film()
    assert (film.press(pair(3, 5), 1), film.reads) == ((pair(3, 5), 9), 2)


def test_a_press_on_a_scene_known_to_be_still_takes_one_frame_and_one_fresh_read():
    film = Film()
    list(film.frames_of(None, 2))
    assert (film.press(pair(3, 5), 1, film.frame), film.reads) == ((pair(3, 5), 1), 1)
    assert (film.press(pair(2, 2), 1, film.frame), film.reads) == ((pair(2, 2), 1), 2)


def test_dice_that_never_stop_are_refused_at_the_deadline_unread():
    film = Film()
    answer, frames = film.press(pair(1, 1), 9, "moving")
    assert (answer.reason, round(frames / 30), film.reads) == (Reason.MOVING, WAIT_TIMES.deadline_s, 0)


def test_a_press_waits_for_a_die_that_spins_with_no_sign_of_motion():
    film = Film()
    assert film.press(lambda: SPINNING if film.frames < 60 else pair(3, 5), 4)[0] == pair(3, 5)


def test_readings_that_disagree_are_refused():
    film = Film()
    assert film.press(lambda: pair(1 + film.reads % 2, 5), 2)[0].reason is Reason.UNCLEAR


def test_a_rest_is_reported_and_once_more_as_lasting_and_then_no_network_runs():
    film = Film()
    assert film.rests(pair(3, 5), 60) == [AtRest(pair(3, 5)), AtRest(pair(3, 5), lasting=True)]
    assert film.reads == 3  # A glimpse of the first frame, and one from each end of the wait.


@pytest.mark.parametrize("sway_px", [0, 1])
def test_a_faint_die_that_comes_into_an_empty_tray_is_noticed_and_noise_is_not(sway_px):
    film, empty = Film(), Refusal(Reason.NO_DICE, "")
    for _ in range(10):
        pale = np.clip(film.rng.normal(200, 5, (384, 512, 3)), 0, 255).astype(np.uint8)
        film.rests(empty, 0.1, cv2.rectangle(pale, (100, 80), (400, 300), (60, 60, 60), 12))
    assert film.reads == 3
    with_a_die = cv2.rectangle(pale.copy(), (240, 180), (272, 212), (220, 220, 220), -1)
    cv2.circle(with_a_die, (256, 196), 3, (130, 130, 130), -1)
    assert film.rests(pair(3, 5), 1, np.roll(with_a_die, sway_px, 1))[0].outcome == pair(3, 5)


def with_hand(frame):
    frame = cv2.circle(frame.copy(), (150, 100), 110, SKIN, -1)
    return cv2.line(frame, (150, 100), (150, 400), SKIN, 90)


FELT, WOOD = (np.full((384, 512, 3), colour, np.uint8) for colour in ((70, 120, 40), (70, 120, 170)))


def test_dice_on_a_hand_are_waited_for_and_dice_that_it_uncovers_are_marked():
    film = Film()
    film.rests(Refusal(Reason.NO_DICE, ""), 1, FELT)
    assert {rest.outcome.reason for rest in film.rests(pair(3, 5), 3, with_hand(FELT))} == {Reason.MOVING}
    film = Film()
    film.rests(Refusal(Reason.NO_DICE, ""), 1, with_hand(FELT))
    assert film.rests(pair(3, 5), 1, FELT) == [AtRest(pair(3, 5), uncovered=True)]


def test_a_shadow_that_comes_with_the_first_throw_is_no_glove_that_has_gone():
    film = Film()
    film.rests(Refusal(Reason.NO_DICE, ""), 1, FELT)
    film.rests(pair(1, 1), 0.2, "moving")
    shaded = np.where(with_hand(FELT) == FELT, FELT, FELT // 3 * 2)
    assert film.rests(pair(3, 5), 1, shaded)[0] == AtRest(pair(3, 5))


@pytest.mark.parametrize(
    "after",
    [WOOD, np.where(with_hand(FELT) == FELT, WOOD, WOOD // 2)],
    ids=["a new floor", "an arm's shadow"],
)
def test_wood_is_no_hand(after):
    film = Film()
    film.rests(Refusal(Reason.NO_DICE, ""), 1, FELT if after is WOOD else WOOD)
    film.rests(pair(1, 1), 0.2, "moving")
    assert film.rests(pair(3, 5), 1, after)[0].outcome == pair(3, 5)


@pytest.mark.slow
def test_no_change_from_one_floor_to_another_is_a_hand():
    floors = [thumbnail(cv2.imread(str(path))) for path in sorted(FIXTURES.glob("*.jpg"))[::2]]
    spots = [Spot(x=70, y=50, size=16), Spot(x=110, y=80, size=16)]
    assert not [1 for a, b in permutations(floors, 2) if hand_at(spots, a, b)]


def test_a_hand_that_never_moves_is_taken_for_the_floor():
    film = Film()
    film.rests(Refusal(Reason.NO_DICE, ""), 1, FELT)
    assert film.rests(pair(3, 5), 15, with_hand(FELT))[-1].outcome == pair(3, 5)


def still_for_s(frames):
    watch = Watcher(None)
    for number, frame in enumerate(frames):
        watch.feed(frame, number / 30)
    return watch.still_for_s


def warped(frame, matrix):
    return cv2.warpAffine(frame, np.array(matrix, float), frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("reach_px", [2, 4, 7])
def test_a_camera_that_sways_sees_a_still_scene(reach_px):
    shifts = [(reach_px * np.sin(n / 4), reach_px * np.cos(n / 5)) for n in range(31)]
    assert still_for_s(warped(picture("roll-3-5"), [[1, 0, x], [0, 1, y]]) for x, y in shifts) == 1


def test_dice_that_slide_or_turn_are_moving(reader):
    frame = picture("one-die")
    (die,) = reader.read(frame).dice
    slid = (warped(frame, [[1, 0, 6 * n], [0, 1, 0]]) for n in range(12))
    turned = (warped(frame, cv2.getRotationMatrix2D((die.x, die.y), 7 * n, 1)) for n in range(30))
    assert max(still_for_s(slid), still_for_s(turned)) < WAIT_TIMES.still_for_s


def test_noise_and_a_change_of_exposure_are_not_motion(reader):
    rng, frame, watch = (
        np.random.default_rng(0),
        picture("roll-3-5"),
        Watcher(lambda frame, still_s: reader.read(frame, still_s=still_s)),
    )
    for n in range(9):
        watch.feed(
            np.clip(frame * (1 - n * 0.02) + rng.normal(0, 5, frame.shape), 0, 255).astype(np.uint8), n / 30
        )
    assert isinstance(watch.answer(0), Reading)
