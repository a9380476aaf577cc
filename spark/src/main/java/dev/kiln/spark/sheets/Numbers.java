package dev.kiln.spark.sheets;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as people write them. This runs for every value of a file, so it scans by hand. */
final class Numbers {
  private static final Set<String> NOT_FINITE =
      Set.of("nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity");
  private static final Pattern EXPONENT = Pattern.compile("[eE][+-]?[0-2]?\\d\\d?");

  private Numbers() {}

  /**
   * The number as Spark's cast reads it, or null. A code such as 01234, +4755 or 2310E13 is none.
   *
   * @param mark the decimal mark, a point or a comma
   */
  static @Nullable String plain(String text, char mark) {
    char sign = text.charAt(0);
    int start = sign == '-' || sign == '+' || sign == '\u2212' ? 1 : 0;
    int wholeEnd = endOfDigits(text, start);
    int digits = wholeEnd - start;
    boolean grouped =
        digits > 0 && digits <= 3 && text.charAt(start) != '0' && isGroup(text, wholeEnd, mark);
    if (grouped) {
      char separator = text.charAt(wholeEnd);
      while (isGroup(text, wholeEnd, mark) && text.charAt(wholeEnd) == separator) {
        wholeEnd += 4;
      }
    }
    boolean marked = wholeEnd < text.length() && text.charAt(wholeEnd) == mark;
    int end = marked ? endOfDigits(text, wholeEnd + 1) : wholeEnd;
    if (end == start) {
      return text.length() <= 9 && NOT_FINITE.contains(text.toLowerCase(Locale.ROOT)) ? text : null;
    }
    boolean isCode =
        (digits > 1 && text.charAt(start) == '0') || (sign == '+' && !marked && !grouped);
    // Blanks also stand in telephone numbers, and points in IP addresses.
    boolean isGroupedCode =
        grouped
            && !marked
            && (text.charAt(start + digits) == ' '
                || (mark == ',' && wholeEnd - start - digits == 12));
    boolean endsWell =
        end == text.length()
            || ((marked || digits == 1)
                && EXPONENT.matcher(text).region(end, text.length()).matches());
    if (isCode || isGroupedCode || !endsWell || (marked && end == wholeEnd + 1)) {
      return null;
    }
    if (!grouped && sign != '\u2212' && (!marked || mark == '.')) {
      return text;
    }
    StringBuilder plain = new StringBuilder(start > 0 && sign != '+' ? "-" : "");
    for (int i = start; i < text.length(); i++) {
      if (i >= wholeEnd || isDigit(text.charAt(i))) {
        plain.append(text.charAt(i) == mark ? '.' : text.charAt(i));
      }
    }
    return plain.toString();
  }

  static int endOfDigits(String text, int from) {
    int end = from;
    while (end < text.length() && isDigit(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isGroup(String text, int at, char mark) {
    return at < text.length()
        && text.charAt(at) != mark
        && ",. '\u2019\u00a0\u202f".indexOf(text.charAt(at)) >= 0
        && endOfDigits(text, at + 1) == at + 4;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
