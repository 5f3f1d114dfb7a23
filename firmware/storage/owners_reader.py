"""The one reader that the device, the photo commands and the panel's photos all use."""

import logging

from firmware.core.game import Pair
from firmware.errors import InputError
from firmware.storage.calibration import calibration_or_none
from firmware.storage.files import Home, stamp_of
from firmware.storage.taught import load_taught
from vision.media.pixels import Frame
from vision.reader import Reader
from vision.results import Flat, Outcome
from vision.stages.pair import KnownPair, apply_known_pair

log = logging.getLogger(__name__)


class OwnersReader(Reader):
    """A reader that knows the taught faces and the learnt pair. It notices when their files change."""

    def __init__(self, home: Home, colours: Pair) -> None:
        super().__init__()
        self._home, self.colours = home, colours
        self._pair: KnownPair | None = None
        self._stamps: object = None
        self._refresh()

    def read(
        self,
        frame: Frame,
        die_px: float | None = None,
        *,
        flat: Flat | None = None,
        still_s: float | None = None,
    ) -> Outcome:
        self._refresh()
        outcome = super().read(frame, die_px, flat=flat, still_s=still_s)
        return (
            apply_known_pair(outcome, self._pair)
            if self._pair and self._pair.is_for(self.colours)
            else outcome
        )

    def _refresh(self) -> None:
        if (stamps := (stamp_of(self._home.taught), stamp_of(self._home.calibration))) != self._stamps:
            self._stamps, self._pair = stamps, calibration_or_none(self._home.calibration).pair
            try:
                self.networks = self.networks._replace(taught=load_taught(self._home.taught))
            except InputError as error:
                log.warning("%s", error)
