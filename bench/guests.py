"""Python cells in Kiln, beside ipykernel, PySpark and Kiln's own SQL."""

import itertools
from collections.abc import Iterator

import made_up
from contenders import Contenders, pyspark_session
from lake import Lake, in_pyspark, in_sql
from samples import Sampler, by_turns, row, timed
from starts import FIRST_SQL, first_result
from tables import STAR, Form, asking


def in_python(query: str) -> str:
    return f"%python display(spark.sql({query!r}))"


def python_cells(contenders: Contenders, rounds: int) -> Iterator[str]:
    def first_in_running_kernel() -> float:
        with contenders.kiln() as kernel:
            kernel.run(in_sql("SELECT 1"))
            return timed(kernel, "%python " + in_pyspark(FIRST_SQL), "4950")()

    cold = first_result(contenders.python, pyspark_session() + in_pyspark(FIRST_SQL), [["4950"]])
    ours, theirs = by_turns([first_in_running_kernel, cold], rounds)
    yield row("The first Python result in a running kernel", ours, theirs, "PySpark, cold", 0.5)

    lake = Lake(contenders).having(STAR)
    numbers = itertools.count(101)
    with lake.kiln() as kiln, contenders.python() as ipykernel:
        sides = [timed(kiln, "%python 6 * 7", "42"), timed(ipykernel, "6 * 7", "42")]
        ours, theirs = by_turns(sides, 30 * rounds, warm_up=30)
        yield row("A warm trivial Python cell", ours, theirs, "ipykernel", 2)

        def small(form: Form) -> Sampler:
            def sample() -> float:
                queries = [query.format(next(numbers)) for query in made_up.SMALL]
                return asking(kiln, form, [(query, lake.answer(query)) for query in queries])() / len(queries)

            return sample

        ours, theirs = by_turns([small(in_python), small(in_sql)], 5 * rounds, warm_up=3)
        yield row("A warm small query on a table, from Python", ours, theirs, "`%sql`", 1.1)

        answered = [(query, lake.answer(query)) for query in made_up.LARGE]
        ours, theirs = by_turns([asking(kiln, form, answered) for form in (in_python, in_sql)], rounds, warm_up=1)
        yield row("Six queries on 10 million sales, from Python", ours, theirs, "`%sql`", 1.1)
