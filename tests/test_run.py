import shutil

import pytest

from support import kiln, read_notebook, text_of, write_notebook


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
