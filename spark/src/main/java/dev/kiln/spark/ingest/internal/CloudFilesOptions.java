package dev.kiln.spark.ingest.internal;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The options of a {@code cloudFiles} stream. One that Kiln doesn't have fails by name. */
final class CloudFilesOptions {
  /** What happens when a file has a column that the schema lacks. */
  enum Evolution {
    ADDNEWCOLUMNS,
    RESCUE,
    FAILONNEWCOLUMNS,
    NONE
  }

  private static final String PREFIX = "cloudFiles.";
  private static final List<String> KNOWN =
      List.of(
          "format",
          "schemaLocation",
          "schemaHints",
          "inferColumnTypes",
          "schemaEvolutionMode",
          "rescuedDataColumn",
          "maxFilesPerTrigger",
          "maxBytesPerTrigger");

  /** Options that are accepted with the value that asks for what Kiln does anyway. */
  private static final Map<String, String> FIXED =
      Map.of(
          "includeExistingFiles",
          "true",
          "allowOverwrites",
          "false",
          "useNotifications",
          "false",
          "useIncrementalListing",
          "false",
          "validateOptions",
          "true");

  private final Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final boolean infers;

  CloudFilesOptions(Map<String, String> options, boolean hasSchema) {
    all.putAll(options);
    infers = !hasSchema;
    for (String key : all.keySet()) {
      boolean isSupported =
          KNOWN.stream().anyMatch(name -> key.equalsIgnoreCase(PREFIX + name))
              || FIXED.entrySet().stream()
                  .anyMatch(
                      fixed ->
                          key.equalsIgnoreCase(PREFIX + fixed.getKey())
                              && fixed.getValue().equalsIgnoreCase(all.get(key)));
      if (isOwn(key) && !isSupported) {
        throw new IllegalArgumentException(
            "Kiln's cloudFiles doesn't support "
                + key
                + " = "
                + all.get(key)
                + ". It has "
                + KNOWN);
      }
    }
    if (hasSchema && (get("schemaHints").isPresent() || evolution() == Evolution.ADDNEWCOLUMNS)) {
      throw new IllegalArgumentException(
          "cloudFiles.schemaHints and addNewColumns are for an inferred schema, and this stream is given one.");
    }
  }

  Optional<String> get(String name) {
    return Optional.ofNullable(all.get(PREFIX + name));
  }

  String require(String name, String why) {
    return get(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException("Set the option " + PREFIX + name + ", " + why + "."));
  }

  FileSet files() {
    String path = requireNonNull(all.get("path"), "cloudFiles needs a path to load.");
    Map<String, String> forReader = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    forReader.put("header", String.valueOf(infers));
    forReader.putAll(all);
    forReader.keySet().removeIf(CloudFilesOptions::isOwn);
    return new FileSet(path, List.of(path), require("format", "such as json or csv"), forReader);
  }

  Evolution evolution() {
    String mode = get("schemaEvolutionMode").orElse(infers ? "addNewColumns" : "none");
    return Arrays.stream(Evolution.values())
        .filter(each -> each.name().equalsIgnoreCase(mode))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "cloudFiles.schemaEvolutionMode is addNewColumns, rescue, failOnNewColumns or none, and not "
                        + mode
                        + "."));
  }

  Optional<String> rescueColumn() {
    boolean byDefault =
        evolution() == Evolution.RESCUE
            || (infers && evolution() != Evolution.NONE && !hasFixedColumns());
    return get("rescuedDataColumn")
        .or(() -> Optional.ofNullable(all.get("rescuedDataColumn")))
        .or(() -> Optional.of("_rescued_data").filter(name -> byDefault));
  }

  boolean hasFixedColumns() {
    return files().format().matches("text|binaryfile");
  }

  boolean infersTypes() {
    return get("inferColumnTypes").map(Boolean::parseBoolean).orElse(false)
        || files().isOn("inferSchema");
  }

  /** For Spark's file source, which finds the new files. */
  Map<String, String> forListing() {
    // By default it would pass over a file that is a week older than the newest.
    Map<String, String> listing =
        new HashMap<>(Map.of("recursiveFileLookup", "true", "maxFileAge", "36500d"));
    Stream.of(
            "pathGlobFilter",
            "modifiedAfter",
            "modifiedBefore",
            "latestFirst",
            "cleanSource",
            "sourceArchiveDir",
            "maxFilesPerTrigger",
            "maxBytesPerTrigger")
        .forEach(
            name ->
                get(name)
                    .or(() -> Optional.ofNullable(all.get(name)))
                    .ifPresent(value -> listing.put(name, value)));
    listing.computeIfPresent(
        "maxBytesPerTrigger",
        (name, size) ->
            String.valueOf(org.apache.spark.network.util.JavaUtils.byteStringAsBytes(size)));
    if (!listing.containsKey("maxBytesPerTrigger")) {
      listing.putIfAbsent("maxFilesPerTrigger", "1000");
    }
    return listing;
  }

  private static boolean isOwn(String key) {
    return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }
}
