from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rig import running
from tests.samples import fixture, picture
from vision.media.photos import open_photo
from vision.stages.annotate import LABEL_PX, SURE, UNSURE, annotate, place_labels


def has(path, ink):
    return (np.abs(cv2.imread(str(path)).astype(int) - ink).sum(2) < 40).sum() > 100


def test_annotating_twice_overwrites_nothing(bluesday, tmp_path):
    bluesday("read", "--annotate", tmp_path / "seen", fixture("covered"), fixture("covered"))
    assert [has(path, UNSURE) for path in (tmp_path / "seen").iterdir()] == [True, True]


@pytest.mark.parametrize("name", ["two-white", "three-dice"])
def test_dice_that_the_game_refuses_are_not_drawn_as_read(bluesday, tmp_path, name):
    bluesday("days", "--annotate", tmp_path, fixture(name))
    assert [has(tmp_path / f"{name}-seen.jpg", ink) for ink in (UNSURE, SURE)] == [True, False]


def test_a_frame_that_the_device_refused_is_drawn_with_its_reason(bluesday, home, tmp_path):
    with running(home, mode="yahtzee") as rig:
        rig.press("hand-6661")
    (kept,) = home.refused.iterdir()
    assert "put any kept dice back" in open_photo(kept).comment
    bluesday("read", home.refused, "--annotate", tmp_path / "seen")
    assert [(has(path, UNSURE), has(path, SURE)) for path in (tmp_path / "seen").iterdir()] == [(True, False)]


def test_each_stage_is_drawn_on_request_and_only_a_doubt_has_a_second_view(bluesday, tmp_path):
    bluesday("read", "--annotate", tmp_path / "seen", "--stages", fixture("covered"), fixture("roll-3-5"))
    assert sorted(path.stem for path in (tmp_path / "seen").iterdir()) == [
        *(f"covered-{stage}" for stage in ("faces", "search-1", "search-2", "seen")),
        *(f"roll-3-5-{stage}" for stage in ("faces", "search-1", "seen")),
    ]


def test_each_die_gets_a_filled_label_in_the_picture(reader):
    frame = picture("roll-3-5")
    inked = (annotate(frame, reader.read(frame)) == SURE).all(2).astype(np.uint8)
    filled = cv2.morphologyEx(inked, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))  # Over the letters.
    labels = cv2.morphologyEx(filled, cv2.MORPH_OPEN, np.ones((LABEL_PX - 2, 30), np.uint8))
    assert cv2.connectedComponents(labels)[0] - 1 == 2


@given(st.lists(st.tuples(st.integers(-20, 200), st.integers(-20, 200), st.integers(15, 90)), max_size=14))
def test_labels_stay_in_the_picture_and_never_cover_each_other(dice):
    boxes = [(x, y, x + size, y + size) for x, y, size in dice]
    labels = place_labels(boxes, [(70, LABEL_PX)] * len(boxes), 960, 720)
    assert all(0 <= left < right <= 960 and 0 <= top < bottom <= 720 for left, top, right, bottom in labels)
    assert not any(
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(labels, 2)
    )
