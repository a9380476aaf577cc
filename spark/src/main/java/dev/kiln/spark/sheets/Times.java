package dev.kiln.spark.sheets;

import static java.util.Objects.requireNonNullElse;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps as people write them. */
final class Times {
  private static final String CLOCK =
      "(?:(?:T|,? )(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,6})0*)?)?"
          + "(?:[ \\u202f]?(?<half>[AP])M)?(?: ?(?<zone>Z|UTC|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?))?)?";

  private static final Pattern YEAR_FIRST =
      spelling("(?<year>\\d{4})([-/]|\\.(?=\\d\\d\\.\\d\\d))(?<month>\\d\\d?)\\2(?<day>\\d\\d?)");
  private static final Pattern DAY_FIRST =
      spelling("(?<day>\\d\\d?)([-/])(?<month>\\d\\d?)\\2(?<year>\\d{4})");
  private static final Pattern MONTH_FIRST =
      spelling("(?<month>\\d\\d?)([-/])(?<day>\\d\\d?)\\2(?<year>\\d{4})");

  /** These mean the same everywhere. */
  private static final List<Pattern> UNAMBIGUOUS =
      List.of(
          spelling("(?<day>\\d\\d?)\\. ?(?<month>\\d\\d?)\\. ?(?<year>\\d{4})"),
          spelling("(?<day>\\d\\d?)\\.?[ /-](?<month>[a-z]{3,9})[.,]?[ /-](?<year>\\d{4})"),
          spelling("(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4})"));

  private static final Pattern SHORT_YEAR = spelling("\\d\\d?([-/.])(?:\\d\\d?|[a-z]{3})\\1\\d\\d");

  private Times() {}

  /** The date or timestamp as Spark's cast reads it, or null. */
  static @Nullable String plain(String text, boolean dayFirst) {
    if (text.length() < 8 || text.length() > 45) {
      return null;
    }
    if (startsWithYear(text)) {
      return plain(text, YEAR_FIRST);
    }
    String plain = plain(text, dayFirst ? DAY_FIRST : MONTH_FIRST);
    for (int i = 0; plain == null && i < UNAMBIGUOUS.size(); i++) {
      plain = plain(text, UNAMBIGUOUS.get(i));
    }
    return plain;
  }

  static boolean startsWithYear(String text) {
    return Numbers.endOfDigits(text, 0) == 4;
  }

  /** Such a date has no certain century, nor a certain order. */
  static boolean hasShortYear(String text) {
    return SHORT_YEAR.matcher(text).matches();
  }

  /** Takes one digit where the pattern has two, as spreadsheets drop the zero. */
  static DateTimeFormatter formatter(String pattern) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern.replaceAll("(?<![a-zA-Z])([dMHh])\\1(?![a-zA-Z])", "$1"))
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  static @Nullable String plain(String text, DateTimeFormatter format) {
    // This way most texts that don't fit cost no exception.
    if (format.parseUnresolved(text, new ParsePosition(0)) == null) {
      return null;
    }
    try {
      TemporalAccessor parsed = format.parse(text);
      if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
        return Instant.from(parsed).toString();
      }
      boolean hasClock =
          Stream.of(ChronoField.HOUR_OF_DAY, ChronoField.HOUR_OF_AMPM, ChronoField.MINUTE_OF_HOUR)
              .anyMatch(parsed::isSupported);
      return hasClock
          ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(parsed)
          : LocalDate.from(parsed).toString();
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static @Nullable String plain(String text, Pattern spelling) {
    Matcher parts = spelling.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    int year = Integer.parseInt(parts.group("year"));
    int month = monthOf(parts.group("month"));
    int day = Integer.parseInt(parts.group("day"));
    if (year < 1 || month < 1 || month > 12 || !YearMonth.of(year, month).isValidDay(day)) {
      return null;
    }
    String date = LocalDate.of(year, month, day).toString();
    if (parts.group("hour") == null) {
      return date;
    }
    int hour = Integer.parseInt(parts.group("hour"));
    String half = parts.group("half");
    String second = requireNonNullElse(parts.group("second"), "00");
    if (hour > (half == null ? 23 : 12)
        || parts.group("minute").charAt(0) > '5'
        || second.charAt(0) > '5') {
      return null;
    }
    hour = half == null ? hour : hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
    String fraction = parts.group("fraction");
    return date
        + (hour < 10 ? " 0" : " ")
        + hour
        + ":"
        + parts.group("minute")
        + ":"
        + second
        + (fraction == null ? "" : "." + fraction)
        + requireNonNullElse(parts.group("zone"), "").toUpperCase(Locale.ROOT);
  }

  private static int monthOf(String written) {
    return written.length() <= 2
        ? Integer.parseInt(written)
        : Arrays.stream(Month.values())
            .filter(month -> month.name().startsWith(written.toUpperCase(Locale.ROOT)))
            .mapToInt(Month::getValue)
            .findFirst()
            .orElse(0);
  }

  private static Pattern spelling(String date) {
    return Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE);
  }
}
