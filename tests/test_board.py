"""The teacher's board, with a made-up class."""

import json
from pathlib import Path

from playwright.sync_api import expect

from kiln_client import CHECKOUT
from lab import SCREENSHOTS, browser_page


def test_thirty_seats_fit_a_laptop():
    checks = [f"An exercise with a long name, number {number}" for number in range(24)]
    tried = {name: {"passed": True, "failures": 1, "since": 0} for name in checks}
    progress = {"name": "A made-up name " * 3, "checks": tried, "notebook": "2-files-and-tables.ipynb", "since": 0}
    progress |= {"error": "An error " * 50 + "\nof many lines" * 9, "failures": 12}
    seats = [
        {
            "seat": f"seat{n:02}",
            "presence": "connected",
            "latestCheck": "",
            "progress": progress | {"helpSince": n // 30},
        }
        for n in range(1, 31)
    ]
    with browser_page() as page:
        page.set_viewport_size({"width": 1366, "height": 657})
        page.route("**/favicon.ico", lambda route: route.fulfill())
        page.route(
            "**/board.*", lambda r: r.fulfill(path=CHECKOUT / "workshop/src/main/js/board" / Path(r.request.url).name)
        )
        state = {"title": "A course", "checks": checks, "seats": seats, "now": 600_000}
        page.route("**/state", lambda route: route.fulfill(body=json.dumps(state)))
        page.goto("http://127.0.0.1/board.html")
        expect(page.locator("tbody tr").first).to_contain_text("seat30")
        expect(page.locator("thead .total")).to_have_text(["30"] * 24)
        page.screenshot(path=SCREENSHOTS / "board-of-thirty.png")
        assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
            1366,
            657,
        ]
