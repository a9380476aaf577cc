package dev.kiln.spark.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.dbfs.Stored;
import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;

/** The lock files by which a home's kernels take turns at a path. */
public final class WriteLocks {
  private WriteLocks() {}

  public static Path of(String purpose, String path, Configuration conf) throws IOException {
    String root = conf.get(DbfsFileSystem.HOME_KEY);
    Home home = root == null ? Home.fromEnvironment() : new Home(Path.of(root));
    String place = Stored.forWriting(new org.apache.hadoop.fs.Path(path), conf).identity();
    Path folder = Files.createDirectories(home.run().resolve("locks"));
    return folder.resolve(purpose + "-" + UUID.nameUUIDFromBytes(place.getBytes(UTF_8)));
  }
}
