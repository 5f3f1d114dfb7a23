"""Settings that are changed from the panel, and a device that goes on despite a mistake in them."""

import stat
from contextlib import nullcontext

import pytest
from gpiozero import LED
from gpiozero.pins.mock import MockFactory
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.app import open_device
from firmware.config import Settings, example, parse_settings
from firmware.core.events import Origin
from firmware.core.screen import ScreenKind
from firmware.devices.interfaces import Hardware
from firmware.errors import InputError
from firmware.panel.routes import create_app
from firmware.storage.mistakes import MQTT_OFF, PINS_OFF, without_mistakes
from firmware.storage.settings import change_settings, leave_out_mistakes, load_settings, usable_settings
from procedure.days import Day
from tests.rig import SceneCamera, running
from tests.samples import DAYS, eventually, fixture
from tests.service import service

BROKER = '[mqtt]\nhost = "localhost"\npassword = "hunter2"\n'


def test_a_change_touches_only_its_own_line_and_makes_the_file_private(home):
    mine = example().replace("oled_address = 0x3C", "oled_address = 0x3C  # Zoë's")
    home.settings.write_text(mine)
    change_settings(home, {"display.oled_address": 0x3D, "first_day": "Monday"})
    assert home.settings.read_text() == mine.replace("= 0x3C", "= 0x3D").replace('= "Sunday"', '= "Monday"')
    assert stat.S_IMODE(home.settings.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "text", [None, "", "# Mine", "[pins]\nbutton = 5", "display.leds = false\n", "display = {leds = false}"]
)
def test_a_change_finds_its_place_in_any_layout(home, text):
    if text is not None:
        home.settings.write_text(text)
    password = 'a "quote", a \\ and\n[panel]\nhost = "é"'
    change_settings(home, {"auto": True, "display.lcd": True, "mqtt.password": password})
    now = load_settings(home)
    assert (now.auto, now.lcd, now.mqtt_password, now.host) == (True, True, password, "127.0.0.1")
    assert now.leds == ("leds = false" not in (text or ""))


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("", {"auto": True, "display.oled": "big"}, 'display.oled is "big", but must be'),
        ("[pins]\nbutton = 10", {"display.stick": True}, "SPI bus"),
        ("auto = yes", {"display.lcd": True}, "has a mistake"),
        ("display = 3", {"display.lcd": True}, "has a mistake"),
        ("", {"mqtt.password": "\ud800"}, "Nothing was saved"),
    ],
)
def test_a_change_that_cannot_be_made_leaves_the_file_alone(home, text, changes, message):
    home.settings.write_text(text)
    with pytest.raises(InputError, match=message):
        change_settings(home, changes)
    assert home.settings.read_text() == text


def test_a_wrong_value_is_fixed_by_choosing_a_right_one(home):
    home.settings.write_text('modes = 1\n[display]\noled = "ssd1360"')
    change_settings(home, {"display.oled": "ssd1306"})
    usable, mistakes = usable_settings(home)
    assert (usable.oled, len(mistakes)) == ("ssd1306", 1)


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("auto = yes", "auto = yes"),
        ('dice = ["red", "blue"', "dice ="),
        ('games = [\n  "poker",\n]', "list of games"),
        ("mode = 'unclosed", "mode ="),
        ("[camera\nfirst_day = 'Friday'", "[camera"),
        ("first_day = 'Friday'", "first_day"),
    ],
)
def test_a_mistake_costs_only_its_own_setting(mistake, named):
    text, mistakes = without_mistakes(f'first_day = "Monday"\n{mistake}\n[display]\nlcd = true\n{BROKER}')
    assert (len(mistakes), named in mistakes[0]) == (1, True), mistakes
    assert parse_settings(text) == Settings(
        first_day=Day.MONDAY, lcd=True, mqtt_host="localhost", mqtt_password="hunter2"
    )


@pytest.mark.parametrize(
    ("mistake", "button"),
    [
        ("[pins]\nbutton = 26\nleds = [5 6, 13, 16, 19, 20, 21]", 26),
        ("[pins]\nbutton = 26\nleds = [\n5, 6,\n13 16, 19, 20, 21]", 26),
        ("[pins]\nbutton = 12", 12),
        ("[pins]\nbuton = 26", 17),
        ("[pins]\nbutton: 26", 17),
        ("[pins\nbutton = 26", 17),
        ("[gpio]\nswitch = 26", 17),
        ("button = 26", 17),
        ("[display]\nleds = no\nstick = true", 17),
    ],
)
def test_a_mistake_that_may_concern_the_pins_drives_none_even_once_it_is_left_out(home, mistake, button):
    home.settings.write_text(f'first_day = "Monday"\n{mistake}\n{BROKER}')
    usable, mistakes = usable_settings(home)
    assert (mistakes[-1], usable.button_pin, usable.first_day) == (PINS_OFF, button, Day.MONDAY)
    assert (usable.leds, usable.stick, usable.mqtt_host) == (False, False, "localhost")
    leave_out_mistakes(home)
    assert usable_settings(home) == (usable, ())


@pytest.mark.parametrize("mistake", ['tls = "yes"', "tsl = true", "username = hunter2"])
def test_a_mistake_under_mqtt_switches_it_off_and_shows_no_password(mistake):
    text, mistakes = without_mistakes(BROKER + mistake)
    assert (parse_settings(text).mqtt_host, mistakes[-1]) == ("", MQTT_OFF)
    assert "hunter2" not in str(mistakes)


LINES = st.sampled_from([line for line in example().splitlines() if line[:1] not in ("", "#")])


@settings(max_examples=60)
@given(st.lists(LINES | st.text("[]'\"=#.a \x00\x0c", max_size=6), max_size=12))
def test_whatever_is_in_the_file_can_be_made_usable(lines):
    usable = without_mistakes(text := "\n".join(lines))
    parse_settings(usable.text)
    assert bool(usable.mistakes) == (usable.text != text)


@pytest.mark.parametrize(
    "changes",
    [
        {"camera.source": "photo.jpg"},
        {"camera.source": "usb:0/../photo.jpg"},
        {"camera.source": ["pi"]},
        {"camera": {"source": "photo.jpg"}},
        {"panel.host": "0.0.0.0"},
        {"pins.button": 5},
        {"games": []},
        {"auto": None},
    ],
)
def test_the_panel_refuses_a_file_a_pin_and_a_bad_value_and_goes_on(home, changes):
    with running(home) as rig:
        assert (
            create_app(rig.device, None).test_client().post("/api/settings", json=changes).status_code == 400
        )
        assert (home.settings.exists(), rig.device.loop.wait_until_shown()) == (False, True)


def test_the_panel_never_sends_the_password_and_takes_back_what_it_sent(home):
    home.settings.write_text(f"[calendar]\ntime = 18:30:00\n{BROKER}")
    before = load_settings(home)
    with running(home) as rig:
        client = create_app(rig.device, None).test_client()
        shown = client.get("/api/settings")
        assert ("hunter2" in shown.text, shown.json["forms"]["mqtt"]["rows"][3]["is_set"]) == (False, True)
        assert client.post("/api/settings", json=shown.json["values"]).status_code == 202
    assert load_settings(home) == before


def test_hello_lights_each_led_in_turn(home):
    with running(home) as rig:
        create_app(rig.device, None).test_client().post("/api/hello")
        assert rig.screen.kind is ScreenKind.NOTICE
        eventually(lambda: rig.lit()[:2] == ["Sun", "Mon"])


def test_leds_whose_pins_are_taken_do_not_stop_the_service(home):
    pins = MockFactory()
    hardware = Hardware(
        open_camera=lambda: nullcontext(SceneCamera()), origin=Origin.CAMERA, open_pins=lambda: pins
    )
    with LED(12, pin_factory=pins), open_device(Settings(), home, hardware, wait_for_camera=True) as device:
        device.loop.stop()
        device.loop.run()
        assert "The LEDs cannot be used" in device.loop.snapshot.troubles[0]


def test_by_hand_a_mistake_exits_2(home, bluesday):
    home.settings.write_text("auto = yes")
    ran = bluesday("run", "--no-gpio", "--camera", fixture("roll-3-5"))
    assert (ran.status, "auto = yes" in ran.err) == (2, True)


@pytest.mark.slow
def test_the_service_shows_a_mistake_plays_on_and_takes_changes_by_itself(home):
    home.settings.write_text("auto = yes\n")
    with service("--wait-for-camera", "--camera", fixture("roll-3-5")) as device:
        state = device.state()
        assert (state["look"], "auto = yes" in state["lines"][0]) == ("fault", True)
        assert ((state := device.press())["days"], len(state["mistakes"])) == (DAYS[3, 5], 1)
        assert device.reopen("settings/leave-out")["mistakes"] == []
        device.fetch("mode", b'{"mode": "dice"}')
        state = device.reopen("settings", {"first_day": "Monday", "games": ["dice", "days"]})
        assert (state["week"][0]["day"], state["modes"], state["mode"]) == ("Mon", ["dice", "days"], "dice")
        assert device.fetch("settings", b'{"camera.source": "pi"}')[0] == 409  # The flag has set it.
        assert device.press()["dice"]
        device.process.terminate()
        assert device.process.wait(30) == 0
    assert home.settings.read_text().startswith("# Left out: auto = yes\n")


@pytest.mark.slow
def test_the_service_shows_a_camera_that_is_misspelt_as_a_fault(home):
    home.settings.write_text('[camera]\nsource = "ubs:0"')
    with service("--wait-for-camera") as device:
        assert "camera.source" in device.until(lambda state: state["look"] == "fault")["lines"][0]
