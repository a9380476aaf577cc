package dev.kiln.dbfs;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The mounts of a home, kept with its secrets. */
public final class MountTable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A change to the list, made while no other process can make one. */
  interface Change {
    void apply(List<Mount> mounts) throws IOException;
  }

  private final Home home;
  private final Path file;

  public MountTable(Home home) {
    this.home = home;
    this.file = home.secrets().resolve("mounts.json");
  }

  /** The mounts as they are now. Their credentials are hidden in all output from here on. */
  public List<Mount> read() throws IOException {
    if (!Files.exists(file)) {
      return List.of();
    }
    try {
      List<Mount> mounts = List.of(JSON.readValue(Files.readAllBytes(file), Mount[].class));
      mounts.forEach(mount -> Redactor.PROCESS.addSettings(mount.configs()));
      return mounts;
    } catch (JacksonException e) {
      // The parser's own message would quote the credentials.
      throw new IOException(
          file
              + " is damaged at line "
              + e.getLocation().getLineNr()
              + ". Restore it, or delete it and mount again.");
    }
  }

  void change(Change change) throws IOException {
    FileLocks.run(
        home.run().resolve("mounts.lock"),
        () -> {
          List<Mount> mounts = new ArrayList<>(read());
          change.apply(mounts);
          mounts.sort(Comparator.comparing(Mount::mountPoint));
          AtomicFiles.writePrivate(
              file, JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(mounts));
        });
  }
}
