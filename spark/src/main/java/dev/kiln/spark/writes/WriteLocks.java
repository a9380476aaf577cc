package dev.kiln.spark.writes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.dbfs.StoreLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The lock files by which a home's kernels take turns at a path. */
public final class WriteLocks {
  private static final Pattern PARTITIONS = Pattern.compile("(?:/[^/=]++=[^/]*+)++$");

  private WriteLocks() {}

  /** A name that all spellings of a folder share, as do the folders of its partitions. */
  public static String keyOf(Path folder, Configuration conf) throws IOException {
    String place =
        PARTITIONS.matcher(StoreLocation.forWriting(folder, conf).identity()).replaceFirst("");
    return UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).toString();
  }

  public static java.nio.file.Path file(String purpose, String key, Configuration conf)
      throws IOException {
    return Files.createDirectories(DbfsFileSystem.homeOf(conf).run().resolve("locks"))
        .resolve(purpose + "-" + key);
  }
}
