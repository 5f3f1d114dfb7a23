from types import SimpleNamespace

import numpy as np
import pytest

from vision.stages.detect import Search, detect


def sees_a_die_in_the_last_cell(planes):
    outputs = np.zeros((16, -(-planes.shape[1] // 8), -(-planes.shape[2] // 8)), np.float32)
    outputs[:4] = -9
    outputs[3, -1, -1] = 9
    return outputs


@pytest.mark.parametrize(
    ("height", "width", "places"), [(32, 32, [(30, 30)]), (29, 29, [(30, 30)]), (32, 28, []), (28, 32, [])]
)
def test_a_cell_that_lies_wholly_beyond_the_picture_finds_nothing(height, width, places):
    detector = SimpleNamespace(finest=SimpleNamespace(run=sees_a_die_in_the_last_cell))
    detections = detect(detector, np.zeros((height, width, 3), np.uint8), Search())
    assert [(detection.spot.x, detection.spot.y) for detection in detections] == places
