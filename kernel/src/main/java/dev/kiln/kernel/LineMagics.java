package dev.kiln.kernel;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.source.JavaText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Cuts a cell at the magics that take one line. */
final class LineMagics {
  private static final Pattern CALL =
      Pattern.compile("(?m)^[ \\t\\uFEFF]*+(?:[\\w$<>. ]++= *+)?%(\\w++)");

  private LineMagics() {}

  /** The parts to run in turn. A cell with no such magic is one part. */
  static List<Code> split(Code cell, Magics magics) {
    List<Code> parts = new ArrayList<>();
    Code rest = cell;
    for (Optional<Code> call = first(rest, magics); call.isPresent(); call = first(rest, magics)) {
      parts.add(new Code(cell.cell(), rest.start(), call.get().start()));
      parts.add(call.get());
      rest = new Code(cell.cell(), call.get().end(), cell.end());
    }
    return parts.isEmpty()
        ? List.of(cell)
        : Stream.concat(parts.stream(), Stream.of(rest))
            .filter(part -> !part.text().isBlank())
            .toList();
  }

  /** If a part assigns a magic's value, the text before the magic. */
  static Optional<String> assignmentIn(Code part) {
    Matcher call = CALL.matcher(part.text());
    return call.lookingAt()
        ? Optional.of(part.text().substring(0, call.start(1) - 1))
            .filter(before -> before.contains("="))
        : Optional.empty();
  }

  private static Optional<Code> first(Code code, Magics magics) {
    String text = code.text();
    if (!CALL.matcher(text).find()) {
      return Optional.empty();
    }
    String masked = JavaText.masked(text);
    boolean opensWithMagic = MagicCall.parse(code).isPresent();
    for (Matcher call = CALL.matcher(masked); call.find(); ) {
      Optional<Magic> magic =
          magics.find(call.group(1).toLowerCase(Locale.ROOT)).filter(Magic::takesOneLine);
      if (magic.isPresent()) {
        String before = masked.substring(0, call.start()).strip();
        // Inside a statement, % is Java's remainder. Below another magic, it is that magic's text.
        if (before.isEmpty()
            || (!opensWithMagic
                && (before.endsWith(";") || before.endsWith("}"))
                && JavaText.openBrackets(before).isEmpty())) {
          return Optional.of(code.slice(call.start(), endOf(magic.get(), text, call.end())));
        }
      }
    }
    return Optional.empty();
  }

  private static int endOf(Magic magic, String text, int from) {
    int end = endOfLine(text, from);
    while (end < text.length()) {
      String next = text.substring(end + 1, endOfLine(text, end + 1));
      if (!next.isBlank() && !magic.goesOnWith(next.strip())) {
        break;
      }
      end += 1 + next.length();
    }
    return end;
  }

  private static int endOfLine(String text, int from) {
    int end = text.indexOf('\n', from);
    return end < 0 ? text.length() : end;
  }
}
