package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class PlainLambdasTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @BeforeAll
  static void makeData() {
    NOTEBOOK.run(
        "var words = toDS(List.of(\"a\", \"bb\", \"cc\")); var text = Encoders.STRING(); var seen = sc.sc().longAccumulator();");
  }

  @ParameterizedTest
  @Rows(
      """
      words.filter(w -> w.length() > 1).map(String::toUpperCase, text).collectAsList() ⇒ [BB, CC]
      words.flatMap(w -> List.of(w, w).iterator(), text).mapPartitions(all -> all, text).count() ⇒ 6
      words.reduce((a, b) -> a.compareTo(b) > 0 ? a : b) ⇒ cc
      words.foreach(w -> seen.add(w.length())); words.foreachPartition(all -> all.forEachRemaining(w -> seen.add(10))); seen.value() ⇒ 35
      words.groupByKey(String::length, Encoders.INT()).mapGroups((n, all) -> n + ":" + all.next().length(), text).sort("value").collectAsList() ⇒ [1:1, 2:2]
      words.groupByKey(w -> 1, Encoders.INT()).mapValues(String::length, Encoders.INT()).reduceGroups(Integer::sum).first() ⇒ (1,5)
      words.transform(all -> all.limit(1)).count() ⇒ 1
      words.filter((FilterFunction<String>) String::isEmpty).count() ⇒ 0
      interface Long2 extends scala.Function1<String, Object>, Serializable {} words.filter((Long2) w -> w.length() > 1).count() ⇒ 2
      """)
  void needNoCast(String cell, String value) {
    assertThat(NOTEBOOK.value(cell)).isEqualTo(value);
  }
}
