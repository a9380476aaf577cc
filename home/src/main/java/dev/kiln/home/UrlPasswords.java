package dev.kiln.home;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the passwords in URLs, in time that grows with the text and no faster. */
final class UrlPasswords {
  private static final int MAX_URL_CHARS = 4096;

  /** Where a password stands in a text. */
  record Span(int start, int end) {}

  /**
   * In {@code //user:password@}, also where a table has cut that short, or Oracle's {@code
   * user/password@}.
   */
  private static final Pattern BEFORE_HOST =
      Pattern.compile(
          "://[^\\s/:@;?,\"'<>\\[]{0,200}+:(?!\\d{1,5}+(?:[;?,|]|\\.\\.\\.))([^\\s/\"'<>|]{1,200})(?:@|(?<!@[^\\s]{0,200})\\.\\.\\.)"
              + "|jdbc:oracle:\\w{1,9}+:[^\\s/@]{1,200}+/([^\\s@]{1,200}+)@");

  /**
   * A JDBC URL can have blanks, so it is taken to go on for as long as its line, string or table
   * cell.
   */
  private static final Pattern JDBC_URL = Pattern.compile("jdbc:[^\\n\"|<]*+");

  private static final Pattern PARAMETER =
      Pattern.compile(
          "[?&;:(,] ?([\\w.-]{1,60}+) ?= ?(\\{[^}]{1,200}+}|'[^']{1,200}+'|[^\\s&;']{1,4096}+)");

  private static final Pattern UNFINISHED =
      Pattern.compile("(?:jdbc:[^\\n\"|<]*+|://[^\\s/\"'<>|]*+|j|jd|jdb|jdbc|:/?)\\z");

  private UrlPasswords() {}

  static List<Span> in(String text) {
    List<Span> spans = new ArrayList<>();
    if (!text.contains("://") && !text.contains("jdbc:")) {
      return spans;
    }
    for (Matcher found = BEFORE_HOST.matcher(text); found.find(); ) {
      int group = found.start(1) >= 0 ? 1 : 2;
      spans.add(new Span(found.start(group), found.end(group)));
    }
    Matcher parameter = PARAMETER.matcher(text);
    for (Matcher url = JDBC_URL.matcher(text); url.find(); ) {
      for (int at = url.start(); parameter.region(at, url.end()).find(); ) {
        boolean isSecret = SecretSettings.isSecretPart(parameter.group(1));
        if (isSecret) {
          spans.add(new Span(parameter.start(2), parameter.end(2)));
        }
        // Some drivers part parameters with commas, which another's value may hold.
        at = isSecret ? parameter.end() : parameter.start(2);
      }
    }
    return spans;
  }

  /** Where a URL begins that the text may end in the middle of, or else the text's length. */
  static int startOfUnfinished(String text) {
    Matcher url =
        UNFINISHED
            .matcher(text)
            .region(
                Math.max(text.lastIndexOf('\n') + 1, text.length() - MAX_URL_CHARS), text.length());
    return url.find() ? url.start() : text.length();
  }
}
