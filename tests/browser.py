"""A real browser for tests of pages. Import `browser` into a test module to use it."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def launched():
    """The Chromium on PATH."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield instance
        instance.close()


@pytest.fixture
def browser():
    """A page. An error in a page's script fails the test."""
    errors = []
    with launched() as instance:
        page = instance.new_page(viewport={"width": 1280, "height": 800})
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def set_labels(page, language):
    """Choose the label language. Only a browser without JavaScript shows a button for it."""
    page.wait_for_load_state()
    button = page.get_by_role("button", name="Set labels")
    has_button = button.is_visible()
    with page.expect_navigation():
        page.get_by_label("Language of labels").select_option(language)
        if has_button:
            button.click()


def drop(page, files):
    """Drop files on the page, given as their texts by name."""
    page.wait_for_load_state()
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
            document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        files,
    )
