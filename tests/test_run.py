import json
import os
import shutil
import signal
import subprocess
import zipfile
from xml.etree import ElementTree

import psutil
import pytest

from kiln_client import KILN
from support import eventually, kiln, read_notebook, text_of, write_notebook


def test_a_failure_stops_the_run_and_is_saved(home, tmp_path):
    source = write_notebook(
        tmp_path / "in.ipynb", 'System.out.println("é"); 1', ("1 / 0", "raises-exception"), "int a = 1;\nnope", "2"
    )
    before = source.read_bytes()
    run = kiln("run", source, "--output", tmp_path / "new/out.ipynb", home=home)
    assert run.returncode == 1
    assert "cell 3 of 4 failed" in run.stdout
    assert "line 2: nope" in run.stdout
    cells = read_notebook(tmp_path / "new/out.ipynb").cells
    assert [cell.execution_count for cell in cells] == [1, 2, 3, None]
    assert (text_of(cells[0]), cells[2].outputs[0].ename) == ("é\n\n1", "CompileError")
    assert source.read_bytes() == before


def test_allow_errors_with_no_python_on_the_path(home, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("bash", "java", "env", "dirname"):
        (tools / name).symlink_to(shutil.which(name))
    source = write_notebook(tmp_path / "in.ipynb", "nope", "2")
    assert (
        kiln("run", source, "--allow-errors", "--output", source, home=home, env={"PATH": str(tools)}).returncode == 0
    )
    assert text_of(read_notebook(source).cells[1]) == "2"


@pytest.mark.parametrize(
    ("cell", "status", "told"),
    [(("1", "raises-exception"), 1, "didn't fail"), ("!kill -9 $(ps -o ppid= -p $PPID)", 4, "The kernel died")],
)
def test_exit_codes(home, tmp_path, cell, status, told):
    run = kiln("run", write_notebook(tmp_path / "in.ipynb", cell), home=home)
    assert (run.returncode, told in run.stdout) == (status, True)


def test_an_unreadable_notebook(home, tmp_path):
    (tmp_path / "bad.ipynb").write_text('{\n "cells": [,]\n}')
    run = kiln("run", tmp_path / "bad.ipynb", home=home)
    assert run.returncode == 2
    assert run.stderr.startswith(f"kiln: {tmp_path}/bad.ipynb: broken JSON at line 2, column 12")


def test_parameters_are_data(home, tmp_path):
    declared = 'String text = ""; int count = 1; LocalDate day = LocalDate.MIN; boolean dry = false;'
    use = 'dbutils.widgets.dropdown("size", "S", List.of("S", "M")); List.of(text, count + 1, day.getYear(), dry, dbutils.widgets.get("size"))'
    source = write_notebook(tmp_path / "in.ipynb", (declared, "parameters"), use)
    text = '"; System.exit(1); \\u0022 \\n é=%s'
    values = [f"--param={each}" for each in (f"text={text}", "count=41", "day=2020-02-29", "dry=TRUE", "size=M")]
    assert kiln("run", source, *values, "--output", tmp_path / "out.ipynb", home=home).returncode == 0
    assert text_of(read_notebook(tmp_path / "out.ipynb").cells[1]) == f"size: M\n[{text}, 42, 2020, true, M]"

    for wrong, told in [
        ("cont=1", "no parameter cont. The notebook has: count, day, dry, size, text"),
        ("dry=yes", "dry is boolean, and can't be 'yes'. The cell has: String text, int count"),
        ("size=XL", "Its choices are [S, M]"),
    ]:
        run = kiln("run", source, "--param", wrong, home=home)
        assert (run.returncode, told in run.stdout) == (1, True), run.stdout


def test_an_exit_hides_no_mistyped_parameter(home, tmp_path):
    source = write_notebook(tmp_path / "in.ipynb", 'dbutils.notebook.exit("date");', 'dbutils.widgets.get("day")')
    run = kiln("run", source, "--param=day=1", "--param=date=1", home=home)
    assert (run.returncode, "There is no parameter date" in run.stdout) == (1, True)


def test_a_folder_in_parallel_with_a_timeout_and_reports(tmp_path):
    folder = tmp_path / "in"
    (folder / "sub/.ipynb_checkpoints").mkdir(parents=True)
    (folder / "sub/.ipynb_checkpoints/old.ipynb").write_text("broken")
    (folder / "helper.py").write_text("print('not a notebook')")
    write_notebook(
        folder / "a.IPYNB", 'display(List.of("<b>"));', 'dbutils.notebook.exit(dbutils.widgets.get("how"));', "nope"
    )
    flood = 'new ProcessBuilder("sleep", "987").start(); while (true) System.out.println("\\0");'
    write_notebook(folder / "sub/b.ipynb", '"how"', flood, "2")
    reports = ["--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html", "--output", tmp_path / "out"]
    run = kiln(
        "run",
        folder,
        "--jobs",
        2,
        "--timeout",
        20,
        "--isolated",
        "--param=how=early",
        *reports,
        home=tmp_path / "unused",
    )
    assert run.returncode == 3, run.stdout + run.stderr
    assert not (tmp_path / "unused").exists()
    assert not [each for each in psutil.process_iter(["cmdline"]) if (each.info["cmdline"] or [""])[-1:] == ["987"]]

    cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    assert [[part.tag for part in case] for case in cases] == [[], [], ["skipped"], [], ["failure"], ["skipped"]]
    assert text_of(read_notebook(tmp_path / "out/a.ipynb").cells[1]) == "Notebook exited: early\n"
    assert read_notebook(tmp_path / "out/sub/b.ipynb").cells[1].outputs[-1].ename == "TimedOut"
    assert '<td style="text-align:left">&lt;b&gt;</td>' in (tmp_path / "r.html").read_text()


def test_ctrl_c_still_writes_the_output(home, tmp_path):
    source = write_notebook(tmp_path / "in.ipynb", "6 * 7", "!touch started; sleep 600")
    command = [KILN, "run", source, "--output", tmp_path / "out.ipynb"]
    interruptible = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, env={**os.environ, "KILN_HOME": str(home)}, **interruptible) as run:
        eventually((tmp_path / "started").exists)
        family = psutil.Process(run.pid).children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)
    assert run.returncode == 130
    assert text_of(read_notebook(tmp_path / "out.ipynb").cells[0]) == "42"
    eventually(lambda: all(not each.is_running() or each.status() == "zombie" for each in family), 20)


def test_check_ignores_what_varies_and_nothing_else(home, tmp_path):
    flip = '(Files.exists(Path.of("flip")) ? -1 : 1)'
    source = write_notebook(
        tmp_path / "in.ipynb",
        f"var numbers = List.of({flip}, -{flip}); new Object()",
        "%time display(toDS(numbers));",
        '%fs put -f /tmp/a "x"',
        "%fs ls /tmp",
        ("Math.random()", "skip-check"),
        f'display(spark.range(2).orderBy(col("id").multiply({flip})));',
        f'"a@" + (12345 + {flip})',
    )
    assert kiln("run", source, "--output", source, home=home).returncode == 0
    (tmp_path / "flip").touch()
    run = kiln("run", source, "--check", home=home)
    assert [line.split()[5] for line in run.stdout.splitlines() if ": cell " in line] == ["ok"] * 5 + ["failed"] * 2
    assert (run.returncode, "  -a@12346\n  +a@12344" in run.stdout) == (1, True)


def test_an_archive_runs_and_is_checked_against_databricks_results(home, tmp_path):
    def table(types, rows):
        return {"type": "table", "data": rows, "schema": [{"name": "c", "type": json.dumps(each)} for each in types]}

    def notebook(*commands, widgets=None):
        cells = [{"command": text, "results": results, "position": i} for i, (text, results) in enumerate(commands)]
        return json.dumps(
            {"version": "NotebookV1", "language": "sql", "commands": cells[::-1], "inputWidgets": widgets}
        )

    typed = "SELECT :n + 0.5D, 1.50, TIMESTAMP'2020-01-02 03:04:05', array(1, NULL) FROM v"
    saved = table(
        ["double", "decimal(3,2)", "timestamp", {"type": "array", "elementType": "integer"}],
        [[2.5, 1.5, "2020-01-02T03:04:05.000+0000", [1, None]]],
    )
    with zipfile.ZipFile(tmp_path / "a.dbc", "w") as archive:
        archive.writestr("p/set up.sql", notebook(("CREATE TEMP VIEW v AS SELECT 1", None)))
        main = [
            ('%run "./set up"', None),
            (typed, saved),
            ("SELECT 1", table(["integer"], [[2]])),
            ("%r print(1)", None),
            ("GRANT SELECT ON t TO `all`", None),
        ]
        archive.writestr(
            "p/main.sql", notebook(*main, widgets={"n": {"currentValue": "2", "widgetInfo": {"widgetType": "text"}}})
        )
    run = kiln("run", tmp_path / "a.dbc", "--check", "--jobs", 2, home=home, env={"TZ": "UTC"})
    assert [line.split()[5] for line in run.stdout.splitlines() if "main: cell " in line] == ["ok"] * 3 + [
        "failed"
    ] * 2, run.stdout
    assert "Kiln has no R" in run.stdout

    imported = kiln("import", tmp_path / "a.dbc", tmp_path / "out")
    assert "cells with R, which Kiln lacks: 5" in imported.stdout
    assert "cells with grants, which Kiln lacks: 6\n" in imported.stdout
    sources = [cell.source for cell in read_notebook(tmp_path / "out/p/main.ipynb").cells]
    assert sources[3] == "%sql\nSELECT 1"
    assert "--force" in kiln("import", tmp_path / "a.dbc", tmp_path / "out").stderr
    (tmp_path / "taken.java").symlink_to("nowhere")
    assert "--force" in kiln("export", tmp_path / "out/p/main.ipynb", tmp_path / "taken.java").stderr
    assert "must end in .java" in kiln("export", tmp_path / "out/p/main.ipynb", tmp_path / "back.sql").stderr
    assert kiln("export", tmp_path / "out", tmp_path / "java").returncode == 0
    assert kiln("import", tmp_path / "java", tmp_path / "out", "--force").returncode == 0
    assert [cell.source for cell in read_notebook(tmp_path / "out/p/main.ipynb").cells] == sources


@pytest.mark.parametrize(
    "command",
    [
        ["papermill", "in.ipynb", "out.ipynb"],
        ["jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", "out.ipynb", "in.ipynb"],
        ["jupytext", "--execute", "--output", "out.ipynb", "in.ipynb"],
    ],
)
def test_other_runners_can_use_the_kernel(command, tmp_path):
    write_notebook(
        tmp_path / "in.ipynb", 'dbutils.widgets.get("day")', 'dbutils.notebook.exit("early");', "!touch late"
    )
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "KILN_PARAM_day": "Monday"}, check=True)
    assert [text_of(cell) for cell in read_notebook(tmp_path / "out.ipynb").cells] == [
        "Monday",
        "Notebook exited: early\n",
        "",
    ]
    assert not (tmp_path / "late").exists()


def test_a_notebook_for_ijava_runs_and_shows_its_values(tmp_path, home):
    path = write_notebook(tmp_path / "in.ipynb", '"abc".toUpperCase();')
    notebook = json.loads(path.read_text())
    notebook["metadata"] = {"kernelspec": {"name": "java", "display_name": "Java", "language": "java"}}
    path.write_text(json.dumps(notebook))
    assert kiln("run", path, "--output", tmp_path / "out.ipynb", home=home).returncode == 0
    assert read_notebook(tmp_path / "out.ipynb").cells[0].outputs[0].data["text/plain"] == "ABC"
    assert kiln("import", path, tmp_path / "mine", home=home).returncode == 0
    assert read_notebook(tmp_path / "mine/in.ipynb").metadata.kernelspec.name == "kiln"


def test_a_check_must_fail_each_wrong_answer(home, tmp_path):
    cells = ["int n = 0;", ("n = 1;", "wrong-answer"), ("n = 4;", "wrong-answer"), "n = 2;", 'check("Even", n % 2, 0);']
    run = kiln("run", write_notebook(tmp_path / "in.ipynb", *cells), home=home)
    assert run.returncode == 1
    assert [line.split(" (")[0].split(": ")[1] for line in run.stdout.splitlines() if " of 5 " in line] == [
        "cell 1 of 5 ok",
        "cell 2 of 5 ok",
        "cell 3 of 5 failed",
        "cell 4 of 5 ok",
        "cell 5 of 5 ok",
    ]
    assert "The next check passes this wrong answer." in run.stdout
