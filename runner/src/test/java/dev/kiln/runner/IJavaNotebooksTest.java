package dev.kiln.runner;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IJavaNotebooksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      int n = 1; chart.draw(n, "a;"); // done | int n = 1; chart.draw(n, "a;") // done
      new Box<>(x -> { y = 1; }).all[0];      | new Box<>(x -> { y = 1; }).all[0]
      "a".trim();                             | "a".trim()
      total;                                  | total
      total = f();                            |
      List<String> names;                     |
      n++;                                    |
      if (a) f();                             |
      System.out.println(1);                  |
      import a.B;                             |
      """)
  void onlyALastExpressionLosesItsSemicolon(String cell, String fitted) {
    assertThat(IJavaNotebooks.showingItsValue(cell)).isEqualTo(requireNonNullElse(fitted, cell));
  }
}
