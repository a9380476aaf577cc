package dev.kiln.spark.readfiles.internal;

import dev.kiln.spark.sheets.Bytes;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.Request;
import dev.kiln.spark.sheets.Survey;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** Surveys all rows of CSV files or workbooks: few on the driver, and many in Spark's tasks. */
record Surveys(SparkSession session, Configuration hadoop, Request request) {
  /** Up to here, a job would take longer than the reading. */
  private static final long FEW_BYTES = 2 << 20;

  private static final long MIN_PART_BYTES = 4 << 20;

  Survey of(List<FilePart> files) throws IOException {
    long total = files.stream().mapToLong(FilePart::size).sum();
    Survey all;
    if ((total <= FEW_BYTES && files.size() <= 20)
        || request.options().get("maxRows").isPresent()) {
      all = ofAll(files, new HadoopBytes(hadoop), request);
    } else {
      JavaSparkContext context = JavaSparkContext.fromSparkContext(session.sparkContext());
      Broadcast<SerializableConfiguration> shared =
          context.broadcast(new SerializableConfiguration(hadoop));
      try {
        all = inTasks(files, total, context, shared);
      } finally {
        shared.unpersist();
      }
    }
    if (all.problem().isPresent()) {
      throw new IllegalArgumentException(all.problem().get());
    }
    return all;
  }

  /**
   * A large file is first tried in parts. If any finds a line break in quotes, it is read whole.
   */
  private Survey inTasks(
      List<FilePart> files,
      long total,
      JavaSparkContext context,
      Broadcast<SerializableConfiguration> shared) {
    long partBytes =
        Math.min(
            session.sessionState().conf().filesMaxPartitionBytes(),
            Math.max(MIN_PART_BYTES, total / context.defaultParallelism() + 1));
    List<FilePart> parts =
        files.stream()
            .filter(
                file ->
                    file.size() > partBytes
                        && request.format().equals("csv")
                        && !file.isCompressed())
            .flatMap(
                file ->
                    LongStream.iterate(0, start -> start < file.size(), start -> start + partBytes)
                        .mapToObj(
                            start ->
                                new FilePart(
                                    file.file(),
                                    file.size(),
                                    start,
                                    Math.min(file.size(), start + partBytes))))
            .toList();
    List<Survey> ofParts = run(parts, parts.size(), context, shared);
    Map<String, Survey> split = new LinkedHashMap<>();
    for (int i = 0; i < parts.size(); i++) {
      split.computeIfAbsent(parts.get(i).file(), unused -> new Survey()).add(ofParts.get(i));
    }
    split.values().removeIf(survey -> survey.problem().isPresent());
    List<FilePart> whole = files.stream().filter(file -> !split.containsKey(file.file())).toList();
    Survey all = new Survey();
    split.values().forEach(all::add);
    run(whole, Math.min(whole.size(), 4 * context.defaultParallelism()), context, shared)
        .forEach(all::add);
    return all;
  }

  private List<Survey> run(
      List<FilePart> parts,
      int tasks,
      JavaSparkContext context,
      Broadcast<SerializableConfiguration> shared) {
    Request asked = request;
    return parts.isEmpty()
        ? List.of()
        : context
            .parallelize(parts, tasks)
            .glom()
            .map(own -> ofAll(own, new HadoopBytes(shared.value().value()), asked))
            .collect();
  }

  private static Survey ofAll(List<FilePart> parts, Bytes bytes, Request request)
      throws IOException {
    Survey all = new Survey();
    for (int i = 0; i < parts.size() && all.problem().isEmpty(); i++) {
      all.add(Survey.of(bytes, parts.get(i), request));
    }
    return all;
  }
}
