"""From nothing to the first result."""

import itertools
import time
from collections.abc import Callable, Iterator

import made_up
from answers import Rows, check_rows
from contenders import Contenders, memory_of, pyspark_session
from jupyter_web import WebSession, kiln_lab
from kiln_client import Kernel, service_pid
from lake import Lake, in_pyspark, in_show, in_sql
from samples import Sampler, by_turns, row

FIRST_SQL = "SELECT sum(id) FROM range(100)"

# Someone reads a result before they restart, and meanwhile `kiln lab` readies the next kernel.
READING_SECONDS = 25

# What a kernel starts after its first result must count too.
SETTLING_SECONDS = 4


def first_result(start: Callable[[], Kernel], code: str, answer: Rows, memory: list[float] | None = None) -> Sampler:
    def sample() -> float:
        began = time.perf_counter()
        with start() as kernel:
            check_rows(kernel.run(code), answer)
            seconds = time.perf_counter() - began
            if memory is not None:
                time.sleep(SETTLING_SECONDS)
                memory.append(memory_of(kernel))
        return seconds

    return sample


def cold_start(contenders: Contenders, rounds: int) -> Iterator[str]:
    home, answer = contenders.home(), [["4950"]]
    ours: list[float] = []
    theirs: list[float] = []
    sides = [
        first_result(lambda: contenders.kiln(home), in_show(FIRST_SQL), answer, ours),
        first_result(lambda: contenders.kiln(home), in_sql(FIRST_SQL), answer),
        first_result(contenders.python, pyspark_session() + in_pyspark(FIRST_SQL), answer, theirs),
    ]
    java, sql, pyspark = by_turns(sides, rounds, warm_up=1)
    yield row("A cold kernel to the first `show()` in Java", java, pyspark, "PySpark", 0.4)
    yield row("Memory then (PSS)", ours[1:], theirs[1:], "PySpark", 1.0, "MB")
    yield row("A cold kernel to the first result in `%sql`", sql, pyspark, "PySpark", 0.4)


def start_on_a_table(contenders: Contenders, rounds: int) -> Iterator[str]:
    lake = Lake(contenders).having(["stores"])
    answer = lake.answer(made_up.FIRST)

    def without_metastore(code: str) -> Sampler:
        def sample() -> float:
            while service_pid(lake.home):
                time.sleep(0.5)
            return first_result(lake.kiln, code, answer)()

        return sample

    sides = [
        without_metastore(in_show(made_up.FIRST)),
        without_metastore(in_sql(made_up.FIRST)),
        first_result(contenders.python, lake.pyspark_start(["stores"]) + in_pyspark(made_up.FIRST), answer),
    ]
    java, sql, pyspark = by_turns(sides, rounds)
    yield row("A cold kernel to the first result from a table, Java", java, pyspark, "PySpark", 0.35)
    yield row("The same in `%sql`", sql, pyspark, "PySpark", 0.35)

    with kiln_lab(contenders.folder, lake.home) as (_, address):
        page = WebSession.of_lab(address)
        page.open("first.ipynb")
        numbers = itertools.count()

        def after(step: Callable[[], object], code: str) -> Sampler:
            def sample() -> float:
                time.sleep(READING_SECONDS)
                start = time.perf_counter()
                step()
                check_rows(page.run(code), answer)
                return time.perf_counter() - start

            return sample

        sides = [
            after(lambda: page.api("POST", f"{page.kernel}/restart"), in_sql(made_up.FIRST)),
            after(lambda: page.open(f"next-{next(numbers)}.ipynb"), in_show(made_up.FIRST)),
        ]
        restarted, following = by_turns(sides, rounds)
    yield row("A restart in `kiln lab` to the same", restarted, pyspark, "PySpark", 0.1)
    yield row("A next notebook there, in Java", following, pyspark, "PySpark", 0.1)
