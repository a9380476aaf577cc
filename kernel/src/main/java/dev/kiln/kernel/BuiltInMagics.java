package dev.kiln.kernel;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.output.MimeBundle;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** The magics that are about the kernel itself. */
final class BuiltInMagics {
  private BuiltInMagics() {}

  static void addTo(Kernel kernel) {
    Magics magics = kernel.magics();
    magics.add(new Time(kernel));
    magics.add(new Skip());
    magics.add(new Listing("help", "%help  lists the magics", () -> help(magics)));
    magics.add(
        new Listing("trace", "%trace  shows the last error in full", kernel.errors()::lastTrace));
    magics.add(new Listing("vars", "%vars  lists the variables", () -> variables(kernel)));
  }

  private static String help(Magics magics) {
    return "A cell is Java, unless it opens with a magic, which then governs all of it:\n\n"
        + magics.all().stream().map(Magic::usage).collect(joining("\n"));
  }

  private static String variables(Kernel kernel) {
    Collection<Variable> variables = kernel.java().variables();
    return variables.isEmpty()
        ? "No variables yet."
        : variables.stream()
            .map(variable -> variable.describe(kernel.output()::filtered))
            .collect(joining("\n"));
  }

  private record Listing(String name, String usage, Supplier<String> text) implements Magic {
    @Override
    public Optional<MimeBundle> run(Code body) {
      if (!body.text().isBlank()) {
        throw new CellFailure("UsageError", "%" + name + " stands alone in its cell.");
      }
      return Optional.of(MimeBundle.text(text.get()));
    }
  }

  private record Time(Kernel kernel) implements Magic {
    @Override
    public String name() {
      return "time";
    }

    @Override
    public String usage() {
      return "%time CODE  runs Java or another magic, and tells how long it took";
    }

    @Override
    public Optional<MimeBundle> run(Code body) throws Exception {
      long start = System.nanoTime();
      try {
        return kernel.run(body);
      } finally {
        double seconds = (System.nanoTime() - start) / 1e9;
        kernel.output().println(String.format(Locale.ROOT, "Wall time: %.3f s", seconds));
      }
    }

    @Override
    public Completions complete(Code typed) throws Exception {
      return kernel.completeHere(typed);
    }
  }

  private record Skip() implements Magic {
    @Override
    public String name() {
      return "skip";
    }

    @Override
    public String usage() {
      return "%skip CODE  runs nothing: the rest of the cell is passed over";
    }

    @Override
    public Optional<MimeBundle> run(Code body) {
      return Optional.empty();
    }
  }
}
