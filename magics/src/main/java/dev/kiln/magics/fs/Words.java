package dev.kiln.magics.fs;

import dev.kiln.dbfs.FileOperations;
import java.util.ArrayList;
import java.util.List;

/** Splits a command at blanks. Quotes group, and nothing else is special. */
public final class Words {
  /**
   * One word.
   *
   * @param quoted whether it began with a quote, and so can't be an option
   * @param pattern the word as a glob, in which only what stood outside quotes can be a wildcard
   */
  public record Word(String text, boolean quoted, String pattern) {
    /** A word that a shell has split off already, so that its quotes are unknown. */
    public static Word fromShell(String text, boolean wildcards) {
      return new Word(text, false, wildcards ? patternOf(text) : FileOperations.escape(text));
    }
  }

  private Words() {}

  public static List<String> texts(String command) {
    return split(command).stream().map(Word::text).toList();
  }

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
      StringBuilder pattern = new StringBuilder();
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
          pattern.append(FileOperations.escape(command.substring(at, close)));
          at = close + 1;
        } else {
          text.append(c);
          pattern.append(patternOf(String.valueOf(c)));
        }
      }
      words.add(new Word(text.toString(), quoted, pattern.toString()));
    }
    return words;
  }

  private static boolean isQuote(char c) {
    return c == '"' || c == '\'';
  }

  private static String patternOf(String unquoted) {
    return unquoted.replace("\\", "\\\\");
  }
}
