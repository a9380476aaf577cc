package dev.kiln.workspace;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Unchecked;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.testing.TestNotebook;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.spark.session.Rehearsal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A notebook with all of Kiln's magics and names. Those of one JVM share a Spark session and a new
 * home, whose metastore is in memory. The module's pom gives each JVM its folder and its
 * environment.
 */
public final class SparkNotebook extends TestNotebook {
  public static final Path CHECKOUT = Path.of(System.getProperty("checkout")).normalize();
  public static final Path FOLDER = Path.of("").toAbsolutePath();
  public static final Home HOME = Home.fromEnvironment();

  private static final String SETTINGS =
      """
      spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:memory:metastore;create=true
      spark.hadoop.datanucleus.schema.autoCreateAll true
      """;

  private static final Workspace WORKSPACE = Unchecked.get(SparkNotebook::start);

  private NotebookContext notebook;

  @Override
  protected Kernel open() {
    notebook = WORKSPACE.openNotebook();
    return notebook.kernel();
  }

  @Override
  public void beforeAll(ExtensionContext test) throws Exception {
    super.beforeAll(test);
    // So that no test meets the line which says that Spark is ready.
    run("%sql");
  }

  @Override
  public void afterAll(ExtensionContext test) {
    notebook.close();
  }

  /** Writes a Java notebook under the JVM's folder. */
  public static void write(String name, String... cells) throws IOException {
    Path file = FOLDER.resolve(name + ".java");
    Files.createDirectories(file.getParent());
    Files.writeString(
        file,
        Arrays.stream(cells)
            .map(cell -> cell.startsWith("%") ? cell.replaceAll("(?m)^", "// MAGIC ") : cell)
            .collect(
                joining("\n\n// COMMAND ----------\n\n", "// Databricks notebook source\n", "\n")));
  }

  private static Workspace start() throws IOException {
    // The variable is the pom's. Anywhere else it could name someone's own home.
    assertThat(HOME.root().getParent())
        .as("KILN_HOME's folder. Run these tests with Maven")
        .isEqualTo(FOLDER.getParent());
    assertThat(FOLDER.getParent().getFileName().toString()).startsWith("fork-");
    FileUtils.deleteDirectory(HOME.root().toFile());
    FileUtils.cleanDirectory(FOLDER.toFile());
    Files.writeString(HOME.open().sparkDefaultsFile(), SETTINGS);
    Path scratch = Files.createDirectory(HOME.run().resolve("scratch"));
    Installation installation = new Installation(scratch.resolve("installation"));
    Files.createDirectories(installation.jars());
    Files.createSymbolicLink(installation.datasets(), CHECKOUT.resolve("datasets"));
    Files.createSymbolicLink(
        installation.root().resolve("share"), CHECKOUT.resolve("cli/src/main/dist/share"));
    KernelLog.sendTo(HOME.logs().resolve("kernel.log"));
    System.setProperty("derby.stream.error.file", HOME.logs().resolve("derby.log").toString());
    Workspace workspace =
        new Workspace(
            HOME,
            installation,
            scratch,
            new SharedClassLoader(),
            new Rehearsal(false, query -> {}));
    try (NotebookContext first = workspace.openNotebook()) {
      first.kernel().output().captureStandardStreams();
    }
    return workspace;
  }
}
