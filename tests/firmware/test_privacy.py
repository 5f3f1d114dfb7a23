"""Who can reach what. The table in docs/panel.md says the same."""

import io
import re
import stat
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.config import example, parse_settings
from firmware.errors import InputError
from firmware.panel import backups
from firmware.panel.routes import create_app
from firmware.storage import refused
from firmware.storage.backup import make_backup
from firmware.storage.files import Home
from firmware.storage.keys import load_token
from firmware.storage.password import LEFT_OUT, without_password
from firmware.storage.settings import change_settings, lacks_password, load_settings
from tests.firmware.test_backup import SAMPLE
from tests.firmware.test_restoring import BROKER
from tests.rig import running
from tests.samples import picture
from vision.media.photos import open_photo
from vision.results import Reason, Refusal

PASSWORD = "hunter2"
TO_ASK_TO_BE_LET_IN = {
    "/api/pair", "/api/pair/answer", "/static/pair.js", "/static/api.js", "/static/dom.js",
    "/static/icon.svg", "/icon.png", "/static/styles/base.css", "/static/styles/pair.css",
}  # fmt: skip


def every_route(app):
    """Each as its method and path. Those that end the walker's own access or the device come last."""
    static = [path for path in Path(app.static_folder).rglob("*") if path.is_file()]
    found = [("GET", f"/static/{path.relative_to(app.static_folder).as_posix()}") for path in static]
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            found += [
                (method, re.sub("<.*?>", "x", rule.rule)) for method in rule.methods - {"HEAD", "OPTIONS"}
            ]
    return sorted(found, key=lambda route: route[1] == "/api/shut-out")


def all_that_is_in(response):
    content = response.data
    if response.mimetype == "application/zip":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace") + str(response.headers)


@pytest.mark.parametrize(
    "who",
    [
        "a stranger",
        *(
            pytest.param(it, marks=pytest.mark.slow)
            for it in ("another user", "a paired phone", "a calendar")
        ),
    ],
)
def test_who_can_reach_what(home, monkeypatch, who):
    home.settings.write_text(BROKER)
    secrets = {"token": load_token(home.token), "key": load_token(home.feed_key), "password": PASSWORD}
    query = {"a paired phone": {"token": secrets["token"]}, "a calendar": {"key": secrets["key"]}}.get(
        who, {}
    )
    reached, learnt = set(), set()
    monkeypatch.setattr("firmware.devices.mqtt.probe", lambda *_: "Not tried.")
    with running(home) as rig:
        monkeypatch.setattr(rig.device.loop, "_prepare_to_exit", lambda _: None)  # The walk goes on.
        rig.press("roll-3-5")
        # Another user of the machine has more than a stranger only on loopback, where no token is asked for.
        app = create_app(rig.device, None if who == "another user" else secrets["token"])
        for method, path in (routes := every_route(app)):
            with app.test_client().open(path, method=method, query_string=query) as response:
                assert response.status_code < 500, path
                reached |= {path} if response.status_code != 401 else set()
                learnt |= {name for name, secret in secrets.items() if secret in all_that_is_in(response)}
    everything = {path for _, path in routes}
    assert (reached, learnt) == {
        "a stranger": (TO_ASK_TO_BE_LET_IN, set()),
        "another user": (everything, set()),
        "a paired phone": (everything, {"token", "key"}),
        "a calendar": (TO_ASK_TO_BE_LET_IN | {"/calendar.ics"}, set()),
    }[who]


def test_a_backup_sent_without_the_token_cannot_choose_it(home):
    token = load_token(home.token)
    with running(home) as rig:
        answer = create_app(rig.device, None).test_client().post(backups.RESTORE, data=SAMPLE.read_bytes())
    assert (answer.status_code, answer.headers.get("Set-Cookie"), load_token(home.token)) == (
        200,
        None,
        token,
    )


LINES = [
    "[mqtt]", "[mqt]", '["mqtt"]  # hunter2', "[MQTT", "[display]", "lcd = true", "tls = yes", 'host = "hub"',
    'password = "hunter2"', "password = hunter2", 'pasword = "hunter2"', 'secret = "hunter2"', "hunter2",
    '# password = "hunter2"', 'password = """\nhunter2\n"""', 'mqtt.password = "hunter2"',
    'mqtt = {host = "hub", password = "hunter2"}', 'username = "me"  # hunter2', "password: hunter2",
    '# Left out: pasword = "hunter2"',
]  # fmt: skip


@pytest.mark.parametrize("section", ["", "[mqtt]", "[display]"])
def test_the_password_is_left_out_however_it_is_written(section):
    assert [line for line in LINES if PASSWORD in without_password(f"{section}\n{line}")] == []


@pytest.mark.parametrize("text", ["pasword = hunter2", "[mqt]\nsecret = hunter2"])
def test_a_backups_account_of_a_mistake_does_not_quote_it_either(home, text):
    home.settings.write_text(text)
    assert PASSWORD not in make_backup(home, with_password=False).faults["settings.toml"]


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(st.sampled_from(LINES), max_size=6))
def test_the_password_is_left_out_of_any_jumble_of_those_lines(lines):
    assert PASSWORD not in without_password("\n".join(lines))


@pytest.mark.parametrize(
    "text",
    [BROKER, 'mqtt = {host = "hub", password = "hunter2", tls = true}\nplayers = ["Passepartout"]',
     example().replace('password = ""', 'password = "hunter2"')],
    ids=["a section", "a table", "the example"],
)  # fmt: skip
def test_all_else_in_the_settings_stays(text):
    left = without_password(f"# Mine\n{text}")
    assert parse_settings(left) == replace(parse_settings(text), mqtt_password="")
    assert {line for line in f"# Mine\n{text}".splitlines() if line.startswith("#")} < set(left.splitlines())


@pytest.mark.parametrize("change", [{"mqtt.host": "127.0.0.2"}, {"mqtt.port": 1}, {"mqtt.tls": False}])
def test_another_broker_needs_the_password_again(home, change):
    home.settings.write_text(text := BROKER + "tls = true\n")
    with pytest.raises(InputError, match="type its password again"):
        change_settings(home, change)
    assert home.settings.read_text() == text
    change_settings(home, change | {"mqtt.password": "new"})
    assert load_settings(home).mqtt_password == "new"


def test_switching_mqtt_off_is_no_way_round_that(home):
    home.settings.write_text(BROKER)
    for change in ({"mqtt.topic": "dice"}, {"mqtt.host": ""}):
        change_settings(home, change)
    with pytest.raises(InputError, match="type its password again"):
        change_settings(home, {"mqtt.host": "127.0.0.2"})


def test_the_password_is_asked_for_until_it_is_set_or_removed(home):
    home.settings.write_text(without_password(BROKER))
    change_settings(home, {"auto": True})
    assert lacks_password(home)
    change_settings(home, {"mqtt.password": ""})
    assert (lacks_password(home), LEFT_OUT in home.settings.read_text()) == (False, False)


@pytest.mark.parametrize("were_there", [False, True])
def test_both_folders_are_the_owners_alone(bluesday, tmp_path, monkeypatch, were_there):
    monkeypatch.delenv("BLUESDAY_HOME")
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    folders = Home.find().config, Home.find().data
    if were_there:
        for folder in folders:
            folder.mkdir(0o755, parents=True)
        bluesday("history")
    else:
        bluesday("restore", SAMPLE)
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700, 0o700]


def test_a_folder_that_everyone_shares_is_not_closed(home, bluesday):
    home.data.chmod(0o1777)
    bluesday("history")
    assert stat.S_IMODE(home.data.stat().st_mode) == 0o1777


def test_a_refused_frame_keeps_only_the_tray_even_if_that_is_set_later(home):
    frame = np.zeros_like(picture("empty"))
    height, width = frame.shape[:2]
    frame[height // 4 : height // 2, width // 2 :] = 200
    refused.keep_refused(home.refused, frame, Refusal(Reason.UNCLEAR, "From before."))

    def kept():
        return [open_photo(path).frame for path in sorted(home.refused.iterdir())]

    with running(home, tray=(0.25, 0, 1, 0.5)) as rig:
        assert rig.press(frame)["status"] == "refused"
        assert [it.shape[:2] for it in kept()] == [(height // 2, width * 3 // 4)] * 2
        client = create_app(rig.device, None).test_client()
        client.post("/api/tray", json={"area": [0.5, 0.25, 1, 1]})
        assert [(it.shape[:2], it.min() > 150) for it in kept()] == [((height // 4, width // 2), True)] * 2
        client.post("/api/tray", json={"area": [0, 0, 0.5, 1]})
        assert kept() == []
