package dev.kiln.languages.python;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.kernel.errors.ErrorAdvice;
import dev.kiln.languages.Host;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Python's errors in the short form of all others. {@code %trace} has IPython's traceback. */
final class PythonErrors implements ErrorAdvice {
  private static final String IN_WORKER = "org.apache.spark.api.python.PythonException";
  private static final Pattern FRAME =
      Pattern.compile("File \"(.*?)\", line (\\d+).*(?:\\n {4}.*)*+\\n");

  private final Map<String, Code> cells = new ConcurrentHashMap<>();

  /** The name that Python's frames will have for some code. */
  String fileFor(Code code) {
    String file = "<cell " + code.cell().label() + " #" + cells.size() + ">";
    cells.put(file, code);
    return file;
  }

  Exception of(JsonNode error, @Nullable Throwable inJava) {
    if (inJava instanceof NotebookExit exit) {
      throw exit;
    }
    Throwable failure =
        requireNonNullElseGet(
            inJava,
            () -> new RaisedInPython(error.path("name").asText(), error.path("message").asText()));
    failure.addSuppressed(new RaisedInPython("Traceback", "\n" + error.path("traceback").asText()));
    return Host.at(
        error
            .path("frames")
            .valueStream()
            .flatMap(frame -> placeOf(frame.path(0).asText(), frame.path(1).asInt()).stream())
            .toList(),
        failure);
  }

  /**
   * A worker's traceback, cut to the exception. Where no frames tell the cell's line, this does.
   */
  @Override
  public Optional<String> message(Throwable failure) {
    boolean isWorkers =
        failure instanceof RaisedInPython raised
            ? raised.name().equals("PythonException")
            : failure.getClass().getName().equals(IN_WORKER);
    if (!isWorkers) {
      return Optional.empty();
    }
    String traceback = String.valueOf(failure.getMessage());
    String where = "";
    int end = 0;
    for (Matcher frame = FRAME.matcher(traceback); frame.find(); end = frame.end()) {
      where =
          placeOf(frame.group(1), Integer.parseInt(frame.group(2)))
              .map(
                  place ->
                      "\n  in a task, at "
                          + place.cell().label()
                          + " line "
                          + place.line()
                          + ": "
                          + place.lineText().strip())
              .orElse(where);
    }
    return Optional.of(
        traceback.substring(end).strip() + (failure instanceof RaisedInPython ? "" : where));
  }

  private Optional<Location> placeOf(String file, int line) {
    return Optional.ofNullable(cells.get(file)).map(code -> Host.lineOf(code, line));
  }

  @SuppressWarnings("OverrideThrowableToString")
  private static final class RaisedInPython extends CellFailure {
    private static final long serialVersionUID = 1L;

    RaisedInPython(String name, String message) {
      super(name, message);
      setStackTrace(new StackTraceElement[0]);
    }

    @Override
    public String toString() {
      return name() + ": " + getMessage();
    }
  }
}
