package dev.kiln.workspace;

import dev.kiln.kernel.Kernel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** When a kernel's compiler should start, if no Java cell has asked for it yet. */
final class CompilerStart {
  private CompilerStart() {}

  /**
   * With few cores, a first cell that isn't Java shouldn't have to share them with the compiler.
   */
  static CompletableFuture<Boolean> whenCoresAreFree(Kernel kernel) {
    CompletableFuture<Boolean> time = new CompletableFuture<>();
    AtomicBoolean busy = new AtomicBoolean();
    kernel.onCellStart(() -> busy.set(true));
    kernel.onCellEnd(result -> time.complete(true));
    long idleSeconds = Runtime.getRuntime().availableProcessors() > 2 ? 0 : 3;
    CompletableFuture.delayedExecutor(idleSeconds, TimeUnit.SECONDS)
        .execute(
            () -> {
              if (!busy.get()) {
                time.complete(true);
              }
            });
    return time;
  }
}
