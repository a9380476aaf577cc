"""The side panel and the widgets' bar, in Chromium against the real `kiln lab`."""

import random
import re

import pytest
from playwright.sync_api import expect

from lab import SCREENSHOTS, one_notebook
from support import read_notebook


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    yield from one_notebook(tmp_path_factory)


@pytest.fixture(scope="module")
def panel(lab):
    lab.page.locator('.lm-TabBar-tab[data-id="kiln-data"]').click()
    return lab.page.locator("#kiln-data")


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_the_bar_shows_what_a_cell_gets(lab):
    bar = lab.page.get_by_role("toolbar", name="Widgets")
    define = """var abc = List.of("a", "b", "Smith, J"); dbutils.widgets.text("t", "x", "<i>Text");
        dbutils.widgets.dropdown("d", "a", abc); dbutils.widgets.multiselect("m", "a", abc);"""
    lab.run(
        define
        + 'dbutils.widgets.dropdown("d", "b", abc); dbutils.widgets.getAll() + " " + dbutils.widgets.getList("m").size()'
    )
    expect(bar.get_by_label("d", exact=True)).to_have_value("b")
    bar.get_by_label("On a change").select_option("run the cells that read it")
    bar.get_by_label("<i>Text").fill("O'Neil")
    bar.get_by_label("Smith, J").check()
    expect(lab.output).to_contain_text("{t=O'Neil, d=b, m=a,Smith, J} 2")
    lab.page.screenshot(path=SCREENSHOTS / "widgets.png")
    bar.get_by_label("On a change").select_option("do nothing")

    for choice in ("a", "Smith, J"):
        bar.get_by_label("d", exact=True).select_option(choice)
        lab.saved()
        lab.reload()
        expect(bar.get_by_label("d", exact=True)).to_have_value(choice)
    lab.restart("Restart Kernel and Run All Cells…")
    expect(lab.output).to_contain_text("{t=O'Neil, d=Smith, J, m=a,Smith, J} 2")
    lab.run("%sql SELECT :t")
    expect(lab.column(1)).to_have_text(["O'Neil"])
    lab.run("dbutils.widgets.removeAll();")
    expect(bar).to_be_hidden()
    lab.saved()
    assert "kiln_widgets" not in read_notebook(lab.folder / "work.ipynb").metadata


def test_the_panel_follows_the_cells(lab, panel):
    press(panel, "tmp/")
    lab.run("%sh mkdir /dbfs/tmp/many; cd /dbfs/tmp/many; seq 6000 | xargs touch")
    press(panel, "many/")
    panel.get_by_label("Find in this folder").fill("999")
    expect(panel.get_by_role("button", name="999", exact=True)).to_be_visible()
    panel.get_by_label("Find in this folder").fill("")
    expect(panel.get_by_text("default", exact=True)).to_be_in_viewport()
    panel.get_by_text("default", exact=True).click()
    lab.run('dbutils.fs.rm("/tmp/many", true); spark.sql("CREATE TABLE pets (legs INT) USING parquet");')
    expect(panel.locator(".kiln-crumbs")).to_have_text("dbfs:/tmp/")
    panel.get_by_text("pets", exact=True).click()
    expect(panel.get_by_role("listitem").last).to_have_text("legsint")


def test_the_panel_works_while_a_cell_holds_every_core(lab, panel):
    lab.type("sc.parallelize(Collections.nCopies(64, 600_000), 64).foreach(pause -> Thread.sleep(pause));")
    lab.saved()
    lab.page.keyboard.press("Control+Enter")
    progress = lab.cell.locator(".kiln-progress")
    expect(progress).to_contain_text("0 of 64 tasks")
    lab.reload()
    press(panel, "tmp/")
    expect(panel.get_by_text("default", exact=True)).to_be_visible()

    content = random.Random(1).randbytes(2_500_000)
    files = {"big #1%.bin": content, "n.csv": b"n\n" + b"<b>7\n" * 2000}
    panel.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(panel.get_by_label("Uploads")).to_contain_text("Uploaded big #1%.bin (2.5 MB)")
    press(panel, "n.csv")
    expect(lab.page.locator(".kiln-preview td").nth(1)).to_have_text("<b>7")
    expect(lab.page.locator(".kiln-preview")).to_contain_text("The first 1,000 rows (truncated)")
    press(lab.page, "Close")
    with (lab.home / "dbfs/tmp/big #1%.bin").open("ab") as growing:
        growing.write(content)
    with lab.page.expect_download() as download:
        press(panel, "Download big #1%.bin")
    assert download.value.path().read_bytes() == content * 2

    press(progress, "Cancel")
    expect(progress).to_have_count(0)


def test_from_a_file_to_a_table_with_no_notebook_open(lab, panel):
    lab.saved()
    lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text="work.ipynb").locator(
        ".lm-TabBar-tabCloseIcon"
    ).click()
    text = "Order ID;Total (EUR);City\r\n1;10,5;Köln\r\n2;20;Oslo\r\n"
    drop = """([name, bytes]) => { const data = new DataTransfer(); data.items.add(new File([new Uint8Array(bytes)], name)); return data; }"""
    dropped = lab.page.evaluate_handle(drop, ["Ann's ${x} [1].csv", list(text.encode("cp1252"))])
    panel.get_by_role("heading", name="Tables").dispatch_event("drop", {"dataTransfer": dropped})
    panel.get_by_role("status").filter(has_text="Ann's").get_by_role("button", name="Create table").click()

    dialog = lab.page.locator(".kiln-dialog")
    expect(dialog.get_by_role("status")).to_contain_text("Name its encoding")
    dialog.get_by_label("Encoding").fill("windows-1252")
    lab.page.keyboard.press("Enter")
    dialog.get_by_label("Name of City").fill("my ${city}")
    dialog.get_by_label("Type of Order ID").select_option("string")
    dialog.get_by_label("Table name").fill("orders")
    expect(dialog.get_by_role("columnheader").first).to_have_text("Order IDstring")
    lab.page.screenshot(path=SCREENSHOTS / "create-table.png")
    press(dialog, "Create table")
    expect(lab.output.locator("tbody tr").first).to_have_text("110.5Kölnnull")
    expect(lab.output.get_by_role("columnheader").nth(2)).to_have_text("my ${city}string")
    assert (lab.home / "dbfs/user/hive/warehouse/orders/_delta_log").is_dir()
    lab.run(lab.cell.locator(".cm-content").inner_text())
    expect(lab.output.get_by_role("status").last).to_have_text("2 rows")

    lab.type("")
    panel.get_by_role("button", name=re.compile("Insert code that reads n.csv")).click()
    expect(lab.cell.locator(".cm-content")).to_have_text("%sql SELECT * FROM read_files('/tmp/n.csv')")
    lab.page.screenshot(path=SCREENSHOTS / "panel.png")
