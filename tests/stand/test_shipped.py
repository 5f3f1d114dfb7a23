"""The STL files in the repository are the model's, and would print. None of this needs OpenSCAD."""

import re
from itertools import product

import pytest

from docs.stand import stl
from docs.stand.export import PARTS, SHIPPED, faults, size_mm, title
from docs.stand.model import ROOT, SOURCE, STAND, fingerprint

each_part = pytest.mark.parametrize("part", PARTS)


def shipped(part):
    return stl.from_binary((SHIPPED / f"{part}.stl").read_bytes())


def is_open_at(mesh, x, y):
    """Whether a line straight down through this place meets no plastic."""

    def covers(a, b, c):
        sides = [(q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]) for p, q in ((a, b), (b, c), (c, a))]
        return min(sides) >= 0 and max(sides) > 0

    return not any(covers(*triangle) for triangle in mesh)


def has_hole(mesh, x, y, width, depth):
    """Whether it is open just inside each of these four edges, and solid just outside."""
    edges = [(side * width / 2, 0) for side in (-1, 1)] + [(0, side * depth / 2) for side in (-1, 1)]
    return all(
        is_open_at(mesh, x + dx * share, y + dy * share) == (share < 1)
        for (dx, dy), share in product(edges, (0.98, 1.02))
    )


def test_every_part_is_shipped_and_together_they_are_small():
    assert {path.name for path in SHIPPED.iterdir()} == {f"{part}.stl" for part in PARTS}
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 500_000


@each_part
def test_a_part_is_from_todays_model_and_would_print(part):
    made_as, mesh = shipped(part)
    assert made_as == title(part), "The model has changed. Run `make stand`."
    assert faults(mesh) == []


def test_a_changed_figure_makes_another_model_and_a_changed_comment_does_not():
    source = SOURCE.read_text()
    assert fingerprint(source.replace("play = ", "play = 1")) != fingerprint(source)
    assert fingerprint(f"// A note.\r\n/* Another. */ {source}") == fingerprint(source)


@each_part
def test_the_manual_links_to_a_part_and_gives_its_size(part):
    row = re.search(
        rf"^\|.*\(stand/parts/{part}\.stl\).*", (ROOT / "docs/stand.md").read_text(), re.MULTILINE
    )
    assert row[0].split("|")[2].strip() == " x ".join(f"{side:.0f}" for side in size_mm(shipped(part)[1]))


def test_the_arm_has_the_cameras_holes():
    mesh = shipped("arm")[1]
    assert all(has_hole(mesh, x, y, 2.4, 2.4) for x, y in STAND.module_holes)
    assert all(has_hole(mesh, x, y, 2.9, 2.9) for x, y in STAND.hq_holes)


@pytest.mark.parametrize("lights", ["leds", "stick"])
def test_a_console_has_holes_for_the_lights_the_button_and_the_screen(lights):
    """It lies on its face, so right and left are swapped."""
    mesh, tray_y = shipped(f"console-{lights}")[1], -STAND.floor_size[1] / 2 - STAND.wall
    lights_y, screen_y = tray_y - STAND.lights_at, tray_y - STAND.screen_at
    leds = [(day * STAND.led_pitch, lights_y, STAND.led_hole, STAND.led_hole) for day in range(-3, 4)]
    holes = [
        *(leds if lights == "leds" else [(0, lights_y, *STAND.stick_window)]),
        (-STAND.button_right, screen_y, STAND.button_hole, STAND.button_hole),
        (0, screen_y, STAND.screen_hole, STAND.screen_hole),
    ]
    assert [hole for hole in holes if not has_hole(mesh, *hole)] == []


@pytest.mark.parametrize(("name", "pixels_mm"), [(name, pixels) for name, _, pixels, _ in STAND.oleds])
def test_a_bezel_shows_every_pixel_and_cannot_fall_through(name, pixels_mm):
    mesh = shipped(f"bezel-{name}")[1]
    assert has_hole(mesh, 0, 0, *(side + 2 * STAND.window_margin for side in pixels_mm))
    assert min(size_mm(mesh)[:2]) > STAND.screen_hole + 2 * STAND.play


def test_the_blank_bezel_has_no_window():
    assert not is_open_at(shipped("bezel-blank")[1], 0, 0)
