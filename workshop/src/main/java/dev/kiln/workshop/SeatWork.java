package dev.kiln.workshop;

import java.nio.file.Path;

/** What a participant has done, in a seat or in its backup. */
public record SeatWork(String name, Path files, Path progress) {
  static SeatWork backedUpIn(Path backup) {
    return new SeatWork(
        backup.toFile().getName(), backup.resolve("files"), backup.resolve("progress.jsonl"));
  }
}
