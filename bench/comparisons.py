"""Kiln beside its baselines."""

import collections
import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from contenders import CORES, HERE, JARS, JAVA_BIN, Contenders, pyspark_session
from kiln_client import CHECKOUT, KILN, Kernel
from samples import Sampler, by_turns, row, timed


def headless(contenders: Contenders, rounds: int) -> Iterator[str]:
    sources = [pyspark_session(), *(HERE / "top-n.py.txt").read_text().split("\n\n\n")]
    cells: list[dict[str, object]] = [
        {"cell_type": "code", "source": text, "metadata": {}, "outputs": [], "execution_count": None}
        for text in sources
    ]
    metadata = {"kernelspec": {"name": "pyspark", "display_name": "PySpark", "language": "python"}}
    twin, output = contenders.folder / "top-n.ipynb", contenders.folder / "output.ipynb"
    twin.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}))
    env = {**os.environ, "KILN_HOME": str(contenders.home())}

    def whole_process(*command: object) -> Sampler:
        def sample() -> float:
            output.unlink(missing_ok=True)
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), env=env, cwd=contenders.folder, check=True, capture_output=True)
            seconds = time.perf_counter() - start
            assert "[947751, 336641, 886179]" in output.read_text()
            return seconds

        return sample

    sides = [
        whole_process(KILN, "run", CHECKOUT / "notebooks/top-n.ipynb", "--output", output),
        whole_process(sys.executable, "-m", "papermill", twin, output),
    ]
    kiln, papermill = by_turns(sides, rounds, warm_up=1)
    yield row("`top-n.ipynb` headless, whole process", kiln, papermill, "papermill", 0.4)


def java_cell(contenders: Contenders, rounds: int) -> Iterator[str]:
    command = [f"{JAVA_BIN}java", "-cp", f"{JARS}/*", str(HERE / "BareJShell.java")]
    numbers = itertools.count()
    with (
        contenders.kiln() as kernel,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bare,
    ):
        kernel.run("spark.version()")

        def compare(work: str, cell: Callable[[int], tuple[str, int]], warm_up: int, target: float) -> str:
            def in_kiln() -> float:
                code, answer = cell(next(numbers))
                return timed(kernel, code, str(answer))()

            def in_jshell() -> float:
                assert bare.stdout
                code, answer = cell(next(numbers))
                print(code, file=bare.stdin, flush=True)
                seconds, value = bare.stdout.readline().split()
                assert int(value) == answer
                return float(seconds)

            kiln, jshell = by_turns([in_kiln, in_jshell], 10 * rounds, warm_up=warm_up)
            return row(work, kiln, jshell, "`JShell.eval`", target)

        def ten_variables(n: int) -> tuple[str, int]:
            chain = " ".join(f"var a{n}x{i + 1} = a{n}x{i} + 1;" for i in range(9))
            return f"var a{n}x0 = {n}; {chain} a{n}x9", n + 9

        yield compare("Warm one-statement Java cell", lambda n: (f"Math.abs({n}) * 2", 2 * n), 50, 0.5)
        yield compare("A cell of ten `var` declarations", ten_variables, 10, 0.2)


def queries(contenders: Contenders, rounds: int) -> Iterator[str]:
    with contenders.kiln() as kiln, contenders.pyspark() as pyspark:
        query = "SELECT id % 5 AS key, sum(id) FROM range(1000) GROUP BY key"
        sides = [timed(kiln, f"%sql {query}", "4 100300"), timed(pyspark, f"spark.sql({query!r}).show()", "4 100300")]
        ours, theirs = by_turns(sides, 10 * rounds, warm_up=20)
        yield row("Warm small `GROUP BY` in `%sql`", ours, theirs, "PySpark", 0.5)
        sides[0] = timed(kiln, f'spark.sql("{query}").show();', "4 100300")
        ours, theirs = by_turns(sides, 10 * rounds, warm_up=20)
        yield row("The same through `show()`", ours, theirs, "PySpark", 0.6)
        yield from string_udf(kiln, pyspark, rounds)
        yield from word_count(contenders, kiln, pyspark, rounds)


def string_udf(kiln: Kernel, pyspark: Kernel, rounds: int) -> Iterator[str]:
    kiln.run('spark.udf().register("loud", udf((String s) -> s.toUpperCase()));')
    pyspark.run(
        'spark.udf.register("loud", F.udf(lambda s: s.upper()))\n'
        'spark.udf.register("loud_pandas", F.pandas_udf(lambda s: s.str.upper(), "string"))'
    )
    query = "SELECT max({}(concat('name ', id))) FROM range(5000000)"
    sides = [
        timed(kiln, "%sql " + query.format("loud"), "NAME 999999"),
        *(
            timed(pyspark, f"spark.sql({query.format(name)!r}).show()", "NAME 999999")
            for name in ("loud", "loud_pandas")
        ),
    ]
    ours, plain, pandas = by_turns(sides, rounds, warm_up=1)
    yield row("String UDF over 5 million rows", ours, plain, "Python UDF", 0.4)
    yield row("The same", ours, pandas, "`pandas_udf`", 1.0)


def word_count(contenders: Contenders, kiln: Kernel, pyspark: Kernel, rounds: int) -> Iterator[str]:
    """The text is made up: 20,000 words, as unevenly frequent as a language's."""
    chance, text = random.Random(1), contenders.folder / "words.txt"
    vocabulary = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(20_000)]
    words = chance.choices(vocabulary, [1 / rank for rank in range(1, 20_001)], k=50_000_000 // 7)
    text.write_text("".join(" ".join(words[start : start + 10]) + "\n" for start in range(0, len(words), 10)))
    expected = "{} {}".format(*collections.Counter(words).most_common(1)[0])
    java = f"""
        sc.textFile("file:{text}").flatMap(line -> Arrays.asList(line.split(" ")).iterator())
          .mapToPair(word -> new Tuple2<>(word, 1)).reduceByKey(Integer::sum)
          .reduce((a, b) -> a._2() > b._2() ? a : b).productIterator().mkString(" ")"""
    python = f"""print(*spark.sparkContext.textFile("file:{text}").flatMap(lambda line: line.split(" "))
        .map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b).reduce(lambda a, b: a if a[1] > b[1] else b))"""
    ours, theirs = by_turns([timed(kiln, java, expected), timed(pyspark, python, expected)], rounds, warm_up=1)
    yield row("RDD word count, 50 MB", ours, theirs, "PySpark", 0.7)


def against_a_jar(contenders: Contenders, rounds: int) -> Iterator[str]:
    classes, count = contenders.folder / "classes", 7 * 20_000_000
    subprocess.run(
        [f"{JAVA_BIN}javac", "-proc:none", "-cp", f"{JARS}/*", "-d", classes, HERE / "Compiled.java"], check=True
    )
    for master in (f"local[{CORES}]", f"local-cluster[{CORES},1,1024]"):
        home = contenders.home(master)
        (home / "jars").mkdir()
        subprocess.run([f"{JAVA_BIN}jar", "cf", home / "jars/compiled.jar", "-C", classes, "."], check=True)
        with contenders.kiln(home) as kernel:
            kernel.run(
                "long k = 3; var inCell = udf((Long x) -> x * k % 7); var inJar = bench.Compiled.timesModSeven(k);\n"
                "long mix(long n) { long h = 0; for (long i = 0; i < n; i++) h = h * 31 + (i ^ (i >>> 3)); return h; }"
            )
            total = f'spark.range({count}).select(sum({{}}.apply(col("id")))).first().getLong(0)'
            sides = [timed(kernel, total.format(name), str(3 * count)) for name in ("inCell", "inJar")]
            cell, jar = by_turns(sides, 2 * rounds, warm_up=2)
            yield row(f"A UDF that reads a variable, `{master.split('[')[0]}`", cell, jar, "a jar", 1.1)
            if "cluster" not in master:
                answer = str(kernel.value("bench.Compiled.mix(1_000_000_000)"))
                sides = [timed(kernel, f"{owner}mix(1_000_000_000)", answer) for owner in ("", "bench.Compiled.")]
                cell, jar = by_turns(sides, 2 * rounds, warm_up=1)
                yield row("A tight numeric loop", cell, jar, "a jar", 1.05)
