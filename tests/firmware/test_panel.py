import io
import json
import re
import socket
import stat
import urllib.error
import urllib.request
from contextlib import suppress

import cv2
import numpy as np
import pytest
from PIL import Image

from firmware.cli.console import Console
from firmware.devices import network
from firmware.panel import views
from firmware.panel.routes import create_app
from firmware.panel.server import open_panel
from firmware.storage.calibration import load_calibration
from firmware.storage.keys import load_token
from tests.rig import running
from tests.samples import DAYS, eventually, fixture, picture


@pytest.fixture
def rig(home):
    with running(home, port=0) as device:
        yield device


@pytest.fixture
def client(rig):
    return create_app(rig.device, None).test_client()


def test_the_page_button_and_the_real_one_are_the_same_event(rig, client):
    rig.camera.scene = picture("roll-3-5")
    assert client.post("/api/press").status_code == 202
    eventually(lambda: client.get("/api/state").json["days"] == DAYS[3, 5])
    assert rig.lit() == DAYS[3, 5]
    rig.press("roll-2-2")
    assert client.get("/api/state").json["days"] == DAYS[2, 2]
    assert [roll["result"] for roll in client.get("/api/history").json["rolls"]] == [
        "Sun Tue Thu",
        "Tue Thu Fri",
    ]


def test_the_fairness_chart_gets_its_days_in_the_weeks_order(client):
    assert list(client.get("/api/history").json["fairness"]["days"])[:3] == ["Sun", "Mon", "Tue"]


def test_no_preview_is_encoded_without_a_viewer_and_many_share_one(rig, client, monkeypatch):
    encoded = []
    monkeypatch.setattr(views, "jpeg", lambda *_: encoded.append(1) or b"jpeg")
    rig.press("roll-3-5")
    client.get("/api/state")
    assert not encoded
    preview, scene = views.Preview(), rig.device.camera.live_view
    assert {preview.of(scene)[0] for _ in range(10)} == {b"jpeg"}
    assert len(encoded) == 1


def test_a_viewer_sees_outlines_but_causes_no_roll(rig, client):
    rig.camera.scene = picture("roll-3-5")
    eventually(
        lambda: (
            client.get("/api/preview.jpg").data and len(client.get("/api/state").json["view"]["dice"]) == 2
        )
    )
    assert (rig.reports, rig.stored) == ([], [])


def test_the_tray_area_hides_a_stray_die_and_calibration_keeps_it(rig, client, home, reader):
    red = next(die for die in reader.read(picture("three-dice")).dice if die.colour == "red")
    others = [die for die in reader.read(picture("three-dice")).dice if die != red]
    xs, ys = [die.x for die in others], [die.y for die in others]
    area = [(min(xs) - 45) / 512, (min(ys) - 45) / 384, (max(xs) + 45) / 512, (max(ys) + 45) / 384]
    assert rig.press("three-dice")["reason"] == "dice_count"
    client.post("/api/tray", json={"area": area})
    assert sorted(die["x"] for die in rig.press()["dice"]) == pytest.approx(xs, abs=4)
    assert client.post("/api/calibrate").json["message"].startswith("Calibrated.")
    assert load_calibration(home.calibration).tray == tuple(area)
    assert not home.settings.exists()


@pytest.mark.parametrize(
    ("route", "body"),
    [("mode", {"mode": "poker"}), ("mode", []), ("tray", {"area": [0, 0, 0, 0]}), ("tray", {})],
)
def test_a_bad_request_is_explained(client, route, body):
    response = client.post(f"/api/{route}", json=body)
    assert (response.status_code, response.json["status"]) == (400, "error")


def test_deeply_nested_json_is_a_bad_request(client):
    assert client.post("/api/mode", data="[" * 1900, content_type="application/json").status_code == 400


def test_an_area_of_exactly_a_tenth_is_taken_and_the_settings_area_can_be_had_back(home):
    with running(home, tray=(0.1, 0.1, 0.9, 0.9)) as rig:
        client = create_app(rig.device, None).test_client()
        for area in ([0.2, 0.2, 0.3, 0.3], [0, 0, 1, 1], None):
            assert client.post("/api/tray", json={"area": area}).status_code == 200
            eventually(
                lambda area=area: (
                    (client.get("/api/state").json["view"] or {}).get("tray")
                    == (area or [0.1, 0.1, 0.9, 0.9])
                )
            )


def test_an_area_that_cannot_be_saved_is_not_used(rig, client, home):
    home.calibration.mkdir()
    assert "Nothing has changed" in client.post("/api/tray", json={"area": [0, 0, 0.2, 0.2]}).json["message"]
    assert rig.press("roll-3-5")["days"] == DAYS[3, 5]


def test_the_state_says_whether_it_is_calibrated_and_that_can_be_undone(rig, client):
    rig.press("roll-3-5")
    for route, calibrated in (("calibrate", True), ("forget", False)):
        client.post(f"/api/{route}")
        assert eventually(lambda want=calibrated: client.get("/api/state").json["view"]["calibrated"] == want)


def test_a_history_that_was_set_aside_is_named(home):
    home.history.write_text("not a database" * 100)
    with running(home) as rig:
        assert create_app(rig.device, None).test_client().get("/api/history").json["set_aside"] == [
            "history.sqlite3.corrupt-1"
        ]


@pytest.mark.skipif(cv2.__version__.startswith("4.6"), reason="Debian's OpenCV 4.6 cannot decode QR codes")
def test_the_link_in_the_terminal_is_a_qr_code_that_a_camera_can_read(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "utf-8")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdout", terminal)
    Console(as_json=False).show_qr(["http://pi.local/", link := "http://192.0.2.7:8035/?token=" + "aB3-" * 6])
    terminal.seek(0)
    rows = re.sub("\x1b.*?m", "", terminal.read()).splitlines()
    halves = [[letter in lit for letter in row] for row in rows for lit in ("█▀", "█▄")]  # White on black.
    code = np.kron(np.array(halves, np.uint8) * 255, np.ones((6, 6), np.uint8))
    assert (cv2.QRCodeDetector().detectAndDecode(code)[0], len(rows[0]) < 50) == (link, True)


def test_uploads_pass_the_same_checks_as_files_and_are_not_stored(rig, client):
    photo = fixture("roll-3-5").read_bytes()
    assert client.post("/api/photo", data=photo).json["days"] == DAYS[3, 5]
    assert "a.jpg is cut short" in client.post("/api/photo?name=a.jpg", data=photo[:5000]).json["message"]
    assert client.post("/api/photo", data=bytes(9_000_000)).status_code == 413
    Image.new("1", (5000, 5000)).save(bomb := io.BytesIO(), "PNG")
    assert "megapixels" in client.post("/api/photo", data=bomb.getvalue()).json["message"]
    assert rig.stored == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8035"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Referer": "http://localhost.other.example/"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(rig, client, headers):
    assert client.post("/api/press", headers=headers).status_code == 403
    assert client.get("/api/preview.jpg", headers=headers).status_code == 403
    assert rig.device.loop.wait_until_shown() and not rig.reports


def test_the_devices_own_names_are_not_foreign(client):
    addresses = [f"[{address}]" if ":" in address else address for address in network.own_addresses()]
    for host in [socket.gethostname(), network.local_name(), "LOCALHOST", "[::1]", *addresses]:
        assert client.get("/api/state", headers={"Host": f"{host}:8035"}).status_code == 200, host


def test_with_a_token_every_route_needs_it_but_those_that_ask_for_it(rig):
    app = create_app(rig.device, "secret")
    for rule in app.url_map.iter_rules():
        if rule.rule in ("/api/pair", "/api/pair/answer", "/icon.png"):
            continue
        path, method = (
            rule.rule.replace("<path:filename>", "panel.js"),
            "GET" if "GET" in rule.methods else "POST",
        )
        for query in ("", "?token=wrong", "?token=sécret"):
            assert app.test_client().open(path + query, method=method).status_code == 401, path
    browser = app.test_client()
    with browser.get("/?token=secret") as page:
        assert "HttpOnly" in page.headers["Set-Cookie"]
    assert browser.get("/api/state").status_code == 200


def test_off_loopback_the_server_makes_a_private_token(rig, home, monkeypatch):
    monkeypatch.setattr("firmware.devices.network.is_loopback", lambda host: False)
    with open_panel(rig.device) as port:
        link = f"http://127.0.0.1:{port}/?token={load_token(home.token)}"
        with urllib.request.urlopen(link) as page:
            assert b"Bluesday" in page.read()
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(link.partition("?")[0])
    assert stat.S_IMODE(home.token.stat().st_mode) == 0o600


def test_only_this_machine_is_loopback():
    hosts = ("127.0.0.1", "::1", "0.0.0.0", "::", "pi")
    assert [host for host in hosts if network.is_loopback(host)] == ["127.0.0.1", "::1"]


def test_150_stalled_viewers_hold_up_neither_a_press_nor_the_page(rig):
    with open_panel(rig.device) as port:
        link = f"http://127.0.0.1:{port}/"
        stalled = [socket.create_connection(("127.0.0.1", port)) for _ in range(150)]
        for number, viewer in enumerate(stalled):
            with suppress(OSError):  # The oldest are dropped.
                viewer.sendall(
                    b"GET /api/preview.jpg HTTP/1.1\r\nHost: localhost\r\n" + b"\r\n" * (number % 2)
                )
        assert rig.press("roll-3-5")["days"] == DAYS[3, 5]
        with urllib.request.urlopen(link + "api/state", timeout=15) as state:
            assert json.load(state)["days"] == DAYS[3, 5]
        for viewer in stalled:
            viewer.close()


def test_a_port_in_use_is_explained(bluesday):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = bluesday("demo", "--panel", "--port", taken.getsockname()[1])
    assert (ran.status, "in use" in ran.err, "--port" in ran.err) == (2, True, True)


def test_the_service_goes_on_without_a_panel_that_cannot_start(bluesday, monkeypatch, caplog):
    monkeypatch.setattr("firmware.cli.run.typed_lines", lambda: ["", "q"])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ["--json", "--no-gpio", "--wait-for-camera", "--panel", "--port", taken.getsockname()[1]]
        assert bluesday("run", "--camera", fixture("roll-3-5"), *flags).json[0]["days"] == DAYS[3, 5]
    assert "in use" in caplog.text
