package dev.kiln.dbfs;

import dev.kiln.home.Home;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** A home's files and mounts, which need no Spark. Hadoop's settings are read at first use. */
public final class DbfsAccess {
  private final Home home;
  private @Nullable Configuration conf;

  public DbfsAccess(Home home) {
    this.home = home;
  }

  /** With settings that lead {@code dbfs:} elsewhere, as on a cluster. */
  public DbfsAccess(Home home, Configuration conf) {
    this.home = home;
    this.conf = conf;
  }

  public FileOperations files() throws IOException {
    return new FileOperations(conf());
  }

  public Mounts mounts() throws IOException {
    return new Mounts(home, conf());
  }

  private synchronized Configuration conf() throws IOException {
    if (conf == null) {
      conf = HadoopSettings.forFiles(home);
    }
    return conf;
  }
}
