package dev.kiln.display.tables;

import static java.util.stream.Collectors.joining;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A table as plain text, laid out as by {@code Dataset.show(false)}. */
public final class PipeLayout {
  private static final int MIN_WIDTH = 3;

  /** A longer value is shown whole but sticks out, so that it doesn't pad every other row. */
  private static final int MAX_WIDTH = 200;

  private static final long MAX_PADDED_CHARS = 4_000_000;

  private PipeLayout() {}

  public static String of(Table table) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(table.headings().stream().map(heading -> escape(heading.name())).toList());
    table
        .rows()
        .forEach(
            row ->
                lines.add(
                    row.stream().map(value -> value == null ? "NULL" : escape(value)).toList()));
    int[] widths = new int[table.headings().size()];
    Arrays.setAll(
        widths,
        i ->
            lines.stream()
                .mapToInt(line -> width(line.get(i)))
                .filter(width -> width <= MAX_WIDTH)
                .reduce(MIN_WIDTH, Math::max));
    if ((long) Arrays.stream(widths).sum() * lines.size() > MAX_PADDED_CHARS) {
      Arrays.fill(widths, MIN_WIDTH);
    }

    String rule = Arrays.stream(widths).mapToObj("-"::repeat).collect(joining("+", "+", "+\n"));
    StringBuilder text = new StringBuilder(rule);
    for (int i = 0; i < lines.size(); i++) {
      for (int column = 0; column < widths.length; column++) {
        String value = lines.get(i).get(column);
        text.append('|')
            .append(value)
            .append(" ".repeat(Math.max(0, widths[column] - width(value))));
      }
      text.append("|\n").append(i == 0 ? rule : "");
    }
    return text.append(rule)
        .append(table.truncated() || table.lacksColumns() ? table.footer() : "")
        .toString()
        .stripTrailing();
  }

  /** Keeps a row on one line, and a value from driving the terminal. */
  private static String escape(String value) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      int known = "\n\r\t\f\b".indexOf(c);
      if (known >= 0) {
        escaped.append('\\').append("nrtfb".charAt(known));
      } else if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
        escaped.append(String.format("\\u%04x", (int) c));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  private static int width(String value) {
    return value.codePoints().map(c -> c >= 0x1100 && isWide(c) ? 2 : 1).sum();
  }

  private static boolean isWide(int codePoint) {
    int width = UCharacter.getIntPropertyValue(codePoint, UProperty.EAST_ASIAN_WIDTH);
    return width == UCharacter.EastAsianWidth.WIDE || width == UCharacter.EastAsianWidth.FULLWIDTH;
  }
}
