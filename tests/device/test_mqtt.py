"""The device against a real mosquitto, which each test starts on the loopback address."""

import json
import os
import shutil
import socket
import ssl
import subprocess
from contextlib import closing, contextmanager
from datetime import date

import pytest

from firmware.config import Settings, parse_settings
from firmware.devices import mqtt
from firmware.panel.routes import create_app
from firmware.storage.settings import load_settings
from tests.firmware.test_doctor import by_check
from tests.rig import running
from tests.samples import DAYS, eventually, fixture, picture
from tests.service import service

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "open sesame"


class Broker:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.process = folder, None
        self.settings = {
            "mqtt_host": "127.0.0.1",
            "mqtt_port": self.port,
            "mqtt_username": "dice",
            "mqtt_password": PASSWORD,
        }
        subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "users", "dice", PASSWORD], check=True)

    def start(self, *options):
        lines = [
            "user root",
            f"listener {self.port} 127.0.0.1",
            f"password_file {self.folder}/users",
            *options,
        ]
        (self.folder / "broker.conf").write_text("\n".join(lines))
        self.process = subprocess.Popen(
            [MOSQUITTO, "-c", self.folder / "broker.conf"], stderr=subprocess.DEVNULL
        )
        eventually(self._listens)

    def _listens(self):
        with socket.socket() as knock:
            return knock.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextmanager
    def listener(self):
        """A client, and the latest message on each topic."""
        client, heard = mqtt._client(Settings(**self.settings), ""), {}
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_message = lambda _client, _data, message: heard.update({message.topic: message})
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            yield client, lambda topic: heard[topic].payload.decode() if topic in heard else None, heard
        finally:
            client.disconnect()
            client.loop_stop()


@pytest.fixture
def broker(need, tmp_path, monkeypatch):
    need(MOSQUITTO, "needs mosquitto")
    monkeypatch.setattr(mqtt, "RETRY_S", (1, 1))
    yield (broker := Broker(tmp_path))
    broker.stop()


def test_a_press_by_mqtt_gives_a_result_and_a_retained_week(broker, home):
    broker.start()
    with broker.listener() as (client, latest, _):
        client.publish("bluesday/press", "stale", qos=1, retain=True).wait_for_publish()
        with running(home, **broker.settings) as rig:
            eventually(lambda: latest("bluesday/availability") == "online" and latest("bluesday/week"))
            assert json.loads(latest("bluesday/week")) == {"days": [], "dates": []}
            rig.camera.scene = picture("roll-3-5")
            client.publish("bluesday/press", "")
            assert json.loads(eventually(lambda: latest("bluesday/result"))) == {
                "source": "pi",
                **eventually(lambda: rig.reports)[0],
            }
            assert rig.device.loop.wait_until_shown() and rig.screen.attempt == 1
        eventually(lambda: latest("bluesday/availability") == "offline")
    with broker.listener() as (_, latest, heard):
        eventually(lambda: len(heard) >= 20)
        assert json.loads(latest("bluesday/week")) == {"days": DAYS[3, 5], "dates": rig.reports[0]["dates"]}
        assert (latest("bluesday/dice"), latest("bluesday/result")) == ("blue 3, white 5", None)
        configs = [json.loads(latest(topic)) for topic in heard if topic.startswith("homeassistant/")]
        assert [config["device"] for config in configs] == [configs[0]["device"]] * (len(configs))
        assert len(configs) == 10
        assert all(
            config.get("state_topic", config.get("command_topic"))
            in [*heard, "bluesday/roll", "bluesday/event"]
            for config in configs
        )


def test_today_follows_the_plan_for_this_week_while_next_weeks_is_on_show(broker, home):
    broker.start()
    today = date.today().strftime("%a")
    with_today, without = (
        next(r for r, days in DAYS.items() if days and (today in days) == want) for want in (True, False)
    )
    with (
        broker.listener() as (_, latest, heard),
        running(home, **broker.settings, mqtt_discovery=False) as rig,
    ):
        panel = create_app(rig.device, None).test_client()
        eventually(lambda: latest("bluesday/today") == "OFF")
        rig.press("roll-{}-{}".format(*with_today))
        panel.post("/api/week", json={"id": 1, "week": "this"})
        eventually(lambda: latest("bluesday/today") == "ON")
        panel.post("/api/plan", json={"blue": without[0], "white": without[1], "week": "next"})
        eventually(lambda: json.loads(latest("bluesday/week"))["days"] == DAYS[without])
        assert (latest("bluesday/today"), latest("bluesday/next_date")) == ("ON", date.today().isoformat())
        assert not [topic for topic in heard if topic.startswith("homeassistant")]


def test_a_broker_that_is_down_stops_no_press_and_gets_the_state_when_it_is_back(broker, home):
    with running(home, **broker.settings) as rig:
        for roll in ((3, 5), (2, 2)):
            eventually(lambda: "cannot be reached" in "".join(rig.device.loop.snapshot.troubles))
            assert rig.press("roll-{}-{}".format(*roll))["days"] == DAYS[roll]
            broker.start()
            with broker.listener() as (_, latest, _):
                assert json.loads(eventually(lambda: latest("bluesday/week")))["days"] == DAYS[roll]
            eventually(lambda: not rig.device.loop.snapshot.troubles)
            broker.stop()


def test_each_new_throw_of_the_dice_game_is_an_event(broker, home):
    broker.start()
    with broker.listener() as (_, latest, heard), running(home, **broker.settings, mode="dice") as rig:
        eventually(lambda: latest("bluesday/availability") == "online")
        rig.press("three-dice")
        event = json.loads(eventually(lambda: latest("bluesday/roll")))
        config = json.loads(latest(next(topic for topic in heard if "/event/" in topic)))
    assert event == {"event_type": config["event_types"][0], "values": [3, 4, 5], "total": 12}


def test_the_last_will_says_offline(broker):
    broker.start()
    with broker.listener() as (_, latest, _):
        (device := mqtt.Mqtt(Settings(**broker.settings), "a1")).start(None)
        eventually(lambda: latest("bluesday/availability") == "online")
        device._client.loop_stop()
        device._client.socket().close()
        assert eventually(lambda: latest("bluesday/availability") == "offline")


def doctor_says(bluesday, home, port, password=PASSWORD, more=""):
    home.settings.write_text(
        f'[mqtt]\nhost = "localhost"\nport = {port}\nusername = "dice"\npassword = "{password}"\n{more}'
    )
    ran = bluesday("doctor", "--json")
    assert password not in ran.out + ran.err
    return by_check(ran)["mqtt"]["message"]


def test_a_broker_that_never_answers_stops_no_press(home, bluesday, monkeypatch):
    monkeypatch.setattr(mqtt, "ANSWER_WITHIN_S", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with running(home, mqtt_host="127.0.0.1", mqtt_port=silent.getsockname()[1]) as rig:
            assert rig.press("roll-3-5")["days"] == DAYS[3, 5]
        assert "does not answer" in doctor_says(bluesday, home, silent.getsockname()[1])


@pytest.mark.slow
def test_doctor_names_the_cause_and_nothing_shows_the_password(broker, home, bluesday, caplog):
    assert "Connection refused" in doctor_says(bluesday, home, broker.port)
    broker.start()
    assert "accepts" in doctor_says(bluesday, home, broker.port)
    assert "mqtt.password" in doctor_says(bluesday, home, broker.port, "not-the-one")
    with running(home, **broker.settings | {"mqtt_password": "not-the-one"}) as rig:
        eventually(lambda: "refuses" in "".join(rig.device.loop.snapshot.troubles))
        assert rig.press("roll-3-5")["days"] == DAYS[3, 5]
        assert "not-the-one" not in caplog.text + repr(rig.device.settings)


def test_tls_checks_the_brokers_certificate(broker, home, bluesday, monkeypatch):
    key, certificate = broker.folder / "key.pem", broker.folder / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    broker.start(f"certfile {certificate}", f"keyfile {key}")
    assert "not trusted" in doctor_says(bluesday, home, broker.port, more="tls = true")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert "accepts" in doctor_says(bluesday, home, broker.port, more="tls = true")


@pytest.mark.parametrize(
    "text",
    [
        "[mqtt]\npassword = 4711",
        "[mqtt]\npassword = 4711x",
        '[mqtt]\npw = "4711',
        '[mqtt]\nhost = "mqtt://a:4711@b"',
        "password = 4711",
    ],
)
def test_a_mistake_in_the_settings_does_not_repeat_the_password(text):
    with pytest.raises(ValueError, match=r"must be|cannot understand|not a setting") as refused:
        parse_settings(text)
    assert "4711" not in str(refused.value)


@pytest.mark.slow
def test_two_devices_on_one_topic_stay_connected_and_name_the_cause(broker, home, bluesday):
    broker.start()
    devices = [mqtt.Mqtt(Settings(**broker.settings), name) for name in ("a1", "b2")]
    for device in devices:
        device.start(None)
    eventually(lambda: all("its own mqtt.topic" in (device.trouble or "") for device in devices))
    assert all(device._connected for device in devices)
    assert "its own mqtt.topic" in doctor_says(bluesday, home, broker.port)
    for device in devices:
        device.close()
    with running(home, **broker.settings):  # Its own device is no rival.
        eventually(lambda: "accepts" in doctor_says(bluesday, home, broker.port))


def test_an_authority_with_no_key_usage_is_trusted_where_python_is_strict(
    broker, home, bluesday, monkeypatch
):
    """Mosquitto's recipe makes such an authority, and Python 3.13 sets the strict flag by default."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for step in (
        f"req -x509 {key} -subj /CN=Home -keyout ca.key -out ca.crt",
        f"req {key} -subj /CN=localhost -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -out server.crt",
    ):
        subprocess.run(["openssl", *step.split()], cwd=broker.folder, check=True, capture_output=True)
    broker.start(f"certfile {broker.folder}/server.crt", f"keyfile {broker.folder}/server.key")
    strict = ssl.create_default_context(cafile=broker.folder / "ca.crt")
    strict.verify_flags |= ssl.VERIFY_X509_STRICT
    with (
        socket.create_connection(("127.0.0.1", broker.port)) as plain,
        pytest.raises(ssl.SSLCertVerificationError),
    ):
        strict.wrap_socket(plain, server_hostname="localhost")
    monkeypatch.setattr(ssl, "create_default_context", lambda: strict)
    assert "accepts" in doctor_says(bluesday, home, broker.port, more="tls = true")


def test_a_password_is_used_exactly_as_typed(home):
    home.settings.write_text('[mqtt]\npassword = " a\u00a0b "\nport\u00a0= 1', encoding="utf-8")
    assert load_settings(home).mqtt_password == " a\u00a0b "


@pytest.mark.slow
def test_a_broker_that_is_named_on_the_panel_is_used_and_let_go_without_a_restart(broker):
    named = {name.replace("_", "."): value for name, value in broker.settings.items()}
    broker.start()
    with broker.listener() as (_, latest, _), service("--camera", fixture("roll-3-5")) as device:
        device.reopen("settings", named)
        eventually(lambda: latest("bluesday/availability") == "online")
        device.reopen("settings", {"mqtt.topic": "dice"})
        eventually(
            lambda: (latest("bluesday/availability"), latest("dice/availability")) == ("offline", "online")
        )
        device.press()
        assert json.loads(eventually(lambda: latest("dice/result")))["days"] == DAYS[3, 5]


def test_the_house_hears_of_a_refusal_of_new_days_and_of_a_dead_camera(broker, home):
    def heard_of(topic, **fields):
        return eventually(lambda: fields.items() <= json.loads(latest(f"bluesday/{topic}") or "{}").items())

    broker.start()
    with broker.listener() as (_, latest, _), running(home, **broker.settings) as rig:
        heard_of("status", status="ready")
        refusal = rig.press("two-white")
        heard_of("status", status="refused", message=refusal["message"])
        heard_of("event", event_type="refused", reason="colours")
        rig.press("roll-3-5")
        heard_of("status", status="ready")
        heard_of("event", event_type="days", days=DAYS[3, 5])
        heard_of("coming", days=DAYS[3, 5])
        rig.camera.broken = True
        heard_of("status", status="fault", message="The camera is unplugged.")
        rig.camera.broken = False
        heard_of("status", status="ready")


def test_a_device_that_changes_its_topic_withdraws_its_old_entries_and_no_others(broker):
    def announced():
        buttons = (latest(topic) for topic in list(heard) if topic.endswith("press/config"))
        entries = map(json.loads, filter(None, buttons))
        return {it["command_topic"]: it["device"]["serial_number"] for it in entries}

    def start(identity, topic):
        (device := mqtt.Mqtt(Settings(**broker.settings, mqtt_topic=topic), identity)).start(None)
        eventually(lambda: announced().get(f"{topic}/press") == identity)
        return device

    broker.start()
    with broker.listener() as (_, latest, heard):
        start("away", "attic").close()
        with closing(start("other", "shared")):
            # The other device answers with its own entries, so ours may be on show for only a moment.
            (ours := mqtt.Mqtt(Settings(**broker.settings, mqtt_topic="shared"), "ours")).start(None)
            eventually(lambda: ours.trouble and "Another Bluesday" in ours.trouble)
            ours.close()
            start("ours", "hall").close()
            with closing(start("ours", "porch")):
                wanted = {"attic/press": "away", "shared/press": "other", "porch/press": "ours"}
                eventually(lambda: announced() == wanted and not latest("hall/status"))
