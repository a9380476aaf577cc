"""The Delta tables that Kiln, PySpark and DuckDB all read. They are made once, and kept."""

import json
import shutil
import subprocess
import time
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb

import made_up
from answers import Rows, as_text
from contenders import CORES, DELTA, HERE, JARS, JAVA_BIN, Contenders, pyspark_session
from kiln_client import Kernel
from samples import Sampler

TPCH_TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]


def in_sql(query: str) -> str:
    return f"%sql {query}"


def in_display(query: str) -> str:
    return f"display(spark.sql({json.dumps(query)}));"


def in_show(query: str) -> str:
    return f"spark.sql({json.dumps(query)}).show(20, false);"


def in_pyspark(query: str) -> str:
    return f"spark.sql({query!r}).show(20, False)"


class Lake:
    """Managed tables of one home."""

    def __init__(self, contenders: Contenders) -> None:
        self.contenders = contenders
        self.home = contenders.home(folder=contenders.data / "home")
        self.duck = duckdb.connect(config={"threads": CORES, "autoinstall_known_extensions": False})

    def folder_of(self, table: str) -> Path:
        return self.home / "dbfs/user/hive/warehouse" / table

    def having(self, tables: Sequence[str]) -> "Lake":
        missing = [table for table in tables if not (self.folder_of(table) / "_delta_log").exists()]
        if missing:
            with self.kiln() as kernel:
                for table in set(missing) & set(made_up.TABLES):
                    kernel.run(f"%sql CREATE TABLE {table} {made_up.TABLES[table]}")
                if set(missing) & set(TPCH_TABLES):
                    self.make_tpch(kernel)
        # No table has a file that it has removed.
        for table in tables:
            self.duck.sql(f"CREATE VIEW {table} AS FROM '{self.folder_of(table)}/**/part-*.parquet'")
        return self

    def jar(self, artifact: str) -> Path:
        folder = self.contenders.data / artifact.split(":")[1]
        if not folder.exists():
            copy = ["mvn", "--batch-mode", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            subprocess.run(copy, cwd=self.contenders.folder, check=True, capture_output=True)
        return next(folder.iterdir())

    def make_tpch(self, kernel: Kernel) -> None:
        text = self.contenders.folder / "tpch"
        text.mkdir()
        command = [f"{JAVA_BIN}java", "-cp", f"{self.jar('io.trino.tpch:tpch:1.2')}:{JARS}/*", HERE / "MakeTpch.java"]
        for line in subprocess.check_output([*map(str, command), str(text)], text=True).splitlines():
            table, columns = line.split(" ", 1)
            kernel.value(
                f'spark.read().schema("{columns}").option("sep", "|").csv("file:{text / table}")'
                f'.write().mode("ignore").saveAsTable("{table}");'
            )
        shutil.rmtree(text)

    def tpch_queries(self) -> list[str]:
        with zipfile.ZipFile(self.jar("org.apache.spark:spark-sql_2.13:4.1.4:jar:tests")) as jar:
            return [jar.read(f"tpch/q{number}.sql").decode() for number in range(1, 23)]

    def kiln(self) -> Kernel:
        return self.contenders.kiln(self.home)

    def pyspark_start(self, tables: Iterable[str]) -> str:
        """Views spare PySpark a metastore."""
        views = (f"spark.read.format('delta').load('{self.folder_of(t)}').createTempView('{t}')\n" for t in tables)
        return pyspark_session(DELTA) + "".join(views)

    def pyspark(self, tables: Iterable[str]) -> Kernel:
        kernel = self.contenders.python()
        kernel.value(self.pyspark_start(tables))
        return kernel

    def answer(self, query: str) -> Rows:
        return as_text(self.duck.sql(query).fetchall())

    def on_duckdb(self, queries: Sequence[str]) -> Sampler:
        def sample() -> float:
            start = time.perf_counter()
            for query in queries:
                self.answer(query)
            return time.perf_counter() - start

        return sample
