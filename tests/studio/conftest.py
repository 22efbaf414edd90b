from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browsers import chromium

PATIENCE_MS = 120_000
"""A first run compiles, and other tests run meanwhile."""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a studio's page in a new tab. A script's error, or a request to elsewhere, fails the test."""
    faults = []

    def open_tab(studio, tab="teach"):
        page = tabs.enter_context(browser.new_page(viewport={"width": 1280, "height": 720}))
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda it: f":{studio.port}/" in it.url or faults.append(it.url))
        page.goto(f"{studio.address}#{tab}")
        page.locator("nav").wait_for()
        return page

    with ExitStack() as tabs:
        yield open_tab
    assert faults == []
