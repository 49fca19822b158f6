"""A real browser for tests of pages. Import `browser` into a test module to use it."""

import shutil

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def browser():
    """A page in the Chromium on PATH. An error in a page's script fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = instance.new_page(viewport={"width": 1280, "height": 800})
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        instance.close()
    assert not errors
