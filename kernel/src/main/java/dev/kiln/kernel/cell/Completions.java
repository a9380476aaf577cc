package dev.kiln.kernel.cell;

import java.util.List;
import java.util.stream.Stream;

/** Texts that can replace the cell from {@code start} to the cursor. */
public record Completions(int start, List<String> matches) {
  private static final int MAX_MATCHES = 1000;

  public static Completions none(int cursor) {
    return new Completions(cursor, List.of());
  }

  /** The candidates that begin with what was typed, in any letter case. */
  public static Completions of(Code typed, Stream<String> candidates) {
    String prefix = typed.text();
    return new Completions(
        typed.start(),
        candidates
            .filter(candidate -> candidate.regionMatches(true, 0, prefix, 0, prefix.length()))
            .distinct()
            .limit(MAX_MATCHES)
            .toList());
  }
}
