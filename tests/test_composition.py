"""%run and dbutils.notebook."""

import time

import pytest

from support import write_notebook


@pytest.fixture(scope="module", autouse=True)
def notebooks(kernel):
    lib = kernel.folder / "lib"
    lib.mkdir()
    write_notebook(
        lib / "shared.ipynb",
        "%run ./inner",
        'dbutils.widgets.text("unit", "m"); var unit = dbutils.widgets.get("unit");',
    )
    (lib / "inner.SQL").write_text(
        "\ufeff-- Databricks notebook source\r\nCREATE OR REPLACE TEMP VIEW inner_view AS SELECT 3 n\r\n"
    )
    write_notebook(lib / "ping.ipynb", "%run ./pong")
    write_notebook(lib / "pong.ipynb", 'dbutils.notebook.run("./ping", 0);')
    write_notebook(lib / "broken.ipynb", "1", "int a = 0;\n1 / a")
    write_notebook(lib / "slow.ipynb", "while (true) {}")
    write_notebook(
        lib / "step.ipynb",
        'int mine = Integer.parseInt(dbutils.widgets.get("n")); record Box(int n) {}',
        "%sql CREATE TEMP VIEW own AS SELECT 1; SELECT n FROM global_temp.handed",
        'dbutils.notebook.exit(sc.parallelize(List.of(_sqldf.first().getInt(0))).map(n -> new Box(n * mine)).first() + "");',
        "nope",
    )


def test_run_shares_definitions_and_sets_widgets(kernel):
    kernel.run('%run ./lib/shared $unit="k m"')
    assert kernel.value('unit + spark.table("inner_view").first().get(0)') == "k m3"
    kernel.run("%run lib/shared.ipynb")
    assert kernel.value("unit") == "m"


def test_notebook_run_shares_only_global_views(kernel):
    kernel.run("%sql CREATE GLOBAL TEMP VIEW handed AS SELECT 6 n")
    code = """int mine = 1; record Box(String s) {}
        var results = Stream.of("7", "8").parallel().map(n -> dbutils.notebook.run("lib/step", 0, Map.of("n", n))).toList();
        results + " " + mine + new Box("a") + spark.catalog().tableExists("own")"""
    assert kernel.value(code) == "[Box[n=42], Box[n=48]] 1Box[s=a]false"


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("%run ./lib/ping", "ping.ipynb → pong.ipynb → ping.ipynb"),
        ("%run ./lib/absent", "Notebook not found: "),
        ("%run ./lib/broken", "at broken cell 2 line 2: 1 / a"),
        ('dbutils.notebook.run("lib/broken", 0)', "WorkflowException: broken cell 2 failed: ArithmeticException"),
        ('dbutils.notebook.run("lib/slow", 3)', "timed out after 3 s"),
    ],
)
def test_failures(kernel, code, wanted):
    assert wanted in kernel.error(code)


def test_an_interrupt_reaches_the_other_notebook(kernel):
    code = 'System.out.println("go"); dbutils.notebook.run("lib/slow", 0)'
    assert kernel.error(code, interrupt_on="go").startswith("Interrupted: The cell was stopped.")


def test_exit_ends_run_all(kernel):
    first, queued = (
        kernel.send('Thread.sleep(300); dbutils.notebook.exit("done");', allow_stdin=True, stop_on_error=True),
        kernel.send("!touch after-exit"),
    )
    assert kernel.collect(first).stream("stdout") == "Notebook exited: done\n"
    assert kernel.collect(queued).reply["status"] == "aborted"
    sent_later = kernel.collect(kernel.send("!touch after-exit", allow_stdin=True))
    assert "the notebook has just exited" in sent_later.error
    time.sleep(3)
    assert kernel.value('Files.exists(Path.of("after-exit"))') == "false"


def test_exit_gives_vs_code_the_only_reply_at_which_it_stops(kernel):
    content = {"code": 'dbutils.notebook.exit("dry");', "silent": False, "stop_on_error": False, "allow_stdin": True}
    request = kernel.await_ready().client.session.msg(
        "execute_request", content, metadata={"cellId": "vscode-notebook-cell:/a"}
    )
    kernel.client.shell_channel.send(request)
    outcome = kernel.collect(request["msg_id"])
    assert (outcome.reply["status"], outcome.stream("stdout"), outcome.error) == ("error", "Notebook exited: dry\n", "")
    assert kernel.value("1") == "1"
