package dev.kiln.jupyter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Puts Kiln's JupyterLab extension where Jupyter looks for prebuilt ones. */
public final class LabExtension {
  private LabExtension() {}

  public static void install(Path jupyterData) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    try (Stream<Path> sources = Files.list(Installation.current().shared("lab"))) {
      for (Path source : sources.toList()) {
        files.put(source.getFileName().toString(), Files.readAllBytes(source));
      }
    }
    // Jupyter lets browsers cache these files for good, so each version needs its own address.
    CRC32 checksum = new CRC32();
    files.values().forEach(checksum::update);
    String version = "static/" + Long.toHexString(checksum.getValue());

    Path extension = jupyterData.resolve("labextensions/kiln-lab");
    if (!Files.exists(extension.resolve(version))
        || !Files.exists(extension.resolve("package.json"))) {
      org.apache.commons.io.FileUtils.deleteDirectory(extension.toFile());
      Path folder = Files.createDirectories(extension.resolve(version));
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        Files.write(folder.resolve(file.getKey()), file.getValue());
      }
      ObjectNode manifest =
          JsonNodeFactory.instance
              .objectNode()
              .put("name", "kiln-lab")
              .put("version", Installation.version());
      ObjectNode jupyterLab = manifest.putObject("jupyterlab").put("extension", true);
      jupyterLab
          .putObject("_build")
          .put("load", version + "/remoteEntry.js")
          .put("extension", "./extension");
      AtomicFiles.write(
          extension.resolve("package.json"), manifest.toPrettyString().getBytes(UTF_8));
    }
  }
}
