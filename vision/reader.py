"""Reads every die in a frame, or refuses."""

import hashlib
import os
from pathlib import Path

import numpy as np

from vision.media.photos import open_photo
from vision.media.pixels import Frame
from vision.results import Flat, Outcome
from vision.stages.detect import Detector
from vision.stages.network import MODELS, Network
from vision.stages.pipeline import Networks, analyse, analyse_first_view


class Reader:
    """The two networks. Not to be shared between threads."""

    def __init__(self, models: Path = MODELS) -> None:
        paths = models / "locator.onnx", models / "faces.onnx"
        self.networks = Networks(Detector(paths[0]), Network(paths[1]))
        digest = hashlib.sha256()
        for path in paths:
            digest.update(path.read_bytes())
        self.version = digest.hexdigest()[:12]

    def read(
        self,
        frame: Frame,
        die_px: float | None = None,
        *,
        flat: Flat | None = None,
        still_s: float | None = None,
    ) -> Outcome:
        """Every die in a frame of blue, green and red bytes.

        `die_px`, the expected length of an edge, only saves time. `flat` comes from calibration.
        For a frame of a stream, `still_s` is how long the scene has been still: a die that may be
        spinning is refused until that is some seconds. A frame in motion, at 0, is read in haste.
        """
        if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape[2:] == (3,)):
            raise ValueError("a frame is a uint8 array of height x width x 3: blue, green and red")
        stages = analyse_first_view if still_s == 0 else analyse
        return stages(self.networks, frame, die_px).outcome(flat, still_s)

    def read_photo(self, path: str | os.PathLike[str]) -> Outcome:
        """Every die in a photo, in the pixels of the upright original. A bad file raises InputError."""
        photo = open_photo(Path(path))
        return self.read(photo.frame).moved(photo.scale)
