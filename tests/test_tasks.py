"""Cell code inside Spark tasks: the same answers in local mode and on executor JVMs."""

import os
import subprocess
import zipfile

import pytest

from servers import JARS, JAVA
from support import eventually, write_notebook

TWO = "sc.parallelize(List.of(1, 2), 2)"


@pytest.fixture(params=["kernel", "cluster"])
def spark(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("code", "result"),
    [
        (
            f'long wide = 2; double half = .5; char mark = 33; {TWO}.map(n -> {{ var text = ""; try {{ for (long i = 0; i < wide; i++) {{ int j = 0; j++; text += n * half * j; }} }} finally {{ text += mark; }} return text; }}).collect()',
            "[0.50.5!, 1.01.0!]",
        ),
        (f"int k = 10; {TWO}.map(n -> n * k).collect()", "[10, 20]"),
        (
            f'var names = Map.of(1, "a", 2, "b"); String look(int n) {{ return names.get(n); }} {TWO}.map(n -> look(n)).collect()',
            "[a, b]",
        ),
        (
            f"char c = 'x'; boolean b = true; double d = .5; String none = null; {TWO}.map(n -> \"\" + c + b + d + none).first()",
            "xtrue0.5null",
        ),
        (
            f"var total = sc.sc().longAccumulator(); var factor = sc.broadcast(7); {TWO}.foreach(n -> total.add(n * factor.value())); total.value()",
            "21",
        ),
        (
            f"var unrelated = new Object(); int step = 2; {TWO}.map(n -> n > 5 ? unrelated.hashCode() : step).collect()",
            "[2, 2]",
        ),
        (f"class Conf {{ static int limit = 1; }} Conf.limit = 5; {TWO}.map(n -> n + Conf.limit).collect()", "[6, 7]"),
        (
            f'class Reg {{ static final List<String> ALL = new ArrayList<>(); }} Reg.ALL.add("x"); {TWO}.map(n -> Reg.ALL.size()).collect()',
            "[1, 1]",
        ),
        (
            f"class Seed {{ static final long NOW = System.nanoTime(); }} {TWO}.map(n -> Seed.NOW).collect().equals(List.of(Seed.NOW, Seed.NOW))",
            "true",
        ),
        (
            f"class Base {{ static int shared; }} class Sub extends Base {{}} Sub.shared = 4; {TWO}.map(n -> Sub.shared).first()",
            "4",
        ),
        (
            f"class Fmt {{ static final java.time.format.DateTimeFormatter ISO = java.time.format.DateTimeFormatter.ISO_DATE; }} {TWO}.map(n -> Fmt.ISO.format(LocalDate.of(2020, 1, n))).first()",
            "2020-01-01",
        ),
        (
            f"class Memo {{ static transient Integer one; static int get() {{ if (one == null) one = 1; return one; }} }} {TWO}.map(n -> Memo.get()).collect()",
            "[1, 1]",
        ),
        (
            f"int base = 3; {TWO}.map(n -> IntStream.range(0, 50).parallel().map(i -> base).sum()).collect()",
            "[150, 150]",
        ),
        (
            f'record Toy(String name, int price) {{}} {TWO}.map(n -> new Toy("t", n)).repartition(1).map(Toy::price).reduce(Integer::sum)',
            "3",
        ),
        (
            'dbutils.fs.put("/tasks/in.txt", "a\\nb\\n", true); sc.textFile("/tasks/in.txt").map(s -> s + s).saveAsTextFile("/tasks/out"); spark.read().text("/tasks/out").count()',
            "2",
        ),
        (
            f'record Deep(double x) {{}} var deep = Map.of("a", List.of(List.of(new Deep(1.5)))); {TWO}.map(n -> deep.size()).first()',
            "1",
        ),
        (
            f"int lazy = 1; var made = {TWO}.mapPartitions(all -> new Iterator<Integer>() {{ public boolean hasNext() {{ return all.hasNext(); }} public Integer next() {{ return all.next() * lazy; }} }}); lazy = 10; made.map(n -> n + lazy).collect()",
            "[11, 12]",
        ),
        (
            f"int bonus = 1; var sums = {TWO}.map(n -> IntStream.range(0, 50).parallel().map(i -> bonus).sum()); bonus = 2; sums.collect()",
            "[50, 50]",
        ),
        (
            f"int scale = 1; var scaled = {TWO}; for (scale = 2; scale < 4; scale++) scaled = scaled.map(n -> n * scale); scaled.collect()",
            "[6, 12]",
        ),
        (
            "int tax = 1; interface Priced extends Serializable { int price(); } record Book(int net) implements Priced { public int price() { return net + tax; } } var prices = sc.<Priced>parallelize(List.of(new Book(5))).map(Priced::price); tax = 2; prices.collect()",
            "[6]",
        ),
        (
            "int order = -1; record Rank(int n) implements Comparable<Rank> { public int compareTo(Rank other) { return order * (n - other.n); } } sc.parallelize(List.of(new Rank(1), new Rank(2)), 2).top(1)",
            "[Rank[n=1]]",
        ),
        (
            f"class Open {{ static final Set<Long> IDS = new HashSet<>(spark.range(2).collectAsList()); }} {TWO}.filter(n -> Open.IDS.contains((long) n)).collect()",
            "[1]",
        ),
        (
            f'class App {{ static final SparkSession SESSION = SparkSession.builder().getOrCreate(); static String unit = "m"; static Object run() {{ return {TWO}.map(n -> n + unit).collect(); }} }} App.run()',
            "[1m, 2m]",
        ),
        (
            f"var squares = new HashMap<Integer, Integer>(); {TWO}.map(n -> squares.computeIfAbsent(n, key -> key * key)).collect()",
            "[1, 4]",
        ),
        (
            "record Expression(int n) {} record Decimal(Expression e) {} toDS(List.of(new Decimal(new Expression(4)))).repartition(1).map((MapFunction<Decimal, Expression>) d -> d.e(), encoder(Expression.class)).first()",
            "Expression[n=4]",
        ),
    ],
)
def test_tasks_see_the_notebook(spark, code, result):
    assert spark.value(code) == result


def test_code_keeps_the_values_that_it_was_handed_to_spark_with(spark):
    spark.run("long floor = 6; FilterFunction<Long> keep = v -> v >= floor; var kept = spark.range(10).filter(keep);")
    assert spark.value('floor = 9; kept.count() + " " + kept.collectAsList()') == "4 [6, 7, 8, 9]"
    assert spark.value("spark.range(10).filter(keep).count()") == "1"


def test_a_later_change_to_a_variables_object_does_not_show(spark):
    spark.run("""
        var allowed = new ArrayList<>(List.of(1L));
        var counters = Map.of("calls", sc.sc().longAccumulator());
        FilterFunction<Long> isAllowed = n -> { counters.get("calls").add(1); return allowed.contains(n); };
        var inTasks = spark.range(4).filter(isAllowed);
        var onDriver = toDS(List.of(1L, 2L)).filter(isAllowed);
        allowed.add(2L);""")
    seen = '"" + inTasks.collectAsList() + onDriver.collectAsList() + counters.get("calls").value()'
    assert spark.value(seen) == "[1][1]6"


def test_a_cache_is_used_only_for_the_same_values(spark):
    spark.run("""
        var wanted = new HashSet<>(Set.of(1L));
        var isWanted = udf((Long n) -> wanted.contains(n));
        Dataset<Long> pick() { return spark.range(5).where(isWanted.apply(col("id"))); }
        var cached = pick().cache();""")
    assert spark.value('cached.count() + " " + pick().storageLevel().useMemory()') == "1 true"
    assert spark.value('wanted.add(2L); pick().count() + " " + pick().storageLevel().useMemory()') == "2 false"
    spark.run("cached.unpersist();")


def test_a_registered_udf_takes_the_values_when_a_query_uses_it(spark):
    spark.run("""
        long width = 2;
        spark.udf().register("bucket", udf((Long n) -> n / width));
        spark.udf().register("most", udaf((List<Long> all) -> Collections.max(all) * width));
        String query = "SELECT bucket(id), most(id) FROM range(4) GROUP BY bucket(id) HAVING bucket(id) >= 0 ORDER BY bucket(id)";
        var early = spark.sql(query);""")
    assert (
        spark.value('width = 4; early.collectAsList() + " " + spark.sql(query).collectAsList()')
        == "[[0,2], [1,6]] [[0,12]]"
    )


def test_an_aggregator_keeps_its_values_and_its_name(spark):
    spark.run("""
        long weight = 2;
        class Weighted extends org.apache.spark.sql.expressions.Aggregator<Long, Long, Long> {
          public Long zero() { return 0L; }
          public Long reduce(Long sum, Long n) { return sum + n * weight; }
          public Long merge(Long a, Long b) { return a + b; }
          public Long finish(Long sum) { return sum; }
          public Encoder<Long> bufferEncoder() { return Encoders.LONG(); }
          public Encoder<Long> outputEncoder() { return Encoders.LONG(); }
        }
        var weighted = spark.range(4).select(new Weighted().toColumn());""")
    assert spark.value('weight = 3; weighted.first() + " " + weighted.columns()[0]').startswith("12 Weighted(")


def test_a_change_to_a_tasks_own_copy_is_told(spark):
    outcome = spark.run(f"var log = new ArrayList<Integer>(); {TWO}.map(n -> log.add(n)).count() + log.size()")
    assert (outcome.result, outcome.stream("stderr").count("their own copies of log")) == ("2", 1)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (
            f"var lock = new Object(); {TWO}.map(n -> lock.hashCode()).collect()",
            ["lock can't be sent", "Create it inside"],
        ),
        (
            f"IntUnaryOperator op = n -> n; {TWO}.map(n -> op.applyAsInt(n)).collect()",
            ["op can't be sent", "a lambda is not"],
        ),
        (f"{TWO}.map(n -> spark.range(n).count()).collect()", ["spark can't be used inside"]),
        (f"var frame = spark.range(1); {TWO}.map(n -> frame.count()).collect()", ["frame can't be used inside"]),
        (f"long sum = 0; {TWO}.foreach(n -> sum += n);", ["sum can't be assigned", "accumulator"]),
        (f"class Tally {{ static int n; }} {TWO}.foreach(n -> Tally.n++);", ["Tally.n can't be assigned"]),
        (
            f"var seen = new ArrayList<Integer>(); {TWO}.foreach(n -> seen.add(n));",
            ["seen can't be changed", "accumulator"],
        ),
        (
            f"class Ids {{ static final Set<Integer> ALL = new ConcurrentSkipListSet<>(); }} {TWO}.map(n -> Ids.ALL.add(n)).count()",
            ["Ids.ALL can't be changed", "transient"],
        ),
        (
            f"class Hook {{ static Runnable run; }} Hook.run = () -> {{}}; {TWO}.foreach(n -> Hook.run.run());",
            ["Hook.run can't be sent"],
        ),
        (
            f"class Vast implements Serializable {{ private void writeObject(ObjectOutputStream out) throws IOException {{ var part = new byte[1 << 20]; for (int i = 0; i < 1025; i++) out.write(part); }} }} var vast = new Vast(); {TWO}.map(n -> vast.hashCode()).count()",
            ["vast can't be sent", "over 1 GB"],
        ),
        (f"int[] box = {{0}}; {TWO}.foreach(n -> box[0] += n);", ["box can't be changed"]),
        (
            f"var hits = new java.util.concurrent.atomic.AtomicInteger(); {TWO}.foreach(n -> hits.addAndGet(n));",
            ["hits can't be changed"],
        ),
        (f"var bits = new BitSet(); {TWO}.foreach(n -> bits.set(n));", ["bits can't be changed"]),
        (
            "var wide = new ArrayList<>(IntStream.range(0, 99_999).boxed().toList()); sc.parallelize(List.of(1), 1).foreach(n -> wide.set(n, wide.get(n) + 1));",
            ["wide can't be changed"],
        ),
        (f"{TWO}.foreach(n -> System.exit(3));", ["System.exit(3)"]),
        (f"class Plain {{}} {TWO}.map(n -> new Plain()).collect()", ["Plain", "implements Serializable"]),
        (
            'var shout = udf((String s) ->\n  s.trim());\ndataFrame("s STRING", row((Object) null)).select(shout.apply(col("s"))).first()',
            ["NullPointerException", "at line 2: s.trim()"],
        ),
    ],
)
def test_what_cant_be_right_fails_by_name(spark, code, wanted):
    error = spark.error(code)
    assert all(part in error for part in wanted), error
    assert len(error.splitlines()) <= 12


@pytest.mark.parametrize(
    "key", ["new Key(size)", "size", 'new Tuple2<>("a", size)', "new Keys(List.of(size))", "new Bean(size)"]
)
def test_keys_that_hold_enums_meet_in_a_shuffle(spark, key):
    spark.run("""
        enum Size { S, M, L, XL }
        record Key(Size size) {}
        record Keys(List<Size> sizes) {}
        class Bean implements Serializable {
          final Size size;
          Bean(Size size) { this.size = size; }
          public boolean equals(Object other) { return other instanceof Bean bean && bean.size == size; }
          public int hashCode() { return Objects.hash(size); }
        }""")
    spark.run(f"""
        Object keyOf(Size size) {{ return {key}; }}
        var counts = {TWO}.flatMap(n -> {{
              Thread.sleep(300);
              // Equal JVMs that do equal work would give out equal identity hashes.
              for (int i = 0; i < n * 7; i++) new Object().hashCode();
              return List.of(Size.values()).iterator(); }})
            .mapToPair(size -> new Tuple2<>(keyOf(size), 1)).reduceByKey(Integer::sum, 7);""")
    assert spark.value('counts.values().collect() + " " + counts.lookup(keyOf(Size.M))') == "[2, 2, 2, 2] [2]"


def test_records_are_rows(spark):
    spark.run("""
        enum Colour { RED }
        record Part(String name, Integer count) {}
        record Kit(Colour colour, Part main, List<Part> spares, Map<String, List<Long>> codes, Set<Colour> others,
            BigDecimal price, LocalDate day, Instant at, LocalDateTime local, ZonedDateTime zoned, LocalTime time,
            Duration took, double weight) {}
        var kits = List.of(
            new Kit(Colour.RED, new Part("a", 1), Arrays.asList(new Part(null, null), null), Map.of("k", List.of(1L)), Set.of(Colour.RED),
                new BigDecimal("1.500000000000000000"), LocalDate.of(2020, 2, 29), Instant.EPOCH, LocalDateTime.of(2020, 1, 2, 3, 4),
                ZonedDateTime.parse("2020-01-01T00:00+01:00[Europe/Oslo]"), LocalTime.NOON, Duration.ofSeconds(90), 2.5),
            new Kit(null, null, null, null, null, null, null, null, null, null, null, null, 0));""")
    through_tasks = "toDS(kits).repartition(1).map((MapFunction<Kit, Kit>) kit -> kit, encoder(Kit.class))"
    assert spark.value(f"Set.copyOf({through_tasks}.collectAsList()).equals(Set.copyOf(kits))") == "true"
    for frame in (
        "spark.createDataFrame(kits, Kit.class)",
        "spark.createDataFrame(sc.parallelize(kits), Kit.class)",
        "spark.createDataset(kits, Encoders.bean(Kit.class))",
    ):
        assert spark.run(f'display({frame}.select("colour", "main.name", "day"));').rows == [
            ["RED", "a", "2020-02-29"],
            ["NULL"] * 3,
        ]


def test_udfs_infer_types_and_cast_arguments(spark):
    spark.run("""
        record Name(String first, String last) {}
        record Sale(double price, int units) {}
        spark.udf().register("seven", udf(() -> 7));
        spark.udf().register("plus", udf((Long a, Long b) -> a + b));
        spark.udf().register("three", udf((Integer a, Double b, String c) -> a + " " + b + " " + c));
        spark.udf().register("four", udf((Long a, Long b, Long c, LocalDate d) -> d.plusDays(a + b + c)));
        spark.udf().register("five", udf((Long a, Long b, Long c, Long d, Boolean e) -> e ? a + b + c + d : null));
        spark.udf().register("words", udf((String s) -> List.of(s.split(" "))));
        spark.udf().register("name", udf((List<String> w) -> new Name(w.get(0), w.get(1))));
        spark.udf().register("sizes", udf((Name n) -> Map.of(n.first(), List.of(n.last().length()))));
        spark.udf().register("middle", udaf((List<Double> v) -> v.stream().sorted().toList().get(v.size() / 2)));
        spark.udf().register("revenue", udaf((List<Sale> sales) -> sales.stream().mapToDouble(s -> s.price() * s.units()).sum()));""")
    scalars = "seven(), plus(id, 2), three(1, 2, 3), four(1, 1, 1, '2020-01-01'), five(1, 1, 1, 1, true), sizes(name(words('a bb')))"
    assert spark.sql(f"SELECT {scalars} FROM range(1, 2)") == [["7", "3", "1 2.0 3", "2020-01-04", "4", "{a -> [2]}"]]
    groups = "SELECT id % 2 odd, middle(nullif(id, 0)), revenue(id, 2) FROM range(0, 6, 1, 3) GROUP BY 1 ORDER BY 1"
    assert spark.sql(groups) == [["0", "4.0", "12.0"], ["1", "3.0", "18.0"]]


def test_interrupt_ends_busy_tasks(spark):
    code = f"""
        var started = {TWO}.foreachAsync(n -> {{ while (true) {{}} }});
        Thread.sleep(1500);
        System.out.println("go");
        started.get();"""
    assert spark.error(code, interrupt_on="go").startswith("Interrupted")
    # With every core held by a busy task, this would never run.
    assert spark.collect(spark.send(f"{TWO}.count()"), timeout=60).result == "2"


def test_a_jar_added_late_reaches_the_tasks(spark, tmp_path):
    (tmp_path / "Late.java").write_text("package late; public class Late { public static int n() { return 42; } }")
    subprocess.run([JAVA + "c", "-d", tmp_path, tmp_path / "Late.java"], check=True)
    with zipfile.ZipFile(tmp_path / "my late.jar", "w") as jar:
        jar.write(tmp_path / "late/Late.class", "late/Late.class")
    assert spark.run(f'%maven "{tmp_path}/my late.jar"').stream("stdout") == "Added my late.jar\n"
    assert spark.value(f"{TWO}.map(n -> new late.Late().n()).collect()") == "[42, 42]"


def test_a_folder_of_classes_reaches_the_tasks(spark, tmp_path):
    (tmp_path / "Loose.java").write_text("package loose; public class Loose { public static int n() { return 7; } }")
    subprocess.run([JAVA + "c", "-d", tmp_path / "classes", tmp_path / "Loose.java"], check=True)
    assert spark.value(f'%classpath "{tmp_path}/classes"\n{TWO}.map(n -> loose.Loose.n()).collect()') == "[7, 7]"


def test_a_local_mount_reaches_the_tasks(spark, tmp_path):
    spark.run(
        f'dbutils.fs.mount("file:{tmp_path}", "/mnt/tasks"); spark.range(0, 4, 1, 2).write().json("/mnt/tasks/out");'
    )
    assert len(list(tmp_path.glob("out/part-*"))) == 2
    spark.run("%fs unmount /mnt/tasks")


def test_asserts_are_checked_in_tasks(spark):
    assert "AssertionError: not 2" in spark.error(f'{TWO}.foreach(n -> {{ assert n < 2 : "not " + n; }});')


def test_a_killed_task_runs_its_cleanup(spark, tmp_path):
    spark.run(f'void mark(String name) throws Exception {{ Files.writeString(Path.of("{tmp_path}", name), ""); }}')
    request = spark.send(
        f'{TWO}.foreach(n -> {{ try {{ mark("in" + n); while (n > 0) if (n == 2) Thread.sleep(10); }} finally {{ Thread.sleep(500); mark("out" + n); }} }});'
    )
    eventually(lambda: (tmp_path / "in1").exists() and (tmp_path / "in2").exists())
    spark.manager.interrupt_kernel()
    assert spark.collect(request).reply["ename"] == "Interrupted"
    eventually(lambda: (tmp_path / "out1").exists() and (tmp_path / "out2").exists(), 30)


def test_an_added_jdbc_driver_is_found_everywhere(spark, tmp_path):
    (tmp_path / "Shop.java").write_text("""package shop;
        public class Shop extends org.sqlite.JDBC {
          static { try { java.sql.DriverManager.registerDriver(new Shop()); } catch (Exception e) { throw new Error(e); } }
          public static Class<?> find(String name) throws Exception { return Class.forName(name); }
          public boolean acceptsURL(String url) { return url.equals("jdbc:shop"); }
          public java.sql.Connection connect(String url, java.util.Properties p) throws java.sql.SQLException {
            if (acceptsURL(url)) org.slf4j.LoggerFactory.getLogger("shop").warn("connecting");
            return acceptsURL(url) ? super.connect("jdbc:sqlite::memory:", new java.util.Properties()) : null;
          }
        }""")
    libraries = os.pathsep.join(str(next(JARS.glob(f"*.{name}-*"))) for name in ("sqlite-jdbc", "slf4j-api"))
    subprocess.run([JAVA + "c", "-cp", libraries, "-d", tmp_path, tmp_path / "Shop.java"], check=True)
    with zipfile.ZipFile(tmp_path / "shop.jar", "w") as jar:
        jar.write(tmp_path / "shop/Shop.class", "shop/Shop.class")
        jar.writestr("META-INF/services/java.sql.Driver", "shop.Shop")
    spark.run(f"{TWO}.foreach(n -> java.sql.DriverManager.getDrivers()); java.sql.DriverManager.getDrivers();")
    spark.run(f'%maven "{tmp_path}/shop.jar"')

    opened = spark.run('java.sql.DriverManager.getConnection("jdbc:shop").isClosed()')
    assert (opened.result, opened.stream("stderr")) == ("false", "WARN shop: connecting\n")
    assert (
        spark.value(f'{TWO}.map(n -> java.sql.DriverManager.getConnection("jdbc:shop").isClosed()).collect()')
        == "[false, false]"
    )
    assert (
        spark.value('spark.read().jdbc("jdbc:shop", "(SELECT * FROM sqlite_master)", new Properties()).count()') == "0"
    )
    assert spark.value("record Mine() {} shop.Shop.find(Mine.class.getName()) == Mine.class") == "true"
    found = (
        'ServiceLoader.load(java.sql.Driver.class).stream().anyMatch(each -> each.type().getName().equals("shop.Shop"))'
    )
    assert spark.value(f"new java.util.concurrent.ForkJoinPool(1).submit(() -> {found}).get()") == "true"


def test_a_child_notebooks_code_and_variables_reach_the_tasks(spark):
    child = f'record Box(int n) {{}} int k = Integer.parseInt(dbutils.widgets.get("k")); dbutils.notebook.exit("" + {TWO}.map(n -> new Box(n * k)).collect());'
    write_notebook(spark.folder / "child.ipynb", child)
    both = 'Stream.of("3", "5").parallel().map(k -> dbutils.notebook.run("child", 0, Map.of("k", k))).toList()'
    assert spark.value(both) == "[[Box[n=3], Box[n=6]], [Box[n=5], Box[n=10]]]"


@pytest.mark.parametrize("where", ["kernel", "cluster"])
def test_javas_file_classes_have_dbfs(where, request):
    kernel = request.getfixturevalue(where)
    code = """new File("/dbfs/tmp/java/in").mkdirs();
try (var out = new FileWriter("/dbfs/tmp/java/in/a")) { out.write("io"); }
Files.move(Path.of("/dbfs/tmp/java/in/a"), Path.of("/dbfs/tmp/java/in/b"));
var inTask = sc.parallelize(List.of("/dbfs/tmp/java/in/b")).map(path -> Files.readString(Path.of(path))).first();
List.of(inTask, dbutils.fs.head("/tmp/java/in/b"), Files.list(Path.of("/dbfs/tmp/java/in")).toList())"""
    assert kernel.value(code) == "[io, io, [/dbfs/tmp/java/in/b]]"


def test_a_reference_to_the_drivers_stream_gets_a_hint(kernel):
    assert "x -> System.out.println(x)" in kernel.error("spark.range(1).foreach(System.out::println);")
