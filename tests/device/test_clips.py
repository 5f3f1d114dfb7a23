"""Rendered clips of what happens at a tray, through the real decoder, reader and machine."""

import pytest

from tests.samples import FIXTURES

ROLL = "blue 3, white 5"


def said(ran):
    return [
        ", ".join(sorted(f"{die['colour']} {die['value']}" for die in got["dice"]))
        if got["status"] == "ok"
        else got["status"]
        for got in ran.json
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clip", "throws"),
    [
        ("bump", [ROLL]),
        ("cleared", ["white 2, white 3, white 4, white 5, white 6"]),
        ("hand-held", [ROLL]),
        ("long-frames", [ROLL, "blue 6, white 2"]),
        ("on-a-palm", [ROLL]),
        ("one-die-slid", [ROLL]),
        ("same-values-twice", ["blue 2, white 2"] * 2),
        ("spinning", ["blue 2, white 3"]),
        ("turned", ["blue 4, white 2"]),
        ("values-swapped", [ROLL, "blue 5, white 3"]),
    ],
)
def test_each_throw_is_read_once(bluesday, clip, throws):
    assert said(bluesday("read", "--json", FIXTURES / f"clips/{clip}.mp4")) == throws


@pytest.mark.slow
def test_under_auto_each_refused_throw_is_shown_and_stored_once(bluesday, monkeypatch):
    monkeypatch.setattr("firmware.cli.run.typed_lines", list)
    ran = bluesday("run", "--json", "--auto", "--no-gpio", "--camera", FIXTURES / "clips/two-refusals.mp4")
    assert said(ran) == said(bluesday("history", "--json", "--all")) == [ROLL, "refused", "refused"]


@pytest.mark.slow
def test_under_auto_dice_thrown_one_by_one_make_one_roll(bluesday, monkeypatch):
    monkeypatch.setattr("firmware.cli.run.typed_lines", list)
    ran = bluesday("run", "--json", "--auto", "--no-gpio", "--camera", FIXTURES / "clips/one-by-one.mp4")
    assert [answer for answer in said(ran) if answer != "refused"] == [ROLL, "blue 6, white 2"]
