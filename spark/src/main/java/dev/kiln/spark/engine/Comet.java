package dev.kiln.spark.engine;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** Apache DataFusion Comet, the native engine for large queries: its settings. */
public final class Comet {
  public static final String ENABLED = "spark.comet.enabled";

  /** Below this, loading Comet and handing it a plan cost more than they gain. */
  public static final String MIN_INPUT = "spark.kiln.comet.minInputSize";

  public static final String DEFAULT_MIN_INPUT = "16m";
  private static final String SHUFFLE_MANAGER_KEY = "spark.shuffle.manager";
  private static final String SHUFFLE_MANAGER =
      "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager";

  private Comet() {}

  /**
   * Why a kernel with these settings runs every query on Spark, if that is known before Comet
   * loads.
   *
   * @param heap the limit of a JVM that runs tasks
   */
  private static Optional<String> obstacle(SparkConf conf, long heap) {
    if (!conf.getBoolean(ENABLED, true)) {
      return Optional.of(ENABLED + " is false");
    }
    if (!conf.get(SHUFFLE_MANAGER_KEY, SHUFFLE_MANAGER).equals(SHUFFLE_MANAGER)) {
      return Optional.of(SHUFFLE_MANAGER_KEY + " is set, and Comet needs its own");
    }
    if (!System.getProperty("os.name").equals("Linux")
        || !List.of("amd64", "aarch64").contains(System.getProperty("os.arch"))) {
      return Optional.of("Comet is built only for Linux on x86-64 and Arm");
    }
    return NativeMemory.isEnough(conf, heap)
        ? Optional.empty()
        : Optional.of("Comet needs a heap of 1 GB to share");
  }

  /**
   * Says which engine a kernel would use, for {@code kiln doctor}. It loads the library to find
   * out.
   */
  public static String describe(Map<String, String> settings, long driverHeap) {
    SparkConf conf = new SparkConf(false);
    settings.forEach(conf::set);
    return obstacle(conf, taskHeap(conf, driverHeap))
        .or(CometLibrary::failureToLoad)
        .map(reason -> "Spark alone, because " + reason)
        .orElse("Comet for large queries, and Spark for the rest");
  }

  private static long taskHeap(SparkConf conf, long driverHeap) {
    return conf.get("spark.master", "local").matches("local(\\[.*)?")
        ? driverHeap
        : conf.getSizeAsMb("spark.executor.memory", "1g") << 20;
  }

  /** Adds what Comet needs from the start of an application. Its library loads at first use. */
  public static void configure(SparkConf conf) {
    long heap = taskHeap(conf, Runtime.getRuntime().maxMemory());
    if (obstacle(conf, heap).isPresent()) {
      return;
    }
    conf.set(SHUFFLE_MANAGER_KEY, SHUFFLE_MANAGER);
    conf.set(
        "spark.plugins",
        Stream.concat(
                Stream.ofNullable(conf.get("spark.plugins", null)),
                Stream.of(NativeMemory.class.getName()))
            .collect(joining(",")));
    NativeMemory.configure(conf, heap);
  }

  public static boolean isConfigured(SparkConf conf) {
    return conf.get("spark.plugins", "").contains(NativeMemory.class.getName());
  }
}
