"""Draws the docs' pictures from the real code: `make pictures`. The panel's need Chromium."""

import io
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from luma.core.bitmap_font import embedded_fonts
from luma.lcd.const import hd44780
from PIL import Image, ImageDraw, ImageFont, ImageOps

from firmware.config import Settings
from firmware.devices.displays import lcd, oled
from firmware.devices.displays.stick import Stick
from procedure.days import Day, week_from
from tests.device.browser import chromium, demo
from tests.screens import screens
from tests.stand_ins.spi import StickChip

IMAGES = Path(__file__).parent
# The place on the 40-pin header of each BCM pin that the defaults use, and of the supplies.
HEADER = {2: 3, 3: 5, 12: 32, 13: 33, 16: 36, 17: 11, 19: 35, 20: 38, 21: 40, 26: 37}
POWER_PIN, GROUND_PINS = 1, {"OLED GND": 9, "Button, other leg": 14, "Every LED's short leg": 39}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" {}>\n{}\n</svg>\n'


def oled_sheet():
    shown, font = screens(), ImageFont.load_default(15)
    sheet = Image.new("RGB", (4 * 280 + 8, -(-len(shown) // 4) * 172 + 8), "white")
    for number, (name, screen) in enumerate(shown.items()):
        left, top = 8 + number % 4 * 280, 8 + number // 4 * 172
        picture = oled.draw(screen, Day.SUNDAY).resize((256, 128))
        sheet.paste(ImageOps.expand(picture, 6), (left, top))
        ImageDraw.Draw(sheet).text((left, top + 143), name, "black", font)
    sheet.convert("L").save(IMAGES / "oled.png", optimize=True)


def lcd_sheet():
    """Each screen's first page, in luma's copy of the controller's font, above the stick."""
    shown, font = screens(), ImageFont.load_default(15)
    letters = embedded_fonts(hd44780.FONTDATA).current
    sheet = Image.new("RGB", (4 * 310 + 8, -(-len(shown) // 4) * 124 + 8), "white")
    pen, chip = ImageDraw.Draw(sheet), StickChip()
    for number, (name, screen) in enumerate(shown.items()):
        left, top = 8 + number % 4 * 310, 8 + number // 4 * 124
        pen.rectangle((left, top, left + 298, top + 64), "#1f3fbf")
        for row, text in enumerate(lcd.draw(screen, Day.SUNDAY)):
            for place, letter in enumerate(text):
                cell = Image.new("1", (5, 8))
                ImageDraw.Draw(cell).text((0, 0), letter if letter >= " " else " ", 1, letters)
                for y, x in product(range(8), range(5)):
                    on = cell.getpixel((x, y)) or lcd.GLYPHS.get(ord(letter), [0] * 8)[y] >> 4 - x & 1
                    dot = (left + 7 + place * 18 + x * 3, top + 7 + row * 27 + y * 3)
                    pen.rectangle((*dot, dot[0] + 1, dot[1] + 1), "white" if on else "#2c4fd0")
        with patch.dict(sys.modules, spidev=SimpleNamespace(SpiDev=lambda: chip)):
            Stick(Settings(stick_brightness=100)).show(screen, 0)
        pen.rectangle((left, top + 68, left + 298, top + 92), "#111")
        for place, levels in enumerate(chip.pixels):
            x = left + 20 + place * 35
            pen.ellipse((x, top + 72, x + 16, top + 88), tuple(max(40, 4 * level - 1) for level in levels))
        pen.text((left, top + 96), name, "black", font)
    sheet.save(IMAGES / "lcd.png", optimize=True)


def part_wiring(name, columns, rows, note):
    """Boxes side by side, and for each wire its colour and the name of its pin at each box's edge."""
    width, height = 300 * len(columns) - 80, 100 + 36 * len(rows)
    parts = [f'<rect width="{width}" height="{height}" fill="#fff"/>']
    for place, title in enumerate(columns):
        parts.append(
            f'<rect x="{10 + 300 * place}" y="10" width="200" height="{height - 50}" '
            'rx="8" fill="#eef1f7" stroke="#566179"/>'
        )
        parts.append(
            f'<text x="{110 + 300 * place}" y="34" text-anchor="middle" font-weight="bold">{title}</text>'
        )
    for number, (colour, first, *pins) in enumerate(rows):
        y, last = 64 + 36 * number, first + len(pins) // 2
        for gap in range(first, last):
            parts.append(f'<path d="M{210 + 300 * gap} {y}h100" stroke="{colour}" stroke-width="3"/>')
            out, into = pins[2 * (gap - first) :][:2]
            parts.append(f'<text x="{204 + 300 * gap}" y="{y + 5}" text-anchor="end">{out}</text>')
            parts.append(f'<text x="{316 + 300 * gap}" y="{y + 5}">{into}</text>')
    parts.append(f'<text x="{width // 2}" y="{height - 14}" text-anchor="middle">{note}</text>')
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-size="14"'
    (IMAGES / f"wiring-{name}.svg").write_text(SVG.format(size, "\n".join(parts)))


def other_wiring():
    on_the_lcd = [
        ("#d97a00", 0, "3.3 V, place 1", "LV"),
        ("#d33", 0, "5 V, place 2", "HV", "HV", "VCC"),
        ("#333", 0, "Ground, place 6", "GND", "GND", "GND"),
        ("#1f8a4c", 0, "GPIO 2, place 3", "LV1", "HV1", "SDA"),
        ("#2158d0", 0, "GPIO 3, place 5", "LV2", "HV2", "SCL"),
    ]
    part_wiring(
        "lcd",
        ["The Pi's header", "I2C level shifter", "LCD backpack"],
        on_the_lcd,
        "The shifter's one HV pin joins both red wires.",
    )
    stick = [
        ("#d33", 0, "5 V, place 4", "5V"),
        ("#1f8a4c", 0, "GPIO 10, place 19", "DIN"),
        ("#333", 0, "Ground, place 20", "GND"),
    ]
    part_wiring("stick", ["The Pi's header", "WS2812 stick"], stick, "Use the end marked DIN, not DOUT.")


def wiring():
    settings = Settings()
    wires = {
        HEADER[pin]: (f"{day.short} LED, GPIO {pin}", "#d33")
        for day, pin in zip(Day, settings.led_pins, strict=True)
    }
    wires |= {place: (f"{name}, ground", "#333") for name, place in GROUND_PINS.items()}
    wires[HEADER[settings.button_pin]] = (f"Button, GPIO {settings.button_pin}", "#2158d0")
    wires |= {POWER_PIN: ("OLED VCC, 3.3 V", "#d97a00"), HEADER[2]: ("OLED SDA, GPIO 2", "#1f8a4c")}
    wires[HEADER[3]] = ("OLED SCL, GPIO 3", "#1f8a4c")
    parts = [
        '<rect width="760" height="700" fill="#fff"/>',
        '<text x="380" y="28" text-anchor="middle">Seen from above, with the SD card end at the top</text>',
        '<rect x="346" y="42" width="68" height="568" rx="8" fill="#222"/>',
    ]
    for place in range(1, 41):
        side, y = (-1 if place % 2 else 1), 60 + (place - 1) // 2 * 28
        label, colour = wires.get(place, ("", "#666"))
        if label:
            parts.append(
                f'<path d="M{380 + side * 15} {y}h{side * 135}" stroke="{colour}" stroke-width="3"/>'
            )
            anchor = "end" if side < 0 else "start"
            parts.append(f'<text x="{380 + side * 160}" y="{y + 5}" text-anchor="{anchor}">{label}</text>')
        if " LED," in label:
            parts.append(
                f'<rect x="{360 + side * 78}" y="{y - 8}" width="40" height="16" '
                'fill="#f0dcb4" stroke="#333"/>'
            )
            parts.append(
                f'<text x="{380 + side * 78}" y="{y + 4}" font-size="11" text-anchor="middle">330 Ω</text>'
            )
            parts.append(f'<circle cx="{380 + side * 143}" cy="{y}" r="9" fill="#f55" stroke="#900"/>')
        parts.append(f'<circle cx="{380 + side * 15}" cy="{y}" r="11" fill="{colour}" stroke="#bbb"/>')
        parts.append(
            f'<text x="{380 + side * 15}" y="{y + 4}" font-size="11" fill="#fff" '
            f'text-anchor="middle">{place}</text>'
        )
    notes = ["Each LED: pin, resistor, long leg; then its short leg to ground.", "The OLED is optional."]
    parts += [
        f'<text x="380" y="{644 + 24 * n}" text-anchor="middle">{note}</text>' for n, note in enumerate(notes)
    ]
    (IMAGES / "wiring.svg").write_text(
        SVG.format('viewBox="0 0 760 700" width="760" height="700" font-size="14"', "\n".join(parts))
    )


def faceplate():
    """Two strips, in millimetres. The holes are six breadboard rows apart."""
    parts = ['<rect width="150" height="118" fill="#fff"/>']
    for top, first in ((6, Day.SUNDAY), (54, Day.MONDAY)):
        parts.append(
            f'<rect x="15" y="{top}" width="120" height="42" rx="3" fill="none" '
            'stroke="#888" stroke-width=".2"/>'
        )
        parts.append(
            f'<text x="75" y="{top + 8}" font-size="5" font-weight="bold" fill="#2158d0">Bluesday</text>'
        )
        for place, day in enumerate(week_from(first)):
            x = round(75 + (place - 3) * 15.24, 2)
            parts.append(f'<text x="{x}" y="{top + 17}" font-size="4.5">{day.short}</text>')
            parts.append(
                f'<circle cx="{x}" cy="{top + 24}" r="2.55" fill="none" stroke="#000" stroke-width=".25"/>'
            )
            parts.append(
                f'<text x="{x}" y="{top + 36}" font-size="7" font-weight="bold">{day.value or ""}</text>'
            )
    parts.append('<path d="M50 104v2h50v-2" fill="none" stroke="#000" stroke-width=".25"/>')
    parts.append(
        '<text x="75" y="112" '
        'font-size="3.2">Print at 100%: this line is 50 mm. The holes take 5 mm LEDs.</text>'
    )
    size = 'width="150mm" height="118mm" viewBox="0 0 150 118" text-anchor="middle"'
    (IMAGES / "faceplate.svg").write_text(SVG.format(size, "\n".join(parts)))


def panel():
    """Three phones side by side: Play, Weeks, and the scorecard in the dark."""
    (width, height), gap, scale = (375, 740), 36, 1.5
    shots = []
    with demo("--port", 0, "--seed", 3) as (_, link), chromium() as browser:
        page = browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale, locale="en-GB"
        )

        def throw():
            page.click("#press")
            page.wait_for_selector("#press:not([aria-disabled])")
            page.wait_for_selector("#result:not([data-look=reading], [data-look=moved]) .dice")

        def shoot():
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            shots.append(Image.open(io.BytesIO(page.screenshot())))

        page.goto(link)
        page.request.post(f"{link}api/plan", data={"blue": 6, "white": 5, "week": "this"})
        page.wait_for_selector("#open-simulator")
        throw()
        shoot()
        page.get_by_role("link", name="Weeks").click()
        shoot()
        page.emulate_media(color_scheme="dark")
        page.get_by_role("link", name="Scorecard").click()
        page.click("#open-game")
        page.click("#open-players")
        page.fill("#names", "Ann, Bo, Cy")
        page.click("#save-names")
        for _ in range(7):
            throw()
            page.locator("#card button:not(.nothing)").first.click()
            page.wait_for_selector("#card button", state="detached")
        throw()
        shoot()
    (across, down), gap = shots[0].size, round(gap * scale)
    corners = Image.new("L", (2 * across, 2 * down))
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, *corners.size), gap, 255)
    sheet = Image.new("RGB", (3 * across + 4 * gap, down + 2 * gap), "#2158d0")
    for place, shot in enumerate(shots):
        sheet.paste(shot, (gap + place * (across + gap), gap), corners.reduce(2))
    sheet.save(IMAGES / "panel.jpg", quality=80, subsampling=0)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    for draw in (oled_sheet, lcd_sheet, wiring, other_wiring, faceplate, panel):
        draw()
