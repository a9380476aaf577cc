"""Kiln's JupyterLab extension, in Chromium against the real `kiln lab`."""

import csv
import http.client
import io
import os
import re
import shutil
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kiln_client import CHECKOUT
from lab import SCREENSHOTS, one_notebook, open_notebook, run_all
from support import eventually


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    yield from one_notebook(tmp_path_factory)


def test_values_stay_exact_text(lab):
    lab.run("""%sql SELECT * FROM VALUES
        (9007199254740993L, 'null', array(named_struct('k', 0.10BD))), (9007199254740992L, '', NULL), (-5L, NULL, NULL),
        (10L, '=1+1', NULL), (NULL, '<img src=x> $a$\\nb', NULL) AS t(n, s, nest)""")
    expect(lab.output.get_by_role("columnheader").first).to_have_text("nbigint")
    expect(lab.column(2)).to_have_text(["null", "", "null", "=1+1", "<img src=x> $a$↵b"])
    expect(lab.column(2).locator(".kiln-null")).to_have_count(1)

    lab.column(3).first.click()
    lab.output.locator("summary").nth(1).click()
    expect(lab.output.locator(".kiln-detail")).to_contain_text("k: 0.10")
    lab.page.screenshot(path=SCREENSHOTS / "table.png")

    lab.click("n bigint")
    expect(lab.column(1)).to_have_text(["null", "-5", "10", "9007199254740992", "9007199254740993"])
    with lab.page.expect_download() as download:
        lab.click("Download CSV")
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert [row[:2] for row in rows[:4]] == [["n", "s"], ["", "<img src=x> $a$\nb"], ["-5", ""], ["10", "'=1+1"]]

    lab.click("Filter")
    lab.output.get_by_label("Filter n", exact=True).fill("> 9007199254740992")
    expect(lab.column(1)).to_have_text(["9007199254740993"])
    lab.click("Copy")
    assert lab.page.evaluate("navigator.clipboard.readText()").splitlines() == [
        "n\ts\tnest",
        '9007199254740993\tnull\t"[{""k"":0.10}]"',
    ]
    lab.click("Filter")
    lab.output.get_by_label("Search the table").fill("IMG")
    expect(lab.output.get_by_role("status")).to_have_text("1 matching. 5 rows")


def test_a_large_table_by_keyboard(lab):
    lab.run("display(spark.range(20_000), 10_000);")
    expect(lab.output.get_by_role("status")).to_contain_text("The first 10,000 rows (truncated). Charts")
    assert lab.column(1).count() < 30
    lab.output.locator(".kiln-grid").press("End")
    lab.page.keyboard.press("ArrowUp")
    expect(lab.page.locator("td:focus")).to_have_text("9998")
    lab.page.keyboard.press("Control+c")
    assert lab.page.evaluate("navigator.clipboard.readText()") == "9998"

    lab.run(
        'display(spark.range(500).select(IntStream.range(0, 200).mapToObj(i -> col("id").plus(i).alias("c" + i)).toArray(Column[]::new)));'
    )
    heading = lab.output.get_by_role("columnheader").last
    heading.scroll_into_view_if_needed()
    width = heading.bounding_box()["width"]
    heading.get_by_role("button").press("Shift+ArrowRight")
    assert heading.bounding_box()["width"] == width + 20
    expect(lab.column(200).first).to_have_text("199")


FILTERS = [
    ("n", "> 1,000", 500),
    ("n", "<> 10", 1500),
    ("t", "= 2024-03-01", 24),
    ("t", "<= 2024-3", 31 * 24),
    ("f", "= 0.1", 501),
    ("s", "< a", 751),
    ("s", "É", 750),
]


def test_filters_agree_with_the_kernels(lab):
    """Both see 1,501 rows: the table that has them all, and Spark for the one that is cut."""
    lab.run("""var data = spark.sql("SELECT id n, timestamp'2024-03-01' + id * INTERVAL 1 HOUR t, float(id % 3 / 10 + 0.1) f, "
        + "IF(id % 2 = 0, 'Z', 'é') s FROM range(1501)"); display(data, 2000); display(data);""")
    whole, cut = lab.output.locator(".kiln-output").all()
    for table in (whole, cut):
        table.get_by_role("button", name="Filter").click()
    for column, typed, count in FILTERS:
        for table in (whole, cut):
            table.get_by_label(f"Filter {column}", exact=True).fill(typed)
        expect(whole.get_by_role("status")).to_contain_text(f"{count:,} matching")
        expect(cut.get_by_role("status")).to_contain_text(f"{min(count, 1000):,} rows")
        with lab.page.expect_download() as download:
            cut.get_by_role("button", name="Download CSV").click()
        assert len(download.value.path().read_text().splitlines()) == count + 1, typed
        for table in (whole, cut):
            table.get_by_label(f"Filter {column}", exact=True).fill("")
    for column, typed in [("n", "> 1,5"), ("n", "=> 3"), ("t", "= 01/03/2024"), ("t", "> 2024-02-30")]:
        whole.get_by_label(f"Filter {column}", exact=True).fill(typed)
        expect(whole.get_by_label(f"Filter {column}", exact=True)).to_have_attribute("aria-invalid", "true")


def test_a_download_has_all_rows(lab):
    lab.run("%sql SELECT id, '+47 555 0100' tel, array('a, b', 'c') list FROM range(3000)")
    with lab.page.expect_download() as download:
        lab.click("Download CSV")
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert (len(rows), rows[0], rows[-1]) == (3001, ["id", "tel", "list"], ["2999", "'+47 555 0100", '["a, b","c"]'])
    workbook = lab.downloaded("Download as", "Excel")
    assert zipfile.is_zipfile(io.BytesIO(workbook))
    (lab.home / "dbfs/t.xlsx").write_bytes(workbook)
    (lab.home / "dbfs/t.parquet").write_bytes(lab.downloaded("Download as", "Parquet"))
    summary = "SELECT concat_ws(' ', sum(id), max(tel), max({})) FROM read_files('/t.{}')"
    lab.run(f"%sql {summary.format('list', 'xlsx')} UNION ALL {summary.format('to_json(list)', 'parquet')}")
    expect(lab.column(1)).to_have_text(['4498500 +47 555 0100 ["a, b","c"]'] * 2)


def test_a_picked_chart_covers_all_rows_and_is_kept(lab):
    query = "%sql SELECT concat('c', id % 3) city, id % 2 odd, id FROM range({})"
    lab.run(query.format(12))
    lab.click("Chart")
    expect(lab.output.get_by_label("city: c1; sum of id: 22")).to_be_visible()
    lab.output.get_by_label("X", exact=True).select_option("odd")
    for kind, marks in [("line", 3), ("scatter", 12), ("histogram", 2), ("box", 4), ("pie", 2)]:
        lab.output.get_by_label("Kind").select_option(kind)
        expect(lab.marks()).to_have_count(marks)
    lab.output.get_by_label("Kind").select_option("heat map")
    lab.output.get_by_label("Rows", exact=True).select_option("city")
    expect(lab.marks()).to_have_count(6)
    lab.output.get_by_label("Kind").select_option("stacked bar")
    lab.output.get_by_label("Series").select_option("city")

    lab.run(query.format(60_000))
    lab.click("Filter")
    lab.output.get_by_label("Filter id").fill(">= 30,000")
    bar = lab.output.get_by_label(re.compile("odd: 0.*city: c0"))
    total = re.compile("sum of id: 224,?985,?000")
    expect(bar).to_have_attribute("aria-label", total)
    assert b">sum of id</text>" in lab.downloaded("Download chart", "SVG")
    assert lab.downloaded("Download chart", "PNG").startswith(b"\x89PNG")
    lab.page.screenshot(path=SCREENSHOTS / "picked-chart.png")
    saved = lab.saved()
    assert saved.metadata["kiln_charts"]["0"]["filters"] == {"id": ">= 30,000"}
    assert len(saved.outputs[-1].metadata["kiln_chart"]["spec"]["data"]["values"]) == 6

    lab.restart()
    lab.reload()
    expect(bar).to_have_attribute("aria-label", total)
    lab.output.get_by_label("Aggregate").select_option("max")
    expect(lab.output).to_contain_text("Run the cell again")
    expect(lab.marks()).to_have_count(0)
    lab.click("Table")


def test_a_chart_from_code(lab):
    lab.run('chart(spark.range(5000).withColumn("odd", col("id").mod(2))).bar("odd", count("id").alias("n"));')
    expect(lab.output.get_by_label(re.compile("odd: 1; n: 2,?500"))).to_be_visible()
    assert "image/png" not in lab.saved().outputs[-1].data


def test_progress_and_cancel(lab):
    lab.start("sc.parallelize(List.of(0, 600_000, 600_000), 3).foreach(pause -> Thread.sleep(pause));")
    progress = lab.cell.locator(".kiln-progress")
    expect(progress).to_contain_text("1 of 3 tasks, 2 running")
    link = progress.get_by_role("link").get_attribute("href")
    assert "Details for Job" in lab.page.request.get(link).text()
    lab.page.screenshot(path=SCREENSHOTS / "progress.png")
    progress.get_by_role("button", name="Cancel").click()
    lab.finish()
    expect(progress).to_have_count(0)
    assert [output.get("ename") for output in lab.saved().outputs if output.output_type != "stream"] == ["Interrupted"]


def test_a_stream_updates_until_it_is_stopped(lab):
    lab.run('dbutils.fs.put("/stream/1", "a"); display(spark.readStream().text("/stream"));')
    expect(lab.column(1)).to_have_text(["a"])
    (lab.home / "dbfs/tmp/2").write_text("b")
    (lab.home / "dbfs/tmp/2").rename(lab.home / "dbfs/stream/2")
    expect(lab.column(1)).to_have_text(["b", "a"])
    lab.click("Stop")
    expect(lab.output.get_by_role("status")).to_have_text("2 rows, stopped")


def test_html_runs_in_a_frame_that_cant_reach_jupyter(lab):
    script = """
        const tried = [() => parent.document.title, () => document.cookie, () => localStorage.length];
        document.querySelector('div').textContent = origin + ' ' + tried.map(f => { try { return f(); } catch (e) { return e.name; } });"""
    lab.run(f'displayHTML("""\n<div style="height:400px"></div><script>{script}</script>""");')
    expect(lab.output.frame_locator("iframe").locator("div")).to_have_text(
        "null SecurityError,SecurityError,SecurityError"
    )
    expect(lab.output.locator("iframe")).to_have_css("height", re.compile(r"^41\dpx"))


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("%sql\nSELECT 1", "sql"),
        ("!echo a", "shell"),
        ("%%sh\necho", "shell"),
        ("%md\n# a", "markdown"),
        ("int sql = 1;", "java"),
    ],
)
def test_a_cell_is_highlighted_in_its_language(lab, source, language):
    lab.type(source)
    expect(lab.cell.locator(".cm-content")).to_have_attribute("data-language", language)


def test_the_launcher_has_a_kiln_tile(lab):
    lab.page.locator(".lm-TabBar-addButton:visible").click()
    expect(lab.page.locator('.jp-LauncherCard[title="Java (Kiln)"] img').first).to_have_js_property("naturalWidth", 64)


def test_an_untrusted_notebook_reads_and_runs_no_script(lab):
    shutil.copy(CHECKOUT / "notebooks/tour.ipynb", lab.folder)
    open_notebook(lab.page, lab.address, "tour.ipynb")
    expect(lab.column(2).first).to_be_visible()
    lab.page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer").evaluate("node => node.scrollTo(0, 1e6)")
    expect(lab.page.get_by_text("Fire the kiln").last).to_be_attached()
    expect(lab.page.locator("iframe.kiln-frame, button[onclick]")).to_have_count(0)


def test_the_tour_in_both_themes(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 2900})
    run_all(lab.page)
    notebook = lab.page.locator(".jp-NotebookPanel:visible")
    expect(notebook.locator("svg.marks")).to_have_count(2, timeout=180_000)
    notebook.get_by_role("button", name="Chart").nth(1).click()
    expect(notebook.get_by_role("columnheader", name="histogram")).to_be_visible()
    lab.page.screenshot(path=SCREENSHOTS / "tour-light.png")

    label = notebook.locator("svg.marks .role-axis-label text").first
    light = label.get_attribute("fill")
    lab.page.get_by_role("menuitem", name="Settings").click()
    lab.page.locator(".lm-Menu").get_by_text("Theme", exact=True).click()
    lab.page.get_by_text("JupyterLab Dark", exact=True).click()
    expect(label).not_to_have_attribute("fill", light)
    expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)
    lab.page.screenshot(path=SCREENSHOTS / "tour-dark.png")


def test_tabs_and_other_programs_lose_none_of_each_others_text(lab):
    file = lab.folder / "notes.txt"
    file.write_bytes(b"one\r\ntwo")
    tabs = [lab.page.context.browser.new_page() for _ in range(2)]
    for number, tab in enumerate(tabs):
        tab.goto(lab.address.replace("/lab?", f"/lab/workspaces/tab{number}/tree/notes.txt?"))
        tab.locator(".jp-FileEditor .cm-line", has_text="two").wait_for()
    for number, tab in enumerate(tabs):
        tab.locator(".jp-FileEditor .cm-line").nth(number).click()
        tab.keyboard.type(" more")
    eventually(lambda: file.read_bytes() == b"one more\r\ntwo more")

    # An older file in its place, and then none.
    (lab.folder / "older").write_text("theirs")
    os.utime(lab.folder / "older", (0, 0))
    (lab.folder / "older").replace(file)
    expect(tabs[0].locator(".jp-FileEditor .cm-content")).to_have_text("theirs")
    file.unlink()
    tabs[0].keyboard.press("Control+End")
    tabs[0].keyboard.type("!")
    eventually(lambda: file.exists() and file.read_text() == "theirs!")
    file.write_bytes(b"\xff unreadable")
    tabs[0].keyboard.type("?")
    expect(tabs[0].get_by_text("What you typed is kept as notes (recovered")).to_be_visible()
    eventually(lambda: [copy.read_text() for copy in lab.folder.glob("notes (*")] == ["theirs!?"])
    assert file.read_bytes() == b"\xff unreadable"

    cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in tabs[0].context.cookies())
    here = urlsplit(lab.address).netloc
    upgrade = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "a2V5",
    }
    for origin, status in ((here, 101), ("127.0.0.1:1", 403)):
        connection = http.client.HTTPConnection(here)
        connection.request(
            "GET", "/api/collaboration/room/any", headers=upgrade | {"Cookie": cookies, "Origin": f"http://{origin}"}
        )
        assert connection.getresponse().status == status
        connection.close()
    for tab in tabs:
        tab.context.close()
