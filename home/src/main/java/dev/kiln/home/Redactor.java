package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The secrets that this process has seen, and their removal from text. Thread-safe. */
public final class Redactor {
  public static final String MARK = "[REDACTED]";

  /** Shared by all that a kernel writes: cell output, logs and Spark's UI. */
  public static final Redactor PROCESS = new Redactor();

  /** The default of {@code spark.redaction.regex}. */
  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i)secret|password|token|access[.]?key");

  /** Switches and counts such as TOKENIZERS_PARALLELISM=false, whose values are everywhere. */
  private static final Pattern PLAIN_SETTING =
      Pattern.compile("(?i).{0,3}|true|false|none|\\d{1,5}");

  private volatile List<String> longestFirst = List.of();

  public static boolean isSecretName(String name) {
    return SECRET_NAME.matcher(name).find();
  }

  /** Hides a secret from now on, also as HTML, JSON, a URL or a table would write it. */
  public synchronized void add(String secret) {
    String value = secret.strip();
    if (value.isEmpty() || MARK.contains(value) || longestFirst.contains(value)) {
      return;
    }
    String html =
        value
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("\"", "&quot;");
    String json =
        value
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replace("\t", "\\t");
    // Dataset.show cuts a value of over 20 characters like this.
    String shown = value.length() > 20 ? value.substring(0, 17) + "..." : value;
    Stream<String> forms =
        Stream.of(
            value, html, json, value.replace("\n", "\\n"), URLEncoder.encode(value, UTF_8), shown);
    longestFirst =
        Stream.concat(longestFirst.stream(), forms)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /** Hides the values of the settings whose names mark them as secret. */
  public void addSettings(Map<String, String> settings) {
    settings.forEach(
        (name, value) -> {
          if (isSecretName(name) && !PLAIN_SETTING.matcher(value).matches()) {
            add(value);
          }
        });
  }

  public String redact(String text) {
    BitSet hidden = new BitSet(0);
    for (String secret : longestFirst) {
      for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
        hidden.set(at, at + secret.length());
      }
    }
    if (hidden.isEmpty()) {
      return text;
    }
    StringBuilder redacted = new StringBuilder();
    int shown = 0;
    for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(shown)) {
      redacted.append(text, shown, at).append(MARK);
      shown = hidden.nextClearBit(at);
    }
    return redacted.append(text, shown, text.length()).toString();
  }

  /** The length of the longest ending of the text that could be the start of a secret. */
  public int undecidedSuffix(String text) {
    int longest = 0;
    for (String secret : longestFirst) {
      for (int length = Math.min(secret.length() - 1, text.length()); length > longest; length--) {
        if (text.regionMatches(text.length() - length, secret, 0, length)) {
          longest = length;
        }
      }
    }
    return longest;
  }
}
