"""Small Java programs for the differential test: written ones, and a seeded generator."""

import os
import random
from pathlib import Path


def written():
    """Those of programs.cases, and of the case files that KILN_CASES names. A case's cells make one program."""
    programs = {}
    for file in [Path(__file__).with_name("programs.cases"), *map(Path, os.environ.get("KILN_CASES", "").split())]:
        for case in ("\n" + file.read_text()).split("\n=== ")[1:]:
            name, *lines = case.strip().splitlines()
            code = [
                line
                for line in lines
                if line != "---" and not line.startswith(("@is", "@has", "@may", "@lacks", "@within"))
            ]
            programs[name] = "\n".join(code)
    return programs


def generated(seed):
    """State is declared, perhaps changed by the driver, and read in a pipeline of tasks, twice."""
    chance = random.Random(seed)
    sources = [
        source(f"S{seed}x{i}", chance) for i, source in enumerate(chance.choices(SOURCES, k=chance.randint(1, 3)))
    ]
    lines = [declaration for declaration, _, _ in sources]
    for run in ("first", "second"):
        lines += [change for _, change, _ in sources if chance.random() < 0.5]
        reads = " + ".join(read for _, _, read in sources)
        lines.append(chance.choice(PIPELINES).replace("READ", reads).replace("OUT", f"{run}{seed}"))
    return "\n".join([*lines, f'first{seed} + " " + second{seed}'])


# Each gives a declaration, a change by the driver, and an expression of x for a task.
def plain_static(name, chance):
    return f"class {name} {{ static long n = {chance.randint(0, 9)}; }}", f"{name}.n += 3;", f"x * {name}.n"


def nested_static(name, chance):
    inner = f"static class In {{ static long[] w = {{1, {chance.randint(2, 9)}}}; static long of(long x) {{ return w[(int) (x & 1)]; }} }}"
    return f"class {name} {{ {inner} }}", f"{name}.In.w[0]++;", f"{name}.In.of(x)"


def singleton(name, chance):
    members = f"long n = {chance.randint(0, 9)}; transient long twice = 2; final Object lock = new Object();"
    access = chance.choice(
        [
            f"static final {name} ONE = new {name}(); static {name} get() {{ return ONE; }}",
            f"static {name} one; static synchronized {name} get() {{ if (one == null) one = new {name}(); return one; }}",
            f"static class H {{ static final {name} ONE = new {name}(); }} static {name} get() {{ return H.ONE; }}",
        ]
    )
    return f"class {name} {{ {members} {access} }}", f"{name}.get().n += 5;", f"{name}.get().n * {name}.get().twice"


def enum_state(name, chance):
    return (
        f"enum {name} {{ A, B; long n = {chance.randint(0, 9)}; }}",
        f"{name}.B.n += 7;",
        f"{name}.values()[(int) (x & 1)].n",
    )


def constants(name, chance):
    fields = f"static final {name} A = new {name}(1), B = new {name}(2); static {name} now = {chance.choice('AB')};"
    table = f"static final Map<{name}, Long> BY = new IdentityHashMap<>(Map.of(A, 10L, B, 20L));"
    return (
        f"record {name}(long n) implements Serializable {{ {fields} {table} }}",
        f"{name}.now = {name}.now == {name}.A ? {name}.B : {name}.A;",
        f"{name}.BY.get({name}.now)",
    )


def memo(name, chance):
    look = f"static long of(long x) {{ return SEEN.computeIfAbsent(x % 4, k -> k * {chance.randint(1, 9)}); }}"
    return (
        f"class {name} {{ static final Map<Long, Long> SEEN = new ConcurrentHashMap<>(); {look} }}",
        f"{name}.of(1);",
        f"{name}.of(x)",
    )


def counter(name, chance):
    field = "static final java.util.concurrent.atomic.AtomicLong N = new java.util.concurrent.atomic.AtomicLong();"
    return f"class {name} {{ {field} }}", f"{name}.N.addAndGet({chance.randint(1, 9)});", f"{name}.N.get()"


def captured(name, chance):
    variable = name.lower()
    return (
        f"List<Long> {variable} = new ArrayList<>(List.of({chance.randint(0, 9)}L));",
        f"{variable}.add(1L);",
        f"{variable}.stream().mapToLong(v -> v + {variable}.size()).sum()",
    )


SOURCES = [plain_static, nested_static, singleton, enum_state, constants, memo, counter, captured]
NUMBERS = "sc.parallelize(List.of(1L, 2L, 3L, 4L), 2)"
PIPELINES = [
    f"var OUT = {NUMBERS}.map(x -> READ).collect();",
    f"var OUT = {NUMBERS}.mapToPair(x -> new Tuple2<>(x % 2, READ)).reduceByKey(Long::sum).sortByKey().collect();",
    f"var OUT = {NUMBERS}.mapPartitions(all -> StreamSupport.stream(Spliterators.spliteratorUnknownSize(all, 0), false).map(x -> READ).iterator()).collect();",
    "var OUT = spark.range(1, 5, 1, 2).map((MapFunction<Long, Long>) x -> READ, Encoders.LONG()).collectAsList();",
    'var OUT = spark.range(1, 5, 1, 2).select(udf((org.apache.spark.sql.api.java.UDF1<Long, Long>) x -> READ, DataTypes.LongType).apply(col("id"))).collectAsList();',
    f"var OUTs = {NUMBERS}; for (int i = 0; i < 3; i++) {{ int step = i; OUTs = OUTs.map(x -> step + READ); }} var OUT = OUTs.collect();",
]
