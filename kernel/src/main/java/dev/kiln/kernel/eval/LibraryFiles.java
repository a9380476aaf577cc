package dev.kiln.kernel.eval;

import dev.kiln.kernel.cell.Location;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/**
 * Gives the compiler a class path of hundreds of jars at the cost of the few that cells use. Left
 * to themselves, javac and JShell each read and hold the table of contents of every one.
 */
final class LibraryFiles extends ForwardingJavaFileManager<StandardJavaFileManager>
    implements StandardJavaFileManager {
  private record InJar(Path jar) implements Location {
    @Override
    public String getName() {
      return "LIBRARY";
    }

    @Override
    public boolean isOutputLocation() {
      return false;
    }
  }

  private final Set<String> known = new HashSet<>();
  private final List<Path> folders = new ArrayList<>();
  private final NavigableMap<String, List<Path>> jarsByPackage;

  /** {@code jarsByPackage} is filled as the class path grows. */
  LibraryFiles(StandardJavaFileManager standard, NavigableMap<String, List<Path>> jarsByPackage) {
    super(standard);
    this.jarsByPackage = jarsByPackage;
  }

  /** JShell passes the whole class path whenever it grows. */
  @Override
  public boolean handleOption(String option, Iterator<String> values) {
    if (!option.equals("-classpath")) {
      return super.handleOption(option, values);
    }
    try {
      for (String entry : values.next().split(File.pathSeparator, -1)) {
        if (!entry.isEmpty() && known.add(entry) && !index(Path.of(entry))) {
          folders.add(Path.of(entry));
        }
      }
      fileManager.setLocationFromPaths(StandardLocation.CLASS_PATH, folders);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String name, Set<JavaFileObject.Kind> kinds, boolean recurse)
      throws IOException {
    List<JavaFileObject> files = new ArrayList<>();
    if (location == StandardLocation.CLASS_PATH) {
      for (Path jar : jarsByPackage.getOrDefault(name, List.of())) {
        Location own = new InJar(jar);
        if (!fileManager.hasLocation(own)) {
          fileManager.setLocationFromPaths(own, List.of(jar));
        }
        fileManager.list(own, name, kinds, recurse).forEach(files::add);
      }
    }
    super.list(location, name, kinds, recurse).forEach(files::add);
    return files;
  }

  /** False for what javac must see for itself: a folder, a broken jar, or one that names others. */
  private boolean index(Path entry) {
    try (JarFile jar = new JarFile(entry.toFile(), false)) {
      Manifest manifest = jar.getManifest();
      if (manifest != null
          && manifest.getMainAttributes().containsKey(Attributes.Name.CLASS_PATH)) {
        return false;
      }
      jar.stream()
          .map(ZipEntry::getName)
          .filter(file -> file.endsWith(".class"))
          .map(file -> file.substring(0, Math.max(0, file.lastIndexOf('/'))))
          .distinct()
          .forEach(
              folder ->
                  jarsByPackage
                      .computeIfAbsent(folder.replace('/', '.'), unused -> new ArrayList<>())
                      .add(entry));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public Iterable<? extends JavaFileObject> getJavaFileObjectsFromFiles(
      Iterable<? extends File> files) {
    return fileManager.getJavaFileObjectsFromFiles(files);
  }

  @Override
  public Iterable<? extends JavaFileObject> getJavaFileObjects(File... files) {
    return fileManager.getJavaFileObjects(files);
  }

  @Override
  public Iterable<? extends JavaFileObject> getJavaFileObjects(String... names) {
    return fileManager.getJavaFileObjects(names);
  }

  @Override
  public Iterable<? extends JavaFileObject> getJavaFileObjectsFromStrings(Iterable<String> names) {
    return fileManager.getJavaFileObjectsFromStrings(names);
  }

  @Override
  public void setLocation(Location location, Iterable<? extends File> files) throws IOException {
    fileManager.setLocation(location, files);
  }

  @Override
  public Iterable<? extends File> getLocation(Location location) {
    return fileManager.getLocation(location);
  }

  @Override
  public Iterable<? extends Path> getLocationAsPaths(Location location) {
    return fileManager.getLocationAsPaths(location);
  }

  @Override
  public Path asPath(FileObject file) {
    return fileManager.asPath(file);
  }
}
