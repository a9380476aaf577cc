package dev.kiln.kernel.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.TestNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ErrorReportsTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @Test
  void aCompileErrorShowsItsLineWithACaret() {
    assertThat(NOTEBOOK.error("int fine = 1;\nString s = \"🙂\" + missing;"))
        .isEqualTo(
            """
    CompileError: cannot find symbol
      symbol:   variable missing
      line 2: String s = "🙂" + missing;
                               ^""");
  }

  @Test
  void anErrorGivesTheLinesAndTheCauses() {
    String thrower =
        "throw new Error(\"top\", new IOException(\"mid\", new ArithmeticException(\"root\")));";
    String defining =
        NOTEBOOK.run("void fail(int n) {}\nvoid fail() {\n  " + thrower + "\n}").label();
    assertThat(NOTEBOOK.error("int before = 1;\nbefore++;\nfail();").lines())
        .containsExactly(
            "Error: top",
            "  at " + defining + " line 3: " + thrower,
            "  at line 3: fail();",
            "Caused by: IOException: mid",
            "Caused by: ArithmeticException: root");
    assertThat(NOTEBOOK.value("%trace"))
        .contains("at " + defining + " line 3", "java.lang.reflect.Method.invoke");
  }

  @Test
  void linesFollowACellThatIsEditedAndRunAgain() {
    NOTEBOOK.error("var broken = 1 / 0;");
    assertThat(NOTEBOOK.error("\n\nvar broken = 1 / 0;")).contains("at line 3: var broken");
  }
}
