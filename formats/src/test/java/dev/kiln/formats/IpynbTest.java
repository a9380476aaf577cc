package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IpynbTest {
  private static final String CLEAN =
      """
      {
       "cells": [
        {
         "cell_type": "code",
         "execution_count": null,
         "id": "a",
         "metadata": {
          "mine": [
           1.50,
           12345678901234567890
          ]
         },
         "outputs": [],
         "source": [
          "1 +\\n",
          "\\"é\\""
         ]
        }
       ],
       "metadata": {},
       "nbformat": 4,
       "nbformat_minor": 5
      }
      """;

  @Test
  void whatJupyterWroteIsWrittenBackToTheByte() throws IOException {
    for (String saved : List.of(CLEAN, "\uFEFF" + CLEAN, CLEAN.replace("\n", " \r\n") + "\n\n")) {
      assertThat(Ipynb.toBytes(parse(saved))).asString(UTF_8).isEqualTo(CLEAN);
    }
  }

  @Test
  void sourceIsOneTextWithPlainLineEnds() throws IOException {
    assertThat(parse(CLEAN.replace("+\\n", "+\\r\\n")).cells().get(0).source())
        .isEqualTo("1 +\n\"é\"");
  }

  @Test
  void repeatedAndMissingIdsAreReplaced() throws IOException {
    String cell = "{\"cell_type\": \"raw\", \"source\": \"\"%s}";
    String cells =
        Stream.of(", \"id\": \"cell-1\"", ", \"id\": \"cell-1\"", "")
            .map(cell::formatted)
            .collect(joining(","));
    JsonNode json =
        parse("{\"nbformat\": 4, \"nbformat_minor\": 5, \"cells\": [" + cells + "]}").json();
    assertThat(json.findValuesAsText("id")).containsExactly("cell-1", "cell-2", "cell-3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[]| this is not a Jupyter notebook",
        "{\"nbformat\": 3}| its format is 3",
        "{\"nbformat\": 4}| it has no list of cells",
        "{\"nbformat\": 4, \"cells\": [{\"cell_type\": \"code\"}]}| cell 1 needs",
        "{} {}| broken JSON at line 1"
      })
  void whatIsWrongIsNamed(String text, String problem) {
    assertThatThrownBy(() -> parse(text)).hasMessageStartingWith("n.ipynb: " + problem);
  }

  @Property(seed = "1", tries = 300)
  void aFileCutAnywhereIsRefusedByName(@ForAll("length") int length) {
    assertThatThrownBy(() -> parse(CLEAN.substring(0, length)))
        .isInstanceOf(NotebookException.class);
  }

  @Property(seed = "1", tries = 200)
  void printedTextSurvivesHoweverItWasBatched(@ForAll("batches") List<String> batches)
      throws IOException {
    Notebook notebook = parse(CLEAN);
    batches.forEach(
        text ->
            notebook
                .cells()
                .get(0)
                .addOutput(
                    "stream",
                    JsonNodeFactory.instance.objectNode().put("name", "stdout").put("text", text)));
    JsonNode outputs = Ipynb.parse(Ipynb.toBytes(notebook), "").json().at("/cells/0/outputs");
    assertThat(outputs).hasSize(1);
    assertThat(outputs.get(0).get("text"))
        .isEqualTo(NotebookCell.linesOf(String.join("", batches)));
  }

  @Provide
  Arbitrary<Integer> length() {
    return Arbitraries.integers().between(0, CLEAN.length() - 2);
  }

  @Provide
  Arbitrary<List<String>> batches() {
    return Arbitraries.strings()
        .withChars("a\n\r\"\\é\0")
        .ofMaxLength(6)
        .list()
        .ofMinSize(1)
        .ofMaxSize(6);
  }

  private static Notebook parse(String text) throws IOException {
    return Ipynb.parse(text.getBytes(UTF_8), "n.ipynb");
  }
}
