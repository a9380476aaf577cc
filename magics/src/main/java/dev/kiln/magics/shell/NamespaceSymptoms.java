package dev.kiln.magics.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.regex.Pattern;

/** Passes a script's output on, and notices the complaints that its namespace can cause. */
final class NamespaceSymptoms extends FilterOutputStream {
  static final String ADVICE =
      "To have /dbfs, the script ran in a namespace, where nothing can be made directly under /, /dbfs is a disk of its own, and sudo has no rights. If that was in its way, begin the cell with %sh --no-namespace.";

  private static final Pattern COMPLAINT =
      Pattern.compile(
          "Read-only file system|cross-device link|must be owned by uid 0|is owned by uid 65534|Bad owner or permissions");

  private volatile boolean seen;

  NamespaceSymptoms(OutputStream output) {
    super(output);
  }

  boolean seen() {
    return seen;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (!seen && COMPLAINT.matcher(new String(bytes, offset, length, UTF_8)).find()) {
      seen = true;
    }
    out.write(bytes, offset, length);
  }
}
