package dev.kiln.workspace.exercises;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.Home;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.result.CellResult;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** {@code check}, and the record of checks and errors that a workshop's board reads. */
public final class Exercises {
  private static final int MAX_ERROR_CHARS = 500;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Output output;
  private final Optional<Path> progress = Home.variable("KILN_PROGRESS");
  private final Set<String> passedBefore = new HashSet<>();

  /**
   * The file's length when it last told of a success here. The seat's other kernels write to it
   * too.
   */
  private long lengthAtSuccess = -1;

  public Exercises(Output output) {
    this.output = output;
  }

  /** Says that the values agree, or else fails the cell with their difference. */
  public void check(String name, @Nullable Object actual, @Nullable Object expected) {
    Optional<String> difference = Comparison.differenceOf(actual, expected);
    boolean passed = difference.isEmpty();
    if (!passed || passedBefore.add(name)) {
      record(Map.of("check", name, "passed", passed));
    }
    if (!passed) {
      throw new CellFailure("NotYet", name + "\n" + difference.get());
    }
    String text = "✓ " + name + ": passed";
    String html = org.apache.commons.text.StringEscapeUtils.escapeHtml4(output.filtered(text));
    output.display(
        MimeBundle.text(text)
            .with(MimeBundle.HTML, "<b style=\"color: #1a8a3c\">" + html + "</b>"));
  }

  public void cellEnded(CellResult result) {
    if (result instanceof CellResult.Failed failed) {
      record(
          Map.of(
              "error",
              org.apache.commons.lang3.StringUtils.abbreviate(
                  failed.name() + ": " + failed.message(), MAX_ERROR_CHARS)));
    } else if (length() != lengthAtSuccess) {
      record(Map.of());
      lengthAtSuccess = length();
    }
  }

  private long length() {
    return progress.map(file -> file.toFile().length()).orElse(0L);
  }

  private void record(Map<String, ?> details) {
    if (progress.isEmpty()) {
      return;
    }
    Map<String, Object> event = new TreeMap<>(details);
    event.put("time", System.currentTimeMillis());
    event.put(
        "notebook",
        Home.variable("JPY_SESSION_NAME").map(Path::getFileName).map(Path::toString).orElse(""));
    // A stream, since a channel would close on a cell's interrupt.
    try (OutputStream out = new FileOutputStream(progress.get().toFile(), true)) {
      out.write((JSON.writeValueAsString(event) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      output.warn("The teacher's board can't be told of this cell: " + e.getMessage());
    }
  }
}
