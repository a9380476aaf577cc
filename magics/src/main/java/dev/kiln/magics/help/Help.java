package dev.kiln.magics.help;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** The help of one module, from a resource of paragraphs: a signature, a summary, then details. */
public record Help(String module, List<List<String>> entries) {
  public static Help of(String module) {
    try (InputStream in = Help.class.getResourceAsStream(module + ".txt")) {
      if (in == null) {
        throw new IllegalArgumentException(
            "dbutils has no module "
                + module
                + ". It has fs, secrets, widgets, data, notebook and jobs.");
      }
      String text = new String(in.readAllBytes(), UTF_8);
      return new Help(
          module, Arrays.stream(text.split("\n\n")).map(entry -> entry.lines().toList()).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String summary() {
    return entries.stream().map(entry -> entry.get(0) + "\n" + entry.get(1)).collect(joining("\n"));
  }

  public String details(String method) {
    return entries.stream()
        .filter(entry -> entry.get(0).startsWith(method + "("))
        .map(entry -> String.join("\n", entry))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "dbutils." + module + " has no method " + method + ". help() lists them."));
  }
}
