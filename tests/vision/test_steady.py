"""The reader here looks answers up, so that these tests are about timing alone."""

import cv2
import numpy as np
import pytest

from tests.samples import die, pair, picture
from vision.results import Reading, Reason, Refusal
from vision.steady import STEADINESS, Attempt, Throws

EMPTY = Refusal(Reason.NO_DICE, "")
BLURRED = Refusal(Reason.UNCLEAR, "", doubts=(die(1, x=900),))


class Film:
    """Each new scene looks different, and each frame takes a thirtieth of a second."""

    def __init__(self, make, **options):
        self.rng, self.frames, self.reads = np.random.default_rng(0), 0, 0
        self.watcher = make(self.read, **options)

    def read(self, frame):
        self.reads += 1
        return self.outcome() if callable(self.outcome) else self.outcome

    def play(self, outcome, seconds, moving=False):
        self.outcome, answers = outcome, []
        for number in range(round(seconds * 30)):
            if moving or number == 0:
                frame = self.rng.integers(0, 256, (12, 16, 3), np.uint8)
            answers.append(self.watcher.feed(frame, self.frames / 30))
            self.frames += 1
        return [answer for answer in answers if answer]


def test_still_dice_are_answered_after_the_window_and_two_reads():
    film = Film(Attempt)
    assert film.play(pair(3, 5), STEADINESS.still_for_s + 2 / 30) == [pair(3, 5)]
    assert film.reads == 2


def test_a_press_waits_for_rolling_dice_without_reading_them():
    film = Film(Attempt)
    assert (film.play(pair(1, 1), 2, moving=True), film.reads) == ([], 0)
    assert film.play(pair(3, 5), 1) == [pair(3, 5)]


def test_dice_that_never_stop_are_refused_at_the_deadline():
    film = Film(Attempt)
    assert film.play(pair(1, 1), STEADINESS.deadline_s, moving=True) == []
    assert film.play(pair(1, 1), 0.1, moving=True)[0].reason is Reason.MOVING


def test_readings_that_disagree_are_refused():
    film = Film(Attempt)
    assert [answer.reason for answer in film.play(lambda: pair(1 + film.reads % 2, 5), 2)] == [Reason.UNCLEAR]


def test_a_throw_is_answered_once_and_then_no_network_runs():
    film = Film(Throws)
    assert (film.play(pair(3, 5), 60), film.reads) == ([pair(3, 5)], 2)


@pytest.mark.parametrize(
    ("between", "after", "new"),
    [
        (pair(3, 5, x=120), pair(3, 5, x=150), False),  # A bump.
        (EMPTY, pair(3, 5), False),  # A hand passes over.
        (EMPTY, pair(3, 5, x=300), True),  # Picked up, and thrown the same.
        (BLURRED, pair(3, 5, x=300), True),  # Tumbled.
        (BLURRED, pair(3, 4), True),
    ],
)
def test_what_counts_as_a_new_throw(between, after, new):
    film = Film(Throws)
    film.play(pair(3, 5), 1)
    assert film.play(between, 1, moving=True) == []
    assert film.play(after, 1) == [after] * new


def test_a_hand_that_rests_on_one_die_changes_nothing():
    film = Film(Throws)
    film.play(pair(3, 5), 1)
    blue, white = pair(3, 5).dice
    assert film.play(Reading((blue,)), 3) == []
    assert film.play(Refusal(Reason.COVERED, "", (blue,), (white,)), 3) == []
    assert film.play(pair(3, 5), 1) == []


def test_dice_that_lie_there_at_start_up_are_no_throw():
    film = Film(Throws, skip_first=True)
    assert film.play(pair(3, 5), 2) == []
    assert film.play(pair(2, 2), 1) == [pair(2, 2)]


def test_dice_that_lay_in_the_dark_at_start_up_are_no_throw_either():
    film = Film(Throws, skip_first=True)
    assert film.play(Refusal(Reason.UNCLEAR, "dark"), 3) + film.play(pair(3, 5), 2) == []


def test_a_throw_already_under_way_at_start_up_counts():
    film = Film(Throws, skip_first=True)
    film.play(EMPTY, 1, moving=True)
    assert film.play(pair(3, 5), 1) == [pair(3, 5)]


def test_a_new_throw_whose_readings_waver_is_refused():
    film = Film(Throws)
    film.play(pair(3, 5), 1)
    answers = film.play(lambda: pair(1 + film.reads % 2, 5, x=400), 3)
    assert [answer.reason for answer in answers] == [Reason.UNCLEAR]


def test_only_a_lasting_doubt_is_refused_and_only_once():
    film = Film(Throws)
    assert film.play(EMPTY, 3) + film.play(BLURRED, 1) == []
    assert film.play(BLURRED, 3) + film.play(BLURRED, 3) == [BLURRED]


def test_a_die_that_spins_on_the_spot_is_never_answered(reader):
    frame, throws = picture("one-die"), Throws(reader.read)
    (spinning,) = reader.read(frame).dice
    for number in range(45):
        turn = cv2.getRotationMatrix2D((spinning.x, spinning.y), number * 7, 1)
        assert not throws.feed(cv2.warpAffine(frame, turn, frame.shape[1::-1], borderMode=1), number / 30)


def test_noise_and_a_change_of_exposure_are_not_motion(reader):
    rng, frame, attempt = np.random.default_rng(0), picture("roll-3-5"), Attempt(reader.read)
    frames = [np.clip(frame * (1 - n * 0.02) + rng.normal(0, 5, frame.shape), 0, 255) for n in range(9)]
    answers = [attempt.feed(frame.astype(np.uint8), n / 30) for n, frame in enumerate(frames)]
    assert isinstance(answers[-1], Reading)
