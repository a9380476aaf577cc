package dev.kiln.dbfs;

import dev.kiln.home.Home;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Mounting and unmounting, for all kernels of a home. */
public final class Mounts {
  private final Home home;
  private final Configuration conf;
  private final MountTable table;

  public Mounts(Home home, Configuration conf) {
    this.home = home;
    this.conf = conf;
    this.table = new MountTable(home);
  }

  public List<Mount> list() throws IOException {
    return table.read();
  }

  public void add(Mount mount) throws IOException {
    checkFree(mount, table.read());
    check(mount);
    table.change(
        mounts -> {
          checkFree(mount, mounts);
          new DbfsFolder(home).place(mount);
          mounts.add(mount);
        });
  }

  public void update(Mount mount) throws IOException {
    check(mount);
    table.change(
        mounts -> {
          take(mount.mountPoint(), mounts);
          new DbfsFolder(home).place(mount);
          mounts.add(mount);
        });
  }

  /** Returns the mount point in its plain form. */
  public String remove(String mountPoint) throws IOException {
    String point = Mount.pointOf(mountPoint);
    table.change(mounts -> new DbfsFolder(home).unplace(take(point, mounts)));
    return point;
  }

  public void refresh() throws IOException {
    ((DbfsFileSystem) FileSystem.get(DbfsFileSystem.ROOT_URI, conf)).forgetStores();
  }

  private void check(Mount mount) throws IOException {
    if (!mount.isLocal()) {
      new MountedStores(conf).probe(mount);
      return;
    }
    Path folder = Path.of(mount.resolve("").toUri().getPath());
    if (!Files.isDirectory(folder)) {
      throw new FileNotFoundException("Could not mount " + mount + ": there is no such folder.");
    }
    Path dbfs = home.dbfs().toRealPath();
    if (folder.toRealPath().startsWith(dbfs)) {
      throw new IllegalArgumentException(
          "Could not mount " + mount + ": it is part of DBFS already.");
    }
  }

  private static void checkFree(Mount mount, List<Mount> mounts) {
    for (Mount other : mounts) {
      if (other.mountPoint().equals(mount.mountPoint())) {
        throw new IllegalArgumentException("Directory already mounted: " + mount.mountPoint());
      }
      if (DbfsPaths.isWithin(mount.mountPoint(), other.mountPoint())
          || DbfsPaths.isWithin(other.mountPoint(), mount.mountPoint())) {
        throw new IllegalArgumentException(
            "Mounts can't nest: " + other.mountPoint() + " is mounted.");
      }
    }
  }

  private static Mount take(String point, List<Mount> mounts) {
    Mount mount =
        mounts.stream()
            .filter(each -> each.mountPoint().equals(point))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("Directory not mounted: " + point));
    mounts.remove(mount);
    return mount;
  }
}
