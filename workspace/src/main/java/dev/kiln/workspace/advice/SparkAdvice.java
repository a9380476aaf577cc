package dev.kiln.workspace.advice;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.home.Home;
import dev.kiln.kernel.errors.ErrorAdvice;
import dev.kiln.spark.dialect.DatabricksOnly;
import java.io.NotSerializableException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Cuts Spark's messages to what a notebook's author can use, and adds hints for the usual ones. */
public final class SparkAdvice implements ErrorAdvice {
  private static final Pattern WRAPPER =
      Pattern.compile(
          "Job aborted|Exception thrown in awaitResult|Multiple failures in stage|\\[(FAILED_EXECUTE_UDF|TASK_WRITE_FAILED)]");
  private static final Pattern NOISE =
      Pattern.compile(
          "(?s) SQLSTATE: \\w{5}|\\R+== (SQL|DataFrame).*|\\RSerialization stack:.*|\\R+Previous exception in task.*");
  private static final Pattern MISSING_PATH =
      Pattern.compile(
          "does not exist: dbfs:(/.*?)\\.?(?: SQLSTATE.*)?$|dbfs:(/.*?) does not exist",
          Pattern.MULTILINE);
  private static final String BAD_INDEX =
      "ANSI mode refuses an index out of range. get(array, i) and try_element_at give NULL instead.";
  private static final String BAD_CAST =
      "ANSI mode refuses a value that doesn't fit. try_cast(x AS type) and col.try_cast(type) give NULL instead.";
  private static final Map<String, String> HINTS =
      Map.of(
          "INVALID_ARRAY_INDEX", BAD_INDEX,
          "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", BAD_INDEX,
          "CAST_INVALID_INPUT", BAD_CAST,
          "CAST_OVERFLOW", BAD_CAST,
          "DIVIDE_BY_ZERO", "ANSI mode refuses to divide by zero. try_divide gives NULL instead.",
          "UNBOUND_SQL_PARAMETER",
              "In %sql, :name is a Java variable or a widget. Declare one, or call dbutils.widgets.text(name, default). It can't stand in a BEGIN ... END block.");

  private final Home home;

  public SparkAdvice(Home home) {
    this.home = home;
  }

  @Override
  public Optional<String> message(Throwable failure) {
    String message =
        failure instanceof AnalysisException analysis ? analysis.message() : failure.getMessage();
    boolean isSparks =
        failure.getClass().getName().startsWith("org.apache.spark.")
            || failure instanceof NotSerializableException;
    return Optional.ofNullable(message)
        .filter(unused -> isSparks)
        .map(text -> NOISE.matcher(text).replaceAll(""));
  }

  @Override
  public boolean onlyWraps(Throwable failure) {
    return failure instanceof SparkException
        && WRAPPER.matcher(requireNonNullElse(failure.getMessage(), "")).lookingAt();
  }

  @Override
  public Optional<String> hint(Throwable failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    String condition =
        failure instanceof SparkThrowable spark ? requireNonNullElse(spark.getCondition(), "") : "";
    Matcher missing = MISSING_PATH.matcher(message);
    if (missing.find()) {
      return DbfsPaths.localAlternative(requireNonNullElse(missing.group(1), missing.group(2)));
    }
    if (condition.startsWith("CANNOT_MODIFY") || message.contains("Only one SparkContext")) {
      return Optional.of(
          "Spark reads such settings only as it starts. Put them in "
              + home.sparkDefaultsFile()
              + " and restart the kernel.");
    }

    if (condition.matches("REQUIRES_SINGLE_PART_NAMESPACE|CATALOG_NOT_FOUND")
        || message.startsWith("Couldn't find a catalog")) {
      return Optional.of(DatabricksOnly.UNITY_CATALOG.explanation());
    }

    if (message.contains("stopped SparkContext")) {
      return Optional.of(
          "This belongs to a session that was stopped. Make it again from spark, or from SparkSession.active().");
    }
    if (message.contains("Command exited with code 52")) {
      return Optional.of(
          "An executor ran out of memory. Raise spark.executor.memory in "
              + home.sparkDefaultsFile());
    }
    return Optional.ofNullable(HINTS.get(condition));
  }
}
