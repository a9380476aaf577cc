"""One catalog for a home: sharing, formats and other readers."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow
import pytest
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

from crash_test import crash_test
from kiln_client import Kernel, service_pid
from manual import blocks
from support import TOOLS, eventually, need


@pytest.fixture(scope="module")
def other(kernel):
    with Kernel(kernel.home, kernel.folder) as second:
        yield second


@pytest.mark.parametrize(
    ("name", "kind"),
    [(f"in_{kind}", f"USING {kind}") for kind in ("delta", "parquet", "orc", "avro", "csv", "json")]
    + [
        ("in_text", "STORED AS TEXTFILE"),
        ("in_hive", "STORED AS PARQUET"),
        ("by_part", "USING parquet PARTITIONED BY (p)"),
        ("iceberg.db.shared", ""),
    ],
)
def test_no_kernel_reads_a_stale_table(kernel, other, name, kind):
    total = f"SELECT sum(n) FROM {name}"
    assert kernel.sql(f"CREATE TABLE {name} (n INT, p INT) {kind}; INSERT INTO {name} VALUES (1, 0); {total}") == [
        ["1"]
    ]
    kernel.run(f'var held = spark.table("{name}"); held.count();')
    other.run(f"%sql INSERT INTO {name} VALUES (2, 0)")
    assert kernel.sql(total) == [["3"]]
    assert kernel.value("held.count()") == "2"


@pytest.mark.parametrize("name", ["remade", "iceberg.db.remade"])
def test_a_table_that_another_kernel_made_anew_is_read_anew(kernel, other, name):
    assert kernel.sql(f"CREATE TABLE {name} AS SELECT 1 n; SELECT * FROM {name}") == [["1"]]
    other.run(f"%sql DROP TABLE {name}; CREATE TABLE {name} AS SELECT 'x' a, 'y' b")
    assert kernel.sql(f"SELECT * FROM {name}") == [["x", "y"]]


@pytest.mark.parametrize(("name", "kind"), [("raced", ""), ("iceberg.db.raced", ""), ("raced_files", "USING parquet")])
def test_concurrent_writers_lose_nothing(kernel, other, name, kind):
    race(kernel, other, name, kind)


def race(first, second, name, kind):
    first.run(f"%sql CREATE TABLE {name} (n INT) {kind}")
    inserts = 'for (int n = {0}; n < {0} + 8; n++) spark.sql("INSERT INTO {1} VALUES (" + n + ")");'
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda writer, start: writer.run(inserts.format(start, name)), (first, second), (0, 8)))
    assert first.sql(f"SELECT count(*), count(DISTINCT n) FROM {name}") == [["16", "16"]]


def test_the_service_comes_back_after_its_death(kernel, other):
    kernel.run("%sql CREATE DATABASE lasting; CREATE VIEW lasting.v AS SELECT 5 n")
    os.kill(service_pid(kernel.home), signal.SIGKILL)
    assert other.sql("SELECT * FROM lasting.v") == kernel.sql("SELECT * FROM lasting.v") == [["5"]]


def test_the_database_wants_its_password(kernel):
    port = (kernel.home / "run/service.properties").read_text().split()[1].removeprefix("port=")
    kernel.run("import java.sql.DriverManager;")
    password = (kernel.home / "run/service.properties").read_text().split()[2].removeprefix("password=")
    connect = 'DriverManager.getConnection("jdbc:derby://127.0.0.1:{}/metastore{}", "APP", "mine")'
    assert "connection has been terminated" in kernel.error(connect.format(port, ""))
    assert "authentication failure" in kernel.error(connect.format(port, f";gate={password}"))


def test_delta_is_the_default_and_others_can_read_it(kernel):
    kernel.run("""%sql
        CREATE TABLE emp (id INT, pay INT COMMENT 'a year', team STRING) PARTITIONED BY (team);
        INSERT INTO emp VALUES (1, 10, 'a'), (2, 10, 'a');
        UPDATE emp SET pay = 20 WHERE id = 1;
        DELETE FROM emp WHERE id = 2;
        MERGE INTO emp USING (SELECT 3 id, 30 pay, 'a' team) new ON emp.id = new.id WHEN NOT MATCHED THEN INSERT *;
        OPTIMIZE emp""")
    assert kernel.sql("SELECT now.pay, was.pay FROM emp now JOIN emp VERSION AS OF 1 was USING (id)") == [["20", "10"]]
    assert [row[4] for row in kernel.sql("DESCRIBE HISTORY emp")] == [
        "OPTIMIZE",
        "MERGE",
        "DELETE",
        "UPDATE",
        "WRITE",
        "CREATE TABLE",
    ]

    failing = """spark.sql("SELECT 1 id, CAST(raise_error('boom') AS INT) pay, 'a' team").write().mode("overwrite").saveAsTable("emp");"""
    assert "boom" in kernel.error(failing)
    read = DeltaTable(kernel.home / "dbfs/user/hive/warehouse/emp").to_pyarrow_table().sort_by("id")
    assert read.to_pydict() == {"id": [1, 3], "pay": [20, 30], "team": ["a", "a"]}

    kernel.run("%sql SHOW CREATE TABLE emp")
    kernel.run('spark.sql(_sqldf.first().getString(0).replace(".emp", ".emp_copy"));')
    assert kernel.sql("DESCRIBE emp_copy") == kernel.sql("DESCRIBE emp")


def test_iceberg_needs_no_format_and_others_can_read_it(kernel):
    kernel.run('for (int n = 2; n <= 3; n++) spark.range(n).write().mode("overwrite").saveAsTable("iceberg.db.open");')
    assert "delta" in kernel.error("%sql CREATE TABLE iceberg.db.wrong USING delta AS SELECT 1 n")
    example = blocks("tables.md", "python")[0].replace("db.events", "db.open")
    (kernel.folder / "read_iceberg.py").write_text(example)
    env = {**os.environ, "KILN_HOME": str(kernel.home)}
    read = subprocess.run(
        [need(TOOLS / "iceberg/bin/python"), "read_iceberg.py"],
        cwd=kernel.folder,
        env=env,
        capture_output=True,
        text=True,
    )
    assert sorted(read.stdout.strip("[]\n").split(", ")) == [f"{{'id': {n}}}" for n in range(3)], read.stderr


def test_a_users_settings_replace_the_built_in_catalog_even_after_use(other, tmp_path):
    other.run('spark.range(1).write().saveAsTable("iceberg.db.moved"); var five = spark.range(5);')
    for place in ("first", "second"):
        other.run(f"""
            spark.conf().set("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog");
            spark.conf().set("spark.sql.catalog.iceberg.type", "hadoop");
            spark.conf().set("spark.sql.catalog.iceberg.warehouse", "file:{tmp_path}/{place}");
            five.write().saveAsTable("iceberg.db.moved");""")
        assert (tmp_path / place / "db/moved/metadata").exists()
    other.run(
        f"%sql SET spark.sql.catalog.iceberg.warehouse = file:{tmp_path}/third; CREATE TABLE iceberg.db.moved AS SELECT 1 n"
    )
    assert (tmp_path / "third/db/moved/metadata").exists()


@pytest.mark.alone
@pytest.mark.slow
def test_ten_kernels_start_together_and_the_service_outlives_them_briefly(home, tmp_path):
    kernels = [Kernel(home, tmp_path) for _ in range(10)]
    try:
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(lambda n: kernels[n].run(f"%sql CREATE TABLE t{n} (a INT) USING parquet"), range(10)))
        service = psutil.Process(service_pid(home))
        for each in kernels[1:]:
            each.stop(now=True)
        assert len(kernels[0].sql("SHOW TABLES")) == 10
    finally:
        for each in kernels:
            each.stop(now=True)
    assert service.is_running()
    eventually(lambda: not service.is_running() or service.status() == "zombie", 60)


@pytest.mark.slow
def test_crashes_lose_no_acknowledged_write(tmp_path):
    ledger = crash_test(tmp_path, rounds=1, seed=1)
    assert any(ledger.acknowledged.values())


def test_functions_written_in_sql_last(kernel, other):
    kernel.run("""%sql
        CREATE FUNCTION next_of(x INT DEFAULT 1) RETURNS INT RETURN x + 1;
        CREATE TEMPORARY FUNCTION up_to(n INT) RETURNS TABLE (i INT) RETURN SELECT explode(sequence(1, n))""")
    assert kernel.sql("SELECT next_of(i) FROM up_to(2) ORDER BY 1") == [["2"], ["3"]]
    assert other.sql("SELECT next_of()") == [["2"]]


def test_kilns_and_deltalakes_appends_lose_nothing(kernel):
    kernel.run("%sql CREATE TABLE both_ways (n BIGINT)")
    folder, theirs = kernel.home / "dbfs/user/hive/warehouse/both_ways", []
    with ThreadPoolExecutor() as pool:
        ours = pool.submit(
            kernel.run, 'for (int n = 1; n <= 8; n++) spark.sql("INSERT INTO both_ways VALUES (-" + n + ")");'
        )
        while not ours.done() and len(theirs) < 90:
            with contextlib.suppress(CommitFailedError):
                write_deltalake(folder, pyarrow.table({"n": [len(theirs)]}), mode="append")
                theirs.append(len(theirs))
            time.sleep(0.05)
        ours.result()
    expected = list(range(-8, len(theirs)))
    assert sorted(DeltaTable(folder).to_pyarrow_table()["n"].to_pylist()) == expected
    assert kernel.sql("SELECT count(*), sum(n) FROM both_ways") == [[str(len(expected)), str(sum(expected))]]


def test_two_kernels_overwrites_leave_one_result(kernel, other):
    write = 'for (int i = 0; i < 4; i++) spark.range(0, 20, 1, 2).map((MapFunction<Long, Long>) n -> { Thread.sleep(10); return n; }, Encoders.LONG()).write().mode("overwrite").json("/overwritten");'
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda writer: writer.run(write), (kernel, other)))
    assert kernel.sql("SELECT count(*) FROM json.`/overwritten`") == [["20"]]


def test_real_flights_give_the_numbers_computed_without_spark(kernel):
    need("npm")
    source = TOOLS / "npm/node_modules/vega-datasets/data/flights-20k.json"
    groups = defaultdict(list)
    for flight in json.loads(source.read_text()):
        groups[flight["origin"], "late" if flight["delay"] > 15 else "on time"].append(flight["distance"])

    kernel.run(f'%fs cp "file:{source}" /flights/')
    kernel.run(
        'int grace = 15; spark.udf().register("status", udf((Integer delay) -> delay > grace ? "late" : "on time"));'
    )
    rows = kernel.sql(
        "SELECT origin, status(delay), count(*), sum(distance) FROM json.`/flights` GROUP BY 1, 2 ORDER BY 1, 2"
    )
    assert len(rows) > 300
    assert rows == [[*key, str(len(miles)), str(sum(miles))] for key, miles in sorted(groups.items())]
