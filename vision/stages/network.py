"""Runs an ONNX model in OpenCV, on pixels prepared just as they were in training."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from vision.media.pixels import Array, Frame
from vision.results import ModelError

MODELS = Path(__file__).parents[1] / "models"
# On a log scale a shadow only adds a constant. The 20 keeps noise in the dark from growing.
LOG_LEVELS = (2 * np.log(np.arange(256) + 20)).astype(np.float32)


def prepared(frame: Frame) -> Array:
    """A frame as a network takes it: channels first, on a log scale, with a mean of 0."""
    planes: Array = cv2.LUT(np.concatenate(cv2.split(frame)), LOG_LEVELS)
    planes -= cv2.mean(planes)[0]
    return planes.reshape(3, *frame.shape[:2])


# Anything that gives a model's outputs for a frame.
Model = Callable[[Frame], Array]


class Network:
    """One model. Not to be shared between threads."""

    def __init__(self, path: Path) -> None:
        try:  # Given the path itself, OpenCV crashes on one that is not UTF-8.
            self._net = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
        except (OSError, cv2.error) as error:
            raise ModelError(f"The model {path} is missing or damaged. Install Bluesday again.") from error
        # From OpenCV 4.7, Winograd's convolution saves a tenth of the time, but costs about 11 MB.
        if hasattr(self._net, "enableWinograd"):
            self._net.enableWinograd(False)

    def __call__(self, frame: Frame) -> Array:
        return self.run(prepared(frame))

    def run(self, planes: Array) -> Array:
        """The outputs for pixels that have been prepared."""
        self._net.setInput(planes[None])
        return np.array(self._net.forward()[0])
