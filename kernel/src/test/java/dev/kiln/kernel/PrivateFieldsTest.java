package dev.kiln.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.loading.internal.SystemLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;

/**
 * The JDK's private fields that the kernel sets. A failure here after an upgrade names the one that
 * has changed.
 */
class PrivateFieldsTest {
  @Test
  void sclInClassLoaderIsWhatPoolThreadsGet() throws Exception {
    ClassLoader original = ClassLoader.getSystemClassLoader();
    SharedClassLoader shared = new SharedClassLoader();
    SystemLoader.replaceWith(shared);
    try {
      CompletableFuture<ClassLoader> seen = new CompletableFuture<>();
      new ForkJoinPool(1)
          .execute(() -> seen.complete(Thread.currentThread().getContextClassLoader()));
      assertThat(seen.get()).isSameAs(shared);
    } finally {
      SystemLoader.replaceWith(original);
    }
  }
}
