"""Who gets in to an installed device that has only LEDs, and no camera yet."""

from tests.virtual_pi.pi import DATA, SETTINGS


def as_a_phone(pi, name, route, method="POST"):
    cookies = f"--cookie /run/{name} --cookie-jar /run/{name}"
    return pi.sh(f"curl --silent {cookies} --request {method} http://127.0.0.1:8035/api/{route}").json[0]


def test_the_leds_and_the_button_let_in_the_phone_whose_number_is_given(pi):
    as_a_phone(pi, "stranger", "pair")
    number = as_a_phone(pi, "owner", "pair")["number"]
    pi.push(1.5)
    assert (pi.state()["mode"], pi.state()["phones_let_in"]) == ("yahtzee", 0)
    pi.let_in(number)
    phones = ("owner", "stranger")
    assert [as_a_phone(pi, name, "pair/answer")["status"] for name in phones] == ["admitted", "waiting"]
    seen = [as_a_phone(pi, name, "state", "GET").get("headline") for name in phones]
    assert seen == ["A phone was let in", None]


def test_both_folders_are_the_owners_alone(pi):
    assert pi.sh(f"stat --format %U:%a {DATA} $(dirname {SETTINGS})").out.split() == ["pi:700"] * 2
