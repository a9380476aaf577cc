package dev.kiln.cli;

import com.sun.management.OperatingSystemMXBean;
import dev.kiln.dbfs.HadoopSettings;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.home.PythonEnvironment;
import dev.kiln.spark.engine.Comet;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.spark.session.Masters;
import dev.kiln.workspace.process.KernelCommandLine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code kiln doctor}. */
@Command(
    name = "doctor",
    description =
        "Checks the JDK, Jupyter, memory, the home and its settings, and says how to fix what is wrong. Exits with 1 if anything is.",
    footer = "%nExample: kiln doctor")
final class DoctorCommand implements Callable<Integer> {
  private static final long GB = 1L << 30;

  private final Home home = Home.fromEnvironment();
  private boolean healthy = true;

  @Override
  public Integer call() {
    report("JDK", DoctorCommand::jdk);
    report("Jupyter", DoctorCommand::jupyter);
    report("Python", DoctorCommand::python);
    report("Memory", this::memory);
    report("Home", this::home);
    report("Settings", this::settings);
    report("Engine", this::engine);
    return healthy ? 0 : 1;
  }

  /** A check says what it found, or fails with what to do. */
  private void report(String subject, Callable<String> check) {
    try {
      System.out.printf("ok    %-9s %s%n", subject, check.call());
    } catch (Exception e) {
      healthy = false;
      System.out.printf("FIX   %-9s %s%n", subject, Problems.describe(e));
    }
  }

  private static String jdk() throws IOException {
    Installation.requireUsableJdk();
    return Runtime.version() + " in " + System.getProperty("java.home");
  }

  private static String jupyter() throws IOException {
    Optional<Path> lab = PythonEnvironment.LAB.existing(Home.cache());
    return lab.isPresent()
        ? "JupyterLab is in " + lab.get()
        : "`kiln lab` will install JupyterLab with " + PythonEnvironment.LAB.installers().get(0);
  }

  private static String python() throws IOException, InterruptedException {
    Optional<String> own = Home.setting("KILN_PYTHON");
    if (own.isEmpty()) {
      return PythonEnvironment.PYSPARK
          .existing(Home.cache())
          .map(folder -> "PySpark is in " + folder)
          .orElse("the first Python cell will install PySpark");
    }
    Process trial =
        new ProcessBuilder(own.get(), "-c", "import IPython, pyspark")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    if (trial.waitFor() != 0) {
      throw new IOException(
          "KILN_PYTHON is "
              + own.get()
              + ", which lacks PySpark or IPython. Install them, or unset it.");
    }
    return own.get() + ", from KILN_PYTHON";
  }

  private String memory() throws IOException {
    long total = machineMemory();
    long heap = heap();
    String found =
        String.format(
            Locale.ROOT,
            "%.1f GB, and a kernel's heap may take %.1f GB",
            (double) total / GB,
            (double) heap / GB);
    if (total < 2 * GB) {
      throw new IOException(found + ". Spark needs 2 GB: give this machine or container more.");
    }
    if (heap > total) {
      throw new IOException(found + ". Lower spark.driver.memory in " + home.sparkDefaultsFile());
    }
    return found;
  }

  private String home() throws IOException {
    if (!Files.exists(home.root())) {
      return home.root() + " will be made at first use";
    }
    home.open();
    if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(home.root()))
        .endsWith("------")) {
      throw new IOException("Other users can enter " + home.root() + ". Run chmod 700 on it.");
    }
    long free = Files.getFileStore(home.root()).getUsableSpace();
    if (free < GB) {
      throw new IOException(
          "The disk of "
              + home.root()
              + " has "
              + (free >> 20)
              + " MB free. Free some, or set KILN_HOME to another disk.");
    }
    return home.root() + ", with " + free / GB + " GB free";
  }

  private String settings() throws IOException {
    if (!Files.isDirectory(home.conf())) {
      return "the defaults";
    }
    KernelLog.discard();
    HadoopSettings.forFiles(home);
    String master = home.sparkDefaults().getOrDefault("spark.master", "local[*]");
    if (master.startsWith("spark://")) {
      Masters.addressFacing(master);
    }
    return "master " + master + ", from " + home.conf();
  }

  private String engine() throws IOException {
    KernelLog.discard();
    return Comet.describe(home.sparkDefaults(), heap());
  }

  private long heap() throws IOException {
    return new KernelCommandLine(home).heapBytes().orElse(machineMemory() / 4);
  }

  private static long machineMemory() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
