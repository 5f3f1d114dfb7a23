"""The array types of this package, and the one way that it resizes a frame."""

from typing import Any

import cv2
from numpy.typing import NDArray

# Height x width x 3 bytes, in OpenCV's order: blue, green, red.
Frame = NDArray[Any]
# Any other array of numbers.
Array = NDArray[Any]
# The grey that the networks are shown beyond a frame's edge.
BEYOND = 128


def resized(frame: Frame, width: int, height: int) -> Frame:
    """The frame at a new size, without aliasing.

    Halving and then interpolating is several times faster than one INTER_AREA by an odd ratio.
    """
    width, height = max(1, width), max(1, height)
    while frame.shape[1] >= 2 * width and frame.shape[0] >= 2 * height:
        frame = cv2.resize(frame, (frame.shape[1] // 2, frame.shape[0] // 2))
    return cv2.resize(frame, (width, height))


def scaled(frame: Frame, scale: float) -> Frame:
    """The frame with both sides multiplied by `scale`."""
    return resized(frame, round(frame.shape[1] * scale), round(frame.shape[0] * scale))


def within(frame: Frame, longest_px: int) -> Frame:
    """The frame, shrunk if need be so that no side exceeds `longest_px`."""
    longest = max(frame.shape[:2])
    return frame if longest <= longest_px else scaled(frame, longest_px / longest)


def in_rows(frame: Frame, webcam: cv2.VideoCapture) -> Frame:
    """A webcam's frame. If the webcam itself sends BGR, OpenCV 4.11 hands it over as one row of bytes."""
    return frame if frame.ndim == 3 else frame.reshape(round(webcam.get(cv2.CAP_PROP_FRAME_HEIGHT)), -1, 3)
