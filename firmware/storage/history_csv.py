"""The history as CSV, for `history --csv` and the panel."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain

from firmware.core.plans import RollStatus
from firmware.storage.history import COLUMNS, Row

MARKED = (RollStatus.REPLACED, RollStatus.TAKEN_BACK, RollStatus.UNDATED)
# A spreadsheet runs a cell that begins with one of these, even after blanks.
FORMULA = re.compile(r"\s*[=+@-]|[\t\r\n]")


def csv_lines(rows: Iterable[Row]) -> Iterator[str]:
    """The heading, and then a line for each row as it comes."""
    table = csv.writer(line := io.StringIO())
    heading: list[object] = [*COLUMNS, "dates", "plan"]
    for cells in chain([heading], map(_cells, rows)):
        table.writerow(cells)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def dates_and_mark(row: Row) -> tuple[tuple[date, ...], str]:
    """The dates of a roll's days, and what has become of them, unless they are still their week's plan."""
    roll = row.as_roll()
    return (roll.dates, roll.status if roll.status in MARKED else "") if roll else ((), "")


def _cells(row: Row) -> list[object]:
    dates, mark = dates_and_mark(row)
    return [*map(_as_text, COLUMNS, row), " ".join(map(str, dates)), mark]


def _as_text(column: str, cell: object) -> object:
    """The cell, made safe from being run as a formula. A path gets ./ so that it still names its file."""
    if isinstance(cell, str) and FORMULA.match(cell):
        return f"./{cell}" if column == "source" else f"'{cell}"
    return cell
