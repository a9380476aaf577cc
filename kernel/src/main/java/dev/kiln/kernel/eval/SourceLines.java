package dev.kiln.kernel.eval;

import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jdk.jshell.Snippet;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.SourceCodeAnalysis.SnippetWrapper;

/** Maps stack frames of cell code back to the lines of cells. Any thread may ask. */
final class SourceLines {
  /** Where a snippet was written. Running its cell again moves it, as its class stays. */
  private static final class Origin {
    volatile Code code;
    Snippet snippet;

    Origin(Snippet snippet, Code code) {
      this.snippet = snippet;
      this.code = code;
    }
  }

  private record Line(Origin origin, int linesDown) {}

  private final Map<Snippet, Origin> origins = new HashMap<>();
  private final Map<String, NavigableMap<Integer, Line>> byWrapper = new ConcurrentHashMap<>();

  /** Notes a new snippet. If its class was loaded for an earlier one, it takes that one's place. */
  void written(Snippet snippet, Code code, String wrapper, Predicate<Snippet> isActive) {
    Origin origin =
        byWrapper.getOrDefault(wrapper, Collections.emptyNavigableMap()).values().stream()
            .map(Line::origin)
            .filter(earlier -> !isActive.test(earlier.snippet))
            .findFirst()
            .orElseGet(() -> new Origin(snippet, code));
    origin.snippet = snippet;
    origin.code = code;
    origins.put(snippet, origin);
  }

  Optional<Code> codeOf(Snippet snippet) {
    return Optional.ofNullable(origins.get(snippet)).map(origin -> origin.code);
  }

  /**
   * Reads the line layout of a class that was just loaded.
   *
   * @param members its snippets: one, or a method's overloads
   */
  void loaded(String wrapper, List<Snippet> members, SourceCodeAnalysis analysis) {
    if (byWrapper.containsKey(wrapper)) {
      return;
    }
    SnippetWrapper layout = analysis.wrapper(members.get(0));
    String wrapped = layout.wrapped();
    int start = wrapped.indexOf("\nclass ") + 1;
    int number = 1 + newlines(wrapped, 0, start);
    NavigableMap<Integer, Line> lines = new TreeMap<>();
    Snippet member = members.get(0);
    int counted = 0;
    int linesDown = 0;
    for (int end; (end = wrapped.indexOf('\n', start)) >= 0; start = end + 1, number++) {
      String text = wrapped.substring(start, end).strip();
      int position = layout.wrappedToSourcePosition(Math.max(start, end - 1));
      Snippet owner = members.size() == 1 ? member : ownerOf(text, position, members, member);
      position = Math.max(0, Math.min(position, owner.source().length()));
      if (!owner.equals(member) || position < counted) {
        counted = linesDown = 0;
      }
      member = owner;
      linesDown += newlines(member.source(), counted, position);
      counted = position;
      Origin origin = origins.get(member);
      if (origin != null) {
        lines.put(number, new Line(origin, linesDown));
      }
    }
    byWrapper.put(wrapper, lines);
  }

  Optional<Location> locate(StackTraceElement frame) {
    return CellNames.wrapperOf(frame.getClassName())
        .map(byWrapper::get)
        .map(lines -> lines.floorEntry(frame.getLineNumber()))
        .map(entry -> locate(entry.getValue()));
  }

  private static Location locate(Line line) {
    Code code = line.origin().code;
    String text = code.text();
    int position = 0;
    for (int i = 0; i < line.linesDown() && text.indexOf('\n', position) >= 0; i++) {
      position = text.indexOf('\n', position) + 1;
    }
    return code.at(position);
  }

  /** JShell tells the position in a snippet but not which overload it is in; the text does. */
  private static Snippet ownerOf(
      String text, int position, List<Snippet> members, Snippet previous) {
    return Stream.concat(Stream.of(previous), members.stream())
        .filter(member -> position >= 0 && position < member.source().length())
        .filter(
            member -> new Cell("", member.source()).code().at(position).lineText().contains(text))
        .findFirst()
        .orElse(previous);
  }

  private static int newlines(String text, int from, int to) {
    return (int) text.substring(from, to).chars().filter(c -> c == '\n').count();
  }
}
