import base64
import json
from collections import defaultdict

import pytest

from kiln_client import table_rows
from support import TOOLS, need


def test_each_query_shows_and_the_last_is_sqldf(kernel):
    outcome = kernel.run(
        "%sql SELECT 'a;b'; CREATE OR REPLACE TEMP VIEW two AS SELECT 2 n; -- c;\nSELECT * FROM two; /* d */"
    )
    assert [table_rows(shown["text/plain"])[1] for shown in outcome.displays] == [["a;b"], ["2"]]
    assert kernel.value("%sql DROP VIEW two") == "OK"
    assert kernel.value("_sqldf.first().getInt(0)") == "2"
    assert kernel.sql(
        "SELECT 1; BEGIN DECLARE k INT DEFAULT 4; IF k > 1 THEN SELECT CASE WHEN true THEN k END; END IF; END;"
    ) == [["4"]]


def test_the_first_error_stops_the_cell_and_names_its_line(kernel):
    error = kernel.error("%sql\nSELECT 1;\nSELECT 2\nFROM nowhere;\nCREATE TEMP VIEW never AS SELECT 1")
    assert error.endswith("  at line 4: FROM nowhere;")
    assert kernel.value('spark.catalog().tableExists("never")') == "false"


@pytest.mark.parametrize(
    ("select", "shown"),
    [
        (
            "9007199254740993L, 12345678901234567890.123456789BD, 0.000000010BD",
            ["9007199254740993", "12345678901234567890.123456789", "0.000000010"],
        ),
        ("NULL, 'null', '', double('NaN')", ["NULL", "null", "", "NaN"]),
        ("1 id, 2 id, 3 ID, 4 `a.b`", ["1", "2", "3", "4"]),
        (
            "X'00FF', map(1, array(named_struct('d', DATE'1582-10-10'))), parse_json('[1]')",
            ["[00 FF]", "{1 -> [{1582-10-10}]}", "[1]"],
        ),
        ("'a\\nb', repeat('x', 5000)", ["a\\nb", "x" * 5000]),
    ],
)
def test_values_are_shown_exactly(kernel, select, shown):
    assert kernel.sql("SELECT " + select) == [shown]


def test_the_text_is_the_layout_of_show(kernel):
    outcome = kernel.run("var wide = spark.sql(\"SELECT 1 a, '漢字' name, NULL c\"); wide.show(false); display(wide);")
    assert outcome.displays[0]["text/plain"] == outcome.stream("stdout").strip()


def test_markup_in_names_and_values_stays_text(kernel):
    html = kernel.run("%sql SELECT '<script>$x$ & </td>' `<b>`, NULL n").displays[0]["text/html"]
    assert "&lt;script&gt;&#36;x&#36; &amp; &lt;/td&gt;" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("query", "rows", "truncated"),
    [
        ("SELECT * FROM range(1000)", 1000, False),
        ("SELECT * FROM range(0, 1001, 1, 300)", 1000, True),
        ("SELECT * FROM range(5000000000)", 1000, True),
        ("SELECT * FROM range(0, 5000, 1, 7) LIMIT 1000", 1000, False),
        ("SELECT * FROM range(0, 50, 1, 7) LIMIT 9 OFFSET 3", 9, False),
        ("SELECT id % 3 FROM range(100) GROUP BY 1", 3, False),
        ("SELECT * FROM range(0)", 0, False),
        ("SELECT repeat('x', 500000 + CAST(id AS INT)) FROM range(0, 5000, 1, 2500)", 4, True),
        ("SELECT repeat('x', 30000000 + CAST(id AS INT)) FROM range(1)", 1, True),
    ],
)
def test_limits(kernel, query, rows, truncated):
    shown = kernel.run("%sql " + query).displays[0]
    assert len(table_rows(shown["text/plain"])) - 1 == rows
    assert ("truncated" in shown["text/plain"]) == ("truncated" in shown["text/html"]) == truncated
    assert len(shown["text/plain"]) < 2_100_000


def test_a_sorted_result_keeps_its_order_and_the_limit_can_be_raised(kernel):
    rows = kernel.run('display(spark.range(0, 9000, 1, 5).orderBy(col("id").desc()), 3000);').rows
    assert [int(row[0]) for row in rows] == list(range(8999, 5999, -1))


@pytest.mark.parametrize(
    ("value", "table"),
    [
        ("List.of(1, 2)", [["value"], ["1"], ["2"]]),
        ("new double[] {1.5}", [["value"], ["1.5"]]),
        ('new TreeMap<>(Map.of("a", 1))', [["key", "value"], ["a", "1"]]),
        ('new Pet("Rex", null)', [["name", "price"], ["Rex", "NULL"]]),
        ('List.of(new Pet("Rex", new BigDecimal("1E-8")))', [["name", "price"], ["Rex", "0.00000001"]]),
        ('List.of(Map.of("a", 1), Map.of("b", 2))', [["a", "b"], ["1", "NULL"], ["NULL", "2"]]),
        ('sc.parallelize(List.of("x")).map(name -> new Pet(name, null))', [["name", "price"], ["x", "NULL"]]),
        ('sc.parallelize(List.of(1)).mapToPair(n -> new Tuple2<>(n, "a"))', [["_1", "_2"], ["1", "a"]]),
        ("spark.range(1).toDF().collectAsList()", [["id"], ["0"]]),
        (
            'dataFrame("a BIGINT, d DECIMAL(3,1), s STRUCT<x: ARRAY<DOUBLE>>", row(1, 2, row(List.of(3))))',
            [["a", "d", "s"], ["1", "2.0", "{[3.0]}"]],
        ),
    ],
)
def test_display_of_java_values(kernel, value, table):
    outcome = kernel.run(f"record Pet(String name, BigDecimal price) {{}} display({value});")
    assert table_rows(outcome.displays[0]["text/plain"]) == table


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('dataFrame("a INT", row(1), row("x"))', "row 2, column a is INT, and can't hold the String x"),
        ('dataFrame("a INT", row(1.5))', "can't hold the Double 1.5"),
        ('dataFrame("a INT", row(1, 2))', "row 1 has 2 values, for 1 columns"),
        ("record Loose(Object any) {} encoder(Loose.class)", "(in Loose.any)"),
        ("record Node(Node next) {} encoder(Node.class)", "Node contains itself"),
        ("toDS(List.of())", "toDS(list, Type.class)"),
    ],
)
def test_rows_that_dont_fit_are_refused(kernel, code, wanted):
    assert wanted in kernel.error(code)


def test_images(kernel):
    logo = base64.b64encode((kernel.home / "dbfs/FileStore/images/logo.png").read_bytes()).decode()
    drawn = kernel.run("display(new java.awt.image.BufferedImage(3, 2, 1));").displays[0]["image/png"]
    assert base64.b64decode(drawn).endswith(b"IEND\xaeB`\x82")
    assert (
        kernel.run('display(Path.of(System.getenv("DBFS_ROOT"), "FileStore/images/logo.png"));').displays[0][
            "image/png"
        ]
        == logo
    )
    kernel.run("%fs cp /FileStore/images/logo.png '/FileStore/my logo.PNG'")
    html = kernel.run(
        """displayHTML("<img src='/files/my%20logo.PNG?v=1'><IMG SRC=files/images/logo.png>");"""
    ).displays[0]["text/html"]
    assert html == f"<img src='data:image/png;base64,{logo}'><IMG SRC=data:image/png;base64,{logo}>"
    assert (
        kernel.run("%md\n# A ![](files/images/logo.png)").displays[0]["text/markdown"]
        == f"# A ![](data:image/png;base64,{logo})"
    )
    assert "none.png does not exist" in kernel.run('displayHTML("<img src=/files/none.png>");').stream("stderr")


def test_widgets_are_bound_or_escaped(kernel):
    value = "O'Neil \\' \" ${x} -- ;"
    kernel.run(
        f'dbutils.widgets.text("who", {json.dumps(value)}); dbutils.widgets.text("n", "-2"); dbutils.widgets.text("f", "abs");'
    )
    assert kernel.sql("SELECT :who, '${who}', \"$who\", getArgument('who'), ':who' -- ${absent}") == [
        [value] * 4 + [":who"]
    ]
    assert kernel.sql("SET my.size = 5; SELECT 1-${n}, ${f}(${n}), ${my.size}, '\\${n}', '$5 $none'") == [
        ["3", "2", "5", "${n}", "$5 $none"]
    ]
    assert "name or a number" in kernel.error("%sql SELECT ${who}")
    assert "${typo} is not defined" in kernel.error("%sql SELECT 'a' LIKE '${typo}%'")
    assert "dbutils.widgets.text" in kernel.error("%sql SELECT :typo")


def test_widget_statements(kernel):
    kernel.run("dbutils.widgets.removeAll();")
    rows = kernel.sql(
        """CREATE WIDGET TEXT t DEFAULT "a'b"; create widget dropdown `my d` default '1' choices SELECT * FROM range(3); SELECT :t, :`my d`"""
    )
    assert rows == [["a'b", "1"]]
    assert "not among its choices [0, 1]" in kernel.error(
        "%sql CREATE WIDGET DROPDOWN d DEFAULT '7' CHOICES SELECT * FROM range(2)"
    )
    assert kernel.value("%sql REMOVE WIDGET t") == "OK"
    assert kernel.value("dbutils.widgets.getAll()") == "{my d=1}"
    assert kernel.error('dbutils.widgets.get("t")').startswith(
        "InputWidgetNotDefined: No input widget named t is defined"
    )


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


@pytest.mark.parametrize(
    ("query", "tasks"),
    [
        ("SELECT id % 3 k, sum(id), collect_list(id) FROM range(9) GROUP BY k ORDER BY k", "one"),
        ("SELECT id, rank() OVER (ORDER BY id % 2) FROM range(9) ORDER BY id", "one"),
        ("SELECT sum(id / 7e0) FROM range(999)", "several"),
        ("SELECT max(n) FROM (SELECT monotonically_increasing_id() n FROM range(9))", "several"),
        ("SELECT id FROM (SELECT id, rand(1) r FROM range(9)) ORDER BY r", "several"),
    ],
)
def test_a_small_query_is_shown_as_it_is_collected(kernel, query, tasks):
    kernel.run("spark.catalog().clearCache();")
    group = f"small-{abs(hash(query))}"
    shown = kernel.run(
        f'var small = spark.sql("{query}"); sc.setJobGroup("{group}", ""); display(small); sc.clearJobGroup();'
    )
    assert shown.rows == table_rows(kernel.run("small.show(false);").stream("stdout"))[1:]
    counted = f"""sc.sc().listenerBus().waitUntilEmpty();
        IntStream.of(sc.statusTracker().getJobIdsForGroup("{group}")).flatMap(job -> IntStream.of(sc.statusTracker().getJobInfo(job).stageIds()))
            .map(stage -> sc.statusTracker().getStageInfo(stage).numTasks()).sum() == 1 ? "one" : "several" """
    assert kernel.value(counted) == tasks


def test_a_cached_small_query_is_shown_from_the_cache(kernel):
    kernel.run('var stamped = spark.range(2).withColumn("t", current_timestamp()).cache(); stamped.count();')
    assert kernel.run('display(stamped.orderBy("id"));').rows == kernel.run("display(stamped);").rows
    kernel.run("spark.catalog().clearCache();")


def test_a_table_that_is_too_wide_is_cut_with_a_notice(kernel):
    outcome = kernel.run(
        'display(spark.range(1).select(IntStream.range(0, 2001).mapToObj(i -> lit(i).alias("c")).toArray(Column[]::new)));'
    )
    assert outcome.rows == [[str(n) for n in range(2000)]]
    assert outcome.displays[0]["text/plain"].strip().endswith("the first 2,000 of 2,001 columns (truncated)")
