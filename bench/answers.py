"""Reads the rows out of any side's output, and holds them to DuckDB's."""

import math
import time
from collections.abc import Sequence

from kiln_client import Kernel, Outcome, table_rows
from samples import Sampler

# As many as show() prints.
CHECKED_ROWS = 20

Rows = list[list[str]]


def as_text(rows: Sequence[Sequence[object]]) -> Rows:
    return [["NULL" if value is None else str(value).strip() for value in row] for row in rows[:CHECKED_ROWS]]


def shown_rows(outcome: Outcome) -> Rows:
    printed = outcome.stream("stdout")
    return as_text(table_rows(printed if "+-" in printed else outcome.displays[-1]["text/plain"])[1:])


def is_same(ours: str, theirs: str) -> bool:
    """Spark rounds a quotient of decimals to six places, and DuckDB doesn't."""
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-12, abs_tol=1e-6)
    except ValueError:
        return ours == theirs


def check_rows(outcome: Outcome, expected: Rows) -> None:
    rows = shown_rows(outcome)
    same = len(rows) == len(expected) and all(
        is_same(a, b) for row, wanted in zip(rows, expected, strict=True) for a, b in zip(row, wanted, strict=True)
    )
    assert same, f"Expected {expected}, and got {rows}"


def timed_cells(kernel: Kernel, cells: Sequence[tuple[str, Rows]]) -> Sampler:
    """The time of all the cells together."""

    def sample() -> float:
        seconds = 0.0
        for code, expected in cells:
            start = time.perf_counter()
            outcome = kernel.run(code)
            seconds += time.perf_counter() - start
            check_rows(outcome, expected)
        return seconds

    return sample
