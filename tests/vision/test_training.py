import importlib.util

import cv2
import numpy as np
import pytest

from tests.samples import picture
from vision.faces import CROP_PX
from vision.network import MODELS, Network, prepared


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["Locator", "Faces"])
def test_a_model_restored_for_more_training_gives_the_same_answers(need, tmp_path, name):
    need(importlib.util.find_spec("torch"), "needs the train extra")
    import torch

    from vision.training import networks

    shipped, network = MODELS / f"{name.lower()}.onnx", getattr(networks, name)()
    frames = [cv2.resize(picture(f"roll-{n}-{n}"), (CROP_PX, CROP_PX)) for n in range(1, 7)]
    batch = torch.from_numpy(np.stack([prepared(frame) for frame in frames[1:]]))
    networks.restore(network, shipped, lambda: network(batch))
    networks.export(network, tmp_path / "again.onnx")
    assert np.allclose(Network(tmp_path / "again.onnx")(frames[0]), Network(shipped)(frames[0]), atol=0.01)
