package dev.kiln.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.loading.internal.SystemLoader;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.result.CellResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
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

  @Test
  void javacsPoolReadsAForgottenPackageAnew() {
    Kernel kernel = new Kernel(new Output(text -> text), new SharedClassLoader());
    try (kernel) {
      List<CellResult> results =
          Stream.of("1", "record Late(int n) {}", "new Late(2).n()")
              .map(text -> kernel.execute(new Cell("", text), () -> {}))
              .toList();
      assertThat(results)
          .as("JavacTaskPool, Symtab and ClassFinder, as TaskPool uses them")
          .last()
          .isEqualTo(new CellResult.Value(MimeBundle.text("2")));
    }
  }
}
