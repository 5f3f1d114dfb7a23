"""Fixtures for the browser tests."""

import importlib.util
from contextlib import ExitStack

import pytest

from firmware.panel.server import open_panel
from tests.device.browser import CHROMIUM, PHONE, chromium, demo, expect
from tests.rig import SceneCamera, running


@pytest.fixture
def visit(need):
    """Opens a link as a new phone would. An error in a script, or a breach of the CSP, fails the test."""
    installed = all(map(importlib.util.find_spec, ("playwright", "axe_playwright_python")))
    need(CHROMIUM and installed, "needs Chromium on PATH, and the dev extra")
    problems = []

    def open_page(link, size=PHONE, *, guided=False):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, locale="en-GB")
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and problems.append(said.text))
        if not guided:  # As on a phone that has been through the first steps.
            page.add_init_script("localStorage.setItem('bluesday-guide', 'done')")
        page.goto(link)
        expect(page.locator("#games [aria-pressed=true]")).to_be_attached()
        return page

    with chromium() as browser:
        yield open_page
    assert not problems


@pytest.fixture
def demo_link(visit):
    with demo("--port", 0, "--seed", 1) as (_, link):
        yield link


@pytest.fixture
def serve(home, visit):
    """Starts a device whose camera shows the fixtures, and gives its rig. The panel is at `rig.link`."""
    with ExitStack() as stack:

        def start(**settings):
            rig = stack.enter_context(running(home, SceneCamera(pause_s=0.1), port=0, **settings))
            rig.link = f"http://127.0.0.1:{stack.enter_context(open_panel(rig.device))}/"
            return rig

        yield start
