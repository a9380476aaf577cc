import pytest


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("1 + 1", "2"),
        ("1 + 1;", None),
        ('"a" // b;', "a"),
        ('"a"; // b', None),
        ("/* only a comment */", None),
        ("null", "null"),
        ("new int[][] {{1}, {2, 3}}", "[[1], [2, 3]]"),
        ("System.gc()", None),
        ("int one = 1, two = 2;", "two: int = 2"),
        ('var lines = "a\\nb"', "lines: String = a\\nb"),
        ("Map<String, List<? extends Number>> nested = Map.of();", "nested: Map<String, List<? extends Number>> = {}"),
        ("int r = 11\r\n%4;\r\nr\r\n", "3"),
        ('"""\n%sql is text\n!so is this"""', "%sql is text\n!so is this"),
        ("int y = 0; if (y > 0) y = 1;\nelse y = 2;\ndo { y++; }\nwhile (y < 5);\ny", "5"),
        ('switch (2) { case 1 -> "a"; default -> "b"; }', "b"),
        ("Function<Integer, Optional<Integer>> f = Optional::of; f.apply(1)", "Optional[1]"),
        ("var first = twice(2); int twice(int n) { return half(n) * 4; } int half(int n) { return n / 2; } first", "4"),
        (
            "class Team { List<Member> all = List.of(); } class Member { Team team = new Team(); } new Member().team.all",
            "[]",
        ),
        ("var early = new Later(3).n(); record Later(int n) {} early", "3"),
        ("int f() { return 1; } int was = f(); int f() { return 2; } was + f()", "3"),
        (
            "sealed interface Res {} record Ok(int v) implements Res {} record Err() implements Res {} (Res) new Ok(7)",
            "Ok[v=7]",
        ),
        ('String org = "a"; int dev = 1, scala = 3; udf((Long n) -> n).deterministic() + org + dev', "truea1"),
    ],
)
def test_results(kernel, code, result):
    assert kernel.value(code) == result


def test_a_huge_value_echoes_on_one_short_line(kernel):
    echo = kernel.value("var many = IntStream.range(0, 1_000_000).boxed().toList();")
    assert echo.startswith("many: List<Integer> = [0, 1, 2")
    assert echo.endswith("… (truncated, 1000000 elements)")
    assert len(echo) < 300


def test_a_long_cell(kernel):
    assert kernel.value("int steps = 0;\n" + "steps += 1;\n" * 3000 + "steps") == "3000"


def test_vars_lists_variables(kernel):
    kernel.run("double listed = 1.5; 42")
    listing = kernel.value("%vars").splitlines()
    assert "listed: double = 1.5" in listing
    assert not [line for line in listing if line.startswith("$")]


def test_redefining_leaves_other_variables_and_names_those_that_hold_the_old(kernel):
    kernel.run("int rate() { return 5; } int k = 2; var fee = rate(); IntSupplier cost = () -> rate() * k;")
    kernel.run('int doubled() { return 2 * rate(); } spark.udf().register("rated", udf((Integer n) -> n * rate()));')
    notices = kernel.run("int rate() { return 9; }").stream("stderr").splitlines()
    assert [notice.split(" keeps the earlier definition of rate.")[0] for notice in notices] == [
        "cost",
        "The registered UDF rated",
    ]
    assert kernel.value("int k = 3; List.of(fee, cost.getAsInt(), doubled())") == "[5, 15, 18]"
    assert kernel.sql("SELECT rated(1)") == [["5"]]


def test_a_record_keeps_its_instances_through_reruns_imports_and_changes(kernel):
    kernel.run("record Point(int x) {} var points = List.of(new Point(3)); Point corner = new Point(4);")
    for harmless in ("record Point(int x) {}", "import java.time.format.*;", "\nrecord  Point(int x) { }"):
        assert kernel.run(harmless).stream("stderr") == ""
        assert kernel.value("points.get(0).equals(new Point(3))") == "true"
    notices = kernel.run("record Point(int x, int y) {}").stream("stderr")
    assert "points keeps the earlier definition of Point" in notices
    assert "corner keeps" in notices
    assert kernel.value("points.get(0).x() + corner.x() + new Point(1, 2).y()") == "9"
    assert "mixes its two versions" in kernel.error("Point mixed = corner;")


def test_a_sealed_family_can_grow(kernel):
    family = "sealed interface Shape {} record Dot() implements Shape {}"
    kernel.run(family + " Shape shape = new Dot();")
    assert (
        kernel.value(family + ' record Bar(int n) implements Shape {} (Shape) new Bar(1) + " " + shape')
        == "Bar[n=1] Dot[]"
    )


def test_a_cell_of_methods_can_change_their_signatures(kernel):
    kernel.run("int outer() { return inner(); } int inner() { return 1; }")
    assert kernel.value('String outer() { return inner(); } String inner() { return "s"; } outer()') == "s"


def test_a_redeclaration_can_use_the_old_value(kernel):
    kernel.run('var text = "a";')
    assert "leave out var" in kernel.error('var text = text + "b";')
    assert kernel.value('String text = text + "b";') == "text: String = ab"
    assert "another name" in kernel.error("Object text = text;")
    assert "another name" in kernel.error("Object again() { return text; } Object text = again();")
    assert kernel.value("text.length()") == "2"


@pytest.mark.parametrize(
    "bad", ['int held = "a";', "String held = String.valueOf(1 / 0);", "Nope held;", 'int keep() { return "a"; }']
)
def test_a_failed_redefinition_keeps_the_old_one(kernel, bad):
    kernel.run("int held = 7; int keep() { return held; }")
    kernel.error(bad)
    assert kernel.value("held + keep()") == "14"


def test_a_variable_that_never_got_its_value_doesnt_read_as_zero(kernel):
    kernel.error("int unborn = 1 / 0;")
    assert "cannot find symbol" in kernel.error("unborn")


def test_a_method_may_wait_for_a_later_cell(kernel):
    waiting = "waits can't be used until this is declared: method awaited(int)"
    assert kernel.run("int waits() { return awaited(3); }").stream("stderr") == waiting + "\n"
    assert waiting in kernel.error("waits()")
    assert kernel.value("int awaited(int n) { return n; } waits()") == "3"


def test_a_compile_error_shows_its_line_with_a_caret(kernel):
    assert kernel.error('int fine = 1;\nString s = "🙂" + missing;').splitlines() == [
        "CompileError: cannot find symbol",
        "  symbol:   variable missing",
        '  line 2: String s = "🙂" + missing;',
        "                           ^",
    ]


def test_an_error_gives_the_lines_and_the_causes(kernel):
    defined = kernel.run(
        'void fail(int n) {}\nvoid fail() {\n  throw new Error("top", new IOException("mid", new ArithmeticException("root")));\n}'
    )
    count = defined.reply["execution_count"]
    assert kernel.error("int before = 1;\nbefore++;\nfail();").splitlines() == [
        "Error: top",
        f'  at In[{count}] line 3: throw new Error("top", new IOException("mid", new ArithmeticException("root")));',
        "  at line 3: fail();",
        "Caused by: IOException: mid",
        "Caused by: ArithmeticException: root",
    ]
    trace = kernel.value("%trace")
    assert f"at In[{count}] line 3" in trace
    assert "java.lang.reflect.Method.invoke" in trace


def test_lines_follow_a_cell_that_is_edited_and_run_again(kernel):
    kernel.error("var broken = 1 / 0;")
    assert "at line 3: var broken" in kernel.error("\n\nvar broken = 1 / 0;")


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("System.exit(73);", "System.exit(73)"),
        ("Runtime.getRuntime().halt(5);", "System.exit(5)"),
        ("IntConsumer quit = System::exit; quit.accept(6);", "System.exit(6)"),
        ("int down(int n) { return down(n + 1) + 1; } down(0)", "StackOverflowError"),
        ("new long[Integer.MAX_VALUE - 8][]", "spark.driver.memory"),
        (
            'var e = new Exception(); for (int i = 0; i < 99; i++) e = new Exception("n" + i, e); throw e;',
            "more causes",
        ),
        ("spark.range(3).map(v -> v + 1, Encoders.LONG())", "map((MapFunction<In, Out>) x -> ...)"),
        ("udf(s -> s.length())", "udf((String s) ->"),
        ("udf(s -> s)", "udf((String s) ->"),
        ("udf((int n) -> n)", "boxed types"),
        ("var untyped = x -> x;", "needs a type"),
        ("%sql SELECT split('a', ',')[2]", "get(array, i)"),
        ("%sql SELECT CAST('x' AS INT)", "try_cast"),
        ('spark.range(1).select("di")', "`id`"),
        ("%slq SELECT 1", "Did you mean %sql?"),
        ("%python\nprint(1)", "can't run %python"),
    ],
)
def test_a_mistake_is_told_in_few_lines_and_the_kernel_lives(kernel, code, wanted):
    error = kernel.error(code)
    assert wanted in error
    assert len(error.splitlines()) <= 12
    assert "JShell" not in error
    assert kernel.value("1") == "1"


def test_time_runs_java_or_another_magic(kernel):
    timed = kernel.run("%time 1 + 2")
    assert timed.result == "3"
    assert timed.stream("stdout").startswith("Wall time: ")
    assert kernel.run("%%time\n%sql SELECT 4").rows == [["4"]]


def test_help_names_each_magic(kernel):
    names = [line.split()[0] for line in kernel.value("%help").splitlines() if line.startswith("%")]
    assert {"%fs", "%sh", "%sql", "%md", "%maven", "%time", "%vars", "%trace", "%help"} <= set(names)
