package dev.kiln.kernel.runtime;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * An order for some threads to stop at their next {@link Checkpoint} outside {@link Cleanup}.
 * Thread-safe.
 */
public final class StopOrder implements AutoCloseable {
  private static final Set<StopOrder> OPEN = new CopyOnWriteArraySet<>();
  private static final AtomicLong NUMBERS = new AtomicLong();

  private final BooleanSupplier coversCurrentThread;

  /** Cleanup that began before the order with this number is not spared. */
  private final long sparesFrom;

  private final Runnable check = this::stopCurrentThread;

  private StopOrder(BooleanSupplier coversCurrentThread, boolean stopsCleanupUnderWay) {
    this.coversCurrentThread = coversCurrentThread;
    long number = NUMBERS.incrementAndGet();
    this.sparesFrom = stopsCleanupUnderWay ? number : 0;
  }

  /**
   * Makes an order that stops no thread until it is enforced.
   *
   * @param stopsCleanupUnderWay for a second interrupt. Cleanup that begins later is still spared.
   */
  public static StopOrder open(BooleanSupplier coversCurrentThread, boolean stopsCleanupUnderWay) {
    StopOrder order = new StopOrder(coversCurrentThread, stopsCleanupUnderWay);
    OPEN.add(order);
    return order;
  }

  static long latestNumber() {
    return NUMBERS.get();
  }

  static boolean anyCoversCurrentThread() {
    for (StopOrder order : OPEN) {
      if (order.coversCurrentThread.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  public void enforce(boolean enforced) {
    if (enforced) {
      Checkpoint.add(check);
    } else {
      Checkpoint.remove(check);
    }
  }

  public boolean spares(Cleanup cleanup) {
    return cleanup.beganUnder(sparesFrom);
  }

  /** Interrupts a thread, as soon as it is out of the cleanup that this order spares. */
  public void interrupt(Thread thread, Cleanup cleanup) {
    cleanup.interrupt(thread, sparesFrom);
  }

  @Override
  public void close() {
    enforce(false);
    OPEN.remove(this);
  }

  private void stopCurrentThread() {
    if (coversCurrentThread.getAsBoolean() && !spares(Cleanup.ofCurrentThread())) {
      throw new Checkpoint.Stopped();
    }
  }
}
