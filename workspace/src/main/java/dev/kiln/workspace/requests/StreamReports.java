package dev.kiln.workspace.requests;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.spark.streams.Streams;
import java.util.List;
import java.util.Map;

/** Tells the notebook, and {@code kiln run}, what has become of its streaming queries. */
public final class StreamReports {
  private StreamReports() {}

  public static void addTo(Kernel kernel, Streams streams) {

    streams.onFailure(failure -> kernel.output().warn(describe(failure, kernel)));
    kernel.answer(
        "finish-streams",
        request -> {
          List<String> stopped = streams.finish();
          kernel.output().finish();
          return Map.of(
              "stopped",
              stopped,
              "failed",
              streams.failures().stream().map(failure -> describe(failure, kernel)).toList());
        });
  }

  private static String describe(Streams.Failure failure, Kernel kernel) {
    Throwable cause = requireNonNullElse(failure.cause().getCause(), failure.cause());
    return kernel.output().filtered("The stream " + failure.stream() + " failed.\n")
        + String.join("\n", kernel.errors().report(new Cell("", ""), cause).lines());
  }
}
