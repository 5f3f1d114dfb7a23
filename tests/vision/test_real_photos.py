"""Real photos in $BLUESDAY_PHOTOS: anyone's folder of fixtures, or the sets of docs/figures.md.

The floors lie just under those figures. Raise them when the reader improves.
"""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from firmware.storage.fixtures import Verdict, check, load_labels
from tests.benchmarks.real import score
from tests.samples import DAYS

pytestmark = [] if os.environ.get("BLUESDAY_PHOTOS") else pytest.mark.slow
PHOTOS = Path(os.environ.get("BLUESDAY_PHOTOS") or "none").absolute()
OWN_LABELS = load_labels(PHOTOS) if (PHOTOS / "labels.jsonl").exists() else []
# The least right and the most wrong.
VIEWS = {"overhead": (274, 0), "tilted": (80, 0), "side": (8, 0)}
WILD, MEAN_OF_WILD = (74, 0), (73.5, 1)
LEAST_COLOURS = {"blue": 0.92, "white": 0.96}
LEAST_PAIRS, LEAST_THROWS, LEAST_OF_SITTING = 13, 13, 57
SLACK_S = 0.3

if OWN_LABELS:

    @pytest.mark.parametrize("label", OWN_LABELS, ids=lambda label: label.file)
    def test_your_own_picture(reader, label):
        checked = check(PHOTOS, label, reader)
        assert checked.verdict is Verdict.RIGHT, checked.why


@pytest.fixture
def photos(need):
    need((PHOTOS / "tables").is_dir(), "BLUESDAY_PHOTOS has no labelled tables/, wild/, pairs/ and videos/")
    return PHOTOS


def values(thing):
    return sorted(die["value"] for die in thing["dice"])


def test_strangers_tables(photos, reader):
    (rows,) = score(reader, photos / "tables", ["as it is"]).values()
    counts = Counter((label.notes["view"], verdict) for label, _, verdict in rows)
    for view, (least_right, most_wrong) in VIEWS.items():
        assert counts[view, Verdict.RIGHT] >= least_right, counts
        assert counts[view, Verdict.WRONG] <= most_wrong, counts
    seen, named = Counter(), Counter()
    for label, outcome, _ in (row for row in rows if row[2] is Verdict.RIGHT):
        truth, found = Counter(label.dice), Counter((die.value, die.colour) for die in outcome.dice)
        seen.update(colour for _, colour in truth.elements())
        named.update(colour for _, colour in (truth & found).elements())
    assert all(named[colour] >= least * seen[colour] for colour, least in LEAST_COLOURS.items()), named


def test_harder_photos_as_they_are_and_over_every_view(photos, reader):
    counts = [Counter(verdict for *_, verdict in rows) for rows in score(reader, photos / "wild").values()]
    assert counts[0][Verdict.RIGHT] >= WILD[0] and counts[0][Verdict.WRONG] <= WILD[1], counts
    right, wrong = (sum(count[verdict] for count in counts) / len(counts) for verdict in ("right", "wrong"))
    assert right >= MEAN_OF_WILD[0] and wrong <= MEAN_OF_WILD[1], counts


def test_blue_and_white_pairs(photos, bluesday):
    labels = load_labels(photos / "pairs")
    answers = bluesday("days", "--json", *(photos / "pairs" / label.file for label in labels)).json
    answered = [
        (label, got) for label, got in zip(labels, answers, strict=True) if got["status"] != "refused"
    ]
    for label, got in answered:
        truth = {die.colour: die.value for die in label.dice}
        assert got["days"] == DAYS[truth["blue"], truth["white"]]
    assert len(answered) >= LEAST_PAIRS


def test_no_other_two_dice_pass_as_a_pair(photos, bluesday):
    twos = [
        photos / "tables" / label.file for label in load_labels(photos / "tables") if len(label.dice) == 2
    ]
    assert {got["status"] for got in bluesday("days", "--json", *twos).json} == {"refused"}


def test_each_throw_in_the_videos_is_read_once_and_at_rest(photos, bluesday):
    read = []
    for line in (photos / "videos" / "labels.jsonl").read_text().splitlines():
        label = json.loads(line)
        for got in bluesday("read", "--json", photos / "videos" / label["file"]).json:
            if got["status"] == "ok":
                (roll,) = (
                    r for r in label["rolls"] if r["rest_from_s"] - SLACK_S <= got["at_s"] <= r["rest_to_s"]
                )
                assert values(got) == values(roll)
                read.append((label["file"], roll["rest_from_s"]))
    assert len(read) == len(set(read)) >= LEAST_THROWS


def test_fairness_counts_one_dies_photos_with_no_wrong_face(photos, bluesday):
    (report,) = bluesday("fairness", "--json", photos / "sitting").json
    refused = {Path(refusal["source"]).name for refusal in report["refused"]}
    labels = [label for label in load_labels(photos / "sitting") if label.file not in refused]
    faces = Counter(value for label in labels for value in label.values)
    assert [die["counts"] for die in report["dice"]] == [[faces[face] for face in range(1, 7)]]
    assert report["rolls"] == len(labels) >= LEAST_OF_SITTING
