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
    int at = isPlaced ? first : positionIn(sample);
    if (at == sample.size()) {
      if (at == SAMPLE_ROWS) {
        throw file.problem(
            "starts with 200 empty rows. Set skipRows to the number of rows above its header.");
      }
      return new Header(at, List.of());
    }
    List<String> names =
        Arrays.stream(sample.get(at)).filter(Objects::nonNull).map(String::strip).toList();
    List<@Nullable String[]> data = sample.subList(at + 1, sample.size());
    Speller speller = new Speller(options);
    if (given.isEmpty() && isLikeData(names, data, speller)) {
      throw file.problem(
          "starts with a row that looks like data: "
              + quoted(sample.get(at))
              + ". Set header => false, or header => true if these are names.");
    }
    if (at > first) {
      notify.accept(
          "%s: what stands above the header is left out, from %s on. To choose the header's row, set skipRows."
              .formatted(file.file(), quoted(sample.get(first))));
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
   * Whether some names are values like those below them, and none is a word above values. Years are
   * names.
   */
  private static boolean isLikeData(
      List<String> names, List<@Nullable String[]> data, Speller speller) {
    boolean hasValue = false;
    for (int i = 0; i < names.size(); i++) {
      int column = i;
      List<Optional<Kind>> below =
          data.stream()
              .map(row -> column < row.length ? row[column] : null)
              .filter(StringUtils::isNotEmpty)
              .limit(20)
              .map(speller::kindOf)
              .distinct()
              .toList();
      if (!names.get(i).isEmpty()
          && (below.isEmpty() || (below.size() == 1 && below.get(0).isPresent()))) {
        Optional<Kind> own = speller.kindOf(names.get(i));
        if (!below.isEmpty() && !below.contains(own)) {
          return false;
        }
        hasValue |= own.isPresent() && !names.get(i).matches("(19|20)\\d\\d");
      }
    }
    return hasValue;
  }

  private static List<String> distinct(List<String> names) {
    Set<String> written = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    written.addAll(names);
    Map<String, Integer> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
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
