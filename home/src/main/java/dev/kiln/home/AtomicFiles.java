package dev.kiln.home;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Replaces a file so that readers, and a crash, find either the old content or the new. */
public final class AtomicFiles {
  private AtomicFiles() {}

  /** Writes a file that only its owner can read. */
  public static void writePrivate(Path file, byte[] content) throws IOException {
    replace(file, content, Optional.of(PosixFilePermissions.fromString("rw-------")));
  }

  /** Writes a file, keeping its permissions if it exists and following it if it is a link. */
  public static void write(Path file, byte[] content) throws IOException {
    if (Files.exists(file)) {
      replace(file.toRealPath(), content, Optional.of(Files.getPosixFilePermissions(file)));
    } else {
      replace(file, content, Optional.empty());
    }
  }

  private static void replace(
      Path file, byte[] content, Optional<Set<PosixFilePermission>> permissions)
      throws IOException {
    Path partial = file.resolveSibling(".kiln-" + UUID.randomUUID() + ".tmp");
    FileAttribute<?>[] attributes =
        permissions.stream()
            .map(PosixFilePermissions::asFileAttribute)
            .toArray(FileAttribute<?>[]::new);
    try {
      Files.createFile(partial, attributes);
      Files.write(partial, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
