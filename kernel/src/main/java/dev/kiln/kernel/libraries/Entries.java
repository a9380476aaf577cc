package dev.kiln.kernel.libraries;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.FileUtils;

/** The files in an entry of the class path, a jar or a folder, by their names within it. */
public final class Entries {
  private Entries() {}

  public static Map<String, byte[]> read(Path entry, Predicate<String> wanted) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    if (Files.isDirectory(entry)) {
      for (Path file : filesIn(entry)) {
        if (wanted.test(entry.relativize(file).toString())) {
          files.put(entry.relativize(file).toString(), Files.readAllBytes(file));
        }
      }
    } else {
      try (ZipFile zip = new ZipFile(entry.toFile())) {
        for (ZipEntry file :
            zip.stream()
                .filter(each -> !each.isDirectory() && wanted.test(each.getName()))
                .toList()) {
          files.put(file.getName(), zip.getInputStream(file).readAllBytes());
        }
      }
    }
    return files;
  }

  /** A checksum of each file. A build writes even those anew that are the same. */
  public static Map<String, Long> stamps(Path entry) throws IOException {
    Map<String, Long> stamps = new HashMap<>();
    if (Files.isDirectory(entry)) {
      for (Path file : filesIn(entry)) {
        stamps.put(entry.relativize(file).toString(), FileUtils.checksumCRC32(file.toFile()));
      }
    } else {
      try (ZipFile zip = new ZipFile(entry.toFile())) {
        zip.stream()
            .filter(file -> !file.isDirectory())
            .forEach(file -> stamps.put(file.getName(), file.getCrc()));
      }
    }
    return stamps;
  }

  public static void writeJar(Path jar, Map<String, byte[]> files) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        out.putNextEntry(new ZipEntry(file.getKey()));
        out.write(file.getValue());
      }
    }
  }

  /** Less what is hidden, since a notebook's whole folder may be on the class path. */
  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(
              file -> Files.isRegularFile(file) && !("/" + folder.relativize(file)).contains("/."))
          .toList();
    }
  }
}
