package dev.kiln.workspace;

import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.OutputFilter;

/** Hides the process's secrets in what a notebook or job shows. */
public final class Redaction implements OutputFilter {
  @Override
  public String apply(String text) {
    return Redactor.PROCESS.redact(text);
  }

  @Override
  public int undecidedSuffix(String text, int leastChars) {
    return Redactor.PROCESS.undecidedSuffix(text, leastChars);
  }
}
