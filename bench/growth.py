"""Kiln at ten times the usual work, beside itself at the usual."""

from collections.abc import Callable, Iterator

from contenders import Contenders, memory_of
from kiln_client import Kernel
from samples import Sampler, by_turns, row, timed

FLAT, LINEAR = 1.5, 10.0


def all_sizes(contenders: Contenders, rounds: int) -> Iterator[str]:
    yield from many_cells(contenders)
    with contenders.kiln() as kernel:

        def compare(work: str, usual: int, sampler: Callable[[int], Sampler], target: float) -> str:
            small, large = by_turns([sampler(usual), sampler(10 * usual)], 2 * rounds, warm_up=1)
            return row(f"{10 * usual:,} {work}", large, small, f"{usual:,}", target)

        def statements(count: int) -> Sampler:
            return timed(kernel, "long total = 0;\n" + "total += 2;\n" * count + "total", str(2 * count))

        def lines(count: int) -> Sampler:
            return timed(
                kernel, f'for (int i = 1; i <= {count}; i++) System.out.println("line " + i);', f"line {count}"
            )

        def files(count: int) -> Sampler:
            kernel.run(f"%sh mkdir /dbfs/tmp/{count} && cd /dbfs/tmp/{count} && seq {count} | xargs touch")
            return timed(kernel, f'dbutils.fs.ls("/tmp/{count}").size()', str(count))

        def tables(count: int) -> Sampler:
            kernel.run(f"%sql CREATE DATABASE d{count}")
            kernel.run(
                f'for (int i = 0; i < {count}; i++) spark.sql("CREATE TABLE d{count}.t" + i + " (a INT) USING parquet");'
            )
            return timed(kernel, f"%sql SHOW TABLES IN d{count}", f"d{count} t{count - 1} false")

        def rows(count: int) -> Sampler:
            return timed(kernel, f"display(spark.range({count}));", "999")

        yield compare("statements in a cell", 100, statements, LINEAR)
        yield compare("printed lines", 10_000, lines, LINEAR)
        yield compare("files in a listed folder", 1000, files, LINEAR)
        yield compare("tables in `SHOW TABLES`", 20, tables, LINEAR)
        yield compare("rows behind a `display`", 10_000_000, rows, FLAT)


def many_cells(contenders: Contenders) -> Iterator[str]:
    """Cells as people write them: a new variable, a variable again, an expression and a statement."""

    def run(kernel: Kernel, numbers: range) -> list[float]:
        kinds = [
            ("int v{0} = {0};", "v{0}: int = {0}"),
            ("int again = {0};", "again: int = {0}"),
            ("{0} + 0", "{0}"),
            ("System.out.println({0});", "{0}"),
        ]
        return [timed(kernel, *(text.format(number) for text in kinds[number % 4]))() for number in numbers][-20:]

    with contenders.kiln() as kernel:
        kernel.run("spark.version()")
        early, small = run(kernel, range(100)), memory_of(kernel)
        late, large = run(kernel, range(100, 1000)), memory_of(kernel)
    yield row("A cell, after 1,000 others", late, early, "after 100", 1.2)
    yield row("Memory then (PSS)", [large], [small], "after 100", LINEAR, "MB")
