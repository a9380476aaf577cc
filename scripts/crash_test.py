"""Kills kernels and the home's service at random moments during writes, and checks that none is lost.

Run it with the test tools' Python, after a build: python scripts/crash_test.py --rounds 50
"""

import argparse
import contextlib
import hashlib
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from kiln_client import Kernel, KernelDied, make_home, register_kernel, service_pid

TABLES = {
    "delta_log": "",
    "iceberg.crash.log": "",
    "files_log": "USING parquet",
    "parts_log": "USING json PARTITIONED BY (part)",
}
ROWS_PER_WRITE = 3
MOVED_ROWS = 40
COPIES = 3


@dataclass
class Ledger:
    """The writes that were begun, and those that a kernel acknowledged."""

    begun: dict[str, set[int]] = field(default_factory=lambda: {table: set() for table in TABLES})
    acknowledged: dict[str, set[int]] = field(default_factory=lambda: {table: set() for table in TABLES})
    copied: set[str] = field(default_factory=set)
    overwrites: set[int] = field(default_factory=set)
    renames: int = 0
    ids: "count[int]" = field(default_factory=count)


def rows_of(number: int) -> str:
    """One write's rows, in several files, so that a write which was cut short shows."""
    return f"SELECT {number}, id FROM range(0, {ROWS_PER_WRITE}, 1, {ROWS_PER_WRITE})"


def keep_writing(
    kernel: Kernel, ledger: Ledger, seed: float, under_way: threading.Event, stop: threading.Event
) -> None:
    chance = random.Random(seed)
    with contextlib.suppress(KernelDied):
        while not stop.is_set():
            number, work = next(ledger.ids), chance.choice([*TABLES, "copy", "overwrite", "rename", "rename"])
            if work in TABLES:
                ledger.begun[work].add(number)
                if succeeds(kernel, f"%sql INSERT INTO {work} {rows_of(number)}"):
                    ledger.acknowledged[work].add(number)
                    under_way.set()
            elif work == "copy":
                if succeeds(kernel, f"%fs cp /source-{number % 2} /copies/{number % COPIES}"):
                    ledger.copied.add(str(number % COPIES))
            elif work == "overwrite":
                ledger.overwrites.add(number)
                succeeds(kernel, f"%sql INSERT OVERWRITE replaced {rows_of(number)}")
            else:
                for old, new in [("a", "b"), ("b", "a")] * 2:
                    ledger.renames += succeeds(kernel, f"%sql ALTER TABLE moved_{old} RENAME TO moved_{new}")


def succeeds(kernel: Kernel, code: str) -> bool:
    return bool(kernel.collect(kernel.send(code)).reply["status"] == "ok")


def writes_in(kernel: Kernel, table: str) -> set[int]:
    listed = kernel.sql(f"SELECT concat_ws(',', collect_list(id)) FROM {table}")[0][0]
    rows = Counter(int(number) for number in listed.split(",") if number)
    assert set(rows.values()) <= {ROWS_PER_WRITE}, f"{table} has a write in part, or twice: {rows}"
    return set(rows)


def verify(kernel: Kernel, ledger: Ledger, digests: set[str]) -> None:
    for table in TABLES:
        writes = writes_in(kernel, table)
        assert ledger.acknowledged[table] <= writes, f"{table} lost {ledger.acknowledged[table] - writes}"
        assert writes <= ledger.begun[table], f"{table} has rows that no one wrote"
    writes = writes_in(kernel, "replaced")
    assert len(writes) == 1 and writes <= {-1, *ledger.overwrites}, f"overwrites left {writes}"
    moved = [row[1] for row in kernel.sql("SHOW TABLES LIKE 'moved*'")]
    assert len(moved) == 1, f"the renamed table is now {moved}"
    assert kernel.sql(f"SELECT count(*) FROM {moved[0]}") == [[str(MOVED_ROWS)]], "the renamed table lost rows"
    names = {row[1] for row in kernel.run("%fs ls /copies").rows}
    assert ledger.copied <= names, "an acknowledged copy is missing"
    for name in names:
        content = (kernel.home / "dbfs/copies" / name).read_bytes()
        assert hashlib.sha256(content).hexdigest() in digests, f"/copies/{name} is half written"


def crash_test(folder: Path, rounds: int, seed: int) -> Ledger:
    chance, ledger, home = random.Random(seed), Ledger(), make_home(folder / "home")
    kernels = [Kernel(home, folder), Kernel(home, folder)]
    try:
        kernels[0].run(
            "%sql " + ";".join(f"CREATE TABLE {table} (id INT, part INT) {kind}" for table, kind in TABLES.items())
        )
        kernels[0].run(f"""%sql
            CREATE TABLE replaced USING parquet AS SELECT * FROM ({rows_of(-1)}) AS first(id, part);
            CREATE TABLE moved_a USING parquet PARTITIONED BY (part) AS SELECT id, id % 10 part FROM range({MOVED_ROWS})""")
        kernels[0].run("%fs mkdirs /copies")
        sources = [chance.randbytes(60_000_000) for _ in range(2)]
        for number, content in enumerate(sources):
            (home / f"dbfs/source-{number}").write_bytes(content)
        digests = {hashlib.sha256(content).hexdigest() for content in sources}

        for number in range(rounds):
            started, stop = [threading.Event() for _ in kernels], threading.Event()
            writers = [
                threading.Thread(target=keep_writing, args=(kernel, ledger, chance.random(), under_way, stop))
                for kernel, under_way in zip(kernels, started, strict=True)
            ]
            for writer in writers:
                writer.start()
            try:
                for under_way in started:
                    assert under_way.wait(300), "a kernel could not write"
                chance.shuffle(kernels)
                victims = [kernels[1].pid, service_pid(home)][: 2 - number % 2]
                for victim in chance.sample(victims, len(victims)):
                    time.sleep(chance.uniform(0, 2))
                    assert victim, "the service is not running"
                    os.kill(victim, signal.SIGKILL)
            finally:
                stop.set()
                for writer in writers:
                    writer.join()
            kernels[1].stop(now=True)
            kernels[1] = Kernel(home, folder)
            verify(kernels[0], ledger, digests)
            print(f"round {number + 1}: {sum(map(len, ledger.acknowledged.values()))} inserts acknowledged", flush=True)
        # A kernel that has cached nothing must find the same.
        verify(kernels[1], ledger, digests)
    finally:
        for kernel in kernels:
            kernel.stop(now=True)
    return ledger


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kiln-crash-", ignore_cleanup_errors=True) as folder:
        register_kernel(Path(folder))
        ledger = crash_test(Path(folder), options.rounds, options.seed)
    for table in TABLES:
        print(
            f"{table}: all {len(ledger.acknowledged[table])} acknowledged of {len(ledger.begun[table])} begun are there"
        )
    print(f"{len(ledger.overwrites)} overwrites begun and {ledger.renames} renames made left their tables whole")


if __name__ == "__main__":
    main()
