package dev.kiln.jupyter;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Has a Jupyter of the user's own load the side panel's back end, for which it has no drop-in
 * folder.
 */
public final class PanelService {
  private static final String MARK = "  # Added by `kiln install`.";

  private PanelService() {}

  /** Adds one line to the server's settings, in place of that of an earlier installation. */
  public static Path install(Path jupyterConfig) throws IOException {
    Path file = Files.createDirectories(jupyterConfig).resolve("jupyter_server_config.py");
    // JSON's strings are Python's too. Jupyter must still start after Kiln has been deleted.
    String folder =
        TextNode.valueOf(Installation.current().shared("jupyter").toString()).toString();
    String line =
        "if __import__(\"os\").path.isdir(kiln := %s): __import__(\"sys\").path.append(kiln); c.ServerApp.extra_services.append(\"kiln_panel\")"
            .formatted(folder);
    String others =
        Files.exists(file)
            ? Files.readString(file).replaceAll("(?m)^.*" + Pattern.quote(MARK) + "\\R?", "")
            : "";
    // In place, so that it keeps its owner and permissions.
    Files.writeString(
        file,
        others + (others.isEmpty() || others.endsWith("\n") ? "" : "\n") + line + MARK + "\n");
    return file;
  }
}
