package dev.kiln.languages.scala.internal;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import scala.reflect.internal.Reporter;
import scala.reflect.internal.util.CodeAction;
import scala.reflect.internal.util.Position;
import scala.tools.nsc.Settings;
import scala.tools.nsc.interpreter.shell.ReplReporterImpl;

/** Collects the compiler's errors, to tell them as javac's are told. */
final class ScalaReporter extends ReplReporterImpl {
  private record Problem(int offset, String message) {}

  private final List<Problem> problems = new ArrayList<>();

  ScalaReporter(Settings settings) {
    super(settings, new PrintWriter(Writer.nullWriter()));
  }

  void begin() {
    reset();
    problems.clear();
  }

  @Override
  public void doReport(
      Position place,
      String message,
      Reporter.Severity severity,
      scala.collection.immutable.List<CodeAction> fixes) {
    if (severity.equals(ERROR())) {
      problems.add(
          new Problem(place.isDefined() ? place.point() : 0, unmangleInterpreterOutput(message)));
    }
  }

  void failIfRefused(Code code) {
    if (!problems.isEmpty()) {
      throw new CompileFailure(
          problems.stream()
              .map(problem -> new CompileError(code.at(problem.offset()), "", problem.message()))
              .toList(),
          "");
    }
  }
}
