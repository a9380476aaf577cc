package dev.kiln.dbfs;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.Home;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * {@code dbfs:}, a folder on the local disk with other stores mounted under {@code /mnt}.
 *
 * <p>Its working directory is the process's own, as a {@code file:} path. That is how a relative
 * path lands beside the notebook while DBFS is the default file system, and why it serves {@code
 * file:} paths too.
 */
public final class DbfsFileSystem extends FileSystem {
  /** The setting that names the home whose DBFS this is. */
  public static final String HOME_KEY = "fs.dbfs.home";

  /** The setting that names a file which the driver has just put in the DBFS folder. */
  public static final String PROBE_KEY = "fs.dbfs.probe";

  /** The setting under which links that lead out of DBFS and its mounts are hidden and refused. */
  static final String CONFINED_KEY = "fs.dbfs.confined";

  static final URI ROOT_URI = URI.create("dbfs:///");

  /** A source of the current mounts. */
  public interface MountSource {
    List<Mount> mounts() throws IOException;
  }

  private static volatile @Nullable MountSource remoteMounts;

  private record Backing(Home home, LocalStore local, MountedStores stores) {}

  private @Nullable Backing backing;
  private volatile boolean folderIsShared;
  private Path workingDirectory = LocalStore.pathOf(java.nio.file.Path.of("").toAbsolutePath());

  /** The Hadoop settings that make {@code /a} mean {@code dbfs:/a} of a home. */
  public static Map<String, String> settingsFor(Home home) {
    return Map.of(
        "fs.defaultFS",
        "dbfs:/",
        // The old MapReduce API resolves even absolute paths against this, and takes its scheme.
        "mapreduce.job.working.dir",
        "dbfs:/",
        "fs.dbfs.impl",
        DbfsFileSystem.class.getName(),
        "fs.AbstractFileSystem.dbfs.impl",
        DbfsFileContext.class.getName(),
        HOME_KEY,
        home.root().toString());
  }

  /** For an executor, which shares the DBFS folder but needn't see the home's secrets. */
  public static void takeMountsFrom(MountSource source) {
    remoteMounts = source;
  }

  @Override
  public void initialize(URI uri, Configuration conf) throws IOException {
    super.initialize(uri, conf);
    setConf(conf);
    if (uri.getAuthority() != null) {
      throw new IllegalArgumentException(
          uri + " needs one slash after the scheme, as in dbfs:/tmp/a.csv");
    }
    String root = conf.get(HOME_KEY);
    Home home = root == null ? Home.fromEnvironment() : new Home(java.nio.file.Path.of(root));
    backing = new Backing(home, LocalStore.open(conf), new MountedStores(conf));
  }

  @Override
  public String getScheme() {
    return DbfsPaths.SCHEME;
  }

  @Override
  public URI getUri() {
    return ROOT_URI;
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory;
  }

  @Override
  public void setWorkingDirectory(Path directory) {
    workingDirectory = makeQualified(directory);
  }

  @Override
  protected void checkPath(Path path) {
    if (!isLocal(path)) {
      super.checkPath(path);
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    Path own = normalize(path);
    Stored stored = locate(own);
    try {
      return renamed(stored.store().getFileStatus(stored.path()), own);
    } catch (FileNotFoundException e) {
      if (isMountPoint(own)) {
        // An object store has no folder until something is written under its name.
        return new FileStatus(0, true, 1, 0, 0, own);
      }
      throw missing(own);
    }
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus own = getFileStatus(path);
    if (!own.isDirectory()) {
      return new FileStatus[] {own};
    }
    Stored stored = locate(own.getPath());
    Map<Path, FileStatus> children = new TreeMap<>();
    try {
      for (FileStatus child : stored.store().listStatus(stored.path())) {
        if (!child.getPath().getName().startsWith(Stored.PARTIAL)
            && !escapes(new Stored(stored.store(), child.getPath()))) {
          Path name = DbfsPaths.child(own.getPath(), child.getPath().getName());
          children.put(name, renamed(child, name));
        }
      }
    } catch (FileNotFoundException e) {
      if (!isMountPoint(own.getPath())) {
        throw missing(own.getPath());
      }
    }
    for (Mount mount : mountsNear(own.getPath())) {
      Path point = DbfsPaths.of(mount.mountPoint());
      if (point.getParent().equals(own.getPath())) {
        children.put(point, new FileStatus(0, true, 1, 0, 0, point));
      }
    }
    return children.values().toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    Stored stored = locate(path);
    try {
      return stored.store().open(stored.path(), bufferSize);
    } catch (FileNotFoundException e) {
      throw getFileStatus(path).isDirectory()
          ? new FileNotFoundException(normalize(path) + " is a folder.")
          : e;
    }
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    Stored stored = locateForWriting(path);
    return stored
        .store()
        .create(stored.path(), permission, overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    if (!getFileStatus(normalize(path).getParent()).isDirectory()) {
      throw new ParentNotDirectoryException(path.getParent() + " is a file.");
    }
    return create(
        path,
        permission,
        flags.contains(CreateFlag.OVERWRITE),
        bufferSize,
        replication,
        blockSize,
        progress);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress)
      throws IOException {
    Stored stored = locateForWriting(path);
    return stored.store().append(stored.path(), bufferSize, progress);
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    Stored stored = locateForWriting(path);
    return stored.store().mkdirs(stored.path(), permission);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    Stored from = locateForRemoval(source);
    Stored to = locateForWriting(target);
    if (!from.store().equals(to.store())) {
      throw new IOException(
          source
              + " and "
              + target
              + " are in different stores, so it can't be renamed. Use dbutils.fs.mv.");
    }
    return from.store().rename(from.path(), to.path());
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    Stored stored = locateForRemoval(path);
    return stored.store().delete(stored.path(), recursive);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    Stored stored = locateForWriting(path);
    stored.store().setPermission(stored.path(), permission);
  }

  @Override
  public void setTimes(Path path, long modified, long accessed) throws IOException {
    Stored stored = locateForWriting(path);
    stored.store().setTimes(stored.path(), modified, accessed);
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return capability.equals(CommonPathCapabilities.FS_APPEND)
        ? locate(path).store() instanceof LocalStore
        : super.hasPathCapability(path, capability);
  }

  /** Closes the connections to mounted stores. They open again when next used. */
  void forgetStores() throws IOException {
    backing().stores().closeAll();
  }

  Stored locate(Path path) throws IOException {
    Path own = normalize(path);
    Stored stored = resolve(own);
    if (escapes(stored)) {
      throw new AccessDeniedException(own + " is behind a link that leads out of DBFS.");
    }
    return stored;
  }

  private boolean escapes(Stored stored) throws IOException {
    if (!getConf().getBoolean(CONFINED_KEY, false) || stored.localFile().isEmpty()) {
      return false;
    }
    String place = stored.identity();
    if (DbfsPaths.isWithin(place, backing().home().dbfs().toRealPath().toString())) {
      return false;
    }
    for (Mount mount : new MountTable(backing().home()).read()) {
      if (mount.isLocal()
          && DbfsPaths.isWithin(
              place, new Stored(backing().local(), mount.resolve("")).identity())) {
        return false;
      }
    }
    return true;
  }

  private Stored resolve(Path own) throws IOException {
    if (isLocal(own)) {
      return new Stored(backing().local(), own);
    }
    String name = own.toUri().getPath();
    for (Mount mount : mountsNear(own)) {
      if (DbfsPaths.isWithin(name, mount.mountPoint())) {
        if (mount.isLocal() && remoteMounts != null) {
          requireSharedFolder();
          if (!backing().local().exists(mount.resolve(""))) {
            throw new IllegalStateException(
                "This executor lacks the folder of the mount "
                    + mount
                    + ". Share it with every worker, at the same path.");
          }
        }
        FileSystem store = mount.isLocal() ? backing().local() : backing().stores().of(mount);
        return new Stored(store, mount.resolve(name.substring(mount.mountPoint().length())));
      }
    }
    requireSharedFolder();
    return new Stored(backing().local(), new Path("file", null, backing().home().dbfs() + name));
  }

  /** On another machine the same path may be another folder, where writes would be lost. */
  private void requireSharedFolder() {
    if (!folderIsShared) {
      String probe = getConf().get(PROBE_KEY);
      java.nio.file.Path folder = backing().home().dbfs();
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

  Stored locateForWriting(Path path) throws IOException {
    Path own = normalize(path);
    if (!isLocal(own) && DbfsPaths.isWithin(own.toUri().getPath(), DbfsPaths.DATASETS)) {
      throw new AccessDeniedException(
          own + " is read-only, like all of " + DbfsPaths.DATASETS + ".");
    }
    return locate(own);
  }

  Stored locateForRemoval(Path path) throws IOException {
    Path own = normalize(path);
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

  private Path normalize(Path path) {
    Path qualified = makeQualified(path);
    return isLocal(qualified) ? qualified : DbfsPaths.of(qualified.toUri().getPath());
  }

  private static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  private boolean isMountPoint(Path own) throws IOException {
    return mountsNear(own).stream()
        .anyMatch(mount -> mount.mountPoint().equals(own.toUri().getPath()));
  }

  /** Mounts are looked up anew each time, so another kernel's change holds at once. */
  private List<Mount> mountsNear(Path own) throws IOException {
    if (isLocal(own) || !DbfsPaths.isWithin(own.toUri().getPath(), Mount.FOLDER)) {
      return List.of();
    }
    MountSource source = remoteMounts;
    return source != null ? source.mounts() : new MountTable(backing().home()).read();
  }

  private Backing backing() {
    return requireNonNull(backing, "not initialized");
  }

  private static FileNotFoundException missing(Path own) {
    return new FileNotFoundException(own + " does not exist.");
  }

  private static FileStatus renamed(FileStatus status, Path path) {
    return new FileStatus(
        status.getLen(),
        status.isDirectory(),
        status.getReplication(),
        status.getBlockSize(),
        status.getModificationTime(),
        status.getAccessTime(),
        status.getPermission(),
        status.getOwner(),
        status.getGroup(),
        path);
  }
}
