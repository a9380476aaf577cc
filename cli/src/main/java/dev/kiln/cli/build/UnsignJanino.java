package dev.kiln.cli.build;

import dev.kiln.home.Installation;
import dev.kiln.workspace.process.ClassArchive;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;

/**
 * Run by the build: takes the signatures off Janino's jars. The JVM keeps a signed jar's classes
 * out of the {@link ClassArchive}, and each kernel would check them anew before its first query.
 */
public final class UnsignJanino {
  private UnsignJanino() {}

  public static void main(String[] args) throws IOException {
    for (Path jar : Installation.current().jarsNamed("org.codehaus.janino.")) {
      // The archive knows a jar by its time, which a new build must not change.
      FileTime published = Files.getLastModifiedTime(jar);
      try (FileSystem zip = FileSystems.newFileSystem(jar);
          DirectoryStream<Path> signatures =
              Files.newDirectoryStream(zip.getPath("META-INF"), "*.{SF,DSA,RSA}")) {
        for (Path signature : signatures) {
          Files.delete(signature);
        }
      }
      Files.setLastModifiedTime(jar, published);
    }
  }
}
