package dev.kiln.junit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.TestAbortedException;

class KilnNotebooksTest {
  @Test
  void eachCellIsATest(@TempDir Path folder) throws Throwable {
    Path kiln = Path.of("../cli/target/kiln/bin/kiln");
    assumeTrue(Files.exists(kiln), "scripts/build makes the installation first");
    System.setProperty("kiln", kiln.toString());
    List<String> cells =
        List.of("var who = dbutils.widgets.get(\"who\");", "throw new Error(who);", "1");
    Files.writeString(
        folder.resolve("n.java"),
        "// Databricks notebook source\n" + String.join("\n// COMMAND ----------\n", cells));

    var notebook =
        (DynamicContainer) KilnNotebooks.in(folder).param("who", "a=b").tests().toList().get(0);
    List<DynamicTest> tests = notebook.getChildren().map(DynamicTest.class::cast).toList();
    tests.get(0).getExecutable().execute();
    assertThatThrownBy(tests.get(1).getExecutable()::execute).hasMessageStartingWith("Error: a=b");
    assertThatThrownBy(tests.get(2).getExecutable()::execute)
        .isInstanceOf(TestAbortedException.class);
  }
}
