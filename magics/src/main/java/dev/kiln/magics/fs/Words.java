package dev.kiln.magics.fs;

import java.util.ArrayList;
import java.util.List;

/** Splits a command at blanks. Quotes group, and nothing else is special. */
public final class Words {
  /**
   * One word.
   *
   * @param quoted whether it began with a quote, and so can't be an option
   */
  public record Word(String text, boolean quoted) {}

  private Words() {}

  public static List<Word> split(String command) {
    List<Word> words = new ArrayList<>();
    int at = 0;
    while (at < command.length()) {
      if (Character.isWhitespace(command.charAt(at))) {
        at++;
        continue;
      }
      boolean quoted = isQuote(command.charAt(at));
      StringBuilder text = new StringBuilder();
      while (at < command.length() && !Character.isWhitespace(command.charAt(at))) {
        char c = command.charAt(at++);
        if (isQuote(c)) {
          int close = command.indexOf(c, at);
          if (close < 0) {
            throw new IllegalArgumentException(
                "A "
                    + c
                    + " is not closed. Put a name that has one between the other kind of quotes.");
          }
          text.append(command, at, close);
          at = close + 1;
        } else {
          text.append(c);
        }
      }
      words.add(new Word(text.toString(), quoted));
    }
    return words;
  }

  private static boolean isQuote(char c) {
    return c == '"' || c == '\'';
  }
}
