package dev.kiln.kernel.testing;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.output.Frontend;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.result.CellResult;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** All that one cell has shown, and how it ended. Thread-safe. */
public final class Outcome implements Frontend {
  private final Map<String, StringBuffer> streams = new ConcurrentHashMap<>();
  private final List<MimeBundle> displays = new CopyOnWriteArrayList<>();
  private final List<MimeBundle> updates = new CopyOnWriteArrayList<>();
  private final String label;
  private volatile CellResult result;

  Outcome(String label) {
    this.label = label;
  }

  /** How later errors name the cell, such as {@code In[3]}. */
  public String label() {
    return label;
  }

  public String stdout() {
    return printed("stdout").toString();
  }

  public String stderr() {
    return printed("stderr").toString();
  }

  /** The text of the cell's value, or null. */
  public String value() {
    return result instanceof CellResult.Value value
        ? value.bundle().forms().get(MimeBundle.TEXT)
        : null;
  }

  /** The report of the cell's failure, or the empty string. */
  public String error() {
    return result instanceof CellResult.Failed failed ? String.join("\n", failed.lines()) : "";
  }

  public CellResult result() {
    return result;
  }

  public List<MimeBundle> displays() {
    return displays;
  }

  public List<MimeBundle> updates() {
    return updates;
  }

  /** One form of the last display. */
  public String shown(String mimeType) {
    return displays.get(displays.size() - 1).forms().get(mimeType);
  }

  /** The last table, with its header. Each row is its values, joined by {@code |}. */
  public List<String> table() {
    return tableIn(shown(MimeBundle.TEXT));
  }

  /** The same without the header. */
  public List<String> rows() {
    return table().stream().skip(1).toList();
  }

  public static List<String> tableIn(String text) {
    return text.lines()
        .filter(line -> line.startsWith("|"))
        .map(
            line ->
                Arrays.stream(line.substring(1, line.length() - 1).split("\\|", -1))
                    .map(String::strip)
                    .collect(joining("|")))
        .toList();
  }

  /** Everything, in every form. */
  @Override
  public String toString() {
    return streams + " " + displays + " " + updates + " " + result;
  }

  @Override
  public void stream(String name, String text) {
    printed(name).append(text);
  }

  @Override
  public void display(MimeBundle bundle) {
    displays.add(bundle);
  }

  @Override
  public void display(String id, MimeBundle bundle) {
    displays.add(bundle);
  }

  @Override
  public void update(String id, MimeBundle bundle) {
    updates.add(bundle);
  }

  @Override
  public Optional<String> readLine() {
    return Optional.empty();
  }

  void end(CellResult ending) {
    result = ending;
  }

  @SuppressWarnings("JdkObsolete") // One thread prints while the test's reads.
  private StringBuffer printed(String name) {
    return streams.computeIfAbsent(name, unused -> new StringBuffer());
  }
}
