package dev.kiln.spark.sheets;

import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rewrites values as Spark's casts read them, by the options and the usual spellings. */
final class Speller {
  private final @Nullable Character decimalMark;
  private final List<DateTimeFormatter> timeFormats;

  Speller(ReadOptions options) {
    decimalMark =
        options
            .get("decimalSeparator", "[.,]", "'.' or ','")
            .map(mark -> mark.charAt(0))
            .orElse(null);
    timeFormats =
        Stream.of("timestampFormat", "dateFormat")
            .flatMap(name -> options.get(name).stream())
            .map(Times::formatter)
            .toList();
  }

  /** Null if the text, which isn't empty, is nothing of that kind. */
  @Nullable String plain(String text, Kind kind, boolean european) {
    return switch (kind) {
      case NUMBER -> Numbers.plain(text, decimalMark != null ? decimalMark : european ? ',' : '.');
      case TIME -> time(text, european);
      case BOOLEAN -> text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? text : null;
    };
  }

  /** False where both conventions surely read a text alike, which spares reading it twice. */
  boolean mayDiffer(String text, Kind kind) {
    return switch (kind) {
      case NUMBER -> decimalMark == null && (text.indexOf('.') >= 0 || text.indexOf(',') >= 0);
      case TIME -> !Times.startsWithYear(text);
      case BOOLEAN -> false;
    };
  }

  Optional<Kind> kindOf(String text) {
    return Arrays.stream(Kind.values())
        .filter(kind -> plain(text, kind, false) != null || plain(text, kind, true) != null)
        .findFirst();
  }

  private @Nullable String time(String text, boolean dayFirst) {
    for (DateTimeFormatter format : timeFormats) {
      String plain = Times.plain(text, format);
      if (plain != null) {
        return plain;
      }
    }
    // A date that the given format refuses must not be read with day and month exchanged.
    return timeFormats.isEmpty() || Times.startsWithYear(text) ? Times.plain(text, dayFirst) : null;
  }
}
