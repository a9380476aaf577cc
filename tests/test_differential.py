"""A cell means what the same code means in a jar on plain Spark. KILN_SEEDS sets how many programs are generated."""

import json
import os
import subprocess

import pytest

import programs
from kiln_client import CHECKOUT, QUICK_JVM
from servers import JARS, JAVA

PROGRAMS = programs.written() | {
    f"seed {seed}": programs.generated(seed) for seed in range(int(os.environ.get("KILN_SEEDS", "12")))
}
OPENED = ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar"]


@pytest.fixture(scope="module")
def in_a_jar(tmp_path_factory):
    """For each program, its answers in local mode and on executors. None is a failure."""
    folder = tmp_path_factory.mktemp("plain")
    (folder / "cells.json").write_text(json.dumps(list(PROGRAMS.values())))
    (folder / "jars").symlink_to(JARS)
    (folder / "RELEASE").touch()
    settings = {
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.authenticate": "true",
        "spark.authenticate.secret": os.urandom(16).hex(),
        "spark.task.maxFailures": "1",
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.executor.extraJavaOptions": QUICK_JVM,
    }
    command = [JAVA, *QUICK_JVM.split(), *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED)]
    command += ["--add-opens=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED"]
    command += [*(f"-D{key}={value}" for key, value in settings.items()), "-cp", f"{JARS}/*"]
    command += [CHECKOUT / "tests/java/PlainSpark.java", "cells.json", "local[2]", "local-cluster[2,1,1024]"]
    env = {**os.environ, "SPARK_HOME": str(folder), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr[-3000:]
    return dict(zip(PROGRAMS, zip(*json.loads((folder / "answers.json").read_text()), strict=True), strict=True))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_cell_gives_a_jars_answer(in_a_jar, kernel, cluster, name):
    local, on_executors = in_a_jar[name]
    if local is None and os.environ.get("KILN_CASES"):
        pytest.skip("it doesn't run on plain Spark")
    assert local is not None, PROGRAMS[name]
    outcomes = [each.collect(each.send(PROGRAMS[name])) for each in (kernel, cluster)]
    refused = all("Spark task" in outcome.error for outcome in outcomes)
    # These gather nothing in tasks, so they have no excuse.
    if not (refused and local != on_executors and not name.startswith(("seed", "what the driver", "accumulators"))):
        assert [outcome.error or outcome.result for outcome in outcomes] == [local, local], PROGRAMS[name]
