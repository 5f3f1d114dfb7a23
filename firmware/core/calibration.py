"""What the device knows of its tray: what a person had it measure, and what it has learnt from play."""

from dataclasses import dataclass, field, replace

from vision.results import Flat
from vision.stages.pair import KnownPair
from vision.tray.learning import Learnt

Area = tuple[float, float, float, float]  # Left, top, right and bottom, as shares of the frame.


@dataclass(frozen=True, kw_only=True)
class Controls:
    """The camera controls that calibration fixes."""

    exposure_us: int
    gain: float
    red_gain: float
    blue_gain: float
    lens_position: float | None = None  # 1/metres. None for a lens that cannot focus itself.


@dataclass(frozen=True, kw_only=True)
class Calibration:
    camera: str | None = None  # All but the tray area and the pair holds for this camera only.
    die_share: float | None = None  # A die's edge, as a share of the frame's width.
    lock: Controls | None = None
    flat: Flat | None = None  # In a frame whose width is 1.
    pair: KnownPair | None = None  # How the settings' two dice look here.
    tray: Area | None = None
    learnt: Learnt = field(default_factory=Learnt)  # Only this changes by itself.

    def known_for(self, camera: str | None) -> Learnt:
        """What holds for a camera. Learning begins from what was measured, and then takes over."""
        if camera == self.learnt.camera:
            return self.learnt
        if camera == self.camera:
            return Learnt(camera=camera, die_share=self.die_share, flat=self.flat)
        return Learnt(camera=camera)

    @property
    def known_pair(self) -> KnownPair | None:
        """One that a person showed it wins."""
        return self.pair or self.learnt.pair

    def after(self, measured: "Calibration") -> "Calibration":
        """The new measurements, with what they say nothing about."""
        return replace(measured, tray=self.tray, pair=measured.pair or self.pair)

    def forgotten(self) -> "Calibration":
        return Calibration(tray=self.tray)
