package dev.kiln.dbfs;

import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Finds where a normalized path of DBFS is stored, and refuses what may not be done there. */
public final class Locator {
  /** A source of the current mounts. */
  public interface MountSource {
    List<Mount> mounts() throws IOException;
  }

  private static volatile @Nullable MountSource remoteMounts;

  private final Home home;
  private final Supplier<Configuration> conf;
  private final LocalStore local;
  private final MountedStores stores;
  private volatile boolean folderIsShared;

  Locator(Home home, Supplier<Configuration> conf) throws IOException {
    this.home = home;
    this.conf = conf;
    local = LocalStore.open(conf.get());
    stores = new MountedStores(conf.get());
  }

  /** For an executor, which shares the DBFS folder but needn't see the home's secrets. */
  public static void takeMountsFrom(MountSource source) {
    remoteMounts = source;
  }

  void forgetStores() throws IOException {
    stores.closeAll();
  }

  StoreLocation locate(Path own) throws IOException {
    StoreLocation stored = resolve(own);
    if (escapes(stored)) {
      throw new AccessDeniedException(own + " is behind a link that leads out of DBFS.");
    }
    return stored;
  }

  boolean escapes(StoreLocation stored) throws IOException {
    if (!conf.get().getBoolean(DbfsFileSystem.CONFINED_KEY, false)
        || stored.localFile().isEmpty()) {
      return false;
    }
    String place = stored.identity();
    if (DbfsPaths.isWithin(place, home.dbfs().toRealPath().toString())) {
      return false;
    }
    for (Mount mount : new MountTable(home).read()) {
      if (mount.isLocal()
          && DbfsPaths.isWithin(place, new StoreLocation(local, mount.resolve("")).identity())) {
        return false;
      }
    }
    return true;
  }

  private StoreLocation resolve(Path own) throws IOException {
    if (isLocal(own)) {
      return new StoreLocation(local, own);
    }
    String name = own.toUri().getPath();
    for (Mount mount : mountsNear(own)) {
      if (DbfsPaths.isWithin(name, mount.mountPoint())) {
        if (mount.isLocal() && remoteMounts != null) {
          requireSharedFolder();
          if (!local.exists(mount.resolve(""))) {
            throw new IllegalStateException(
                "This executor lacks the folder of the mount "
                    + mount
                    + ". Share it with every worker, at the same path.");
          }
        }
        FileSystem store = mount.isLocal() ? local : stores.of(mount);
        return new StoreLocation(store, mount.resolve(name.substring(mount.mountPoint().length())));
      }
    }
    requireSharedFolder();
    return new StoreLocation(local, new Path("file", null, home.dbfs() + name));
  }

  /** On another machine the same path may be another folder, where writes would be lost. */
  private void requireSharedFolder() {
    if (!folderIsShared) {
      String probe = conf.get().get(DbfsFileSystem.PROBE_KEY);
      java.nio.file.Path folder = home.dbfs();
      if (probe != null && !Files.exists(folder.resolve(probe))) {
        throw new IllegalStateException(
            "This executor doesn't share the driver's DBFS folder, "
                + folder
                + ". Mount that folder at the same path on every worker (over NFS, say), readable by the workers' user,"
                + " or keep the data on an S3 or Azure mount.");
      }
      folderIsShared = true;
    }
  }

  StoreLocation locateForWriting(Path own) throws IOException {
    if (!isLocal(own) && DbfsPaths.isWithin(own.toUri().getPath(), DbfsPaths.DATASETS)) {
      throw new AccessDeniedException(
          own + " is read-only, like all of " + DbfsPaths.DATASETS + ".");
    }
    return locate(own);
  }

  StoreLocation locateForRemoval(Path own) throws IOException {
    if (own.isRoot()) {
      throw new AccessDeniedException("The root " + own + " can't be removed.");
    }
    for (Mount mount : mountsNear(own)) {
      if (DbfsPaths.isWithin(mount.mountPoint(), own.toUri().getPath())) {
        throw new AccessDeniedException(
            own
                + " can't be removed while "
                + mount.mountPoint()
                + " is mounted. Unmount it, or remove what is inside by name.");
      }
    }
    return locateForWriting(own);
  }

  static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  boolean isMountPoint(Path own) throws IOException {
    return mountsNear(own).stream()
        .anyMatch(mount -> mount.mountPoint().equals(own.toUri().getPath()));
  }

  /** Mounts are looked up anew each time, so another kernel's change holds at once. */
  List<Mount> mountsNear(Path own) throws IOException {
    if (isLocal(own) || !DbfsPaths.isWithin(own.toUri().getPath(), Mount.FOLDER)) {
      return List.of();
    }
    MountSource source = remoteMounts;
    return source != null ? source.mounts() : new MountTable(home).read();
  }
}
