import importlib.util
import json

import cv2
import numpy as np
import pytest

from tests.samples import fixture, picture
from vision.results import Spot
from vision.stages.classify import predict_once_or_twice
from vision.stages.detect import Detection
from vision.stages.network import MODELS, Network, prepared
from vision.stages.prediction import CROP_PX
from vision.training.pictures import load_photos, real_sample
from vision.training.samples import OutsidePictures, render_sample

FILES = {"Detector": "locator.onnx", "Classifier": "faces.onnx", "Referee": "referee.onnx"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["Detector", "Classifier", "Referee"])
@pytest.mark.slow
def test_a_model_restored_for_more_training_gives_the_same_answers(need, tmp_path, name):
    need(importlib.util.find_spec("torch"), "needs the train extra")
    import torch

    from vision.training import networks

    shipped, network = MODELS / FILES[name], getattr(networks, name)()
    side_px = getattr(network, "crop_px", CROP_PX)
    frames = [cv2.resize(picture(f"roll-{n}-{n}"), (side_px, side_px)) for n in range(1, 7)]
    batch = torch.from_numpy(np.stack([prepared(frame) for frame in frames[1:]]))
    networks.restore(network, shipped, lambda: network(batch))
    networks.export(network, tmp_path / "again.onnx")
    before, again = (Network(path)(frames[0]) for path in (shipped, tmp_path / "again.onnx"))
    assert np.allclose(again[: len(before)], before, atol=0.01)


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


@pytest.mark.slow
def test_an_averaged_model_lies_halfway_between_the_two(need, tmp_path):
    need(importlib.util.find_spec("torch"), "needs the train extra")
    import onnx

    from vision.training.networks import average_with

    shipped, path = MODELS / "locator.onnx", tmp_path / "tripled.onnx"
    model = onnx.load(shipped)
    weights = [onnx.numpy_helper.to_array(entry) for entry in model.graph.initializer]
    for entry, weight in zip(model.graph.initializer, weights, strict=True):
        entry.CopyFrom(onnx.numpy_helper.from_array(3 * weight, entry.name))
    onnx.save(model, path)
    average_with(path, shipped)
    for entry, weight in zip(onnx.load(path).graph.initializer, weights, strict=True):
        assert np.allclose(onnx.numpy_helper.to_array(entry), 2 * weight)
