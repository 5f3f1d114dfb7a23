"""Photos from a phone, and the addresses that a phone opens."""

import http.client
import io
import json
import sys
from contextlib import closing

import pytest
from PIL import Image

from firmware.panel.routes import create_app
from firmware.panel.server import open_panel
from tests.benchmarks.taught import MAKES, Owner
from tests.rig import running
from tests.samples import DAYS, eventually, fixture
from vision.media.photos import jpeg


@pytest.fixture
def rig(home):
    with running(home, port=0) as device:
        yield device


@pytest.fixture
def client(rig):
    return create_app(rig.device, None).test_client()


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((4032, 3024), {}),
        pytest.param((4032, 3024), {"subsampling": "4:2:2"}, marks=pytest.mark.slow),
        pytest.param((4032, 3024), {"progressive": True}, marks=pytest.mark.slow),
        pytest.param((4160, 3120), {}, marks=pytest.mark.slow),
        pytest.param((5712, 4284), {}, marks=pytest.mark.slow),
        pytest.param((8064, 6048), {}, marks=pytest.mark.slow),
    ],
)
def test_a_phones_jpeg_is_read_at_its_full_size(client, size, options):
    large = Image.open(fixture("roll-3-5")).resize(size, Image.Resampling.BILINEAR)
    large.save(file := io.BytesIO(), "JPEG", **options)
    assert client.post("/api/photo", data=file.getvalue()).json["days"] == DAYS[3, 5]


@pytest.mark.parametrize(("declared", "sent"), [(20_000_000, 20_000_000), (500_000_000, 0)])
def test_a_file_of_any_size_is_told_the_limit(rig, declared, sent):
    with open_panel(rig.device) as port, closing(http.client.HTTPConnection("127.0.0.1", port)) as phone:
        phone.request("POST", "/api/photo", bytes(sent), {"Content-Length": str(declared)})
        response = phone.getresponse()
        assert (response.status, "over 8 MB" in json.load(response)["message"]) == (413, True)


def test_the_advice_on_heic_can_be_followed_on_a_phone(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    message = client.post("/api/photo?name=a.heic", data=b"\0\0\0\x18ftypheic" + bytes(100)).json["message"]
    assert "a.heic is a HEIC photo" in message and "Take a new photo" in message
    assert "apt" not in message and "pip" not in message


def test_a_photo_can_give_days_while_another_game_is_played(home):
    with running(home, mode="yahtzee") as rig:
        client, photo = create_app(rig.device, None).test_client(), fixture("roll-3-5").read_bytes()
        assert client.post("/api/photo", data=photo).json["look"] == "refusal"
        assert client.post("/api/photo?mode=days", data=photo).json["days"] == DAYS[3, 5]


def test_a_photo_is_read_with_what_has_been_taught_since_the_last_one(rig, client):
    frame, _ = Owner(3, MAKES["numerals"]).throw([3, 5])
    assert client.post("/api/photo", data=jpeg(frame)).json["look"] == "refusal"
    values = [{"blue": 3, "white": 5}[doubt["colour"]] for doubt in rig.press(frame)["doubts"]]
    client.post("/api/tell", json={"values": values})
    eventually(lambda: client.get("/api/taught").json["pictures"])
    assert client.post("/api/photo", data=jpeg(frame)).json["days"] == DAYS[3, 5]


@pytest.mark.parametrize("address", ["/", "/weeks", "/scorecard", "/setup"])
def test_a_link_from_elsewhere_opens_a_page_and_a_wrong_one_is_explained(rig, address):
    client, elsewhere = create_app(rig.device, "secret").test_client(), {"Sec-Fetch-Site": "cross-site"}
    wrong = client.get(address, headers=elsewhere)
    assert (wrong.status_code, wrong.mimetype, "Let this phone in" in wrong.text) == (401, "text/html", True)
    with client.get(f"{address}?token=secret", headers=elsewhere) as page:
        assert page.status_code == 200
    assert client.get(address, headers={**elsewhere, "Sec-Fetch-Dest": "iframe"}).status_code == 403


def test_the_home_screens_links_work_without_the_browsers_cookies(rig):
    app = create_app(rig.device, "secret")
    browser = app.test_client()
    browser.get("/?token=secret").close()
    manifest = browser.get("/manifest.webmanifest").json
    with app.test_client().get(manifest["start_url"]) as page:
        assert (page.status_code, manifest["name"]) == (200, "Bluesday")
    [icon] = manifest["icons"]
    width, height = Image.open(io.BytesIO(app.test_client().get(icon["src"]).data)).size
    assert icon["sizes"] == f"{width}x{height}"
