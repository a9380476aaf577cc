package dev.kiln.kernel.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.BooleanSupplier;

/**
 * Where running cell code can be stopped: it calls {@link #poll} on entering a method and on each
 * turn of a loop. The call site is empty until a stop is wanted, so the JIT compiles it to nothing.
 */
public final class Checkpoint {
  private static final MethodType SIGNATURE = MethodType.methodType(void.class);
  private static final MethodHandle IDLE = MethodHandles.empty(SIGNATURE);
  private static final MutableCallSite SITE = new MutableCallSite(IDLE);
  private static final MethodHandle POLL = SITE.dynamicInvoker();
  private static final Set<BooleanSupplier> ORDERS = new CopyOnWriteArraySet<>();

  /** Unwinds a thread that was told to stop. An error, so that catching Exception can't hold it. */
  public static final class Stopped extends Error {
    private static final long serialVersionUID = 1L;
  }

  private Checkpoint() {}

  public static void poll() throws Throwable {
    POLL.invokeExact();
  }

  /** Stops each thread for which {@code order}, asked on that thread, is true. */
  public static synchronized void issue(BooleanSupplier order) {
    if (ORDERS.add(order) && ORDERS.size() == 1) {
      try {
        retarget(MethodHandles.lookup().findStatic(Checkpoint.class, "obey", SIGNATURE));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Checkpoint.obey is missing", e);
      }
    }
  }

  public static synchronized void withdraw(BooleanSupplier order) {
    if (ORDERS.remove(order) && ORDERS.isEmpty()) {
      retarget(IDLE);
    }
  }

  static void obey() {
    for (BooleanSupplier order : ORDERS) {
      if (order.getAsBoolean()) {
        throw new Stopped();
      }
    }
  }

  private static void retarget(MethodHandle target) {
    SITE.setTarget(target);
    MutableCallSite.syncAll(new MutableCallSite[] {SITE});
  }
}
