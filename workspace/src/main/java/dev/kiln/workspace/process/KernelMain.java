package dev.kiln.workspace.process;

import dev.kiln.display.Display;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.loading.internal.SystemLoader;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.protocol.ConnectionFile;
import dev.kiln.kernel.protocol.KernelServer;
import dev.kiln.kernel.runtime.Threads;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.spark.session.Rehearsal;
import dev.kiln.workspace.Workspace;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * The kernel's process. Its arguments are a connection file, or {@code --standby}, and a scratch
 * folder.
 */
public final class KernelMain {
  /** Spark's shutdown hooks can hang on a stuck job. */
  private static final Duration EXIT_DEADLINE = Duration.ofSeconds(4);

  private KernelMain() {}

  public static void main(String[] args) {
    PrintStream console = System.err;
    Path scratch = Path.of(args[1]);
    int status = 0;
    try {
      Scratch.claim(scratch);
      boolean standby = args[0].equals(Standby.OPTION);
      Rehearsal rehearsal = new Rehearsal(standby, Display::rehearse);
      Kernel kernel = open(scratch, rehearsal);
      Optional<Path> connection = standby ? Standby.awaitCall() : Optional.of(Path.of(args[0]));
      rehearsal.end();
      if (connection.isPresent()) {
        kernel.output().captureStandardStreams();
        new KernelServer(ConnectionFile.read(connection.get()), kernel).serve();
      }
    } catch (IOException | RuntimeException e) {
      console.println("kiln: the kernel can't start: " + Problems.describe(e));
      status = 1;
    }
    exit(status, scratch);
  }

  /**
   * Opens the process's notebook, and gives it what a JVM has only once: the log and the system
   * loader.
   */
  private static Kernel open(Path scratch, Rehearsal rehearsal) throws IOException {
    Home home = Home.fromEnvironment();
    SharedClassLoader loader = new SharedClassLoader();
    KernelLog.open(home);
    SystemLoader.replaceWith(loader);
    Kernel kernel =
        new Workspace(home, Installation.current(), scratch, loader, rehearsal)
            .openNotebook()
            .kernel();
    KernelLog.showWarningsOfUser(text -> kernel.output().warn(CellNames.plain(text)));
    return kernel;
  }

  private static void exit(int status, Path scratch) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Scratch.remove(scratch), "kiln-scratch"));
    Runnable haltWhenLate =
        () -> {
          LockSupport.parkNanos(EXIT_DEADLINE.toNanos());
          Runtime.getRuntime().halt(status);
        };
    Threads.daemon("kiln-exit", haltWhenLate).start();
    System.exit(status);
  }
}
