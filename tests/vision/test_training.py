import importlib.util
import json

import cv2
import numpy as np
import pytest

from tests.samples import DAYS, fixture, picture
from vision.results import Spot
from vision.stages.classify import predict_once_or_twice
from vision.stages.detect import Detection
from vision.stages.network import MODELS, Network, prepared
from vision.stages.prediction import CROP_PX
from vision.training.pictures import load_photos, real_sample
from vision.training.pool import Pool
from vision.training.samples import OutsidePictures, render_sample

FILES = {"Detector": "locator.onnx", "Classifier": "faces.onnx"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_a_model_restored_for_more_training_gives_the_same_answers(need, tmp_path, name):
    need(importlib.util.find_spec("torch"), "needs the train extra")
    import torch

    from vision.training import networks

    shipped, network = MODELS / FILES[name], getattr(networks, name)()
    frames = [cv2.resize(picture(f"roll-{n}-{n}"), (CROP_PX, CROP_PX)) for n in range(1, 7)]
    batch = torch.from_numpy(np.stack([prepared(frame) for frame in frames[1:]]))
    networks.restore(network, shipped, lambda: network(batch))
    networks.export(network, tmp_path / "again.onnx")
    before, again = (Network(path)(frames[0]) for path in (shipped, tmp_path / "again.onnx"))
    assert np.allclose(again, before, atol=0.01)


@pytest.mark.slow
def test_scenes_are_seeded_and_real_photos_keep_their_dice_under_their_labels(tmp_path, reader):
    dice = reader.read(picture("roll-3-5")).dice
    boxes = [{"value": d.value, "box": [d.x - 36, d.y - 36, d.x + 36, d.y + 36]} for d in dice]
    (tmp_path / "labels.jsonl").write_text(json.dumps({"file": str(fixture("roll-3-5")), "dice": boxes}))
    photos, values = load_photos(tmp_path, reader.networks.classifier), []
    for seed in range(12):
        first, again = (
            render_sample(np.random.default_rng(seed), OutsidePictures(photos))[0] for _ in range(2)
        )
        assert np.array_equal(first, again)
        frame, labels, *_ = real_sample(np.random.default_rng(seed), photos)
        for die in labels[labels["kind"] > 0]:
            find = Detection(Spot(x=float(die["x"]), y=float(die["y"]), size=float(die["size"])), 0.5)
            values.append(
                (predict_once_or_twice(reader.networks.classifier, frame, find)[-1].value, die["kind"])
            )
    assert len(values) > 4 and all(read == labelled for read, labelled in values)


def test_hard_examples_are_shown_more_often_until_they_prove_hopeless():
    pool, rng, shown = Pool(np.full(100, 0.1), least=0.1), np.random.default_rng(0), []
    for _ in range(3000):
        drawn = pool.draw(1, rng)
        pool.record(drawn, drawn < 10)
        shown.append(drawn[0] < 10)
    assert np.mean(shown[100:300]) > 0.3 and np.mean(shown[2000:]) < 0.15


def test_a_tenth_of_the_photos_is_kept_out_of_training(tmp_path, reader):
    dice = [{"value": 1, "box": [0, 0, 50, 50]}]
    lines = [json.dumps({"file": str(fixture(f"roll-{b}-{w}")), "dice": dice}) for b, w in DAYS]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    trained, kept_out = (
        {photo.path for photo in load_photos(tmp_path, reader.networks.classifier, held_out=held_out)}
        for held_out in (False, True)
    )
    assert (len(trained), len(kept_out), trained & kept_out) == (33, 3, set())
