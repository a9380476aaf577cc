package dev.kiln.workspace.advice;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.home.Home;
import dev.kiln.kernel.errors.ErrorAdvice;
import dev.kiln.kernel.source.CompileFailure;
import java.io.NotSerializableException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hints for the mistakes that Java makes easy on Spark. */
public final class JavaAdvice implements ErrorAdvice {
  private static final Pattern AMBIGUOUS = Pattern.compile("reference to (\\w+) is ambiguous");
  private static final Pattern UNTYPED_UDF =
      Pattern.compile(
          "\\buda?f\\s*\\(\\s*(\\w+\\s*->|\\(\\s*\\w+\\s*(,\\s*\\w+\\s*)*\\)\\s*->|[\\w.]+::)");
  private static final Pattern PRIMITIVE_UDF =
      Pattern.compile("\\budf\\s*\\(\\s*\\([^)]*\\b(int|long|double|float|boolean|short|byte)\\s");
  private static final Pattern TWO_VERSIONS =
      Pattern.compile("(?m)types: (\\S+) cannot be converted to \\1$");
  private static final Map<String, String> CASTS =
      Map.of(
          "map", "MapFunction<In, Out>",
          "groupByKey", "MapFunction<In, Key>",
          "mapValues", "MapFunction<In, Out>",
          "filter", "FilterFunction<In>",
          "flatMap", "FlatMapFunction<In, Out>",
          "mapPartitions", "MapPartitionsFunction<In, Out>",
          "mapGroups", "MapGroupsFunction<Key, In, Out>",
          "foreach", "ForeachFunction<In>",
          "foreachPartition", "ForeachPartitionFunction<In>",
          "reduce", "ReduceFunction<In>");

  private final Home home;

  public JavaAdvice(Home home) {
    this.home = home;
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
        || String.valueOf(failure.getMessage()).contains("not serializable result")) {
      return Optional.of(
          "What a task uses or returns must be Serializable. Records are; a class needs `implements Serializable`.");
    }
    return Optional.empty();
  }

  private static Optional<String> compileHint(CompileFailure failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    if (UNTYPED_UDF.matcher(failure.source()).find()) {
      return Optional.of(
          "Give the lambda's parameters their types, as in udf((String s) -> s.length()).");
    }
    if (PRIMITIVE_UDF.matcher(failure.source()).find()) {
      return Optional.of(
          "A column can be null, so use boxed types, as in udf((Integer n) -> n + 1).");
    }
    Matcher ambiguous = AMBIGUOUS.matcher(message);
    if (ambiguous.find() && message.contains("Function")) {
      String method = ambiguous.group(1);
      return Optional.of(
          "Spark has a Scala and a Java %s. Cast the lambda to choose: %s((%s) x -> ...)"
              .formatted(
                  method, method, CASTS.getOrDefault(method, "the Java interface named above")));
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
