package dev.kiln.cli.kernel;

import dev.kiln.cli.Problems;
import dev.kiln.home.Home;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.protocol.ConnectionFile;
import dev.kiln.kernel.protocol.KernelServer;
import dev.kiln.kernel.runtime.Threads;
import dev.kiln.magics.Workspace;
import dev.kiln.spark.session.Rehearsal;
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
      Rehearsal rehearsal = new Rehearsal(standby);
      Kernel kernel = Workspace.open(Home.fromEnvironment(), scratch, rehearsal);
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
