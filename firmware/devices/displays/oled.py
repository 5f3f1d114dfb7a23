"""A 128x64 OLED on I2C bus 1: SDA to GPIO 2, SCL to GPIO 3, and power from 3.3 V."""

from collections.abc import Callable
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from firmware.config import Settings
from firmware.core.screen import Marker, Screen, ScreenKind, ShownDie
from firmware.core.weeks import short_dates
from firmware.devices.displays.on_i2c import MAX_DICE_DRAWN, I2cDisplay, note_for, pages, plain
from firmware.devices.faces import marks_of
from procedure.days import Day, week_from
from procedure.dice import Colour, pip_places

# Left out of the start-up commands, so that sending them again does not flicker.
DISPLAY_OFF, DISPLAY_ON = 0xAE, 0xAF
WIDTH, HEIGHT = 128, 64
# Pillow's built-in bitmap font, which is 6 px a letter. From 10.1 on, the default is another.
FONT = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
LETTERS, LINE_PX = WIDTH // 6, 10

Pen = ImageDraw.ImageDraw


class Oled(I2cDisplay[Image.Image]):
    def __init__(self, settings: Settings, connect: Callable[[], Any] | None = None) -> None:
        from luma.core.interface.serial import i2c
        from luma.oled import device

        super().__init__(
            "OLED", connect or (lambda: i2c(port=1, address=settings.oled_address)), settings.blank_after_s
        )
        self._first_day = settings.first_day
        self._driver = getattr(device, settings.oled)(self._link, rotate=2 * settings.oled_upside_down)
        trimmed = (codes[codes[0] in (DISPLAY_OFF, DISPLAY_ON) :] for codes in self._link.unsent)
        self._start_up = list(filter(None, trimmed))

    def _content(self, screen: Screen, page: int) -> Image.Image:
        return draw(screen, self._first_day, page)

    def _draw(self, content: Image.Image) -> None:
        for codes in self._start_up:
            self._link.command(*codes)
        self._driver.display(content)

    def _light(self, on: bool) -> None:
        (self._driver.show if on else self._driver.hide)()


def draw(screen: Screen, first_day: Day, page: int = 0) -> Image.Image:
    """The screen as a picture of one bit. Text that does not fit comes in pages, which go round and round."""
    picture = Image.new("1", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(picture)
    note = note_for(screen)
    if screen.pictures:
        _faces(picture, screen)
        _banner(pen, 38, screen.lines[0])
        _paragraph(pen, 52, (screen.headline, screen.lines[1]), 1, page)
    elif screen.kind is ScreenKind.QUESTION:
        _paragraph(pen, 0, (screen.headline,), 2, 0)
        _banner(pen, 27, screen.lines[0])
        _text(pen, WIDTH // 2, 52, screen.lines[1])
    elif screen.week:
        _dice(pen, screen.dice, 0, 27)
        row, below = week_from(first_day), list(filter(None, [note, short_dates(screen.dates)]))
        _text(pen, 95, 2 if below else 8, " ".join(day.short for day in row if day in screen.week))
        _text(pen, 95, 14, below[page % len(below)] if below else "")
        _week(pen, screen, row)
    elif 0 < len(screen.dice) <= MAX_DICE_DRAWN:
        _dice(pen, screen.dice, (WIDTH - 25 * len(screen.dice) + 4) // 2, 21)
        _banner(pen, 28, screen.headline)
        _paragraph(pen, 41, (note, *_rest_of(screen.headline), *screen.lines), 2, page)
    elif screen.kind is ScreenKind.READING:
        _text(pen, WIDTH // 2, 26, screen.headline)
    else:
        _banner(pen, 0, screen.headline)
        _paragraph(pen, 13, (*_rest_of(screen.headline), *screen.lines), 5, page)
    return picture


def _text(pen: Pen, middle: int, top: int, text: str, ink: int = 1) -> None:
    # Without the spaces, Pillow clips a first or last letter that overhangs its cell.
    text = " " + plain(text) + " "
    pen.text((middle - pen.textbbox((0, 0), text, FONT)[2] // 2, top), text, ink, FONT)


def _banner(pen: Pen, top: int, text: str) -> None:
    pen.rectangle((0, top, WIDTH - 1, top + 11), 1)
    _text(pen, WIDTH // 2, top, pages([text], LETTERS, 1)[0][0], 0)


def _rest_of(headline: str) -> list[str]:
    return [row for (row,) in pages([headline], LETTERS, 1)[1:]]


def _paragraph(pen: Pen, top: int, lines: tuple[str, ...], most: int, page: int) -> None:
    every = pages(lines, LETTERS, most)
    rows = every[page % len(every)]
    top += (most - len(rows)) * LINE_PX // 2
    for number, row in enumerate(rows):
        _text(pen, WIDTH // 2, top + number * LINE_PX, row)


def _dice(pen: Pen, dice: tuple[ShownDie, ...], left: int, side: int) -> None:
    """Light dice are lit with dark pips, dark dice the other way round. Kept ones are underlined."""
    step, radius = side * 2 // 7, side // 10
    for die in dice:
        light = int(die.colour in (Colour.WHITE, Colour.YELLOW))
        pen.rounded_rectangle((left, 0, left + side - 1, side - 1), 3, light, 1)
        for column, row in pip_places(die.value):
            x, y = left + side // 2 + column * step, side // 2 + row * step
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), 1 - light)
        if die.kept:
            pen.rectangle((left + 2, side + 2, left + side - 3, side + 3), 1)
        left += side + 4


def _faces(picture: Image.Image, screen: Screen) -> None:
    """Taught faces as the camera saw them, each above the value that it was given."""
    step = min(WIDTH // len(screen.pictures), 40)
    side, left = min(step - 3, 26), (WIDTH - step * len(screen.pictures) + step) // 2
    for place, face in enumerate(screen.pictures):
        middle = left + place * step
        picture.paste(marks_of(face, side), (middle - side // 2, (26 - side) // 2))
        _text(ImageDraw.Draw(picture), middle, 26, str(face.value or "no"))


def _week(pen: Pen, screen: Screen, row: tuple[Day, ...]) -> None:
    for place, day in enumerate(row):
        middle = 10 + place * 18
        if day is screen.today:
            pen.rectangle((middle - 7, 33, middle + 7, 43), 1)
        _text(pen, middle + 1, 33, day.short[:2], int(day is not screen.today))
        if marker := screen.week.get(day):
            pen.ellipse((middle - 7, 47, middle + 7, 61), 1)
            _text(pen, middle + 1, 49, {Marker.BLUESDAY: "B", Marker.SUM_DAY: "S"}.get(marker, ""), 0)
        else:
            pen.rectangle((middle - 1, 54, middle, 55), 1)
