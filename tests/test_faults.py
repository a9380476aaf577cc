"""What goes wrong around Kiln: each fault gets a message that names its cause, and costs no stored data."""

import json
import os
import re
import socket
import subprocess
import tarfile
from pathlib import Path

import pytest

from kiln_client import CHECKOUT, KILN, Kernel, make_home
from soak import soak
from support import eventually, kiln, need, read_notebook, write_notebook


def test_a_short_soak(kernel):
    interrupted, _, _ = soak(kernel, cells=60, seed=3)
    assert interrupted > 0


@pytest.mark.parametrize("packed", sorted((CHECKOUT / "tests/homes").glob("*.tar.gz")), ids=lambda path: path.name)
def test_a_home_of_each_released_format_opens_whole(packed, tmp_path):
    with tarfile.open(packed) as archive:
        archive.extractall(tmp_path, filter="fully_trusted")
    with Kernel(make_home(tmp_path / ".kiln"), tmp_path) as kernel:
        tables = ["shop.in_delta", "shop.in_delta VERSION AS OF 0", "shop.in_parquet", "shop.a_view", "iceberg.shop.t"]
        assert kernel.sql("SELECT " + ", ".join(f"(SELECT sum(n) FROM {name})" for name in tables)) == [
            ["13", "3", "3", "26", "3"]
        ]
        assert kernel.value('dbutils.fs.head("/FileStore/é.txt")') == "kept"
        assert kernel.value('dbutils.secrets.get("demo", "key").equals("kept-" + "secret")') == "true"
        assert kernel.value("dbutils.fs.mounts().toString()").count("/mnt/shared") == 1
        assert kernel.sql("INSERT INTO shop.in_delta VALUES (1); SELECT count(*) FROM shop.in_delta") == [["3"]]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"spark.driver.memory lots", "spark.driver.memory in"),
        (b"spark.driver.extraJavaOptions -Xnonsense", "-Xnonsense"),
        (b"spark.app.name caf\xe9", "is not UTF-8"),
        (b"spark.app.name C:\\users", "spark-defaults.conf can't be read"),
        (b"spark.sql.shuffle.partitions many", "spark.sql.shuffle.partitions"),
        (b"spark.master locale", "locale"),
    ],
)
def test_a_broken_spark_defaults(home, tmp_path, content, told):
    (home / "conf/spark-defaults.conf").write_bytes(content)
    run = kiln("run", write_notebook(tmp_path / "in.ipynb", "%sql SELECT 1"), home=home)
    assert run.returncode != 0
    assert told in run.stdout + run.stderr


@pytest.fixture
def own_disk(tmp_path):
    """Yields a small disk, and the command that runs another where it is mounted."""
    disk = tmp_path / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=40m none "$0" && echo mounted && cat'
    command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script, disk]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no mount namespaces")
        make_home(Path(f"/proc/{holder.pid}/root{disk}"))
        yield disk, [need("nsenter"), f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]


@pytest.mark.slow
def test_a_full_and_then_read_only_disk(own_disk, tmp_path):
    disk, inside = own_disk

    def run(*cells):
        command = [*inside, KILN, "run", write_notebook(tmp_path / "in.ipynb", *cells), "--timeout", "120"]
        done = subprocess.run(command, env={**os.environ, "KILN_HOME": str(disk)}, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def full(code):
        return f"""try {{ {code} throw new AssertionError("It fitted"); }} catch (Exception e) {{
            var causes = org.apache.commons.lang3.exception.ExceptionUtils.getStackTrace(e);
            if (!causes.contains("No space left on device")) throw e; }}"""

    intact = 'check("kept", List.of(spark.table("t").count(), dbutils.fs.head("/a")), List.of(3, "old"));'
    status, printed = run(
        'spark.range(3).write().saveAsTable("t"); dbutils.fs.put("/a", "old");',
        "%sh cat /dev/zero > /dbfs/filler; true",
        full('spark.range(99).write().mode("overwrite").saveAsTable("t");'),
        full('dbutils.fs.put("/a", "new", true);'),
        "%fs rm /filler",
        intact,
        "%sh cat /dev/zero > /dbfs/filler; true",
    )
    assert status == 0, printed
    subprocess.run([*inside, "sh", "-c", 'cat /dev/zero >> "$0/dbfs/filler"', disk], capture_output=True)
    assert "No space left on device" in run("%sql SHOW TABLES")[1]
    subprocess.run([*inside, "rm", disk / "dbfs/filler"], check=True)
    # The disk is busy until the home's service has ended.
    eventually(
        lambda: subprocess.run([*inside, "mount", "-o", "bind,remount,ro", disk], capture_output=True).returncode == 0
    )
    assert run("1") == (
        2,
        f"kiln: The home {disk} is read-only. Make it writable, or set KILN_HOME to a copy that is.\n",
    )
    subprocess.run([*inside, "mount", "-o", "bind,remount,rw", disk], check=True)
    assert run(intact)[0] == 0


def test_a_damaged_catalog_fails_at_once_and_is_left_as_it_is(home, tmp_path):
    (home / "catalog/metastore").mkdir(parents=True)
    (home / "catalog/metastore/service.properties").write_text("broken")
    run = kiln("run", write_notebook(tmp_path / "in.ipynb", "%sql SHOW TABLES"), "--timeout", 120, home=home)
    assert (run.returncode, "The home's service could not start" in run.stdout) == (1, True)
    assert (home / "catalog/metastore/service.properties").read_text() == "broken"


def test_a_port_in_use(home, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is in use" in kiln("lab", tmp_path, "--port", port, home=home).stderr
        ports = {f"{name}_port": port for name in ("shell", "iopub", "stdin", "control", "hb")}
        connection = {"transport": "tcp", "ip": "127.0.0.1", "key": "k", "signature_scheme": "hmac-sha256", **ports}
        (tmp_path / "kernel.json").write_text(json.dumps(connection))
        assert "Address already in use" in kiln("kernel", tmp_path / "kernel.json", home=home).stderr


def test_the_doctor(home):
    assert [line.split()[:2] for line in kiln("doctor", home=home).stdout.splitlines()] == [
        ["ok", subject] for subject in ("JDK", "Jupyter", "Python", "Memory", "Home", "Settings", "Engine")
    ]
    for setting, engine in [("true", "Comet for large queries"), ("false", "Spark alone, because spark.comet.enabled")]:
        make_home(home, {"spark.comet.enabled": setting, "spark.driver.memory": "1g"})
        assert engine in kiln("doctor", home=home).stdout
    make_home(home, {"spark.driver.memory": "900t"})
    (home / "conf/core-site.xml").write_text("<configuration>")
    home.chmod(0o755)
    sick = kiln("doctor", home=home)
    assert sick.returncode == 1
    for advice in ("Lower spark.driver.memory", "chmod 700", "core-site.xml can't be read"):
        assert advice in sick.stdout


def installed_jdks():
    """One of each version. KILN_TEST_JDKS names more of their folders."""
    folders = [*Path("/usr/lib/jvm").glob("*"), *map(Path, os.environ.get("KILN_TEST_JDKS", "").split())]
    releases = {each: (each / "release").read_text() for each in folders if (each / "bin/javac").exists()}
    return {int(re.search(r'JAVA_VERSION="(\d+)', text)[1]): folder for folder, text in releases.items()}


@pytest.mark.parametrize("version", [21, 25])
def test_a_newer_jdk_has_its_language_and_warns_of_nothing(home, tmp_path, version):
    jdk = installed_jdks().get(version) or pytest.skip(f"JDK {version} is not installed")
    cells = [
        "sealed interface Shape {} record Box(int side) implements Shape {} enum Dot implements Shape { ONE }",
        "int area(Shape shape) { return switch (shape) { case Box(int side) -> side * side; case Dot.ONE -> 0; }; }",
        'spark.range(1, 4).map((MapFunction<Long, Integer>) n -> area(new Box(n.intValue())), Encoders.INT()).write().parquet("/areas");',
        'System.out.print(spark.read().parquet("/areas").agg(sum("value")).first() + " " + Runtime.version().feature());',
        "import module java.sql;\nfor (var _ : List.of(Timestamp.class)) {}"
        if version > 21
        else "List.of(1).getLast();",
    ]
    notebook = write_notebook(tmp_path / "in.ipynb", *cells)
    done = kiln("run", notebook, "--output", notebook, home=home, env={"JAVA_HOME": str(jdk)})
    assert done.returncode == 0, done.stdout + done.stderr
    printed = "".join(output.get("text", "") for cell in read_notebook(notebook).cells for output in cell.outputs)
    assert f"[14] {version}" in printed
    assert "warning" not in (printed + done.stdout + done.stderr).lower()


@pytest.mark.slow
def test_a_small_heap_in_a_locale_with_its_own_letters_and_digits(tmp_path):
    """One kernel for both, since each needs JVM settings of its own."""
    locale = "-Duser.language=tr -Duser.country=TR -Duser.language.format=ar -Duser.country.format=EG"
    home = make_home(
        tmp_path / "home",
        {"spark.driver.memory": "500m", "spark.driver.extraJavaOptions": f"-XX:TieredStopAtLevel=1 {locale}"},
    )
    with Kernel(home, tmp_path) as kernel:
        for name, kind in [("in_files", "USING parquet"), ("in_delta", ""), ("iceberg.db.items", "")]:
            assert kernel.sql(
                f"CREATE TABLE {name} {kind} PARTITIONED BY (ID) AS SELECT 'i' TITLE, 7 ID; SELECT title, id FROM {name}"
            ) == [["i", "7"]]
        assert (home / f"dbfs/user/hive/warehouse/in_delta/_delta_log/{0:020}.json").exists()
        assert kernel.value('"i".toUpperCase() + String.format("%d", 1)') == "İ١"

        kernel.run("var hog = new ArrayList<long[]>();")
        for size in (100, 100_000):
            for _ in range(3):
                assert kernel.error(f"while (true) hog.add(new long[{size}]);").startswith("OutOfMemoryError")
            kernel.run("hog.clear();")
            assert kernel.sql("SELECT count(*) FROM in_files") == [["1"]]
