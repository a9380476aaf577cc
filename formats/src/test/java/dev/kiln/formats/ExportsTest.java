package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportsTest {
  private static final String MODEL =
      """
      {"version": "NotebookV1", "language": "scala", "commands": [
        {"position": 2.5, "command": "1 + é", "commandTitle": "Sum", "subtype": "command"},
        {"position": 2, "command": "leftover", "subtype": "script"},
        {"position": 1, "command": "%md # A", "subtype": "command"}]}""";

  private static final List<String> CELLS =
      List.of("markdown # A {}", "code %scala\n1 + é {\"title\":\"Sum\"}");

  @TempDir Path folder;

  @Test
  void everyFormGivesTheSameCells() throws IOException {
    String source =
        "// Databricks notebook source exported at noon\n// MAGIC %md\n// MAGIC # A\n\n// COMMAND ----------\n\n// DBTITLE 1,Sum\n1 + é\n";
    String encoded =
        Base64.getEncoder()
            .encodeToString(URLEncoder.encode(MODEL, UTF_8).replace("+", "%20").getBytes(UTF_8));
    Files.writeString(folder.resolve("a.scala"), source.replace('\n', '\r'));
    Files.writeString(
        folder.resolve("b.SCALA"),
        "\uFEFF" + source.replace("-\n", "-  \n").replace("\n", "\r\n") + " \r\n\r\n");
    Files.writeString(
        folder.resolve("c.html"),
        "<script>var __DATABRICKS_NOTEBOOK_MODEL = '" + encoded + "';</script>");
    Files.writeString(
        folder.resolve("d.html"),
        "<script>var __DATABRICKS_NOTEBOOK_MODEL = " + MODEL + ";</script>");
    Files.writeString(
        folder.resolve("a.ipynb"),
        """
        {"nbformat": 4, "metadata": {"application/vnd.databricks.v1+notebook": {"language": "scala"}}, "cells": [
          {"cell_type": "markdown", "source": "# A"},
          {"cell_type": "code", "source": "1 + é", "metadata": {"application/vnd.databricks.v1+cell": {"title": "Sum"}}}]}""");
    archive("x/e.scala", MODEL.getBytes(UTF_8), 1);

    List<NotebookFiles.Found> found = NotebookFiles.find(folder);
    assertThat(found)
        .map(NotebookFiles.Found::name)
        .containsExactlyInAnyOrder("a", "a (2)", "b", "c", "d", "x/e");
    assertThat(found).allSatisfy(each -> assertThat(describe(each.notebook())).isEqualTo(CELLS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"../e.sql", "a/../../e.sql", "/tmp/e.sql", "a\\..\\..\\e.sql"})
  void anEntryThatClimbsOutIsRefused(String name) throws IOException {
    Path archive = archive(name, MODEL.getBytes(UTF_8), 1);
    assertThatThrownBy(() -> NotebookFiles.find(archive)).hasMessageContaining("would climb out");
  }

  @Test
  void anExportInUtf16IsRefusedAndNotPassedOver() throws IOException {
    Files.writeString(folder.resolve("a.sql"), "-- Databricks notebook source\nSELECT 1", UTF_16);
    assertThatThrownBy(() -> NotebookFiles.find(folder)).hasMessageContaining("a.sql is not UTF-8");
  }

  @Test
  void anArchiveThatExpandsTooFarIsRefused() throws IOException {
    Path archive = archive("e.sql", new byte[1 << 20], (DbcArchive.MAX_BYTES >> 20) + 1);
    assertThatThrownBy(() -> NotebookFiles.find(archive)).hasMessageContaining("500 MB");
  }

  @Property(seed = "1", tries = 1000)
  void exportThenImportGivesTheSameCells(@ForAll("notebooks") Notebook notebook)
      throws IOException {
    String source = SourceFormat.write(notebook);
    for (String saved : List.of(source, source.replace("\n", "\r\n"))) {
      assertThat(describe(SourceFormat.parse(saved, "java", "").orElseThrow()))
          .as(source)
          .isEqualTo(describe(notebook));
    }
  }

  @Provide
  Arbitrary<Notebook> notebooks() {
    Arbitrary<String> text =
        Arbitraries.of(
                "a",
                " ",
                "\n",
                "%md",
                "%sql",
                "%java",
                "!",
                "é",
                "// MAGIC",
                "// COMMAND ----------",
                "// DBTITLE 1,",
                "// KILN {}")
            .list()
            .ofMaxSize(5)
            .map(parts -> String.join("", parts));
    Arbitrary<Consumer<Notebook>> cell =
        Combinators.combine(
                Arbitraries.of("code", "code", "markdown", "raw"),
                text,
                text,
                Arbitraries.of(true, false))
            .as(
                (type, source, title, tagged) ->
                    notebook -> {
                      ObjectNode metadata = notebook.addCell(type, source).metadata();
                      if (tagged) {
                        metadata.put("title", title).putArray("tags").add("parameters");
                      }
                    });
    return cell.list()
        .ofMaxSize(4)
        .map(
            cells -> {
              Notebook notebook = Notebook.empty();
              cells.forEach(each -> each.accept(notebook));
              return notebook;
            });
  }

  private static List<String> describe(Notebook notebook) {
    return notebook.cells().stream()
        .map(
            cell ->
                (cell.isCode() ? "code " : cell.isMarkdown() ? "markdown " : "raw ")
                    + cell.source()
                    + " "
                    + sorted(cell.metadata()))
        .toList();
  }

  private static JsonNode sorted(ObjectNode metadata) {
    return metadata
        .objectNode()
        .setAll(
            new TreeMap<>(
                metadata
                    .propertyStream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue))));
  }

  private Path archive(String entry, byte[] content, int times) throws IOException {
    Path file = folder.resolve("archive.DBC");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.setLevel(1);
      zip.putNextEntry(new ZipEntry(entry));
      for (int i = 0; i < times; i++) {
        zip.write(content);
      }
    }
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"# py", "-- sql", "// scala"})
  void theEnvironmentBlockBelongsToNoCell(String form) throws IOException {
    String[] parts = form.split(" ", -1);
    String source =
        """
      # Databricks notebook source
      # /// script
      # [tool.databricks.environment]
      #
      # dependencies = [
      #   "pandas",
      # ]
      # ///
      # DBTITLE 1,First
      # MAGIC %sql SELECT 1
      """
            .replace("#", parts[0])
            .replace("\n", "\r\n");
    Notebook notebook = SourceFormat.parse(source, parts[1], "a").orElseThrow();
    assertThat(notebook.cells())
        .map(cell -> cell.metadata().path("title").asText() + ": " + cell.source())
        .containsExactly("First: %sql SELECT 1");
    assertThat(notebook.json().at("/metadata/databricks_environment").asText()).contains("pandas");
  }

  @Test
  void aJavaCellThatLooksLikeThatBlockIsKept() throws IOException {
    Notebook notebook = Notebook.empty();
    notebook.addCell("code", "// /// script\n// ///\n1");
    assertThat(SourceFormat.parse(SourceFormat.write(notebook), "java", "a").orElseThrow().cells())
        .map(NotebookCell::source)
        .containsExactly("// /// script\n// ///\n1");
  }
}
