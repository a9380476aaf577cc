package dev.kiln.workspace;

import dev.kiln.magics.dbutils.FileInfo;
import java.util.List;

/**
 * What every cell has imported. Where two have a name, such as {@code Optional} or {@code
 * Function}, the earlier wins.
 */
public final class DefaultImports {
  public static final List<String> ALL =
      List.of(
          "java.io.*",
          "java.math.*",
          "java.nio.file.*",
          "java.time.*",
          "java.util.*",
          "java.util.function.*",
          "java.util.stream.*",
          "org.apache.spark.SparkConf",
          "org.apache.spark.api.java.*",
          "org.apache.spark.api.java.function.*",
          "org.apache.spark.sql.*",
          "org.apache.spark.sql.types.*",
          "org.apache.spark.sql.expressions.Window",
          "org.apache.spark.sql.expressions.WindowSpec",
          "org.apache.spark.sql.expressions.UserDefinedFunction",
          "scala.Tuple2",
          FileInfo.class.getName(),
          // IJava's and JJava's notebooks count on these too.
          "java.net.*",
          "java.util.concurrent.*",
          "java.util.prefs.*",
          "java.util.regex.*",
          "static org.apache.spark.sql.functions.*",
          "static " + Prelude.class.getName() + ".*");

  private DefaultImports() {}
}
