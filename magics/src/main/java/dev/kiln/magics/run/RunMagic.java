package dev.kiln.magics.run;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.magics.fs.Words;
import dev.kiln.magics.notebooks.CallStack;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code %run}: runs another notebook's cells here, so that its definitions stay. */
public record RunMagic(Kernel kernel, CallStack stack, Widgets widgets) implements Magic {
  private static final String USAGE =
      "%run ./NOTEBOOK [$name=\"value\" ...]  runs a notebook in this one, with values for its widgets";

  /** The notebook that a cell names, and the values for its widgets. */
  public record Call(String path, Map<String, String> arguments) {
    public static Call in(Code body) {
      List<String> words = Words.texts(body.text());
      if (words.isEmpty()
          || !words.stream().skip(1).allMatch(word -> word.matches("(?s)\\$[^=]+=.*"))) {
        throw new CellFailure(
            "UsageError", USAGE + ". It stands alone in its cell; quote a path that has blanks.");
      }
      Map<String, String> arguments = new LinkedHashMap<>();
      words.stream()
          .skip(1)
          .map(word -> word.substring(1).split("=", 2))
          .forEach(pair -> arguments.put(pair[0], pair[1]));
      return new Call(words.get(0), arguments);
    }
  }

  @Override
  public String name() {
    return "run";
  }

  @Override
  public String usage() {
    return USAGE;
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws Exception {
    Call call = Call.in(body);
    CallStack.Target target = stack.resolve(call.path());
    Runnable restore = widgets.pass(call.arguments());
    try {
      runAll(target, kernel, stack);
      return Optional.empty();
    } finally {
      restore.run();
    }
  }

  static void runAll(CallStack.Target target, Kernel kernel, CallStack stack) throws Exception {
    stack.inside(
        target,
        () -> {
          for (Cell cell : target.cells()) {
            try {
              kernel.run(cell.code()).ifPresent(kernel.output()::display);
            } catch (CellFailure e) {
              // These have no stack frame to tell which notebook they are from.
              throw new FailedAt(cell.code().at(0), e);
            }
          }
          return target;
        });
  }
}
