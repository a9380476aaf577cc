"""%fs, dbutils.fs, %sh and kiln fs."""

import os
import subprocess
from pathlib import Path

import psutil
import pytest

from kiln_client import CHECKOUT
from support import eventually, kiln


def names(kernel, path):
    return [row[1] for row in kernel.run(f"%fs ls {path}").rows]


def test_all_see_the_same_files(kernel):
    kernel.run("%sh\nmkdir -p /dbfs/same data\nprintf 'n\\n1\\n' | tee data/a.csv > \"/dbfs/same/a.csv\"")
    assert kernel.value("%fs head same/a.csv") == "n\n1\n"
    assert kernel.sql("SELECT count(*) FROM csv.`dbfs:/same/a.csv`") == [["2"]]
    for path in ("/same/a.csv", "dbfs:///same/*.csv", "data/a.csv", "./data/../data", f"file:{kernel.folder}/data"):
        readers = (
            f'sc.textFile("{path}").count(), spark.read().text("{path}").count(), sc.wholeTextFiles("{path}").count()'
        )
        assert kernel.value(f"List.of({readers})") == "[2, 2, 1]", path
    kernel.run('spark.range(2).write().csv("beside"); spark.range(2).write().csv("/same/out");')
    assert (kernel.folder / "beside/_SUCCESS").exists()
    assert ".crc" not in kernel.run('!ls -A "$DBFS_ROOT/same/out"').stream("stdout")
    assert kiln("fs", "head", "/same/a.csv", home=kernel.home).stdout == "n\n1\n"


@pytest.mark.parametrize(
    "code",
    [
        "%fs head {}",
        'dbutils.fs.ls("{}")',
        'spark.read().csv("{}")',
        'sc.textFile("{}").count()',
        "%sql SELECT * FROM csv.`{}`",
    ],
)
def test_a_path_that_exists_only_locally_suggests_file(kernel, code):
    local = CHECKOUT / "README.md"
    assert f"write file:{local}" in kernel.error(code.format(local))


def test_odd_names(kernel):
    odd = 'List.of("a b.csv", "a%20b.csv", "100%.csv", "c+d#e.csv", "売上.csv")'
    kernel.run(f'{odd}.forEach(name -> dbutils.fs.put("/odd/" + name, name));')
    assert (
        kernel.value(
            'dbutils.fs.ls("/odd").stream().filter(f -> spark.read().csv(f.path()).first().get(0).equals(f.name())).count()'
        )
        == "5"
    )
    assert kernel.value('%fs head "/odd/a b.csv"') == "a b.csv"


def test_commands_options_and_notices(kernel):
    assert kernel.run("%fs\nput /opts/a.txt 'one two é'").stream("stdout") == "Wrote 10 bytes.\n"
    assert "overwrite" in kernel.error("%fs put /opts/a.txt x")
    cut = kernel.run("%fs head --maxBytes=9 /opts/a.txt")
    assert (cut.stream("stdout"), cut.result) == ("[Truncated to first 9 bytes]\n", "one two ")
    assert kernel.value("%fs put -f /opts/a.txt '-r'") == "true"
    kernel.run("%fs cp /opts/a.txt /opts/new/")
    assert kernel.value("%fs head /opts/new/a.txt") == "-r"
    assert "recurse" in kernel.error("%fs rm /opts")
    assert "true or false" in kernel.error("%fs rm /opts/a b.txt")
    assert [kernel.value("%fs rm -rf /opts") for _ in range(2)] == ["true", "false"]
    assert "These are: cp" in kernel.error("%fs dir")
    assert "merge" in kernel.run('dbutils.fs.help("cp");').stream("stdout")
    assert "mkdirs(dir)" in kernel.run("%fs help").stream("stdout")


def test_wildcards_yield_to_literal_names(kernel):
    kernel.run(
        'List.of("a1.csv", "a2.csv", "a[1].csv", "b.txt", "sub/a3.csv").forEach(name -> dbutils.fs.put("/wild/" + name, name));'
    )
    assert names(kernel, "/wild/a?.csv") == ["a1.csv", "a2.csv"]
    assert names(kernel, "/wild/a[1].csv") == ["a[1].csv"]
    assert "does not exist" in kernel.error('dbutils.fs.ls("/wild/*.csv")')
    assert "Nothing matches" in kernel.error("%fs cp /wild/*.json /wild2")
    kernel.run("%fs cp /wild/*/*.csv /wild2")
    kernel.run("%fs mv /wild/{a1,b}.* /wild2")
    assert names(kernel, "/wild2") == ["a1.csv", "a3.csv", "b.txt"]
    assert "nothing was done" in kernel.error("%fs rm /wild/*")
    kernel.run("%fs rm /wild/a[1].csv")
    assert names(kernel, "/wild") == ["a2.csv", "sub/"]


def test_a_long_copy_shows_progress(kernel):
    kernel.run("!mkfifo slow; (exec > slow; echo a; sleep 2.5; echo b) &")
    assert "Copied " in kernel.run(f'%fs cp "file:{kernel.folder}/slow" /tmp/slow').stream("stdout")
    assert kernel.value("%fs head /tmp/slow") == "a\nb\n"


@pytest.mark.parametrize("script", ["echo x >> {}/README.md", "rm -rf {}", "cd {}; chmod u+w README.md; : > README.md"])
def test_the_shell_cant_alter_the_sample_data(kernel, script):
    original = (CHECKOUT / "datasets/README.md").read_text()
    kernel.error("%sh " + script.format("/dbfs/databricks-datasets"))
    assert kernel.value("%fs head /databricks-datasets/README.md") == original
    assert (CHECKOUT / "cli/target/kiln/datasets/README.md").read_text() == original


def test_the_shell(kernel):
    assert kernel.run("%sh\r\necho a; echo b >&2\r\nread x || echo c\r\n").stream("stdout") == "a\nb\nc\n"
    assert kernel.run("!printf 'caf\\351\\n\\342\\202'; sleep .2; printf '\\254'").stream("stdout") == "caf�\n€"
    assert kernel.run("%sh false; echo on").stream("stdout") == "on\n"
    assert kernel.error("%sh -e\nfalse; exit 0") == "ShellError: The script ended with exit status 1."
    assert kernel.error("!exit 77") == "ShellError: The script ended with exit status 77."
    assert kernel.run("!yes | head -c 3000000; echo END").stream("stdout").endswith("y\nEND\n")


def test_a_background_child_neither_holds_the_cell_nor_dies_with_it(kernel):
    kernel.run("!(until [ -e go ]; do sleep .1; done; echo spoke; touch done) &")
    (kernel.folder / "go").touch()
    eventually((kernel.folder / "done").exists)


def test_interrupt_ends_the_whole_process_tree(kernel):
    script = "%sh\ntrap '' INT TERM\n(sleep 600 & echo $! > pids)\nsetsid sleep 600 & echo $! >> pids\necho go\nsleep 600 | cat"
    assert kernel.error(script, interrupt_on="go").startswith("Interrupted")
    pids = [int(pid) for pid in (kernel.folder / "pids").read_text().split()]
    eventually(lambda: all(not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie" for pid in pids), 20)


def test_kiln_fs(home, tmp_path):
    (tmp_path / "é x.txt").write_text("é")
    plain = {"LC_ALL": "C"}
    assert kiln("fs", "cp", "-r", f"file:{tmp_path}/*.txt", "/in", home=home, env=plain).stdout == "true\n"
    assert "|dbfs:/in/é x.txt|" in kiln("fs", "ls", "/in", home=home, env=plain).stdout
    missing = kiln("fs", "ls", tmp_path, home=home)
    assert (missing.returncode, missing.stderr) == (
        1,
        f"kiln: dbfs:{tmp_path} does not exist. It exists on the local disk: write file:{tmp_path}\n",
    )


def test_a_quoted_word_is_a_name(kernel):
    kernel.run('List.of("r1/a", "my dir/b.csv", "r[2]/c").forEach(name -> dbutils.fs.put("/quoted/" + name, name));')
    assert kernel.value('%fs rm -r "/quoted/r[1]"') == "false"
    assert "does not exist" in kernel.error("%fs mv -r --from='/quoted/r?' /gone")
    assert "outside quotes" in kernel.error('%fs rm -r "/quoted/*"')
    assert kiln("fs", "rm", "-r", "/quoted/r[1]", home=kernel.home).stdout == "false\n"
    assert names(kernel, "/quoted") == ["my dir/", "r1/", "r[2]/"]
    assert names(kernel, '"/quoted/my dir"/*.csv') + names(kernel, '/quoted/"r[2]"/*') == ["b.csv", "c"]
    assert kiln("fs", "rm", "--glob", "-r", "/quoted/r?", home=kernel.home).stdout == "true\n"
    assert names(kernel, "/quoted") == ["my dir/", "r[2]/"]


@pytest.mark.skipif(subprocess.run(["unshare", "-rm", "true"]).returncode != 0, reason="no namespaces here")
def test_scripts_have_a_real_dbfs_and_their_text_stays(kernel):
    script = "%sh\ncat > called.sh <<'END'\necho /dbfs/raw > /dbfs/tmp/called\nEND\nbash called.sh; id -u; pwd"
    assert kernel.run(script).stream("stdout") == f"{os.getuid()}\n{kernel.folder}\n"
    assert kernel.value("%fs head /tmp/called") == "/dbfs/raw\n"
    assert not Path("/dbfs").exists()
    kernel.run("!ln -s /dbfs/tmp/called /dbfs/tmp/linked")
    assert kernel.value("%fs head /tmp/linked") == "/dbfs/raw\n"
    assert "--no-namespace" in kernel.run("!mkdir /kiln-test || true").stream("stderr")


def test_without_a_namespace_only_sure_paths_are_rewritten(kernel):
    kernel.run("%sh --no-namespace -e\ncat > /dbfs/tmp/job.conf <<'END'\ninput=/dbfs/raw\nEND")
    assert kernel.value("%fs head /tmp/job.conf") == "input=/dbfs/raw\n"
    assert "$DBFS_ROOT" in kernel.error("%sh --no-namespace\ntouch ran; echo /dbfs/raw > list")
    assert not (kernel.folder / "ran").exists()


def test_an_interrupt_lets_a_scripts_trap_run(kernel):
    script = "%sh trap 'sleep .5; echo tidied' EXIT; (sleep .2; echo go) & sleep 600"
    outcome = kernel.collect(kernel.send(script), interrupt_on="go")
    assert (outcome.reply["ename"], outcome.stream("stdout").splitlines()[-1]) == ("Interrupted", "tidied")
