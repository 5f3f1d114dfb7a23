"""Screens as two rows of 16 characters. Characters 1 to 6 are the faces of a die."""

from firmware.core.screen import Screen, ScreenKind
from firmware.core.weeks import short_dates
from firmware.devices.displays.text import MAX_DICE_DRAWN, note_for, pages, plain
from procedure.days import Day, week_from
from procedure.dice import FACES, pip_places

LETTERS = 16
Rows = tuple[str, str]


def glyph(face: int) -> list[int]:
    """Eight rows of five bits, the leftmost highest. Each pip is one dot wide and two tall."""
    rows = [0] * 8
    for column, row in pip_places(face):
        for line in (3 + 3 * row, 4 + 3 * row):
            rows[line] |= 1 << 2 - 2 * column
    return rows


GLYPHS = {face: glyph(face) for face in FACES}


def draw(screen: Screen, first_day: Day, page: int = 0) -> Rows:
    """Text that does not fit comes in pages, which go round and round."""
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
