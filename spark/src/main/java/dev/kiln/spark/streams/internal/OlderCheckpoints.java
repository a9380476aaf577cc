package dev.kiln.spark.streams.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.log.Notices;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStreamStatement;
import scala.Option;

/**
 * Kiln 0.1.0 put a relative {@code checkpointLocation} under {@code dbfs:/user/NAME}. A stream that
 * has a checkpoint there, and none beside the notebook, goes on from it: a fresh one would process
 * all its input again. It isn't moved, because notebooks in several folders may have shared it.
 */
public final class OlderCheckpoints {
  private OlderCheckpoints() {}

  public static LogicalPlan keepInUse(SparkSession session, LogicalPlan plan) {
    if (!(plan instanceof WriteToStreamStatement stream)) {
      return plan;
    }
    Option<String> root = session.sessionState().conf().checkpointLocation();
    Option<Path> named =
        stream
            .userSpecifiedCheckpointLocation()
            .map(Path::new)
            .orElse(
                () ->
                    root.flatMap(
                        folder -> stream.userSpecifiedName().map(name -> new Path(folder, name))));
    if (named.isEmpty() || named.get().isAbsolute()) {
      return plan;
    }
    Path older = new Path(new Path("dbfs:/user/" + System.getProperty("user.name")), named.get());
    if (older.toString().contains("/../")
        || isCheckpoint(named.get(), stream)
        || !isCheckpoint(older, stream)) {
      return plan;
    }
    Notices.LOG.warn(
        "This stream goes on from its checkpoint in {}, where an earlier Kiln put it. To keep that beside the notebook, move it there. To start afresh, delete it.",
        older);
    return stream.copy(
        stream.userSpecifiedName(),
        Option.apply(older.toString()),
        stream.useTempCheckpointLocation(),
        stream.recoverFromCheckpointLocation(),
        stream.sink(),
        stream.outputMode(),
        stream.hadoopConf(),
        stream.trigger(),
        stream.inputQuery(),
        stream.catalogAndIdent(),
        stream.catalogTable());
  }

  private static boolean isCheckpoint(Path folder, WriteToStreamStatement stream) {
    return Unchecked.get(
        () -> folder.getFileSystem(stream.hadoopConf()).exists(new Path(folder, "metadata")));
  }
}
