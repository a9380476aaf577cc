package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Objects that other kernels have serialized, under other class names. */
class StoredObjectsTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final Path STORED =
      SparkNotebook.CHECKOUT.resolve("workspace/src/test/resources/stored");

  @BeforeAll
  static void declareTheTypes() throws IOException {
    NOTEBOOK.run(Files.readString(STORED.resolve("cell.jsh")));
  }

  @Test
  void thoseOfTheFirstReleaseOpen() throws IOException {
    try (var zip = new ZipInputStream(Files.newInputStream(STORED.resolve("0.1.0.zip")))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = SparkNotebook.HOME.dbfs().resolve(entry.getName());
        if (!entry.isDirectory()) {
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
    }
    assertOpens("/stored");
  }

  @Test
  void theyOutliveARedefinitionThatKeepsTheFields() throws IOException {
    NOTEBOOK.run("save(\"/redefined\");");
    NOTEBOOK.run("record Note(String text, Mood mood) { int size() { return 1; } }");
    assertOpens("/redefined");
  }

  private static void assertOpens(String folder) {
    NOTEBOOK.run("String folder = \"" + folder + "\";");
    assertThat(
            NOTEBOOK.value(
                "sc.<Tally>objectFile(folder + \"/objects\").map(t -> t.count + \" \" + t.notes[0]).collect()"))
        .isEqualTo("[3 Note[text=kept, mood=CALM]]");
    assertThat(NOTEBOOK.value("count(folder, \"java\", Encoders.javaSerialization(Tally.class))"))
        .isEqualTo("[4 CALM]");
    assertThat(NOTEBOOK.value("count(folder, \"kryo\", Encoders.kryo(Tally.class))"))
        .isEqualTo("[4 CALM]");
  }
}
