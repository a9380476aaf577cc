package dev.kiln.dbfs.contract;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractFSContract;

/** DBFS on a fresh home, for Hadoop's contract tests. */
final class DbfsContract extends AbstractFSContract {
  private static final List<String> PROMISES =
      List.of(
          "is-case-sensitive",
          "supports-append",
          "supports-atomic-directory-delete",
          "supports-atomic-rename",
          "supports-seek",
          "supports-settimes",
          "supports-getfilestatus",
          "supports-strict-exceptions",
          "supports-positioned-readable",
          "rename-creates-dest-dirs",
          "rename-returns-false-if-dest-exists",
          "supports-hflush",
          "supports-hsync",
          "metadata_updated_on_hsync");

  private FileSystem dbfs;

  DbfsContract(Configuration conf) {
    super(conf);
    PROMISES.forEach(promise -> conf.setBoolean("fs.contract." + promise, true));
  }

  @Override
  public void init() throws IOException {
    Home home =
        new Home(
                Files.createTempDirectory(java.nio.file.Path.of("target").toAbsolutePath(), "home"))
            .open();
    DbfsFileSystem.settingsFor(home).forEach(getConf()::set);
    dbfs = FileSystem.newInstance(getConf());
  }

  @Override
  public FileSystem getTestFileSystem() {
    return dbfs;
  }

  @Override
  public String getScheme() {
    return "dbfs";
  }

  @Override
  public Path getTestPath() {
    return new Path("/test");
  }
}
