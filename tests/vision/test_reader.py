import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from firmware.storage.fixtures import Verdict, check, load_labels
from procedure.dice import Colour
from tests.benchmarks.real import verdict
from tests.samples import FIXTURES, days_from, picture
from vision.reader import Reader
from vision.results import ModelError, Reading, Reason, Refusal, values_of
from vision.scenes import clutter
from vision.scenes.shading import Glare
from vision.scenes.sprites import lay
from vision.scenes.tray import Tray
from vision.stages.detect import in_strips
from vision.stages.network import MODELS
from vision.stages.pipeline import analyse
from vision.stages.verdict import judge

PAIR = [(Colour.BLUE, 3), (Colour.WHITE, 5)]


@pytest.mark.parametrize("label", load_labels(FIXTURES), ids=lambda label: label.file)
def test_each_fixture_is_read_or_refused_as_labelled(reader, label):
    assert verdict(label, reader.read_photo(FIXTURES / label.file)) is Verdict.RIGHT
    assert check(FIXTURES, label, reader).verdict is Verdict.RIGHT


@pytest.mark.parametrize(
    ("name", "reason", "advice"),
    [
        ("empty", Reason.NO_DICE, "Put them in view"),
        ("one-die", Reason.DICE_COUNT, "I see 1 die"),
        ("three-dice", Reason.DICE_COUNT, "I see 3 dice. Leave one blue and one white."),
        ("two-white", Reason.COLOURS, "Both dice look white"),
        ("two-white-in-blue-light", Reason.COLOURS, "one blue and one white"),
        ("two-blue", Reason.COLOURS, "Both dice look blue"),
        ("leaning", Reason.LEANING, "Throw it again"),
        ("cut-off", Reason.CUT_OFF, "Slide it in"),
        ("covered", Reason.COVERED, "Clear the view"),
        ("dark", Reason.UNCLEAR, "Add light"),
        ("blurred", Reason.UNCLEAR, "focus"),
        ("glare", Reason.UNCLEAR, "glare"),
    ],
)
def test_a_refusal_says_what_to_do(reader, name, reason, advice):
    refusal = days_from(reader.read(picture(name)))
    assert refusal.reason is reason
    assert advice in refusal.message


@pytest.mark.slow
def test_a_leaning_die_is_to_be_thrown_again(reader):
    reasons = []
    for seed in range(20):
        tray = Tray(np.random.default_rng(seed), felt=True)
        blue, white = tray.throw(PAIR)
        leaning = replace(blue, pose=replace(blue.pose, lean=0.75, lean_towards=seed))
        reasons.append(getattr(reader.read(tray.photograph([leaning, white])), "reason", None))
    assert reasons.count(Reason.LEANING) >= 16
    assert reasons.count(None) <= 2  # A few are read: see the limits in docs/reader.md.


def test_a_die_is_placed_where_the_renderer_put_it(reader):
    tray = Tray(np.random.default_rng(1))
    dice = tray.throw(PAIR)
    truth = sorted(tray.view.project(die.pose.centre)[0].tolist() for die in dice)
    found = [[die.x, die.y, die.size] for die in reader.read(tray.photograph(dice)).dice]
    assert np.allclose(found, truth, atol=0.12 * tray.view.die_px)


@pytest.mark.parametrize("die_px", [12, 25, 52, 100, 300])
def test_a_stale_die_size_changes_no_answer(reader, die_px):
    assert values_of(reader.read(picture("three-dice"), die_px).dice) == [3, 4, 5]


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("trouble", ["small", "large", "covered", "smeared", "cut off"])
@pytest.mark.slow
def test_a_third_die_is_not_dropped_to_make_a_pair(reader, trouble, calibrated):
    dropped = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        tray = Tray(rng, felt=True, die_px=50)
        edge = {"small": 0.62, "large": 1.7}.get(trouble, 1)
        dice = tray.throw(PAIR, tray.throw([(Colour.RED, seed + 1)], edge=edge))
        x, y, _ = tray.view.project(dice[0].pose.centre)[0]
        if trouble == "cut off":
            x, y = tray.view.table_point(5, y)
            dice[0] = replace(dice[0], pose=replace(dice[0].pose, x=x, y=y))
        light = tray.light(dice)
        if trouble == "covered":
            lay(light, (*clutter.coin(rng)[:2], 1.3), x + 25, y, 50, rng)
        elif trouble == "smeared":
            patch = light[int(y) - 40 : int(y) + 40, int(x) - 40 : int(x) + 40]
            patch[:] = cv2.blur(patch, (15, 5))
        outcome = reader.read(tray.develop(light), 50 if calibrated else None)
        dropped += not isinstance(days_from(outcome), Refusal)
    assert dropped <= (trouble == "covered")  # See the limits in docs/reader.md.


@pytest.mark.parametrize("fault", ["dark", "blurred"])
@pytest.mark.slow
def test_a_die_does_not_fade_out_of_a_reading(reader, fault):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        tray = Tray(rng, felt=fault == "dark")
        optics = {
            "dark": {"exposure": 0.002 * 20 ** rng.random(), "noise": 5.0},
            "blurred": {"blur_px": tray.view.die_px * rng.uniform(0.08, 0.18)},
        }[fault]
        outcome = reader.read(tray.photograph(tray.throw(PAIR), **optics))
        assert isinstance(outcome, Refusal) or values_of(outcome.dice) == [3, 5], seed


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [(lambda frame: frame // 10, "Add light"), (lambda frame: cv2.GaussianBlur(frame, (0, 0), 9), "focus")],
)
@pytest.mark.parametrize("at_the_edge", [False, True])
def test_a_faint_picture_is_refused_however_sure_the_networks_are(reader, spoil, advice, at_the_edge):
    frame = picture("roll-3-5")
    faces = analyse(reader.networks, frame).dice
    if at_the_edge:
        last = faces[-1].spot
        frame = frame[:, : round(last.x + 0.75 * last.size)]
    assert isinstance(judge(frame, faces), Reading)
    assert advice in judge(spoil(frame), faces).message


def test_twenty_dice_are_all_read(reader):
    tray = Tray(np.random.default_rng(3), felt=True, die_px=40)
    values = [n % 6 + 1 for n in range(20)]
    frame = tray.photograph(tray.throw([(Colour.WHITE, value) for value in values]))
    assert values_of(reader.read(frame).dice) == sorted(values)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 17), (16, 16), (480, 640)])
def test_noise_of_any_shape_is_refused(reader, shape):
    frame = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert isinstance(reader.read(frame), Refusal)


def test_the_models_fit_in_4_mb():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) <= 4_000_000


@pytest.mark.parametrize("name", ["locator.onnx", "faces.onnx"])
@pytest.mark.parametrize("kept", [0, 11, 100_000])
def test_a_damaged_model_is_named(tmp_path, name, kept):
    models = shutil.copytree(MODELS, tmp_path / "models")
    (models / name).write_bytes((MODELS / name).read_bytes()[:kept])
    with pytest.raises(ModelError, match=name):
        Reader(models)


def test_models_load_from_a_folder_whose_name_is_not_utf_8(tmp_path, reader):
    assert Reader(shutil.copytree(MODELS, tmp_path / "d\udce9s")).version == reader.version


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"locator\.onnx"):
        Reader(tmp_path)


@pytest.mark.slow
def test_more_dice_than_the_limit_are_refused_with_the_limit(reader):
    tray = Tray(np.random.default_rng(3), felt=True, die_px=40)
    (die,) = tray.throw([(Colour.WHITE, 5)])
    x, y, _ = tray.view.project(die.pose.centre)[0].astype(int)
    tile = tray.photograph([die])[y - 32 : y + 32, x - 32 : x + 32]
    assert len(reader.read(np.tile(tile, (8, 10, 1))).dice) == 80
    assert "more than 80" in reader.read(np.tile(tile, (9, 9, 1))).message


@pytest.mark.slow
def test_a_die_that_spins_on_the_spot_is_refused_unless_it_plainly_shows_its_one(reader):
    for seed in range(36):
        tray = Tray(rng := np.random.default_rng(seed), felt=seed % 2)
        still, spinning = tray.throw([(Colour.BLUE, 3), (Colour.WHITE, seed % 6 + 1)])
        frame = tray.photograph([still, replace(spinning, sweep=rng.uniform(2, 6))])
        outcome = reader.read(frame)
        assert isinstance(outcome, Refusal) or (spinning.faces[2], values_of(outcome.dice)) == (1, [1, 3]), (
            seed
        )


@pytest.mark.slow
def test_a_bulbs_reflection_is_not_a_pip(reader):
    for seed in range(16):
        tray = Tray(rng := np.random.default_rng(seed), felt=True)
        blue, white = tray.throw([(Colour.BLUE, value := 2 + seed % 2 * 2), (Colour.WHITE, 5)])
        glare = Glare(x=0, y=0, radius=blue.style.pip_radius * rng.uniform(1.1, 1.5), power=rng.uniform(2, 4))
        outcome = reader.read(tray.photograph([replace(blue, glare=glare), white]))
        assert isinstance(outcome, Refusal) or values_of(outcome.dice) == [value, 5], seed


def test_one_die_that_fills_the_frame_is_read(reader):
    for value in range(1, 7):
        tray = Tray(np.random.default_rng(value), felt=True, die_px=150)
        (die,) = tray.throw([(Colour.WHITE, value)])
        frame = tray.photograph([replace(die, pose=replace(die.pose, x=0, y=0, spin=-tray.view.roll))])
        assert values_of(reader.read(frame[135:345, 215:425]).dice) == [value]


def test_an_array_that_is_no_frame_is_named():
    with pytest.raises(ValueError, match="height x width x 3"):
        Reader().read(np.zeros((64, 64), np.uint8))


@pytest.mark.parametrize("shape", [(476, 626), (631, 469), (300, 400), (45, 6001), (3001, 99)])
def test_the_detector_gives_the_same_outputs_in_strips_as_whole(reader, shape):
    frame, network = cv2.resize(picture("three-dice"), shape[::-1]), reader.networks.detector.finest
    whole, joined = network(frame), in_strips(network, frame)
    assert whole.shape == joined.shape and np.allclose(whole, joined, atol=1e-3)
