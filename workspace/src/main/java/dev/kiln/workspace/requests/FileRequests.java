package dev.kiln.workspace.requests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.Kernel;
import dev.kiln.magics.dbutils.FileInfo;
import dev.kiln.magics.dbutils.Fs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;

/** What the side panel asks about DBFS. */
public final class FileRequests {
  private static final int MAX_ENTRIES = 5000;
  private static final int MAX_CHUNK_BYTES = 4 << 20;

  private final DbfsAccess dbfs;
  private final Path scratch;

  public FileRequests(DbfsAccess dbfs, Path scratch) {
    this.dbfs = dbfs;
    this.scratch = scratch;
  }

  public void addTo(Kernel kernel) {
    kernel.answer("list", this::list);
    kernel.answer("exists", request -> dbfs.files().status(pathOf(request)).isPresent());
    kernel.answer(
        "head",
        request ->
            Redactor.PROCESS.redact(dbfs.files().head(pathOf(request), Fs.HEAD_BYTES).text()));
    kernel.answer("read", this::read);
    kernel.answer("upload", this::upload);
    kernel.answer("reading-code", request -> ReadingCode.of(dbfs.files(), pathOf(request)));
  }

  private Map<String, Object> list(JsonNode request) throws IOException {
    List<FileStatus> all = dbfs.files().list(pathOf(request));
    List<FileInfo> entries =
        all.stream()
            .sorted(Comparator.comparing(FileStatus::isFile))
            .limit(MAX_ENTRIES)
            .map(FileInfo::of)
            .toList();
    return Map.of("entries", entries, "more", all.size() - entries.size());
  }

  private byte[] read(JsonNode request) throws IOException {
    try (FSDataInputStream in = dbfs.files().open(pathOf(request))) {
      in.seek(request.path("offset").asLong());
      return in.readNBytes(Math.min(MAX_CHUNK_BYTES, request.path("length").asInt()));
    }
  }

  /** Chunks gather in the kernel's scratch folder, so the file appears whole or not at all. */
  private boolean upload(JsonNode request) throws IOException {
    Path gathered =
        scratch.resolve(
            "upload-" + UUID.nameUUIDFromBytes(request.path("id").asText().getBytes(UTF_8)));
    if (gathered.toFile().length() != request.path("offset").asLong()) {
      throw new IOException("The kernel was restarted during the upload. Upload the file again.");
    }
    Files.write(
        gathered,
        request.path("data").binaryValue(),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    if (request.path("last").asBoolean()) {
      try {
        dbfs.files()
            .put(
                pathOf(request),
                out -> Files.copy(gathered, out),
                request.path("overwrite").asBoolean());
      } finally {
        Files.delete(gathered);
      }
    }
    return true;
  }

  private static org.apache.hadoop.fs.Path pathOf(JsonNode request) {
    return DbfsPaths.parse(request.path("path").asText());
  }
}
