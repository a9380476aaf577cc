package dev.kiln.packaging;

import dev.kiln.home.Redactor;
import java.nio.file.Path;

/** What is wrong at a line of a notebook's cell. Both count from 1. */
public record Problem(Path file, int cell, int line, String message) {
  @Override
  public String toString() {
    return Redactor.PROCESS.redact(file + ":" + cell + ":" + line + ": " + message);
  }
}
