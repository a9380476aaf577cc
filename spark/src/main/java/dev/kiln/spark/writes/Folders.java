package dev.kiln.spark.writes;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.StoreLocation;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** File operations that can be run again after a kill, at whatever point it came. */
public final class Folders {
  private Folders() {}

  /** As Spark's readers tell them. A partition's folder may begin with an underscore. */
  public static boolean isHidden(Path path) {
    return path.getName().startsWith(".")
        || (path.getName().startsWith("_") && !path.getName().contains("="));
  }

  /** The entries of a folder, or none if it is missing. */
  public static List<FileStatus> entriesOf(Path folder, Configuration conf) throws IOException {
    try {
      return List.of(folder.getFileSystem(conf).listStatus(folder));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** The files that a reader of the folder sees, at any depth, by their paths below it. */
  public static List<String> dataFilesIn(Path folder, Configuration conf) throws IOException {
    List<String> files = new ArrayList<>();
    for (FileStatus entry : entriesOf(folder, conf)) {
      String name = entry.getPath().getName();
      if (isHidden(entry.getPath())) {
        continue;
      }
      if (entry.isDirectory()) {
        dataFilesIn(entry.getPath(), conf).forEach(file -> files.add(name + "/" + file));
      } else {
        files.add(name);
      }
    }
    return files;
  }

  /** The folder part of such a path, which is empty for a file at the top. */
  public static String folderOf(String file) {
    return file.substring(0, Math.max(0, file.lastIndexOf('/')));
  }

  public static void remove(Path path, Configuration conf) throws IOException {
    FileSystem store = path.getFileSystem(conf);
    if (!store.delete(path, true) && store.exists(path)) {
      throw new IOException("Could not remove " + path);
    }
  }

  /** Moves a file, or merges a folder into another. An object store may have moved part of one. */
  public static void move(Path from, Path to, Configuration conf) throws IOException {
    FileSystem store = from.getFileSystem(conf);
    if (!store.exists(from)) {
      return;
    }
    if (store.exists(to)) {
      if (StoreLocation.forWriting(from, conf)
          .identity()
          .equals(StoreLocation.forWriting(to, conf).identity())) {
        return;
      }
      if (store.getFileStatus(from).isDirectory()) {
        for (FileStatus entry : entriesOf(from, conf)) {
          move(entry.getPath(), DbfsPaths.child(to, entry.getPath().getName()), conf);
        }
        remove(from, conf);
        return;
      }
      store.delete(to, false);
    } else if (!store.exists(to.getParent())) {
      store.mkdirs(to.getParent());
    }
    if (!store.rename(from, to)) {
      throw new IOException("Could not move " + from + " to " + to);
    }
  }
}
