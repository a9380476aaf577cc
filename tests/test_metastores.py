"""Metastores other than the home's own."""

import pytest

from kiln_client import Kernel, service_pid
from servers import postgres, thrift_metastore


def write_site(home, name, settings):
    properties = "".join(
        f"<property><name>{key}</name><value>{value}</value></property>\r\n" for key, value in settings.items()
    )
    (home / "conf" / name).write_text(f'\ufeff<?xml version="1.0"?>\r\n<configuration>{properties}</configuration>\r\n')


def test_postgresql(home, tmp_path):
    with postgres("pg-pa55word") as url:
        login = {"ConnectionURL": url, "ConnectionUserName": "hive", "ConnectionPassword": "pg-pa55word"}
        write_site(home, "hive-site.xml", {f"javax.jdo.option.{key}": value for key, value in login.items()})
        with Kernel(home, tmp_path) as first, Kernel(home, tmp_path) as second:
            first.run(
                "%sql CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT 1 n, 'a' p; CREATE VIEW v AS SELECT * FROM t WHERE p = 'a'"
            )
            assert second.sql("INSERT INTO t VALUES (2, 'a'), (4, 'b'); SELECT sum(n) FROM v") == [["3"]]
            stored = f'spark.read().option("user", "hive").option("password", "pg-pa55word").jdbc("{url}", "\\"TBLS\\"", new Properties()).count()'
            assert first.value(stored) == "2"
            assert first.value('sc.hadoopConfiguration().get("javax.jdo.option.ConnectionPassword")') == "[REDACTED]"
    assert service_pid(home) is None


@pytest.mark.slow
def test_a_thrift_metastore_for_the_session_and_for_an_iceberg_catalog(home, tmp_path):
    with thrift_metastore(tmp_path) as uri:
        write_site(home, "hive-site.xml", {"hive.metastore.uris": uri})
        write_site(home, "HDFS-Site.XML", {"dfs.replication": "7"})
        with Kernel(home, tmp_path / "notebooks") as kernel:
            assert kernel.value('sc.hadoopConfiguration().get("dfs.replication")') == "7"
            assert kernel.sql("CREATE TABLE outside USING parquet AS SELECT 1 n; SELECT * FROM outside") == [["1"]]
            kernel.run(f"""
                spark.conf().set("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog");
                spark.conf().set("spark.sql.catalog.iceberg.type", "hive");
                spark.conf().set("spark.sql.catalog.iceberg.uri", "{uri}");
                spark.range(2).write().saveAsTable("iceberg.default.frozen");""")
            assert kernel.sql(
                "INSERT INTO iceberg.default.frozen VALUES (7); SELECT sum(id) FROM iceberg.default.frozen"
            ) == [["8"]]
            assert [row[1] for row in kernel.sql("SHOW TABLES")] == ["frozen", "outside"]
    assert {path.name for path in (tmp_path / "warehouse").iterdir()} == {"frozen", "outside"}
    assert service_pid(home) is None
    assert not (home / "catalog/iceberg.db").exists()
