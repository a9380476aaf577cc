package dev.kiln.languages.scala;

import dev.kiln.kernel.runtime.ExitGuard;
import scala.runtime.Nothing$;
import scala.sys.package$;

/** Replaces {@code sys.exit} in cell code, as {@link ExitGuard} does Java's. */
public final class ScalaExit {
  private ScalaExit() {}

  public static Nothing$ exit(package$ sys) {
    return exit(sys, 0);
  }

  public static Nothing$ exit(package$ sys, int status) {
    ExitGuard.exit(status);
    throw new AssertionError("The guard always throws");
  }
}
