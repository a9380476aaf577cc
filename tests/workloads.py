"""What each example notebook must show."""

import re
from collections import Counter

import pytest

from kiln_client import CHECKOUT
from support import tables_of, text_of


class Shown:
    """A notebook that has run. A cell is found by a piece of its source."""

    def __init__(self, notebook):
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]

    def cell(self, piece):
        return next(cell for cell in self.cells if piece in cell.source)

    def text(self, piece):
        return text_of(self.cell(piece))

    def tables(self, piece):
        return tables_of(self.cell(piece))


def udfs(shown):
    upper = ["JOHN JONES", "TRACEY SMITH", "AMY SANDERS"]
    assert [row[2] for row in shown.tables("Curated Name")[0]] == upper
    assert [row[1] for row in shown.tables("String upperCase")[0]] == upper
    assert shown.tables("upper_udf('aBcD')") == [[["ABCD", "3"]], [["1", "2", "3"], ["5", "5", "10"]]]
    assert shown.tables("pairs.agg") == shown.tables("SELECT average_udf") == [[["3.0", "3.5"]]]
    people, exploded = shown.tables('explode(col("languages"))')
    assert people[1] == ["Michael", "[Spark, Java, NULL]", "{eye -> NULL, hair -> brown}"]
    assert len(exploded) == 9
    assert len(shown.text("!head -5").splitlines()) == 5
    assert " |-- id: long" in shown.text("from_json")
    assert shown.tables("from_json")[0][0] == ["1001", "Fire brick — straight", "500", "1526033800101"]
    assert [row[1] for row in shown.tables("avg(quantity)")[0]] == ["500.0", "82.5", "24.0", "10.0", "3.0", "1.0"]
    views, functions = shown.tables("listTables")
    assert {row[0] for row in views} == {"items", "pairs"}
    assert {row[0] for row in functions} == {"upper_udf", "plus", "average_udf"}


def dbfs(shown):
    root = ["FileStore/", "databricks-datasets/", "databricks-results/", "local_disk0/", "tmp/", "user/"]
    assert [row[1] for row in shown.tables("%fs ls /")[0]] == root
    assert [row[1] for row in shown.tables("ls /databricks-datasets")[0]] == [
        "README.md",
        "part-00000",
        "part-00001",
        "part-00002",
    ]
    assert shown.text("%fs head").startswith("# Airline")
    assert shown.text("%fs cp") == shown.text("%fs rm") == shown.text("ZipFile") == "true"
    assert "part-00001 has 700 bytes" in shown.text("for (FileInfo")
    assert "data:image/png;base64,iVBOR" in shown.cell("displayHTML").outputs[0].data["text/html"]
    assert shown.text("%sh").split() == ["circuits.csv", "races.csv", "seasons.csv"]
    assert shown.tables("saveAsTable")[0][0] == ["year", "url"]
    failure = shown.text("FAILFAST").splitlines()
    assert failure[-1] == 'Caused by: NumberFormatException: For input string: "year"'
    assert len(failure) < 10
    assert [row[1:] for row in shown.tables("SHOW TABLES")[0]] == [["seasons", "false"], ["test", "true"]]
    assert shown.text("DROP TABLE") == "OK"
    assert shown.tables("PERMISSIVE")[0][0] == ["NULL", "url"]


def word_count(shown):
    words = Counter(re.findall(r"\w+", (CHECKOUT / "notebooks/data/book.txt").read_text("latin-1").lower(), re.ASCII))
    assert re.match(
        r"Spark 4\.1\.4 is ready as spark and sc \(master .+, app id .+\)\. UI: http", shown.text("textFile")
    )
    assert "book: JavaRDD<String> = " in shown.text("textFile")
    assert "Copyright � the" in shown.text("book.take")
    assert shown.text("countByValue").endswith(f"… (truncated, {len(words)} entries)")
    assert shown.text("reduceByKey").startswith("totals: JavaPairRDD<String, Integer> = ")
    top = [line.split(": ") for line in shown.text("ranked.take").splitlines()]
    assert [int(count) for _, count in top] == [count for _, count in words.most_common(10)]
    assert all(words[word] == int(count) for word, count in top)


def top_n(shown):
    ranked = {
        "10065188": ["827272", "885812"],
        "10068979": ["1069390"],
        "10074915": ["1122682"],
        "10075397": ["947751", "336641", "886179"],
    }
    assert {user: set(beats.split(",")) for user, beats in shown.tables("concat_ws")[0]} == {
        user: set(beats) for user, beats in ranked.items()
    }
    for user, *beats in shown.tables("beat_3")[0]:
        assert sorted(beats) == sorted(ranked[user]) + ["NULL"] * (3 - len(ranked[user]))
    assert dict(shown.tables("sort_array")[0]) == {user: f"[{', '.join(beats)}]" for user, beats in ranked.items()}


def iceberg(shown):
    other_day = [["广州", "NULL", "7", "2024-05-01"]]
    the_day = [["上海", "shang hai", "NULL", "2024-05-02"], ["北京", "bei jing", "12", "2024-05-02"]]
    for way in ("DELETE FROM", "INSERT OVERWRITE", "insertInto", "collectAsList"):
        assert shown.tables(way) == [other_day + the_day], way
    assert shown.tables("saveAsTable") == [the_day]
    assert "visits: integer" in shown.text("collectAsList")


def tour(shown):
    assert sum(int(row[1]) for row in shown.tables(":channel")[0]) == pytest.approx(20_000 * 2 / 3, rel=0.02)
    assert sum(int(row[2]) for row in shown.tables("histogram")[0]) == 20_000
    assert [row[4] for row in shown.tables("summarize")[0]][:3] == ["90", "5", "2"]


CHECKS = {"tour": tour, "udfs": udfs, "dbfs": dbfs, "word-count": word_count, "top-n": top_n, "iceberg": iceberg}


def check(name, notebook):
    CHECKS[name](Shown(notebook))
