package dev.kiln.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.output.Frontend;
import dev.kiln.kernel.output.MimeBundle;
import java.io.PrintStream;
import java.util.Optional;

/** A job's standard streams. Of all that a notebook would display, they get the text. */
record Console(PrintStream out, PrintStream err) implements Frontend {
  @Override
  public void stream(String name, String text) {
    PrintStream stream = name.equals("stderr") ? err : out;
    stream.writeBytes(text.getBytes(UTF_8));
    stream.flush();
  }

  @Override
  public void display(MimeBundle bundle) {
    stream("stdout", bundle.forms().getOrDefault(MimeBundle.TEXT, "").stripTrailing() + "\n");
  }

  @Override
  public void display(String id, MimeBundle bundle) {
    display(bundle);
  }

  @Override
  public void update(String id, MimeBundle bundle) {
    if (bundle.forms().containsKey(MimeBundle.TEXT)) {
      display(bundle);
    }
  }

  @Override
  public Optional<String> readLine() {
    return Optional.empty();
  }
}
