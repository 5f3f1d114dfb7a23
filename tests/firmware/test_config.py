import json
import os
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.config import KEYS, Settings, example, flattened, parse_settings
from firmware.core.calibration import Calibration, Controls
from firmware.errors import InputError
from firmware.storage.calibration import load_calibration, save_calibration
from firmware.storage.files import Home
from firmware.storage.settings import load_settings
from procedure.days import Day
from tests.samples import FIXTURES, ROOT

EXAMPLE = ROOT / "firmware/deploy/settings.toml"


def test_the_example_holds_every_setting_at_its_default():
    assert (parse_settings(example()), EXAMPLE.read_text()) == (Settings(), example())
    assert dict(flattened(tomllib.loads(EXAMPLE.read_text()))).keys() == KEYS.keys()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_notepad_works_and_is_left_alone(home, encoding):
    content = '# Zoë\r\nfirst_day = "monday"\r\n[pins]\r\nbutton = 5\r\n'.encode(encoding)
    home.settings.write_bytes(content)
    assert load_settings(home) == Settings(first_day=Day.MONDAY, button_pin=5)
    assert home.settings.read_bytes() == content


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[pins]\nbuton = 5", r"pins.buton is not a setting. Did you mean button, under \[pins\]"),
        ("[panel]\nauto = true", "panel.auto is not a setting. Did you mean auto, above the first"),
        ("[pins]\nbuzzer = 5", r"pins.buzzer is not a setting. Those under \[pins\] are button, leds"),
        ("[camera]\nrotation = 90", r"camera.rotation is not a setting. Those under \[camera\]"),
        ('auto = "yes"', 'auto is "yes", but must be true or false'),
        ("[pins]\nbutton = true", "pins.button is true, but must be a whole number"),
        (
            "[pins]\nbutton = 12",
            r"pins.leds \(Sunday\) is GPIO 12, which pins.button uses. Choose a free pin",
        ),
        ("[pins]\nbutton = 3", "pins.button is GPIO 3, which the I2C bus uses"),
        ("[pins]\nleds = [4, 5]", "pins.leds .* seven"),
        ('dice = ["red", "pink"]', "dice .* two colours"),
        ("[camera]\ntray = [0.9, 0, 0.1, 1]", "camera.tray .*left, top, right, bottom"),
        ("mode = days", "`mode = days`.*straight quotes"),
    ],
)
def test_a_mistake_names_the_key_and_the_fix(home, text, message):
    home.settings.write_text(text)
    with pytest.raises(InputError, match=f"settings.toml: .*{message}"):
        load_settings(home)


scalars = st.booleans() | st.integers(-5, 70000) | st.floats(0, 2) | st.text("abdsy,", max_size=5)


@given(st.sampled_from(list(KEYS)), scalars | st.lists(scalars, max_size=8))
def test_any_value_is_taken_or_refused_by_name(key, value):
    try:
        assert isinstance(parse_settings(f"{key} = {json.dumps(value)}"), Settings)
    except ValueError as error:
        assert key in str(error)


def test_without_bluesday_home_the_xdg_folders_are_used(monkeypatch, tmp_path):
    monkeypatch.delenv("BLUESDAY_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative paths are ignored")
    monkeypatch.setenv("XDG_DATA_HOME", "/data")
    assert Home.find().settings == tmp_path / ".config/bluesday/settings.toml"
    assert str(Home.find().history) == "/data/bluesday/history.sqlite3"


def test_a_version_1_calibration_opens():
    lock = Controls(exposure_us=12000, gain=2.0, red_gain=1.9, blue_gain=1.6, lens_position=4.0)
    expected = Calibration(camera="imx708", die_share=0.08, lock=lock, tray=(0.1, 0.1, 0.9, 0.9))
    assert load_calibration(FIXTURES / "formats/calibration-v1.json") == expected


def test_a_saved_file_and_each_new_folder_above_it_are_synced(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr("os.fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    save_calibration(path := tmp_path / "new/calibration.json", Calibration())
    assert synced == [part.stat().st_ino for part in (tmp_path, path, path.parent)]


def test_a_failed_write_leaves_the_old_calibration_whole(home, monkeypatch):
    def power_cut(_):
        raise OSError("power cut")

    save_calibration(home.calibration, Calibration(die_share=0.1))
    monkeypatch.setattr("os.fsync", power_cut)
    with suppress(InputError):
        save_calibration(home.calibration, Calibration(die_share=0.2))
    assert load_calibration(home.calibration).die_share == 0.1
    assert list(home.data.iterdir()) == [home.calibration]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 9999,
        '{"version": 2}',
        '{"version": 1, "camera": 1, "tray": null, "lock": null, "die_share": 0}',
    ],
    ids=len,
)
def test_a_bad_calibration_says_to_calibrate_again(home, text):
    home.calibration.write_text(text)
    with pytest.raises(InputError, match="bluesday calibrate"):
        load_calibration(home.calibration)
