package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.workspace.SparkNotebook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ReloadTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @TempDir static Path project;

  /** Takes each class's text, which begins {@code class Name}. */
  private static void build(String... classes) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of("-proc:none", "-d", project + "/classes", "-cp", project + "/classes"));
    for (String text : classes) {
      Path source = project.resolve(text.split("[ (]", -1)[1] + ".java");
      arguments.add(Files.writeString(source, "package reloaded; public " + text).toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
  }

  private static String add() {
    Outcome outcome = NOTEBOOK.run("%classpath " + project.resolve("classes"));
    return outcome.stdout() + outcome.stderr();
  }

  @Test
  void callersFollowAndOldValuesAreNamed() throws IOException {
    build(
        "class Rate { public static final int YEAR = 1; public static int percent() { return 19; } }",
        "record Price(int net) implements java.io.Serializable { public int gross() { return net + net * Rate.percent() / 100; } }",
        "class Finder { public static Object percent() throws Exception { return Class.forName(\"reloaded.Rate\", true, Finder.class.getClassLoader()).getMethod(\"percent\").invoke(null); } }",
        "class Counter { public static int calls; }");
    add();
    NOTEBOOK.run(
        "import reloaded.*; var old = new Price(100); Counter.calls = 3; int year() { return Rate.YEAR; } int gross(int net) { return new Price(net).gross(); }");
    assertThat(add()).isEqualTo("Nothing new to add.\n");

    build(
        "class Rate { public static final int YEAR = 2; public static int percent() { return 25; } public static int added() { return 1; } }");
    assertThat(NOTEBOOK.value("Rate.percent()")).isEqualTo("19");
    assertThat(add()).startsWith("Reloaded reloaded.Rate\n").contains("old");
    assertThat(
            NOTEBOOK.value(
                "List.of(gross(100), old.gross(), Rate.added(), Counter.calls, year(), Finder.percent())"))
        .isEqualTo("[125, 119, 1, 3, 2, 25]");
    assertThat(
            NOTEBOOK.value(
                "toDS(List.of(new Price(200))).map(Price::gross, Encoders.INT()).first()"))
        .isEqualTo("250");
  }
}
