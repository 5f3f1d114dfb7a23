"""From a newly written card to a first answer on a phone, by Debian's cloud-init. The scenarios run in order.

The guest's shell only plays the network and looks on. It does nothing that a maker would have to type.
"""

import pytest

from tests.device.browser import button, chromium, expect
from tests.virtual_pi.cards import SET_CLOCK, log, new_card
from tests.virtual_pi.disk import disk
from tests.virtual_pi.pi import DATA


@pytest.fixture(scope="module")
def pi(boot, tmp_path_factory):
    card = new_card(tmp_path_factory.mktemp("bootfs"))
    # The line ends that a copy from Windows may have.
    for path in [card / "vendor-data", *card.glob("bluesday/firmware/deploy/*")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    with boot(disk(), card) as pi:
        yield pi


def test_it_tries_again_after_a_late_network_and_a_power_cut(pi):
    pi.until(lambda: log(pi), lambda text: "Waiting for the network" in text, within_s=120)
    pi.sh(f"test -e /var/log/imagers-command && mv /srv/packages /srv/late && {SET_CLOCK}")
    pi.until(lambda: log(pi), lambda text: "It will try again" in text, within_s=120)
    pi.sh("mv /srv/late /srv/packages && sync")
    pi.sh("until test -d /opt/bluesday.new/lib/*/site-packages/firmware; do sleep 0.2; done", within_s=300)
    assert pi.leds(1.5) == {"Sun Mon Tue Wed", "Sun Mon Tue Wed Thu"}
    pi.cut_power()
    pi.power_on()
    pi.sh(f"{SET_CLOCK}; while systemctl is-active --quiet bluesday-card; do sleep 1; done", within_s=400)
    assert pi.service("ActiveState") == "active"
    assert "http://raspberrypi.local:8035" in log(pi) and "address is 10.0.2.15." in log(pi)
    assert pi.sh(f"cat {DATA}/panel-token").out.strip() not in log(pi)


def test_a_phone_is_let_in_chooses_the_camera_gets_an_answer_and_switches_off(pi):
    pi.throw("roll-3-5")
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"http://raspberrypi.local:{pi.panel_port}/")
        pi.until(page.locator("#number").is_visible, within_s=60)
        pi.let_in(int(page.inner_text("#number")))
        expect(page.locator("#guide-title")).to_contain_text("1 of 5")
        button(page, "Next").click()
        button(page, "Choose the camera").click()
        page.get_by_label("Which camera").select_option(label="The first webcam")
        button(page, "Save").click()
        pi.until(page.locator("#focus").inner_text, lambda focus: focus == "Sharp", within_s=60)
        for name in ("Next", "Next", "Next", "Go and throw"):
            button(page, name).click()
        pi.press()
        assert pi.leds() == {"Tue Thu Fri"}
        expect(page.locator("#result .headline")).to_contain_text("Tuesday")

        page.get_by_role("link", name="Set up").click()
        button(page, "Switch off").click()
        button(page.locator("#confirm"), "Switch off").click()
        pi.wait_until_off()
    pi.power_on()
    assert (pi.rolls(), pi.service("ActiveState")) == ([(3, 5)], "active")
