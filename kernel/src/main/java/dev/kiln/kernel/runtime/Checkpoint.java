package dev.kiln.kernel.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Where running cell code can be stopped: it calls {@link #poll} on entering a method and on each
 * turn of a loop. The call site is empty until a stop is wanted, so the JIT compiles it to nothing.
 */
public final class Checkpoint {
  private static final MethodType SIGNATURE = MethodType.methodType(void.class);
  private static final MethodHandle IDLE = MethodHandles.empty(SIGNATURE);
  private static final MutableCallSite SITE = new MutableCallSite(IDLE);
  private static final MethodHandle POLL = SITE.dynamicInvoker();
  private static final MethodHandle RUN_CHECKS = findRunChecks();
  private static final Set<Runnable> CHECKS = new CopyOnWriteArraySet<>();

  /** Unwinds a thread that was told to stop. An error, so that catching Exception can't hold it. */
  public static final class Stopped extends Error {
    private static final long serialVersionUID = 1L;

    public Stopped() {
      super("The cell was interrupted.");
    }
  }

  private Checkpoint() {}

  public static void poll() throws Throwable {
    POLL.invokeExact();
  }

  /** Has each thread run {@code check} at its checkpoints. A check stops the thread by throwing. */
  static synchronized void add(Runnable check) {
    if (CHECKS.add(check) && CHECKS.size() == 1) {
      retarget(RUN_CHECKS);
    }
  }

  static synchronized void remove(Runnable check) {
    if (CHECKS.remove(check) && CHECKS.isEmpty()) {
      retarget(IDLE);
    }
  }

  static void runChecks() {
    for (Runnable check : CHECKS) {
      check.run();
    }
  }

  private static MethodHandle findRunChecks() {
    try {
      return MethodHandles.lookup().findStatic(Checkpoint.class, "runChecks", SIGNATURE);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Checkpoint.runChecks is missing", e);
    }
  }

  private static void retarget(MethodHandle target) {
    SITE.setTarget(target);
    MutableCallSite.syncAll(new MutableCallSite[] {SITE});
  }
}
