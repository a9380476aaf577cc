package dev.kiln.workspace.requests;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.Kernel;
import dev.kiln.spark.catalog.internal.CatalogNames;
import dev.kiln.spark.session.SparkRuntime;
import dev.kiln.spark.sql.internal.SqlText;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** What the extension asks of Spark: the catalog for the side panel, and the end of a stream. */
public final class SparkRequests {
  private static final String ICEBERG = "iceberg";

  private final SparkRuntime spark;

  public SparkRequests(SparkRuntime spark) {
    this.spark = spark;
  }

  public void addTo(Kernel kernel) {
    kernel.answerAnytime(
        "catalog",
        request -> catalog(request.path("path").valueStream().map(JsonNode::asText).toList()));
    kernel.answerAnytime(
        "has-table", request -> spark.await().catalog().tableExists(request.path("name").asText()));
    kernel.answerAnytime("stop-stream", request -> stopStream(request.path("id").asText()));
  }

  /** The databases, a database's tables or a table's columns. */
  private List<Map<String, String>> catalog(List<String> path)
      throws IOException, InterruptedException {
    SparkSession session = spark.await();
    if (path.isEmpty()) {
      Stream<String> iceberg =
          CatalogNames.namespaceNames(session, List.of(ICEBERG)).stream()
              .map(name -> ICEBERG + "." + name);
      return Stream.concat(CatalogNames.namespaceNames(session, List.of()).stream(), iceberg)
          .map(name -> Map.of("name", name))
          .toList();
    }
    List<String> database = List.of(path.get(0).split("\\.", -1));
    if (path.size() == 1) {
      return CatalogNames.tableNames(session, database).stream()
          .map(
              table ->
                  Map.of(
                      "name",
                      table,
                      "code",
                      "%sql SELECT * FROM " + nameOf(session, database, table)))
          .toList();
    }
    return Arrays.stream(session.table(nameOf(session, database, path.get(1))).schema().fields())
        .map(field -> Map.of("name", field.name(), "type", field.dataType().simpleString()))
        .toList();
  }

  /** A temporary view is listed in every database, and belongs to none. */
  private static String nameOf(SparkSession session, List<String> database, String table) {
    Stream<String> qualifier =
        database.size() == 1 && CatalogNames.isTemporaryView(session, table)
            ? Stream.empty()
            : database.stream();
    return Stream.concat(qualifier, Stream.of(table))
        .map(part -> part.matches("[a-zA-Z_]\\w*") ? part : SqlText.quoteName(part))
        .collect(joining("."));
  }

  private boolean stopStream(String name)
      throws IOException, InterruptedException, TimeoutException {
    for (var query : spark.await().streams().active()) {
      if (name.equals(query.name())) {
        query.stop();
        return true;
      }
    }
    throw new IllegalStateException("This stream is no longer running.");
  }
}
