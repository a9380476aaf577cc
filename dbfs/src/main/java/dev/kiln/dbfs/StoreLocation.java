package dev.kiln.dbfs;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.azure.NativeAzureFileSystem;

/** Where a file really is: a store, and a path in it. */
public record StoreLocation(FileSystem store, Path path) {
  /** The start of the name of a file that is being written. Listings leave such files out. */
  static final String PARTIAL = ".kiln-partial-";

  /** Writes a file's content. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The place of any path, for writing. DBFS refuses here what is read-only. */
  public static StoreLocation forWriting(Path path, Configuration conf) throws IOException {
    return path.getFileSystem(conf) instanceof DbfsFileSystem dbfs
        ? dbfs.locateForWriting(path)
        : forReading(path, conf);
  }

  static StoreLocation forReading(Path path, Configuration conf) throws IOException {
    FileSystem store = path.getFileSystem(conf);
    if (store instanceof DbfsFileSystem dbfs) {
      return dbfs.locate(path);
    }
    return new StoreLocation(
        store instanceof LocalFileSystem ? LocalStore.open(conf) : store, path);
  }

  public Optional<java.nio.file.Path> localFile() {
    return store instanceof LocalStore local ? Optional.of(local.fileOf(path)) : Optional.empty();
  }

  /** One spelling for all the ways to reach this place, through links and mounts too. */
  public String identity() throws IOException {
    if (store instanceof LocalStore local) {
      return realPath(local.fileOf(path)).toString();
    }
    URI uri = store.makeQualified(path).toUri();
    return uri.getScheme().replaceFirst("s$", "")
        + "://"
        + uri.getAuthority()
        + uri.getPath().replaceFirst("/$", "");
  }

  /**
   * Writes the file so that it appears whole or not at all.
   *
   * @throws FileAlreadyExistsException if it exists and may not be overwritten. The store makes
   *     that check and the write one step, so it holds against other programs too.
   */
  public void writeWhole(boolean overwrite, Content content) throws IOException {
    if (!overwrite && store.exists(path)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    if (store.getUri().getScheme().equals("s3a")) {
      upload(overwrite, content);
      return;
    }
    // Writing through a link changes the file that it leads to, as the shell would.
    StoreLocation target =
        store instanceof LocalStore local
            ? new StoreLocation(store, LocalStore.pathOf(realPath(local.fileOf(path))))
            : this;
    Path partial = DbfsPaths.child(target.path.getParent(), PARTIAL + UUID.randomUUID());
    try {
      try (FSDataOutputStream out = store.create(partial)) {
        content.writeTo(out);
        if (store instanceof LocalStore) {
          out.hsync();
        }
      }
      if (overwrite) {
        target.replaceWith(partial);
      } else {
        target.createFrom(partial);
      }
    } catch (FSError e) {
      // How Hadoop reports a full disk, past every handler of exceptions.
      throw new IOException(
          "Could not write " + path.getName() + ": " + requireNonNull(e.getCause()).getMessage(),
          e.getCause());
    } finally {
      store.delete(partial, false);
    }
  }

  /** Gives a file of the same store this name, unless another has it. The source may remain. */
  void createFrom(Path source) throws IOException {
    if (store instanceof LocalStore local) {
      local.linkIfAbsent(source, path);
    } else if (!store.rename(source, path)) {
      // HDFS and both of Azure's stores rename on the condition that the target is absent.
      throw store.exists(path)
          ? new FileAlreadyExistsException(path.toString())
          : new IOException("Could not rename " + source + " to " + path);
    }
  }

  /** Renames a file of the same store over this one. */
  void replaceWith(Path source) throws IOException {
    if (store instanceof LocalStore local) {
      java.nio.file.Path file = local.fileOf(path);
      if (Files.isRegularFile(file)) {
        Files.setPosixFilePermissions(local.fileOf(source), Files.getPosixFilePermissions(file));
      }
      Files.move(local.fileOf(source), file, StandardCopyOption.ATOMIC_MOVE);
    } else if (store instanceof NativeAzureFileSystem azure) {
      // Its public rename refuses a target that exists; the store's copies over it in one step.
      azure.getStore().rename(azure.pathToKey(source), azure.pathToKey(path));
    } else if (store.getUri().getScheme().equals("hdfs")) {
      FileContext.getFileContext(path.toUri(), store.getConf())
          .rename(source, path, Options.Rename.OVERWRITE);
    } else {
      replaceInSteps(source);
    }
  }

  /**
   * For a store that won't rename over a file. Hadoop would delete the old one first, and a failure
   * then would leave neither.
   */
  private void replaceInSteps(Path source) throws IOException {
    if (!store.exists(path)) {
      rename(source, path);
      return;
    }
    // Spark reads no file whose name begins with a dot, and a listing shows it.
    Path old =
        DbfsPaths.child(path.getParent(), "." + path.getName() + ".old-" + UUID.randomUUID());
    rename(path, old);
    try {
      rename(source, path);
    } catch (IOException | RuntimeException e) {
      try {
        rename(old, path);
      } catch (IOException also) {
        throw new IOException(path + " could not be replaced, and its old content is in " + old, e);
      }
      throw e;
    }
    store.delete(old, false);
  }

  private void rename(Path from, Path to) throws IOException {
    if (!store.rename(from, to)) {
      throw new IOException("Could not rename " + from + " to " + to);
    }
  }

  /** An S3 object appears when its upload is closed, so it needs no other name meanwhile. */
  private void upload(boolean overwrite, Content content) throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = store.createFile(path).overwrite(true).recursive();
    builder.opt(Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, !overwrite);
    FSDataOutputStream out = builder.build();
    boolean written = false;
    try {
      content.writeTo(out);
      written = true;
      out.close();
    } catch (IOException e) {
      // S3 answers 412 if the object is there, and 409 if another write to it is under way.
      if (written
          && !overwrite
          && (e.getClass().getSimpleName().equals("RemoteFileChangedException")
              || String.valueOf(e.getMessage()).contains("ConditionalRequestConflict"))) {
        throw new FileAlreadyExistsException(path.toString());
      }
      throw e;
    } finally {
      if (!written) {
        out.abort();
      }
    }
  }

  private static java.nio.file.Path realPath(java.nio.file.Path file) throws IOException {
    java.nio.file.Path parent = file.getParent();
    return Files.exists(file) || parent == null
        ? file.toRealPath()
        : realPath(parent).resolve(file.getFileName());
  }
}
