package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The options of {@code read_files}, in any letter case. One that it doesn't have fails by name.
 */
public final class ReadOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final List<String> OWN =
      List.of(
          "format",
          "schema",
          "schemaHints",
          "inferColumnTypes",
          "rescuedDataColumn",
          "mode",
          "pathGlobFilter",
          "encoding",
          "header",
          "skipRows",
          "sep",
          "quote",
          "escape",
          "comment",
          "nullValue",
          "decimalSeparator",
          "dateFormat",
          "timestampFormat",
          "ignoreLeadingWhiteSpace",
          "ignoreTrailingWhiteSpace",
          "sheet",
          "range",
          "maxRows");

  private static final Map<String, String> ALIASES =
      Map.of(
          "delimiter",
          "sep",
          "charset",
          "encoding",
          "inferschema",
          "inferColumnTypes",
          "filenamepattern",
          "pathGlobFilter");

  /** They ask for what happens anyway. */
  private static final Pattern NEEDLESS =
      Pattern.compile(
          "(?i)(multiLine|mergeSchema)=(true|false)|recursiveFileLookup=true|schemaEvolutionMode=(none|rescue)");

  private static final Pattern FOR_SPARK =
      Pattern.compile(
          "(?i)allow(Comments|UnquotedFieldNames|SingleQuotes|NumericLeadingZeros|NonNumericNumbers|BackslashEscapingAnyCharacter|UnquotedControlChars)"
              + "|primitivesAsString|prefersDecimal|inferTimestamp|(date|timestamp)Format|(datetime|int96)RebaseMode|avroSchema");

  private final Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public ReadOptions(Map<String, String> given) {
    given.forEach(
        (key, value) -> {
          String name = ALIASES.getOrDefault(key.toLowerCase(Locale.ROOT), key);
          if (OWN.stream().noneMatch(name::equalsIgnoreCase)
              && !FOR_SPARK.matcher(name).matches()
              && !NEEDLESS.matcher(name + "=" + value).matches()) {
            throw new IllegalArgumentException(
                "read_files has no option %s => '%s'. It has %s."
                    .formatted(key, value, String.join(", ", OWN)));
          }
          if (all.put(name, value) != null) {
            throw new IllegalArgumentException("The option " + name + " is given twice.");
          }
        });
  }

  public Optional<String> get(String name) {
    return Optional.ofNullable(all.get(name));
  }

  /** An option whose value must match a pattern. */
  public Optional<String> get(String name, String pattern, String inWords) {
    String value = all.get(name);
    if (value != null && !value.matches("(?is)" + pattern)) {
      throw new IllegalArgumentException(
          "The option %s is %s, and not '%s'.".formatted(name, inWords, value));
    }
    return get(name);
  }

  public Optional<Boolean> flag(String name) {
    return get(name, "true|false", "true or false").map(Boolean::parseBoolean);
  }

  public Optional<Integer> count(String name) {
    return get(name, "\\d{1,9}", "a whole number").map(Integer::parseInt);
  }

  /** An empty value is no character, which the parser knows as zero. */
  Optional<Character> character(String name) {
    return get(name, ".?", "one character").map(value -> value.isEmpty() ? '\0' : value.charAt(0));
  }

  public Optional<Charset> encoding() {
    try {
      return get("encoding").map(Charset::forName);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "There is no encoding "
              + e.getMessage()
              + ". Common ones are UTF-8, windows-1252 and UTF-16LE.",
          e);
    }
  }

  /** Those that Spark's readers of JSON, Parquet and Avro carry out. */
  public Map<String, String> forSpark() {
    Map<String, String> sparks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sparks.putAll(all);
    sparks.keySet().removeIf(FOR_SPARK.asMatchPredicate().negate());
    return sparks;
  }
}
