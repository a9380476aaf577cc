package dev.kiln.server.web;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.dbfs.FileOperations;
import dev.kiln.dbfs.StoreLocation;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.UploadedFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Databricks' DBFS REST API 2.0. */
final class DbfsApi {
  static final long MAX_MULTIPART_BYTES = 5L << 30;
  private static final String PREFIX = "/api/2.0/dbfs/";
  private static final Map<String, Object> NOTHING = Map.of();

  private interface Call {
    Object answer(Arguments arguments) throws IOException;
  }

  private interface Change {
    void make(Arguments arguments) throws IOException;
  }

  private record Status(String path, boolean isDir, long fileSize, long modificationTime) {
    Status(FileStatus file) {
      this(
          file.getPath().toUri().getPath(),
          file.isDirectory(),
          file.getLen(),
          file.getModificationTime());
    }
  }

  private final FileOperations files;
  private final Uploads uploads;

  /** Of two clients that claim one name, one must be told that it exists. */
  private final List<Object> nameLocks = Stream.generate(Object::new).limit(256).toList();

  DbfsApi(FileOperations files, Uploads uploads) {
    this.files = files;
    this.uploads = uploads;
  }

  void addTo(RoutesConfig routes) {
    Map.<String, Call>of(
            "read", this::read,
            "get-status", given -> new Status(statusOf(given.file())),
            "list",
                given ->
                    Map.of("files", files.list(given.file()).stream().map(Status::new).toList()))
        .forEach(
            (name, call) ->
                routes.get(
                    PREFIX + name, request -> send(request, call.answer(Arguments.of(request)))));
    Map.<String, Change>of(
            "add-block", given -> uploads.add(given.handle(), Arguments.block(given.data())),
            "close", given -> uploads.finish(given.handle()),
            "mkdirs", given -> files.mkdirs(given.file()),
            "move", this::move,
            "delete", given -> files.remove(given.file(), given.recursive()))
        .forEach(
            (name, change) ->
                routes.post(
                    PREFIX + name,
                    request -> {
                      change.make(Arguments.of(request));
                      send(request, NOTHING);
                    }));
    routes.post(
        PREFIX + "create",
        request -> send(request, Map.of("handle", create(Arguments.of(request)))));
    routes.post(PREFIX + "put", this::put);
  }

  static void send(Context request, Object answer) throws IOException {
    request.contentType("application/json").result(Arguments.JSON.writeValueAsBytes(answer));
  }

  private long create(Arguments given) throws IOException {
    Path file = given.file();
    boolean overwrite = given.overwrite();
    files.prepareToWrite(file, overwrite);
    return uploads.begin(content -> write(file, content, overwrite));
  }

  private void put(Context request) throws IOException {
    if (!request.isMultipartFormData()) {
      Arguments given = Arguments.of(request);
      byte[] contents = Arguments.block(given.contents());
      write(given.file(), out -> out.write(contents), given.overwrite());
    } else if (request.req().getContentLengthLong() > MAX_MULTIPART_BYTES) {
      throw new ApiError(
          400,
          "MAX_BLOCK_SIZE_EXCEEDED",
          "A multipart upload can be 5 GB. Send more by create, add-block and close.");
    } else {
      List<UploadedFile> parts = request.uploadedFiles();
      if (parts.size() != 1) {
        throw ApiError.invalid("A multipart upload needs exactly one file.");
      }
      Arguments given = Arguments.of(request.formParamMap());
      try (InputStream in = parts.get(0).content()) {
        write(given.file(), in::transferTo, given.overwrite());
      }
    }
    send(request, NOTHING);
  }

  private void write(Path file, StoreLocation.Content content, boolean overwrite)
      throws IOException {
    synchronized (lockOf(file)) {
      files.put(file, content, overwrite);
    }
  }

  private void move(Arguments given) throws IOException {
    Path from = statusOf(Arguments.inDbfs("source_path", given.sourcePath())).getPath();
    Path to = Arguments.inDbfs("destination_path", given.destinationPath());
    synchronized (lockOf(to)) {
      if (files.status(to).isPresent()) {
        throw ApiError.exists(to + " exists.");
      }
      files.move(from, to, true, progress -> {});
    }
  }

  private Object read(Arguments given) throws IOException {
    long length = requireNonNullElse(given.length(), Arguments.MAX_BLOCK_BYTES / 2L);
    if (given.offset() < 0 || length < 0) {
      throw ApiError.invalid("offset and length can't be negative.");
    }
    if (length > Arguments.MAX_BLOCK_BYTES) {
      throw new ApiError(400, "MAX_READ_SIZE_EXCEEDED", "One request can read 1 MB.");
    }
    long size = statusOf(given.file()).getLen();
    try (FSDataInputStream in = files.open(given.file())) {
      byte[] data = new byte[(int) Math.max(0, Math.min(length, size - given.offset()))];
      if (data.length > 0) {
        in.readFully(given.offset(), data);
      }
      return Map.of("bytes_read", data.length, "data", data);
    }
  }

  private FileStatus statusOf(Path path) throws IOException {
    return files.status(path).orElseThrow(() -> ApiError.missing(path + " does not exist."));
  }

  private Object lockOf(Path path) {
    return nameLocks.get(Math.floorMod(path.hashCode(), nameLocks.size()));
  }
}
