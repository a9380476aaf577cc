package dev.kiln.spark.delta.internal;

import com.google.common.collect.MapMaker;
import dev.kiln.spark.interop.internal.Scala;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.delta.DeltaHistoryManager;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.util.FileNames;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/**
 * The files of a Delta snapshot that has few enough to hold on the driver. A snapshot never
 * changes.
 */
final class SnapshotFiles {
  private static final int MAX_FILES = 1000;
  private static final Map<Snapshot, Optional<List<AddFile>>> KNOWN =
      new MapMaker().weakKeys().makeMap();

  private SnapshotFiles() {}

  static Optional<List<AddFile>> of(Snapshot snapshot) {
    Optional<List<AddFile>> files = KNOWN.get(snapshot);
    if (files == null) {
      files =
          inChecksum(snapshot)
              .or(() -> inLog(snapshot))
              .map(
                  all ->
                      all.stream()
                          .sorted(
                              Comparator.comparingLong(AddFile::modificationTime)
                                  .thenComparing(AddFile::path))
                          .toList());
      KNOWN.put(snapshot, files);
    }
    return files;
  }

  /** Delta lists up to 50 files beside each commit, which spares the jobs that replay the log. */
  private static Optional<List<AddFile>> inChecksum(Snapshot snapshot) {
    return OptionConverters.toJava(snapshot.checksumOpt())
        .filter(
            checksum ->
                checksum.allFiles().exists(all -> all.size() == checksum.numFiles())
                    && isOfLastCommit(checksum, snapshot))
        .map(checksum -> Scala.list(checksum.allFiles().get()))
        // A replay would qualify an absolute path.
        .filter(files -> files.stream().noneMatch(file -> file.path().startsWith("/")));
  }

  /**
   * A checksum outlives a commit that someone has deleted by hand, and another then takes the
   * number.
   */
  private static boolean isOfLastCommit(VersionChecksum checksum, Snapshot snapshot) {
    DeltaLog log = snapshot.deltaLog();
    Option<FileStatus> commit = snapshot.logSegment().deltas().lastOption();
    return checksum.txnId().isDefined()
        && DeltaHistoryManager.getCommitInfoOpt(
                log.store(),
                commit.isDefined()
                    ? commit.get().getPath()
                    : FileNames.unsafeDeltaFile(log.logPath(), snapshot.version()),
                log.newDeltaHadoopConf())
            .exists(info -> info.txnId().equals(checksum.txnId()));
  }

  private static Optional<List<AddFile>> inLog(Snapshot snapshot) {
    return snapshot.checksumOpt().exists(checksum -> checksum.numFiles() > MAX_FILES)
        ? Optional.empty()
        : Optional.of(snapshot.allFiles().takeAsList(MAX_FILES + 1))
            .filter(files -> files.size() <= MAX_FILES);
  }
}
