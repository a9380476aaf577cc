"""`./kiln lab` in Chromium."""

import contextlib
import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from kiln_client import CHECKOUT

SCREENSHOTS = CHECKOUT / "target/screenshots"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]

expect.set_options(timeout=90_000)


@contextlib.contextmanager
def browser_page():
    """Yields a page, and fails if it logs an error or asks for anything beyond loopback."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page(
            viewport={"width": 1280, "height": 900}
        )
        page.set_default_timeout(90_000)
        problems = []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console", lambda message: message.type == "error" and problems.append(f"{message.text} {message.location}")
        )
        page.on(
            "request",
            lambda request: urlsplit(request.url).hostname in (None, "127.0.0.1") or problems.append(request.url),
        )
        try:
            yield page
        except Exception:
            page.screenshot(path=SCREENSHOTS / "failure.png")
            raise
        assert not problems, problems


def open_notebook(page, address, name):
    page.goto(address.replace("/lab?", f"/lab/tree/{name}?reset&"))
    expect(page.get_by_text("Java (Kiln) | Idle")).to_be_visible()


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Run All Cells", exact=True).click()
