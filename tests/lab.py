"""`./kiln lab` in Chromium."""

import contextlib
import re
import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from jupyter_web import kiln_lab
from kiln_client import CHECKOUT, make_home
from support import read_notebook, write_notebook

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


class Lab:
    """One notebook, whose first cell each test replaces and runs."""

    def __init__(self, page, address, folder, home):
        self.page, self.address, self.folder, self.home = page, address, folder, home
        self.cell = page.locator(".jp-NotebookPanel:visible .jp-CodeCell").first
        self.output = self.cell.locator(".jp-OutputArea")

    def type(self, source):
        self.cell.locator(".cm-content").fill(source)

    def start(self, source):
        self.type(source)
        self.before = self.prompt().inner_text()
        self.page.keyboard.press("Control+Enter")

    def prompt(self):
        return self.cell.locator(".jp-InputPrompt")

    def finish(self):
        expect(self.prompt()).not_to_have_text(re.compile(r"\*|" + re.escape(self.before)))

    def run(self, source):
        self.start(source)
        self.finish()

    def click(self, name):
        self.output.get_by_role("button", name=name).click()

    def column(self, number):
        return self.output.locator(f"tbody td:nth-child({number})")

    def saved(self):
        self.cell.locator(".cm-content").press("Control+s")
        self.page.wait_for_timeout(1000)
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
        return read_notebook(self.folder / "work.ipynb").cells[0]

    def restart(self, command="Restart Kernel…"):
        self.page.get_by_role("menuitem", name="Kernel", exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(command, exact=True).click()
        with self.page.expect_response(re.compile("/restart")):
            self.page.locator(".jp-Dialog .jp-mod-accept").click()

    def reload(self):
        self.page.reload()
        expect(self.cell).to_be_visible()

    def downloaded(self, menu, choice):
        with self.page.expect_download() as download:
            self.output.get_by_label(menu).select_option(choice)
        return download.value.path().read_bytes()

    def marks(self):
        return self.output.locator("svg .role-mark path")


def one_notebook(tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("lab"), make_home(tmp_path_factory.mktemp("lab-home"))
    write_notebook(folder / "work.ipynb", "")
    with kiln_lab(folder, home) as (_, address), browser_page() as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        open_notebook(page, address, "work.ipynb")
        yield Lab(page, address, folder, home)


def join(page, running, name, code, person=""):
    """Logs in to a workshop."""
    page.goto(f"{running.address}/hub/login?username={name}")
    page.locator("#password_input").fill(code)
    if person:
        page.get_by_label("Your name").fill(person)
    page.locator("#login_submit").click()
