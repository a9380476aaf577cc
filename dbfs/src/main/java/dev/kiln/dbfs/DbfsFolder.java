package dev.kiln.dbfs;

import dev.kiln.home.AtomicFiles;
import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The folder behind DBFS, which shell commands see directly. It holds a copy of the sample data, so
 * that nothing can reach the installation's own, and a link at each mount point.
 */
public final class DbfsFolder {
  /** No one, root included, can write below this path; the error shows its name. */
  public static final String OUT_OF_REACH = "/dev/null/the-shell-cannot-reach-an-object-store";

  private static final List<String> STANDARD_FOLDERS =
      List.of("FileStore", "databricks-results", "local_disk0", "tmp", "user/hive/warehouse");

  private final Home home;
  private final Path root;

  public DbfsFolder(Home home) {
    this.home = home;
    this.root = home.dbfs();
  }

  /** Makes the standard folders, and brings the sample data up to date. */
  public void prepare(Installation installation) throws IOException {
    FileLocks.run(
        lock(),
        () -> {
          if (!Files.exists(root.resolve("FileStore"))) {
            Path images = Files.createDirectories(root.resolve("FileStore/images"));
            Files.write(
                images.resolve("logo.png"), Files.readAllBytes(installation.shared("logo.png")));
          }
          for (String folder : STANDARD_FOLDERS) {
            if (!Files.exists(root.resolve(folder), LinkOption.NOFOLLOW_LINKS)) {
              Files.createDirectories(root.resolve(folder));
            }
          }
          mirror(installation.datasets(), datasets(), new ArrayList<>());
        });
  }

  /**
   * Undoes what a shell command did to the sample data or to a mount point. Files that it left
   * there are moved to {@code /tmp/rescued}.
   *
   * @return a sentence for each thing that was undone
   */
  public List<String> repair(Installation installation) throws IOException {
    List<String> repairs = new ArrayList<>();
    FileLocks.run(lock(), () -> mirror(installation.datasets(), datasets(), repairs));
    FileLocks.run(
        home.run().resolve("mounts.lock"),
        () -> {
          for (Mount mount : new MountTable(home).read()) {
            Path link = linkOf(mount);
            if (!Files.isSymbolicLink(link)) {
              repairs.add(
                  "The shell can't replace the mount point "
                      + mount.mountPoint()
                      + "."
                      + rescue(link));
              place(mount);
            }
          }
        });
    return repairs;
  }

  /** Leaves a hidden file, for this process's lifetime, by which executors can know the folder. */
  public String placeProbe() throws IOException {
    Path probe = Files.createTempFile(root, StoreLocation.PARTIAL + "probe-", "");
    probe.toFile().deleteOnExit();
    return probe.getFileName().toString();
  }

  /** The mount points that are object stores. */
  public List<String> outOfReach() throws IOException {
    return new MountTable(home)
        .read().stream().filter(mount -> !mount.isLocal()).map(Mount::mountPoint).toList();
  }

  void place(Mount mount) throws IOException {
    Path link = linkOf(mount);
    Files.createDirectories(link.getParent());
    String hides =
        "Could not mount " + mount + ": it would hide the files that are there. Move them first.";
    if (Files.isRegularFile(link, LinkOption.NOFOLLOW_LINKS)) {
      throw new IOException(hides);
    }
    try {
      Files.deleteIfExists(link);
    } catch (DirectoryNotEmptyException e) {
      throw new IOException(hides);
    }
    Files.createSymbolicLink(
        link, Path.of(mount.isLocal() ? mount.resolve("").toUri().getPath() : OUT_OF_REACH));
  }

  void unplace(Mount mount) throws IOException {
    if (Files.isSymbolicLink(linkOf(mount))) {
      Files.delete(linkOf(mount));
    }
  }

  private Path linkOf(Mount mount) {
    return root.resolve(mount.mountPoint().substring(1));
  }

  private Path datasets() {
    return root.resolve(DbfsPaths.DATASETS.substring(1));
  }

  private Path lock() {
    return home.run().resolve("dbfs.lock");
  }

  private void mirror(Path original, Path copy, List<String> repairs) throws IOException {
    String readOnly = "/" + root.relativize(copy) + " is read-only, so the change was undone.";
    if (!Files.exists(original)) {
      repairs.add(readOnly + rescue(copy));
    } else if (Files.isDirectory(original)) {
      if (!Files.isDirectory(copy, LinkOption.NOFOLLOW_LINKS)) {
        repairs.add(readOnly + rescue(copy));
        Files.createDirectories(copy);
      }
      for (String name : namesIn(original, copy)) {
        mirror(original.resolve(name), copy.resolve(name), repairs);
      }
    } else if (!Files.isRegularFile(copy, LinkOption.NOFOLLOW_LINKS)
        || Files.mismatch(original, copy) >= 0) {
      repairs.add(
          readOnly + (Files.isRegularFile(copy, LinkOption.NOFOLLOW_LINKS) ? "" : rescue(copy)));
      AtomicFiles.writePrivate(copy, Files.readAllBytes(original));
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("r--r--r--"));
    }
  }

  private static Set<String> namesIn(Path... folders) throws IOException {
    Set<String> names = new TreeSet<>();
    for (Path folder : folders) {
      try (Stream<Path> entries = Files.list(folder)) {
        entries.forEach(entry -> names.add(entry.getFileName().toString()));
      }
    }
    return names;
  }

  /** Moves a stray file out of the way, and says where to. */
  private String rescue(Path stray) throws IOException {
    if (!Files.exists(stray, LinkOption.NOFOLLOW_LINKS)) {
      return "";
    }
    Path folder =
        Files.createTempDirectory(Files.createDirectories(root.resolve("tmp/rescued")), "");
    Path moved = Files.move(stray, folder.resolve(stray.getFileName()));
    return " What was written there is now dbfs:/" + root.relativize(moved);
  }
}
