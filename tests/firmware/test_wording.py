"""A phone is told the form's labels, and no TOML, flags or commands. A terminal is still told those."""

import re
import socket
from pathlib import Path

import pytest

from firmware import panel
from firmware.config import KEYS, parse_settings
from firmware.devices.cameras.pi import TRY_THE_DEMO
from firmware.errors import HardwareError
from firmware.panel.routes import create_app
from firmware.panel.wording import for_a_phone, mistake_for_a_phone
from firmware.storage.mistakes import without_mistakes
from tests.rig import running

FOR_A_TERMINAL = re.compile(
    r"`|\s--[a-z]|bluesday [a-z]|quotes|\.toml|\[|\b(mqtt|display|camera|pins)\.[a-z]"
)


@pytest.fixture
def client(home):
    with running(home) as rig:
        yield create_app(rig.device, None).test_client()


def test_a_refused_value_names_its_label_and_its_true_cause(client):
    for key, value, words in [
        ("games", [], "“Holding the button goes through” needs at least one game"),
        ("mqtt.host", "mqtt://hub", "“The broker's name or address” needs .* no mqtt://"),
        ("mqtt.host", "10.0.0.2:1883", "no port"),
        ("mqtt.host", "my hub", "letters, digits"),
        ("mqtt.port", 1.5, "“Port” needs a whole number"),
        ("mqtt.topic", "", "needs a topic, such as"),
        ("mqtt.topic", "dice/", "not end in a slash"),
        ("mqtt.topic", "/dice", "not begin with a slash"),
        ("mqtt.topic", "home//dice", "two slashes"),
        ("mqtt.topic", "$dice", r"not begin with \$"),
        ("mqtt.topic", "dice/#", r"without \+ or #"),
        ("mqtt.topic", "d" * 101, "at most 100"),
        ("mqtt.password", "p" * 1001, "“Password” needs .* at most 1000"),
        ("time_zone", "Paris", "“Time zone” needs the name"),
        ("calendar.time", None, "“Events begin at” needs a time of day"),
    ]:
        answer = client.post("/api/settings", json={"auto": True, key: value}).json
        assert (answer["setting"], bool(re.search(words, answer["message"]))) == (key, True), answer
        assert not FOR_A_TERMINAL.search(answer["message"])


@pytest.mark.parametrize(
    ("text", "change", "key", "words"),
    [
        ("[pins]\nbutton = 10", {"display.stick": True}, "display.stick", "the button's pin is GPIO 10"),
        ('[mqtt]\npassword = "x"', {"mqtt.host": "localhost"}, "mqtt.password", "type its password again"),
    ],
)
def test_a_clash_between_settings_marks_the_one_to_change(client, home, text, change, key, words):
    home.settings.write_text(text)
    answer = client.post("/api/settings", json={"auto": True, **change}).json
    assert (answer["setting"], words in answer["message"]) == (key, True)


@pytest.mark.parametrize(
    ("text", "in_a_terminal", "on_a_phone"),
    [
        ("[mqtt]\nhost = 5", "Write it in quotes", "a mistake in “The broker's name or address”"),
        ('[pins]\nbutton = "5"', "Write it without quotes", "a mistake in the button's pin"),
        ("games = []", "games is [], but must be at least one game", "a mistake in “Holding the button"),
        ("\nauto = yes", "straight quotes", "Line 2 of the settings file"),
        ("\n[mqtt]\npassword = x", "straight quotes", "Line 3 of the settings file"),
        ("[display]\nauto = true", "above the first [section]", "“display.auto”, which is not a setting"),
    ],
)
def test_a_mistake_in_the_file_has_its_syntax_explained_only_in_a_terminal(text, in_a_terminal, on_a_phone):
    with pytest.raises(ValueError, match=re.escape(in_a_terminal)):
        parse_settings(text)
    assert on_a_phone in mistake_for_a_phone(without_mistakes(text).mistakes[0])


def test_every_key_that_a_sentence_can_tell_from_a_word_gives_way_to_its_label():
    for key in (key for key, it in KEYS.items() if it.row and not key.isalpha()):
        assert KEYS[key].row.label.startswith(for_a_phone(f"Check {key}.").removeprefix("Check “")[:-2])
    assert for_a_phone(said := "a`b --c.jpg is in /srv/time_zone. Throw the dice.") == said


@pytest.mark.slow
def test_no_fault_check_or_form_sends_a_phone_to_a_terminal(home):
    def no_camera():
        raise HardwareError(f"No camera found. Check its ribbon cable. {TRY_THE_DEMO}")

    home.settings.write_text("auto = yes")
    home.calibration.write_text("?")
    with running(home, open_camera=no_camera, wait_for_camera=True) as rig:
        client = create_app(rig.device, None).test_client()
        trouble = client.post("/api/settings/try", json={"form": "camera"}).json["trouble"]
        assert trouble == "No camera found. Check its ribbon cable."
        state, settings = client.get("/api/state").json, client.get("/api/settings").json
        assert "bluesday demo" in state["lines"][0]  # The displays' words, for scripts.
        said = [
            *state["answer"]["lines"],
            state["camera_fault"],
            client.post("/api/calibrate").json["message"],
            *(finding["message"] for finding in client.post("/api/doctor").json["findings"]),
            *settings["mistakes"],
            *(form["hint"] for form in settings["forms"].values()),
            client.get("/api/backup.zip").headers["X-Faults"].strip("[]"),
            client.get("/", headers={"Host": "other.example"}).text,
        ]
    assert list(filter(FOR_A_TERMINAL.search, said)) == []


def test_the_pages_themselves_name_no_command_or_flag():
    files = [
        *Path(panel.__file__).parent.glob("templates/*.html"),
        *Path(panel.__file__).parent.glob("static/*.js"),
    ]
    assert (
        files
        and [it.name for it in files if re.search(r"bluesday [a-z]|\s--[a-z]|\.toml", it.read_text())] == []
    )


def test_a_broker_that_is_not_there_is_found_out_after_a_save(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with running(home, mqtt_host="127.0.0.1", mqtt_port=closed.getsockname()[1]) as rig:
            client = create_app(rig.device, None).test_client()
            trouble = client.post("/api/settings/try", json={"form": "mqtt"}).json["trouble"]
            assert "Check that it is running, and “Port” and “Encrypt with TLS”." in trouble
            assert client.post("/api/hello").json == {"trouble": ""}  # The displays are not to blame.
