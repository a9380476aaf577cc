package dev.kiln.kernel.errors;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.result.CellResult;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns what a cell threw into a few lines: the message, the cell's line and the causes. */
public final class ErrorReports {
  private static final int MAX_MESSAGE_LINES = 8;
  private static final int MAX_CAUSE_LINES = 3;
  private static final int MAX_LINE_CHARS = 1000;
  private static final int MAX_SOURCE_CHARS = 160;
  private static final int MAX_PLACES = 4;
  private static final int MAX_CAUSES = 6;
  private static final Pattern EMBEDDED_TRACE = Pattern.compile("\\R\\s+at \\S+\\(");
  private static final Pattern FRAME =
      Pattern.compile(
          "([\\p{javaJavaIdentifierPart}.]+)\\.([\\p{javaJavaIdentifierPart}<>]+)\\([^:)]*:(\\d+)\\)");

  private final Function<StackTraceElement, Optional<Location>> locator;
  private final UnaryOperator<String> filter;
  private final List<ErrorAdvice> advice = new CopyOnWriteArrayList<>();
  private volatile Supplier<String> lastTrace = () -> "No cell has failed yet.";

  public ErrorReports(
      Function<StackTraceElement, Optional<Location>> locator, UnaryOperator<String> filter) {
    this.locator = locator;
    this.filter = filter;
  }

  public void add(ErrorAdvice more) {
    advice.add(more);
  }

  /** The last failure with every stack frame, those of cells named by their lines. */
  public String lastTrace() {
    return lastTrace.get();
  }

  public CellResult.Failed interrupted(Cell cell, Throwable thrown) {
    remember(thrown);
    List<String> lines = new ArrayList<>(List.of("Interrupted: The cell was stopped."));
    lines.addAll(places(cell, chainOf(thrown)));
    return failed("Interrupted", "The cell was stopped.", lines);
  }

  public CellResult.Failed report(Cell cell, Throwable thrown) {
    remember(thrown);
    List<Throwable> chain = chainOf(thrown);
    List<Throwable> told = chain.stream().filter(failure -> !isSkipped(failure, chain)).toList();
    Throwable top = told.get(0);
    List<String> message =
        messageLines(top, top instanceof CellFailure ? Integer.MAX_VALUE : MAX_MESSAGE_LINES);

    List<String> lines = new ArrayList<>(headed("", top, message));
    lines.addAll(places(cell, chain));
    List<List<String>> causes =
        told.stream()
            .skip(1)
            .map(cause -> headed("Caused by: ", cause, messageLines(cause, MAX_CAUSE_LINES)))
            .distinct()
            .toList();
    withoutMiddle(causes, MAX_CAUSES, count -> List.of("… " + count + " more causes"))
        .forEach(lines::addAll);
    hint(chain).ifPresent(hint -> lines.add("Hint: " + hint));
    return failed(nameOf(top), String.join("\n", message), lines);
  }

  private CellResult.Failed failed(String name, String message, List<String> lines) {
    return new CellResult.Failed(name, message, lines.stream().map(filter).toList());
  }

  private void remember(Throwable failure) {
    lastTrace =
        () -> {
          StringWriter trace = new StringWriter();
          failure.printStackTrace(new PrintWriter(trace));
          return CellNames.plain(FRAME.matcher(trace.toString()).replaceAll(this::nameFrame))
              .stripTrailing();
        };
  }

  private String nameFrame(MatchResult frame) {
    StackTraceElement element =
        new StackTraceElement(
            frame.group(1), frame.group(2), null, Integer.parseInt(frame.group(3)));
    return Matcher.quoteReplacement(
        locator
            .apply(element)
            .map(place -> place.cell().label() + " line " + place.line() + ": " + sourceOf(place))
            .orElse(frame.group()));
  }

  private static List<Throwable> chainOf(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Throwable> chain = new ArrayList<>();
    for (Throwable next = thrown; next != null && seen.add(next); next = next.getCause()) {
      chain.add(next);
    }
    return chain;
  }

  private boolean isSkipped(Throwable failure, List<Throwable> chain) {
    Throwable cause = failure.getCause();
    if (cause == null || failure.equals(chain.get(chain.size() - 1))) {
      return false;
    }
    return cause.toString().equals(failure.getMessage())
        || advice.stream().anyMatch(each -> each.onlyWraps(failure));
  }

  private List<String> messageLines(Throwable failure, int maxLines) {
    String whole =
        advice.stream()
            .flatMap(each -> each.message(failure).stream())
            .findFirst()
            .orElseGet(() -> requireNonNullElse(failure.getMessage(), ""));
    String message = CellNames.plain(filter.apply(EMBEDDED_TRACE.split(whole, 2)[0]));
    List<String> lines =
        message
            .lines()
            .filter(line -> !line.isBlank())
            .map(line -> shortened(line, MAX_LINE_CHARS))
            .toList();
    return withoutMiddle(
        lines, maxLines, count -> "… " + count + " more lines (%trace shows them)");
  }

  private static List<String> headed(String prefix, Throwable failure, List<String> message) {
    List<String> lines = new ArrayList<>();
    lines.add(prefix + nameOf(failure) + (message.isEmpty() ? "" : ": " + message.get(0)));
    message.stream().skip(1).forEach(lines::add);
    return lines;
  }

  private static String nameOf(Throwable failure) {
    if (failure instanceof CellFailure named) {
      return named.name();
    }
    String name = failure.getClass().getSimpleName();
    return name.isEmpty() ? failure.getClass().getSuperclass().getSimpleName() : name;
  }

  /** The cell lines on the way to the failure, innermost first. */
  private List<String> places(Cell cell, List<Throwable> chain) {
    Set<Location> places = new LinkedHashSet<>();
    for (int i = chain.size() - 1; i >= 0; i--) {
      if (chain.get(i) instanceof FailedAt failedAt) {
        places.add(failedAt.location());
      }
      for (StackTraceElement frame : chain.get(i).getStackTrace()) {
        locator.apply(frame).ifPresent(places::add);
      }
    }
    List<String> lines =
        places.stream()
            .map(place -> "  at " + place.describeFrom(cell) + ": " + sourceOf(place))
            .distinct()
            .toList();
    return withoutMiddle(lines, MAX_PLACES, count -> "  … " + count + " more");
  }

  private String sourceOf(Location place) {
    return shortened(filter.apply(place.lineText().strip()), MAX_SOURCE_CHARS);
  }

  private Optional<String> hint(List<Throwable> chain) {
    return IntStream.range(0, chain.size())
        .mapToObj(i -> chain.get(chain.size() - 1 - i))
        .flatMap(failure -> advice.stream().flatMap(each -> each.hint(failure).stream()))
        .findFirst();
  }

  private static String shortened(String line, int maxChars) {
    return line.codePointCount(0, line.length()) <= maxChars
        ? line
        : line.substring(0, line.offsetByCodePoints(0, maxChars)) + "…";
  }

  private static <T> List<T> withoutMiddle(List<T> items, int most, IntFunction<T> gap) {
    if (items.size() <= most) {
      return items;
    }
    int head = most / 2;
    int tail = most - head - 1;
    List<T> kept = new ArrayList<>(items.subList(0, head));
    kept.add(gap.apply(items.size() - head - tail));
    kept.addAll(items.subList(items.size() - tail, items.size()));
    return kept;
  }
}
