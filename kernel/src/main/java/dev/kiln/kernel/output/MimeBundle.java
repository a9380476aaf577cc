package dev.kiln.kernel.output;

import java.util.Map;
import java.util.TreeMap;

/**
 * One output in all of its forms, by MIME type. Binary forms are in Base64. Whoever writes a JSON
 * form hides the secrets in it.
 */
public record MimeBundle(Map<String, String> forms) {
  public static final String TEXT = "text/plain";
  public static final String HTML = "text/html";

  public static MimeBundle text(String text) {
    return new MimeBundle(Map.of(TEXT, text));
  }

  public MimeBundle with(String mimeType, String content) {
    Map<String, String> more = new TreeMap<>(forms);
    more.put(mimeType, content);
    return new MimeBundle(more);
  }

  long length() {
    return forms.values().stream().mapToLong(String::length).sum();
  }
}
