"""Real Chromium. Name `browser` (and `chromium`, which it needs) in a conftest.py to use it."""

from functools import partial

import pytest
from playwright.async_api import async_playwright

from tests.support.programs import require

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_THIS_MACHINE_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
async def chromium():
    """Call it to start a browser."""
    program = require("chromium")
    async with async_playwright() as playwright:
        flags = [*_QUIET, _THIS_MACHINE_ONLY, "--no-proxy-server"]
        yield partial(playwright.chromium.launch, executable_path=program, args=flags)


@pytest.fixture
async def browser(chromium):
    """A Playwright page with no cookies. A script error, or a breach of the page's own policy, fails the test."""
    faults = []
    # A browser for each test: closing only its context can hang for good, while a browser that hangs is killed.
    async with await chromium() as running:
        context = await running.new_context(viewport={"width": 1000, "height": 750})
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: faults.append(line.text) if "Content Security Policy" in line.text else None)
        yield page
    assert faults == []
