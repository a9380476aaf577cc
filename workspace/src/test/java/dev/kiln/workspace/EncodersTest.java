package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class EncodersTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final String NESTED =
      """
      record Span(int start, int stop) {}
      record Plan(Trip trip) {}
      class Trip implements Serializable {
        private String title;
        private List<Span> spans;
        public String getTitle() { return title; }
        public void setTitle(String value) { title = value; }
        public List<Span> getSpans() { return spans; }
        public void setSpans(List<Span> value) { spans = value; }
      }
      """;

  @ParameterizedTest
  @Rows(
      """
      dataFrame("a INT", row(1), row("x")) ⇒ row 2, column a is INT, and can't hold the String x
      dataFrame("a INT", row(1.5)) ⇒ can't hold the Double 1.5
      dataFrame("a INT", row(1, 2)) ⇒ row 1 has 2 values, for 1 columns
      record Loose(Object any) {} encoder(Loose.class) ⇒ (in Loose.any)
      record Node(Node next) {} encoder(Node.class) ⇒ Node contains itself
      toDS(List.of()) ⇒ toDS(list, Type.class)
      class Bare implements Serializable { int n; } spark.createDataFrame(List.of(new Bare()), Bare.class) ⇒ Bare would give no columns
      class Bare implements Serializable { int n; } Encoders.bean(Bare.class) ⇒ Bare would give no columns
      class Bare implements Serializable { int n; } class Holds { public Bare getBare() { return null; } } Encoders.bean(Holds.class) ⇒ Bare would give no columns
      record None() {} toDS(List.of(new None())) ⇒ None would give no columns
      record Gap(int from, int to) {} spark.range(1).select(udf((Gap g) -> g.to()).apply(expr("named_struct('from', 1, 'until', 2)"))) ⇒ one field named to, and was given one with from, until
      """)
  void rowsThatDoNotFitAreRefused(String cell, String wanted) {
    assertThat(NOTEBOOK.error(cell)).contains(wanted);
  }

  @Test
  void variablesNamedLikePackagesDoNotBreakUdfs() {
    assertThat(
            NOTEBOOK.value(
                "String org = \"a\"; int dev = 1, scala = 3; udf((Long n) -> n).deterministic() + org + dev"))
        .isEqualTo("truea1");
  }

  @Test
  void aRegisteredUdfKeepsItsDefinitionAndIsNamed() {
    NOTEBOOK.run("int rate() { return 5; }");
    NOTEBOOK.run("spark.udf().register(\"rated\", udf((Integer n) -> n * rate()));");
    assertThat(NOTEBOOK.run("int rate() { return 9; }").stderr())
        .startsWith("The registered UDF rated keeps the earlier definition of rate.")
        .hasLineCount(1);
    assertThat(NOTEBOOK.sql("SELECT rated(1)")).containsExactly("5");
  }

  @ParameterizedTest
  @Rows(
"""
(Span s) -> "" + s ⇒ named_struct('stop', 9, 'START', 2, 'more', 'x') ⇒ Span[start=2, stop=9]
(Span s) -> "" + s ⇒ struct(2, 9) ⇒ Span[start=2, stop=9]
(Span s) -> "" + s ⇒ if(id > 0, named_struct('stop', 9, 'start', 2), NULL) ⇒ null
(List<Span> s) -> "" + s ⇒ array(named_struct('stop', 9, 'start', 2)) ⇒ [Span[start=2, stop=9]]
(Map<Span, Span> s) -> "" + s ⇒ map(named_struct('stop', 9, 'start', 2), named_struct('stop', 4, 'start', 3)) ⇒ {Span[start=2, stop=9]=Span[start=3, stop=4]}
(Trip t) -> t.getTitle() + t.getSpans() ⇒ named_struct('title', 'a', 'spans', array(named_struct('stop', 9, 'start', 2))) ⇒ a[Span[start=2, stop=9]]
""")
  void aUdfTakesStructsByName(String lambda, String argument, String result) {
    NOTEBOOK.run(
        NESTED + "var takes = udf(" + lambda + "); spark.udf().register(\"takes\", takes);");
    assertThat(
            NOTEBOOK.value(
                "spark.range(1).select(takes.apply(expr(\"" + argument + "\"))).first().get(0)"))
        .isEqualTo(result);
    assertThat(NOTEBOOK.sql("SELECT takes(" + argument + ") FROM range(1)"))
        .containsExactly(result);
  }

  @ParameterizedTest
  @Rows(
"""
toDS(trips)
spark.createDataset(trips, Encoders.bean(Trip.class))
spark.createDataFrame(trips, Trip.class)
spark.createDataFrame(sc.parallelize(trips), Trip.class)
toDS(List.of(new Plan(trips.get(0)))).map((MapFunction<Plan, Trip>) Plan::trip, Encoders.bean(Trip.class))
""")
  void recordsAndBeansNestInEachOther(String dataset) {
    NOTEBOOK.run(
        NESTED
            + "var trips = List.of(new Trip()); trips.get(0).setTitle(\"a\"); trips.get(0).setSpans(List.of(new Span(1, 2)));");
    assertThat(NOTEBOOK.value(dataset + ".toJSON().first()"))
        .isEqualTo("{\"spans\":[{\"start\":1,\"stop\":2}],\"title\":\"a\"}");
  }

  @Test
  void staticImportsLeaveSparksTypesAndFunctionsInReach() {
    NOTEBOOK.run(
        "import static org.apache.spark.sql.types.DataTypes.*; import static java.lang.Math.*;");
    assertThat(NOTEBOOK.value("(LongType instanceof LongType) + \" \" + abs(-1) + abs(lit(2))"))
        .isEqualTo("true 1abs(2)");
  }
}
