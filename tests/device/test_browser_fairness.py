"""The panel's fairness charts."""

from datetime import UTC, datetime

import pytest

from tests.device.browser import SMALL_PHONE, expect
from tests.samples import DAYS, days_from, pair, store_attempts

pytestmark = pytest.mark.slow


def test_each_face_has_its_interval_in_words_and_drawn_around_its_share(home, visit, serve):
    rolls = [days_from(pair(*roll)) for roll in DAYS]
    store_attempts(home.history, "days", rolls, datetime(2026, 6, 1, tzinfo=UTC))
    charts = visit(f"{serve().link}weeks", SMALL_PHONE).locator("#fairness")
    expect(charts.get_by_text("8\N{EN DASH}32%")).to_have_count(12)
    expect(charts).to_contain_text("would be missed about 1 time in 5")
    bar, interval = (charts.locator(part).first.bounding_box() for part in (".bar", ".interval"))
    assert interval["x"] + interval["width"] == pytest.approx(bar["x"] + bar["width"], abs=1)
    assert (interval["x"] - bar["x"]) / bar["width"] == pytest.approx(7.9 / 31.9, abs=0.02)
