"""Compares Kiln with PySpark, and with itself at ten times the work. Every answer is checked."""

import argparse
import os
import tempfile
from pathlib import Path

import comparisons
import growth
from contenders import CORES, HEAP, Contenders

GROUPS = {
    "cold": comparisons.cold_start,
    "restart": comparisons.restart,
    "headless": comparisons.headless,
    "cell": comparisons.java_cell,
    "queries": comparisons.queries,
    "compiled": comparisons.against_a_jar,
    "delta": comparisons.tiny_table,
    "growth": growth.all_sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS), help="the groups to run")
    parser.add_argument("--rounds", type=int, default=3, help="samples of the slow rows; quick rows take more")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores here. Each side has {CORES} cores and a heap of {HEAP}. Median (least to most).\n")
    print("| Work | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
        contenders = Contenders(Path(folder))
        for name in options.only:
            for row in GROUPS[name](contenders, options.rounds):
                print(row, flush=True)


if __name__ == "__main__":
    main()
