import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from helpers import REPOSITORY

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets: $STEMLOOP_DATA, or ../shared/data."""
    folder = Path(os.environ.get("STEMLOOP_DATA", REPOSITORY.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop while it runs, so it is kept for one module at a time."""
    from playwright.sync_api import sync_playwright

    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if executable is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        # Only the 3D view gets WebGL in software, which is slow for drawing whole pages.
        options = ["--disable-gpu", "--enable-unsafe-swiftshader"]
        launched = playwright.chromium.launch(executable_path=executable, args=options)
        yield launched
        launched.close()


@pytest.fixture
def open_report(browser):
    """Opens a report in a real browser. The test fails if the page raises an error or reaches for the network."""
    problems, context = [], browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])

    def open_page(path, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert problems == []
