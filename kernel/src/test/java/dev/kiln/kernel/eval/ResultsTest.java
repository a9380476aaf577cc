package dev.kiln.kernel.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.kernel.testing.TestNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class ResultsTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @ParameterizedTest
  @Rows(
      """
      1 + 1 ⇒ 2
      1 + 1;
      "a" // b; ⇒ a
      "a"; // b
      /* only a comment */
      null ⇒ null
      new int[][] {{1}, {2, 3}} ⇒ [[1], [2, 3]]
      System.gc()
      int one = 1, two = 2; ⇒ two: int = 2
      var lines = "a\\nb" ⇒ lines: String = a\\nb
      Map<String, List<? extends Number>> nested = Map.of(); ⇒ nested: Map<String, List<? extends Number>> = {}
      \"""
        %sql is text
        !so is this\""" ⇒ %sql is text
        !so is this
      int y = 0; if (y > 0) y = 1;
        else y = 2;
        do { y++; }
        while (y < 5);
        y ⇒ 5
      switch (2) { case 1 -> "a"; default -> "b"; } ⇒ b
      Function<Integer, Optional<Integer>> f = Optional::of; f.apply(1) ⇒ Optional[1]
      var first = twice(2); int twice(int n) { return half(n) * 4; } int half(int n) { return n / 2; } first ⇒ 4
      class Team { List<Member> all = List.of(); } class Member { Team team = new Team(); } new Member().team.all ⇒ []
      var early = new Later(3).n(); record Later(int n) {} early ⇒ 3
      int f() { return 1; } int was = f(); int f() { return 2; } was + f() ⇒ 3
      sealed interface Res {} record Ok(int v) implements Res {} record Err() implements Res {} (Res) new Ok(7) ⇒ Ok[v=7]
      """)
  void aCellGivesItsLastValue(String cell, String result) {
    assertThat(NOTEBOOK.value(cell)).isEqualTo(result);
  }

  @Test
  void linesMayEndAsOnWindows() {
    assertThat(NOTEBOOK.value("int r = 11\r\n%4;\r\nr\r\n")).isEqualTo("3");
  }

  @Test
  void aHugeValueEchoesOnOneShortLine() {
    assertThat(NOTEBOOK.value("var many = IntStream.range(0, 1_000_000).boxed().toList();"))
        .startsWith("many: List<Integer> = [0, 1, 2")
        .endsWith("… (truncated, 1000000 elements)")
        .hasSizeLessThan(300);
  }

  @Test
  void aCellMayBeLong() {
    assertThat(NOTEBOOK.value("int steps = 0;\n" + "steps += 1;\n".repeat(3000) + "steps"))
        .isEqualTo("3000");
  }

  @Test
  void varsListsVariables() {
    NOTEBOOK.run("double listed = 1.5; 42");
    assertThat(NOTEBOOK.value("%vars").lines())
        .contains("listed: double = 1.5")
        .noneMatch(line -> line.startsWith("$"));
  }

  @Test
  void timeRunsJava() {
    Outcome timed = NOTEBOOK.run("%time 1 + 2");
    assertThat(timed.value()).isEqualTo("3");
    assertThat(timed.stdout()).startsWith("Wall time: ");
  }
}
