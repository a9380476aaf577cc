"""Python in a real kernel, and both guest languages on executors. Scala's logic is tested in JUnit."""

import socket
import subprocess
import sys
import zipfile

import psutil
import pytest

import sockets
from kiln_client import CHECKOUT
from support import eventually


def python(kernel, code):
    return kernel.run("%python\n" + code)


def python_process(kernel):
    return psutil.Process(int(python(kernel, "import os; os.getpid()").result))


@pytest.mark.parametrize("where", ["kernel", "cluster"])
def test_python_shares_the_session(where, request):
    kernel = request.getfixturevalue(where)
    kernel.run('spark.udf().register("doubled", udf((Long n) -> 2 * n));')
    shown = python(
        kernel,
        """import pandas as pd
from pyspark.sql.functions import pandas_udf
@pandas_udf("double")
def mean(values: pd.Series) -> float:
    return values.mean()
dbutils.fs.put("/tmp/words.txt", "a b", overwrite=True)
spark.udf.register("read", lambda path: open(path).read())
words = sc.textFile("/tmp/words.txt").flatMap(str.split).count()
display(spark.sql(f"SELECT doubled(id) n FROM range({words})").agg(mean("n")))""",
    )
    assert shown.rows == [["1.0"]]
    assert kernel.sql("SELECT read('/dbfs/tmp/words.txt') text") == [["a b"]]
    assert python(kernel, "_sqldf.toPandas().text[0]").result == "'a b'"
    assert kernel.error("%python\nsc.parallelize([0]).map(lambda n:\n  1 / n).sum()").splitlines()[::2] == [
        "PythonException: ZeroDivisionError: division by zero",
        "  at line 3: 1 / n).sum()",
    ]


def test_mllibs_functions_are_there_at_first_use(kernel):
    there_and_back = "ml.vector_to_array(ml.array_to_vector('a'))"
    code = f"from pyspark.ml import functions as ml; sql('SELECT array(1.5D) a').select({there_and_back}).first()[0]"
    assert python(kernel, code).result == "[1.5]"


def test_scala_reaches_executors(cluster):
    cluster.run("%scala case class Pet(legs: Int); val extra = 1")
    assert cluster.run("%scala display(Seq(Pet(3)).toDS.repartition(2).map(p => Pet(p.legs + extra)))").rows == [["4"]]


def test_outputs_keep_their_order_and_hide_secrets(kernel):
    outcome = python(
        kernel,
        """import matplotlib.pyplot as plt, pandas as pd
print(1)
display(pd.DataFrame({"k": ["a", "a"], "n": [1, 2]}).groupby("k").sum())
print(2)
plt.plot([1, 2]);""",
    )
    assert [each["msg_type"] for each in outcome.messages[-4:]] == ["stream", "display_data"] * 2
    assert "|a  |3  |" in outcome.displays[0]["text/plain"]
    assert outcome.displays[1]["image/png"].startswith("iVBOR")
    (kernel.home / "secrets/scopes/py").mkdir(parents=True)
    (kernel.home / "secrets/scopes/py/key").write_text("pyth0n-secret")
    outcome = python(kernel, 'key = dbutils.secrets.get(scope="py", key="key"); print(key); key')
    assert (outcome.stream("stdout"), outcome.result) == ("[REDACTED]\n", "'[REDACTED]'")
    setting = (
        'spark.conf.set("fs.azure.account.key.py", "typed-in-pyth0n"); print(spark.conf.get("fs.azure.account.key.py"))'
    )
    assert python(kernel, setting).stream("stdout") == "[REDACTED]\n"
    assert "%python dbutils.secrets" in kernel.complete("%python dbutils.sec")


def test_an_interrupt_keeps_the_state_and_a_death_spares_java(kernel):
    waiting = "%python\nkept = 7\ntry:\n  print('go')\n  spark._jvm.Thread.sleep(10**6)\nfinally:\n  kept += spark.range(1).count()"
    assert "Interrupted" in kernel.error(waiting, interrupt_on="go")
    assert python(kernel, "kept").result == "8"
    child = psutil.Process(int(python(kernel, "import subprocess; subprocess.Popen(['sleep', '999']).pid").result))
    assert "exit status 3" in kernel.error("%python import os; os._exit(3)")
    eventually(lambda: not child.is_running() or child.status() == "zombie")
    assert "NameError" in kernel.error("%python kept")


def test_pip_is_for_one_notebook(kernel):
    with zipfile.ZipFile(kernel.folder / "mine-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("mine.py", "answer = 42")
        wheel.writestr("mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
        wheel.writestr("mine-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("mine-1.dist-info/RECORD", "")
    kernel.run("%pip install --no-index mine-1-py3-none-any.whl")
    assert python(kernel, "sc.parallelize([1]).map(lambda _: __import__('mine').answer).first()").result == "42"
    (kernel.folder / "other.py").write_text(
        "# Databricks notebook source\nimport importlib.util, os\n"
        "dbutils.notebook.exit(f\"{importlib.util.find_spec('mine')} {os.getpid()}\")\n"
    )
    found, pid = kernel.value('dbutils.notebook.run("other", 0)').split()
    assert found == "None"
    eventually(lambda: not psutil.pid_exists(int(pid)))


def test_the_gateway_answers_no_stranger(kernel):
    process = python_process(kernel)
    port = int(python(kernel, "sc._gateway.gateway_parameters.port").result)
    assert port in sockets.listening([psutil.Process(kernel.pid), process, *process.children()])
    with socket.create_connection(("127.0.0.1", port), timeout=30) as stranger:
        stranger.sendall(b"c\nt\nsparkVersion\ne\n")
        assert b"Authentication error" in stranger.makefile("rb").readline()


def test_file_calls_reach_dbfs_where_there_is_no_namespace(tmp_path):
    script = f"""import kiln_dbfs; kiln_dbfs.redirect({str(tmp_path)!r})
import glob, os, pathlib, shutil
os.makedirs("/dbfs/a/b"); pathlib.Path("/dbfs/a/b/x").write_text("7"); shutil.copy("/dbfs/a/b/x", "/dbfs/y")
print(glob.glob("/dbfs/a/*/*")); shutil.rmtree("/dbfs/a")"""
    printed = subprocess.check_output([sys.executable, "-Bc", script], cwd=CHECKOUT / "languages/src/main/python")
    assert printed == b"['/dbfs/a/b/x']\n"
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("y", "7")]
