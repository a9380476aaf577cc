package dev.kiln.job;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.dbfs.HadoopSettings;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import dev.kiln.job.internal.JobExtensions;
import dev.kiln.spark.dialect.internal.DatabricksExtensions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/** Adds to the settings of spark-submit what makes a job behave as its notebook did. */
final class JobSettings {
  private static final String HADOOP = HadoopSettings.SPARK_PREFIX;

  private JobSettings() {}

  static SparkConf of(String name, Home home, Set<Needs> needs, List<Class<?>> sharing)
      throws IOException {
    SparkConf conf =
        new SparkConf()
            .setIfMissing("spark.app.name", name)
            .setIfMissing("spark.master", "local[*]")
            .setIfMissing("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
            // With isolation, executors would load the job's classes twice.
            .set("spark.sql.artifact.isolation.enabled", "false");
    if (conf.get("spark.master").startsWith("local")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1").setIfMissing("spark.ui.enabled", "false");
    }
    List<String> extensions = new ArrayList<>();
    if (needs.contains(Needs.DELTA)) {
      extensions.addAll(
          List.of(
              DatabricksExtensions.class.getName(),
              required("io.delta.sql.DeltaSparkSessionExtension", "Delta")));
      conf.setIfMissing(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
          .setIfMissing("spark.sql.sources.default", "delta");
    }
    if (needs.contains(Needs.ICEBERG)) {
      extensions.add(
          required("org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions", "Iceberg"));
      if (!conf.contains("spark.sql.catalog.iceberg")) {
        conf.set("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
            .set("spark.sql.catalog.iceberg.type", "hadoop")
            .set(
                "spark.sql.catalog.iceberg.warehouse",
                conf.get(
                        "spark.sql.warehouse.dir",
                        "file:" + Path.of("spark-warehouse").toAbsolutePath())
                    + "/iceberg");
      }
    }
    extensions.add(JobExtensions.class.getName());
    addTo(conf, "spark.sql.extensions", extensions);
    if (!sharing.isEmpty()) {
      addTo(conf, "spark.plugins", List.of(SharedFields.class.getName()));
      conf.set(SharedFields.CLASSES, sharing.stream().map(Class::getName).collect(joining(",")));
    }
    placeDbfs(conf, home);
    Redactor.PROCESS.addSettings(
        Arrays.stream(conf.getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2)));
    return conf;
  }

  /**
   * DBFS is the cluster's own file system if it has one. It is never the local disk's root, which
   * cells may clear.
   */
  private static void placeDbfs(SparkConf conf, Home home) throws IOException {
    String root = conf.get(HADOOP + "fs.defaultFS", new Configuration().get("fs.defaultFS"));
    if (root.startsWith("file:")) {
      if (!conf.get("spark.master").startsWith("local") && Home.variable("KILN_HOME").isEmpty()) {
        throw new IllegalArgumentException(
            "This cluster has no file system of its own for DBFS. Set spark.hadoop.fs.defaultFS, or KILN_HOME to a folder that all its machines share.");
      }
      DbfsFileSystem.settingsFor(home.open())
          .forEach((key, value) -> conf.set(HADOOP + key, value));
    } else if (!root.startsWith("dbfs:")) {
      conf.setIfMissing(HADOOP + "fs.dbfs.impl", ViewFileSystemOverloadScheme.class.getName())
          .setIfMissing(
              HADOOP + "fs.viewfs.mounttable.default.linkFallback",
              root.endsWith("/") ? root : root + "/");
    }
  }

  private static String required(String className, String library) {
    if (JobSettings.class.getClassLoader().getResource(className.replace('.', '/') + ".class")
        == null) {
      throw new IllegalStateException(
          "This job needs "
              + library
              + ". Submit it with the --packages that kiln package printed.");
    }
    return className;
  }

  private static void addTo(SparkConf conf, String key, List<String> own) {
    conf.set(
        key,
        Stream.concat(own.stream(), Arrays.stream(conf.get(key, "").split(",")))
            .map(String::strip)
            .filter(item -> !item.isEmpty())
            .distinct()
            .collect(joining(",")));
  }
}
