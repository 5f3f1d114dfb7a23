from contextlib import closing

import pytest

from firmware.config import Settings, parse_settings
from firmware.core.screen import ScreenKind
from firmware.devices.displays.lcd import Lcd, draw
from firmware.devices.displays.leds import pattern
from firmware.devices.displays.on_i2c import PAGE_S, plain
from firmware.devices.displays.stick import Stick
from firmware.errors import HardwareError
from procedure.days import Day
from tests.firmware.test_doctor import by_check
from tests.rig import running
from tests.samples import DAYS, eventually
from tests.screens import screens

SCREENS = screens()


@pytest.fixture
def lcd(chips):
    with closing(Lcd(Settings())) as display:
        yield display, chips.lcd
    assert not chips.lcd.lit


def test_the_lcd_shows_the_days_their_dates_and_the_dice_as_pips(lcd):
    display, chip = lcd
    display.show(SCREENS["weekdays"], 0)
    assert (chip.rows(), chip.lit) == (("Tue Thu Fri  \3 \5", "5,7,8 Jan       "), True)
    assert chip.dots(3) == ["....#", "....#", ".....", "..#..", "..#..", ".....", "#....", "#...."]
    assert "".join(chip.dots(5)).count("#") == 2 * 5


SHORT_HINTS = {"tap: next, hold: OK": "tap:next hold:OK", "tap: no, hold: OK": "tap:no hold:OK"}


@pytest.mark.slow
def test_every_word_of_every_screen_reaches_the_lcd_in_pages(lcd):
    display, chip = lcd
    assert {screen.kind for screen in SCREENS.values()} == set(ScreenKind)
    for number, screen in enumerate(SCREENS.values()):
        seen = []
        for page in range(9):
            display.show(screen, 1000 * number + page * PAGE_S)
            assert chip.rows() == draw(screen, Day.SUNDAY, page)
            seen += chip.rows()
        text = " ".join(SHORT_HINTS.get(line, line) for line in [screen.headline, *screen.lines])
        words = [day.short for day in screen.week] or plain(text).split()
        assert set(words) <= set(" ".join(seen).split())
        assert ("NOT SAVED" in "".join(seen)) == bool(screen.warning)


def test_the_lcd_dims_when_idle_and_comes_back_from_any_state(lcd):
    display, chip = lcd
    for now_s in (0, 121):
        display.show(SCREENS["weekdays"], now_s)
    shown = chip.rows()
    assert not chip.lit
    chip.present = False
    with pytest.raises(HardwareError, match="lcd_address"):
        display.show(SCREENS["weekdays"], 123)
    chip.plug()
    display.show(SCREENS["weekdays"], 125)
    assert chip.rows() == shown
    chip.plug()  # Too quickly for it to notice.
    display.show(SCREENS["weekdays"], 160)
    assert chip.rows() == shown
    chip.half = 0x8  # Noise on the wire has left it between the halves of a byte.
    display.show(SCREENS["ready"], 161)
    assert chip.rows()[0] == "Three days      "


def lit(chip):
    return {day for day in Day if any(chip.pixels[day])}


def test_the_stick_shows_the_leds_pattern_for_every_look_within_its_power(chips):
    with closing(Stick(Settings(stick_brightness=100))) as stick:
        for number, screen in enumerate(SCREENS.values()):
            stick.show(screen, now_s := 100 * number)
            for days, seconds in pattern(screen, list(Day)):
                stick.show(screen, now_s + seconds / 2)
                assert (lit(chips.stick), len(chips.stick.pixels)) == (days, 8)
                assert sum(map(sum, chips.stick.pixels)) * 20 / 255 <= 105  # 20 mA a colour, at 255.
                now_s += seconds
    assert not lit(chips.stick)


@pytest.mark.parametrize(("reverse", "place"), [(False, 1), (True, 6)])
def test_bluesday_is_blue_even_at_the_least_brightness(chips, reverse, place):
    with closing(Stick(Settings(first_day=Day.MONDAY, stick_reversed=reverse, stick_brightness=1))) as stick:
        stick.show(SCREENS["three days"], 0)  # Tuesday is the bluesday.
        assert [n for n, (red, _, blue) in enumerate(chips.stick.pixels) if blue and not red] == [place]


def test_all_the_displays_work_together_and_each_comes_back(chips, home):
    with running(home, oled="ssd1306", lcd=True, stick=True) as rig:
        chips.lcd.present = chips.stick.present = False
        rig.press("roll-3-5")
        assert (rig.lit(), chips.oled.picture().any()) == (DAYS[3, 5], True)
        eventually(lambda: len(rig.device.loop.snapshot.troubles) == 2)
        chips.lcd.plug()
        chips.stick.present = True
        eventually(lambda: not rig.device.loop.snapshot.troubles)
        assert chips.lcd.rows()[0].startswith("Tue Thu Fri")
        assert [day.short for day in sorted(lit(chips.stick))] == DAYS[3, 5]


def test_doctor_tries_each_and_says_how_to_mend_it(chips, bluesday, home):
    home.settings.write_text("[display]\nlcd = true\nstick = true")
    found = by_check(bluesday("doctor", "--json"))
    assert (found["lcd"]["status"], found["stick"]["status"], chips.lcd.rows()[1].strip()) == (
        "ok",
        "ok",
        "The LCD works.",
    )
    chips.lcd.present = chips.stick.present = False
    found = by_check(bluesday("doctor", "--json"))
    assert ("wires" in found["lcd"]["message"], "installer" in found["stick"]["message"]) == (True, True)


def test_the_sticks_bus_is_kept_free():
    with pytest.raises(ValueError, match="GPIO 10, which the stick's SPI bus uses"):
        parse_settings("display.stick = true\npins.button = 10")
