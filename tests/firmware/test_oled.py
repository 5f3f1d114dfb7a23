import textwrap
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from firmware.config import Settings
from firmware.core.screen import ScreenKind
from firmware.devices.displays.oled import LETTERS, Oled, draw
from firmware.errors import HardwareError
from procedure.days import Day
from procedure.dice import Colour
from tests.samples import picture
from tests.screens import screens
from vision.stages.taught import PICTURE_PX, TaughtFace

SCREENS = screens()
RESULT = SCREENS["three days"]


def drawn(screen):
    return np.asarray(draw(screen, Day.SUNDAY))


@pytest.fixture(params=["ssd1306", "sh1106"])
def display(request, oled_chip):
    chip = oled_chip(request.param)
    with closing(Oled(Settings(oled=request.param))) as oled:
        yield oled, chip
    assert not chip.picture().any()


def test_the_bytes_on_the_bus_decode_to_each_screen(display):
    oled, chip = display
    for screen in SCREENS.values():
        oled.show(screen, 0)
        assert np.array_equal(chip.picture(), drawn(screen))


def test_every_look_is_drawn_and_no_two_screens_are_alike():
    assert {screen.kind for screen in SCREENS.values()} == set(ScreenKind)
    assert len({drawn(screen).tobytes() for screen in SCREENS.values()}) == len(SCREENS)


def test_taught_faces_are_drawn_with_their_marks_lit_whether_those_are_light_or_dark():
    bar = np.zeros((PICTURE_PX, PICTURE_PX, 3), np.uint8)
    bar[10:-10, 20:-20] = 255
    faces = TaughtFace(bar, 1, Colour.BLUE), TaughtFace(255 - bar.swapaxes(0, 1), 4, Colour.WHITE)
    question = next(screen for screen in SCREENS.values() if screen.kind is ScreenKind.QUESTION)
    upright, flat = np.hsplit(drawn(replace(question, pictures=faces))[:26], 2)
    spans = [[int(half.any(axis).sum()) for axis in (0, 1)] for half in (upright, flat)]
    assert spans == [[6, 22], [22, 6]]


@pytest.mark.parametrize("name", ["empty", "leaning", "cut-off", "covered", "dark", "blurred", "glare"])
def test_advice_fits_on_the_display(reader, name):
    assert len(textwrap.wrap(reader.read(picture(name)).message, LETTERS)) <= 5


def test_it_sends_a_picture_once_blanks_when_idle_and_wakes_for_news(display):
    oled, chip = display
    for now_s in range(30):
        oled.show(RESULT, now_s)
    assert chip.data_bytes == 1024
    oled.show(RESULT, 119)
    assert chip.picture().any()
    oled.show(RESULT, 121)
    assert not chip.picture().any()
    oled.show(SCREENS["reading"], 122)
    assert np.array_equal(chip.picture(), drawn(SCREENS["reading"]))


def test_it_is_set_up_again_after_being_unplugged(display):
    oled, chip = display
    oled.show(RESULT, 0)
    chip.present = False
    with pytest.raises(HardwareError, match="wires"):
        oled.show(RESULT, 2)
    chip.plug()
    oled.show(RESULT, 4)
    assert np.array_equal(chip.picture(), drawn(RESULT))
    chip.plug()  # Too quickly for it to notice.
    oled.show(SCREENS["reading"], 4.5)
    assert np.array_equal(chip.picture(), drawn(SCREENS["reading"]))


@pytest.mark.parametrize("kind", ["ssd1306", "sh1106"])
def test_it_can_be_mounted_upside_down(oled_chip, kind):
    chip = oled_chip(kind)
    with closing(Oled(Settings(oled=kind, oled_upside_down=True))) as oled:
        oled.show(RESULT, 0)
        assert np.array_equal(chip.picture(), np.rot90(drawn(RESULT), 2))


def test_advice_that_does_not_fit_comes_in_pages(display):
    oled, chip = display
    for now_s in (0, 3):
        oled.show(SCREENS["advice"], now_s)
    assert np.array_equal(chip.picture(), draw(SCREENS["advice"], Day.SUNDAY, 1))
    assert not np.array_equal(chip.picture(), drawn(SCREENS["advice"]))
