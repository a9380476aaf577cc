package dev.kiln.magics.dbutils;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.dbfs.Mount;
import dev.kiln.home.Unchecked;
import dev.kiln.magics.help.Help;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;

/**
 * {@code dbutils.fs}. A path is in DBFS unless it has a scheme such as {@code file:}, and names are
 * literal. Failures are unchecked, so that these methods can be called in any lambda.
 */
public final class Fs {
  public static final int HEAD_BYTES = 65_536;

  private static final List<MountInfo> BUILT_IN =
      List.of(
          new MountInfo("/", "DatabricksRoot", ""),
          new MountInfo("/databricks-datasets", "databricks-datasets", ""),
          new MountInfo("/databricks-results", "databricks-results", ""));

  private final DbfsAccess dbfs;
  private final Consumer<String> tell;

  /**
   * Makes the file commands of a home.
   *
   * @param tell receives the lines that commands print beside their results
   */
  public Fs(DbfsAccess dbfs, Consumer<String> tell) {
    this.dbfs = dbfs;
    this.tell = tell;
  }

  /** Lists a folder, one level deep and in name order, or a single file. */
  public List<FileInfo> ls(String dir) {
    return Unchecked.get(
        () -> dbfs.files().list(DbfsPaths.parse(dir)).stream().map(FileInfo::of).toList());
  }

  /** Reads up to 65,536 bytes of a file as UTF-8. */
  public String head(String file) {
    return head(file, HEAD_BYTES);
  }

  /** Reads the start of a file as UTF-8, and prints a notice if there is more. */
  public String head(String file, int maxBytes) {
    FileOperations.Head head =
        Unchecked.get(() -> dbfs.files().head(DbfsPaths.parse(file), maxBytes));
    if (head.truncated()) {
      tell.accept("[Truncated to first " + maxBytes + " bytes]");
    }
    return head.text();
  }

  /** Writes a new file. */
  public boolean put(String file, String contents) {
    return put(file, contents, false);
  }

  /** Writes a file as UTF-8. It appears whole or not at all. */
  public boolean put(String file, String contents, boolean overwrite) {
    byte[] bytes = contents.getBytes(UTF_8);
    Unchecked.run(() -> dbfs.files().put(DbfsPaths.parse(file), bytes, overwrite));
    tell.accept("Wrote " + bytes.length + " bytes.");
    return true;
  }

  /** Copies a file. If {@code to} is a folder, it lands inside. */
  public boolean cp(String from, String to) {
    return cp(from, to, false);
  }

  /**
   * Copies a file, or with {@code recurse} a folder's contents, replacing files of the same name.
   */
  public boolean cp(String from, String to, boolean recurse) {
    return Unchecked.run(
        () -> dbfs.files().copy(DbfsPaths.parse(from), destination(from, to), recurse, tell));
  }

  /** Moves a file. If {@code to} is a folder, it lands inside. */
  public boolean mv(String from, String to) {
    return mv(from, to, false);
  }

  /** Moves as {@link #cp} copies. The source goes only after all of it has arrived. */
  public boolean mv(String from, String to, boolean recurse) {
    return Unchecked.run(
        () -> dbfs.files().move(DbfsPaths.parse(from), destination(from, to), recurse, tell));
  }

  /** Removes a file or an empty folder. False if there was nothing. */
  public boolean rm(String dir) {
    return rm(dir, false);
  }

  /** Removes a file, or with {@code recurse} a folder and all in it. False if there was nothing. */
  public boolean rm(String dir, boolean recurse) {
    return Unchecked.get(() -> dbfs.files().remove(DbfsPaths.parse(dir), recurse));
  }

  /** Makes a folder and its parents. */
  public boolean mkdirs(String dir) {
    return Unchecked.run(() -> dbfs.files().mkdirs(DbfsPaths.parse(dir)));
  }

  /** Mounts a local folder, or a bucket whose keys are in its address. */
  public boolean mount(String source, String mountPoint) {
    return mount(source, mountPoint, Map.of());
  }

  /** Mounts a store, with Hadoop's settings for it. It is tried first, and fails with the cause. */
  public boolean mount(String source, String mountPoint, Map<String, String> extraConfigs) {
    return mount(source, mountPoint, "", null, extraConfigs);
  }

  /** Mounts a bucket with server-side encryption: {@code sse-s3} or {@code sse-kms[:KEY]}. */
  public boolean mount(String source, String mountPoint, String encryptionType) {
    return mount(source, mountPoint, encryptionType, null, Map.of());
  }

  /** Databricks' full form. A home has one user, so {@code owner} is not used. */
  public boolean mount(
      String source,
      String mountPoint,
      String encryptionType,
      @Nullable String owner,
      Map<String, String> extraConfigs) {
    return Unchecked.run(
        () -> dbfs.mounts().add(Mount.of(source, mountPoint, encryptionType, extraConfigs)));
  }

  /** Points a mount at another source. */
  public boolean updateMount(String source, String mountPoint) {
    return updateMount(source, mountPoint, Map.of());
  }

  /** Replaces a mount's source and settings. If the new ones fail, the old stay. */
  public boolean updateMount(String source, String mountPoint, Map<String, String> extraConfigs) {
    return updateMount(source, mountPoint, "", null, extraConfigs);
  }

  /** Databricks' full form. */
  public boolean updateMount(
      String source,
      String mountPoint,
      String encryptionType,
      @Nullable String owner,
      Map<String, String> extraConfigs) {
    return Unchecked.run(
        () -> dbfs.mounts().update(Mount.of(source, mountPoint, encryptionType, extraConfigs)));
  }

  /** Removes a mount. Its data stays in the store. */
  public boolean unmount(String mountPoint) {
    return Unchecked.run(
        () -> tell.accept(dbfs.mounts().remove(mountPoint) + " has been unmounted."));
  }

  /** Lists the mounts, the built-in ones first. */
  public List<MountInfo> mounts() {
    Stream<MountInfo> own =
        Unchecked.get(() -> dbfs.mounts().list()).stream()
            .map(
                mount -> new MountInfo(mount.mountPoint(), mount.source(), mount.encryptionType()));
    return Stream.concat(BUILT_IN.stream(), own).toList();
  }

  /** Closes this kernel's connections to mounted stores. Changed mounts are seen without it. */
  public boolean refreshMounts() {
    return Unchecked.run(() -> dbfs.mounts().refresh());
  }

  /** Lists the methods. */
  public void help() {
    tell.accept(Help.of("fs").summary());
  }

  /** Describes one method. */
  public void help(String method) {
    tell.accept(Help.of("fs").details(method));
  }

  /** A target that ends in a slash is a folder, even if it doesn't exist yet. */
  private org.apache.hadoop.fs.Path destination(String from, String to) throws IOException {
    var source = DbfsPaths.parse(from);
    boolean intoFolder =
        to.endsWith("/") && dbfs.files().status(source).filter(FileStatus::isFile).isPresent();
    return intoFolder
        ? DbfsPaths.child(DbfsPaths.parse(to), source.getName())
        : DbfsPaths.parse(to);
  }
}
