package dev.kiln.spark.ingest.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.checkpointing.CheckpointFileManager;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Where a {@code cloudFiles} stream keeps the schema that it has inferred, as Spark's JSON. */
final class SchemaLocation {
  private final Path file;
  private final CheckpointFileManager files;

  SchemaLocation(SparkSession session, CloudFilesOptions options) throws IOException {
    Configuration hadoop = session.sessionState().newHadoopConf();
    Path named =
        new Path(
            options.require(
                "schemaLocation", "a folder for the inferred schema, or give the stream a schema"));
    file = named.getFileSystem(hadoop).makeQualified(new Path(named, "_schemas/schema.json"));
    files = CheckpointFileManager.create(file.getParent(), hadoop);
  }

  Optional<StructType> read() throws IOException {
    if (!files.exists(file)) {
      return Optional.empty();
    }
    try (InputStream json = files.open(file)) {
      return Optional.of((StructType) DataType.fromJson(new String(json.readAllBytes(), UTF_8)));
    }
  }

  void write(StructType schema) throws IOException {
    files.mkdirs(file.getParent());
    var json = files.createAtomic(file, true);
    try {
      json.write(schema.json().getBytes(UTF_8));
      json.close();
    } catch (IOException e) {
      json.cancel();
      throw e;
    }
  }
}
