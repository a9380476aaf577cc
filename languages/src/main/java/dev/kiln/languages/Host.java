package dev.kiln.languages;

import dev.kiln.display.Display;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.spark.session.NotebookSession;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a notebook lends to the languages that are its guests.
 *
 * @param libraries the jars and folders that have been added
 */
public record Host(
    Kernel kernel,
    NotebookSession spark,
    DbUtils dbutils,
    Display display,
    boolean isChild,
    Supplier<List<Path>> libraries) {
  public Output output() {
    return kernel.output();
  }

  /** A cell's text from its first line of code, so that a guest's line numbers count from there. */
  public static Code codeIn(Code body) {
    Matcher blanks = Pattern.compile("[ \\t]*+(?:\\s*\\n)?").matcher(body.text());
    return blanks.lookingAt() ? body.from(blanks.end()) : body;
  }

  /** The start of a line of some code, from 1. */
  public static Location lineOf(Code code, int line) {
    return code.at(
        Arrays.stream(code.text().split("\n", -1))
            .limit(Math.max(0, line - 1))
            .mapToInt(text -> text.length() + 1)
            .sum());
  }

  /** A failure with the cell lines that led to it, innermost first. */
  public static Exception at(List<Location> places, Throwable failure) {
    Throwable placed = failure;
    for (Location place : places) {
      placed = new FailedAt(place, placed);
      placed.setStackTrace(new StackTraceElement[0]);
    }
    if (placed instanceof Error error) {
      throw error;
    }
    return placed instanceof Exception exception ? exception : new IllegalStateException(placed);
  }
}
