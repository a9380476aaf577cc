package dev.kiln.spark.catalog.internal;

import static java.util.stream.Collectors.joining;

import dev.kiln.spark.sql.internal.SqlText;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** The names in a session's catalogs, found without starting a job. */
public final class CatalogNames {
  private CatalogNames() {}

  /** The tables and views of a database, by name only: the public listing loads each table. */
  public static List<String> tableNames(SparkSession session, List<String> namespace) {
    String in =
        namespace.isEmpty()
            ? ""
            : " IN " + namespace.stream().map(SqlText::quoteName).collect(joining("."));
    return column(session, "SHOW TABLES" + in, 1);
  }

  public static boolean isTemporaryView(SparkSession session, String name) {
    return session.sessionState().catalog().getRawTempView(name).isDefined();
  }

  public static List<String> namespaceNames(SparkSession session, List<String> parent) {
    return column(
        session,
        "SHOW NAMESPACES" + (parent.isEmpty() ? "" : " IN " + SqlText.quoteName(parent.get(0))),
        0);
  }

  /** A command's rows are on the driver already, so collecting them starts no job. */
  private static List<String> column(SparkSession session, String command, int index) {
    return session.sql(command).collectAsList().stream().map(row -> row.getString(index)).toList();
  }
}
