package dev.kiln.magics.shell;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a script, and whatever it calls, a real {@code /dbfs}, in a Linux mount namespace. */
public final class DbfsNamespace {
  /** In a namespace, setuid programs gain nothing, and what is mounted is gone with the script. */
  private static final Set<String> NEED_THE_SYSTEM =
      Set.of("sudo", "su", "doas", "pkexec", "mount", "umount", "fusermount", "fusermount3");

  private final Path dbfs;
  private final Path mountPoint;
  private @Nullable Boolean allowed;

  public DbfsNamespace(Path dbfs, Path scratch) {
    this.dbfs = dbfs;
    this.mountPoint = scratch.resolve("shell-root");
  }

  /** Whether the machine's own {@code /dbfs} is the home's, as in Kiln's Docker image. */
  public boolean isNeedless() throws IOException {
    // Spelt so, it is not the /dbfs that the kernel's own JVM is given.
    Path ofMachine = Path.of("/./dbfs");
    return Files.exists(ofMachine) && Files.isSameFile(ofMachine, dbfs);
  }

  /** The words to put before the command that runs a script, or empty where it can't have one. */
  Optional<List<String>> prefixFor(String script) throws IOException, InterruptedException {
    if (ShellWords.of(script).stream().anyMatch(word -> needsTheSystem(word, script))) {
      return Optional.empty();
    }
    return prefixIfAllowed();
  }

  /** The same for any command. */
  public Optional<List<String>> prefixIfAllowed() throws IOException, InterruptedException {
    if (allowed == null) {
      allowed = isAllowed();
    }
    return allowed ? Optional.of(prefix()) : Optional.empty();
  }

  /** A link to /dbfs would lead nowhere once the script has ended. */
  private static boolean needsTheSystem(ShellWords.Word word, String script) {
    return NEED_THE_SYSTEM.contains(word.command())
        || (word.command().equals("ln")
            && script.substring(word.start(), word.end()).contains("/dbfs"));
  }

  /** Containers and some distributions forbid it, each in its own way, so it is simply tried. */
  private boolean isAllowed() throws IOException, InterruptedException {
    // On a full disk, the shell may be the way to make room.
    if (!mountPoint.toFile().mkdir() && !Files.isDirectory(mountPoint)) {
      return false;
    }
    List<String> trial = new ArrayList<>(prefix());
    trial.addAll(List.of("test", "/dbfs", "-ef", dbfs.toString()));
    return ShellProcess.run(trial, environment -> {}, OutputStream.nullOutputStream()) == 0;
  }

  private List<String> prefix() throws IOException {
    UnixSystem user = new UnixSystem();
    boolean isRoot = user.getUid() == 0;
    List<String> words = new ArrayList<>(List.of("unshare", "--mount", "--propagation=slave"));
    if (!isRoot) {
      words.add("--map-root-user");
    }
    words.addAll(
        List.of(
            "bash",
            "-c",
            ShellProcess.script("with-dbfs.sh"),
            "kiln-dbfs",
            dbfs.toString(),
            mountPoint.toString()));
    if (!isRoot) {
      // Root was for the mounts alone. The script is the user's own again.
      words.addAll(
          List.of("unshare", "--map-user=" + user.getUid(), "--map-group=" + user.getGid()));
    }
    return words;
  }
}
