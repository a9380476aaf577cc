package dev.kiln.kernel.testing;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A notebook that knows only Java. */
public final class JavaNotebook extends TestNotebook {
  private static final SharedClassLoader LOADER = new SharedClassLoader();
  private static final Output OUTPUT = new Output(text -> text);

  static {
    OUTPUT.captureStandardStreams();
  }

  @Override
  protected Kernel open() throws IOException {
    Kernel kernel =
        new Kernel(OUTPUT, Files.createTempDirectory(Path.of("target"), "scratch"), LOADER);
    kernel
        .java()
        .start(
            List::of,
            List.of("java.io.*", "java.util.*", "java.util.function.*", "java.util.stream.*"),
            new CompletableFuture<>());
    return kernel;
  }
}
