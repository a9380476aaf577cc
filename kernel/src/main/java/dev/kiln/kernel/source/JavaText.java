package dev.kiln.kernel.source;

/** Lexical help for Java source that may be half-written. */
public final class JavaText {
  private JavaText() {}

  /**
   * The text with comments blanked and the insides of literals turned to underscores. Every
   * position and line end stays where it was. An unclosed comment is left as it is.
   */
  public static String masked(String text) {
    char[] masked = text.toCharArray();
    int at = 0;
    while (at < masked.length) {
      if (text.startsWith("//", at)) {
        int end = text.indexOf('\n', at);
        at = fill(masked, at, end < 0 ? masked.length : end, ' ');
      } else if (text.startsWith("/*", at)) {
        int end = text.indexOf("*/", at + 2);
        at = end < 0 ? masked.length : fill(masked, at, end + 2, ' ');
      } else if (text.startsWith("\"\"\"", at)) {
        at = maskLiteral(text, masked, at, "\"\"\"");
      } else if (masked[at] == '"' || masked[at] == '\'') {
        at = maskLiteral(text, masked, at, String.valueOf(masked[at]));
      } else {
        at++;
      }
    }
    return new String(masked);
  }

  private static int maskLiteral(String text, char[] masked, int start, String quote) {
    int from = start + quote.length();
    int end = from;
    while (end < text.length() && !text.startsWith(quote, end)) {
      if (quote.length() == 1 && text.charAt(end) == '\n') {
        return fill(masked, from, end, '_');
      }
      end += text.charAt(end) == '\\' ? 2 : 1;
    }
    end = Math.min(end, text.length());
    // A text block's first line must stay blank, and a character literal one character long.
    int firstLineEnd = quote.length() == 3 ? text.indexOf('\n', from) : from;
    if (!quote.equals("'")) {
      fill(masked, Math.max(from, firstLineEnd), end, '_');
    } else if (end == from + 1) {
      masked[from] = '_';
    }
    return end + quote.length();
  }

  private static int fill(char[] masked, int from, int to, char filler) {
    for (int i = from; i < to; i++) {
      if (masked[i] != '\n') {
        masked[i] = filler;
      }
    }
    return to;
  }
}
