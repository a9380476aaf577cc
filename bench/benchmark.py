"""Compares Kiln with PySpark, and with itself at ten times the work. Every answer is checked."""

import argparse
import os
import tempfile
from pathlib import Path

import comparisons
import growth
import guests
import starts
import tables
from contenders import CORES, HEAP, Contenders

GROUPS = {
    "large": tables.large_queries,
    "tpch": tables.tpch,
    "small": tables.small_queries,
    "tiny": tables.tiny_table,
    "shapes": tables.other_shapes,
    "cold": starts.cold_start,
    "first-table": starts.start_on_a_table,
    "headless": comparisons.headless,
    "cell": comparisons.java_cell,
    "python": guests.python_cells,
    "queries": comparisons.queries,
    "compiled": comparisons.against_a_jar,
    "growth": growth.all_sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS), help="the groups to run")
    parser.add_argument("--rounds", type=int, default=3, help="samples of the slow rows; quick rows take more")
    parser.add_argument("--data", type=Path, help="a folder that keeps the tables, about 2 GB, for the next run")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores here. Each side has {CORES} cores and a heap of {HEAP}. Median (least to most).\n")
    print("| Work | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
        contenders = Contenders(Path(folder), (options.data or Path(folder, "data")).resolve())
        for name in options.only:
            for row in GROUPS[name](contenders, options.rounds):
                print(row, flush=True)


if __name__ == "__main__":
    main()
