package dev.kiln.jupyter;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files by which Jupyter finds and starts Kiln's kernel. */
public final class KernelSpec {
  private KernelSpec() {}

  /** Writes the kernelspec under a Jupyter data folder, and returns where. */
  public static Path install(Path jupyterData) throws IOException {
    Installation installation = Installation.current();
    Path folder = Files.createDirectories(jupyterData.resolve("kernels/kiln"));
    ObjectMapper json = new ObjectMapper();
    ObjectNode spec = json.createObjectNode();
    spec.putArray("argv")
        .add(installation.launcher().toString())
        .add("kernel")
        .add("{connection_file}");
    // A signal would end the JVM.
    spec.put("display_name", "Java (Kiln)")
        .put("language", "java")
        .put("interrupt_mode", "message");
    spec.putObject("metadata").put("supported_encryption", "curve");
    AtomicFiles.write(
        folder.resolve("kernel.json"),
        json.writerWithDefaultPrettyPrinter().writeValueAsBytes(spec));
    AtomicFiles.write(
        folder.resolve("logo-64x64.png"), Files.readAllBytes(installation.shared("icon.png")));
    return folder;
  }
}
