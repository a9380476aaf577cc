package dev.kiln.dbfs;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.FileLocks;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * The local disk, with HDFS's rules for renaming and no checksum files. It avoids the {@code ls}
 * and {@code chmod} processes that Hadoop starts when it has no native library.
 */
final class LocalStore extends RawLocalFileSystem {
  private static final String USER = System.getProperty("user.name");

  static LocalStore open(Configuration conf) throws IOException {
    LocalStore store = new LocalStore();
    store.initialize(URI.create("file:///"), conf);
    return store;
  }

  static Path pathOf(java.nio.file.Path file) {
    return new Path("file", null, file.toString());
  }

  java.nio.file.Path fileOf(Path path) {
    return pathToFile(path).toPath();
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    java.nio.file.Path file = fileOf(path);
    try {
      // A link that leads nowhere is shown as itself, so that it can be seen and removed.
      LinkOption[] options =
          Files.exists(file) ? new LinkOption[0] : new LinkOption[] {LinkOption.NOFOLLOW_LINKS};
      PosixFileAttributes attributes =
          Files.readAttributes(file, PosixFileAttributes.class, options);
      return new FileStatus(
          attributes.isDirectory() ? 0 : attributes.size(),
          attributes.isDirectory(),
          1,
          getDefaultBlockSize(path),
          attributes.lastModifiedTime().toMillis(),
          attributes.lastAccessTime().toMillis(),
          FsPermission.valueOf("-" + PosixFilePermissions.toString(attributes.permissions())),
          USER,
          USER,
          pathOf(file));
    } catch (AccessDeniedException e) {
      throw new AccessDeniedException(file.toString(), null, "permission denied");
    } catch (FileSystemException e) {
      throw new FileNotFoundException(pathOf(file) + " does not exist.");
    }
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(fileOf(path), LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus own = getFileStatus(path);
    if (!own.isDirectory()) {
      return new FileStatus[] {own};
    }
    List<FileStatus> children = new ArrayList<>();
    try (DirectoryStream<java.nio.file.Path> entries = Files.newDirectoryStream(fileOf(path))) {
      for (java.nio.file.Path entry : entries) {
        try {
          children.add(getFileStatus(pathOf(entry)));
        } catch (FileNotFoundException e) {
          // It was deleted since the folder was read.
        }
      }
    }
    return children.toArray(FileStatus[]::new);
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, @Nullable FsPermission permission) throws IOException {
    if (!append && Files.isDirectory(fileOf(path))) {
      throw new org.apache.hadoop.fs.FileAlreadyExistsException(path + " is a folder.");
    }
    return super.createOutputStreamWithMode(path, append, permission);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    String bits =
        permission.getUserAction().SYMBOL
            + permission.getGroupAction().SYMBOL
            + permission.getOtherAction().SYMBOL;
    Files.setPosixFilePermissions(fileOf(path), PosixFilePermissions.fromString(bits));
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    java.nio.file.Path from = fileOf(getFileStatus(source).getPath());
    java.nio.file.Path to = fileOf(target);
    if (Files.isDirectory(to) && !from.equals(to)) {
      to = to.resolve(from.getFileName());
    }
    if (to.startsWith(from)) {
      return to.equals(from);
    }
    if (!mkdirs(pathOf(requireNonNull(to.getParent())))) {
      return false;
    }
    try {
      Files.move(from, to);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  /** A rename would replace a file that has come since it was looked for; a hard link can't. */
  void linkIfAbsent(Path source, Path target) throws IOException {
    java.nio.file.Path to = fileOf(target);
    try {
      try {
        Files.createLink(to, fileOf(source));
      } catch (FileAlreadyExistsException | NoSuchFileException e) {
        throw e;
      } catch (FileSystemException | UnsupportedOperationException e) {
        // FAT and some shared folders have no hard links. There, only Kiln's writers are kept
        // apart.
        FileLocks.run(to.resolveSibling(".commit.lock"), () -> Files.move(fileOf(source), to));
      }
    } catch (FileAlreadyExistsException e) {
      throw new org.apache.hadoop.fs.FileAlreadyExistsException(target.toString());
    }
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    java.nio.file.Path file = fileOf(path);
    if (recursive && Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
      Files.walkFileTree(file, new Deleter());
      return true;
    }
    try {
      return exists(path) && Files.deleteIfExists(file);
    } catch (DirectoryNotEmptyException e) {
      throw new PathIsNotEmptyDirectoryException(path.toString());
    }
  }

  /** Deletes a tree, and links in it as links. */
  private static final class Deleter extends SimpleFileVisitor<java.nio.file.Path> {
    @Override
    public FileVisitResult visitFile(java.nio.file.Path file, BasicFileAttributes attributes)
        throws IOException {
      Files.deleteIfExists(file);
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(java.nio.file.Path file, IOException failure)
        throws IOException {
      return failure instanceof NoSuchFileException
          ? FileVisitResult.CONTINUE
          : super.visitFileFailed(file, failure);
    }

    @Override
    public FileVisitResult postVisitDirectory(
        java.nio.file.Path folder, @Nullable IOException failure) throws IOException {
      if (failure != null) {
        throw failure;
      }
      Files.deleteIfExists(folder);
      return FileVisitResult.CONTINUE;
    }
  }
}
