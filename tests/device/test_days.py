from contextlib import closing

import cv2
import numpy as np
import pytest

from firmware.core.screen import ScreenKind
from firmware.devices.cameras.pi import PiCamera
from procedure.dice import Colour
from tests.rig import SceneCamera, running
from tests.samples import DAYS, eventually, picture


@pytest.mark.parametrize(
    "rolls",
    [[(1, 6), (2, 3), (3, 5), (6, 6)], pytest.param(DAYS, marks=pytest.mark.slow)],
    ids=["some", "all 36"],
)
def test_rolls_go_from_the_button_through_picamera2_to_the_right_leds(plug, home, rolls):
    with running(home, plug("imx219"), open_camera=lambda: closing(PiCamera())) as rig:
        for blue, white in rolls:
            days = DAYS[blue, white]
            assert rig.press(f"roll-{blue}-{white}")["days"] == days
            if days:
                assert rig.lit() == days
            else:
                assert rig.screen.kind is ScreenKind.START_OVER
                eventually(lambda: len(rig.lit()) == 5)
        assert len(rig.stored) == len(rolls)


def test_a_refusal_blinks_every_led_and_keeps_its_frame(home):
    with running(home) as rig:
        assert rig.press("two-white")["reason"] == "colours"
        eventually(lambda: len(rig.lit()) == 7)
        eventually(lambda: not rig.lit())
    assert [path.name for path in home.refused.iterdir()] == ["00000001-colours.jpg"]


def test_after_a_restart_the_last_days_return_as_earlier_and_are_not_stored_twice(home):
    with running(home) as rig:
        rig.press("roll-3-5")
    with running(home) as rig:
        assert rig.screen.kind is ScreenKind.EARLIER
        eventually(lambda: rig.lit() == DAYS[3, 5])
        assert rig.press("roll-3-5")["repeat"]
        assert rig.stored == ["Tue Thu Fri"]


def test_a_press_waits_for_dice_that_are_still_rolling(home):
    frames = [np.roll(picture("roll-1-1"), 30 * n, 1) for n in range(12)]
    with running(home) as rig:
        rest = picture("roll-3-5")
        assert rig.press(lambda: frames.pop() if frames else rest)["days"] == DAYS[3, 5]


def test_auto_ignores_the_dice_at_start_up_and_an_empty_tray(home):
    camera = SceneCamera()
    camera.scene = picture("roll-1-1")
    with running(home, camera, auto=True) as rig:
        for name in ("roll-1-1", "roll-3-5", "empty"):
            camera.scene, until = picture(name), camera.frames + 30
            eventually(lambda until=until: camera.frames > until)
        rig.device.loop.wait_until_shown()
        assert (rig.stored, rig.lit(), len(rig.reports)) == (["Tue Thu Fri"], DAYS[3, 5], 1)


def test_under_auto_taking_the_third_die_away_gives_the_answer(home, reader):
    three = picture("three-dice")
    red = next(die for die in reader.read(three).dice if die.colour == "red")
    two = cv2.circle(three.copy(), (round(red.x), round(red.y)), round(red.size), three[2, 2].tolist(), -1)
    with running(home, auto=True) as rig:
        eventually(lambda: rig.camera.frames > 5)
        rig.camera.scene = three
        rig.shows(ScreenKind.REFUSAL)
        rig.camera.scene = two
        eventually(lambda: rig.lit() == DAYS[4, 3])


def test_dice_that_have_not_moved_are_read_anew_when_the_pair_changes_parts(home):
    for dice, roll in (((Colour.BLUE, Colour.WHITE), (3, 5)), ((Colour.WHITE, Colour.BLUE), (5, 3))):
        with running(home, dice=dice) as rig:
            assert rig.press("roll-3-5")["days"] == DAYS[roll]
