"""Kiln beside PySpark on Delta tables, with DuckDB on the same files as the limit."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import made_up
from answers import Rows, timed_cells
from contenders import DELTA, Contenders
from kiln_client import Kernel
from lake import TPCH_TABLES, Lake, in_display, in_pyspark, in_show, in_sql
from samples import Sampler, by_turns, row, timed

Form = Callable[[str], str]
FORMS = {"`%sql`": in_sql, "`display`": in_display, "`show()`": in_show}
STAR = ["sales", "customers", "stores"]


def asking(kernel: Kernel, form: Form, answered: Sequence[tuple[str, Rows]]) -> Sampler:
    return timed_cells(kernel, [(form(query), answer) for query, answer in answered])


def large_queries(contenders: Contenders, rounds: int) -> Iterator[str]:
    lake = Lake(contenders).having([*STAR, "events"])
    with lake.kiln() as kiln, lake.pyspark([*STAR, "events"]) as pyspark:
        for work, queries, forms in [
            ("Six queries on 10 million sales", made_up.LARGE, FORMS),
            ("Four on 5 million partitioned events", made_up.ON_EVENTS, {"`%sql`": in_sql}),
        ]:
            answered = [(query, lake.answer(query)) for query in queries]
            sides = [asking(kiln, form, answered) for form in forms.values()]
            *ours, theirs, limit = by_turns(
                [*sides, asking(pyspark, in_pyspark, answered), lake.on_duckdb(queries)], rounds, warm_up=1
            )
            for name, samples in zip(forms, ours, strict=True):
                yield row(f"{work}, {name}", samples, theirs, "PySpark", 0.33)
            yield row("The same, as the limit", ours[0], limit, "DuckDB", None)


def tpch(contenders: Contenders, _: int) -> Iterator[str]:
    lake = Lake(contenders).having(TPCH_TABLES)
    queries = lake.tpch_queries()
    answered = [(query, lake.answer(query)) for query in queries]
    with lake.kiln() as kiln, lake.pyspark(TPCH_TABLES) as pyspark:
        kiln.run("%sql SHOW TABLES")
        sides = [asking(kiln, in_sql, answered), asking(pyspark, in_pyspark, answered), lake.on_duckdb(queries)]
        ours, theirs, limit = by_turns(sides, 2)
    yield row("TPC-H at scale 1, first pass", ours[:1], theirs[:1], "PySpark", 0.5)
    yield row("The second pass", ours[1:], theirs[1:], "PySpark", 0.33)
    yield row("The same, as the limit", ours[1:], limit[1:], "DuckDB", None)


def small_queries(contenders: Contenders, rounds: int) -> Iterator[str]:
    lake = Lake(contenders).having(STAR)
    numbers = itertools.count(101)

    def anew(kernel: Kernel, form: Form) -> Sampler:
        def sample() -> float:
            queries = [query.format(next(numbers)) for query in made_up.SMALL]
            return asking(kernel, form, [(query, lake.answer(query)) for query in queries])() / len(queries)

        return sample

    with lake.kiln() as kiln, lake.pyspark(STAR) as pyspark:
        sides = [anew(kiln, form) for form in FORMS.values()]
        *ours, theirs = by_turns([*sides, anew(pyspark, in_pyspark)], 3 * rounds, warm_up=3)
    for name, samples in zip(FORMS, ours, strict=True):
        yield row(f"A warm small query on a table, {name}", samples, theirs, "PySpark", 0.35)


def tiny_table(contenders: Contenders, rounds: int) -> Iterator[str]:
    numbers = itertools.count()

    def script(using: str) -> list[str]:
        name = f"t{next(numbers)}"
        return [
            f"CREATE TABLE {name} (id INT, n INT) {using}",
            f"INSERT INTO {name} VALUES (1, 10), (2, 20)",
            f"UPDATE {name} SET n = 21 WHERE id = 2",
            f"SELECT sum(n) FROM {name}",
        ]

    with contenders.kiln() as kiln, contenders.pyspark(DELTA) as pyspark:
        sides = [
            lambda: timed(kiln, "%sql " + ";".join(script("")), "31")(),
            lambda: timed(pyspark, f"for each in {script('USING delta')}: spark.sql(each).show()", "31")(),
        ]
        ours, theirs = by_turns(sides, rounds, warm_up=2)
    yield row("Create, insert, update and select two rows", ours, theirs, "PySpark", 0.15)


def other_shapes(contenders: Contenders, rounds: int) -> Iterator[str]:
    tables = [*STAR, "many_files"]
    lake = Lake(contenders).having(tables)
    csv = contenders.data / "sales.csv"
    if not csv.exists():
        lake.duck.sql(f"COPY (FROM sales UNION ALL FROM sales WHERE id < 7000000) TO '{csv}'")
    on_csv = "SELECT quantity, sum(price) FROM {} GROUP BY quantity ORDER BY quantity"
    wide = f"SELECT {', '.join(f'id + {n} AS c{n}' for n in range(300))} FROM stores ORDER BY id"
    nested = "SELECT id, array(named_struct('a', area, 'm', map(region, array(id, 1)))) FROM stores ORDER BY id"
    nested_rows = lake.answer("SELECT id, '[{' || area || ', {' || region || ' -> [' || id || ', 1]}}]' FROM stores")
    with lake.kiln() as kiln, lake.pyspark(tables) as pyspark:
        columns = "id LONG, customer LONG, store INT, day DATE, quantity INT, price DECIMAL(10, 2), note STRING"
        view = f"CREATE TEMP VIEW in_csv ({columns}) USING csv OPTIONS (path 'file:{csv}', header true)"
        kiln.run(in_sql(view))
        pyspark.value(f"spark.sql({view!r})")
        for work, query, answer in [
            ("`display` of 300 columns", wide, lake.answer(wide)),
            ("`display` of nested values", nested, nested_rows),
            (
                "A sum over a CSV of 1 GB",
                on_csv.format("in_csv"),
                [
                    [str(quantity), str(total)]
                    for quantity, total in lake.answer(
                        on_csv.format(f"read_csv('{csv}', types={{'price': 'DECIMAL(10, 2)'}})")
                    )
                ],
            ),
            ("A count over 10,000 files", made_up.ON_MANY_FILES, lake.answer(made_up.ON_MANY_FILES)),
        ]:
            sides = [asking(kiln, in_display, [(query, answer)]), asking(pyspark, in_pyspark, [(query, answer)])]
            ours, theirs = by_turns(sides, rounds, warm_up=1)
            yield row(work, ours, theirs, "PySpark", 0.5)
        yield merge(contenders, kiln, pyspark, rounds)


def merge(contenders: Contenders, kiln: Kernel, pyspark: Kernel, rounds: int) -> str:
    def merging(kernel: Kernel, form: Form) -> Sampler:
        target = f"delta.`file:{contenders.folder / form.__name__}`"
        kernel.value(form(f"CREATE TABLE {target} USING delta AS SELECT id, price FROM sales WHERE id < 1000000"))
        turns = itertools.count(1)

        def sample() -> float:
            turn = next(turns)
            source = f"SELECT id, price FROM sales WHERE id BETWEEN {950_000 + 50_000 * (turn - 1)} AND {999_999 + 50_000 * turn}"
            query = (
                f"MERGE INTO {target} AS t USING ({source}) AS s ON t.id = s.id"
                " WHEN MATCHED THEN UPDATE SET price = s.price + 1 WHEN NOT MATCHED THEN INSERT *"
            )
            return asking(kernel, form, [(query, [["100000", "50000", "0", "50000"]])])()

        return sample

    ours, theirs = by_turns([merging(kiln, in_sql), merging(pyspark, in_pyspark)], rounds, warm_up=1)
    return row("`MERGE` of 100,000 rows into a million", ours, theirs, "PySpark", 0.5)
