package dev.kiln.workspace.requests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.display.Display;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.results.Downloads;
import dev.kiln.display.results.PickedChart;
import dev.kiln.display.results.Results;
import dev.kiln.display.results.TableView;
import dev.kiln.kernel.Kernel;
import dev.kiln.spark.readfiles.internal.ReadFiles;
import dev.kiln.spark.session.Jobs;
import dev.kiln.spark.session.SparkRuntime;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** What the extension asks about rows: a table's chart or download, and a file's preview. */
public record TableRequests(SparkRuntime spark, Results results, DbfsAccess dbfs) {
  public void addTo(Kernel kernel) {
    kernel.answerAnytime(
        "chart",
        request -> new RawValue(PickedChart.specOf(tableOf(request), request.path("choice"))));
    kernel.answerAnytime(
        "download",
        request ->
            new Downloads(dbfs.files()).write(tableOf(request), request.path("format").asText()));
    kernel.answerAnytime(
        "rows", request -> new RawValue(Display.previewOf(tableOf(request).rows())));
    kernel.answerAnytime("preview", this::preview);
    kernel.answerAnytime(
        "sheets", request -> ReadFiles.sheetsOf(session(), request.path("path").asText()));
  }

  private SparkSession session() throws IOException, InterruptedException {
    return Jobs.apartFromCells(spark.await());
  }

  private TableView tableOf(JsonNode request) throws IOException, InterruptedException {
    return TableView.of(request, results, session());
  }

  private Map<String, Object> preview(JsonNode request) throws IOException, InterruptedException {
    // One more than is shown, so that the table knows whether it is cut.
    Map<String, Object> options = new HashMap<>(Map.of("maxRows", Display.DEFAULT_ROWS + 1));
    request
        .path("options")
        .properties()
        .forEach(option -> options.put(option.getKey(), option.getValue().asText()));
    ReadFiles.Result read = ReadFiles.read(session(), request.path("path").asText(), options);
    return Map.of(
        "table",
        new RawValue(Display.previewOf(read.rows())),
        "format",
        read.format(),
        "notes",
        new RawValue(JsonForms.of(read.notes())));
  }
}
