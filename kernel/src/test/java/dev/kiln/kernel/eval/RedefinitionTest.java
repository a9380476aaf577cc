package dev.kiln.kernel.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.kernel.testing.TestNotebook;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class RedefinitionTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @Test
  void otherVariablesStayAndThoseThatHoldTheOldDefinitionAreNamed() {
    NOTEBOOK.run(
        "int rate() { return 5; } int k = 2; var fee = rate(); IntSupplier cost = () -> rate() * k;");
    NOTEBOOK.run("int doubled() { return 2 * rate(); }");
    assertThat(NOTEBOOK.run("int rate() { return 9; }").stderr())
        .startsWith("cost keeps the earlier definition of rate.")
        .hasLineCount(1);
    assertThat(NOTEBOOK.value("int k = 3; List.of(fee, cost.getAsInt(), doubled())"))
        .isEqualTo("[5, 15, 18]");
  }

  @Test
  void aRecordKeepsItsInstancesThroughRerunsImportsAndChanges() {
    NOTEBOOK.run(
        "record Point(int x) {} var points = List.of(new Point(3)); Point corner = new Point(4);");
    for (String harmless :
        List.of(
            "record Point(int x) {}", "import java.time.format.*;", "\nrecord  Point(int x) { }")) {
      assertThat(NOTEBOOK.run(harmless).stderr()).isEmpty();
      assertThat(NOTEBOOK.value("points.get(0).equals(new Point(3))")).isEqualTo("true");
    }
    assertThat(NOTEBOOK.run("record Point(int x, int y) {}").stderr())
        .contains("points keeps the earlier definition of Point", "corner keeps");
    assertThat(NOTEBOOK.value("points.get(0).x() + corner.x() + new Point(1, 2).y()"))
        .isEqualTo("9");
  }

  @Test
  void aSealedFamilyCanGrow() {
    String family = "sealed interface Shape {} record Dot() implements Shape {}";
    NOTEBOOK.run(family + " Shape shape = new Dot();");
    assertThat(
            NOTEBOOK.value(
                family
                    + " record Bar(int n) implements Shape {} (Shape) new Bar(1) + \" \" + shape"))
        .isEqualTo("Bar[n=1] Dot[]");
  }

  @Test
  void aCellOfMethodsCanChangeTheirSignatures() {
    NOTEBOOK.run("int outer() { return inner(); } int inner() { return 1; }");
    assertThat(
            NOTEBOOK.value(
                "String outer() { return inner(); } String inner() { return \"s\"; } outer()"))
        .isEqualTo("s");
  }

  @Test
  void aRedeclarationCanUseTheOldValue() {
    NOTEBOOK.run("var text = \"a\";");
    assertThat(NOTEBOOK.error("var text = text + \"b\";")).contains("self-referencing");
    assertThat(NOTEBOOK.value("String text = text + \"b\";")).isEqualTo("text: String = ab");
    assertThat(NOTEBOOK.error("Object text = text;")).contains("another name");
    assertThat(NOTEBOOK.error("Object again() { return text; } Object text = again();"))
        .contains("another name");
    assertThat(NOTEBOOK.value("text.length()")).isEqualTo("2");
  }

  @ParameterizedTest
  @Rows(
      """
      int held = "a";
      String held = String.valueOf(1 / 0);
      Nope held;
      int keep() { return "a"; }
      """)
  void aFailedRedefinitionKeepsTheOldOne(String bad) {
    NOTEBOOK.run("int held = 7; int keep() { return held; }");
    NOTEBOOK.error(bad);
    assertThat(NOTEBOOK.value("held + keep()")).isEqualTo("14");
  }

  @Test
  void aVariableThatNeverGotItsValueDoesNotReadAsZero() {
    NOTEBOOK.error("int unborn = 1 / 0;");
    assertThat(NOTEBOOK.error("unborn")).contains("cannot find symbol");
  }

  @Test
  void aMethodMayWaitForALaterCell() {
    String waiting = "waits can't be used until this is declared: method awaited(int)";
    assertThat(NOTEBOOK.run("int waits() { return awaited(3); }").stderr())
        .isEqualTo(waiting + "\n");
    assertThat(NOTEBOOK.error("waits()")).contains(waiting);
    assertThat(NOTEBOOK.value("int awaited(int n) { return n; } waits()")).isEqualTo("3");
  }
}
