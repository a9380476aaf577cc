package dev.kiln.kernel.testing;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.output.Output;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A notebook that knows only Java. */
public final class JavaNotebook extends TestNotebook {
  private static final SharedClassLoader LOADER = new SharedClassLoader();
  private static final Output OUTPUT = new Output(text -> text);

  private static final Path LOMBOK =
      Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(entry -> entry.contains("lombok"))
          .map(Path::of)
          .findFirst()
          .orElseThrow();

  static {
    OUTPUT.captureStandardStreams();
  }

  @Override
  protected Kernel open() {
    Kernel kernel = new Kernel(OUTPUT, LOADER);
    kernel
        .java()
        .configure(
            () -> List.of(LOMBOK),
            List.of("java.io.*", "java.util.*", "java.util.function.*", "java.util.stream.*"));
    return kernel;
  }
}
