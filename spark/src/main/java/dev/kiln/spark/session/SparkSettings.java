package dev.kiln.spark.session;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.dbfs.HadoopSettings;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.home.SecretSettings;
import dev.kiln.home.Tokens;
import dev.kiln.spark.catalog.Catalogs;
import dev.kiln.spark.engine.Comet;
import dev.kiln.spark.engine.CometLibrary;
import dev.kiln.spark.session.internal.KilnExtensions;
import dev.kiln.spark.streams.Streams;
import dev.kiln.spark.tasks.CellClassFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;

/** The settings that Spark starts with: Kiln's defaults, under {@code spark-defaults.conf}. */
final class SparkSettings {

  /** What Kiln has and Spark's own distribution lacks, and so must travel to a cluster. */
  private static final String[] NOT_IN_SPARK = {
    "org.ow2.asm.",
    "io.delta.",
    "io.unitycatalog.",
    "org.apache.iceberg.",
    "org.apache.spark.spark-avro",
    "org.apache.hadoop.hadoop-a",
    "software.amazon.",
    "org.reactivestreams.",
    "com.microsoft.azure.",
    "org.eclipse.jetty.",
    "org.wildfly."
  };

  private final Home home;
  private final Path scratch;
  private final Map<String, String> user;
  private final String master;
  private final SparkConf conf = new SparkConf();

  private SparkSettings(Home home, Path scratch) throws IOException {
    this.home = home;
    this.scratch = scratch;
    this.user = home.sparkDefaults();
    this.master = user.getOrDefault("spark.master", "local[*]");
  }

  static SparkConf read(Home home, Path scratch, List<String> plugins) throws IOException {
    return new SparkSettings(home, scratch).build(plugins);
  }

  private SparkConf build(List<String> plugins) throws IOException {
    Redactor.PROCESS.addSettings(user);
    Configuration hadoop = HadoopSettings.ofUser(home);
    hadoop.forEach(
        entry -> conf.set(HadoopSettings.SPARK_PREFIX + entry.getKey(), entry.getValue()));
    refuseUnsupported();
    conf.setMaster(master).setAppName("Kiln");
    conf.set("spark.ui.showConsoleProgress", "false");
    conf.set("spark.port.maxRetries", "200");
    // As on Databricks, toPandas moves columns rather than pickled rows.
    conf.set("spark.sql.execution.arrow.pyspark.enabled", "true");
    // With isolation, each session's tasks ask the driver for every class that they can't find.
    conf.set("spark.sql.artifact.isolation.enabled", "false");
    Catalogs.formatSettings().forEach(conf::set);
    Catalogs.metastoreSettings(home, hadoop, scratch).forEach(conf::set);
    if (Masters.isLocal(master)) {
      forThisJvm();
    } else {
      forExecutors();
    }
    listen();

    user.forEach(conf::set);
    HadoopSettings.ofKiln(home, hadoop)
        .forEach((key, value) -> conf.set(HadoopSettings.SPARK_PREFIX + key, value));
    addTo("spark.sql.extensions", KilnExtensions.ALL);
    addTo("spark.plugins", plugins);
    Comet.configure(conf);
    addTo("spark.sql.streaming.streamingQueryListeners", List.of(Streams.Listener.class.getName()));
    conf.set(
        "spark.redaction.regex",
        SecretSettings.NAMES
            + Optional.ofNullable(user.get("spark.redaction.regex"))
                .map(more -> "|(?-i:" + more + ")")
                .orElse(""));
    addTo("spark.ui.filters", List.of(UiGuard.class.getName()));
    if (!Masters.isLocal(master)) {
      List<Path> jars = new ArrayList<>(home.userJars());
      if (!master.startsWith("local-cluster")) {
        jars.addAll(Installation.current().kernelJars());
        jars.addAll(Installation.current().jarsNamed(NOT_IN_SPARK));
        if (Comet.isConfigured(conf)) {
          jars.add(CometLibrary.jar(Installation.current()));
        }
      }
      addTo("spark.jars", jars.stream().map(jar -> jar.toUri().toString()).toList());
    }
    return conf;
  }

  /** Only spark-submit and Spark Connect act on these. A context would pass over them. */
  private void refuseUnsupported() {
    Map.of(
            "spark.remote",
            "",
            "spark.connect.remote",
            "",
            "spark.api.mode",
            "classic",
            "spark.submit.deployMode",
            "client",
            "spark.driver.userClassPathFirst",
            "false")
        .forEach(
            (key, supported) -> {
              if (!user.getOrDefault(key, supported).equalsIgnoreCase(supported)) {
                throw new IllegalArgumentException(
                    "Kiln can't honour "
                        + key
                        + ", because the kernel itself is Spark's driver. Remove the line. For a cluster, set spark.master.");
              }
            });
  }

  private void forThisJvm() {
    int cores = Runtime.getRuntime().availableProcessors();
    // Spark's 200 and Delta's 50 are sized for clusters.
    conf.set("spark.sql.shuffle.partitions", String.valueOf(4 * cores));
    conf.set("spark.databricks.delta.snapshotPartitions", String.valueOf(Math.min(cores, 4)));
    // Delta's VACUUM lists files in this many tasks, 10,000 by default, however few there are.
    conf.set("spark.sql.sources.parallelPartitionDiscovery.parallelism", String.valueOf(4 * cores));
    // In /tmp, other users could read shuffled and cached data.
    conf.set("spark.local.dir", scratch.toString());
    // A task that runs out of memory would end the JVM, which here is the kernel.
    conf.set("spark.executor.killOnFatalError.depth", "0");
  }

  private void forExecutors() throws IOException {
    conf.set("spark.repl.class.outputDir", CellClassFiles.folderIn(scratch).toString());
    conf.set(
        HadoopSettings.SPARK_PREFIX + DbfsFileSystem.PROBE_KEY, new DbfsFolder(home).placeProbe());
    conf.set("spark.databricks.delta.snapshotPartitions", "4");
    conf.set("spark.master.rest.enabled", "false");
    // As on the driver, whatever the workers' own locale and time zone.
    String options = "-Dfile.encoding=UTF-8 -Duser.timezone=" + ZoneId.systemDefault().getId();
    if (master.startsWith("local-cluster")) {
      // Their /dbfs. Workers elsewhere don't have the jar, and would not start.
      options +=
          " \"-javaagent:%s\""
              .formatted(Installation.current().jarsNamed("dev.kiln.kiln-workspace").get(0));
      conf.set("spark.executorEnv.DBFS_ROOT", home.dbfs().toString());
    }
    conf.set("spark.executor.defaultJavaOptions", options);
    conf.set("spark.executorEnv.LC_ALL", "C.UTF-8");
  }

  /** On loopback and with a secret, unless the user's cluster needs otherwise. */
  private void listen() throws IOException {
    String address = "127.0.0.1";
    if (master.startsWith("local")) {
      conf.set("spark.authenticate", "true");
      conf.set("spark.authenticate.secret", Tokens.create());
    } else if (master.startsWith("spark://")) {
      address = Masters.addressFacing(master);
    } else {
      address = InetAddress.getLocalHost().getHostAddress();
    }
    if (!user.containsKey("spark.driver.host")) {
      conf.set("spark.driver.host", address);
    }
  }

  /** The user's value of a list adds to Kiln's, which it can't do without. */
  private void addTo(String key, List<String> required) {
    Stream<String> chosen = Arrays.stream(user.getOrDefault(key, "").split(",")).map(String::strip);
    conf.set(
        key,
        Stream.concat(required.stream(), chosen)
            .filter(item -> !item.isEmpty())
            .distinct()
            .collect(joining(",")));
  }
}
