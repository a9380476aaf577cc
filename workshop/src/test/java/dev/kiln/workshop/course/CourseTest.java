package dev.kiln.workshop.course;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.formats.Ipynb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CourseTest {
  private static final String LESSON =
      """
      {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
        {"cell_type": "code", "metadata": {"tags": ["%s"]}, "source": "%%sql\\nSELECT * FROM t WHERE a < 'b'"},
        {"cell_type": "code", "metadata": {}, "source": "check(\\"Both\\", 1, 1); check(\\"%s\\", 1, 1);"}]}
      """;

  @TempDir Path folder;
  @TempDir Path out;

  @BeforeEach
  void write() throws IOException {
    Files.writeString(folder.resolve("a.ipynb"), LESSON.formatted("solution", "First"));
    Files.writeString(
        folder.resolve("b.ipynb"), LESSON.formatted("exercise", "Second").replace("t WHERE", "u"));
  }

  @Test
  void aReportOrAnExportWithASolutionIsWithheld() throws IOException {
    Files.writeString(
        folder.resolve("report.HTML"),
        "<pre>%sql\n<b>SELECT</b> * FROM t WHERE a &lt; &#39;b&#39;</pre>");
    Files.writeString(
        folder.resolve("a.java"), "// MAGIC %sql\r\n// MAGIC SELECT * FROM t WHERE a < 'b'");
    Files.writeString(folder.resolve("answers.sql"), "SELECT *\nFROM t\nWHERE a < 'b';");
    String model =
        "{\"version\": \"NotebookV1\", \"commands\": [{\"command\": \"SELECT * FROM t WHERE a < b\"}]}";
    Files.writeString(
        folder.resolve("export.html"),
        "__DATABRICKS_NOTEBOOK_MODEL = '"
            + Base64.getEncoder().encodeToString(model.getBytes(UTF_8))
            + "'");
    Files.writeString(folder.resolve("notes.md"), "SELECT * FROM t");

    assertThat(Course.at(folder).writeHandOuts(out.resolve("seat"), out.resolve("data")))
        .containsExactly(
            "a.ipynb, without its 1 solution cell",
            "a.java is withheld: it holds a solution",
            "answers.sql is withheld: it holds a solution",
            "b.ipynb, whole: it has checks, but no cell is tagged solution",
            "export.html is withheld: it holds a solution",
            "notes.md",
            "report.HTML is withheld: it holds a solution");
    assertThat(out.resolve("seat").toFile().list()).containsOnly("a.ipynb", "b.ipynb", "notes.md");
  }

  @Test
  void aNameThatTwoNotebooksUseIsTwoChecks() throws IOException {
    assertThat(Course.at(folder).checks())
        .containsExactly("Both (a.ipynb)", "First", "Both (b.ipynb)", "Second");
    Course.at(folder).writeHandOuts(out.resolve("seat"), out.resolve("data"));
    assertThat(Ipynb.read(out.resolve("seat/b.ipynb")).cells().get(1).source())
        .isEqualTo("check(\"Both (b.ipynb)\", 1, 1); check(\"Second\", 1, 1);");
  }
}
