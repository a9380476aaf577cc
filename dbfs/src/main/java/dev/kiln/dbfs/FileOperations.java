package dev.kiln.dbfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** The file commands of {@code dbutils.fs}, on any Hadoop file system. None loses data unasked. */
public final class FileOperations {
  private static final int MAX_HEAD_BYTES = 100 << 20;
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)");

  /** The start of a file, and whether there is more. */
  public record Head(String text, boolean truncated) {}

  private final Configuration conf;

  public FileOperations(Configuration conf) {
    this.conf = conf;
  }

  /** For a process that serves others: from now on no link leads it out of DBFS and its mounts. */
  public static FileOperations confined(Configuration conf) throws IOException {
    Configuration own = new Configuration(conf);
    own.setBoolean(DbfsFileSystem.CONFINED_KEY, true);
    // Hadoop keeps one instance for the process, with the settings of whoever asked first.
    FileSystem.get(DbfsFileSystem.ROOT_URI, own).setConf(own);
    return new FileOperations(own);
  }

  /** A folder's entries in name order, or a file itself. */
  public List<FileStatus> list(Path path) throws IOException {
    return Arrays.stream(view(path).listStatus(path))
        .filter(status -> !status.getPath().getName().startsWith(StoreLocation.PARTIAL))
        .sorted(Comparator.comparing(status -> status.getPath().getName()))
        .toList();
  }

  public Optional<FileStatus> status(Path path) throws IOException {
    try {
      return Optional.of(view(path).getFileStatus(path));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  /**
   * What a path with wildcards stands for. A backslash makes the next character part of a name. At
   * each level, a name that exists as typed wins.
   */
  public List<Path> expand(Path pattern) throws IOException {
    Path asName =
        new Path(
            pattern.toUri().getScheme(),
            pattern.toUri().getAuthority(),
            ESCAPE.matcher(pattern.toUri().getPath()).replaceAll("$1"));
    if (!hasWildcard(pattern.toUri().getPath()) || status(asName).isPresent()) {
      return List.of(asName);
    }
    List<Path> matches = new ArrayList<>();
    for (Path parent : expand(pattern.getParent())) {
      Path literal = DbfsPaths.child(parent, asName.getName());
      if (status(literal).isPresent()) {
        matches.add(literal);
      } else if (hasWildcard(pattern.getName())
          && status(parent).filter(FileStatus::isDirectory).isPresent()) {
        GlobFilter glob = new GlobFilter(pattern.getName());
        list(parent).stream().map(FileStatus::getPath).filter(glob::accept).forEach(matches::add);
      }
    }
    return matches;
  }

  /** The pattern that stands for a name and for nothing else. */
  public static String escape(String name) {
    return name.replaceAll("[\\\\*?\\[\\]{},]", "\\\\$0");
  }

  public FSDataInputStream open(Path file) throws IOException {
    if (view(file).getFileStatus(file).isDirectory()) {
      throw new IllegalArgumentException(file + " is a folder, not a file.");
    }
    return view(file).open(file);
  }

  public Head head(Path file, int maxBytes) throws IOException {
    if (maxBytes < 0 || maxBytes > MAX_HEAD_BYTES) {
      throw new IllegalArgumentException(
          "maxBytes must be between 0 and " + MAX_HEAD_BYTES + ", not " + maxBytes);
    }
    try (InputStream in = open(file)) {
      byte[] bytes = in.readNBytes(maxBytes);
      boolean truncated = in.read() >= 0;
      // Told that more follows, the decoder drops a character that the limit cut in two.
      CharBuffer text = CharBuffer.allocate(bytes.length);
      UTF_8
          .newDecoder()
          .onMalformedInput(CodingErrorAction.REPLACE)
          .decode(ByteBuffer.wrap(bytes), text, !truncated);
      return new Head(text.flip().toString(), truncated);
    }
  }

  public void put(Path file, byte[] content, boolean overwrite) throws IOException {
    put(file, out -> out.write(content), overwrite);
  }

  public void put(Path file, StoreLocation.Content content, boolean overwrite) throws IOException {
    prepareToWrite(file, overwrite).writeWhole(overwrite, content);
  }

  /** Fails unless the file may be written, and makes its folder. */
  public StoreLocation prepareToWrite(Path file, boolean overwrite) throws IOException {
    StoreLocation target = StoreLocation.forWriting(file, conf);
    Optional<FileStatus> existing = status(file);
    if (existing.filter(FileStatus::isDirectory).isPresent()) {
      throw new FileAlreadyExistsException(file + " is a folder.");
    }
    if (existing.isPresent() && !overwrite) {
      throw new FileAlreadyExistsException(
          file + " exists. To replace it, pass overwrite = true (-f in %fs).");
    }
    mkdirs(file.getParent());
    return target;
  }

  public void mkdirs(Path folder) throws IOException {
    Optional<FileStatus> existing = status(folder);
    if (existing.isEmpty()) {
      StoreLocation stored = StoreLocation.forWriting(folder, conf);
      if (!folder.isRoot()) {
        mkdirs(folder.getParent());
      }
      if (!stored.store().mkdirs(stored.path())) {
        throw new IOException("Could not make the folder " + folder);
      }
    } else if (!existing.get().isDirectory()) {
      throw new FileAlreadyExistsException(folder + " is a file, not a folder.");
    }
  }

  /** Whether there was something to remove. A link is removed, not what it leads to. */
  public boolean remove(Path path, boolean recurse) throws IOException {
    StoreLocation stored = forRemoval(path);
    Optional<FileStatus> status = status(path);
    boolean isLink = stored.localFile().filter(Files::isSymbolicLink).isPresent();
    if (!recurse
        && !isLink
        && status.filter(FileStatus::isDirectory).isPresent()
        && !list(path).isEmpty()) {
      throw new IOException(
          path + " is a folder with files in it. To remove it, pass recurse = true (-r in %fs).");
    }
    return status.isPresent() && stored.store().delete(stored.path(), recurse);
  }

  /** Copies, telling {@code progress} how far it is now and then. */
  public void copy(Path from, Path to, boolean recurse, Consumer<String> progress)
      throws IOException {
    new Transfer(this, conf, from, to, recurse).copy(progress);
  }

  /** Moves. The source is removed only after all of it has arrived. */
  public void move(Path from, Path to, boolean recurse, Consumer<String> progress)
      throws IOException {
    forRemoval(from);
    Transfer transfer = new Transfer(this, conf, from, to, recurse);
    if (!transfer.rename()) {
      transfer.copy(progress);
      transfer.removeSources();
    }
  }

  /** Fails if the path is protected: the root, a mount point or the sample data. */
  public void checkRemovable(Path path) throws IOException {
    forRemoval(path);
  }

  private StoreLocation forRemoval(Path path) throws IOException {
    if (view(path) instanceof DbfsFileSystem dbfs) {
      return dbfs.locateForRemoval(path);
    }
    if (path.isRoot()) {
      throw new AccessDeniedException("The root " + path + " can't be removed.");
    }
    return StoreLocation.forWriting(path, conf);
  }

  /** The file system that answers in the path's own scheme. */
  private FileSystem view(Path path) throws IOException {
    FileSystem system = path.getFileSystem(conf);
    return system instanceof LocalFileSystem ? LocalStore.open(conf) : system;
  }

  private static boolean hasWildcard(String text) {
    return ESCAPE.matcher(text).replaceAll("").chars().anyMatch(c -> "*?[{".indexOf(c) >= 0);
  }
}
