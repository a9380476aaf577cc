package dev.kiln.spark.engine;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.apache.comet.NativeBase;
import org.slf4j.LoggerFactory;

/** Comet's native library, and the jar that it comes in. */
public final class CometLibrary {
  private static final String LIBRARY = "libcomet.so";

  private CometLibrary() {}

  /** Loads the library, once, and tells why it can't be. */
  public static Optional<String> failureToLoad() {
    return Loaded.FAILURE;
  }

  private static final class Loaded {
    static final Optional<String> FAILURE = load();

    private static Optional<String> load() {
      try {
        unpackLibrary(Installation.current());
      } catch (IOException e) {
        LoggerFactory.getLogger(CometLibrary.class)
            .info("Comet will unpack its library by itself", e);
      }
      try {
        return NativeBase.isLoaded()
            ? Optional.empty()
            : Optional.of("Comet's library doesn't suit this machine");
      } catch (Throwable e) {
        return Optional.of("Comet's library can't be loaded: " + e.getMessage());
      }
    }
  }

  /**
   * Where a kernel looks for the library. Otherwise Comet would unpack its 145 MB in every kernel.
   */
  public static Path folder(Installation installation) throws IOException {
    return Home.cache()
        .resolve("native")
        .resolve(jar(installation).getFileName() + "-" + System.getProperty("os.arch"));
  }

  /** Puts the library in its folder, unless it is there. */
  private static void unpackLibrary(Installation installation) throws IOException {
    Path library = folder(installation).resolve(LIBRARY);
    if (!Files.exists(library)) {
      Path made = Files.createDirectories(folder(installation));
      FileLocks.run(
          made.resolve("lock"),
          () -> {
            if (!Files.exists(library)) {
              Path partial = made.resolve("partial");
              try (java.nio.file.FileSystem jar = FileSystems.newFileSystem(jar(installation))) {
                Files.copy(
                    jar.getPath("org/apache/comet/linux", System.getProperty("os.arch"), LIBRARY),
                    partial,
                    StandardCopyOption.REPLACE_EXISTING);
              }
              Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
            }
          });
    }
  }

  public static Path jar(Installation installation) throws IOException {
    return installation.jarsNamed("org.apache.datafusion.comet").stream()
        .findFirst()
        .orElseThrow(() -> new IOException("Comet's jar is not in " + installation.jars()));
  }
}
