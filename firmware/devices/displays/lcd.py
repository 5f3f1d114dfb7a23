"""A 16x2 LCD (HD44780) on a PCF8574 backpack, on I2C bus 1. It needs 5 V, and so a level shifter."""

from typing import Any

from firmware.config import Settings
from firmware.core.screen import Screen, ScreenKind
from firmware.core.weeks import short_dates
from firmware.devices.displays.on_i2c import MAX_DICE_DRAWN, I2cDisplay, note_for, pages, plain
from procedure.days import Day, week_from
from procedure.dice import FACES, pip_places

# From Hitachi's HD44780U data sheet. These half commands lead to the four-bit mode from any state.
WAKING, FOUR_BITS = 0x3, 0x2
TWO_LINES, MOVE_RIGHT, DISPLAY_ON, GLYPHS_AT, ROWS_AT = 0x28, 0x06, 0x0C, 0x40, (0x80, 0xC0)
BACKLIGHT_PIN = 3

LETTERS = 16
Rows = tuple[str, str]  # In these, characters 1 to 6 are the faces of a die.


class Lcd(I2cDisplay[Rows]):
    def __init__(self, settings: Settings) -> None:
        from luma.core.interface.serial import pcf8574
        from luma.lcd.device import hd44780

        super().__init__("LCD", lambda: pcf8574(port=1, address=settings.lcd_address), settings.blank_after_s)
        self._first_day = settings.first_day
        link: Any = self._link
        link._backlight_enabled = 1 << BACKLIGHT_PIN  # By this, luma knows a backpack.
        self._driver = hd44780(link, backpack_pin=BACKLIGHT_PIN)

    def _content(self, screen: Screen, page: int) -> Rows:
        return draw(screen, self._first_day, page)

    def _draw(self, content: Rows) -> None:
        """luma's own start-up takes half a second and blanks the display, so this sends a short one."""
        driver = self._driver
        for half in (WAKING, WAKING, WAKING, FOUR_BITS):
            driver.command(half, exec_time=0.005, only_low_bits=True)
        driver.command(TWO_LINES, MOVE_RIGHT, DISPLAY_ON)
        for face in sorted({ord(letter) for letter in "".join(content)} & GLYPHS.keys()):
            driver.command(GLYPHS_AT + 8 * face)
            driver.data(GLYPHS[face])
        for address, row in zip(ROWS_AT, content, strict=True):
            driver.command(address)
            driver.data(list(row.encode()))

    def _light(self, on: bool) -> None:
        from luma.lcd.device import I2CBackpackBacklight

        I2CBackpackBacklight(self._link.serial, BACKLIGHT_PIN)(on)
        self._driver.command(DISPLAY_ON)


def glyph(face: int) -> list[int]:
    """Eight rows of five bits, the leftmost highest. Each pip is one dot wide and two tall."""
    rows = [0] * 8
    for column, row in pip_places(face):
        for line in (3 + 3 * row, 4 + 3 * row):
            rows[line] |= 1 << 2 - 2 * column
    return rows


GLYPHS = {face: glyph(face) for face in FACES}


def draw(screen: Screen, first_day: Day, page: int = 0) -> Rows:
    """The screen as two rows. Text that does not fit comes in pages, which go round and round."""
    note = note_for(screen)
    pips = [chr(die.value) for die in screen.dice]
    if screen.kind is ScreenKind.QUESTION:
        # The choice stays in sight, under the prompt and the hint by turns.
        above = [row for (row,) in pages([screen.headline], LETTERS, 1)]
        hint = screen.lines[1].replace(": ", ":").replace(",", "")
        every = [[row, plain(screen.lines[0])[:LETTERS]] for row in (*above, hint)]
    elif screen.week:
        days = " ".join(day.short for day in week_from(first_day) if day in screen.week)
        today = "" if screen.today is None else f"today: {screen.today.short}"
        below = list(filter(None, [note, short_dates(screen.dates), today])) or [""]
        every = [[f"{days}  {' '.join(pips)}", row] for row in below]
    elif 0 < len(screen.dice) <= MAX_DICE_DRAWN:
        hand = "".join(
            f"[{pip}]" if die.kept else f" {pip} " for pip, die in zip(pips, screen.dice, strict=True)
        )
        every = [[hand, row] for (row,) in pages([screen.headline], LETTERS, 1)]
        every += filter(None, pages([note, *screen.lines], LETTERS, 2))
    else:
        every = pages([screen.headline, *screen.lines], LETTERS, 2)
    if screen.next_step:
        every.insert(0, [every[0][0], screen.next_step])
    # The controller's own font has a yen sign and an arrow in the places of these.
    top, bottom, *_ = (
        row.replace("\\", "/").replace("~", "-").ljust(LETTERS) for row in [*every[page % len(every)], ""]
    )
    return top, bottom
