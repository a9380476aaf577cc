package dev.kiln.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunParametersTest {
  @Test
  void oneNotebookOfARunMustHaveEachName(@TempDir Path folder) throws IOException {
    String header = "-- Databricks notebook source\n";
    Files.writeString(folder.resolve("a.sql"), header + "CREATE WIDGET TEXT day DEFAULT ''");
    Files.writeString(folder.resolve("b.sql"), header + "SELECT `date` FROM t WHERE a = :n");
    List<Notebook> both =
        NotebookFiles.find(folder).stream().map(NotebookFiles.Found::notebook).toList();

    assertThat(RunParameters.of(Map.of("day", "1", "n", "2"), both))
        .allMatch(each -> each.problemBeforeRun().isEmpty());
    // A column of that name in another notebook doesn't let this one run on its default.
    assertThat(RunParameters.of(Map.of("date", "1"), both).get(0).problemBeforeRun())
        .contains("There is no parameter date. The notebook has: day");
  }
}
