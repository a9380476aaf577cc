package dev.kiln.workspace.process;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.kernel.javac.internal.TaskPool;
import dev.kiln.magics.fs.Words;
import dev.kiln.spark.engine.CometLibrary;
import dev.kiln.spark.session.JdkOptions;
import dev.kiln.spark.session.Masters;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The command that starts a kernel's JVM. Its heap and class path depend on the home, so {@code
 * bin/kiln} asks this class for the command, and then becomes it.
 */
public final class KernelCommandLine {
  /** What Spark's own launcher passes. Without them it starts, and fails later on a date. */
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "jdk.internal.ref",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.util.calendar");

  private static final List<String> OPTIONS =
      List.of(
          "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
          "-Djdk.reflect.useDirectMethodHandle=false",
          "-Dio.netty.tryReflectionSetAccessible=true",
          "-Dio.netty.allocator.type=pooled",
          "-Dfile.encoding=UTF-8",
          "-Djava.awt.headless=true",
          // Start-up code would keep the optimizing compiler busy. A job passes these at once.
          "-XX:Tier4InvocationThreshold=50000",
          "-XX:Tier4MinInvocationThreshold=10000",
          "-XX:Tier4CompileThreshold=100000",
          "-XX:Tier4BackEdgeThreshold=200000",
          // A full collection gives back more of the heap, whose limit Comet shares.
          "-XX:MaxHeapFreeRatio=50",
          // Or a failure that repeats loses its message and its cell line.
          "-XX:-OmitStackTraceInFastThrow");

  /** Spark's sizes: MB unless there is a unit. */
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9})\\s*(?:([kmgt])i?b?)?");

  private final Home home;
  private final Map<String, String> settings;

  public KernelCommandLine(Home home) {
    this.home = home;
    settings = settingsOf(home);
  }

  /** Prints the command for a connection file, each word followed by a NUL. */
  public static void main(String[] args) {
    try {
      KernelCommandLine line = new KernelCommandLine(Home.fromEnvironment());
      // A standby would hold a cluster's executors for nothing.
      if (!args[0].equals(Standby.OPTION) || line.isLocal()) {
        System.out.print(String.join("\0", line.words(Path.of(args[0]), List.of())) + "\0");
      }
    } catch (IOException | RuntimeException e) {
      System.err.println("kiln: " + Problems.describe(e));
      System.exit(1);
    }
  }

  /** Makes the kernel's scratch folder too. */
  public List<String> words(Path connectionFile, List<String> jvmOptions) throws IOException {
    Installation.requireUsableJdk();
    Optional<Long> heap = heapBytes();
    Path scratch = Scratch.create(home.open());
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of(
            "env",
            "KILN_HOME=" + home.root(),
            "DBFS_ROOT=" + home.dbfs(),
            "SPARK_LOCAL_IP=127.0.0.1"));
    Optional.ofNullable(settings.get("spark.driver.extraLibraryPath"))
        .map(
            folders ->
                "LD_LIBRARY_PATH="
                    + folders
                    + Home.setting("LD_LIBRARY_PATH").map(rest -> ":" + rest).orElse(""))
        .ifPresent(command::add);
    command.addAll(
        List.of(
            "SPARK_HOME=" + scratch, "SPARK_SCALA_VERSION=2.13", Installation.java().toString()));
    OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.addAll(OPTIONS);
    command.addAll(TaskPool.JVM_OPTIONS);
    command.addAll(JdkOptions.forThisJdk());
    command.add(
        "-Djava.library.path="
            + Stream.of(
                    settings.get("spark.driver.extraLibraryPath"),
                    System.getProperty("java.library.path"),
                    CometLibrary.folder(Installation.current()))
                .filter(Objects::nonNull)
                .map(Object::toString)
                .collect(joining(File.pathSeparator)));
    heap.ifPresent(bytes -> command.add("-Xmx" + bytes));
    List<String> ofUser =
        Words.texts(
            settings.getOrDefault("spark.driver.defaultJavaOptions", "")
                + " "
                + settings.getOrDefault("spark.driver.extraJavaOptions", ""));
    command.addAll(ofUser);
    ClassArchive archive = new ClassArchive(Installation.current());
    // Never both: JDK 17 crashes when an agent's transformer is shown the archive's classes.
    command.addAll(
        localeChangesAscii(ofUser)
            ? List.of(
                "-javaagent:" + Installation.current().jarsNamed("dev.kiln.kiln-spark").get(0))
            : archive.jvmOptions());
    command.addAll(jvmOptions);
    command.add("-javaagent:" + Installation.current().jarsNamed("dev.kiln.kiln-workspace").get(0));
    command.addAll(
        List.of(
            classPathOption(classPath(archive), scratch),
            KernelMain.class.getName(),
            connectionFile.toString(),
            scratch.toString()));
    return command;
  }

  /** What {@code spark.driver.memory} asks for. */
  public Optional<Long> heapBytes() throws IOException {
    String size = settings.get("spark.driver.memory");
    if (size == null) {
      return Optional.empty();
    }
    Matcher parts = SIZE.matcher(size);
    if (!parts.matches()) {
      throw new IOException(
          "spark.driver.memory in "
              + home.sparkDefaultsFile()
              + " must be a whole size such as 4g or 1500m, not "
              + size);
    }
    int unit = "kmgt".indexOf(requireNonNullElse(parts.group(2), "m").toLowerCase(Locale.ROOT));
    return Optional.of(Long.parseLong(parts.group(1)) << (10 * (unit + 1)));
  }

  /**
   * Whether a JVM with these options has its own capitals or digits, and so needs {@code
   * LibraryLocale}.
   */
  private static boolean localeChangesAscii(List<String> options) {
    Properties given = new Properties(System.getProperties());
    options.stream()
        .filter(option -> option.matches("-Duser\\..*=.*"))
        .map(option -> option.substring(2).split("=", 2))
        .forEach(pair -> given.setProperty(pair[0], pair[1]));
    String language = given.getProperty("user.language", "");
    Locale numbers =
        new Locale(
            given.getProperty("user.language.format", language),
            given.getProperty("user.country.format", given.getProperty("user.country", "")));
    // English is spared the loading of the JDK's locale data.
    return !"i".toUpperCase(new Locale(language)).equals("I")
        || (!numbers.getLanguage().equals("en")
            && DecimalFormatSymbols.getInstance(numbers).getZeroDigit() != '0');
  }

  private boolean isLocal() {
    return Masters.isLocal(settings.getOrDefault("spark.master", "local"));
  }

  /** The kernel starts even if the file is broken, so that a cell can tell the user. */
  private static Map<String, String> settingsOf(Home home) {
    try {
      return home.sparkDefaults();
    } catch (IOException e) {
      return Map.of();
    }
  }

  /** The option that sets a class path, through a file: it is too long for one argument. */
  static String classPathOption(List<String> entries, Path folder) throws IOException {
    String quoted =
        String.join(File.pathSeparator, entries).replace("\\", "\\\\").replace("\"", "\\\"");
    return "@" + Files.writeString(folder.resolve("class-path.args"), "-cp \"" + quoted + "\"");
  }

  private List<String> classPath(ClassArchive archive) throws IOException {
    List<Path> paths = new ArrayList<>(archive.libraries());

    paths.addAll(Installation.current().kernelJars());
    paths.add(home.conf());
    paths.addAll(home.userJars());
    return Stream.concat(
            paths.stream().map(Path::toString),
            Stream.ofNullable(settings.get("spark.driver.extraClassPath")))
        .toList();
  }
}
