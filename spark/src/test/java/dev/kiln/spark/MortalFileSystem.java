package dev.kiln.spark;

import dev.kiln.dbfs.DbfsFileSystem;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * DBFS for a process that can be made to die at any one change. Like an object store, it moves and
 * deletes a folder file by file.
 */
public final class MortalFileSystem extends FilterFileSystem {
  private static final AtomicInteger CHANGES = new AtomicInteger();
  private static volatile int fatalChange = Integer.MAX_VALUE;
  private static volatile Runnable atDeath = () -> {};

  public MortalFileSystem() {
    super(new DbfsFileSystem());
  }

  /** From the given change on, counted from 1, every change fails. */
  public static void dieAt(int change, Runnable action) {
    CHANGES.set(0);
    atDeath = action;
    fatalChange = change;
  }

  /** Returns the number of changes that were tried since {@link #dieAt}. */
  public static int revive() {
    fatalChange = Integer.MAX_VALUE;
    return CHANGES.get();
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (exists(from) && getFileStatus(from).isDirectory() && !exists(to)) {
      mkdirs(to);
      for (FileStatus child : listStatus(from)) {
        rename(child.getPath(), new Path(to, child.getPath().getName()));
      }
      return delete(from, true);
    }
    change();
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (recursive && exists(path) && getFileStatus(path).isDirectory()) {
      for (FileStatus child : listStatus(path)) {
        delete(child.getPath(), true);
      }
    }
    change();
    return super.delete(path, recursive);
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    return mkdirs(path, FsPermission.getDirDefault());
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    if (!exists(path)) {
      change();
    }
    return super.mkdirs(path, permission);
  }

  private static synchronized void change() throws IOException {
    int number = CHANGES.incrementAndGet();
    if (number == fatalChange) {
      atDeath.run();
    }
    if (number >= fatalChange) {
      throw new IOException("This process is dead.");
    }
  }
}
