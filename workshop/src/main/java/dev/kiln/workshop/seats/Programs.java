package dev.kiln.workshop.seats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;

/** Runs the system's own programs. */
public final class Programs {
  private Programs() {}

  /** Fails, with what the program printed, unless it succeeds. */
  public static void run(Object... command) throws IOException {
    Process process = start(command);
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command[0] + " failed: " + said);
    }
  }

  /** The answer of a program that asks something and prints little. */
  static boolean succeeds(Object... command) throws IOException {
    return start(command).onExit().join().exitValue() == 0;
  }

  private static Process start(Object... command) throws IOException {
    return new ProcessBuilder(Arrays.stream(command).map(String::valueOf).toList())
        .redirectErrorStream(true)
        .start();
  }
}
