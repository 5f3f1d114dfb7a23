"""The cardboard template, the fit of the faceplate, and the checks that `make stand` applies."""

import re
from itertools import pairwise

import pytest

from docs.stand import stl
from docs.stand.cardboard import PAGE_MM, SHEETS
from docs.stand.export import faults
from docs.stand.model import ROOT, SOURCE, STAND


def pyramid(*, width=10, lift=0):
    a, b, c, tip = (0, 0, lift), (width, 0, lift), (0, 10, lift), (0, 0, lift + 10)
    return [(a, c, b), (a, b, tip), (b, c, tip), (c, a, tip)]


@pytest.mark.parametrize(
    ("mesh", "expected"),
    [
        (pyramid(width=180), []),
        (pyramid()[:-1], ["is not closed"]),
        ([*pyramid()[:-1], pyramid()[-1][::-1]], ["is not closed"]),
        (pyramid() * 2, ["is not closed"]),
        ([], ["is not closed"]),
        (pyramid(width=181), ["does not fit a 180 mm printer"]),
        (pyramid(lift=5), ["needs supports"]),
    ],
)
def test_a_mesh_that_would_not_print_is_caught(mesh, expected):
    text = "".join(f"  vertex {x} {y} {z}\n" for triangle in mesh for x, y, z in triangle)
    assert faults(stl.from_text(text)) == expected


def test_the_faceplates_holes_match_the_consoles():
    faceplate = (ROOT / "docs/images/faceplate.svg").read_text()
    holes = [float(x) for x in re.findall(r'<circle cx="([\d.]+)"', faceplate)][:7]
    assert [right - left for left, right in pairwise(holes)] == pytest.approx([STAND.led_pitch] * 6)


@pytest.mark.parametrize("name", SHEETS)
def test_the_template_is_up_to_date(name):
    assert (SOURCE.parent / name).read_text() == SHEETS[name](), "Run `python -m docs.stand.draw`."


@pytest.mark.parametrize("name", SHEETS)
def test_the_template_fits_a4_and_letter_inside_10_mm_margins(name):
    corners = re.findall(r"(-?[\d.]+),(-?[\d.]+)", SHEETS[name]())
    for axis, page_mm, paper_mm in zip(zip(*corners, strict=True), PAGE_MM, (210, 279), strict=True):
        assert 0 <= min(map(float, axis)) < max(map(float, axis)) <= page_mm <= paper_mm - 20
