package dev.kiln.workspace.advice;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.kernel.errors.ErrorAdvice;
import dev.kiln.kernel.imports.ImportCandidates;
import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import java.io.NotSerializableException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hints for the mistakes that Java makes easy on Spark. */
public final class JavaAdvice implements ErrorAdvice {

  private static final Pattern UNTYPED_UDF =
      Pattern.compile(
          "\\buda?f\\s*\\(\\s*(\\w+\\s*->|\\(\\s*\\w+\\s*(,\\s*\\w+\\s*)*\\)\\s*->|[\\w.]+::)");
  private static final Pattern PRIMITIVE_UDF =
      Pattern.compile("\\budf\\s*\\(\\s*\\([^)]*\\b(int|long|double|float|boolean|short|byte)\\s");
  private static final Pattern TWO_VERSIONS =
      Pattern.compile("(?m)types: (\\S+) cannot be converted to \\1$");
  private static final int MAX_IMPORTS = 8;

  private final Home home;
  private final ClassPath libraries;

  public JavaAdvice(Home home, ClassPath libraries) {
    this.home = home;
    this.libraries = libraries;
  }

  @Override
  public Optional<String> hint(Throwable failure) {
    if (failure instanceof CompileFailure compile) {
      return compileHint(compile);
    }
    if (failure instanceof OutOfMemoryError) {
      return Optional.of(
          "Raise spark.driver.memory (the heap is %,d MB now), or spark.executor.memory for a task on a cluster, in %s and restart the kernel."
              .formatted(Runtime.getRuntime().maxMemory() >> 20, home.sparkDefaultsFile()));
    }
    if (failure instanceof NotSerializableException
        && String.valueOf(failure.getMessage()).contains(Output.class.getName())) {
      return Optional.of(
          "System.out::println would send this JVM's stream to the tasks. Write x -> System.out.println(x).");
    }
    if (failure instanceof NotSerializableException
        || String.valueOf(failure.getMessage()).contains("not serializable result")) {
      return Optional.of(
          "What a task uses or returns must be Serializable. Records are; a class needs `implements Serializable`.");
    }
    return Optional.empty();
  }

  private Optional<String> compileHint(CompileFailure failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    if (UNTYPED_UDF.matcher(failure.source()).find()) {
      return Optional.of(
          "Give the lambda's parameters their types, as in udf((String s) -> s.length()).");
    }
    if (PRIMITIVE_UDF.matcher(failure.source()).find()) {
      return Optional.of(
          "A column can be null, so use boxed types, as in udf((Integer n) -> n + 1).");
    }
    if (message.contains("Encoder<") && message.contains("argument lists differ in length")) {
      return Optional.of(
          "Give the result's encoder too, as in map(s -> s.length(), Encoders.INT()) or encoder(Type.class).");
    }
    CompileError first = failure.errors().get(0);
    List<String> candidates =
        first.isMissingName() && first.nameAt().matches("\\p{Lu}.*")
            ? new ImportCandidates(libraries).find(first.nameAt()::equals, MAX_IMPORTS)
            : List.of();
    if (!candidates.isEmpty()) {
      return Optional.of(
          (candidates.size() == 1 ? "Add " : "Add one of these: ")
              + candidates.stream().map(name -> "import " + name + ";").collect(joining(" ")));
    }
    Matcher twoVersions = TWO_VERSIONS.matcher(message);
    if (twoVersions.find()) {
      return Optional.of(
          twoVersions.group(1)
              + " was redefined, and this mixes its two versions. Run the cell that made the older value again.");
    }
    if (message.contains("'var' on self-referencing")) {
      return Optional.of("To give a variable a new value, leave out var.");
    }
    if (message.contains("needs an explicit target-type")) {
      return Optional.of(
          "A lambda needs a type in place of var, as in MapFunction<Long, Long> f = x -> x + 1, or udf((Long x) -> x + 1).");
    }
    return Optional.empty();
  }
}
