"""What the kernel sends for charts, summaries and nested values."""

import base64
import json
from xml.etree import ElementTree

import pytest

VEGA_LITE = "application/vnd.vegalite.v5+json"


@pytest.fixture(scope="module", autouse=True)
def data(kernel):
    select = "id, id % 2 `a.b`, DATE'2020-01-01' + CAST(id % 3 AS INT) day, IF(id % 2 = 0, 'even', NULL) parity"
    kernel.run(f'var many = spark.sql("SELECT {select} FROM range(6000)");')


def spec_of(kernel, call):
    shown = kernel.run(f"chart(many).{call};").displays[0]
    picture = ElementTree.fromstring(base64.b64decode(shown["text/html"].split("base64,")[1].removesuffix('">')))
    assert len(picture) > 3
    assert shown["text/plain"].startswith("+-")
    return shown[VEGA_LITE]


@pytest.mark.parametrize(
    ("call", "mark", "values"),
    [
        ('bar("parity", sum("id"))', "bar", [{"x": "NULL", "y": 9_000_000}, {"x": "even", "y": 8_997_000}]),
        ('pie("a.b", count("id"))', "arc", [{"color": "0", "theta": 3000}, {"color": "1", "theta": 3000}]),
        ('line("day", count("id"))', "line", [{"x": f"2020-01-0{day}", "y": 2000} for day in (1, 2, 3)]),
        (
            'by("parity").area("a.b", max("id"))',
            "area",
            [{"x": 0, "color": "even", "y": 5998}, {"x": 1, "color": "NULL", "y": 5999}],
        ),
        ('histogram("id")', "bar", [{"x": start, "x2": start + 500, "y": 500} for start in range(0, 6000, 500)]),
    ],
)
def test_a_chart_covers_all_rows(kernel, call, mark, values):
    spec = spec_of(kernel, call)
    assert (spec["mark"]["type"], spec["data"]["values"]) == (mark, values)


def test_a_large_scatter_is_gathered_and_says_so(kernel):
    spec = spec_of(kernel, 'scatter("id", "a.b")')
    assert sum(point["size"] for point in spec["data"]["values"]) == 6000
    assert spec["title"].startswith("All rows")


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ('bar("id", count("id"))', "over 5,000 marks"),
        ('histogram("parity")', "needs numbers"),
        ('bar("day", max("parity"))', "needs numbers"),
    ],
)
def test_a_chart_that_would_mislead_is_refused(kernel, call, wanted):
    assert wanted in kernel.error(f"chart(many).{call};")


def test_summarize(kernel):
    more = """many.selectExpr("*", "array(id % 2) list", "IF(id = 0, double('NaN'), pow(id, 4)) skewed", "NULL none")"""
    assert kernel.run(f"dbutils.data.summarize({more});").rows == [
        ["id", "bigint", "6000", "0", "6000", "0", "5999", "██████████"],
        ["a.b", "bigint", "6000", "0", "2", "0", "1", "█········█"],
        ["day", "date", "6000", "0", "3", "2020-01-01", "2020-01-03", "█····█···█"],
        ["parity", "string", "3000", "3000", "1", "even", "even", "█"],
        ["list", "array<bigint>", "6000", "0", "2", "NULL", "NULL", "██"],
        ["skewed", "double", "6000", "0", "6000", "1.0", "NaN", "█▂▂▁▁▁▁▁▁▁"],
        ["none", "void", "0", "6000", "0", "NULL", "NULL", ""],
    ]


@pytest.mark.parametrize(
    "code",
    [
        "%sql SELECT map('k', array(named_struct('n', 9007199254740993L, 's', NULL))) m",
        'record Leaf(long n, String s) {} display(List.of(Map.of("m", Map.of("k", List.of(new Leaf(9007199254740993L, null))))));',
    ],
)
def test_nested_values_keep_their_exact_text(kernel, code):
    table = kernel.run(code).displays[0]["application/vnd.kiln.table+json"]
    assert table["columns"][0]["kind"] == "nested"
    assert json.loads(table["nested"]["0"][0]) == {"k": [{"n": "9007199254740993", "s": None}]}
