package dev.kiln.dbfs;

import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's settings for a home, which file commands use whether or not Spark is running. */
public final class HadoopSettings {
  public static final String SPARK_PREFIX = "spark.hadoop.";

  private static final String S3_PROVIDER = "fs.s3a.aws.credentials.provider";

  /** S3A's own chain, less its last link: the cloud's metadata address, which no one asked for. */
  private static final String S3_PROVIDERS =
      "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"
          + "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider";

  private HadoopSettings() {}

  /** Hadoop's defaults, under the user's settings, under those that make DBFS the default. */
  public static Configuration forFiles(Home home) throws IOException {
    Configuration conf = new Configuration();
    Configuration user = ofUser(home);
    user.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    ofKiln(home, user).forEach(conf::set);
    return conf;
  }

  /** What the user wrote in the {@code *-site.xml} files and under {@code spark.hadoop}. */
  public static Configuration ofUser(Home home) throws IOException {
    Configuration conf = new Configuration(false);
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            home.conf(), file -> file.toString().matches("(?is).*-site\\.xml"))) {
      for (Path file : files) {
        conf.addResource(file.toUri().toURL());
        try {
          conf.size();
        } catch (RuntimeException e) {
          throw new IOException(file + " can't be read.", e);
        }
      }
    }
    home.sparkDefaults()
        .forEach(
            (key, value) -> {
              if (key.startsWith(SPARK_PREFIX) || key.startsWith("spark.hive.")) {
                conf.set(key.replaceFirst("spark\\.(hadoop\\.)?", ""), value);
              }
            });
    Redactor.PROCESS.addSettings(conf.getPropsWithPrefix(""));
    return conf;
  }

  public static Map<String, String> ofKiln(Home home, Configuration user) {
    Map<String, String> settings = new HashMap<>(DbfsFileSystem.settingsFor(home));
    settings.put(S3_PROVIDER, user.get(S3_PROVIDER, S3_PROVIDERS));
    for (String scheme : List.of("s3a", "wasb", "wasbs", "abfs", "abfss")) {
      String key = "fs.AbstractFileSystem." + scheme + ".impl";
      settings.put(key, user.get(key, CachedFileContext.class.getName()));
    }
    return settings;
  }
}
