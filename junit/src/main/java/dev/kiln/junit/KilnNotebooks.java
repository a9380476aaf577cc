package dev.kiln.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * Notebooks as JUnit 5 tests, one for each cell. They run by {@code kiln run} in a process of their
 * own, so Spark stays off the project's class path.
 *
 * <pre>{@code
 * @TestFactory
 * Stream<DynamicNode> notebooks() throws Exception {
 *   return KilnNotebooks.in(Path.of("notebooks")).param("day", "2025-01-31").check().tests();
 * }
 * }</pre>
 *
 * The system property {@code kiln} names the command, if it isn't {@code kiln} on the PATH.
 */
public final class KilnNotebooks {
  private final List<String> arguments = new ArrayList<>();
  private @Nullable Path home;

  private KilnNotebooks(Path path) {
    arguments.add(path.toAbsolutePath().toString());
  }

  /** A notebook, or all those in a folder. */
  public static KilnNotebooks in(Path path) {
    return new KilnNotebooks(path);
  }

  /** Sets a widget, or a variable of the cell tagged {@code parameters}. */
  public KilnNotebooks param(String name, String value) {
    arguments.add("--param=" + name + "=" + value);
    return this;
  }

  /** Also compares each cell's outputs with the saved ones. */
  public KilnNotebooks check() {
    arguments.add("--check");
    return this;
  }

  /** Limits the time of each cell. */
  public KilnNotebooks timeout(Duration perCell) {
    arguments.add("--timeout=" + perCell.toMillis() / 1000.0);
    return this;
  }

  /** Uses this home, in place of an empty one that is thrown away. */
  public KilnNotebooks home(Path folder) {
    home = folder;
    return this;
  }

  /** Runs the notebooks, and returns their results as tests. */
  public Stream<DynamicNode> tests() throws IOException, InterruptedException {
    Path report = Files.createTempFile("kiln-", ".xml");
    try {
      List<String> command =
          new ArrayList<>(List.of(System.getProperty("kiln", "kiln"), "run", "--junit=" + report));
      command.addAll(arguments);
      ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
      if (home == null) {
        builder.command().add("--isolated");
      } else {
        builder.environment().put("KILN_HOME", home.toAbsolutePath().toString());
      }
      Process run = builder.start();
      String log = new String(run.getInputStream().readAllBytes(), UTF_8);
      run.waitFor();
      if (Files.size(report) == 0) {
        throw new IOException("kiln run gave no report: " + log);
      }
      Element suites =
          DocumentBuilderFactory.newDefaultInstance()
              .newDocumentBuilder()
              .parse(report.toFile())
              .getDocumentElement();
      return children(suites, "testsuite")
          .map(
              suite ->
                  DynamicContainer.dynamicContainer(
                      suite.getAttribute("name"),
                      children(suite, "testcase").map(KilnNotebooks::testOf)));
    } catch (SAXException | ParserConfigurationException e) {
      throw new IOException("kiln run's report can't be read.", e);
    } finally {
      Files.deleteIfExists(report);
    }
  }

  private static DynamicTest testOf(Element cell) {
    return DynamicTest.dynamicTest(
        cell.getAttribute("name"),
        () -> {
          Assumptions.assumeTrue(
              children(cell, "skipped").findAny().isEmpty(), "The cell was not run.");
          children(cell, "failure").forEach(failure -> Assertions.fail(failure.getTextContent()));
        });
  }

  private static Stream<Element> children(Element parent, String tag) {
    NodeList nodes = parent.getElementsByTagName(tag);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i));
  }
}
