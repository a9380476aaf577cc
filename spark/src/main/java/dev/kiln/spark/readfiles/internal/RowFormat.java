package dev.kiln.spark.readfiles.internal;

import com.google.common.collect.AbstractIterator;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.RowSource;
import dev.kiln.spark.sheets.Rows;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Lets Spark plan and run the reading of a {@link RowSource}, as it does its own formats. */
record RowFormat(RowSource source) implements FileFormat {
  @Override
  public boolean isSplitable(
      SparkSession session, scala.collection.immutable.Map<String, String> options, Path path) {
    return source.isSplittable(path.toString());
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType all,
      StructType ofFolders,
      StructType wanted,
      Seq<Filter> filters,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop) {
    return new PartReader(
        source,
        List.of(wanted.fieldNames()),
        SerializableConfiguration.broadcast(session.sparkContext(), hadoop));
  }

  @Override
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Seq<FileStatus> files) {
    return Option.empty();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    throw new UnsupportedOperationException("read_files only reads.");
  }

  @Override
  public String toString() {
    return "read_files";
  }

  static InternalRow rowOf(@Nullable String[] texts) {
    Object[] values = new Object[texts.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = UTF8String.fromString(texts[i]);
    }
    return new GenericInternalRow(values);
  }

  private record PartReader(
      RowSource source, List<String> columns, Broadcast<SerializableConfiguration> hadoop)
      implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(PartitionedFile file) {
      FilePart part =
          new FilePart(
              file.toPath().toString(),
              file.fileSize(),
              file.start(),
              file.start() + file.length());
      FileStatus now =
          Unchecked.get(
              () ->
                  file.toPath().getFileSystem(hadoop.value().value()).getFileStatus(file.toPath()));
      // Its columns may be in other places now, or need other types.
      if (now.getLen() != file.fileSize() || isRetouched(now, file)) {
        throw part.problem("has changed since read_files was called. Call it again.");
      }
      return new OpenRows(
              Unchecked.get(
                  () -> source.open(new HadoopBytes(hadoop.value().value()), part, columns)))
          .closedWithTask();
    }
  }

  /**
   * An object store may tell a listing the milliseconds, and a look at one file only the second.
   */
  private static boolean isRetouched(FileStatus now, PartitionedFile listed) {
    long time = now.getModificationTime();
    return Math.abs(time - listed.modificationTime()) > (time % 1000 == 0 ? 1000 : 0);
  }

  /** Lets go of its file at the last row, since one task may read thousands. */
  private static final class OpenRows extends AbstractIterator<InternalRow>
      implements TaskCompletionListener {
    private @Nullable Rows rows;

    OpenRows(Rows rows) {
      this.rows = rows;
    }

    Iterator<InternalRow> closedWithTask() {
      TaskContext.get().addTaskCompletionListener(this);
      return CollectionConverters.asScala(this);
    }

    @Override
    protected @Nullable InternalRow computeNext() {
      try {
        var texts = rows == null ? null : rows.next();
        if (texts == null) {
          close();
          return endOfData();
        }
        return rowOf(texts);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void onTaskCompletion(TaskContext task) {
      close();
    }

    private void close() {
      if (rows != null) {
        Unchecked.run(rows::close);
        rows = null;
      }
    }
  }
}
