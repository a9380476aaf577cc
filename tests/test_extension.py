"""Kiln's JupyterLab extension, in Chromium against the real `kiln lab`."""

import csv
import io
import random
import re
import shutil

import pytest
from playwright.sync_api import expect

from jupyter_web import kiln_lab
from kiln_client import CHECKOUT, make_home
from lab import SCREENSHOTS, browser_page, open_notebook, run_all
from support import eventually, read_notebook, write_notebook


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
        before = (self.folder / "work.ipynb").stat().st_mtime_ns
        self.cell.locator(".cm-content").press("Control+s")
        eventually(lambda: self.page.wait_for_timeout(100) or (self.folder / "work.ipynb").stat().st_mtime_ns > before)
        self.page.wait_for_timeout(300)
        return read_notebook(self.folder / "work.ipynb").cells[0]

    def marks(self):
        return self.output.locator("svg .role-mark path")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("lab"), make_home(tmp_path_factory.mktemp("lab-home"))
    write_notebook(folder / "work.ipynb", "")
    with kiln_lab(folder, home) as (_, address), browser_page() as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        open_notebook(page, address, "work.ipynb")
        yield Lab(page, address, folder, home)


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
        "9007199254740993\tnull\t[{0.10}]",
    ]
    lab.click("Filter")
    lab.output.get_by_label("Search the table").fill("IMG")
    expect(lab.output.get_by_role("status")).to_have_text("1 matching. 5 rows")


def test_a_large_table_by_keyboard(lab):
    lab.run("display(spark.range(20_000), 10_000);")
    expect(lab.output.get_by_role("status")).to_contain_text("The first 10,000 rows (truncated). Sorting")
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


def test_a_chart_is_picked_saved_and_kept(lab):
    query = "%sql SELECT concat('c', id % 3) city, id % 2 odd, id FROM range({})"
    lab.run(query.format(12))
    lab.click("Chart")
    expect(lab.output.get_by_label("city: c1; sum of id: 22")).to_be_visible()
    lab.output.get_by_label("X", exact=True).select_option("odd")
    for kind, marks in [("line", 1), ("area", 1), ("scatter", 12), ("histogram", 2), ("pie", 2)]:
        lab.output.get_by_label("Kind").select_option(kind)
        expect(lab.marks()).to_have_count(marks)
    lab.output.get_by_label("Kind").select_option("bar")
    lab.output.get_by_label("Series").select_option("city")
    lab.output.get_by_label("Aggregate").select_option("max")
    expect(lab.marks()).to_have_count(6)
    assert lab.saved().metadata["kiln_charts"] == {
        "0": {"kind": "bar", "x": "odd", "y": "id", "series": "city", "aggregate": "max"}
    }

    lab.run(query.format(5000))
    expect(lab.output.locator("svg.marks")).to_contain_text("This is not the whole result")
    lab.page.screenshot(path=SCREENSHOTS / "picked-chart.png")
    lab.saved()
    open_notebook(lab.page, lab.address, "work.ipynb")
    expect(lab.marks()).to_have_count(6)
    lab.click("Table")
    expect(lab.column(1).first).to_have_text("c0")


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


def test_widgets_reach_java_and_sql(lab):
    lab.run("""var abc = List.of("a", "b", "c"); dbutils.widgets.text("t", "x", "<i>Text"); dbutils.widgets.dropdown("d", "a", abc);
        dbutils.widgets.combobox("c", "a", abc); dbutils.widgets.multiselect("m", "a", abc);""")
    lab.output.get_by_label("<i>Text").fill("O'Neil")
    lab.output.get_by_role("combobox", name="c").fill("free")
    lab.output.get_by_role("checkbox", name="c").check()
    lab.output.get_by_role("combobox", name="d").select_option("b")
    lab.page.screenshot(path=SCREENSHOTS / "widgets.png")
    lab.run('dbutils.widgets.text("t", "x"); dbutils.widgets.getAll()')
    expect(lab.output).to_contain_text("{t=O'Neil, d=b, c=free, m=a,c}")
    expect(lab.output.get_by_role("textbox")).to_have_value("O'Neil")
    lab.run("%sql SELECT :t")
    expect(lab.column(1)).to_have_text(["O'Neil"])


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


def test_the_side_panel(lab):
    lab.run("%sql CREATE TABLE pets (legs INT) USING parquet")
    lab.page.locator('.lm-TabBar-tab[data-id="kiln-data"]').click()
    panel = lab.page.locator("#kiln-data")
    panel.get_by_text("default", exact=True).click()
    panel.get_by_text("pets", exact=True).click()
    expect(panel.get_by_role("listitem").last).to_have_text("legsint")

    panel.get_by_role("button", name="tmp/", exact=True).click()
    expect(panel.locator(".kiln-crumbs")).to_have_text("dbfs:/tmp/")
    dropped = (
        "() => { const data = new DataTransfer(); data.items.add(new File(['n\\n<b>7'], 'my [1].csv')); return data; }"
    )
    panel.locator(".kiln-files").dispatch_event("drop", {"dataTransfer": lab.page.evaluate_handle(dropped)})
    panel.get_by_role("button", name="my [1].csv", exact=True).click()
    expect(lab.page.locator(".kiln-preview")).to_have_text("n\n<b>7")
    lab.page.get_by_role("button", name="Close", exact=True).click()

    content = random.Random(1).randbytes(5_000_000)
    panel.locator("input[type=file]").set_input_files({"name": "big.bin", "mimeType": "text/plain", "buffer": content})
    with lab.page.expect_download() as download:
        panel.get_by_role("button", name="Download big.bin").click()
    assert download.value.path().read_bytes() == (lab.home / "dbfs/tmp/big.bin").read_bytes() == content

    lab.type("")
    panel.get_by_role("button", name="Insert code that reads my [1].csv").click()
    expect(lab.cell.locator(".cm-content")).to_contain_text("spark.read()")
    lab.run(lab.cell.locator(".cm-content").inner_text())
    expect(lab.column(1)).to_have_text(["<b>7"])
    lab.page.screenshot(path=SCREENSHOTS / "panel.png")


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
