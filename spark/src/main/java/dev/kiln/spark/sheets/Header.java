package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a sheet's data starts, and what its columns are called.
 *
 * @param rows how many rows stand before the data
 * @param names an empty one for a column that has none
 */
record Header(int rows, List<String> names) implements Serializable {
  static final int SAMPLE_ROWS = 200;

  /** What a row seems to hold, by the values below it. */
  private enum Look {
    NAMES,
    VALUES,
    UNKNOWN
  }

  /** Takes the names in the schema that the user gave, if any. */
  static Header of(
      List<@Nullable String[]> sample,
      FilePart file,
      ReadOptions options,
      List<String> schema,
      Consumer<String> notify) {
    Optional<Boolean> given = options.flag("header");
    if (!given.orElse(true)) {
      return new Header(0, schema);
    }
    boolean isPlaced = options.get("skipRows").isPresent() || options.get("range").isPresent();
    int first = firstFilled(sample);
    Speller speller = new Speller(options);
    int at = isPlaced ? first : pastWideTitle(sample, positionIn(sample), speller);
    if (at == sample.size()) {
      if (at == SAMPLE_ROWS) {
        throw file.problem(
            "starts with 200 empty rows. Set skipRows to the number of rows above its header.");
      }
      return new Header(at, List.of());
    }
    List<String> names =
        Arrays.stream(sample.get(at)).filter(Objects::nonNull).map(String::strip).toList();

    Look look = lookOf(sample, at, speller);
    if (at > first) {
      @Nullable String[] above = sample.get(first);
      boolean mayBeHeader =
          filledIn(above) > 1
              || (at == first + 1
                  && widthOf(above) == 1
                  && !StringUtils.containsWhitespace(above[0]));
      if (look == Look.VALUES || (look == Look.UNKNOWN && mayBeHeader)) {
        throw file.problem(
            "has rows that are wider than its first, so the header could be %s or %s. Set skipRows to the number of rows above it."
                .formatted(quoted(above), quoted(sample.get(at))));
      }
      notify.accept(
          "%s: the header is %s, and what stands above it is left out. To choose another row, set skipRows."
              .formatted(file.file(), quoted(sample.get(at))));
    } else if (given.isEmpty() && look == Look.VALUES) {
      throw file.problem(
          "starts with a row that looks like data: "
              + quoted(sample.get(at))
              + ". Set header => false, or header => true if these are names.");
    }
    if (schema.isEmpty()
        || schema.stream().anyMatch(wanted -> names.stream().anyMatch(wanted::equalsIgnoreCase))) {
      return new Header(at + 1, distinct(names));
    }
    if (given.isEmpty()) {
      throw file.problem(
          "has none of the schema's names in its first row: "
              + quoted(sample.get(at))
              + ". To take columns by position, set header => true or false.");
    }
    return new Header(at + 1, schema);
  }

  /**
   * The first row that is no title. A title is much narrower than the table, or stands apart above
   * it.
   */
  static int positionIn(List<@Nullable String[]> sample) {
    int usual =
        sample.stream()
            .map(Header::extentOf)
            .filter(extent -> extent > 0)
            .collect(Collectors.groupingBy(extent -> extent, Collectors.counting()))
            .entrySet()
            .stream()
            .max(
                Map.Entry.<Integer, Long>comparingByValue()
                    .thenComparing(Map.Entry.comparingByKey()))
            .map(Map.Entry::getKey)
            .orElse(0);
    int first = firstFilled(sample);
    int full =
        IntStream.range(first, sample.size())
            .filter(i -> extentOf(sample.get(i)) >= usual)
            .findFirst()
            .orElse(first);
    if (full > first && extentOf(sample.get(full - 1)) == 0) {
      return full;
    }
    return IntStream.range(first, full)
        .filter(i -> filledIn(sample.get(i)) > 1 && 2 * filledIn(sample.get(i)) > usual)
        .findFirst()
        .orElse(full);
  }

  /** The number of values up to the last that isn't empty. */
  static int extentOf(@Nullable String[] row) {
    int extent = row.length;
    while (extent > 0 && StringUtils.isBlank(row[extent - 1])) {
      extent--;
    }
    return extent;
  }

  static int widthOf(@Nullable String[] row) {
    return (int) Arrays.stream(row).filter(Objects::nonNull).count();
  }

  static String quoted(@Nullable String[] row) {
    return StringUtils.abbreviate(Arrays.toString(Arrays.copyOf(row, extentOf(row))), 120);
  }

  boolean isNamed(int column) {
    return column < names.size() && !names.get(column).isEmpty();
  }

  String nameOf(int column) {
    return isNamed(column) ? names.get(column) : "_c" + column;
  }

  private static long filledIn(@Nullable String[] row) {
    return Arrays.stream(row).filter(StringUtils::isNotBlank).count();
  }

  private static int firstFilled(List<@Nullable String[]> sample) {
    return IntStream.range(0, sample.size())
        .filter(i -> extentOf(sample.get(i)) > 0)
        .findFirst()
        .orElse(sample.size());
  }

  /**
   * A title may be as wide as the table. It then stands apart, above a row that is plainly of
   * names.
   */
  private static int pastWideTitle(List<@Nullable String[]> sample, int at, Speller speller) {
    int next =
        at + 1 < sample.size() ? at + 1 + firstFilled(sample.subList(at + 1, sample.size())) : at;
    return next > at + 1
            && next < sample.size()
            && lookOf(sample, next, speller) == Look.NAMES
            && filledIn(sample.get(next)) >= filledIn(sample.get(at))
            && Arrays.stream(sample.get(next))
                .filter(StringUtils::isNotEmpty)
                .allMatch(text -> speller.kindOf(text).isEmpty())
        ? next
        : at;
  }

  /** One word above a column of values makes it names. Years may be names too. */
  private static Look lookOf(List<@Nullable String[]> sample, int at, Speller speller) {
    Look look = Look.UNKNOWN;
    for (int i = 0; i < sample.get(at).length; i++) {
      int column = i;
      String text = sample.get(at)[i];
      List<Optional<Kind>> below =
          sample.stream()
              .skip(at + 1L)
              .map(row -> column < row.length ? row[column] : null)
              .filter(StringUtils::isNotEmpty)
              .limit(20)
              .map(speller::kindOf)
              .distinct()
              .toList();
      if (text != null
          && !text.isEmpty()
          && (below.isEmpty() || (below.size() == 1 && below.get(0).isPresent()))) {
        Optional<Kind> own = speller.kindOf(text);
        if (!below.isEmpty() && !below.contains(own)) {
          return Look.NAMES;
        }
        look = own.isPresent() && !text.matches("(19|20)\\d\\d") ? Look.VALUES : look;
      }
    }
    return look;
  }

  private static List<String> distinct(List<String> names) {
    Set<String> written = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    written.addAll(names);
    Map<String, Integer> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    // Spark has a use for these.
    Stream.of("_metadata", RowSource.CORRUPT).forEach(name -> seen.put(name, 1));
    List<String> distinct = new ArrayList<>();
    for (String name : names) {
      String own = name;
      if (!name.isEmpty() && seen.putIfAbsent(name, 1) != null) {
        do {
          own = name + "_" + seen.merge(name, 1, Integer::sum);
        } while (!written.add(own));
      }
      distinct.add(own);
    }
    return distinct;
  }
}
