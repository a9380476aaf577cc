package dev.kiln.home;

import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the passwords in URLs, in time that grows with the text and no faster. */
final class UrlPasswords {
  static final int MAX_URL_CHARS = 4096;

  /** Where a password stands in a text. */
  record Span(int start, int end) {}

  /**
   * A JDBC URL, or what follows another scheme. SQL Server takes a value in braces, with blanks.
   */
  private static final Pattern URL =
      Pattern.compile("(?:jdbc:|://)(?:[^\\s\"'`<>|{]++|\\{[^}\\n]{0,200}+}|\\{)*+");

  /** In {@code //user:password@}, Oracle's {@code user/password@}, or a parameter. */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)//[^/:@;?,]{0,200}+:([^/;?,=]{1,200})@"
              + "|^jdbc:oracle:\\w++:[^/@]{1,200}+/([^@]{1,200}+)@"
              + "|(?:password|pwd)=(\\{[^}]{1,200}+}|[^&;]++)");

  private UrlPasswords() {}

  static List<Span> in(String text) {
    List<Span> spans = new ArrayList<>();
    if (!text.contains("://") && !text.contains("jdbc:")) {
      return spans;
    }
    Matcher password = PASSWORD.matcher(text);
    for (Matcher url = URL.matcher(text); url.find(); ) {
      password.region(url.start(), url.end());
      while (password.find()) {
        IntStream.rangeClosed(1, password.groupCount())
            .filter(group -> password.start(group) >= 0)
            .forEach(group -> spans.add(new Span(password.start(group), password.end(group))));
      }
    }
    return spans;
  }

  /** Where a URL begins that the text may end in the middle of, or else the text's length. */
  static int startOfUnfinished(String text) {
    int from = Math.max(text.lastIndexOf('\n') + 1, text.length() - MAX_URL_CHARS);
    for (Matcher url = URL.matcher(text).region(from, text.length()); url.find(); ) {
      if (url.end() == text.length()
          || text.lastIndexOf('{', url.end()) > Math.max(url.start(), text.lastIndexOf('}'))) {
        return url.start();
      }
    }
    for (int start = Math.max(from, text.length() - "jdbc".length());
        start < text.length();
        start++) {
      if ("jdbc:".startsWith(text.substring(start)) || "://".startsWith(text.substring(start))) {
        return start;
      }
    }
    return text.length();
  }
}
