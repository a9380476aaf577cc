package dev.kiln.cli.build;

import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;

/** Run by the build: takes out of some jars what would slow every kernel's start. */
public final class TrimJars {
  private TrimJars() {}

  public static void main(String[] args) throws IOException {
    // The JVM keeps a signed jar's classes out of the class archive.
    remove("META-INF", "*.{SF,DSA,RSA}", "org.codehaus.janino.");
    // An index has the jar's published name, for which JDK 17 would look thousands of times.
    remove("META-INF", "INDEX.LIST", "io.netty.", "org.objenesis.");
    // See MllibFunctions.
    remove("META-INF/services", "*ExtensionsProvider", "org.apache.spark.spark-mllib_");
  }

  private static void remove(String folder, String pattern, String... jarPrefixes)
      throws IOException {
    for (Path jar : Installation.current().jarsNamed(jarPrefixes)) {
      // The archive knows a jar by its time, which a new build must not change.
      FileTime published = Files.getLastModifiedTime(jar);
      try (FileSystem zip = FileSystems.newFileSystem(jar);
          DirectoryStream<Path> entries = Files.newDirectoryStream(zip.getPath(folder), pattern)) {
        for (Path entry : entries) {
          Files.delete(entry);
        }
      }
      Files.setLastModifiedTime(jar, published);
    }
  }
}
