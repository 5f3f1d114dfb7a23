"""What each camera sees from the stand.

Nobody publishes where in a lens its viewpoint lies, so each test takes the worse end: the tip, or the board.
"""

import math
import re

import pytest

from docs.stand.model import CAMERAS, ROOT, STAND
from firmware.devices.cameras.pi import WIDTH_PX

WEBCAM_WIDTH_PX = 640
# For a sensor that sits askew, and for the play in the post.
MISAIM_DEGREES = 2

each_camera = pytest.mark.parametrize("camera", CAMERAS, ids=lambda camera: camera.name)


def seen_mm(view_degrees, distance_mm):
    return 2 * distance_mm * math.tan(math.radians(view_degrees / 2))


def camera_table(page):
    """The other cells of each row of the page's table of cameras, by camera."""
    table = re.search(r"^\| Camera \|.*\n.*\n((?:\|.*\n)+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in table[1].splitlines())
    return {name: cells for name, *cells in rows}


def die_share(camera):
    return STAND.die / seen_mm(camera.view_degrees[0], camera.board_mm - STAND.die)


def die_px(camera):
    return die_share(camera) * (WEBCAM_WIDTH_PX if "webcam" in camera.name else WIDTH_PX)


def test_the_stand_has_a_height_for_each_camera_in_the_guide():
    assert set(camera_table("build.md")) == {camera.name for camera in CAMERAS}


@each_camera
def test_the_view_covers_the_tops_of_dice_at_the_walls(camera):
    for degrees, floor_mm in zip(camera.view_degrees, STAND.floor_size, strict=True):
        assert seen_mm(degrees - 2 * MISAIM_DEGREES, camera.lens_mm - STAND.die) >= floor_mm


@each_camera
def test_a_die_is_large_enough_to_read(camera):
    assert die_share(camera) >= 1 / 20
    assert die_px(camera) >= 18


@pytest.mark.parametrize("camera", [c for c in CAMERAS if c.closest_focus_mm], ids=lambda camera: camera.name)
def test_the_dice_are_far_enough_away_to_focus_on(camera):
    assert camera.lens_mm - STAND.die >= camera.closest_focus_mm


@each_camera
def test_the_lights_blink_outside_the_picture(camera):
    nearest_mm = STAND.floor_size[1] / 2 + STAND.wall + STAND.lights_at - STAND.led_hole / 2
    below_mm = camera.board_mm + STAND.felt + STAND.floor_thickness - STAND.console_height
    assert seen_mm(camera.view_degrees[1], below_mm) / 2 < nearest_mm


@each_camera
def test_the_screen_is_outside_the_picture(camera):
    nearest_mm = STAND.floor_size[1] / 2 + STAND.wall + STAND.screen_at - STAND.screen_hole / 2
    below_mm = camera.board_mm + STAND.felt + STAND.floor_thickness - STAND.console_height
    assert seen_mm(camera.view_degrees[1] + 2 * MISAIM_DEGREES, below_mm) / 2 < nearest_mm


@each_camera
def test_two_screws_can_hold_the_arm_at_that_height(camera):
    def holes(lowest, highest):
        return range(lowest, highest + 1, STAND.hole_pitch)

    foot_mm = camera.arm_top_mm - STAND.arm_length
    meeting = set(holes(*STAND.post_holes)) & {foot_mm + hole for hole in holes(*STAND.leg_holes)}
    assert foot_mm >= 0
    assert len(meeting) >= 2


@each_camera
def test_the_manual_gives_the_models_figures(camera):
    width_mm, depth_mm = (seen_mm(degrees, camera.lens_mm - STAND.die) for degrees in camera.view_degrees)
    assert camera_table("stand.md")[camera.name][:3] == [
        f"{camera.arm_top_mm} mm",
        f"{width_mm:.0f} x {depth_mm:.0f} mm",
        f"{die_px(camera):.0f} px, 1/{1 / die_share(camera):.0f}",
    ]
