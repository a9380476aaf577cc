package dev.kiln.kernel.source;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Lexical help for Java source that may be half-written. */
public final class JavaText {
  private static final Pattern WORD =
      Pattern.compile("\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+");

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

  /** The words of the code, outside its comments and literals. */
  public static Set<String> words(String text) {
    return WORD.matcher(masked(text)).results().map(MatchResult::group).collect(toSet());
  }

  /** The code without its comments, and without the blanks outside its literals. */
  public static String compact(String text) {
    String masked = masked(text);
    StringBuilder compact = new StringBuilder();
    IntStream.range(0, text.length())
        .filter(i -> !Character.isWhitespace(masked.charAt(i)))
        .forEach(i -> compact.append(text.charAt(i)));
    return compact.toString();
  }

  /**
   * The positions of the brackets that are still open at the end of masked text, innermost first.
   */
  public static Deque<Integer> openBrackets(String masked) {
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < masked.length(); i++) {
      if ("([{".indexOf(masked.charAt(i)) >= 0) {
        open.push(i);
      } else if (")]}".indexOf(masked.charAt(i)) >= 0) {
        open.poll();
      }
    }
    return open;
  }
}
