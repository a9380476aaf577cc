"""Files as a kernel's process, its installation and `kiln fs` see them."""

import os

import pytest

from kiln_client import CHECKOUT
from support import kiln


def test_all_see_the_same_files(kernel):
    kernel.run("%sh\nmkdir -p /dbfs/same data\nprintf 'n\\n1\\n' | tee data/a.csv > \"/dbfs/same/a.csv\"")
    assert kernel.value("%fs head same/a.csv") == "n\n1\n"
    assert kernel.value('Files.readString(Path.of(System.getenv("DBFS_ROOT"), "same/a.csv"))') == "n\n1\n"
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


@pytest.mark.parametrize("script", ["echo x >> {}/README.md", "rm -rf {}", "cd {}; chmod u+w README.md; : > README.md"])
def test_the_shell_cant_alter_the_sample_data(kernel, script):
    original = (CHECKOUT / "datasets/README.md").read_text()
    kernel.error("%sh " + script.format("/dbfs/databricks-datasets"))
    assert kernel.value("%fs head /databricks-datasets/README.md") == original
    assert (CHECKOUT / "cli/target/kiln/datasets/README.md").read_text() == original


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


def test_kiln_fs_removes_by_wildcard_only_if_asked(home):
    for name in ("r1", "r[2]"):
        (home / "dbfs/quoted" / name).mkdir(parents=True)
    assert kiln("fs", "rm", "-r", "/quoted/r[1]", home=home).stdout == "false\n"
    assert kiln("fs", "rm", "--glob", "-r", "/quoted/r?", home=home).stdout == "true\n"
    assert os.listdir(home / "dbfs/quoted") == ["r[2]"]
