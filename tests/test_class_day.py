"""A class as it really goes: second tabs, a shared laptop, a restart and a reset. The tests go on from each other."""

import contextlib
import os
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from kiln_ports import reserve_port
from lab import SCREENSHOTS, browser_page, join, run_all
from support import eventually, kiln, read_notebook, write_notebook
from workshop_client import workshop

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="seats are system users, which takes root"),
]


@pytest.fixture(scope="module")
def browser():
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture(scope="module")
def day():
    with tempfile.TemporaryDirectory(prefix="kiln-class-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "course").mkdir()
        write_notebook(folder / "course/a.ipynb", "", "", 'check("Two", 1, 2);')
        write_notebook(folder / "course/b.ipynb", "1 + 1 // slaes")
        options = ["--seats", 2, "--seats-dir", folder / "seats", "--memory", 1800, "--port", reserve_port()]
        with contextlib.ExitStack() as stack:
            day = SimpleNamespace(folder=folder, home=folder / "teacher", stop=stack.close)
            day.start = lambda: stack.enter_context(workshop(folder / "course", day.home, *options))
            day.running = day.start()
            yield day


@pytest.fixture(scope="module")
def laptop(browser, day):
    context = browser.new_context()
    context.set_default_timeout(90_000)
    page = context.new_page()
    join(page, day.running, "seat01", day.running.codes["seat01"], "Made Up")
    expect(page.locator("#kiln-seat b")).to_have_text("seat01: Made Up")
    page.close()
    return context


@pytest.fixture(autouse=True)
def screenshots_of_what_a_failure_left_open(browser, request):
    yield
    for number, page in enumerate(page for context in browser.contexts[1:] for page in context.pages):
        page.screenshot(path=SCREENSHOTS / f"{request.node.name}-{number}.png")
        page.close()


def open_tab(laptop, day, lesson):
    tab = laptop.new_page()
    tab.goto(f"{day.running.address}/user/seat01/lab/workspaces/{os.urandom(4).hex()}/tree/{lesson}")
    expect(editor(tab, 0)).to_be_visible()
    return tab


def editor(tab, index):
    return tab.locator(".jp-NotebookPanel:visible .jp-Cell .cm-content").nth(index)


def type_in(tab, index, text):
    editor(tab, index).click()
    tab.keyboard.press("Control+End")
    tab.keyboard.type(text)


def saved(day, pattern="a.ipynb"):
    files = day.folder.glob(f"seats/*/seat01/notebooks/{pattern}")
    return [cell.source for file in files for cell in read_notebook(file).cells]


def test_two_tabs_edit_one_lesson_and_closing_loses_nothing(laptop, day):
    first, second = open_tab(laptop, day, "a.ipynb"), open_tab(laptop, day, "a.ipynb")
    type_in(first, 0, "// first")
    # As if the server had saved a moment ago.
    first.route("**/api/contents/a.ipynb?*", lambda r: r.fulfill(json=r.fetch().json() | {"hash": os.urandom(4).hex()}))
    first.keyboard.press("Control+s")
    expect(first.get_by_text("Saving completed")).to_be_visible()
    type_in(second, 1, "// a sentence in the second")
    expect(editor(second, 0)).to_have_text("// first")
    second.close()
    first.close()
    eventually(lambda: saved(day)[:2] == ["// first", "// a sentence in the second"])
    assert not list(day.folder.glob("seats/*/seat01/.kiln/logs/kernel-*")), "reading a lesson started a kernel"


def test_tries_are_counted_and_an_ended_kernel_is_explained(laptop, day, browser):
    lesson = open_tab(laptop, day, "a.ipynb")
    for count in (3, 6):
        run_all(lesson)
        expect(lesson.locator(".jp-InputPrompt").nth(2)).to_have_text(f"[{count}]:")
    teacher = browser.new_page()
    join(teacher, day.running, "teacher", day.running.codes["teacher"])
    expect(teacher.locator("tbody tr").first).to_contain_text("✗2× in")
    teacher.get_by_role("button", name="NotYet: Two").click()
    expect(teacher.locator("dialog")).to_contain_text("Expected: 2")
    teacher.context.close()

    other = open_tab(laptop, day, "b.ipynb")
    other.get_by_role("menuitem", name="Kernel", exact=True).click()
    other.locator(".lm-Menu").get_by_text("Restart Kernel and Run All Cells…").click()
    expect(other.locator(".jp-OutputArea")).to_contain_text("2")
    expect(lesson.get_by_text("The kernel of a.ipynb was ended to make room for b.ipynb")).to_be_visible()
    lesson.close()
    other.close()


def test_tabs_outlast_a_restart_with_a_revised_lesson(laptop, day):
    working, reading = open_tab(laptop, day, "a.ipynb"), open_tab(laptop, day, "b.ipynb")
    expect(editor(reading, 0).locator("span", has_text="// slaes")).to_be_visible()
    asked = []
    working.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    type_in(working, 0, " until Ctrl-C")
    day.running.process.terminate()
    day.stop()
    assert saved(day)[0] == "// first until Ctrl-C"
    expect(working.get_by_text("The class is paused")).to_be_visible()
    write_notebook(day.folder / "course/b.ipynb", "1 + 1 // sales")
    day.running = day.start()
    expect(editor(reading, 0)).to_have_text("1 + 1 // sales")
    expect(reading.get_by_text("Your teacher has revised b.ipynb.")).to_be_visible()
    expect(working.get_by_text("Your teacher has revised b.ipynb.")).to_be_visible()
    type_in(working, 1, " and on")
    eventually(lambda: saved(day)[:2] == ["// first until Ctrl-C", "// a sentence in the second and on"])
    assert (saved(day, "b.ipynb"), saved(day, "*recovered*")) == (["1 + 1 // sales"], [])
    assert asked == []
    working.close()
    reading.close()


def test_typing_that_missed_the_server_comes_back(laptop, day):
    def type_unheard(text):
        """The document's socket has died, and the tab doesn't know yet."""
        tab = laptop.new_page()
        heard = [True]

        def connect(socket):
            server = socket.connect_to_server()
            socket.on_message(lambda message: heard and server.send(message))

        tab.route_web_socket(re.compile("collaboration/room"), connect)
        tab.goto(f"{day.running.address}/user/seat01/lab/tree/a.ipynb?reset")
        expect(editor(tab, 0)).to_contain_text("// first")
        heard.clear()
        type_in(tab, 0, text)
        tab.route("**/api/kiln/status*", lambda route: route.abort())
        expect(tab.get_by_text("The class is paused")).to_be_visible()
        tab.close()

    type_unheard(" offline")
    tab = open_tab(laptop, day, "a.ipynb")
    expect(editor(tab, 0)).to_have_text("// first until Ctrl-C offline")
    type_unheard(" here")
    type_in(tab, 0, " there")
    eventually(lambda: saved(day)[0].endswith(" there"))
    tab.reload()
    expect(tab.get_by_text("What you had typed is kept as a (recovered")).to_be_visible()
    assert saved(day, "*recovered*")[0] == "// first until Ctrl-C offline here"
    tab.close()


def test_a_tab_left_open_over_a_reset_starts_afresh(laptop, day):
    tab = open_tab(laptop, day, "a.ipynb")
    assert kiln("workshop", "reset", 1, home=day.home).returncode == 0
    expect(tab.get_by_text("Your teacher has reset this seat")).to_be_visible()
    expect(tab.locator("#kiln-seat b")).to_have_text("seat01: Made Up")
    type_in(tab, 1, "// anew")
    eventually(lambda: saved(day)[:2] == ["", "// anew"])
    tab.close()


def test_log_out_means_out(laptop, day):
    address, codes = day.running.address, day.running.codes
    left_open, tab = open_tab(laptop, day, "a.ipynb"), open_tab(laptop, day, "a.ipynb")
    token = left_open.evaluate("JSON.parse(document.getElementById('jupyter-config-data').textContent).token")
    type_in(tab, 0, "// last words")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("link", name="Log out").click()
    expect(left_open.locator("#password_input")).to_be_visible()
    assert saved(day)[0] == "// last words"
    assert tab.request.get(f"{address}/hub/api/user", headers={"Authorization": f"token {token}"}).status == 403

    for leave in (lambda: tab.goto(f"{address}/hub/logout"), lambda: join(tab, day.running, "seat02", codes["seat02"])):
        join(left_open, day.running, "teacher", codes["teacher"])
        expect(left_open.get_by_role("link", name="Log out")).to_be_visible()
        expect(left_open.locator("tbody tr")).to_have_count(2)
        leave()
        expect(left_open.locator("tbody tr")).to_have_count(0)
        assert tab.request.get(f"{address}/services/board/state").status == 403
    expect(tab.locator("#kiln-seat b")).to_have_text("seat02")
    tab.goto(f"{address}/hub/login?username=seat01")
    expect(tab.locator("#username_input")).to_have_value("seat01")
