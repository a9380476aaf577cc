package dev.kiln.dbfs;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.Home;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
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

  private @Nullable Locator locator;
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

  @Override
  public void initialize(URI uri, Configuration conf) throws IOException {
    super.initialize(uri, conf);
    setConf(conf);
    if (uri.getAuthority() != null) {
      throw new IllegalArgumentException(
          uri + " needs one slash after the scheme, as in dbfs:/tmp/a.csv");
    }
    locator = new Locator(homeOf(conf), this::getConf);
  }

  public static Home homeOf(Configuration conf) {
    String root = conf.get(HOME_KEY);
    return root == null ? Home.fromEnvironment() : new Home(java.nio.file.Path.of(root));
  }

  /** The {@code file:} path of what a path names, unless that is on another kind of store. */
  public static Optional<Path> onLocalDisk(Path path, Configuration conf) throws IOException {
    if (Locator.isLocal(path)) {
      return Optional.of(path);
    }
    return DbfsPaths.SCHEME.equals(path.toUri().getScheme())
            && path.getFileSystem(conf) instanceof DbfsFileSystem dbfs
        ? Optional.of(dbfs.locate(path).path()).filter(Locator::isLocal)
        : Optional.empty();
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
    if (!Locator.isLocal(path)) {
      super.checkPath(path);
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    Path own = normalize(path);
    StoreLocation stored = locate(own);
    try {
      return renamed(stored.store().getFileStatus(stored.path()), own);
    } catch (FileNotFoundException e) {
      if (locator().isMountPoint(own)) {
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
    StoreLocation stored = locate(own.getPath());
    Map<Path, FileStatus> children = new TreeMap<>();
    try {
      for (FileStatus child : stored.store().listStatus(stored.path())) {
        if (!child.getPath().getName().startsWith(StoreLocation.PARTIAL)
            && !locator().escapes(new StoreLocation(stored.store(), child.getPath()))) {
          Path name = DbfsPaths.child(own.getPath(), child.getPath().getName());
          children.put(name, renamed(child, name));
        }
      }
    } catch (FileNotFoundException e) {
      if (!locator().isMountPoint(own.getPath())) {
        throw missing(own.getPath());
      }
    }
    for (Mount mount : locator().mountsNear(own.getPath())) {
      Path point = DbfsPaths.of(mount.mountPoint());
      if (point.getParent().equals(own.getPath())) {
        children.put(point, new FileStatus(0, true, 1, 0, 0, point));
      }
    }
    return children.values().toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    StoreLocation stored = locate(path);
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
    StoreLocation stored = locateForWriting(path);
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
    StoreLocation stored = locateForWriting(path);
    return stored.store().append(stored.path(), bufferSize, progress);
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    StoreLocation stored = locateForWriting(path);
    return stored.store().mkdirs(stored.path(), permission);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    StoreLocation from = locateForRemoval(source);
    StoreLocation to = locateForWriting(target);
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
    StoreLocation stored = locateForRemoval(path);
    return stored.store().delete(stored.path(), recursive);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    StoreLocation stored = locateForWriting(path);
    stored.store().setPermission(stored.path(), permission);
  }

  @Override
  public void setTimes(Path path, long modified, long accessed) throws IOException {
    StoreLocation stored = locateForWriting(path);
    stored.store().setTimes(stored.path(), modified, accessed);
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return capability.equals(CommonPathCapabilities.FS_APPEND)
        ? locate(path).store() instanceof LocalStore
        : super.hasPathCapability(path, capability);
  }

  @Override
  public void close() throws IOException {
    super.close();
    forgetStores();
  }

  /** Closes the connections to mounted stores. They open again when next used. */
  void forgetStores() throws IOException {
    locator().forgetStores();
  }

  StoreLocation locate(Path path) throws IOException {
    return locator().locate(normalize(path));
  }

  StoreLocation locateForWriting(Path path) throws IOException {
    return locator().locateForWriting(normalize(path));
  }

  StoreLocation locateForRemoval(Path path) throws IOException {
    return locator().locateForRemoval(normalize(path));
  }

  private Path normalize(Path path) {
    Path qualified = makeQualified(path);
    return Locator.isLocal(qualified) ? qualified : DbfsPaths.of(qualified.toUri().getPath());
  }

  private Locator locator() {
    return requireNonNull(locator, "not initialized");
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
