package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The secrets that this process has seen, and their removal from text. Thread-safe. */
public final class Redactor {
  public static final String MARK = "[REDACTED]";

  /** Shared by all that a kernel writes: cell output, logs and Spark's UI. */
  public static final Redactor PROCESS = new Redactor();

  /** A short word or number, such as a user name or a port, is also part of other words. */
  private static final Pattern PLAIN =
      Pattern.compile("\\p{Lu}?\\p{Ll}{1,11}|\\p{Lu}{1,11}|\\d{1,7}|[\\p{L}\\d]{1,4}");

  /**
   * What ends in a letter or digit, and yet parts two words: escapes of Java, URLs and terminals.
   */
  private static final Pattern ESCAPE =
      Pattern.compile("(\\\\[nrt]|\\\\u\\p{XDigit}{4}|%\\p{XDigit}{2}|\\e\\[[\\d;]*m)\\z");

  /** A name and its value, in a connection string, a query or JSON. */
  private static final Pattern NAMED_PART =
      Pattern.compile("(?<![\\w.-])([\\w.-]{1,60}+)(?:=|\"\\s*+:\\s*+\")([^;&\"]++)");

  private static final int MAX_ESCAPE_CHARS = 16;

  /** The most of a long secret that a stream holds back, to hide it under one mark. */
  private static final int MAX_HELD_CHARS = 256;

  /** One way to write a secret. */
  private record Form(String text, boolean onlyAsWord) {}

  private final Set<String> secrets = new HashSet<>();
  private final List<Form> forms = new CopyOnWriteArrayList<>();
  private volatile SecretPieces pieces = SecretPieces.NONE;

  /** Hides a secret from now on, also as HTML, JSON, a URL or a table would write it. */
  public synchronized void add(String secret) {
    String value = secret.strip();
    if (value.isEmpty() || MARK.contains(value) || !secrets.add(value)) {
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
    List<String> texts =
        Stream.of(value, html, json, value.replace("\n", "\\n"), URLEncoder.encode(value, UTF_8))
            .distinct()
            .toList();
    boolean plain = PLAIN.matcher(value).matches();
    texts.forEach(text -> forms.add(new Form(text, plain)));
    if (!plain) {
      pieces = pieces.with(texts);
    }
    addPasswordsIn(value);
    if (SecretPieces.isStructured(value)) {
      NAMED_PART
          .matcher(value)
          .results()
          .filter(part -> SecretSettings.isSecretPart(part.group(1)))
          .forEach(part -> addPassword(part.group(2)));
    }
  }

  /**
   * Hides the values of the settings whose names mark them as secret, and the passwords in URLs.
   */
  public void addSettings(Map<String, String> settings) {
    settings.forEach(
        (name, value) -> {
          if (SecretSettings.isSecret(name, value)) {
            add(value);
          } else {
            addPasswordsIn(value);
          }
        });
  }

  public String redact(String text) {
    BitSet hidden = hiddenIn(text);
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

  /**
   * For a stream: how many characters at the end of a text must wait for what follows. The text
   * before them can be redacted alone.
   *
   * @param leastChars the shortest start or piece of a secret that is worth waiting for
   */
  public int undecidedSuffix(String text, int leastChars) {
    int start = text.length();
    while (start > 0
        && text.length() - start < SecretPieces.LONGEST
        && isInASecret(text.substring(start - 1))) {
      start--;
    }
    for (Form form : forms) {
      start = Math.min(start, startOfUnfinished(form.text(), text));
    }
    start = Math.min(start, UrlPasswords.startOfUnfinished(text));
    if (text.length() - start < leastChars) {
      return 0;
    }
    // A cut inside a mark would show part of a secret, and one inside a word would make two words.
    BitSet hidden = hiddenIn(text);
    int cut = start;
    while (cut > 0
        && start - cut < MAX_HELD_CHARS
        && ((hidden.get(cut - 1) && hidden.get(cut))
            || (Character.isLetterOrDigit(text.charAt(cut - 1))
                && Character.isLetterOrDigit(text.charAt(cut))))) {
      cut--;
    }
    return text.length() - (start - cut < MAX_HELD_CHARS ? cut : start);
  }

  /** Where the longest ending of the text begins that is a start of the secret. */
  private static int startOfUnfinished(String secret, String text) {
    for (int length = Math.min(Math.min(secret.length(), MAX_HELD_CHARS), text.length());
        length > 0;
        length--) {
      if (text.regionMatches(text.length() - length, secret, 0, length)) {
        return text.length() - length;
      }
    }
    return text.length();
  }

  private boolean isInASecret(String ending) {
    return forms.stream().anyMatch(form -> !form.onlyAsWord() && form.text().contains(ending));
  }

  private void addPasswordsIn(String text) {
    for (UrlPasswords.Span span : UrlPasswords.in(text)) {
      addPassword(text.substring(span.start(), span.end()));
    }
  }

  private void addPassword(String value) {
    if (SecretSettings.isSecret("password", value)) {
      add(value);
    }
  }

  private BitSet hiddenIn(String text) {
    BitSet hidden = new BitSet(0);
    for (Form form : forms) {
      for (int at = text.indexOf(form.text()); at >= 0; at = text.indexOf(form.text(), at + 1)) {
        int end = at + form.text().length();
        if (!form.onlyAsWord() || isWord(text, at, end)) {
          hidden.set(at, end);
        }
      }
    }
    pieces.markIn(text, hidden);
    UrlPasswords.in(text).forEach(span -> hidden.set(span.start(), span.end()));
    return hidden;
  }

  private static boolean isWord(String text, int start, int end) {
    return (end == text.length() || !Character.isLetterOrDigit(text.charAt(end)))
        && (start == 0
            || !Character.isLetterOrDigit(text.charAt(start - 1))
            || ESCAPE.matcher(text).region(Math.max(0, start - MAX_ESCAPE_CHARS), start).find());
  }
}
