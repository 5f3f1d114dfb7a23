from dataclasses import replace

import cv2
import numpy as np
import pytest

from firmware.core.calibration import Calibration
from firmware.storage.calibration import load_calibration, save_calibration
from procedure.dice import Colour
from tests.rig import SceneCamera, running
from tests.samples import DAYS, FIXTURES, fixture
from vision.scenes.randomness import paint
from vision.scenes.tray import Tray

ODD_BLUES = {"turquoise": paint(160, 0.75, 0.7), "dark navy": paint(235, 0.25, 0.12)}


class OwnDice:
    def __init__(self, body):
        self.tray, self.body = Tray(np.random.default_rng(2), felt=True, die_px=55), body

    def throw(self, blue, white, **pose):
        first, second = self.tray.throw([(Colour.BLUE, blue), (Colour.WHITE, white)])
        first = replace(first, style=replace(first.style, body=self.body), pose=replace(first.pose, **pose))
        return self.tray.photograph([first, second])


def calibrated_on(frame, bluesday, home):
    """Calibrate on a photo, for the rig's camera."""
    cv2.imwrite(str(path := home.data / "tray.png"), frame)
    ran = bluesday("calibrate", "--camera", path)
    save_calibration(home.calibration, replace(load_calibration(home.calibration), camera=SceneCamera.model))
    return ran


@pytest.mark.slow
@pytest.mark.parametrize("shade", ODD_BLUES)
def test_an_odd_blue_is_refused_until_it_is_learnt_and_two_white_dice_still_are(bluesday, home, shade):
    dice, rolls = OwnDice(ODD_BLUES[shade]), ((1, 1), (6, 2), (3, 6), (5, 4))
    with running(home) as rig:
        assert "colours" in [rig.press(dice.throw(*roll)).get("reason") for roll in rolls]
    assert "I take the 2 on the" in calibrated_on(dice.throw(2, 4), bluesday, home).out
    with running(home) as rig:
        for roll in rolls:
            assert rig.press(dice.throw(*roll))["days"] == DAYS[roll]
        for name in ("two-white", "two-white-in-blue-light"):
            assert rig.press(name)["status"] == "refused"


@pytest.mark.parametrize("name", ["two-white", "two-white-in-blue-light", "two-blue"])
def test_a_pair_that_cannot_be_told_apart_is_not_calibrated(bluesday, home, name):
    ran = bluesday("calibrate", "--camera", fixture(name))
    assert (ran.status, "cannot tell these two dice apart" in ran.out, home.calibration.exists()) == (
        1,
        True,
        False,
    )


@pytest.mark.slow
def test_a_calibrated_device_refuses_dice_that_lean_by_35_degrees(bluesday, home):
    dice = OwnDice(paint(220, 0.8, 0.7))
    calibrated_on(dice.throw(2, 4), bluesday, home)
    with running(home) as rig:
        answers = [
            rig.press(dice.throw(n % 6 + 1, 5, lean=np.radians(35), lean_towards=n)) for n in range(12)
        ]
        assert [got["status"] for got in answers].count("refused") >= 11
        assert rig.press(dice.throw(3, 5))["days"] == DAYS[3, 5]


def test_forgetting_keeps_the_tray_area(bluesday, home):
    home.calibration.write_bytes((FIXTURES / "formats/calibration-v1.json").read_bytes())
    assert bluesday("calibrate", "--forget").status == 0
    assert load_calibration(home.calibration) == Calibration(tray=(0.1, 0.1, 0.9, 0.9))


def test_a_version_2_calibration_opens():
    stored = load_calibration(FIXTURES / "formats/calibration-v2.json")
    assert (stored.pair.colours, stored.pair.contrast) == ((Colour.BLUE, Colour.WHITE), (-0.3, -0.4, -1.5))
    assert (stored.flat.slant, stored.flat.per_px, stored.lock.gain) == ((0.05, -0.1), 0.85, 2.0)
